// Simple hulls that stand in, in the physics engine alone, for colliders that it handles badly. A hull costs time
// for each corner. Moving triangles have no inside to be pushed out of, and sink into other triangles.
#ifndef EPI_SIM_CONVEX_H
#define EPI_SIM_CONVEX_H

#include "mesh/hull.h"
#include "physics/physics.h"

#define SIM_MOST_CORNERS 128

// For a hull, one with no more corners than that. For a mesh, several that cover it. The array frees them.
GPtrArray *sim_stand_in(const physics_collider *collider);

// A hull in another collider's place, with its material.
static inline physics_collider sim_hull_collider(const epi_hull *hull, const physics_collider *other)
{
    return (physics_collider){PHYSICS_HULL, other->pose, .points = hull->points, .point_count = hull->point_count,
                              .material = other->material};
}

#endif
