// The geometry of one triangle.
#ifndef EPI_MESH_TRIANGLE_H
#define EPI_MESH_TRIANGLE_H

#include "mesh/mesh.h"
#include "mesh/vector.h"

typedef struct epi_triangle {
    d3 corners[3];
} epi_triangle;

static inline const epi_vertex *epi_mesh_corner(const epi_mesh *mesh, size_t triangle, size_t corner)
{
    return &mesh->vertices[mesh->indices[3 * triangle + corner]];
}

static inline epi_triangle epi_mesh_triangle(const epi_mesh *mesh, size_t triangle)
{
    return (epi_triangle){{d3_load(epi_mesh_corner(mesh, triangle, 0)->position),
                           d3_load(epi_mesh_corner(mesh, triangle, 1)->position),
                           d3_load(epi_mesh_corner(mesh, triangle, 2)->position)}};
}

// Points outward, and is twice as long as the area.
static inline d3 epi_triangle_cross(const epi_triangle *triangle)
{
    const d3 *corners = triangle->corners;
    return d3_cross(d3_sub(corners[1], corners[0]), d3_sub(corners[2], corners[0]));
}

static inline d3 epi_triangle_center(const epi_triangle *triangle)
{
    return d3_scale(d3_add(d3_add(triangle->corners[0], triangle->corners[1]), triangle->corners[2]), 1.0 / 3);
}

// How many `direction`s from `origin` the ray meets the triangle, from either side; INFINITY if it does not.
double epi_triangle_raycast(const epi_triangle *triangle, d3 origin, d3 direction);

d3 epi_triangle_closest_point(const epi_triangle *triangle, d3 point);
d3 epi_segment_closest_point(d3 from, d3 to, d3 point);

#endif
