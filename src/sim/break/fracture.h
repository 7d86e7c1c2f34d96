// Dividing a solid into smaller solids, each of which holds together.
//
// The solid has its matter. Each call returns an array of sim_solid that clears them, with fewer than two if there
// was nothing to divide. The largest on each side or in each cell come first, and then the other loose parts.
#ifndef EPI_SIM_BREAK_FRACTURE_H
#define EPI_SIM_BREAK_FRACTURE_H

#include "sim/solid.h"

// What is behind the plane, then what is in front.
GArray *sim_solid_cut(const sim_solid *solid, const epi_plane *plane);

// The cells are even, or with a `hit` smallest there.
GArray *sim_solid_shatter(const sim_solid *solid, uint32_t cells, const vec *hit, uint64_t seed);

// What is left, with a mesh for its collider, then what was in the crater, in so many cells.
GArray *sim_solid_chip(const sim_solid *solid, vec center, double radius, uint32_t cells, uint64_t seed);

#endif
