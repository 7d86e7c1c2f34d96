// Finds which of many fixed boxes meet a box or a ray: a BVH in Morton order, of 7 bytes an item. It keeps no
// item's own box, so it finds some that only lie near.
#ifndef EPI_MESH_BOX_INDEX_H
#define EPI_MESH_BOX_INDEX_H

#include "math/box.h"
#include "mesh/bvh.h"

typedef struct epi_box_index {
    uint32_t count, leaf_count;
    uint32_t *order; // the items, with neighbours together
    epi_box *boxes;  // node i has the children 2i and 2i + 1, the root is 1, and the leaves start at `leaf_count`
} epi_box_index;

typedef epi_bounds epi_bounds_source(uint32_t item, const void *context);

epi_box_index epi_box_index_of(uint32_t count, epi_bounds_source *bounds_of, const void *context);
void epi_box_index_clear(epi_box_index *index);

// Around all the items, of which there must be some.
epi_bounds epi_box_index_bounds(const epi_box_index *index);

// A box that moves along a line. With no motion it is a plain box, and with no size a ray.
typedef struct epi_sweep {
    vec from, half, motion;
} epi_sweep;

static inline epi_sweep epi_sweep_of_box(vec min, vec max)
{
    return (epi_sweep){vec_mix(min, max, 0.5), .half = vec_scale(vec_sub(max, min), 0.5)};
}

// The fraction of its motion after which it meets the bounds, or INFINITY.
double epi_sweep_entry(const epi_sweep *sweep, const epi_bounds *bounds);

typedef void epi_item_visit(uint32_t item, void *context);

void epi_box_index_find(const epi_box_index *index, const epi_sweep *sweep, epi_item_visit *visit, void *context);

#endif
