// Prefabs and their copies, as the rest of the editor meets them. A prefab's nodes are in the scene, but not the level.
#ifndef EPI_EDIT_PREFAB_COPY_H
#define EPI_EDIT_PREFAB_COPY_H

#include "edit/item.h"

bool edit_is_prefab(const editor *e, uint32_t node);

// The prefab that a node is or lies within, or EPI_NONE.
uint32_t edit_prefab_around(const editor *e, uint32_t node);

// EPI_NONE for a name that none has, or NULL.
uint32_t edit_find_prefab(const editor *e, const char *name);

// The name of the prefab that a node is a copy of, or NULL. It lasts until the next edit.
const char *edit_copied(const editor *e, uint32_t node);
bool edit_is_copy_of(const editor *e, uint32_t node, const char *name);

// The level's copies at a node, or NULL.
const struct epi_copy_group *edit_copy_group(const editor *e, uint32_t node);

// A new array of the scene's nodes, depth first, but for those of prefabs.
GArray *edit_level_nodes(const editor *e);

// Fails if a node, or one beneath it, is a copy or cover, which a prefab cannot hold.
bool edit_check_prefab_contents(const editor *e, uint32_t node, epi_error *error);

// --- Within a step ---

// The mesh that shows all of a prefab. EPI_NONE means failure.
uint32_t edit_picture_of(editor *e, uint32_t prefab, epi_error *error);

// Puts a node in a prefab's place, for all its copies and its model in the palette.
bool edit_replace_prefab(editor *e, uint32_t prefab, uint32_t node, epi_error *error);

// After changing an array of nodes: brings the pictures of the prefabs that they are in up to date. Those get new
// nodes.
bool edit_renew_prefabs(editor *e, const GArray *changed, epi_error *error);

#endif
