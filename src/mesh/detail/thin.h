// Thinning out leaves that are too small to be told apart.
#ifndef EPI_MESH_DETAIL_THIN_H
#define EPI_MESH_DETAIL_THIN_H

#include "mesh/mesh.h"

// Replaces each few small neighbouring shells of one material by one of them, at most `width` across. With a
// `growth` of 1 it has the area of them all, and with less it is enlarged less. Larger shells stay as they are, and the
// result is within the mesh's bounds.
epi_mesh *epi_thin_shells(const epi_mesh *mesh, double width, double growth);

#endif
