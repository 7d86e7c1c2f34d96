// A carrier's pose: now, at the start of the step, and in between.
#ifndef EPI_CORE_STORE_POSE_H
#define EPI_CORE_STORE_POSE_H

#include "core/numbers.h"
#include "core/store/world.h"

// A carrier has two poses, on two sides, and steps take the sides in turn. So a body that moves in every step
// overwrites its older pose with no copy, and a loop over such bodies knows where their poses are without looking at
// each.
enum { STAMP_SIDE = 1, STAMP_CHANGED = 2, STAMP_STEP_SHIFT = 2 };

#define LAST_STEP (UINT32_MAX >> STAMP_STEP_SHIFT)

typedef struct pose_state {
    uint32_t generation; // odd only for a living body
    uint32_t stamp;      // the step of its last move, whether the host lacks it, and which pose is current
} pose_state;

// In a carrier's frame.
typedef struct local_point {
    float at[4]; // the last is 0, so that it loads as one register
} local_point;

typedef struct pose_table {
    const epi_pose *sides[2];
    const pose_state *states;
    const local_point *pivots; // NULL if all are at their origins
    uint32_t step;
} pose_table;

static inline pose_table poses_of(const epi_world *world)
{
    return (pose_table){{world->poses[0].at, world->poses[1].at},
                        world->pose_states.at,
                        world->state.has_pivots ? world->pivots.at : NULL,
                        world->state.step};
}

// A loop over whole states is vectorised well, and one over their stamps is not.
static inline uint64_t state_bits(pose_state state)
{
    uint64_t bits;
    memcpy(&bits, &state, sizeof bits);
    return bits;
}

static inline uint64_t stamp_bits(uint32_t stamp)
{
    return state_bits((pose_state){.stamp = stamp});
}

static inline uint32_t step_of(pose_state state)
{
    return state.stamp >> STAMP_STEP_SHIFT;
}

static inline uint32_t side_now(pose_state state)
{
    return state.stamp & STAMP_SIDE;
}

static inline uint32_t side_before(pose_state state, uint32_t step)
{
    return side_now(state) ^ (step_of(state) == step);
}

static inline uint32_t side_of_step(uint32_t step)
{
    return step % 2;
}

// Of a carrier that moved in this step.
static inline uint32_t stamp_of_step(uint32_t step)
{
    return step << STAMP_STEP_SHIFT | STAMP_CHANGED | side_of_step(step);
}

static inline bool has_moved(const epi_world *world, uint32_t index)
{
    return step_of(world->pose_states.at[index]) == world->state.step;
}

static inline const epi_pose *current_pose(const epi_world *world, uint32_t index)
{
    return &world->poses[side_now(world->pose_states.at[index])].at[index];
}

static inline const epi_pose *previous_pose(const epi_world *world, uint32_t index)
{
    return &world->poses[side_before(world->pose_states.at[index], world->state.step)].at[index];
}

static inline affine carrier_transform(const epi_world *world, uint32_t index)
{
    return affine_of_pose(current_pose(world, index));
}

// A carrier's transform in a frame, relative to the frame's origin. Its pivot goes in a straight line, and it turns
// the short way round, by a normalised blend (nlerp).
static inline affine frame_transform(const epi_world *world, uint32_t index, const epi_frame *frame)
{
    const epi_pose *now = current_pose(world, index), *before = previous_pose(world, index);
    vec position = vec_sub(vec_of(now->position), vec_of(frame->origin));
    if (frame->alpha == 1 || now == before)
        return rigid_of(position, now->rotation);

    const float *from = before->rotation, *to = now->rotation, back = 1 - frame->alpha;
    float sign = (from[0] * to[0] + from[1] * to[1]) + (from[2] * to[2] + from[3] * to[3]) < 0 ? -1.0f : 1.0f;
    if (back > 1) // a difference in length would be carried backwards too, and could leave no rotation at all
        sign *= sqrtf(rotation_norm(to) / rotation_norm(from));
    float rotation[4];
    for (int i = 0; i < 4; i++)
        rotation[i] = to[i] + (sign * from[i] - to[i]) * back;
    position = vec_add(position, vec_scale(vec_sub(vec_of(before->position), vec_of(now->position)), back));
    affine between = rigid_of(position, rotation);

    vec point = world->state.has_pivots ? vec_of_floats(world->pivots.at[index].at) : (vec){0, 0, 0};
    if (!vec_within(point, 0)) {
        affine end = affine_of_pose(now), start = affine_of_pose(before);
        vec arm = affine_direction(&end, point);
        arm = vec_add(arm, vec_scale(vec_sub(affine_direction(&start, point), arm), back));
        between.position = vec_add(position, vec_sub(arm, affine_direction(&between, point)));
    }
    return between;
}

#endif
