// Autosave's timing, and the question after a crash.
#include "recovery.h"

#include "dialogs.h"
#include "edit/autosave.h"
#include "files.h"
#include "writer.h"

// A copy follows a change by a moment, and for a large level by long enough to be written a tenth of the time.
enum { DELAY_MILLISECONDS = 2000, LONGEST_DELAY = 60000, REST_FACTOR = 10 };

typedef struct recovery {
    edit_autosave *autosave, *offered;
    writer writer;
    uint64_t revision; // of the last copy
    gint64 started;
    guint timer, delay;
} recovery;

static void clear_recovery(void *data)
{
    recovery *r = data;
    g_clear_handle_id(&r->timer, g_source_remove);
    g_clear_pointer(&r->autosave, edit_free_autosave);
    g_clear_pointer(&r->offered, edit_free_autosave);
}

static void on_written(editor_window *win, bool ok, const epi_error *error)
{
    if (workbench_check(&win->bench, ok, error))
        g_info("Autosaved");
    win->recovery->delay = (guint)((g_get_monotonic_time() - win->recovery->started) / 1000 * REST_FACTOR);
    recovery_refresh(win);
}

void recovery_install(editor_window *win)
{
    g_autofree char *folder = edit_autosave_folder();
    win->recovery = window_allocate(win, sizeof(recovery), clear_recovery);
    *win->recovery = (recovery){.autosave = edit_new_autosave(folder), .writer = {win, .report = on_written}};
}

static void start_writing(editor_window *win)
{
    recovery *r = win->recovery;
    epi_error error;
    r->started = g_get_monotonic_time();
    r->revision = win->bench.editor->revision;
    r->writer.saving = edit_start_autosave(r->autosave, win->bench.editor, writer_done, &r->writer, &error);
    workbench_check(&win->bench, r->writer.saving != NULL, &error);
}

static gboolean on_timer(void *data)
{
    editor_window *win = data;
    if (win->bench.editor->open)
        return G_SOURCE_CONTINUE;
    win->recovery->timer = 0;
    start_writing(win);
    return G_SOURCE_REMOVE;
}

static void forget(recovery *r)
{
    g_clear_handle_id(&r->timer, g_source_remove);
    edit_discard_autosave(r->autosave);
    r->revision = 0;
}

void recovery_refresh(editor_window *win)
{
    recovery *r = win->recovery;
    const editor *e = win->bench.editor;
    if (r->writer.saving)
        return;
    if (!edit_is_modified(e))
        forget(r);
    else if (e->revision != r->revision && !r->timer)
        r->timer = g_timeout_add(CLAMP(r->delay, DELAY_MILLISECONDS, LONGEST_DELAY), on_timer, win);
}

void recovery_wait(editor_window *win)
{
    writer_wait(&win->recovery->writer);
}

void recovery_close(editor_window *win, bool keep)
{
    recovery_wait(win);
    if (keep && edit_is_modified(win->bench.editor))
        start_writing(win);
    else
        forget(win->recovery);
    recovery_wait(win);
    g_clear_handle_id(&win->recovery->timer, g_source_remove);
}

static void on_recovery_response(GtkDialog *dialog, int response, editor_window *win)
{
    gtk_window_destroy(GTK_WINDOW(dialog));
    g_autoptr(edit_autosave) offered = g_steal_pointer(&win->recovery->offered);
    if (response == RESPONSE_DISCARD) {
        edit_discard_autosave(offered);
        recovery_offer(win);
    } else if (response == GTK_RESPONSE_ACCEPT) {
        epi_error error;
        editor *e = edit_recover(offered, &win->bench.editor->desc, &error);
        if (!e) {
            show_failure(win, "The work could not be recovered.", &error);
            return;
        }
        recovery_close(win, false);
        edit_free_autosave(win->recovery->autosave);
        win->recovery->autosave = g_steal_pointer(&offered);
        window_set_editor(win, e);
        workbench_say(&win->bench, "Recovered. Save to keep it");
    }
}

void recovery_offer(editor_window *win)
{
    g_autofree char *folder = edit_autosave_folder();
    edit_autosave *found = win->recovery->offered = edit_find_autosave(folder);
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
