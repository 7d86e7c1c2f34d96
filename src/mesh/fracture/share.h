// Sharing a mesh's loose parts, such as a crown's leaves, among the things that could hold them.
#ifndef EPI_MESH_FRACTURE_SHARE_H
#define EPI_MESH_FRACTURE_SHARE_H

#include "mesh/mesh.h"

// A point of a loose part, in the mesh's frame.
typedef struct epi_foothold {
    vec point;
    uint32_t owner; // the nearest holder
    double gap;     // to that
} epi_foothold;

// Fills in the owners and gaps.
typedef void epi_find_owners(epi_foothold *footholds, size_t count, void *context);

// Gives each triangle the owner of its shell, which is below `owner_count`. A small shell goes by its middle, a long
// one such as a frond by where it comes nearest, and a bulky one to the owner of most of it. Free it with g_free.
uint32_t *epi_mesh_share(const epi_mesh *mesh, uint32_t owner_count, epi_find_owners *find, void *context);

#endif
