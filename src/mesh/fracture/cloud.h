// Points strewn over some meshes, in a k-d tree. Leaves find their twigs in it.
#ifndef EPI_MESH_FRACTURE_CLOUD_H
#define EPI_MESH_FRACTURE_CLOUD_H

#include "mesh/fracture/islands.h"

typedef struct epi_cloud epi_cloud;

// Points on fragments that have their islands, about a sixtieth of their whole size apart.
// There is at least one fragment.
epi_cloud *epi_cloud_of(const GArray *fragments);
void epi_cloud_free(epi_cloud *cloud);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_cloud, epi_cloud_free)

// An epi_find_owners whose context is such a cloud, and whose owners are islands.
void epi_find_in_cloud(epi_foothold *footholds, size_t count, void *cloud);

#endif
