// A carrier's pose: now, at the start of the step, and in between.
#ifndef EPI_CORE_POSE_H
#define EPI_CORE_POSE_H

#include "world.h"

static inline uint32_t step_of(pose_state state)
{
    return state.stamp >> STAMP_STEP_SHIFT;
}

static inline bool has_moved(const epi_world *world, uint32_t index)
{
    return step_of(world->pose_states.at[index]) == world->state.step;
}

static inline const epi_pose *current_pose(const epi_world *world, uint32_t index)
{
    return &world->poses[world->pose_states.at[index].stamp & STAMP_SIDE].at[index];
}

static inline const epi_pose *previous_pose(const epi_world *world, uint32_t index)
{
    return &world->poses[(world->pose_states.at[index].stamp & STAMP_SIDE) ^ has_moved(world, index)].at[index];
}

// Stamps a carrier as moved in `step`, and returns the side that its new pose goes on.
static inline uint32_t stamp_move(pose_state *state, uint32_t step)
{
    uint32_t side = (state->stamp & STAMP_SIDE) ^ (step_of(*state) != step);
    state->stamp = step << STAMP_STEP_SHIFT | STAMP_CHANGED | side;
    return side;
}

static inline void set_poses(epi_world *world, uint32_t index, epi_pose previous, epi_pose current)
{
    uint32_t side = stamp_move(&world->pose_states.at[index], world->state.step);
    world->poses[side].at[index] = current;
    world->poses[!side].at[index] = previous;
    world->changes.any_pose = true;
}

static inline vec position_at(const epi_world *world, uint32_t index, float alpha)
{
    vec now = vec_of(current_pose(world, index)->position);
    return vec_add(now, vec_scale(vec_sub(vec_of(previous_pose(world, index)->position), now), 1.0 - alpha));
}

// Turns the short way round, by a straight blend that is left for its user to normalise.
static inline epi_pose pose_at(const epi_world *world, uint32_t index, float alpha)
{
    epi_pose pose = *current_pose(world, index);
    if (alpha == 1 || !has_moved(world, index))
        return pose;
    const float *from = previous_pose(world, index)->rotation;
    float *to = pose.rotation;
    float sign = from[0] * to[0] + from[1] * to[1] + from[2] * to[2] + from[3] * to[3] < 0 ? -1.0f : 1.0f;
    for (int i = 0; i < 4; i++)
        to[i] += (sign * from[i] - to[i]) * (1 - alpha);
    vec_store(position_at(world, index, alpha), pose.position);
    return pose;
}

// A carrier's transform in a frame, relative to the frame's origin.
static inline affine frame_transform(const epi_world *world, uint32_t index, const epi_frame *frame)
{
    epi_pose pose = pose_at(world, index, frame->alpha);
    return rigid_of(vec_sub(vec_of(pose.position), vec_of(frame->origin)), pose.rotation);
}

static inline epi_draw_pose draw_pose_of(const epi_pose *pose, const double origin[3])
{
    epi_draw_pose drawn = {.opacity = 1};
    vec_store_floats(vec_sub(vec_of(pose->position), vec_of(origin)), drawn.position);
    float length = sqrtf(rotation_norm(pose->rotation));
    for (int i = 0; i < 4; i++)
        drawn.rotation[i] = pose->rotation[i] / length;
    return drawn;
}

#endif
