// Rigging: making bodies and joints of meshes. It is written as epi_ keys, so colliders and joints go on fitting
// their meshes, and the rig survives tools that know no physics extension.
#ifndef EPI_EDIT_RIG_H
#define EPI_EDIT_RIG_H

#include "edit/item.h"
#include "level/keys.h"

// A new array of the selected bodies and single meshes, and for a selected group the topmost of those in it.
GArray *edit_riggable_nodes(const editor *e);

// Makes a body of each selected mesh; a selected group stands for the meshes in it.
bool edit_make_bodies(editor *e, epi_level_motion motion, epi_error *error);

// Makes the selected bodies decor again.
bool edit_remove_bodies(editor *e, epi_error *error);

// Makes each selected mesh a dynamic body on a spring to `node`, which becomes a static body if it is none.
// `node` itself may be selected too.
bool edit_join(editor *e, uint32_t node, epi_error *error);

// Takes away the joints that hold the selected bodies.
bool edit_unjoin(editor *e, epi_error *error);

// The joint that a node is, or that holds the body that it is. NULL if there is none.
const epi_level_joint *edit_joint(const editor *e, uint32_t node);

// --- Within a step ---

// Both work on bodies from keys and from the physics extensions alike.
bool edit_set_motion(editor *e, uint32_t node, epi_level_motion motion, epi_error *error);
void edit_clear_body(editor *e, uint32_t node);

// Gives `fit` to a mesh that moves or breaks, unless its collider was chosen.
void edit_fit_collider(editor *e, uint32_t node);

// Takes away the colliders that a physics extension gives a body.
void edit_clear_colliders(editor *e, uint32_t node);

bool edit_has_key(const editor *e, uint32_t node, epi_key key);

// After a key was taken from a node: fails if its mesh, which other nodes may share, still gives it.
bool edit_check_key_gone(const editor *e, uint32_t node, epi_key key, epi_error *error);

#endif
