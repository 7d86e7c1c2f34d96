// Holding a body by a point, with a spring that is as quick for a log as for a leaf.
#include "sim/state.h"

#define GRIP_RATE 14.0f    // rad/s of a critically damped spring
#define GRIP_STRENGTH 8.0f // times the body's weight
#define LEAST_FORCE 150.0f // N, so that a leaf bends against its joint
#define SPIN_DAMPING 4.0f  // 1/s

bool sim_grab(sim *s, sim_id id, const double at[3])
{
    sim_release(s);
    const sim_body *body = sim_find(s, id);
    if (!body || body->motion != EPI_MOTION_DYNAMIC || !vec_is_finite(vec_of(at)))
        return false;
    const float mass = (float)fmin(body->mass.mass, 1e6),
                force = fmaxf(GRIP_STRENGTH * SIM_GRAVITY * mass, LEAST_FORCE);
    physics_drive drives[6];
    for (uint8_t axis = 0; axis < 3; axis++) {
        drives[axis] = (physics_drive){.axis = axis,
                                       .stiffness = mass * GRIP_RATE * GRIP_RATE,
                                       .damping = 2 * mass * GRIP_RATE,
                                       .max_force = force};
        drives[3 + axis] = (physics_drive){
            .angular = true, .by_acceleration = true, .axis = axis, .damping = SPIN_DAMPING, .max_force = INFINITY};
    }
    const epi_pose pose = sim_body_pose(body);
    const physics_joint_desc desc = {
        .bodies = {NULL, body->physics},
        .frames = {to_physics_pose(at, pose.rotation),
                   to_physics_pose(VEC_ARRAY(pose_local_point(&pose, vec_of(at))), (float[4]){0, 0, 0, 1})},
        .drives = drives,
        .drive_count = 6};
    s->grip = physics_add_joint(s->physics, &desc);
    s->held = id;
    return sim_drag(s, at);
}

bool sim_drag(sim *s, const double to[3])
{
    if (s->grip && vec_is_finite(vec_of(to)))
        physics_move_joint(s->grip, to);
    return s->grip != NULL;
}

void sim_release(sim *s)
{
    physics_remove_joint(s->physics, g_steal_pointer(&s->grip));
    s->held = SIM_NO_BODY;
}
