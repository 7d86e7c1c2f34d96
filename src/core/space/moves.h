// Writing a step's moves, as the kernels and epi_move_bodies share it.
#ifndef EPI_CORE_SPACE_MOVES_H
#define EPI_CORE_SPACE_MOVES_H

#include "core/store/pose.h"

// A body's first move in a step overwrites no pose that anything reads, so its old stamp undoes it.
typedef struct move_table {
    epi_pose *now, *before; // this step's side, and the other
    pose_state *states;
    uint32_t *old_stamps; // in the order of the moves
    uint32_t length;
    uint32_t stamp; // of a move in this step
} move_table;

static inline bool is_unmoved(const move_table *to, uint32_t stamp)
{
    return stamp >> STAMP_STEP_SHIFT != to->stamp >> STAMP_STEP_SHIFT;
}

// Whether a body's pose is on the side that this step writes.
static inline bool is_on_its_side(const move_table *to, uint32_t stamp)
{
    return !((stamp ^ to->stamp) & STAMP_SIDE);
}

// Whether that is because it sat out the last step.
static inline bool is_out_of_turn(const move_table *to, uint32_t stamp)
{
    return is_on_its_side(to, stamp) && is_unmoved(to, stamp);
}

// `stamp` is the one that the body has.
static inline void make_move(const move_table *to, size_t index, uint32_t stamp, const epi_pose *pose)
{
    if (is_out_of_turn(to, stamp))
        to->before[index] = to->now[index];
    to->states[index].stamp = to->stamp;
    to->now[index] = *pose;
}

// False, with nothing done, unless it is a living body's first move in this step. The pose must be sound.
static inline bool make_first_move(const move_table *to, const epi_move *move, uint32_t *old_stamp)
{
    const size_t index = move->body.index;
    if (UNLIKELY(index >= to->length))
        return false;
    const pose_state state = to->states[index];
    if (UNLIKELY(!is_alive(state.generation, move->body.generation)) ||
        (UNLIKELY(is_on_its_side(to, state.stamp)) && !is_unmoved(to, state.stamp)))
        return false;
    make_move(to, index, state.stamp, &move->pose);
    *old_stamp = state.stamp;
    return true;
}

static inline void undo_first_move(const move_table *to, size_t index, uint32_t old_stamp)
{
    if (is_out_of_turn(to, old_stamp))
        to->now[index] = to->before[index];
    to->states[index].stamp = old_stamp;
}

// Physics engines report bodies in no order, so a loop asks for the memory of a later move. Its id may be anything.
static inline void prefetch_move(const move_table *to, const epi_move *move)
{
    const size_t index = move->body.index;
    prefetch_beyond(to->states, (ptrdiff_t)(index * sizeof(pose_state)));
    prefetch_beyond(to->now, (ptrdiff_t)(index * sizeof(epi_pose)));
    prefetch_beyond(to->now, (ptrdiff_t)((index + 1) * sizeof(epi_pose) - 1));
}

#endif
