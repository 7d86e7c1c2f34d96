// Opening, saving and closing a level, such that no work is lost on the way.
#ifndef EPI_EDITOR_FILES_FILES_H
#define EPI_EDITOR_FILES_FILES_H

#include "window.h"

// Makes closing the window ask about unsaved changes.
void files_install(editor_window *win);

// Those that leave a level ask about its changes first.
void files_new(editor_window *win);
void files_open(editor_window *win);
void files_open_path(editor_window *win, const char *path);
void files_quit(editor_window *win);
void files_save(editor_window *win);
void files_save_as(editor_window *win);

// Waits for any save that is under way.
void files_wait(editor_window *win);

// Closes without asking, leaving unsaved changes to be recovered.
void files_quit_keeping_work(editor_window *win);

// The levels that were last opened or saved, as items of the action "editor.open-recent". It is kept up to date.
GMenuModel *files_recent_menu(editor_window *win);

// What to call the level at a path, which may be NULL. For g_free.
char *files_level_name(const char *path);

#endif
