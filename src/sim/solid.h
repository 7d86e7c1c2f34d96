// What a body is made of, in its own frame, and cutting that into smaller solids.
#ifndef EPI_SIM_SOLID_H
#define EPI_SIM_SOLID_H

#include "mesh/hull.h"
#include "sim/pose.h"

#include <epiphyte/level.h>

typedef struct sim_solid {
    uint32_t count;
    epi_part *parts;   // hulls have their triangles
    uint32_t *sources; // for each part, the level's collider that it is or was cut from
    bool owns_points;
    epi_mesh *surface; // NULL where the level's own surfaces are drawn, or nothing is
} sim_solid;

// Remembers the triangles of the level's hulls, which equal shapes share.
GHashTable *sim_hull_cache_new(void);

sim_solid sim_solid_of_level(const epi_level *level, uint32_t body, GHashTable *hulls);
void sim_solid_clear(sim_solid *solid);

// All of a level body's surfaces as one mesh in its frame, or NULL if it has none.
epi_mesh *sim_level_surface(const epi_level *level, uint32_t body);

// For g_free.
physics_collider *sim_solid_colliders(const sim_solid *solid, const epi_level *level);

// How far the colliders reach along a unit vector. Planes are left out, and nothing reaches -INFINITY.
double sim_solid_reach(const sim_solid *solid, vec direction);
double sim_solid_width(const sim_solid *solid, vec direction);
vec sim_solid_size(const sim_solid *solid);

// These take the surface to divide, which may be NULL, and return an array of sim_solid that clears them.
// It has fewer than two if there was nothing to divide.

// What is behind the plane, then what is in front.
GArray *sim_solid_cut(const sim_solid *solid, const epi_mesh *surface, const epi_plane *plane);
GArray *sim_solid_shatter(const sim_solid *solid, const epi_mesh *surface, uint32_t cells, uint64_t seed);

#endif
