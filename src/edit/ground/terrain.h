// Making ground.
#ifndef EPI_EDIT_GROUND_TERRAIN_H
#define EPI_EDIT_GROUND_TERRAIN_H

#include "edit/item.h"

// A static slab, 40 m across, whose top is at y = 0.
bool edit_add_ground(editor *e, epi_error *error);

// A static sheet of rolling hills, 128 m across with a vertex every metre, whose middle is at y = 0. Each is another.
bool edit_add_hills(editor *e, epi_error *error);

// Makes each selected mesh a static body that collides by its triangles.
bool edit_make_ground(editor *e, epi_error *error);

// Whether bounds of this size, or a node that is decor, are so wide and flat that they are probably meant as ground.
bool edit_is_ground_sized(vec size);
bool edit_looks_like_ground(const editor *e, uint32_t node);

#endif
