// What a body is made of, in its own frame.
#ifndef EPI_SIM_SOLID_H
#define EPI_SIM_SOLID_H

#include "level/level.h"
#include "mesh/fracture/matter.h"
#include "mesh/hull.h"
#include "sim/pose.h"

typedef struct sim_solid {
    uint32_t count;
    epi_part *parts;   // hulls have their triangles
    uint32_t *sources; // for each part, the level's collider that it is or was cut from
    bool owns_points;
    epi_fitting fitting;
    const epi_material *interior;

    // All NULL for a level's body until it breaks, since the level's own surfaces are drawn.
    epi_matter matter;
    GArray *cuts;      // of epi_plane: where its caps lie
    epi_mesh *surface; // the matter as it is drawn, which may be its solid or its leaves
} sim_solid;

sim_solid sim_solid_of_level(const epi_level *level, uint32_t body);
// Gives the solid of a level's body its matter, unless it has it.
void sim_solid_load_matter(sim_solid *solid, const epi_level *level, uint32_t body);
void sim_solid_clear_colliders(sim_solid *solid);
void sim_solid_clear(sim_solid *solid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sim_solid, sim_solid_clear)

// All of a level body's surfaces as one mesh in its frame, or NULL if it has none.
epi_mesh *sim_level_surface(const epi_level *level, uint32_t body);

// For g_free.
physics_collider *sim_solid_colliders(const sim_solid *solid, const epi_level *level);

// How far the colliders reach along a unit vector. Planes are left out, and nothing reaches -INFINITY.
double sim_solid_reach(const sim_solid *solid, vec direction);
double sim_solid_width(const sim_solid *solid, vec direction);
vec sim_solid_size(const sim_solid *solid);

// About the area of its outline, as seen along a unit vector.
double sim_solid_area(const sim_solid *solid, vec direction);

#endif
