// What the sandbox's player does, and what its renderer is told.
#include "sim/scene.h"

static sim_walker walk(scene *s, sim_walker walker, float speed, int steps)
{
    for (int i = 0; i < steps; i++) {
        sim_step(s->sim);
        sim_walk(s->sim, &walker, (float[3]){speed, 0, 0}, false);
    }
    return walker;
}

static sim_walker walk_at_ledge(double height)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    add_box(&s, EPI_NONE, "Bush", NULL, (vec){1, 1, 0}, (vec){1, 2, 1});
    add_box(&s, EPI_NONE, "Ledge", "static", (vec){12, height / 2, 0}, (vec){20, height, 20});
    start(&s);
    return walk(&s, (sim_walker){.feet = {0, -0.1, 0}}, 4, 120);
}

TEST(a_walker_climbs_steps_and_stops_at_walls)
{
    const sim_walker climbed = walk_at_ledge(0.3), stopped = walk_at_ledge(0.6);
    assert_near(climbed.feet[1], 0.3, 0.02);
    assert_near(climbed.feet[0], 7.8, 0.3);
    assert_near(stopped.feet[0], 2 - SIM_WALKER_RADIUS, 0.03);
    assert_near(stopped.feet[1], 0, 0.02);
    assert_true(climbed.on_ground && stopped.on_ground);
}

TEST(a_walker_stands_on_gentle_slopes_and_cannot_climb_steep_ones)
{
    for (int degrees = 30; degrees <= 60; degrees += 30) {
        g_auto(scene) s = new_scene();
        add_ground(&s);
        const uint32_t ramp = add_box(&s, EPI_NONE, "Ramp", "static", (vec){0}, (vec){40, 0.02, 9});
        const float half = (float)(degrees * G_PI / 360);
        epi_document_set_trs(s.document, ramp, &(epi_trs){{2, 0, 0}, {0, 0, sinf(half), cosf(half)}, {1, 1, 1}});
        start(&s);
        const sim_walker there = walk(&s, walk(&s, (sim_walker){0}, 4, 120), 0, 20), later = walk(&s, there, 0, 120);
        assert_near(there.feet[1], degrees == 30 ? (there.feet[0] - 2) * tan(G_PI / 6) : 0, 0.1);
        assert_int_equal(there.feet[0] > 6, degrees == 30);
        assert_near(vec_distance(vec_of(there.feet), vec_of(later.feet)), 0, 0.002);
    }
}

TEST(a_jump_rises_over_a_metre_and_lands)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    start(&s);
    sim_walker walker = walk(&s, (sim_walker){.feet = {0, 30, 0}}, 0, 200);
    sim_walk(s.sim, &walker, (float[3]){0}, true);
    assert_near(walk(&s, walker, 0, 29).feet[1], 1.25, 0.05);
    assert_true(walk(&s, walker, 0, 70).on_ground);
}

TEST(a_walker_shoves_what_is_light)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    SET(&s, add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){2, 0.5, 0}, (vec){1, 1, 1}), MASS, 20);
    start(&s);
    walk(&s, (sim_walker){0}, 3, 120);
    assert_true(body_named(&s, "Crate").center[0] > 3);
}

TEST(a_held_body_follows_the_hand_until_it_breaks)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    CHOOSE(&s, add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){0, 0.5, 0}, (vec){1, 1, 1}), BREAK, "shatter");
    start(&s);
    assert_false(sim_grab(s.sim, 0, (double[3]){0}));
    assert_true(sim_grab(s.sim, 1, (double[3]){0, 1, 0}));
    assert_true(sim_drag(s.sim, (double[3]){2, 4, 1}));
    run(&s, 300);
    const sim_body_info crate = body_named(&s, "Crate");
    assert_near(vec_distance(pose_world_point(&crate.pose, (vec){0, 0.5, 0}), (vec){2, 4, 1}), 0, 0.08);
    act(&s, "'do': 'break', 'body': 'Crate'");
    assert_false(sim_drag(s.sim, (double[3]){0}));
}

TEST(a_bomb_blasts_where_it_lands_and_leaves_nothing)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    CHOOSE(&s, add_box(&s, EPI_NONE, "Pot", "static", (vec){10, 0.5, 2}, (vec){1, 1, 1}), BREAK, "vanish");
    start(&s);
    sim_throw_bomb(s.sim, (double[3]){0, 9.81 / 2, 0}, (float[3]){10, 0, 0}, 4, 500);
    run(&s, 50);
    assert_int_equal(sim_take_effects(s.sim).blast_count, 0);
    run(&s, 20);
    const sim_effects effects = sim_take_effects(s.sim);
    assert_int_equal(effects.blast_count, 1);
    assert_near(effects.blasts[0].at[0], 10, 0.2);
    epi_stats stats;
    epi_read_stats(sim_world(s.sim), &stats, sizeof stats);
    assert_int_equal(stats.bodies, 1);
    assert_int_equal(stats.decor, 1);
}

TEST(hits_and_landings_jolt_and_what_moves_pushes)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    add_box(&s, EPI_NONE, "Trunk", "static", (vec){5, 0.5, 0}, (vec){1, 1, 1});
    add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){0, 1.5, 0}, (vec){1, 1, 1});
    start(&s);
    act(&s, "'do': 'push', 'body': 'Trunk', 'impulse': [60, 0, 0]");
    run(&s, 20);
    sim_effects effects = sim_take_effects(s.sim);
    assert_int_equal(effects.jolt_count, 1);
    assert_near(effects.jolts[0].velocity_change[0], 0.1, 1e-5);
    assert_int_equal(effects.pusher_count, 1);
    assert_near(effects.pushers[0].radius, 0.5, 1e-5);
    run(&s, 40);
    effects = sim_take_effects(s.sim);
    double change = 0;
    for (uint32_t i = 0; i < effects.jolt_count; i++)
        change += effects.jolts[i].velocity_change[1];
    assert_near(change, sqrt(2 * 9.81), 0.8);
    assert_int_equal(effects.pusher_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_walker_climbs_steps_and_stops_at_walls),
        cmocka_unit_test(a_walker_stands_on_gentle_slopes_and_cannot_climb_steep_ones),
        cmocka_unit_test(a_jump_rises_over_a_metre_and_lands),
        cmocka_unit_test(a_walker_shoves_what_is_light),
        cmocka_unit_test(a_held_body_follows_the_hand_until_it_breaks),
        cmocka_unit_test(a_bomb_blasts_where_it_lands_and_leaves_nothing),
        cmocka_unit_test(hits_and_landings_jolt_and_what_moves_pushes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
