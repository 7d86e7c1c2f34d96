// Taking a bite out of a solid mesh.
#ifndef EPI_MESH_FRACTURE_CRATER_H
#define EPI_MESH_FRACTURE_CRATER_H

#include "mesh/cut.h"
#include "mesh/random.h"

#define EPI_CRATER_PLANES 14

// An uneven ball, which lies behind all its planes and within EPI_CRATER_REACH times its radius.
typedef struct epi_crater {
    vec center;
    double radius;
    epi_plane planes[EPI_CRATER_PLANES];
} epi_crater;

#define EPI_CRATER_REACH 1.75

epi_crater epi_crater_at(vec center, double radius, epi_random *random);

// `pieces` receives what is left and what was in the crater, both capped as by epi_mesh_cut. Either is NULL if it is
// empty, and the first is too if the second is. Triangles that are away from the crater stay as they are.
void epi_mesh_dig(const epi_mesh *solid, const epi_crater *crater, const epi_material *interior, epi_mesh *pieces[2]);

#endif
