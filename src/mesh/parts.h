// Welding a mesh, and splitting it into parts.
#ifndef EPI_MESH_PARTS_H
#define EPI_MESH_PARTS_H

#include "mesh/mesh.h"

// For each vertex, the lowest index of a vertex at the same position. Free it with g_free.
uint32_t *epi_mesh_weld(const epi_mesh *mesh);

// Each gives an array of epi_mesh that frees them. Triangles that share a position and a material are connected.
GPtrArray *epi_mesh_split_connected(const epi_mesh *mesh);
GPtrArray *epi_mesh_split_by_material(const epi_mesh *mesh);

#endif
