// Opening, saving, importing and closing, such that no work is lost on the way.
#ifndef EPI_EDITOR_FILES_H
#define EPI_EDITOR_FILES_H

#include "window.h"

// Makes closing the window ask about unsaved changes.
void files_install(editor_window *win);

// Schedules an autosave if the level has changed.
void files_refresh(editor_window *win);

// Those that leave a level ask about its changes first.
void files_new(editor_window *win);
void files_open(editor_window *win);
void files_quit(editor_window *win);
void files_save(editor_window *win);
void files_save_as(editor_window *win);
void files_import(editor_window *win);

// Adds a file to the palette, ready to be placed.
void files_import_file(editor_window *win, GFile *file);

// Asks about the newest work that a killed editor left behind, if there is any.
void files_offer_recovery(editor_window *win);

// Closes without asking, leaving unsaved changes to be recovered.
void files_quit_keeping_work(editor_window *win);

// What to call the level at a path, which may be NULL. For g_free.
char *files_level_name(const char *path);

#endif
