// Baking an octahedral impostor. include/epiphyte/epiphyte-impostor.glsl draws it, and must agree with this.
#ifndef EPI_MESH_DETAIL_IMPOSTOR_H
#define EPI_MESH_DETAIL_IMPOSTOR_H

#include "mesh/mesh.h"

// The largest size on screen at which an impostor is used.
float epi_impostor_largest_size(void);

// Draws the mesh from all round, with no `lod` or `lod_size` yet. NULL if `progress` stops it, or memory is short.
epi_impostor *epi_impostor_bake(const epi_mesh *mesh, const epi_companion *companion,
                                bool (*progress)(void *user, float fraction), void *user);
void epi_impostor_free(epi_impostor *impostor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_impostor, epi_impostor_free)

// The size on screen from which it passes for the mesh; 0 if there is none.
float epi_impostor_measure(const epi_impostor *impostor, const epi_mesh *mesh, const epi_companion *companion);

#endif
