// Shapes live for as long as the host or any body uses them.
#ifndef EPI_CORE_SHAPE_H
#define EPI_CORE_SHAPE_H

#include "world.h"

void epi_drop_shape_user(epi_world *world, uint32_t shape);

// A world and each of its snapshots hold the geometry of every shape in their table.
void epi_hold_shapes(const shape_entry *shapes, const world_state *state);
void epi_release_shapes(const shape_entry *shapes, const world_state *state);

// NULL for a body with no shape.
static inline const geometry *geometry_of(const epi_world *world, uint32_t body)
{
    uint32_t shape = world->carriers.at[body].shape;
    return shape == NONE ? NULL : world->shapes.at[shape].geometry;
}

#endif
