// Keeping a copy of unsaved work, and offering it after a crash.
#ifndef EPI_EDITOR_FILES_RECOVERY_H
#define EPI_EDITOR_FILES_RECOVERY_H

#include "window.h"

void recovery_install(editor_window *win);

// Schedules a copy if the level has changed, and takes it away once there are no changes.
void recovery_refresh(editor_window *win);

// Waits for a copy that is being written.
void recovery_wait(editor_window *win);

// Before closing: writes the copy at once if there are changes to `keep`, or else takes it away.
void recovery_close(editor_window *win, bool keep);

// Asks about the newest work that a killed editor left behind, if there is any.
void recovery_offer(editor_window *win);

#endif
