// Choosing the files of the palette's models.
#ifndef EPI_EDITOR_FILES_IMPORTING_H
#define EPI_EDITOR_FILES_IMPORTING_H

#include "window.h"

// With `whole`, a file of variants is one model.
void importing_choose(editor_window *win, bool whole);

// Adds a file to the palette, ready to be placed.
void importing_add(editor_window *win, GFile *file, bool whole);

// For the chosen model: another file, or its own again.
void importing_swap(editor_window *win);
void importing_reload(editor_window *win);
void importing_reload_all(editor_window *win);

#endif
