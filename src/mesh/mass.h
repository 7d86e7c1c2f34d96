// Volume, centre and inertia.
#ifndef EPI_MESH_MASS_H
#define EPI_MESH_MASS_H

#include "mesh/hull.h"

// Of a solid with density 1. With no volume, the centre is that of the bounds and the inertia is zero.
typedef struct epi_mass {
    double volume;
    double center[3];
    double inertia[9]; // the tensor about the centre
} epi_mass;

// Exact for a closed mesh, and an estimate for one with small holes. The volume is never negative.
epi_mass epi_mesh_mass(const epi_mesh *mesh);
epi_mass epi_hull_mass(const epi_hull *hull);

#endif
