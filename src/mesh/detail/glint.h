// How two pictures of glossy meshes would differ in the suns that their large faces mirror.
#ifndef EPI_MESH_DETAIL_GLINT_H
#define EPI_MESH_DETAIL_GLINT_H

#include "mesh/detail/raster.h"

// Whether any of its highlights is sharp enough to matter.
bool epi_has_glints(const epi_mesh *mesh, const epi_companion *companion);

// The most by which their mean colours differ in any such sun, from 0 to 1. `back` is towards the viewer.
float epi_compare_glints(const epi_slopes *a, const epi_slopes *b, vec back);

#endif
