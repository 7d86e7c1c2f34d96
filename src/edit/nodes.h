// Naming, grouping, copying and deleting the selection.
#ifndef EPI_EDIT_NODES_H
#define EPI_EDIT_NODES_H

#include "edit/item.h"

bool edit_rename(editor *e, uint32_t node, const char *name, epi_error *error);

// Each selects what it makes.
bool edit_duplicate(editor *e, epi_error *error);
bool edit_group(editor *e, epi_error *error);

bool edit_delete(editor *e, epi_error *error);

// --- Within a step ---

// The names in use, for edit_name_apart.
GHashTable *edit_used_names(const editor *e);

// Names a node `wanted`, or "wanted.1", "wanted.2"... if that is taken: scripts find bodies by name.
void edit_name_apart(editor *e, GHashTable *used, uint32_t node, const char *wanted);

// The same for a node and all beneath it, by the names that they have.
void edit_name_all_apart(editor *e, GHashTable *used, uint32_t node);

// The same for a duplicate, which is also no open prefab, and no part that reloading the original's model replaces.
void edit_set_duplicate_apart(editor *e, GHashTable *used, uint32_t node);

// A new node beneath `parent`, unturned and unscaled at a point of the world. EPI_NONE means failure.
uint32_t edit_add_node_at(editor *e, uint32_t parent, const char *name, vec point, epi_error *error);

// The deepest node that both lie within, or EPI_NONE.
uint32_t edit_common_ancestor(const editor *e, uint32_t a, uint32_t b);

// Erases instances, and their node too once nothing is left of it.
void edit_erase_instances(editor *e, uint32_t node, const GArray *indices);

// Moves instances to a new node beside theirs, with the same mesh, keys and place, and returns it.
uint32_t edit_extract_instances(editor *e, uint32_t node, const GArray *indices);

// Gives a node a copy of these extras, which may be NULL.
void edit_copy_extras(editor *e, uint32_t node, const json_t *extras);

#endif
