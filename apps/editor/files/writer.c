// Brings the end of a save from its thread to the main loop.
#include "writer.h"

void writer_wait(writer *each)
{
    if (!each->saving)
        return;
    epi_error error;
    const bool ok = edit_finish_save(each->win->bench.editor, g_steal_pointer(&each->saving), &error);
    g_idle_remove_by_data(each);
    each->report(each->win, ok, &error);
}

static gboolean on_done(void *user)
{
    writer_wait(user);
    return G_SOURCE_REMOVE;
}

// At the priority of input, since drawing may never leave the loop idle.
void writer_done(void *user)
{
    g_idle_add_full(G_PRIORITY_DEFAULT, on_done, user, NULL);
}
