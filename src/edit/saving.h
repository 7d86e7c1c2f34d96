// Saving. The document is copied at once, and the copy is written on another thread while editing goes on.
#ifndef EPI_EDIT_SAVING_H
#define EPI_EDIT_SAVING_H

#include "edit/editor.h"

typedef struct edit_saving edit_saving;

// `done` is called on that thread when it has ended, unless it is NULL. A spare is a copy for recovery, which does not
// count as saving the level.
edit_saving *edit_start_save(const editor *e, const char *path, bool is_spare, void (*done)(void *user), void *user);

// Waits for it, and frees it. After a failure the old file is whole and the changes still count as unsaved.
bool edit_finish_save(editor *e, edit_saving *saving, epi_error *error);

// Both at once.
bool edit_save(editor *e, const char *path, epi_error *error);

#endif
