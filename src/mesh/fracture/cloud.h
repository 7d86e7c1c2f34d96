// Points strewn over some meshes, in a k-d tree. Thousands of leaves can find their twigs in it in a millisecond.
#ifndef EPI_MESH_FRACTURE_CLOUD_H
#define EPI_MESH_FRACTURE_CLOUD_H

#include "mesh/fracture/islands.h"

// An array of points on fragments that have their islands, about a sixtieth of their whole size apart.
// There is at least one fragment.
GArray *epi_cloud_of(const GArray *fragments);

// An epi_find_owners whose context is such a cloud, and whose owners are islands.
void epi_find_in_cloud(epi_foothold *footholds, size_t count, void *cloud);

#endif
