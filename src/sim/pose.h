// Poses and transforms, between one body's frame and another's, and between the core and the physics engine.
#ifndef EPI_SIM_POSE_H
#define EPI_SIM_POSE_H

#include "gltf/transform.h"
#include "math/frame.h"
#include "physics/physics.h"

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
