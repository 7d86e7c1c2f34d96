// A carrier's pose: now, at the start of the step, and in between.
#ifndef EPI_CORE_POSE_H
#define EPI_CORE_POSE_H

#include "world.h"

static inline pose_table poses_of(const epi_world *world)
{
    return (pose_table){{world->poses[0].at, world->poses[1].at}, world->pose_states.at, world->state.step};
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
    pose_table poses = poses_of(world);
    return pose_before(&poses, index);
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

// Turns the short way round, by a straight blend that is left for its user to normalise.
static inline epi_pose pose_at(const pose_table *poses, uint32_t index, float alpha)
{
    epi_pose pose = *pose_now(poses, index);
    if (alpha == 1)
        return pose;
    const epi_pose *before = pose_before(poses, index);
    const float *from = before->rotation;
    float *to = pose.rotation, back = 1 - alpha;
    float sign = (from[0] * to[0] + from[1] * to[1]) + (from[2] * to[2] + from[3] * to[3]) < 0 ? -1.0f : 1.0f;
    for (int i = 0; i < 4; i++)
        to[i] += (sign * from[i] - to[i]) * back;
    for (int i = 0; i < 3; i++)
        pose.position[i] += (before->position[i] - pose.position[i]) * back;
    return pose;
}

// A carrier's transform in a frame, relative to the frame's origin.
static inline affine frame_transform(const epi_world *world, uint32_t index, const epi_frame *frame)
{
    pose_table poses = poses_of(world);
    epi_pose pose = pose_at(&poses, index, frame->alpha);
    return rigid_of(vec_sub(vec_of(pose.position), vec_of(frame->origin)), pose.rotation);
}

#endif
