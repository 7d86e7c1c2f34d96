// Points, directions and frames, between a body's frame and the world.
#ifndef EPI_SIM_POSE_H
#define EPI_SIM_POSE_H

#include "gltf/transform.h"
#include "mesh/vector.h"
#include "physics/physics.h"

static inline d3 d3_of(const double v[3])
{
    return (d3){v[0], v[1], v[2]};
}

static inline void d3_put(d3 a, double v[3])
{
    v[0] = a.x;
    v[1] = a.y;
    v[2] = a.z;
}

// As an array, for passing to a call.
#define D3_ARRAY(a) (d3_array(a).values)
typedef struct d3_values {
    double values[3];
} d3_values;

static inline d3_values d3_array(d3 a)
{
    return (d3_values){{a.x, a.y, a.z}};
}

static inline bool d3_is_finite(d3 a)
{
    return isfinite(d3_dot(a, a));
}

// The part of `a` that is at a right angle to a unit vector.
static inline d3 d3_flatten(d3 a, d3 normal)
{
    return d3_step(a, normal, -d3_dot(a, normal));
}

static inline d3 rotate(const float q[4], d3 v)
{
    const d3 axis = d3_load(q);
    const double twice = 2 / (d3_dot(axis, axis) + (double)q[3] * q[3]);
    return d3_step(v, d3_cross(axis, d3_step(d3_cross(axis, v), v, q[3])), twice);
}

static inline d3 unrotate(const float q[4], d3 v)
{
    return rotate((float[4]){q[0], q[1], q[2], -q[3]}, v);
}

static inline d3 to_world(const epi_pose *pose, d3 point)
{
    return d3_add(d3_of(pose->position), rotate(pose->rotation, point));
}

static inline d3 to_local(const epi_pose *pose, d3 point)
{
    return unrotate(pose->rotation, d3_sub(point, d3_of(pose->position)));
}

// A transform that was given in the frame `from`, as seen from the frame `to`.
static inline epi_transform reframe(const epi_transform *transform, const epi_pose *from, const epi_pose *to)
{
    const epi_transform frame = epi_transform_of_pose(from), world = epi_transform_multiply(&frame, transform);
    return epi_transform_in_pose(to, &world);
}

static inline physics_pose to_physics_pose(const double position[3], const float rotation[4])
{
    return (physics_pose){{position[0], position[1], position[2]},
                          {rotation[0], rotation[1], rotation[2], rotation[3]}};
}

static inline epi_pose from_physics_pose(physics_pose pose)
{
    return (epi_pose){{pose.position[0], pose.position[1], pose.position[2]},
                      {pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]}};
}

#endif
