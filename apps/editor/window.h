// The editor's window, and the panels that it is made of.
#ifndef EPI_EDITOR_WINDOW_H
#define EPI_EDITOR_WINDOW_H

#include "edit/clipboard.h"
#include "tools/workbench.h"

#include <epiphyte/gl.h>
#include <gtk/gtk.h>

typedef struct editor_window {
    GtkWindow *window;
    workbench bench;
    edit_clipboard *clipboard; // or NULL
    epi_quality quality;
    unsigned overlays;
    bool refreshing; // widgets are being set from the level, so their signals are not the user's doing
    GSimpleActionGroup *actions;

    struct toolbar *toolbar;
    struct viewport *viewport;
    struct outliner *outliner;
    struct palette *palette;
    struct tool_panel *tool_panel;
    struct model_panel *model_panel;
    struct material_panel *material_panel;
    struct inspector *inspector;
    struct status_bar *status_bar;
    struct files *files;
    struct recovery *recovery;
} editor_window;

// Takes the editor over. The struct is freed with the window.
editor_window *window_new(editor *e, epi_quality quality);

// Shows another level in place of this one.
void window_set_editor(editor_window *win, editor *e);

// Brings every panel up to date. Call it after anything that changes the level, the selection or the tool.
void window_refresh(editor_window *win);

// The same after a command, whose error it shows unless `ok`.
void window_finish(editor_window *win, bool ok, const epi_error *error);

// Each panel has a function that makes its widget, and one that brings it up to date. A panel's struct is freed with
// the window.

GtkWidget *menu_bar_new(editor_window *win); // also installs the actions and their shortcuts
void menu_bar_refresh(editor_window *win);

GtkWidget *toolbar_new(editor_window *win);
void toolbar_refresh(editor_window *win);

GtkWidget *viewport_new(editor_window *win);
void viewport_refresh(editor_window *win);
void viewport_focus(editor_window *win);
void viewport_report(void *win, const char *text, bool problem);
bool viewport_make_current(editor_window *win); // its GL context; false if it has none

GtkWidget *outliner_new(editor_window *win);
void outliner_refresh(editor_window *win);
void outliner_reset(editor_window *win); // for another level
void outliner_search(editor_window *win);
void outliner_rename(editor_window *win);

GtkWidget *palette_new(editor_window *win);
void palette_refresh(editor_window *win);
void palette_reset(editor_window *win);

GtkWidget *tool_panel_new(editor_window *win);
void tool_panel_refresh(editor_window *win);

GtkWidget *model_panel_new(editor_window *win);
void model_panel_refresh(editor_window *win);

GtkWidget *material_panel_new(editor_window *win);
void material_panel_refresh(editor_window *win);

GtkWidget *inspector_new(editor_window *win);
void inspector_refresh(editor_window *win);

GtkWidget *status_bar_new(editor_window *win);
void status_bar_refresh(editor_window *win);

// Zeroed memory that is freed with the window, after `clear` has been called on it unless that is NULL.
void *window_allocate(editor_window *win, size_t size, GDestroyNotify clear);

#endif
