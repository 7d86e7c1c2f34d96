// The ways that bodies break, what sets them off, and what their pieces keep.
#include "author/rig.h"
#include "mesh/primitives.h"
#include "sim/scene.h"

static uint32_t add_breakable(scene *s, const char *name, const char *motion, const char *mode, vec at, vec size)
{
    const uint32_t node = add_box(s, EPI_NONE, name, motion, at, size);
    CHOOSE(s, node, BREAK, mode);
    return node;
}

typedef struct totals {
    double mass, volume;
    vec momentum;
    uint32_t count;
} totals;

static totals add_up(const scene *s, const char *prefix)
{
    totals sum = {0};
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s->sim); id++) {
        if (!sim_read_body(s->sim, id, &body) || !g_str_has_prefix(body.name, prefix))
            continue;
        sum.mass += body.mass;
        sum.volume += surface_volume(s, id);
        sum.momentum = vec_step(sum.momentum, vec_of_floats(body.velocity), body.mass);
        sum.count++;
    }
    return sum;
}

TEST(pieces_keep_mass_volume_and_momentum_through_many_breaks)
{
    const char *colliders[] = {"box", "hull", "mesh", "sphere", "capsule"};
    for (int i = 0; i < 10; i++) {
        g_auto(scene) s = new_scene();
        const uint32_t node =
            add_breakable(&s, "Crate", "dynamic", i % 2 ? "shatter" : "cut", (vec){0}, (vec){1, 1, 1});
        const epi_trs mirrored = {{3, 9, 1}, {0.5f, 0.5f, 0.5f, 0.5f}, {-1, 2, 1.5f}};
        epi_document_set_trs(s.document, node, &mirrored);
        CHOOSE(&s, node, COLLIDER, colliders[i / 2]);
        SET(&s, node, MASS, 40);
        start(&s);
        act(&s, "'do': 'push', 'body': 'Crate', 'impulse': [80, 0, -40], 'at': [3, 9.4, 1.2]");
        act(&s, "'do': 'break', 'body': 'Crate'");
        act(&s, "'do': 'break', 'body': 'Crate/1'");
        const totals sum = add_up(&s, "Crate/");
        assert_int_equal(sum.count, i % 2 ? 15 : 3);
        assert_near(sum.mass, 40, 1e-3);
        assert_near(vec_distance(sum.momentum, (vec){80, 0, -40}), 0, 1e-3);
        assert_near(sum.volume, 3, 0.03);
        assert_near(body_named(&s, "Crate/0").pose.position[1], 9, 1e-6);
    }
}

TEST(a_plane_that_misses_or_grazes_changes_nothing)
{
    g_auto(scene) s = new_scene();
    add_breakable(&s, "Post", "static", "cut", (vec){0, 1, 0}, (vec){0.4, 2, 0.4});
    start(&s);
    const double heights[] = {5, 2, 1.9999, 0, -1e30};
    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++)
        assert_false(sim_cut(s.sim, 0, (double[3]){0, heights[i], 0}, (float[3]){0, 1, 0}));
    assert_int_equal(sim_id_limit(s.sim), 1);
    assert_non_null(strstr(sim_take_warning(s.sim), "\"Post\" stays whole"));
}

TEST(a_shot_breaks_at_the_strength_and_gives_its_impulse_to_the_pieces)
{
    g_auto(scene) s = new_scene();
    SET(&s, add_breakable(&s, "Crate", "dynamic", "shatter", (vec){0}, (vec){1, 1, 1}), CELLS, 5);
    add_box(&s, EPI_NONE, "Behind", "dynamic", (vec){0, 0, -3}, (vec){1, 1, 1});
    add_box(&s, EPI_NONE, "Bush", NULL, (vec){0, 0, 3}, (vec){1, 1, 1});
    start(&s);
    act(&s, "'do': 'push', 'body': 'Crate', 'impulse': [0, 0, 1000]");
    act(&s, "'do': 'shoot', 'from': [0, 0, 9], 'direction': [0, 0, -7], 'impulse': 99");
    assert_near(add_up(&s, "Crate").momentum.z, 901, 0.01);
    assert_true(has_body(&s, "Crate"));
    act(&s, "'do': 'shoot', 'from': [0, 0, 9], 'direction': [0, 0, -7], 'impulse': 100");
    assert_int_equal(add_up(&s, "Crate/").count, 5);
    assert_near(add_up(&s, "Crate/").momentum.z, 801, 0.01);
    assert_near(add_up(&s, "Behind").momentum.z, 0, 0);
}

