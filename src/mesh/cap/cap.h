// The faces that close a cut.
#ifndef EPI_MESH_CAP_CAP_H
#define EPI_MESH_CAP_CAP_H

#include "mesh/builder.h"
#include "mesh/cap/outline.h"

// Adds a cap that faces `outward`, a unit vector, wherever the rim closes or nearly does.
void epi_add_caps(epi_builder *builder, const epi_rim_edge *rim, uint32_t count, vec outward);

#endif
