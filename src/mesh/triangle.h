// The geometry of one triangle.
#ifndef EPI_MESH_TRIANGLE_H
#define EPI_MESH_TRIANGLE_H

#include "math/vector.h"
#include "mesh/mesh.h"

typedef struct epi_triangle {
    vec corners[3];
} epi_triangle;

static inline const epi_vertex *epi_mesh_corner(const epi_mesh *mesh, size_t triangle, size_t corner)
{
    return &mesh->vertices[mesh->indices[3 * triangle + corner]];
}

static inline epi_triangle epi_mesh_triangle(const epi_mesh *mesh, size_t triangle)
{
    return (epi_triangle){{vec_of_floats(epi_mesh_corner(mesh, triangle, 0)->position),
                           vec_of_floats(epi_mesh_corner(mesh, triangle, 1)->position),
                           vec_of_floats(epi_mesh_corner(mesh, triangle, 2)->position)}};
}

// Points outward, and is twice as long as the area.
static inline vec epi_triangle_cross(const epi_triangle *triangle)
{
    const vec *corners = triangle->corners;
    return vec_cross(vec_sub(corners[1], corners[0]), vec_sub(corners[2], corners[0]));
}

static inline vec epi_triangle_center(const epi_triangle *triangle)
{
    return vec_scale(vec_add(vec_add(triangle->corners[0], triangle->corners[1]), triangle->corners[2]), 1.0 / 3);
}

// How many `direction`s from `origin` the ray meets the triangle, from either side; INFINITY if it does not.
double epi_triangle_raycast(const epi_triangle *triangle, vec origin, vec direction);

#endif
