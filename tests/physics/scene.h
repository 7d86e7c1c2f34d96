// Small worlds for the physics tests.
#ifndef EPI_TESTS_PHYSICS_SCENE_H
#define EPI_TESTS_PHYSICS_SCENE_H

#include "physics/physics.h"
#include "sim/mass.h"
#include "support/test.h"

#define STEP (1.0 / 60)
#define GRAVITY 9.81

static inline physics *make_world(double gravity)
{
    physics *world = physics_create(&(physics_desc){.capacity = 1000, .gravity = {0, -gravity, 0}});
    require(world);
    return world;
}

static inline physics_pose pose_at(double x, double y, double z)
{
    return (physics_pose){{x, y, z}, {0, 0, 0, 1}};
}

static inline physics_collider box(float x, float y, float z)
{
    return (physics_collider){.shape = PHYSICS_BOX,
                              .pose = pose_at(0, 0, 0),
                              .half_extents = {x, y, z},
                              .material = {.static_friction = 0.6f, .dynamic_friction = 0.6f}};
}

static inline physics_body_desc describe(physics_motion motion, const physics_collider *colliders, size_t count,
                                         physics_pose pose, double mass)
{
    physics_body_desc desc = {.motion = motion, .pose = pose, .colliders = colliders, .collider_count = count};
    desc.gravity_factor = 1;
    desc.mass = sim_measure(colliders, count);
    for (int i = 0; i < 3; i++)
        desc.mass.inertia[i] *= mass / desc.mass.mass;
    desc.mass.mass = mass;
    return desc;
}

static inline physics_body *add(physics *world, physics_motion motion, physics_collider collider, physics_pose pose)
{
    const physics_body_desc desc = describe(motion, &collider, 1, pose, 1);
    physics_body *body = physics_add_body(world, &desc);
    require(body);
    return body;
}

// Its top is at y = 0.
static inline physics_body *add_ground(physics *world)
{
    return add(world, PHYSICS_STATIC, box(50, 0.5f, 50), pose_at(0, -0.5, 0));
}

static inline physics_state run(physics *world, int steps, const physics_body *body)
{
    for (int i = 0; i < steps; i++)
        physics_step(world, STEP);
    return physics_read_body(body);
}

#endif
