// A ground's mesh while a stroke reshapes it or paints a mask on it. The level gains the result when the stroke ends.
#ifndef EPI_EDIT_GROUND_DRAFT_H
#define EPI_EDIT_GROUND_DRAFT_H

#include "edit/item.h"
#include "gltf/attribute.h"

typedef struct edit_draft {
    editor *editor;
    uint32_t node, body_node;
    uint32_t index;       // of the mesh
    const epi_mesh *mesh; // as the stroke found it
    epi_transform world;
    vec *points;          // its vertices, in the world
    GHashTable *vertices; // by their positions
} edit_draft;

// Within a step. A mesh too coarse to take a stroke is first divided. Fails unless the node is a body's surface.
bool edit_begin_draft(editor *e, uint32_t node, edit_draft *draft, epi_error *error);
void edit_clear_draft(edit_draft *draft);

// The first vertex at a position, or EPI_NONE.
uint32_t edit_draft_vertex(const edit_draft *draft, const float position[3]);

// Gives the node a mesh of its own, whose attributes can then be rewritten.
void edit_fork_draft(edit_draft *draft);

#endif
