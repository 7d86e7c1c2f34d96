// The nearest point of the hull of a cloud of points.
#ifndef EPI_CORE_SHAPE_CONVEX_H
#define EPI_CORE_SHAPE_CONVEX_H

#include "core/numbers.h"

typedef struct hull {
    const float *points;
    uint32_t count;
    vec center; // any point within it
} hull;

#define HULL_PLANES 8
#define HULL_REGIONS 12

// The space in front of four planes, where the answer is known: a tetrahedron within the hull, or
// the prism over a triangle of its surface, whose own plane comes first.
typedef struct hull_region {
    vec normals[4];
    double offsets[4];
    bool is_within;
} hull_region;

// What earlier runs of GJK found out about one hull, which makes it quick to measure from nearby.
typedef struct gjk_cache {
    float x[HULL_PLANES], y[HULL_PLANES], z[HULL_PLANES], offset[HULL_PLANES]; // it is behind all of these
    uint32_t planes_learnt, regions_learnt;                                    // the newest replace the oldest
    uint32_t corners[3], corner_count; // of the vertex, edge or face that was nearest last time
    hull_region regions[HULL_REGIONS];
} gjk_cache;

static inline void clear_gjk_cache(gjk_cache *cache)
{
    memset(cache, 0, offsetof(gjk_cache, regions));
}

// The offset from `point` to the hull, zero inside it. Returns false, sooner, once the hull is
// known to be further than `limit`. `cache` may be NULL.
bool epi_offset_to_hull(const hull *shape, vec point, double limit, gjk_cache *cache, vec *offset);

#endif
