// Writes a copy of the document on a thread of its own.
#include "edit/saving.h"

#include "author/save.h"
#include "edit/palette/palette.h"

struct edit_saving {
    epi_document *copy; // shares nothing with the editor's but bytes that never change
    char *path;
    uint64_t state;
    bool is_spare, ok;
    epi_error error;
    GThread *thread;
    void (*done)(void *user);
    void *user;
};

static void *write_copy(void *data)
{
    edit_saving *saving = data;
    saving->ok = saving->copy ? epi_document_save(saving->copy, saving->path, &saving->error)
                              : EPI_FAIL(&saving->error, "%s: there is not enough memory to write it", saving->path);
    g_clear_pointer(&saving->copy, epi_document_unref);
    if (saving->done)
        saving->done(saving->user);
    return NULL;
}

edit_saving *edit_start_save(const editor *e, const char *path, bool is_spare, void (*done)(void *user), void *user)
{
    edit_saving *saving = g_new(edit_saving, 1);
    *saving = (edit_saving){epi_document_copy(e->document),
                            g_canonicalize_filename(path, NULL),
                            edit_state(e),
                            is_spare,
                            .done = done,
                            .user = user};
    if (saving->copy)
        edit_close_palette(e, saving->copy, is_spare ? NULL : saving->path);
    saving->thread = g_thread_new("save", write_copy, saving);
    return saving;
}

bool edit_finish_save(editor *e, edit_saving *saving, epi_error *error)
{
    g_thread_join(saving->thread);
    const bool ok = saving->ok;
    if (!ok && error)
        *error = saving->error;
    if (ok && !saving->is_spare) {
        g_free(e->path);
        e->path = g_steal_pointer(&saving->path);
        epi_document_set_name(e->document, e->path);
        e->saved = saving->state;
    }
    g_free(saving->path);
    g_free(saving);
    return ok;
}

bool edit_save(editor *e, const char *path, epi_error *error)
{
    return edit_finish_save(e, edit_start_save(e, path, false, NULL, NULL), error);
}
