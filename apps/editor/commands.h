// Every command of the editor, in the order of the menus. The menus, the shortcuts, the buttons and the list of keys
// are all made from this table.
#ifndef EPI_EDITOR_COMMANDS_H
#define EPI_EDITOR_COMMANDS_H

#include "window.h"

typedef enum command_need {
    NEEDS_NOTHING,
    NEEDS_EDITING, // it is not playing; so too for all below
    NEEDS_SELECTION,
    NEEDS_MODEL,
    NEEDS_CLIPBOARD,
    NEEDS_OPEN_PREFAB,
    NEEDS_UNDO,
    NEEDS_REDO
} command_need;

typedef struct command {
    const char *name;  // of its action, after "editor."
    const char *label; // with its mnemonic
    const char *keys;  // GTK accelerators, with | between them. NULL: none
    void (*run)(editor_window *win, int argument);
    int argument;
    command_need need;
    bool (*is_on)(const editor_window *win, int argument); // for a command that toggles or is one of a choice
    const char *menu;                                      // it starts this menu, or with "" a section
} command;

// Ends with one that has no name.
extern const command commands[];

const command *find_command(const char *name);

// Its first shortcut as people read it, or an empty text. For g_free.
char *command_keys(const command *c);

// A button that runs the command, with its keys in the tooltip. `icon`, `label` and `tip` may be NULL.
GtkWidget *command_button(const char *name, const char *icon, const char *label, const char *tip);

// A row of such buttons, of equal width. Each takes a name and a label, and NULL ends them.
GtkWidget *command_row(const char *name, ...) G_GNUC_NULL_TERMINATED;

void show_shortcuts(editor_window *win);

#endif
