// What becomes of all that rode a broken body: decor, chains, markers, carried bodies and joints.
#include "mesh/primitives.h"
#include "sim/scene.h"

#define TOP ((vec){0.25, 3.5, 0})

// A rooted post, 4 m tall.
static uint32_t add_post(scene *s)
{
    add_ground(s);
    const uint32_t post = add_box(s, EPI_NONE, "Post", "static", (vec){0, 2, 0}, (vec){0.4, 4, 0.4});
    CHOOSE(s, post, BREAK, "cut");
    return post;
}

static void fell(scene *s)
{
    act(s, "'do': 'shoot', 'from': [9, 1, 0], 'direction': [-1, 0, 0], 'impulse': 100");
}

static uint32_t add_lamp(scene *s, uint32_t parent, const char *name, vec at, const char *orphan)
{
    const uint32_t lamp = add_box(s, parent, name, "kinematic", at, (vec){0.2, 0.2, 0.2});
    CHOOSE(s, lamp, ATTACH, "parent");
    CHOOSE(s, lamp, ORPHAN, orphan);
    return lamp;
}

TEST(each_orphan_policy_is_followed_by_the_whole_chain)
{
    const char *policies[] = {"delete", "stay", "fall"};
    for (int i = 0; i < 3; i++) {
        g_auto(scene) s = new_scene();
        const uint32_t moss = add_tuft(&s, add_post(&s), "Moss", TOP);
        CHOOSE(&s, moss, ORPHAN, policies[i]);
        const uint32_t sound = epi_document_add_node(s.document, add_tuft(&s, moss, "Flower", TOP), "Sound");
        CHOOSE(&s, sound, ATTACH, "parent");
        start(&s);
        act(&s, "'do': 'remove', 'body': 'Post'");
        run(&s, 30);
        assert_int_equal(sim_read_stats(s.sim).bodies, 1);
        assert_string_equal(carrier_of(&s, "Sound", 0), i == 0 ? "gone" : "static");
        if (i > 0)
            assert_near(decor_named(&s, "Flower", 0).transform.position[1], i == 1 ? 3.5 : 3.5 - 9.81 / 8, 0.05);
        run(&s, 90);
        assert_string_equal(carrier_of(&s, "Flower", 0), i == 1 ? "static" : "gone");
    }
}

TEST(a_piece_far_from_its_frame_turns_in_place_between_steps)
{
    g_auto(scene) s = new_scene();
    epi_mesh *plank = epi_mesh_box((float[]){2, 0.1f, 0.1f}, NULL);
    for (uint32_t i = 0; i < plank->vertex_count; i++)
        plank->vertices[i].position[0] += 200;
    const uint32_t node = add_mesh(&s, EPI_NONE, "Plank", "dynamic", (vec){0, 0, 0}, plank);
    CHOOSE(&s, node, BREAK, "cut");
    start(&s);
    act(&s, "'do': 'cut', 'body': 'Plank', 'at': [200, 0, 0], 'normal': [1, 0, 0]");
    act(&s, "'do': 'push', 'body': 'Plank/1', 'at': [201.9, 0, 0], 'impulse': [0, 0, 300]");
    run(&s, 3);
    const sim_body_info piece = body_named(&s, "Plank/1");
    assert_true(vec_length(vec_of_floats(piece.spin)) > 5);

    // The piece's centre goes in a straight line.
    vec drawn[3];
    for (int i = 0; i < 3; i++) {
        epi_draw_pose pose;
        epi_read_poses(sim_world(s.sim), &(epi_frame){.alpha = (float)i / 2}, (epi_range){piece.body.index, 1}, &pose);
        drawn[i] = vec_add(vec_of_floats(pose.position), vec_rotate(pose.rotation, (vec){201, 0, 0}));
    }
    assert_near(vec_distance(drawn[1], vec_scale(vec_add(drawn[0], drawn[2]), 0.5)), 0, 1e-3);
}

