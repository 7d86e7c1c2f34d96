// Bodies: falling, resting, sleeping, materials, filters, carrying, capacity and queries.
#include "physics/scene.h"

static const float CUBE_POINTS[] = {-.2f, -.2f, -.2f, .2f, -.2f, -.2f, -.2f, .2f, -.2f, .2f, .2f, -.2f,
                                    -.2f, -.2f, .2f,  .2f, -.2f, .2f,  -.2f, .2f, .2f,  .2f, .2f, .2f};
static const uint32_t CUBE_INDICES[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                        2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
static const float FLOOR_POINTS[] = {-90, 0, -90, 90, 0, -90, -90, 0, 90, 90, 0, 90};
static const uint32_t FLOOR_INDICES[] = {0, 2, 1, 1, 2, 3};

// Whatever its shape, it reaches 0.2 m below its origin.
static physics_collider solid(physics_shape shape)
{
    physics_collider collider = box(0.2f, 0.2f, 0.2f);
    collider.shape = shape;
    collider.radius = shape == PHYSICS_CAPSULE ? 0.1f : 0.2f;
    collider.half_height = collider.radius;
    collider.points = CUBE_POINTS;
    collider.indices = CUBE_INDICES;
    collider.point_count = 8;
    collider.triangle_count = 12;
    return collider;
}

static physics_collider floor_of(physics_shape shape)
{
    physics_collider collider = solid(shape);
    collider.points = FLOOR_POINTS;
    collider.indices = FLOOR_INDICES;
    collider.point_count = 4;
    collider.triangle_count = 2;
    return collider;
}

TEST(every_solid_rests_on_every_floor_and_sleeps)
{
    const physics_shape solids[] = {PHYSICS_SPHERE, PHYSICS_CYLINDER, PHYSICS_BOX, PHYSICS_HULL, PHYSICS_MESH};
    const physics_shape floors[] = {PHYSICS_PLANE, PHYSICS_HULL, PHYSICS_MESH};
    for (size_t i = 0; i < 15; i++) {
        physics *world = make_world(GRAVITY);
        add(world, PHYSICS_STATIC, floor_of(floors[i / 5]), pose_at(0, 0, 0));
        physics_body *body = add(world, PHYSICS_DYNAMIC, solid(solids[i % 5]), pose_at(3, 0.5, 1));
        const physics_state end = run(world, 400, body);
        assert_near(end.pose.position[1], 0.2, 0.011);
        assert_true(end.asleep);
        assert_int_equal(physics_step(world, STEP).moved_count, 0);
        physics_destroy(world);
    }
}

TEST(fast_chunks_never_pass_through_a_mesh)
{
    physics *world = make_world(GRAVITY);
    add(world, PHYSICS_STATIC, floor_of(PHYSICS_MESH), pose_at(0, 0, 0));
    physics_body *chunks[90];
    for (int i = 0; i < 90; i++) {
        physics_collider parts[2] = {solid(i % 3 ? PHYSICS_HULL : PHYSICS_MESH), box(0.1f, 0.01f, 0.1f)};
        parts[1].pose.position[0] = 0.3;
        physics_body_desc desc = describe(PHYSICS_DYNAMIC, i % 5 ? parts : parts + 1, i % 5 ? 1 + i % 2 : 1,
                                          pose_at(i % 10 * 8 - 40, 3 + 0.037 * i, floor(i / 10.0) * 8 - 40), 1);
        desc.velocity[1] = -20 - i;
        desc.spin[2] = i % 7;
        chunks[i] = physics_add_body(world, &desc);
    }
    run(world, 120, chunks[0]);
    for (int i = 0; i < 90; i++)
        assert_true(physics_read_body(chunks[i]).center[1] > -0.01);
    physics_destroy(world);
}

TEST(what_slept_on_a_removed_body_falls)
{
    physics *world = make_world(GRAVITY);
    add_ground(world);
    physics_body *shelf = add(world, PHYSICS_STATIC, box(1, 0.5f, 1), pose_at(0, 0.5, 0));
    add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(0, 1.2, 0));
    physics_body *top = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(0, 1.6, 0));
    assert_true(run(world, 300, top).asleep);
    physics_remove_body(world, shelf);
    assert_true(run(world, 60, top).pose.position[1] < 0.7);
    physics_destroy(world);
}

TEST(an_impact_has_the_speed_of_the_fall)
{
    physics *world = make_world(GRAVITY);
    add_ground(world);
    add(world, PHYSICS_DYNAMIC, solid(PHYSICS_HULL), pose_at(0, 5.2, 0));
    double fastest = 0;
    for (int i = 0; i < 120; i++) {
        const physics_changes changes = physics_step(world, STEP);
        for (size_t j = 0; j < changes.impact_count; j++)
            fastest = fmax(fastest, changes.impacts[j].speed);
    }
    assert_near(fastest, sqrt(2 * GRAVITY * 5), 0.2);
    physics_destroy(world);
}

