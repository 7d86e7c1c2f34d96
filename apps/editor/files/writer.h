// A save that goes on beside the main loop, and reports back in it.
#ifndef EPI_EDITOR_FILES_WRITER_H
#define EPI_EDITOR_FILES_WRITER_H

#include "edit/saving.h"
#include "window.h"

typedef struct writer {
    editor_window *win;
    void (*report)(editor_window *win, bool ok, const epi_error *error);
    edit_saving *saving; // NULL while it is idle. Start one with writer_done, and the writer as its user
} writer;

void writer_done(void *user);

// Ends any save that is under way, and reports it.
void writer_wait(writer *each);

#endif
