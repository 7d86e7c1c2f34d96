// A shape's parts, copied into one block that never changes, and the distance to them.
#ifndef EPI_CORE_GEOMETRY_H
#define EPI_CORE_GEOMETRY_H

#include "bvh.h"

typedef struct geometry_part {
    epi_part_type type;
    affine frame;
    epi_box box; // in that frame
    vec center;  // a point inside a hull
    double radius, half_height;
    uint32_t point_count;
    const float *points;
    const uint32_t *indices;
    const bvh_node *triangles;
} geometry_part;

// Shared between a world and its snapshots, so it counts its holders and knows how to free itself.
typedef struct geometry {
    epi_allocator allocator;
    size_t bytes, holders;
    const bvh_node *tree; // over the parts; its first box bounds the whole
    uint32_t part_count;
    geometry_part parts[];
} geometry;

epi_status epi_create_geometry(const epi_allocator *allocator, const epi_part *parts, size_t count, geometry **made);
void epi_release_geometry(geometry *shape);

// The gap from a point in the body's frame, and the nearest point. A gap over `limit` may be
// reported as infinite, and then `closest` is not set.
double epi_geometry_gap(const geometry *shape, vec point, double limit, vec *closest);

#endif
