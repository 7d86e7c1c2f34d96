// Simplifying a mesh by collapsing edges.
#ifndef EPI_MESH_DETAIL_COLLAPSE_H
#define EPI_MESH_DETAIL_COLLAPSE_H

#include "mesh/mesh.h"

// Moves the surface, its open borders and the edges of its colours by about `error` at most. Vertices that share a
// position move as one, so nothing comes apart. No shell is lost, and the result is within the mesh's bounds.
// Edges stay short enough to bend in wind. A twig that is thinner than the error may become a wide wedge, unless
// `spares_twigs` forbids the surface to grow.
epi_mesh *epi_collapse_edges(const epi_mesh *mesh, double error, bool spares_twigs);

#endif
