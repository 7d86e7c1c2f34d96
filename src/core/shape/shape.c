// The ids and lifetimes of shapes.
#include "core/shape/shape.h"

#include "core/description.h"
#include "core/store/table.h"

epi_status epi_add_shape(epi_world *world, const epi_part *parts, size_t count, epi_shape *shape)
{
    TRY(enter(world, shape && count > 0 && is_description(parts)));
    TRY(CHECK_CAPACITY(world, shapes, table_live(world, TABLE_SHAPES), 1));
    TRY(epi_make_room(world, TABLE_SHAPES, 1));
    geometry *made = NULL;
    size_t bad_part = 0;
    epi_status status = epi_create_geometry(&world->desc.allocator, parts, count, &made, &bad_part);
    TRY(blame(world, "parts", bad_part, status));

    *shape = (epi_shape){.generation = NEXT_GENERATION(world, TABLE_SHAPES, shapes) + 1};
    shape->index = epi_take_row(world, TABLE_SHAPES);
    *edit_shape(world, shape->index) =
        (shape_entry){.users = 1, .generation = shape->generation, .first_rule = NONE, .geometry = made};
    world->state.shape_bytes += made->bytes;
    return EPI_OK;
}

void epi_use_shape(epi_world *world, uint32_t shape)
{
    if (shape != NONE)
        edit_shape(world, shape)->users++;
}

void epi_drop_shape(epi_world *world, uint32_t shape)
{
    shape_entry *entry = shape == NONE ? NULL : edit_shape(world, shape);
    if (!entry || --entry->users > 0)
        return;
    world->state.shape_bytes -= entry->geometry->bytes;
    epi_release_geometry(entry->geometry);
    entry->geometry = NULL;
    epi_free_row(world, TABLE_SHAPES, shape);
}

epi_status epi_remove_shape(epi_world *world, epi_shape shape)
{
    TRY(enter(world, true));
    if (!has_shape(world, shape))
        return EPI_STALE_ID;
    edit_shape(world, shape.index)->generation++;
    epi_drop_shape(world, shape.index);
    return EPI_OK;
}

void epi_give_shape(epi_world *world, uint32_t body, epi_shape shape)
{
    const uint32_t index = EPI_IS_NULL(shape) ? NONE : shape.index;
    epi_use_shape(world, index);
    epi_drop_shape(world, world->carriers.at[body].shape);
    edit_carrier(world, body)->shape = index;
}

void epi_hold_shapes(const shape_entry *shapes, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (shapes[i].geometry)
            shapes[i].geometry->holders++;
    }
}

void epi_release_shapes(const shape_entry *shapes, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        if (shapes[i].geometry)
            epi_release_geometry(shapes[i].geometry);
    }
}
