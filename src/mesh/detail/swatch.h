// Small copies of a mesh's images, filtered as a GPU's mipmaps are where the mesh is about 70 pixels across.
#ifndef EPI_MESH_DETAIL_SWATCH_H
#define EPI_MESH_DETAIL_SWATCH_H

#include "mesh/mesh.h"

// From a material to a copy with the smaller image, for those whose image is finer than that.
GHashTable *epi_make_swatches(const epi_mesh *mesh);

#endif
