// A shape's parts, copied into one block that never changes but for a height field's bounds, and the distance to them.
#ifndef EPI_CORE_SHAPE_GEOMETRY_H
#define EPI_CORE_SHAPE_GEOMETRY_H

#include "core/shape/bvh.h"
#include "core/shape/convex.h"
#include "core/shape/heights.h"

typedef struct geometry_part {
    epi_part_type type;
    bool is_placed; // elsewhere than in the body's own frame
    affine frame;
    epi_box box; // in that frame

    double radius, half_height;
    hull hull; // the points of a mesh too
    const uint32_t *indices;
    const bvh_node *triangles;
    size_t first_point;  // among those of all parts
    height_field *field; // or NULL
} geometry_part;

// Shared between a world and its snapshots, so it counts its holders and knows how to free itself.
typedef struct geometry {
    epi_allocator allocator;
    size_t bytes, holders;
    epi_box box;
    const bvh_node *tree; // over the parts
    uint32_t part_count;
    geometry_part parts[];
} geometry;

// There must be a part. `bad_part` receives the index of one that is refused.
epi_status epi_create_geometry(const epi_allocator *allocator, const epi_part *parts, size_t count, geometry **made,
                               size_t *bad_part);
void epi_release_geometry(geometry *shape);

// After the host has changed the shape's height field.
void epi_remeasure_geometry(geometry *shape, cell_range changed);

// The gap from a point in the body's frame, and the nearest point. A gap over `limit` may be
// reported as infinite, and then `closest` is not set. `cache` may be NULL, and helps where the shape
// is one hull.
double epi_geometry_gap(const geometry *shape, vec point, double limit, gjk_cache *cache, vec *closest);
double epi_part_gap(const geometry_part *part, vec point, double limit, gjk_cache *cache, vec *closest);

// Whether a point is in a convex part, or within a mesh, which is taken to be closed.
bool epi_is_enclosed(const geometry *shape, vec point);

#endif
