// Making, copying and combining meshes.
//
// Throughout this part: a mesh has finite positions and indices in range, and its sections cover its indices in
// order. A function that returns a new mesh or hull leaves its input alone, and the caller frees the result.
// Matrices are column-major and need no alignment. The same input always gives the same bytes.
#ifndef EPI_MESH_MESH_H
#define EPI_MESH_MESH_H

#include "math/vector.h"

#include <epiphyte/mesh.h>

#include <glib.h>
#include <stddef.h>

// White, opaque and lit. A NULL material passed to this part means this one.
extern const epi_material epi_plain_material;

// A mesh with zeroed arrays of these sizes, or NULL if they do not fit in memory.
epi_mesh *epi_mesh_new(uint32_t vertex_count, uint32_t index_count, uint32_t section_count);
// Frees a mesh from this part, with its arrays but not its materials. Takes NULL.
void epi_mesh_free(epi_mesh *mesh);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_mesh, epi_mesh_free)

epi_mesh *epi_mesh_copy(const epi_mesh *mesh);

// A white mesh with flat normals from bare triangles, such as a collider's or a hull's. `points` is xyz.
epi_mesh *epi_mesh_from_triangles(const float *points, const uint32_t *indices, uint32_t triangle_count,
                                  const epi_material *material);

// Sets `min` and `max` from the vertices; to zero if there are none.
void epi_mesh_update_bounds(epi_mesh *mesh);

static inline double epi_mesh_diagonal(const epi_mesh *mesh)
{
    return vec_distance(vec_of_floats(mesh->min), vec_of_floats(mesh->max));
}

// The middle of its lowest part, where `up` is an axis from 0 to 2.
vec epi_mesh_foot(const epi_mesh *mesh, int up);

// Applies any affine matrix in place, bounds included. Triangles still face outward after a mirror.
void epi_mesh_transform(epi_mesh *mesh, const float matrix[16]);

// One mesh of all, with one section for each material. `matrices` has 16 floats for each mesh, or is NULL, and
// then so may any of the meshes be.
epi_mesh *epi_mesh_merge(const epi_mesh *const *meshes, const float *matrices, size_t count);

// Gives each vertex the mean normal of the triangles that index it.
void epi_mesh_smooth_normals(epi_mesh *mesh);

// The vertices' positions, packed as xyz. Free them with g_free.
float *epi_mesh_points(const epi_mesh *mesh);

// The material of triangle number `triangle`.
const epi_material *epi_mesh_material(const epi_mesh *mesh, uint32_t triangle);

#endif
