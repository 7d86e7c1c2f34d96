// Culling is in two steps: cull.c tests a sphere for each group, and cull_group.c looks inside
// those that the sphere does not settle.
#ifndef EPI_CORE_CULL_H
#define EPI_CORE_CULL_H

#include "world.h"

// Bounds are widened by this share of the numbers involved, for the rounding of floats here and in
// the host's shaders.
#define ROUNDING 2e-6f

typedef struct culling {
    const epi_world *world;
    const epi_view *view;
    float planes[EPI_MAX_PLANES][4]; // with normals of unit length
    uint32_t plane_count;
    epi_span *spans;
    size_t capacity, count;
} culling;

// `radius` is that of the group's sphere, with sway.
void epi_cull_group(culling *cull, uint32_t group_index, float radius);

static inline void add_span(culling *cull, epi_span span)
{
    if (cull->count < cull->capacity)
        cull->spans[cull->count] = span;
    cull->count++;
}

#endif
