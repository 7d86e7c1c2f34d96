// Hulls of few corners, in microseconds: a break makes hundreds.
#ifndef EPI_MESH_QUICKHULL_H
#define EPI_MESH_QUICKHULL_H

#include "mesh/hull.h"

// As epi_hull_new, but NULL for what needs qhull's care: over 64 corners, flat points, or a tangle from rounding.
epi_hull *epi_quickhull(const float *points, size_t count, size_t stride, uint32_t max_points);

#endif
