// Convex hulls, and cutting them.
#ifndef EPI_MESH_HULL_H
#define EPI_MESH_HULL_H

#include "mesh/mesh.h"
#include "mesh/plane.h"

// A flat hull has its triangles twice, facing both ways. A line has two points and no triangles, a point one.
typedef struct epi_hull {
    float *points;     // xyz: the corners alone
    uint32_t *indices; // three to a triangle, counter-clockwise from outside
    uint32_t point_count, triangle_count;
} epi_hull;

// The hull of `count` points, each three floats, `stride` bytes apart. Any finite points will do; NULL if there are
// none. Unless `max_points` is 0, only that many corners (4 at least) are kept, the ones that stand out most.
epi_hull *epi_hull_new(const float *points, size_t count, size_t stride, uint32_t max_points);
epi_hull *epi_hull_of_mesh(const epi_mesh *mesh, uint32_t max_points);
// Takes NULL.
void epi_hull_free(epi_hull *hull);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_hull, epi_hull_free)

// `pieces` receives what is behind the plane, then what is in front, or two NULLs.
epi_cut_result epi_hull_cut(const epi_hull *hull, const epi_plane *plane, epi_hull *pieces[2]);

// What is behind all the planes, or NULL if nothing is.
epi_hull *epi_hull_clip(const epi_hull *hull, const epi_plane *planes, size_t count);

#endif
