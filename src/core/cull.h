// Culling is in two steps: cull.c tests a sphere for each group, and cull_group.c looks inside
// those that the sphere does not settle.
#ifndef EPI_CORE_CULL_H
#define EPI_CORE_CULL_H

#include "world.h"

typedef struct culling {
    const epi_world *world;
    const epi_view *view;
    float planes[EPI_MAX_PLANES][4]; // with normals of unit length
    uint32_t plane_count;
    epi_span *spans;
    size_t capacity, count;
} culling;

void epi_cull_group(culling *cull, uint32_t group_index);

static inline void add_span(culling *cull, epi_span span)
{
    if (cull->count < cull->capacity)
        cull->spans[cull->count] = span;
    cull->count++;
}

#endif
