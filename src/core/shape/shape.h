// Shapes live for as long as the host or any body uses them.
#ifndef EPI_CORE_SHAPE_SHAPE_H
#define EPI_CORE_SHAPE_SHAPE_H

#include "core/shape/geometry.h"
#include "core/store/carrier.h"

typedef struct shape_entry {
    uint32_t users; // its bodies and covers, and the host until it gives up the id
    uint32_t generation;
    uint32_t first_rule; // of the covers that grow on it, or NONE
    geometry *geometry;  // NULL in a free row
} shape_entry;

static inline shape_entry *edit_shape(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_SHAPES, index);
    return &world->shapes.edit[index];
}

// The id that a shape has, or had until the host gave it up.
static inline epi_shape first_shape_id(const epi_world *world, uint32_t index)
{
    return (epi_shape){index, (world->shapes.at[index].generation - 1) | 1};
}

static inline bool has_shape(const epi_world *world, epi_shape id)
{
    return id.index < table_length(world, TABLE_SHAPES) &&
           is_alive(world->shapes.at[id.index].generation, id.generation);
}

// These count a user more and one fewer, of a row or of NONE.
void epi_use_shape(epi_world *world, uint32_t shape);
void epi_drop_shape(epi_world *world, uint32_t shape);

// The shape is living, or null for none.
void epi_give_shape(epi_world *world, uint32_t body, epi_shape shape);

// A world and each of its snapshots hold the geometry of every shape in their table. These take rows of one.
void epi_hold_shapes(const shape_entry *shapes, uint32_t first, uint32_t end);
void epi_release_shapes(const shape_entry *shapes, uint32_t first, uint32_t end);

// NULL for a body with no shape.
static inline const geometry *geometry_of(const epi_world *world, uint32_t body)
{
    uint32_t shape = world->carriers.at[body].shape;
    return shape == NONE ? NULL : world->shapes.at[shape].geometry;
}

#endif
