// File dialogs, the question of unsaved changes, and autosave's timing.
#include "files.h"

// An autosave follows a change by a moment, and for a large level by long enough to take 2% of the time.
enum { AUTOSAVE_MILLISECONDS = 2000, AUTOSAVE_REST_FACTOR = 50 };
enum { RESPONSE_DISCARD = 1 };

typedef void (*sequel)(editor_window *win);

typedef struct files {
    sequel then;   // what the user was doing when the dialogs began
    GFile *folder; // where the last model came from
    edit_autosave *autosave, *offered;
    uint64_t autosaved_revision;
    guint autosave_timer, autosave_delay;
} files;

static void clear_files(void *data)
{
    files *f = data;
    g_clear_handle_id(&f->autosave_timer, g_source_remove);
    g_clear_pointer(&f->autosave, edit_free_autosave);
    g_clear_pointer(&f->offered, edit_free_autosave);
    g_clear_object(&f->folder);
}

char *files_level_name(const char *path)
{
    g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("Untitled");
    return epi_printable(name);
}

// --- Dialogs ---

// Both texts are plain, not markup.
static GtkDialog *message_dialog(editor_window *win, const char *title, const char *text, const char *detail)
{
    g_info("%s %s", text, detail);
    return g_object_new(GTK_TYPE_MESSAGE_DIALOG, "transient-for", win->window, "modal", TRUE, "destroy-with-parent",
                        TRUE, "title", title, "text", text, "secondary-text", detail, NULL);
}

static void show_failure(editor_window *win, const char *text, const epi_error *error)
{
    GtkDialog *dialog = message_dialog(win, "Problem", text, error->message);
    gtk_dialog_add_button(dialog, "_Close", GTK_RESPONSE_CLOSE);
    g_signal_connect(dialog, "response", G_CALLBACK(gtk_window_destroy), NULL);
    gtk_window_present(GTK_WINDOW(dialog));
}

// The callback takes the reference.
static GtkFileChooser *new_chooser(editor_window *win, const char *title, GtkFileChooserAction action, const char *verb,
                                   void (*callback)(GtkFileChooser *, int, editor_window *))
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(title, win->window, action, verb, NULL);
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, "glTF (.glb, .gltf)");
    gtk_file_filter_add_suffix(filter, "glb");
    gtk_file_filter_add_suffix(filter, "gltf");
    gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    g_signal_connect(chooser, "response", G_CALLBACK(callback), win);
    return GTK_FILE_CHOOSER(chooser);
}

// NULL, with the reason shown, for a file that is not on this computer.
static char *local_path(editor_window *win, GFile *file)
{
    char *path = file ? g_file_get_path(file) : NULL;
    if (!path)
        show_failure(win, "That is not a local file.", &(epi_error){"Choose one in a folder of this computer."});
    return path;
}

static char *chosen_path(editor_window *win, GtkFileChooser *chooser, int response)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
    g_object_unref(chooser);
    return response == GTK_RESPONSE_ACCEPT ? local_path(win, file) : NULL;
}

// --- Autosave ---

static void autosave_now(editor_window *win)
{
    files *f = win->files;
    const editor *e = win->bench.editor;
    gint64 start = g_get_monotonic_time();
    epi_error error;
    if (workbench_check(&win->bench, edit_write_autosave(f->autosave, e, &error), &error))
        g_info("Autosaved");
    f->autosaved_revision = e->revision;
    f->autosave_delay = (guint)((g_get_monotonic_time() - start) / 1000 * AUTOSAVE_REST_FACTOR);
}

static gboolean on_autosave_timer(void *data)
{
    editor_window *win = data;
    if (win->bench.editor->open)
        return G_SOURCE_CONTINUE;
    win->files->autosave_timer = 0;
    autosave_now(win);
    return G_SOURCE_REMOVE;
}

static void forget_autosave(files *f)
{
    g_clear_handle_id(&f->autosave_timer, g_source_remove);
    edit_discard_autosave(f->autosave);
    f->autosaved_revision = 0;
}

void files_refresh(editor_window *win)
{
    files *f = win->files;
    const editor *e = win->bench.editor;
    if (!edit_is_modified(e))
        forget_autosave(f);
    else if (e->revision != f->autosaved_revision && !f->autosave_timer)
        f->autosave_timer =
            g_timeout_add(CLAMP(f->autosave_delay, AUTOSAVE_MILLISECONDS, 60000), on_autosave_timer, win);
}

