// Voronoi cells, for shattering. Clip a mesh and its hulls by a cell's planes to get a piece.
#ifndef EPI_MESH_VORONOI_H
#define EPI_MESH_VORONOI_H

#include "mesh/hull.h"
#include "mesh/random.h"

// Writes `count` sites (xyz), well spread and each inside one of the hulls, so that no cell is empty or a sliver.
// There is at least one hull.
void epi_voronoi_sites(const epi_hull *const *hulls, size_t hull_count, epi_random *random, float *sites,
                       uint32_t count);

// Writes the planes that the cell of site number `cell` is behind, nearest first, and returns how many: fewer than
// `count`.
size_t epi_voronoi_cell(const float *sites, uint32_t count, uint32_t cell, epi_plane *planes);

#endif