static double slide(physics_combine floor_rule, physics_combine box_rule)
{
    physics *world = make_world(GRAVITY);
    physics_collider floor = box(50, 0.5f, 50), slider = box(0.5f, 0.1f, 0.5f);
    floor.material = (physics_material){1, 0.8f, .friction_combine = floor_rule};
    slider.material = (physics_material){1, 0.4f, .friction_combine = box_rule};
    add(world, PHYSICS_STATIC, floor, pose_at(0, -0.5, 0));
    physics_body *body = add(world, PHYSICS_DYNAMIC, slider, pose_at(0, 0.1, 0));
    physics_set_velocity(body, (double[3]){10, 0, 0}, (double[3]){0});
    const double friction = (10 - run(world, 60, body).velocity[0]) / GRAVITY;
    physics_destroy(world);
    return friction;
}

TEST(friction_combines_by_the_first_rule)
{
    assert_near(slide(PHYSICS_NO_RULE, PHYSICS_NO_RULE), 0.6, 0.02);
    assert_near(slide(PHYSICS_MULTIPLY, PHYSICS_NO_RULE), 0.32, 0.02);
    assert_near(slide(PHYSICS_MULTIPLY, PHYSICS_MAXIMUM), 0.8, 0.02);
    assert_near(slide(PHYSICS_MINIMUM, PHYSICS_MAXIMUM), 0.4, 0.02);
    assert_near(slide(PHYSICS_MINIMUM, PHYSICS_AVERAGE), 0.6, 0.02);
}

TEST(a_ball_bounces_by_its_restitution)
{
    physics *world = make_world(0);
    add_ground(world);
    physics_collider ball = solid(PHYSICS_SPHERE);
    ball.material = (physics_material){.restitution = 0.8f, .restitution_combine = PHYSICS_MAXIMUM};
    physics_body *body = add(world, PHYSICS_DYNAMIC, ball, pose_at(0, 1.01, 0));
    physics_set_velocity(body, (double[3]){0, -3, 0}, (double[3]){0});
    assert_near(run(world, 60, body).velocity[1], 2.4, 0.05);
    physics_destroy(world);
}

TEST(each_collider_has_its_own_filter)
{
    physics *world = make_world(GRAVITY);
    physics_collider shelves[2] = {box(2, 0.1f, 2), box(2, 0.1f, 2)}, crate = solid(PHYSICS_BOX);
    shelves[1].pose.position[1] = 1;
    shelves[1].material.avoids = crate.material.systems = 4;
    const physics_body_desc desc = describe(PHYSICS_STATIC, shelves, 2, pose_at(0, -0.1, 0), 1);
    physics_add_body(world, &desc);
    physics_body *through = add(world, PHYSICS_DYNAMIC, crate, pose_at(-1, 4, 0));
    physics_body *stopped = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(1, 4, 0));
    assert_near(run(world, 120, through).pose.position[1], 0.2, 0.01);
    assert_near(physics_read_body(stopped).pose.position[1], 1.2, 0.01);
    physics_destroy(world);
}

TEST(a_push_off_centre_turns_a_body_unless_its_inertia_is_infinite)
{
    physics *world = make_world(0);
    const physics_collider cube = box(1, 1, 1);
    physics_body_desc desc = describe(PHYSICS_DYNAMIC, &cube, 1, pose_at(0, 0, 0), 3);
    physics_body *turning = physics_add_body(world, &desc);
    desc.pose.position[0] = 9;
    desc.mass.inertia[0] = desc.mass.inertia[1] = desc.mass.inertia[2] = INFINITY;
    physics_body *sliding = physics_add_body(world, &desc);
    physics_push(turning, (double[3]){0, 0, 3}, (double[3]){1, 0, 0});
    physics_push(sliding, (double[3]){0, 0, 3}, (double[3]){10, 0, 0});
    assert_near(run(world, 60, turning).spin[1], -1.5, 1e-3);
    assert_near(physics_read_body(sliding).spin[1], 0, 0);
    assert_near(physics_read_body(sliding).velocity[2], 1, 1e-9);
    physics_destroy(world);
}

TEST(a_kinematic_lift_keeps_its_velocity_and_its_load)
{
    physics *world = make_world(GRAVITY);
    const physics_collider floor = box(2, 0.1f, 2);
    physics_body_desc desc = describe(PHYSICS_KINEMATIC, &floor, 1, pose_at(0, -0.1, 0), 1);
    desc.velocity[1] = 0.1;
    physics_add_body(world, &desc);
    physics_body *load = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(0, 0.2, 0));
    assert_near(run(world, 600, load).pose.position[1], 1.2, 0.01);
    physics_destroy(world);
}