TEST(a_blast_fades_with_the_gap_to_the_surface)
{
    g_auto(scene) s = new_scene();
    add_box(&s, EPI_NONE, "Beam", "dynamic", (vec){11, 0, 0}, (vec){20, 1, 1});
    add_box(&s, EPI_NONE, "Corner", "dynamic", (vec){-3.5, 0, -3.5}, (vec){1, 1, 1});
    add_breakable(&s, "Near", "dynamic", "vanish", (vec){0, 0, 3.6}, (vec){1, 1, 1});
    add_breakable(&s, "Far", "dynamic", "vanish", (vec){0, 3.8, 0}, (vec){1, 1, 1});
    start(&s);
    act(&s, "'do': 'blast', 'at': [0, 0, 0], 'radius': 4, 'impulse': 500");
    assert_near(add_up(&s, "Beam").momentum.x, 375, 0.01);
    assert_near(vec_length(add_up(&s, "Corner").momentum), 0, 0);
    assert_false(has_body(&s, "Near"));
    assert_near(add_up(&s, "Far").momentum.y, 87.5, 0.01);
}

TEST(a_collision_breaks_only_at_the_impact_speed)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    SET(&s, add_breakable(&s, "High", "dynamic", "shatter", (vec){0, 2.1, 0}, (vec){1, 1, 1}), IMPACT_SPEED, 5);
    SET(&s, add_breakable(&s, "Low", "dynamic", "shatter", (vec){5, 1.5, 0}, (vec){1, 1, 1}), IMPACT_SPEED, 5);
    SET(&s, add_breakable(&s, "Pane", "static", "vanish", (vec){10, 1, 0}, (vec){2, 0.1, 2}), IMPACT_SPEED, 5);
    add_box(&s, EPI_NONE, "Stone", "dynamic", (vec){10, 4, 0}, (vec){0.3, 0.3, 0.3});
    start(&s);
    run(&s, 120);
    assert_int_equal(add_up(&s, "High/").count, 8);
    assert_true(has_body(&s, "Low"));
    assert_false(has_body(&s, "Pane"));
}

TEST(pieces_stay_rooted_where_they_touch_what_cannot_break)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    add_breakable(&s, "Beam", "static", "cut", (vec){0, 2, 0}, (vec){6, 0.2, 0.2});
    add_box(&s, EPI_NONE, "Wall", "static", (vec){3.508, 2, 0}, (vec){1, 4, 1});
    add_breakable(&s, "Weak wall", "static", "cut", (vec){-3.5, 2, 0}, (vec){1, 4, 1});
    SET(&s, add_breakable(&s, "Afloat", "static", "cut", (vec){0, 9, 9}, (vec){1, 2, 1}), DENSITY, 100);
    start(&s);
    act(&s, "'do': 'cut', 'body': 'Beam', 'at': [0, 0, 0], 'normal': [1, 0, 0]");
    act(&s, "'do': 'cut', 'body': 'Weak wall', 'at': [0, 0, 0], 'normal': [0, 0, 1]");
    act(&s, "'do': 'cut', 'body': 'Afloat', 'at': [0, 8.5, 0], 'normal': [0, -1, 0]");
    const char *rooted[] = {"Beam/1", "Weak wall/0", "Weak wall/1", "Afloat/1"};
    for (size_t i = 0; i < G_N_ELEMENTS(rooted); i++)
        assert_int_equal(body_named(&s, rooted[i]).motion, EPI_MOTION_STATIC);
    assert_int_equal(body_named(&s, "Beam/0").motion, EPI_MOTION_DYNAMIC);
    assert_int_equal(body_named(&s, "Afloat/0").motion, EPI_MOTION_DYNAMIC);
    assert_near(body_named(&s, "Afloat/0").mass, 150, 0.01);
}

