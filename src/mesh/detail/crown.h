// What a plant's leaves do to it: how they shade each other, and where each is held as it flutters.
#ifndef EPI_MESH_DETAIL_CROWN_H
#define EPI_MESH_DETAIL_CROWN_H

#include "math/affine.h"
#include "mesh/mesh.h"

typedef struct epi_crown epi_crown;

// NULL if the mesh has too few leaves to be a plant. The mesh must outlive the crown.
epi_crown *epi_crown_new(const epi_mesh *mesh);
void epi_crown_free(epi_crown *crown);

// The foliage of each vertex of that mesh, or of any level or part of it, which then looks as it did in the whole.
// `frame` takes the crown's mesh to this one's coordinates, or is NULL if they are the same. Free it with g_free.
epi_foliage_vertex *epi_crown_foliage(const epi_crown *crown, const epi_mesh *mesh, const affine *frame);

#endif
