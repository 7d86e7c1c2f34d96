// The dialogs and messages of importing, swapping and reloading.
#include "importing.h"

#include "dialogs.h"
#include "edit/palette/source.h"
#include "tools/brush.h"

// Models tend to come from one folder.
static void show_chooser(editor_window *win, GtkFileChooser *chooser)
{
    const edit_model *model = win->bench.editor->chosen;
    g_autofree char *path = model && model->source ? g_path_get_dirname(model->source) : NULL;
    g_autoptr(GFile) folder = path && g_file_test(path, G_FILE_TEST_IS_DIR) ? g_file_new_for_path(path) : NULL;
    if (folder)
        gtk_file_chooser_set_current_folder(chooser, folder, NULL);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void show_file_warning(editor_window *win)
{
    const epi_error *warning = &win->bench.editor->file_warning;
    if (*warning->message)
        show_failure(win, "A model may not look as it was meant to.", warning);
}

void importing_add(editor_window *win, GFile *file, bool whole)
{
    workbench *w = &win->bench;
    g_autofree char *path = local_path(win, file);
    if (!path)
        return;
    workbench_take_tool(w, w->sim ? w->resting_tool : w->tool);
    epi_error error;
    const uint32_t count = edit_import(w->editor, path, whole, &error);
    if (count == 0) {
        show_failure(win, "The model could not be imported.", &error);
        return;
    }
    brush_choose_model(w, w->editor->chosen);
    window_refresh(win);
    show_file_warning(win);
    if (count > 1)
        workbench_say(w, "Imported %u variants. Tick them to paint them together", count);
    else
        workbench_say(w, "Imported %s. %s", w->editor->chosen->name,
                      w->tool == TOOL_PLACE ? "Click to place it, or press B to paint it" : workbench_tool(w)->hint);
}

static void on_import_response(GtkFileChooser *chooser, int response, editor_window *win)
{
    g_autoptr(GListModel) chosen = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(chooser) : NULL;
    for (guint i = 0; chosen && i < g_list_model_get_n_items(chosen); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(chosen, i);
        importing_add(win, file, g_object_get_data(G_OBJECT(chooser), "whole") != NULL);
    }
    g_object_unref(chooser);
}

void importing_choose(editor_window *win, bool whole)
{
    GtkFileChooser *chooser =
        new_chooser(win, "Import Models", GTK_FILE_CHOOSER_ACTION_OPEN, "_Import", on_import_response);
    gtk_file_chooser_set_select_multiple(chooser, TRUE);
    g_object_set_data(G_OBJECT(chooser), "whole", whole ? chooser : NULL);
    show_chooser(win, chooser);
}

static void swap_to(editor_window *win, const char *path)
{
    editor *e = win->bench.editor;
    epi_error error;
    g_autofree char *name = g_filename_display_basename(path);
    if (edit_swap_file(e, e->chosen, path, &error)) {
        workbench_say(&win->bench, "Read %s. All of its uses follow", name);
        show_file_warning(win);
    } else {
        show_failure(win, "The model was not changed.", &error);
    }
    window_refresh(win);
}

static void on_swap_response(GtkFileChooser *chooser, int response, editor_window *win)
{
    g_autofree char *path = chosen_path(win, chooser, response);
    if (path && win->bench.editor->chosen && !win->bench.sim)
        swap_to(win, path);
}

void importing_swap(editor_window *win)
{
    show_chooser(win, new_chooser(win, "Swap File", GTK_FILE_CHOOSER_ACTION_OPEN, "_Swap", on_swap_response));
}

void importing_reload(editor_window *win)
{
    g_autofree char *path = g_strdup(win->bench.editor->chosen->source);
    if (workbench_check(&win->bench, path != NULL,
                        &(epi_error){"This model came with the level; use Swap File to give it one"}))
        swap_to(win, path);
}

void importing_reload_all(editor_window *win)
{
    uint32_t count;
    epi_error error;
    if (edit_reload_all(win->bench.editor, &count, &error))
        workbench_say(&win->bench, "Reloaded %u changed model%s", count, count == 1 ? "" : "s");
    else
        show_failure(win, count > 0 ? "Only some of the models were reloaded." : "No model was changed.", &error);
    if (count > 0)
        show_file_warning(win);
    window_refresh(win);
}
