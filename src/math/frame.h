// One point or direction, into or out of a frame that is stored as floats. For many, make the `affine` once.
#ifndef EPI_MATH_FRAME_H
#define EPI_MATH_FRAME_H

#include "math/affine.h"

static inline vec vec_rotate(const float q[4], vec v)
{
    affine turn = rigid_of((vec){0, 0, 0}, q);
    return affine_direction(&turn, v);
}

static inline vec vec_unrotate(const float q[4], vec v)
{
    affine turn = rigid_of((vec){0, 0, 0}, q);
    return rigid_local_direction(&turn, v);
}

static inline vec pose_world_point(const epi_pose *pose, vec local)
{
    affine frame = affine_of_pose(pose);
    return affine_point(&frame, local);
}

static inline vec pose_local_point(const epi_pose *pose, vec world)
{
    affine frame = affine_of_pose(pose);
    return rigid_local_point(&frame, world);
}

static inline vec transform_point(const epi_transform *transform, vec local)
{
    affine frame = affine_of_transform(transform);
    return affine_point(&frame, local);
}

#endif
