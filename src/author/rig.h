// Writes bodies, colliders and joints as KHR_physics_rigid_bodies. NULL takes one away. Each call
// replaces what the node had, in OMI_physics too.
#ifndef EPI_AUTHOR_RIG_H
#define EPI_AUTHOR_RIG_H

#include "level/level.h"

// Writes `motion` (none for a static body), the mass properties that it `has_`, the velocities and
// the break keys. Place the node first: the body's values are in its unscaled frame and the world's.
void epi_document_set_body(epi_document *document, uint32_t node, const epi_level_body *body);

// Writes the part, in the node's own coordinates, with its material and filter. A hull or mesh adds
// a glTF mesh, unless it has no points, which means the node's own mesh. A primitive that is not at
// the origin goes on a new child, as does any collider of a node that has one.
void epi_document_add_collider(epi_document *document, uint32_t node, const epi_level_collider *collider);
void epi_document_remove_collider(epi_document *document, uint32_t node);

// Makes `node` the joint's first frame and `connected` its second. Only the limits, drives,
// `collide` and `reach` are read.
void epi_document_set_joint(epi_document *document, uint32_t node, uint32_t connected, const epi_level_joint *joint);

#endif
