// A fixed tree of boxes for finding what is nearest: bodies, a shape's parts, or a mesh's triangles.
#ifndef EPI_CORE_BVH_H
#define EPI_CORE_BVH_H

#include "box.h"
#include "partition.h"

#define BVH_LEAF 0x80000000u

// A tree of n items has 2n - 1 nodes, and a node's first child follows it.
typedef struct bvh_node {
    epi_box box;
    uint32_t next; // the second child, or BVH_LEAF with an item
} bvh_node;

typedef epi_box bvh_box_function(const void *context, uint32_t item);

// Builds over items 0 to `count` - 1, of which there must be one. `points` is working memory.
void epi_build_bvh(bvh_node *nodes, sort_point *points, uint32_t count, bvh_box_function *box_of, const void *context);

// A walk that offers items roughly nearest first.
typedef struct bvh_walk {
    const bvh_node *nodes;
    vec point;
    uint32_t depth;
    struct {
        uint32_t node;
        double distance_squared;
    } waiting[32];
} bvh_walk;

void epi_start_bvh_walk(bvh_walk *walk, const bvh_node *nodes, vec point);

// The next item whose box is within `limit` of the point, or NONE. The limit may fall between calls.
uint32_t epi_next_in_bvh(bvh_walk *walk, double limit);

#endif
