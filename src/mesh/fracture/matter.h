// What art is made of, as far as breaking it cares: closed solids, and foliage.
#ifndef EPI_MESH_FRACTURE_MATTER_H
#define EPI_MESH_FRACTURE_MATTER_H

#include "mesh/mesh.h"

// Each is NULL if there is none.
typedef struct epi_matter {
    epi_mesh *solid;  // closed shells, which may overlap
    epi_mesh *clumps; // foliage that is modelled as large solids, closed likewise
    epi_mesh *leaves; // the rest of the foliage, as it was
} epi_matter;

// Sorts a mesh's shells. Foliage is sheets with a cut-out material, and on a spindly frame also green shells and small
// sheets. The rest is sealed: holes are filled, and a sheet gets a back, which for `terrain` lies deep behind it.
// No image is looked at, so the result is the same for a host that loads none.
epi_matter epi_matter_of(const epi_mesh *mesh, bool terrain);

void epi_matter_clear(epi_matter *matter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_matter, epi_matter_clear)

#endif
