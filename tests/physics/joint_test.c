// Joints: springs against statics, limits against geometry, and drives.
#include "physics/scene.h"

#define HARD INFINITY
static const physics_limit PINNED = {false, 7, 0, 0, HARD, 0};

// A rod of 1 kg and 1 m along X, with its frame at its near end.
static physics_body *add_rod(physics *world, double x)
{
    physics_collider rod = box(0.5f, 0.02f, 0.1f);
    rod.pose.position[0] = 0.5;
    return add(world, PHYSICS_DYNAMIC, rod, pose_at(x, 0, 0));
}

static physics_joint_desc to_world(physics_body *body, const physics_limit *limits, size_t count)
{
    return (physics_joint_desc){{NULL, body}, {pose_at(0, 0, 0), pose_at(0, 0, 0)}, limits, .limit_count = count};
}

static double droop(const physics_body *body)
{
    const physics_pose pose = physics_body_pose(body);
    return -2 * atan2((double)pose.rotation[2], (double)pose.rotation[3]);
}

// Each spring holds the weight of all that is beyond it. Damped iteration finds where they balance.
static void solve_statics(int count, double stiffness, double *angles)
{
    for (int round = 0; round < 2000; round++) {
        double angle = 0;
        for (int i = 0; i < count; i++) {
            double torque = 0;
            for (int j = i; j < count; j++)
                torque += GRAVITY * cos(angles[j]) * (count - j - 0.5);
            angle += torque / stiffness;
            angles[i] += 0.05 * (angle - angles[i]);
        }
    }
}

TEST(chains_of_springs_sag_as_statics_says_and_sleep)
{
    const float stiffnesses[] = {10, 40, 150, 5000};
    for (int test = 0; test < 12; test++) {
        const int count = 1 + test % 3;
        const float k = stiffnesses[test / 3], c = (float)count * sqrtf(k);
        const physics_limit limits[] = {PINNED, {true, 1, 0, 0, k, c}, {true, 2, 0, 0, k, c}, {true, 4, 0, 0, k, c}};
        physics *world = make_world(GRAVITY);
        physics_body *rod = NULL;
        for (int i = 0; i < count; i++) {
            physics_joint_desc desc = to_world(add_rod(world, i), limits, 4);
            desc.bodies[0] = rod;
            desc.frames[0].position[0] = rod ? 1 : 0;
            physics_add_joint(world, &desc);
            rod = desc.bodies[1];
        }
        double angles[3] = {0};
        solve_statics(count, k, angles);
        assert_true(run(world, 900, rod).asleep);
        assert_near(droop(rod), angles[count - 1], 0.01 * angles[count - 1] + 0.001);
        physics_destroy(world);
    }
}

static physics_state hang(const physics_limit *limits, size_t count, const double impulse[3], int steps)
{
    physics *world = make_world(0);
    physics_body *body = add(world, PHYSICS_DYNAMIC, box(0.1f, 0.1f, 0.1f), pose_at(0, 0, 0));
    const physics_joint_desc desc = to_world(body, limits, count);
    physics_add_joint(world, &desc);
    physics_set_velocity(body, limits[0].angular ? (double[3]){0} : impulse,
                         limits[0].angular ? impulse : (double[3]){0});
    const physics_state end = run(world, steps, body);
    physics_destroy(world);
    return end;
}

TEST(linear_limits_are_slabs_tubes_and_spheres)
{
    const double velocity[3] = {2, 2, 2};
    const physics_state slab = hang(&(physics_limit){false, 2, -1, 0.5f, HARD, 0}, 1, velocity, 60);
    assert_near(slab.pose.position[0], 2, 1e-6);
    assert_near(slab.pose.position[1], 0.5, 1e-3);
    const physics_state tube = hang(&(physics_limit){false, 5, -INFINITY, 1, HARD, 0}, 1, velocity, 60);
    assert_near(tube.pose.position[0], sqrt(0.5), 1e-3);
    assert_near(tube.pose.position[1], 2, 1e-6);
    const physics_state sphere = hang(&(physics_limit){false, 7, 0, 1, HARD, 0}, 1, velocity, 60);
    assert_near(sphere.pose.position[2], sqrt(1.0 / 3), 1e-3);
}

