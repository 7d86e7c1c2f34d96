// Voronoi cells, for the rock that the benchmark breaks.
#ifndef EPI_BENCH_VORONOI_H
#define EPI_BENCH_VORONOI_H

#include "mesh/hull.h"
#include "mesh/random.h"

// Writes `count` sites (xyz), well spread and each inside one of the hulls, so that no cell is empty or a sliver.
// There is at least one hull.
void voronoi_sites(const epi_hull *const *hulls, size_t hull_count, epi_random *random, float *sites, uint32_t count);

// Writes the planes that the cell of site number `cell` is behind, nearest first, and returns how many: fewer than
// `count`.
size_t voronoi_cell(const float *sites, uint32_t count, uint32_t cell, epi_plane *planes);

#endif
