// The ids and lifetimes of shapes.
#include "shape.h"

#include "table.h"

epi_status epi_add_shape(epi_world *world, const epi_part *parts, size_t count, epi_shape *shape)
{
    if (!world || !shape)
        return EPI_BAD_ARGUMENT;
    TRY(epi_make_room(world, TABLE_SHAPES, 1, world->reserved.shapes));
    geometry *made = NULL;
    TRY(epi_create_geometry(&world->desc.allocator, parts, count, &made));

    uint32_t index = epi_take_entry(world, TABLE_SHAPES);
    shape_entry *entry = &world->shapes.at[index];
    *entry = (shape_entry){.users = 1, .generation = entry->generation + 1, .geometry = made};
    world->state.shape_bytes += made->bytes;
    *shape = (epi_shape){index, entry->generation};
    return EPI_OK;
}

void epi_drop_shape_user(epi_world *world, uint32_t shape)
{
    shape_entry *entry = &world->shapes.at[shape];
    if (--entry->users > 0)
        return;
    world->state.shape_bytes -= entry->geometry->bytes;
    epi_release_geometry(entry->geometry);
    entry->geometry = NULL;
    epi_free_entry(world, TABLE_SHAPES, shape);
}

epi_status epi_remove_shape(epi_world *world, epi_shape shape)
{
    if (!world)
        return EPI_BAD_ARGUMENT;
    if (!has_shape(world, shape))
        return EPI_STALE_ID;
    world->shapes.at[shape.index].generation++;
    epi_drop_shape_user(world, shape.index);
    return EPI_OK;
}

void epi_hold_shapes(const shape_entry *shapes, const world_state *state)
{
    for (uint32_t i = 0; i < state->tables[TABLE_SHAPES].length; i++) {
        if (shapes[i].geometry)
            shapes[i].geometry->holders++;
    }
}

void epi_release_shapes(const shape_entry *shapes, const world_state *state)
{
    for (uint32_t i = 0; i < state->tables[TABLE_SHAPES].length; i++) {
        if (shapes[i].geometry)
            epi_release_geometry(shapes[i].geometry);
    }
}