TEST(every_tree_topples_when_shot_or_blasted)
{
    const float trees[][2] = {{0.1f, 3}, {0.3f, 6}, {0.6f, 4}, {1, 25}};
    for (int i = 0; i < 48; i++) {
        const float radius = trees[i % 4][0], height = trees[i % 4][1];
        const int way = i / 4 % 4, kind = i / 16;
        g_auto(scene) s = new_scene();
        add_ground(&s);
        const uint32_t tree = add_mesh(&s, EPI_NONE, "Tree", kind == 1 ? "dynamic" : "static", (vec){0, height / 2, 0},
                                       epi_mesh_cylinder(radius, radius * 0.8f, height / 2, 8, NULL));
        CHOOSE(&s, tree, BREAK, "cut");
        CHOOSE(&s, tree, COLLIDER, kind == 2 ? "mesh" : "hull");
        start(&s);
        if (way < 3)
            act(&s, "'do': 'shoot', 'from': [9, %g, 4], 'direction': [-9, 0, -4], 'impulse': %d",
                height * (0.1 + way * 0.2), way == 1 ? 400 : 100);
        else
            act(&s, "'do': 'blast', 'at': [1.5, 0, 0], 'radius': 4, 'impulse': 500");
        assert_true(body_named(&s, "Tree/1").center[1] > body_named(&s, "Tree/0").center[1]);
        double least = 1;
        for (int step = 0; step < 420 && least > 0.5; step++) {
            run(&s, 1);
            least = fmin(least, uprightness(body_named(&s, "Tree/1")));
        }
        if (least > 0.5)
            fail_msg("tree %d still stands", i);
    }
}

TEST(a_blast_on_the_ground_fells_a_tree_whose_roots_go_below_it)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    add_breakable(&s, "Tree", "static", "cut", (vec){0, 2, 0}, (vec){0.4, 5, 0.4});
    add_breakable(&s, "Pillar", "static", "cut", (vec){20, 1, 0}, (vec){0.4, 3, 0.4});
    add_box(&s, EPI_NONE, "Ceiling", "static", (vec){20, 3, 0}, (vec){2, 1, 2});
    start(&s);
    act(&s, "'do': 'blast', 'at': [1, 0, 0], 'radius': 4, 'impulse': 500");
    act(&s, "'do': 'blast', 'at': [21, 0, 0], 'radius': 4, 'impulse': 500");
    assert_near(body_named(&s, "Pillar/0").center[1], -0.25, 1e-3);
    assert_near(body_named(&s, "Tree/0").center[1], -0.25, 0.05);
    run(&s, 300);
    assert_true(uprightness(body_named(&s, "Tree/1")) < 0.5);
}

TEST(a_tree_that_is_wider_than_it_is_tall_topples_and_a_table_is_cut_across)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t tree = add_breakable(&s, "Tree", "static", "cut", (vec){0, 1, 0}, (vec){0.3, 2, 0.3});
    CHOOSE(&s, add_box(&s, tree, "Crown", NULL, (vec){0, 2.5, 0}, (vec){4, 1, 3.5}), COLLIDER, "box");
    const uint32_t table = add_breakable(&s, "Table", "static", "cut", (vec){20, 0.95, 0}, (vec){1.8, 0.1, 1});
    for (int side = -1; side <= 1; side += 2)
        CHOOSE(&s, add_box(&s, table, "Leg", NULL, (vec){20 + 0.8 * side, 0.45, 0}, (vec){0.1, 0.9, 0.1}), COLLIDER,
               "box");
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 1, 9], 'direction': [0, 0, -1], 'impulse': 300");
    act(&s, "'do': 'break', 'body': 'Table'");
    assert_near(body_named(&s, "Tree/0").center[1], 0.5, 0.01);
    assert_true(body_named(&s, "Table/1").center[0] - body_named(&s, "Table/0").center[0] > 0.9);
    run(&s, 300);
    assert_true(uprightness(body_named(&s, "Tree/1")) < 0.9);
}

TEST(a_lying_log_is_cut_across_its_length_through_the_hit)
{
    g_auto(scene) s = new_scene();
    add_breakable(&s, "Log", "dynamic", "cut", (vec){0}, (vec){4, 0.5, 0.5});
    start(&s);
    act(&s, "'do': 'shoot', 'from': [1, 5, 0], 'direction': [0, -1, 0], 'impulse': 100");
    assert_near(body_named(&s, "Log/0").center[0], -0.5, 1e-3);
    assert_near(body_named(&s, "Log/1").center[0], 1.5, 1e-3);
}

