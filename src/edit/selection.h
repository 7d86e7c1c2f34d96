// The selection, which commands act on.
#ifndef EPI_EDIT_SELECTION_H
#define EPI_EDIT_SELECTION_H

#include "edit/item.h"

typedef enum edit_select_mode { EDIT_REPLACE, EDIT_ADD, EDIT_REMOVE } edit_select_mode;

void edit_select(editor *e, const edit_item *items, size_t count, edit_select_mode mode);
void edit_select_node(editor *e, uint32_t node);
void edit_select_nodes(editor *e, const GArray *nodes); // of uint32_t
void edit_select_none(editor *e);

// Every node of the scene.
void edit_select_all(editor *e);

// Goes from instances to their node, and from nodes to their parent.
void edit_select_parents(editor *e);

// Goes from nodes to their children.
void edit_select_children(editor *e);

bool edit_is_selected(const editor *e, edit_item item);

// Whether the item, its node or an ancestor is selected, so that it goes where the selection goes.
bool edit_is_carried(const editor *e, edit_item item);

// A new array of the selected items that no other selected item carries, sorted.
GArray *edit_selected_roots(const editor *e);

// Sorts an array of edit_item by node and instance, and drops repeats.
void edit_sort_items(GArray *items);

// For items that are sorted: how many from `first` on are instances of its node. Their indices replace what
// `indices`, an array of uint32_t, held.
guint edit_instance_run(const GArray *items, guint first, GArray *indices);

// The mean of the roots' pivots. The selection must not be empty.
vec edit_selection_pivot(const editor *e);
edit_bounds edit_selection_bounds(const editor *e);

#endif
