// What a cut would do to the decor on a body, found by the code that the simulation cuts with.
#ifndef EPI_EDIT_PREVIEW_H
#define EPI_EDIT_PREVIEW_H

#include "edit/item.h"

typedef enum edit_side { EDIT_BEHIND, EDIT_IN_FRONT, EDIT_ORPHAN, EDIT_SIDE_COUNT } edit_side;

typedef struct edit_fate {
    edit_item item;
    vec anchor;
    edit_side side;
    epi_mesh *share; // the part of the item's mesh that this is the fate of; NULL for all of it
    epi_transform world;
} edit_fate;

// A new array of edit_fate, one for each decor and marker that the body carries, or for each share of one that is
// divided, as are the leaves in the body's own mesh. NULL if `node` is no body, or the plane does not cut it.
GArray *edit_preview_cut(const editor *e, uint32_t node, vec point, vec3s normal);

#endif