TEST(a_compound_keeps_the_colliders_that_a_cut_misses)
{
    g_auto(scene) s = new_scene();
    const uint32_t node = add_breakable(&s, "Dumbbell", "dynamic", "cut", (vec){0}, (vec){4, 0.2, 0.2});
    epi_document_set_key(s.document, node, EPI_KEY_COLLIDER, NULL);
    epi_part parts[3] = {EPI_PART_DEFAULTS, EPI_PART_DEFAULTS, EPI_PART_DEFAULTS};
    parts[0].type = EPI_PART_BOX;
    vec_store_canonical((vec){2, 0.1, 0.1}, parts[0].half_extents);
    parts[1].radius = parts[2].radius = 0.5f;
    parts[1].position[0] = -2;
    parts[2].position[0] = 2;
    for (int i = 0; i < 3; i++) {
        epi_level_collider collider = epi_level_collider_defaults();
        collider.part = &parts[i];
        epi_document_add_collider(s.document, node, &collider);
    }
    start(&s);
    act(&s, "'do': 'break', 'body': 'Dumbbell'");
    const sim_body_info left = body_named(&s, "Dumbbell/0");
    assert_int_equal(left.collider_count, 2);
    assert_int_equal(left.colliders[1].type, EPI_PART_SPHERE);
    assert_near(left.mass, body_named(&s, "Dumbbell/1").mass, 0.01);
}

TEST(breaking_ends_at_the_smallest_size)
{
    g_auto(scene) s = new_scene();
    add_breakable(&s, "Cube", "dynamic", "cut", (vec){0}, (vec){1, 1, 1});
    start(&s);
    for (sim_id id = 0; id < sim_id_limit(s.sim) && id < 5000; id++)
        sim_break(s.sim, id);
    assert_int_equal(sim_read_stats(s.sim).bodies, 8 * 8 * 8);
    assert_near(add_up(&s, "Cube").volume, 1, 0.001);
}

TEST(what_slept_on_a_broken_body_wakes)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    add_breakable(&s, "Table", "static", "vanish", (vec){0, 0.5, 0}, (vec){1, 1, 1});
    add_box(&s, EPI_NONE, "Vase", "dynamic", (vec){0, 1.2, 0}, (vec){0.4, 0.4, 0.4});
    start(&s);
    run(&s, 200);
    assert_true(body_named(&s, "Vase").asleep);
    act(&s, "'do': 'break', 'body': 'Table'");
    run(&s, 60);
    assert_near(body_named(&s, "Vase").center[1], 0.2, 0.02);
}

TEST(fast_pieces_stay_above_a_ground_with_no_thickness)
{
    for (int i = 0; i < 4; i++) {
        g_auto(scene) s = new_scene();
        const float corners[] = {-9e3f, 0, -9e3f, 9e3f, 0, -9e3f, -9e3f, 0, 9e3f, 9e3f, 0, 9e3f};
        add_mesh(&s, EPI_NONE, "Ground", "static", (vec){0},
                 epi_mesh_from_triangles(corners, (uint32_t[]){0, 2, 1, 1, 2, 3}, 2, NULL));
        const uint32_t crate =
            add_breakable(&s, "Crate", "dynamic", "shatter", (vec){0, 0.3 + i % 2 * 3, 0}, (vec){0.6, 0.6, 0.6});
        SET(&s, crate, CELLS, 24);
        CHOOSE(&s, crate, COLLIDER, i < 2 ? "box" : "mesh");
        start(&s);
        act(&s, "'do': 'blast', 'at': [0.1, %g, 0], 'radius': 4, 'impulse': 9000", 0.8 + i % 2 * 3);
        for (int step = 0; step < 150; step++) {
            run(&s, 1);
            sim_body_info piece;
            for (sim_id id = 2; sim_read_body(s.sim, id, &piece); id++)
                assert_true(piece.center[1] > 0);
        }
        assert_int_equal(sim_read_stats(s.sim).bodies, 25);
    }
}