static void on_recovery_response(GtkDialog *dialog, int response, editor_window *win)
{
    gtk_window_destroy(GTK_WINDOW(dialog));
    g_autoptr(edit_autosave) offered = g_steal_pointer(&win->files->offered);
    if (response == RESPONSE_DISCARD) {
        edit_discard_autosave(offered);
        files_offer_recovery(win);
    } else if (response == GTK_RESPONSE_ACCEPT) {
        epi_error error;
        editor *e = edit_recover(offered, &win->desc, &error);
        if (!e) {
            show_failure(win, "The work could not be recovered.", &error);
            return;
        }
        edit_free_autosave(win->files->autosave);
        win->files->autosave = g_steal_pointer(&offered);
        window_set_editor(win, e);
        workbench_say(&win->bench, "Recovered. Save to keep it");
    }
}

void files_offer_recovery(editor_window *win)
{
    g_autofree char *folder = edit_autosave_folder();
    edit_autosave *found = win->files->offered = edit_find_autosave(folder);
    if (!found)
        return;
    g_autofree char *name = files_level_name(edit_autosave_origin(found));
    g_autoptr(GDateTime) written = g_date_time_new_from_unix_local(edit_autosave_time(found));
    g_autofree char *when = g_date_time_format(written, "%F %R");
    g_autofree char *text = g_strdup_printf("Recover unsaved changes to “%s”?", name);
    g_autofree char *detail = g_strdup_printf("The editor ended before they were saved. The copy is from %s.", when);
    GtkDialog *dialog = message_dialog(win, "Recover Work", text, detail);
    gtk_dialog_add_buttons(dialog, "_Discard", RESPONSE_DISCARD, "_Later", GTK_RESPONSE_CANCEL, "_Recover",
                           GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(dialog, GTK_RESPONSE_ACCEPT);
    g_signal_connect(dialog, "response", G_CALLBACK(on_recovery_response), win);
    gtk_window_present(GTK_WINDOW(dialog));
}

// --- Saving ---

static void save_to(editor_window *win, const char *path)
{
    sequel then = win->files->then;
    win->files->then = NULL;
    epi_error error;
    if (!edit_save(win->bench.editor, path, &error)) {
        show_failure(win, "The level was not saved. Your changes are still here.", &error);
        return;
    }
    g_autofree char *name = files_level_name(win->bench.editor->path);
    workbench_say(&win->bench, "Saved %s", name);
    window_refresh(win);
    if (then)
        then(win);
}

static void on_save_response(GtkFileChooser *chooser, int response, editor_window *win)
{
    g_autofree char *path = chosen_path(win, chooser, response);
    if (!path) {
        win->files->then = NULL;
        return;
    }
    g_autofree char *lower = g_ascii_strdown(path, -1);
    bool has_suffix = g_str_has_suffix(lower, ".glb") || g_str_has_suffix(lower, ".gltf");
    g_autofree char *whole = g_strconcat(path, has_suffix ? "" : ".glb", NULL);
    // The chooser asked about replacing the name as it was typed, not this one.
    if (!has_suffix && g_file_test(whole, G_FILE_TEST_EXISTS)) {
        epi_error error;
        epi_set_error(&error, "%s exists; to replace it, choose it by its whole name.", whole);
        win->files->then = NULL;
        show_failure(win, "The level was not saved.", &error);
        return;
    }
    save_to(win, whole);
}

void files_save_as(editor_window *win)
{
    GtkFileChooser *chooser = new_chooser(win, "Save Level", GTK_FILE_CHOOSER_ACTION_SAVE, "_Save", on_save_response);
    const char *path = win->bench.editor->path;
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    if (file)
        gtk_file_chooser_set_file(chooser, file, NULL);
    else
        gtk_file_chooser_set_current_name(chooser, "level.glb");
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void files_save(editor_window *win)
{
    if (win->bench.editor->path)
        save_to(win, win->bench.editor->path);
    else
        files_save_as(win);
}

// --- Leaving a level ---

static void on_changes_response(GtkDialog *dialog, int response, editor_window *win)
{
    gtk_window_destroy(GTK_WINDOW(dialog));
    if (response == GTK_RESPONSE_ACCEPT) {
        files_save(win);
        return;
    }
    sequel then = win->files->then;
    win->files->then = NULL;
    if (response == RESPONSE_DISCARD)
        then(win);
}

static void ask_about_changes(editor_window *win, sequel then)
{
    workbench_release(&win->bench, true);
    if (!edit_is_modified(win->bench.editor)) {
        then(win);
        return;
    }
    g_autofree char *name = files_level_name(win->bench.editor->path);
    g_autofree char *text = g_strdup_printf("Save the changes to “%s”?", name);
    GtkDialog *dialog = message_dialog(win, "Unsaved Changes", text, "Otherwise they are lost.");
    gtk_dialog_add_buttons(dialog, "_Discard", RESPONSE_DISCARD, "_Cancel", GTK_RESPONSE_CANCEL, "_Save",
                           GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(dialog, GTK_RESPONSE_ACCEPT);
    win->files->then = then;
    g_signal_connect(dialog, "response", G_CALLBACK(on_changes_response), win);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void open_path(editor_window *win, const char *path)
{
    epi_error error;
    editor *e = edit_open(path, &win->desc, &error);
    if (e)
        window_set_editor(win, e);
    else
        show_failure(win, "The level could not be opened.", &error);
}

static void on_open_response(GtkFileChooser *chooser, int response, editor_window *win)
{
    g_autofree char *path = chosen_path(win, chooser, response);
    if (path)
        open_path(win, path);
}

static void choose_level(editor_window *win)
{
    GtkFileChooser *chooser = new_chooser(win, "Open Level", GTK_FILE_CHOOSER_ACTION_OPEN, "_Open", on_open_response);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void start_afresh(editor_window *win)
{
    open_path(win, NULL);
}

static gboolean destroy_window(void *window)
{
    gtk_window_destroy(window);
    return G_SOURCE_REMOVE;
}

// The window goes once the command or the dialog that closed it has finished with it.
static void close_window(editor_window *win)
{
    if (win->refreshing)
        return;
    // Panels lose the focus and their selection as they are taken apart, which is not the user's doing.
    win->refreshing = true;
    g_clear_handle_id(&win->files->autosave_timer, g_source_remove);
    g_idle_add_full(G_PRIORITY_HIGH, destroy_window, win->window, NULL);
}

static void discard_and_close(editor_window *win)
{
    forget_autosave(win->files);
    close_window(win);
}

void files_new(editor_window *win)
{
    ask_about_changes(win, start_afresh);
}

void files_open(editor_window *win)
{
    ask_about_changes(win, choose_level);
}

void files_quit(editor_window *win)
{
    viewport_focus(win);
    ask_about_changes(win, discard_and_close);
}

void files_quit_keeping_work(editor_window *win)
{
    workbench_release(&win->bench, true);
    if (edit_is_modified(win->bench.editor))
        autosave_now(win);
    close_window(win);
}

static gboolean on_close_request(editor_window *win)
{
    files_quit(win);
    return TRUE;
}

void files_install(editor_window *win)
{
    win->files = window_allocate(win, sizeof(files), clear_files);
    g_autofree char *folder = edit_autosave_folder();
    win->files->autosave = edit_new_autosave(folder);
    g_signal_connect_swapped(win->window, "close-request", G_CALLBACK(on_close_request), win);
}

// --- Importing ---

void files_import_file(editor_window *win, GFile *file)
{
    workbench *w = &win->bench;
    g_autofree char *path = local_path(win, file);
    if (!path)
        return;
    epi_error error;
    edit_model *model = edit_import_model(path, &win->desc, &error);
    if (!model) {
        show_failure(win, "The model could not be imported.", &error);
        return;
    }
    g_clear_object(&win->files->folder);
    win->files->folder = g_file_get_parent(file);
    workbench_add_model(w, model);
    workbench_say(w, "Imported %s. %s", w->model->name,
                  w->tool == TOOL_PLACE ? "Click to place it, or press B to paint it" : "Drag to paint it");
    window_refresh(win);
}

static void on_import_response(GtkFileChooser *chooser, int response, editor_window *win)
{
    g_autoptr(GListModel) chosen = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files(chooser) : NULL;
    for (guint i = 0; chosen && i < g_list_model_get_n_items(chosen); i++) {
        g_autoptr(GFile) file = g_list_model_get_item(chosen, i);
        files_import_file(win, file);
    }
    g_object_unref(chooser);
}

void files_import(editor_window *win)
{
    GtkFileChooser *chooser =
        new_chooser(win, "Import Models", GTK_FILE_CHOOSER_ACTION_OPEN, "_Import", on_import_response);
    gtk_file_chooser_set_select_multiple(chooser, TRUE);
    if (win->files->folder)
        gtk_file_chooser_set_current_folder(chooser, win->files->folder, NULL);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}
