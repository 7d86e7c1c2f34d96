// Adding, reading, moving, changing and removing bodies.
#include "core/change/carrier.h"
#include "core/description.h"
#include "core/shape/nearest.h"
#include "core/shape/shape.h"
#include "core/space/index.h"
#include "core/space/kernels.h"
#include "core/store/chain.h"
#include "core/store/changes.h"
#include "core/store/table.h"

static epi_body_desc read_body(const epi_body_desc *descs, size_t index)
{
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    read_description(&desc, sizeof desc, descs, index);
    return desc;
}

static epi_status check_shape(const epi_world *world, epi_shape shape)
{
    return EPI_IS_NULL(shape) || has_shape(world, shape) ? EPI_OK : EPI_STALE_ID;
}

static void set_pivot(epi_world *world, uint32_t index, const float at[3])
{
    mark_pose(world, index);
    world->pivots.edit[index] = (local_point){{at[0], at[1], at[2], 0}};
    world->state.has_pivots |= !vec_within(vec_of_floats(at), 0);
    edit_cargo(world, index)->offset = offset_of_center(world, index);
    if (!is_awake(world, index))
        epi_rest_carrier(world, index);
}

epi_status epi_add_bodies(epi_world *world, const epi_body_desc *descs, size_t count, epi_body *bodies)
{
    TRY(enter(world, count == 0 || (is_description(descs) && bodies)));
    for (size_t i = 0; i < count; i++) {
        epi_body_desc desc = read_body(descs, i);
        TRY(blame(world, "descs", i, check_shape(world, desc.shape)));
        if (!is_pose(&desc.pose) || !is_offset(desc.pivot))
            return blame(world, "descs", i, EPI_BAD_NUMBER);
    }
    TRY(CHECK_CAPACITY(world, bodies, world->state.bodies, count));
    TRY(epi_make_room(world, TABLE_CARRIERS, count));

    for (size_t i = 0; i < count; i++) {
        epi_body_desc desc = read_body(descs, i);
        uint32_t index = epi_take_carrier(world, CARRIER_BODY, &desc.pose);
        edit_carrier(world, index)->user = desc.user;
        epi_give_shape(world, index, desc.shape);
        set_pivot(world, index, desc.pivot);
        bodies[i] = body_id(world, index);
    }
    return EPI_OK;
}

epi_status epi_remove_bodies(epi_world *world, const epi_body *bodies, size_t count)
{
    TRY(enter(world, true));
    TRY(epi_check_bodies(world, "bodies", bodies, count));
    for (size_t i = 0; i < count; i++) {
        if (world->carriers.at[bodies[i].index].decor_count > 0) // it may be listed twice
            epi_empty_carrier(world, bodies[i].index);
    }
    epi_settle(world);
    for (size_t i = 0; i < count; i++) {
        if (has_body(world, bodies[i]))
            epi_free_carrier(world, bodies[i].index);
    }
    return EPI_OK;
}

epi_status epi_set_body_shapes(epi_world *world, const epi_body *bodies, const epi_shape *shapes, size_t count)
{
    TRY(enter(world, count == 0 || shapes));
    TRY(epi_check_bodies(world, "bodies", bodies, count));
    for (size_t i = 0; i < count; i++)
        TRY(blame(world, "shapes", i, check_shape(world, shapes[i])));
    for (size_t i = 0; i < count; i++)
        epi_give_shape(world, bodies[i].index, shapes[i]);
    return EPI_OK;
}

epi_status epi_set_body_pivots(epi_world *world, const epi_body *bodies, const float *pivots, size_t count)
{
    TRY(enter(world, count == 0 || pivots));
    TRY(epi_check_bodies(world, "bodies", bodies, count));
    for (size_t i = 0; i < count; i++) {
        if (!is_offset(&pivots[3 * i]))
            return blame(world, "pivots", i, EPI_BAD_NUMBER);
    }
    for (size_t i = 0; i < count; i++)
        set_pivot(world, bodies[i].index, &pivots[3 * i]);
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
    memcpy(ours.pivot, world->pivots.at[body.index].at, sizeof ours.pivot);
    write_struct(state, size, &ours, sizeof ours);
    return EPI_OK;
}

bool epi_has_body(const epi_world *world, epi_body body)
{
    return world && has_body(world, body);
}

// --- Moving ---

// A stale id is named before any bad number.
static epi_status check_moves(epi_world *world, const epi_move *moves, size_t first, size_t end)
{
    size_t unsound = end;
    for (size_t i = first; i < end; i++) {
        if (!has_body(world, moves[i].body))
            return blame(world, "moves", i, EPI_STALE_ID);
        unsound = unsound == end && !is_pose(&moves[i].pose) ? i : unsound;
    }
    return blame(world, "moves", unsound, unsound < end ? EPI_BAD_NUMBER : EPI_OK);
}

// With a few moves for each page, marking every page is quicker than finding theirs.
static void mark_moves(epi_world *world, const epi_move *moves, size_t count)
{
    uint32_t pages = page_count(world, TABLE_CARRIERS);
    bool is_dense = count >= 8 * (size_t)pages;
    for (size_t i = 0; i < (is_dense ? pages : count); i++)
        mark_pose_page(world, is_dense ? (uint32_t)i : moves[i].body.index / PAGE_ROWS);
}

// Nearly all moves are sound, and a body's first in the step, so one pass checks and makes them. The
// remaining moves may overwrite a current pose, which could not be undone, so they are all checked first.
epi_status epi_move_bodies(epi_world *world, const epi_move *moves, size_t count)
{
    TRY(enter(world, count == 0 || moves));
    const uint32_t side = side_of_step(world->state.step);
    const move_table to = {world->poses[side].edit,
                           world->poses[!side].edit,
                           world->pose_states.edit,
                           world->scratch.edit,
                           table_length(world, TABLE_CARRIERS),
                           stamp_of_step(world->state.step)};
    size_t made = world->kernels->make_first_moves(to, moves, count);
    epi_status status = check_moves(world, moves, made, count);
    if (status != EPI_OK) {
        for (size_t i = 0; i < made; i++)
            undo_first_move(&to, moves[i].body.index, to.old_stamps[i]);
        mark_moves(world, moves, made); // a snapshot may still need the poses that were overwritten
        return status;
    }
    for (size_t i = made; i < count; i++)
        make_move(&to, moves[i].body.index, to.states[moves[i].body.index].stamp, &moves[i].pose);
    mark_moves(world, moves, count);
    for (size_t i = 0; world->state.resting_bodies > 0 && i < count; i++) {
        if (!is_awake(world, moves[i].body.index))
            epi_wake_carrier(world, moves[i].body.index);
    }
    return EPI_OK;
}

epi_status epi_teleport_bodies(epi_world *world, const epi_move *moves, size_t count)
{
    TRY(enter(world, count == 0 || moves));
    TRY(check_moves(world, moves, 0, count));
    for (size_t i = 0; i < count; i++)
        epi_set_poses(world, moves[i].body.index, moves[i].pose, moves[i].pose);
    return EPI_OK;
}
