// Where shells run through each other, as a kit's walls do, so do their caps, and those would flicker.
#ifndef EPI_MESH_CAP_OVERLAP_H
#define EPI_MESH_CAP_OVERLAP_H

#include "mesh/mesh.h"

// The mesh to draw, in which the faces in each plane cover any point once; NULL if they do already. `planes` is an
// array of epi_plane, and loses those that no face is in.
epi_mesh *epi_trim_caps(const epi_mesh *mesh, GArray *planes);

#endif