TEST(angular_limits_are_ranges_cones_and_balls)
{
    const physics_state range = hang(&(physics_limit){true, 2, -2.5f, 0.3f, HARD, 0}, 1, (double[3]){0, -4, 0}, 60);
    assert_near(fabs((double)range.pose.rotation[1]), sin(1.25), 1e-3);
    const physics_state cone = hang(&(physics_limit){true, 5, 0, 0.5f, HARD, 0}, 1, (double[3]){1, 0, 1}, 60);
    assert_near(cone.pose.rotation[0], sin(0.25) * sqrt(0.5), 1e-3);
    const physics_state ball = hang(&(physics_limit){true, 7, 0, 1, HARD, 0}, 1, (double[3]){1, 1, 1}, 60);
    assert_near(ball.pose.rotation[3], cos(0.5), 1e-3);
}

TEST(a_wheel_turns_right_round_on_any_axis)
{
    for (int axis = 0; axis < 3; axis++) {
        const physics_limit limits[] = {{true, 1 << (axis + 1) % 3, 0, 0, HARD, 0},
                                        {true, 1 << (axis + 2) % 3, 0, 0, HARD, 0}};
        const physics_state end = hang(limits, 2, (double[3]){5, 5, 5}, 200);
        assert_near(end.spin[axis], 5, 0.01);
        assert_near(end.spin[(axis + 1) % 3], 0, 0.01);
    }
}

static physics_state drive(physics_drive drive, double mass, int steps)
{
    physics *world = make_world(GRAVITY);
    const physics_collider cube = box(0.5f, 0.5f, 0.5f);
    const physics_body_desc body = describe(PHYSICS_DYNAMIC, &cube, 1, pose_at(0, 0, 0), mass);
    physics_joint_desc desc = to_world(physics_add_body(world, &body), &PINNED, drive.angular);
    desc.drives = &drive;
    desc.drive_count = 1;
    physics_add_joint(world, &desc);
    const physics_state end = run(world, steps, desc.bodies[1]);
    physics_destroy(world);
    return end;
}

TEST(drives_reach_their_targets_within_their_force)
{
    physics_drive motor = {.angular = true, .axis = 1, .velocity = 0.05f, .damping = 100, .max_force = INFINITY};
    assert_near(drive(motor, 6, 600).spin[1], 0.05, 1e-4);
    motor.velocity = 50;
    motor.max_force = 2;
    assert_near(drive(motor, 6, 60).spin[1], 2, 1e-3);

    physics_drive lift = {.axis = 1, .position = 2, .stiffness = 100, .damping = 30, .max_force = INFINITY};
    assert_near(drive(lift, 3, 600).pose.position[1], 2 - 3 * GRAVITY / 100, 1e-3);
    lift.by_acceleration = true;
    assert_near(drive(lift, 300, 600).pose.position[1], 2 - GRAVITY / 100, 1e-3);
}

TEST(joined_bodies_collide_only_if_asked_to)
{
    for (int collide = 0; collide < 2; collide++) {
        physics *world = make_world(GRAVITY);
        physics_body *body = add(world, PHYSICS_DYNAMIC, box(0.5f, 0.5f, 0.5f), pose_at(0, 0.5, 0));
        physics_joint_desc desc = to_world(body, NULL, 0);
        desc.bodies[0] = add_ground(world);
        desc.collide = collide;
        physics_add_joint(world, &desc);
        assert_int_equal(run(world, 60, body).pose.position[1] > 0.49, collide);
        physics_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_of_springs_sag_as_statics_says_and_sleep),
        cmocka_unit_test(linear_limits_are_slabs_tubes_and_spheres),
        cmocka_unit_test(angular_limits_are_ranges_cones_and_balls),
        cmocka_unit_test(a_wheel_turns_right_round_on_any_axis),
        cmocka_unit_test(drives_reach_their_targets_within_their_force),
        cmocka_unit_test(joined_bodies_collide_only_if_asked_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
