// Welding a mesh, and splitting it into parts.
#ifndef EPI_MESH_PARTS_H
#define EPI_MESH_PARTS_H

#include "mesh/mesh.h"

// For each vertex, the lowest index of a vertex at the same position. Free it with g_free, as all the arrays here.
uint32_t *epi_mesh_weld(const epi_mesh *mesh);
uint32_t *epi_weld_points(const float *points, uint32_t count, size_t stride);

// A shell is a connected component: triangles that share positions, whatever their materials. These give each
// triangle the number of its shell.
uint32_t *epi_mesh_label_shells(const epi_mesh *mesh, uint32_t *count);
uint32_t *epi_label_shells(const uint32_t *welded, uint32_t point_count, const uint32_t *indices,
                           uint32_t triangle_count, uint32_t *count);

// The indices of `labels`, of which those with label i lie from starts[i] up to starts[i + 1].
uint32_t *epi_sort_by_label(const uint32_t *labels, uint32_t length, uint32_t count, uint32_t **starts);

// Each gives an array of epi_mesh that frees them. A label that no triangle has gives an empty one.
GPtrArray *epi_mesh_split(const epi_mesh *mesh, const uint32_t *labels, uint32_t count);
GPtrArray *epi_mesh_split_shells(const epi_mesh *mesh);
// Here triangles must share a material too.
GPtrArray *epi_mesh_split_connected(const epi_mesh *mesh);
GPtrArray *epi_mesh_split_by_material(const epi_mesh *mesh);

#endif
