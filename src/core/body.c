// Adding, reading and moving bodies.
#include "carrier.h"
#include "table.h"

epi_status epi_add_bodies(epi_world *world, const epi_body_desc *descs, size_t count, epi_body *bodies)
{
    if (!world || (count > 0 && (!IS_DESCRIPTION(descs) || !bodies)))
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++) {
        const epi_body_desc *desc = DESCRIPTION_AT(descs, i);
        if (!EPI_IS_NULL(desc->shape) && !has_shape(world, desc->shape))
            return EPI_STALE_ID;
        if (!is_pose(&desc->pose))
            return EPI_BAD_NUMBER;
    }
    size_t others = table_live(world, TABLE_CARRIERS) - world->state.body_count;
    TRY(epi_make_room(world, TABLE_CARRIERS, count, others + world->reserved.bodies));

    for (size_t i = 0; i < count; i++) {
        const epi_body_desc *desc = DESCRIPTION_AT(descs, i);
        uint32_t index = epi_take_carrier(world, CARRIER_BODY, &desc->pose);
        world->carriers.at[index].user = desc->user;
        if (!EPI_IS_NULL(desc->shape)) {
            world->carriers.at[index].shape = desc->shape.index;
            world->shapes.at[desc->shape.index].users++;
        }
        bodies[i] = body_id(world, index);
    }
    return EPI_OK;
}

epi_status epi_read_body(const epi_world *world, epi_body body, epi_body_state *state, size_t size)
{
    if (!world || !state)
        return EPI_BAD_ARGUMENT;
    if (!has_body(world, body))
        return EPI_STALE_ID;
    epi_body_state ours = {.pose = *current_pose(world, body.index),
                           .previous = *previous_pose(world, body.index),
                           .user = world->carriers.at[body.index].user,
                           .decor_count = world->carriers.at[body.index].decor_count};
    write_struct(state, size, &ours, sizeof ours);
    return EPI_OK;
}

bool epi_has_body(const epi_world *world, epi_body body)
{
    return world && has_body(world, body);
}

static epi_status check_moves(const epi_world *world, const epi_move *moves, size_t first, size_t end)
{
    bool are_poses = true;
    for (size_t i = first; i < end; i++) {
        if (!has_body(world, moves[i].body))
            return EPI_STALE_ID;
        are_poses &= is_pose(&moves[i].pose);
    }
    return are_poses ? EPI_OK : EPI_BAD_NUMBER;
}

// Nearly all moves are sound, and a body's first in the step, so one pass checks and makes them. The
// remaining moves may overwrite a current pose, which could not be undone, so they are all checked first.
epi_status epi_move_bodies(epi_world *world, const epi_move *moves, size_t count)
{
    if (!world || (count > 0 && !moves))
        return EPI_BAD_ARGUMENT;
    const move_table to = {{world->poses[0].at, world->poses[1].at},
                           world->pose_states.at,
                           world->old_stamps.at,
                           table_length(world, TABLE_CARRIERS),
                           world->state.step};
    size_t made = world->kernels->make_first_moves(to, moves, count);
    epi_status status = check_moves(world, moves, made, count);
    if (status != EPI_OK) {
        for (size_t i = 0; i < made; i++)
            to.states[moves[i].body.index].stamp = to.old_stamps[moves[i].body.index];
        return status;
    }
    for (size_t i = made; i < count; i++)
        to.sides[stamp_move(&to.states[moves[i].body.index], to.step)][moves[i].body.index] = moves[i].pose;
    world->changes.any_pose |= count > 0;
    return EPI_OK;
}

epi_status epi_teleport_bodies(epi_world *world, const epi_move *moves, size_t count)
{
    if (!world || (count > 0 && !moves))
        return EPI_BAD_ARGUMENT;
    TRY(check_moves(world, moves, 0, count));
    for (size_t i = 0; i < count; i++)
        set_poses(world, moves[i].body.index, moves[i].pose, moves[i].pose);
    return EPI_OK;
}
