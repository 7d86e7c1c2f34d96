// Saving, the question of unsaved changes, and recent levels.
#include "files.h"

#include "dialogs.h"
#include "recovery.h"
#include "writer.h"

enum { MOST_RECENT = 10 };

typedef void (*sequel)(editor_window *win);

typedef struct files {
    sequel then;  // what the user was doing when the dialogs began
    char *wanted; // the level that they were opening
    writer writer;
    GMenu *recent;
} files;

static void ask_about_changes(editor_window *win, sequel then);

static void clear_files(void *data)
{
    files *f = data;
    g_free(f->wanted);
    g_object_unref(f->recent);
}

char *files_level_name(const char *path)
{
    g_autofree char *name = path ? g_filename_display_basename(path) : g_strdup("Untitled");
    return epi_printable(name);
}

// --- Recent levels ---

static void add_recent_item(GMenu *menu, const char *path)
{
    g_autofree char *name = files_level_name(path), *folder = g_path_get_dirname(path), *place = epi_printable(folder);
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_printf(label, "%s   (%s)", name, place);
    g_string_replace(label, "_", "__", 0);
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
    g_menu_item_set_action_and_target(item, "editor.open-recent", "^ay", path);
    g_menu_append_item(menu, item);
}

// Puts the level, if it has a file, at the head of a list that all editors share. Failing to keep that loses no work.
static void note_recent(editor_window *win)
{
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "epiphyte", NULL);
    g_autofree char *file = g_build_filename(folder, "recent", NULL), *text = NULL;
    const char *own = win->bench.editor->path;
    g_autofree char *own_uri = own ? g_filename_to_uri(own, NULL, NULL) : NULL;
    g_file_get_contents(file, &text, NULL, NULL);
    g_autofree char *all = g_strjoin("\n", own_uri ? own_uri : "", text, NULL);
    g_auto(GStrv) uris = g_uri_list_extract_uris(all);
    g_autoptr(GString) kept = g_string_new(NULL);
    g_menu_remove_all(win->files->recent);
    for (guint i = 0, count = 0; uris[i] && count < MOST_RECENT; i++) {
        g_autofree char *path = g_filename_from_uri(uris[i], NULL, NULL);
        if (!path || (i > 0 && g_strcmp0(path, own) == 0) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        g_string_append_printf(kept, "%s\n", uris[i]);
        add_recent_item(win->files->recent, path);
        count++;
    }
    if (own && g_mkdir_with_parents(folder, 0700) == 0)
        g_file_set_contents_full(file, kept->str, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

GMenuModel *files_recent_menu(editor_window *win)
{
    return G_MENU_MODEL(win->files->recent);
}

// --- Saving ---

static void on_saved(editor_window *win, bool ok, const epi_error *error)
{
    sequel then = win->files->then;
    win->files->then = NULL;
    if (!ok) {
        show_failure(win, "The level was not saved. Your changes are still here.", error);
        return;
    }
    g_autofree char *name = files_level_name(win->bench.editor->path);
    note_recent(win);
    window_refresh(win);
    workbench_say(&win->bench, "Saved %s", name);
    // It may have been edited while it was written.
    if (then)
        ask_about_changes(win, then);
}

static void save_to(editor_window *win, const char *path)
{
    writer *own = &win->files->writer;
    g_autofree char *lasting = g_strdup(path), *name = files_level_name(path);
    writer_wait(own);
    own->saving = edit_start_save(win->bench.editor, lasting, false, writer_done, own);
    workbench_say(&win->bench, "Saving %s…", name);
}

void files_wait(editor_window *win)
{
    win->files->then = NULL;
    writer_wait(&win->files->writer);
    recovery_wait(win);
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
    writer_wait(&win->files->writer);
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
    editor *e = edit_open(path, &win->bench.editor->desc, &error);
    if (!e) {
        show_failure(win, "The level could not be opened.", &error);
        return;
    }
    window_set_editor(win, e);
    note_recent(win);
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
    g_idle_add_full(G_PRIORITY_HIGH, destroy_window, win->window, NULL);
}

static void discard_and_close(editor_window *win)
{
    recovery_close(win, false);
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

static void open_wanted(editor_window *win)
{
    open_path(win, win->files->wanted);
}

void files_open_path(editor_window *win, const char *path)
{
    g_free(win->files->wanted);
    win->files->wanted = g_strdup(path);
    ask_about_changes(win, open_wanted);
}

void files_quit(editor_window *win)
{
    viewport_focus(win);
    ask_about_changes(win, discard_and_close);
}

void files_quit_keeping_work(editor_window *win)
{
    workbench_release(&win->bench, true);
    files_wait(win);
    recovery_close(win, true);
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
    *win->files = (files){.writer = {win, .report = on_saved}, .recent = g_menu_new()};
    recovery_install(win);
    note_recent(win);
    g_signal_connect_swapped(win->window, "close-request", G_CALLBACK(on_close_request), win);
}
