// The dialogs that ask about files, and report what went wrong with one.
#ifndef EPI_EDITOR_FILES_DIALOGS_H
#define EPI_EDITOR_FILES_DIALOGS_H

#include "window.h"

enum { RESPONSE_DISCARD = 1 };

// Both texts are plain, not markup.
GtkDialog *message_dialog(editor_window *win, const char *title, const char *text, const char *detail);
void show_failure(editor_window *win, const char *text, const epi_error *error);

// Of glTF files. The callback takes the reference.
GtkFileChooser *new_chooser(editor_window *win, const char *title, GtkFileChooserAction action, const char *verb,
                            void (*callback)(GtkFileChooser *, int, editor_window *));

// NULL, with the reason shown, for a file that is not on this computer.
char *local_path(editor_window *win, GFile *file);

// The same for a chooser's answer, which is also NULL if it was cancelled. Frees the chooser.
char *chosen_path(editor_window *win, GtkFileChooser *chooser, int response);

#endif
