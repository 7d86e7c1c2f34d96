// A fixed tree of boxes for finding what is nearest: bodies, a shape's parts, or a mesh's triangles.
#ifndef EPI_CORE_SHAPE_BVH_H
#define EPI_CORE_SHAPE_BVH_H

#include "core/partition.h"
#include "math/box.h"

#define BVH_WIDTH 4
#define BVH_ITEM 0x80000000u

// The boxes of four children, laid out to be measured at once. The first node is the root.
typedef struct bvh_node {
    float min[3][BVH_WIDTH], max[3][BVH_WIDTH];
    uint32_t children[BVH_WIDTH]; // a node, BVH_ITEM with an item, or NONE
} bvh_node;

#define BVH_ITEMS_PER_NODE 2 // at the least

static inline size_t most_bvh_nodes(size_t item_count)
{
    return (item_count + BVH_ITEMS_PER_NODE - 1) / BVH_ITEMS_PER_NODE;
}

typedef epi_box bvh_box_function(const void *context, uint32_t item);

// Builds over items 0 to `count` - 1, of which there must be one. `points` is working memory.
// Returns the box around them all.
epi_box epi_build_bvh(bvh_node *nodes, sort_point *points, uint32_t count, bvh_box_function *box_of,
                      const void *context);

// Visits each item whose box touches this one, until `visit` returns false. Returns whether it went through all.
bool epi_visit_bvh(const bvh_node *nodes, const epi_box *box, bool (*visit)(void *context, uint32_t item),
                   void *context);

#define SHORTLIST_LENGTH 16

// All of a tree that touches a box, as a few items and branches. Walks from neighbouring points
// share one, and so cost the same in a tree of any size.
typedef struct bvh_shortlist {
    epi_box box;
    uint32_t count;
    bvh_node nodes[SHORTLIST_LENGTH / BVH_WIDTH];
} bvh_shortlist;

void epi_shortlist_bvh(const bvh_node *nodes, epi_box box, bvh_shortlist *list);

// A shortlist, and then all children but one of each node on the way down.
#define MOST_WAITING (SHORTLIST_LENGTH + 16 * (BVH_WIDTH - 1))

// A walk that offers items roughly nearest first.
typedef struct bvh_walk {
    const bvh_node *nodes;
    float point[3];
    float rounding; // of that point
    uint32_t depth;
    uint32_t waiting[MOST_WAITING];
    float distances_squared[MOST_WAITING];
} bvh_walk;

void epi_start_bvh_walk(bvh_walk *walk, const bvh_node *nodes, vec point);

// Offers only what is on the list and within `limit`.
void epi_start_short_bvh_walk(bvh_walk *walk, const bvh_node *nodes, const bvh_shortlist *list, vec point,
                              double limit);

// The next item whose box is within `limit` of the point, or NONE. The limit may fall between calls.
uint32_t epi_next_in_bvh(bvh_walk *walk, double limit);

#endif
