// Baking an octahedral impostor. include/epiphyte/epiphyte-impostor.glsl draws it, and must agree with this.
#ifndef EPI_MESH_DETAIL_IMPOSTOR_H
#define EPI_MESH_DETAIL_IMPOSTOR_H

#include "mesh/detail/gauge.h"

// Grade 0 is the finest. Each further one has a smaller atlas, for a size on screen that is √2 smaller.
enum { EPI_IMPOSTOR_GRADES = 6 };

// The size on screen that a grade is made for. -1 gives the step above the finest.
float epi_impostor_largest_size(int grade);

// The texels along a side of a grade's atlas.
uint32_t epi_impostor_side(int grade);

// Draws the mesh from all round, with no `lod` or `lod_size` yet. NULL if `progress` stops it, or memory is short.
epi_impostor *epi_impostor_bake(const epi_mesh *mesh, const epi_companion *companion, int grade,
                                bool (*progress)(void *user, float fraction), void *user);
void epi_impostor_free(epi_impostor *impostor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_impostor, epi_impostor_free)

// The size on screen, up to `largest`, from which it passes for the gauge's mesh; 0 if there is none.
float epi_impostor_measure(const epi_impostor *impostor, float largest, epi_gauge *gauge);

#endif