TEST(carried_bodies_go_with_the_nearest_piece)
{
    g_auto(scene) s = new_scene();
    const uint32_t post = add_post(&s), lamp = add_lamp(&s, post, "Lamp", TOP, "delete");
    add_tuft(&s, add_lamp(&s, lamp, "Bulb", (vec){0.5, 3.5, 0}, "delete"), "Moth", (vec){0.6, 3.5, 0});
    add_lamp(&s, post, "Sign", (vec){0, 0.5, 0.3}, "delete");
    add_box(&s, post, "Loose", "kinematic", (vec){0, 3, 2}, (vec){0.2, 0.2, 0.2});
    start(&s);
    fell(&s);
    run(&s, 400);
    const sim_body_info top = body_named(&s, "Post/1");
    assert_true(uprightness(top) < 0.5);
    assert_near(vec_distance(vec_of(body_named(&s, "Lamp").center), pose_world_point(&top.pose, (vec){0.25, 1.5, 0})),
                0, 1e-4);
    assert_near(vec_distance(vec_of(decor_named(&s, "Moth", 0).transform.position),
                             pose_world_point(&top.pose, (vec){0.6, 1.5, 0})),
                0, 1e-4);
    assert_near(body_named(&s, "Sign").center[1], 0.5, 1e-6);
    assert_near(body_named(&s, "Loose").center[1], 3, 1e-6);
}

TEST(an_orphaned_carried_body_follows_its_policy_and_passes_the_break_on)
{
    g_auto(scene) s = new_scene();
    const uint32_t post = add_post(&s);
    add_lamp(&s, add_lamp(&s, post, "Deleted", TOP, "delete"), "Left behind", (vec){1, 3, 0}, "stay");
    add_lamp(&s, post, "Falls", (vec){0, 3, 0.3}, "fall");
    start(&s);
    act(&s, "'do': 'remove', 'body': 'Post'");
    run(&s, 30);
    assert_int_equal(sim_read_stats(s.sim).bodies, 2);
    assert_near(body_named(&s, "Left behind").center[1], 3, 1e-6);

    epi_hit hit;
    size_t count;
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store((vec){0, 3 - 9.81 / 8, 0.3}, query.point);
    query.radius = 0.1f;
    epi_find_decor(sim_world(s.sim), &query, &hit, 1, &count);
    assert_int_equal(count, 2); // its marker and its surface
}

TEST(a_joint_goes_to_the_piece_at_its_pivot_or_is_dropped)
{
    g_auto(scene) s = new_scene();
    const uint32_t post = add_post(&s);
    CHOOSE(&s, add_box(&s, post, "High", "dynamic", (vec){0.7, 3.5, 0}, (vec){1, 0.05, 0.2}), JOINT, "fixed");
    CHOOSE(&s, add_box(&s, post, "Low", "dynamic", (vec){0.7, 1, 0}, (vec){1, 0.05, 0.2}), JOINT, "fixed");
    start(&s);
    run(&s, 200);
    act(&s, "'do': 'cut', 'body': 'Post', 'at': [0, 2, 0], 'normal': [0, 1, 0]");
    assert_int_equal(sim_read_stats(s.sim).joints, 2);
    act(&s, "'do': 'remove', 'body': 'Post/1'");
    run(&s, 30);
    assert_int_equal(sim_read_stats(s.sim).joints, 1);
    assert_near(body_named(&s, "High").center[1], 3.5 - 9.81 / 8, 0.1);
    assert_near(body_named(&s, "Low").center[1], 1, 0.01);
}

TEST(default_springs_hold_up_leaves_of_any_size)
{
    const double lengths[] = {0.3, 2, 8};
    for (int i = 0; i < 6; i++) {
        const double length = lengths[i % 3];
        g_auto(scene) s = new_scene();
        uint32_t parent = add_post(&s);
        const int segments = i < 3 ? 1 : 3;
        for (int j = 0; j < segments; j++) {
            const vec at = {0.2 + length * (j + 0.5) / segments, 3.9, 0}, size = {length / segments, 0.01, length / 5};
            parent = add_box(&s, parent, j == segments - 1 ? "Tip" : "Leaf", "dynamic", at, size);
            CHOOSE(&s, parent, JOINT, "spring");
        }
        start(&s);
        run(&s, 600);
        const sim_body_info rest = body_named(&s, "Tip");
        assert_near(3.9 - rest.center[1], 0, 0.25 * length);
        assert_true(rest.asleep);
        sim_push(s.sim, rest.id, (float[3]){0, -3 * rest.mass, 0}, NULL);
        run(&s, 3);
        assert_true(body_named(&s, "Tip").center[1] < rest.center[1] - 0.02);
        run(&s, 900);
        assert_near(body_named(&s, "Tip").center[1], rest.center[1], 0.02 * length);
    }
}

