// Small copies of a mesh's images, filtered as a GPU's mipmaps are where the mesh is about 70 pixels across.
#ifndef EPI_MESH_DETAIL_SWATCH_H
#define EPI_MESH_DETAIL_SWATCH_H

#include "mesh/mesh.h"

// From an epi_material to a copy with a smaller image, and from an epi_pbr to one with a smaller emission map, for
// those that are finer than that.
GHashTable *epi_make_swatches(const epi_mesh *mesh, const epi_companion *companion);

#endif
