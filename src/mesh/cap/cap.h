// The faces that close a cut.
#ifndef EPI_MESH_CAP_CAP_H
#define EPI_MESH_CAP_CAP_H

#include "mesh/cap/outline.h"

// Caps that face `outward`, a unit vector, wherever the rim closes or nearly does; NULL if it does nowhere. They are
// in `interior`, whose image repeats each metre, or with NULL in a colour of the rim.
epi_mesh *epi_make_caps(const epi_rim_edge *rim, uint32_t count, vec outward, const epi_material *interior);

#endif