TEST(leaves_that_start_tangled_rest_and_shudder_when_their_trunk_is_knocked)
{
    g_auto(scene) s = new_scene();
    const uint32_t post = add_post(&s);
    CHOOSE(&s, add_box(&s, post, "Upper", "dynamic", (vec){0.7, 3.92, 0}, (vec){1, 0.1, 0.2}), JOINT, "spring");
    CHOOSE(&s, add_box(&s, post, "Lower", "dynamic", (vec){0.7, 3.9, 0}, (vec){1, 0.1, 0.2}), JOINT, "spring");
    start(&s);
    run(&s, 400);
    const sim_body_info rest = body_named(&s, "Upper");
    assert_true(rest.asleep);
    assert_near(rest.center[1] - body_named(&s, "Lower").center[1], 0.02, 0.002);
    assert_true(sim_knock(s.sim, (double[3]){0, 1, 9}, (float[3]){0, 0, -1}, NULL));
    run(&s, 5);
    assert_true(body_named(&s, "Upper").center[2] > 0.03);
    assert_true(has_body(&s, "Post"));
}

TEST(authored_pieces_appear_where_their_body_has_gone_with_all_that_is_theirs)
{
    g_auto(scene) s = new_scene();
    const uint32_t cart = add_box(&s, EPI_NONE, "Cart", "dynamic", (vec){0}, (vec){2, 1, 1});
    const uint32_t half = add_box(&s, cart, "Half", "dynamic", (vec){0.5, 0, 0}, (vec){1, 1, 1});
    const uint32_t plank = add_box(&s, half, "Plank", "dynamic", (vec){0.5, 0.4, 0}, (vec){1, 0.2, 1});
    CHOOSE(&s, cart, BREAK, "pieces");
    CHOOSE(&s, half, BREAK, "pieces");
    SET(&s, cart, MASS, 10);
    SET(&s, half, PIECE, 1);
    SET(&s, plank, PIECE, 1);
    CHOOSE(&s, add_box(&s, half, "Flap", "dynamic", (vec){1.25, 0, 0}, (vec){0.5, 0.1, 0.5}), JOINT, "fixed");
    add_tuft(&s, half, "Splinter", (vec){0.5, 0.5, 0});
    start(&s);
    assert_int_equal(sim_read_stats(s.sim).bodies, 1);
    assert_string_equal(carrier_of(&s, "Splinter", 0), "gone");
    act(&s, "'do': 'push', 'body': 'Cart', 'impulse': [0, 0, 30]");
    run(&s, 60);
    act(&s, "'do': 'break', 'body': 'Cart'");
    assert_near(body_named(&s, "Half").center[2], 3, 1e-4);
    assert_near(body_named(&s, "Flap").velocity[2], 3, 1e-4);
    assert_int_equal(sim_read_stats(s.sim).joints, 1);
    assert_string_equal(carrier_of(&s, "Splinter", 0), "Half");
    act(&s, "'do': 'break', 'body': 'Half'");
    assert_string_equal(carrier_of(&s, "Splinter", 0), "Plank");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_orphan_policy_is_followed_by_the_whole_chain),
        cmocka_unit_test(a_piece_far_from_its_frame_turns_in_place_between_steps),
        cmocka_unit_test(carried_bodies_go_with_the_nearest_piece),
        cmocka_unit_test(an_orphaned_carried_body_follows_its_policy_and_passes_the_break_on),
        cmocka_unit_test(a_joint_goes_to_the_piece_at_its_pivot_or_is_dropped),
        cmocka_unit_test(default_springs_hold_up_leaves_of_any_size),
        cmocka_unit_test(leaves_that_start_tangled_rest_and_shudder_when_their_trunk_is_knocked),
        cmocka_unit_test(authored_pieces_appear_where_their_body_has_gone_with_all_that_is_theirs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
