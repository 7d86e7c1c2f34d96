// What can be selected: a node, or one instance of a node.
#ifndef EPI_EDIT_ITEM_H
#define EPI_EDIT_ITEM_H

#include "edit/editor.h"
#include "edit/geometry.h"
#include "gltf/instances.h"

typedef struct edit_item {
    uint32_t node;
    uint32_t instance; // EPI_NONE: the node itself
} edit_item;

#define EDIT_NODE(node) ((edit_item){(node), EPI_NONE})

// The item that a decor of the stage stands for, from its user value.
edit_item edit_item_of(const editor *e, uint64_t user);

// The node's name, or "Unnamed".
const char *edit_name(const editor *e, uint32_t node);

// The editor's own notes on a node are members of its extras. A NULL value takes one away; another is taken over.
const json_t *edit_note(const editor *e, uint32_t node, const char *name);
void edit_set_note(editor *e, uint32_t node, const char *name, json_t *value);

// The index of the node's mesh, or EPI_NONE.
uint32_t edit_mesh_of(const editor *e, uint32_t node);

// These three read the level, which within a step is as of the last refresh.
// The rider that the node is, or NULL.
const epi_level_rider *edit_rider(const editor *e, uint32_t node);
// The index of the body that the node itself is, or EPI_NONE.
uint32_t edit_body(const editor *e, uint32_t node);
// Null unless the item is one decor, marker or surface.
epi_decor edit_decor(const editor *e, edit_item item);

// What the node draws, or for a copy the picture of its prefab; NULL for nothing. `count` receives how often.
const epi_mesh *edit_drawn_mesh(const editor *e, uint32_t node, uint32_t *count);

// What goes beneath this node rides what was put down on a surface or a decor. EPI_NONE gives EPI_NONE.
uint32_t edit_carrier_of(const editor *e, uint32_t node);

// Whether `node` is `ancestor` or lies beneath it. Everything lies beneath EPI_NONE.
bool edit_is_within(const editor *e, uint32_t node, uint32_t ancestor);

// A new array of uint32_t: the level's bodies at or beneath a node, but for authored pieces.
GArray *edit_bodies_within(const editor *e, uint32_t node);

epi_transform edit_world(const editor *e, edit_item item);

// Within a step. An instance cannot hold shear, and comes as close as it can.
bool edit_set_world(editor *e, edit_item item, const epi_transform *world, epi_error *error);

typedef struct edit_bounds {
    double min[3], max[3];
} edit_bounds;

#define EDIT_NO_BOUNDS ((edit_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

// Grows the bounds by the item and all beneath it, or by its origin if none of that is drawn. A large set of
// instances is sampled.
void edit_add_bounds(const editor *e, edit_item item, edit_bounds *bounds);

// The same for what the item itself draws. Returns whether there is any.
bool edit_add_own_bounds(const editor *e, edit_item item, edit_bounds *bounds);

// Its origin, clamped into its bounds: a leaf that was split from a tree has its origin at the root.
vec edit_pivot(const editor *e, edit_item item);

#endif
