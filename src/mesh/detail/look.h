// What the meshes of one model share, from which each gets its companion.
#ifndef EPI_MESH_DETAIL_LOOK_H
#define EPI_MESH_DETAIL_LOOK_H

#include "mesh/detail/crown.h"

typedef struct epi_look {
    GHashTable *pbr;  // from epi_material to epi_pbr, for those that have one
    epi_crown *crown; // or NULL
} epi_look;

// `frame` is as for epi_crown_foliage.
epi_companion *epi_companion_new(const epi_look *look, const epi_mesh *mesh, const affine *frame);
void epi_companion_free(epi_companion *companion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_companion, epi_companion_free)

#endif
