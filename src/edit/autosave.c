// A recovery copy is ID.glb, beside ID.origin, which holds the level's path and carries the lock.
#include "edit/autosave.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

struct edit_autosave {
    char *folder, *copy, *note;
    char *origin;
    gint64 time;
    int lock; // -1 while there is no copy
};

char *edit_autosave_folder(void)
{
    return g_build_filename(g_get_user_state_dir(), "epiphyte", "recovery", NULL);
}

static edit_autosave *autosave_named(const char *folder, const char *id)
{
    edit_autosave *autosave = g_new0(edit_autosave, 1);
    autosave->folder = g_strdup(folder);
    autosave->copy = g_strdup_printf("%s/%s.glb", folder, id);
    autosave->note = g_strdup_printf("%s/%s.origin", folder, id);
    autosave->lock = -1;
    return autosave;
}

edit_autosave *edit_new_autosave(const char *folder)
{
    g_autofree char *id = g_uuid_string_random();
    return autosave_named(folder, id);
}

void edit_free_autosave(edit_autosave *autosave)
{
    if (autosave->lock >= 0)
        close(autosave->lock);
    g_free(autosave->folder);
    g_free(autosave->copy);
    g_free(autosave->note);
    g_free(autosave->origin);
    g_free(autosave);
}

static bool take_lock(edit_autosave *autosave)
{
    if (autosave->lock < 0)
        autosave->lock = open(autosave->note, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return autosave->lock >= 0 && flock(autosave->lock, LOCK_EX | LOCK_NB) == 0;
}

edit_autosave *edit_find_autosave(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    edit_autosave *newest = NULL;
    const char *name;
    while (files && (name = g_dir_read_name(files))) {
        if (!g_str_has_suffix(name, ".glb"))
            continue;
        g_autofree char *id = g_strndup(name, strlen(name) - strlen(".glb"));
        g_autoptr(edit_autosave) found = autosave_named(folder, id);
        GStatBuf status;
        if (!take_lock(found) || g_stat(found->copy, &status) != 0 || (newest && status.st_mtime < newest->time))
            continue;
        found->time = status.st_mtime;
        g_file_get_contents(found->note, &found->origin, NULL, NULL);
        g_clear_pointer(&newest, edit_free_autosave);
        newest = g_steal_pointer(&found);
    }
    return newest;
}

// The note is rewritten in place, because a new file would not have the lock.
static bool write_note(edit_autosave *autosave, const char *origin)
{
    ssize_t length = (ssize_t)strlen(origin);
    return g_mkdir_with_parents(autosave->folder, 0700) == 0 && take_lock(autosave) &&
           pwrite(autosave->lock, origin, (size_t)length, 0) == length && ftruncate(autosave->lock, length) == 0;
}

edit_saving *edit_start_autosave(edit_autosave *autosave, const editor *e, void (*done)(void *user), void *user,
                                 epi_error *error)
{
    if (write_note(autosave, e->path ? e->path : ""))
        return edit_start_save(e, autosave->copy, true, done, user);
    epi_set_error(error, "%s: cannot keep a recovery copy here: %s", autosave->folder, g_strerror(errno));
    return NULL;
}

void edit_discard_autosave(edit_autosave *autosave)
{
    if (autosave->lock < 0)
        return;
    g_unlink(autosave->copy);
    g_unlink(autosave->note);
    close(autosave->lock);
    autosave->lock = -1;
}

const char *edit_autosave_origin(const edit_autosave *autosave)
{
    return autosave->origin && *autosave->origin ? autosave->origin : NULL;
}

gint64 edit_autosave_time(const edit_autosave *autosave)
{
    return autosave->time;
}

editor *edit_recover(const edit_autosave *autosave, const epi_level_desc *desc, epi_error *error)
{
    editor *e = edit_open(autosave->copy, desc, error);
    if (!e)
        return NULL;
    g_free(e->path);
    e->path = g_strdup(edit_autosave_origin(autosave));
    e->saved = UINT64_MAX;
    epi_document_set_name(e->document, e->path ? e->path : "Untitled");
    return e;
}
