// The numbers that the core accepts. Every check is written so that NaN fails it.
#ifndef EPI_CORE_NUMBERS_H
#define EPI_CORE_NUMBERS_H

#include "math/affine.h"

// Inputs past these are refused, so that no product of them overflows a float.
#define MAX_POSITION 1e12
#define MAX_LENGTH 1e9f
#define MIN_ROTATION_NORM 0.81f
#define MAX_ROTATION_NORM 1.21f

// Bounds are widened by this fraction of the numbers involved, for the rounding of floats here and in the
// host's shaders.
#define ROUNDING 2e-6f

static inline bool is_position(const double p[3])
{
    return vec_within(vec_of(p), MAX_POSITION);
}

static inline bool is_offset(const float v[3])
{
    return vec_within(vec_of_floats(v), MAX_LENGTH);
}

static inline bool is_length(float length)
{
    return length >= 0 && length <= MAX_LENGTH;
}

static inline bool is_fraction(float fraction)
{
    return fraction >= 0 && fraction <= 1;
}

static inline float rotation_norm(const float q[4])
{
    return (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3]);
}

static inline bool is_rotation(const float q[4])
{
    return rotation_norm(q) >= MIN_ROTATION_NORM && rotation_norm(q) <= MAX_ROTATION_NORM;
}

static inline bool is_pose(const epi_pose *pose)
{
    return is_position(pose->position) && is_rotation(pose->rotation);
}

static inline bool is_transform(const affine *m)
{
    return vec_within(m->x, MAX_LENGTH) && vec_within(m->y, MAX_LENGTH) && vec_within(m->z, MAX_LENGTH) &&
           vec_within(m->position, MAX_POSITION);
}

static inline bool is_frame(const epi_frame *frame)
{
    return is_position(frame->origin) && is_fraction(frame->alpha);
}

static inline bool is_frame_or_earlier(const epi_frame *frame)
{
    return is_position(frame->origin) && frame->alpha >= EPI_MIN_ALPHA && frame->alpha <= 1;
}

#endif
