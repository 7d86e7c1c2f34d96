// What the outliner lists, and how it describes a node.
#ifndef EPI_EDITOR_TREE_H
#define EPI_EDITOR_TREE_H

#include "edit/editor.h"

typedef struct tree_row {
    uint32_t node, depth;
    bool has_children, is_open;
} tree_row;

// A new array of the rows that show. `expanded` is a set of nodes. With a search that is not empty, the rows are the
// nodes whose names contain it, in any letter case and without their hierarchy.
GArray *tree_rows(const editor *e, GHashTable *expanded, const char *search);

// Expands all above the selection.
void tree_reveal_selection(const editor *e, GHashTable *expanded);

typedef struct tree_look {
    const char *icon, *role;
    char detail[24]; // a word or a count, which may be empty
} tree_look;

tree_look tree_look_of(const editor *e, uint32_t node);

#endif