TEST(carried_bodies_follow_in_the_same_step_and_rest_with_their_carrier)
{
    physics *world = make_world(GRAVITY);
    add_ground(world);
    physics_body *last = add(world, PHYSICS_KINEMATIC, solid(PHYSICS_BOX), pose_at(0, 2.3, 0));
    physics_body *first = add(world, PHYSICS_KINEMATIC, solid(PHYSICS_BOX), pose_at(0, 2.1, 0));
    physics_body *carrier = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(0, 2, 0));
    physics_carry(first, carrier);
    physics_carry(last, first);
    for (int i = 0; i < 300; i++)
        assert_near(run(world, 1, last).pose.position[1] - physics_read_body(carrier).pose.position[1], 0.3, 1e-3);
    assert_int_equal(physics_step(world, STEP).moved_count, 0);
    physics_destroy(world);
}

TEST(no_broadphase_passes_its_capacity)
{
    physics_desc desc = {PHYSICS_SWEEP16, PHYSICS_SWEEP16_BODIES + 1, {-9, -9, -9}, {9, 9, 9}, {0, -GRAVITY, 0}};
    assert_null(physics_create(&desc));
    for (desc.broadphase = PHYSICS_TREE; desc.broadphase <= PHYSICS_SWEEP32; desc.broadphase++) {
        desc.capacity = 3;
        physics *world = physics_create(&desc);
        add_ground(world);
        physics_body *inside = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(0, 1, 0));
        physics_body *outside = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_BOX), pose_at(30, 1, 0));
        const physics_body_desc extra = describe(PHYSICS_STATIC, NULL, 0, pose_at(0, 0, 0), 1);
        assert_null(physics_add_body(world, &extra));
        assert_near(run(world, 90, outside).pose.position[1], 0.2, 0.01);
        physics_remove_body(world, inside);
        assert_non_null(physics_add_body(world, &extra));
        physics_destroy(world);
    }
}

TEST(rays_find_a_body_where_the_step_left_it_even_far_away)
{
    physics *world = make_world(0);
    physics_body *body = add(world, PHYSICS_DYNAMIC, solid(PHYSICS_HULL), pose_at(1e7, 0, 0));
    physics_set_velocity(body, (double[3]){60, 0, 0}, (double[3]){0});
    run(world, 1, body);
    physics_hit hit;
    assert_false(physics_cast_ray(world, (double[3]){1e7, 0, 9}, (double[3]){1e7, 0, -1e5}, &hit));
    require(physics_cast_ray(world, (double[3]){1e7 + 1, 0, 9}, (double[3]){1e7 + 1, 0, -1e5}, &hit));
    assert_ptr_equal(hit.body, body);
    assert_near(hit.point[2], 0.2, 1e-4);
    assert_near(hit.normal[2], 1, 1e-4);
    physics_destroy(world);
}

static bool any(const physics_body *body __attribute__((unused)), const void *context __attribute__((unused)))
{
    return true;
}

TEST(supports_are_found_within_the_distance_and_no_further)
{
    const physics_collider floors[] = {floor_of(PHYSICS_MESH), floor_of(PHYSICS_PLANE), box(9, 0.001f, 9)};
    for (int i = 0; i < 9; i++) {
        physics *world = make_world(0);
        add(world, PHYSICS_STATIC, floors[i / 3], pose_at(0, 0, 0));
        const physics_collider piece = solid((physics_shape[]){PHYSICS_BOX, PHYSICS_HULL, PHYSICS_MESH}[i % 3]);
        const double heights[] = {0.1, 0.208, 0.213};
        for (int j = 0; j < 3; j++) {
            const physics_pose pose = pose_at(1, heights[j], 2);
            assert_int_equal(physics_is_near(world, &piece, &pose, 0.01, any, NULL), j < 2);
        }
        physics_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_solid_rests_on_every_floor_and_sleeps),
        cmocka_unit_test(fast_chunks_never_pass_through_a_mesh),
        cmocka_unit_test(what_slept_on_a_removed_body_falls),
        cmocka_unit_test(an_impact_has_the_speed_of_the_fall),
        cmocka_unit_test(friction_combines_by_the_first_rule),
        cmocka_unit_test(a_ball_bounces_by_its_restitution),
        cmocka_unit_test(each_collider_has_its_own_filter),
        cmocka_unit_test(a_push_off_centre_turns_a_body_unless_its_inertia_is_infinite),
        cmocka_unit_test(a_kinematic_lift_keeps_its_velocity_and_its_load),
        cmocka_unit_test(carried_bodies_follow_in_the_same_step_and_rest_with_their_carrier),
        cmocka_unit_test(no_broadphase_passes_its_capacity),
        cmocka_unit_test(rays_find_a_body_where_the_step_left_it_even_far_away),
        cmocka_unit_test(supports_are_found_within_the_distance_and_no_further),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