TEST(a_dynamic_mesh_keeps_its_hollow_through_a_cut)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    g_autoptr(epi_mesh) bar = epi_mesh_box((float[3]){0.5f, 0.5f, 2}, NULL);
    const float places[3][16] = {{0.2f, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -0.7f, 0.5f, 0, 1},
                                 {1.2f, 0, 0, 0, 0, 0.2f, 0, 0, 0, 0, 1, 0, 0, 0.1f, 0, 1},
                                 {0.2f, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0.7f, 0.5f, 0, 1}};
    const uint32_t trough = add_mesh(&s, EPI_NONE, "Trough", "dynamic", (vec){0},
                                     epi_mesh_merge((const epi_mesh *[]){bar, bar, bar}, (const float *)places, 3));
    CHOOSE(&s, trough, COLLIDER, "mesh");
    add_box(&s, EPI_NONE, "Stone", "dynamic", (vec){0.3, 2, 1}, (vec){0.4, 0.4, 0.4});
    start(&s);
    act(&s, "'do': 'cut', 'body': 'Trough', 'at': [0, 0, 0], 'normal': [0, 0, 1]");
    run(&s, 300);
    assert_near(body_named(&s, "Stone").center[1], 0.4, 0.02);
    assert_near(vec_length(vec_of(body_named(&s, "Trough/1").pose.position)), 0, 0.02);
    assert_true(body_named(&s, "Trough/1").asleep);
}

TEST(a_break_that_would_pass_the_budget_is_refused)
{
    for (sim_broadphase broadphase = SIM_TREE; broadphase <= SIM_SWEEP32; broadphase++) {
        g_auto(scene) s = new_scene();
        add_ground(&s);
        add_tuft(&s, add_breakable(&s, "A", "dynamic", "shatter", (vec){0, 0.5, 0}, (vec){1, 1, 1}), "Moss",
                 (vec){0, 1, 0});
        add_breakable(&s, "B", "dynamic", "shatter", (vec){3, 0.5, 0}, (vec){1, 1, 1});
        s.options = (sim_options){broadphase, 10, false};
        start(&s);
        act(&s, "'do': 'break', 'body': 'B'");
        assert_null(sim_take_warning(s.sim));
        act(&s, "'do': 'shoot', 'from': [0, 0.5, 9], 'direction': [0, 0, -1], 'impulse': 300");
        assert_non_null(strstr(sim_take_warning(s.sim), "17 bodies, over the budget of 10"));
        run(&s, 30);
        assert_string_equal(carrier_of(&s, "Moss", 0), "A");
        assert_int_equal(sim_read_stats(s.sim).bodies, 10);

        epi_error error;
        assert_null(sim_create(s.level, &(sim_options){broadphase, 2, false}, &error));
        assert_non_null(strstr(error.message, "3 bodies, over the budget of 2"));
    }
}

TEST(sweep16_has_its_own_default_and_limit)
{
    g_auto(scene) s = new_scene();
    s.options.broadphase = SIM_SWEEP16;
    start(&s);
    assert_int_equal(sim_read_stats(s.sim).max_bodies, 16384);
    s.options.max_bodies = 32767;
    start(&s);
    epi_error error;
    assert_null(sim_create(s.level, &(sim_options){SIM_SWEEP16, 32768, false}, &error));
    assert_non_null(strstr(error.message, "32767"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_keep_mass_volume_and_momentum_through_many_breaks),
        cmocka_unit_test(a_plane_that_misses_or_grazes_changes_nothing),
        cmocka_unit_test(a_shot_breaks_at_the_strength_and_gives_its_impulse_to_the_pieces),
        cmocka_unit_test(a_blast_fades_with_the_gap_to_the_surface),
        cmocka_unit_test(a_collision_breaks_only_at_the_impact_speed),
        cmocka_unit_test(pieces_stay_rooted_where_they_touch_what_cannot_break),
        cmocka_unit_test(every_tree_topples_when_shot_or_blasted),
        cmocka_unit_test(a_blast_on_the_ground_fells_a_tree_whose_roots_go_below_it),
        cmocka_unit_test(a_tree_that_is_wider_than_it_is_tall_topples_and_a_table_is_cut_across),
        cmocka_unit_test(a_lying_log_is_cut_across_its_length_through_the_hit),
        cmocka_unit_test(a_compound_keeps_the_colliders_that_a_cut_misses),
        cmocka_unit_test(breaking_ends_at_the_smallest_size),
        cmocka_unit_test(what_slept_on_a_broken_body_wakes),
        cmocka_unit_test(fast_pieces_stay_above_a_ground_with_no_thickness),
        cmocka_unit_test(a_dynamic_mesh_keeps_its_hollow_through_a_cut),
        cmocka_unit_test(a_break_that_would_pass_the_budget_is_refused),
        cmocka_unit_test(sweep16_has_its_own_default_and_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
