// The mass of a body's colliders, made fit for a solver.
#ifndef EPI_SIM_MASS_H
#define EPI_SIM_MASS_H

#include "physics/physics.h"

// The colliders as a solid of density 1, so its mass is their volume. What is flat counts as 2 mm thick,
// and nothing at all as a litre at the origin.
physics_mass sim_measure(const physics_collider *colliders, size_t count);

#endif
