// Baking an octahedral impostor. include/epiphyte/epiphyte-impostor.glsl draws it, and must agree with this.
#ifndef EPI_MESH_DETAIL_IMPOSTOR_H
#define EPI_MESH_DETAIL_IMPOSTOR_H

#include "mesh/detail/gauge.h"

// Grade 0 is the finest. Each further one has a smaller atlas, for a size on screen that is √2 smaller.
enum { EPI_IMPOSTOR_GRADES = 6 };

// The largest size on screen at which one of a grade is used, and the texels along a side of its atlas.
float epi_impostor_largest_size(int grade);
uint32_t epi_impostor_side(int grade);

// Draws the mesh from all round, with no `lod` or `lod_size` yet. NULL if `progress` stops it, or memory is short.
epi_impostor *epi_impostor_bake(const epi_mesh *mesh, const epi_companion *companion, int grade,
                                bool (*progress)(void *user, float fraction), void *user);
void epi_impostor_free(epi_impostor *impostor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_impostor, epi_impostor_free)

// The size on screen from which it passes for the gauge's mesh; 0 if there is none.
float epi_impostor_measure(const epi_impostor *impostor, int grade, epi_gauge *gauge);

#endif
