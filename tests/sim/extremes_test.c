// Levels that are far away, huge, tiny, heavy or stiff behave as ordinary ones do, or at least stay finite.
#include "sim/scene.h"

static void build_tree(scene *s, vec origin, double scale)
{
    add_box(s, EPI_NONE, "Ground", "static", vec_step(origin, (vec){0, -0.5, 0}, scale),
            vec_scale((vec){40, 1, 40}, scale));
    const uint32_t trunk = add_box(s, EPI_NONE, "Trunk", "static", vec_step(origin, (vec){0, 2, 0}, scale),
                                   vec_scale((vec){0.4, 4, 0.4}, scale));
    CHOOSE(s, trunk, BREAK, "cut");
    add_tuft(s, trunk, "Crown", vec_step(origin, (vec){0, 4, 0}, scale));
}

static vec fell_at(vec origin)
{
    g_auto(scene) s = new_scene();
    build_tree(&s, origin, 1);
    start(&s);
    assert_true(sim_shoot(s.sim, VEC_ARRAY(vec_add(origin, (vec){9, 1, 0})), (float[3]){-1, 0, 0}, 100, NULL));
    run(&s, 60);
    const vec falling = vec_sub(vec_of(decor_named(&s, "Crown", 0).transform.position), origin);
    run(&s, 540);
    assert_true(body_named(&s, "Trunk/1").asleep);
    return falling;
}

TEST(a_tree_falls_alike_ten_thousand_kilometres_away)
{
    assert_near(vec_distance(fell_at((vec){0}), fell_at((vec){1e7, -2e5, -3e6})), 0, 0.02);
}

static void assert_finite(const scene *s)
{
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s->sim); id++)
        if (sim_read_body(s->sim, id, &body))
            assert_true(vec_is_finite(vec_of(body.center)) && vec_is_finite(vec_of_floats(body.velocity)) &&
                        vec_is_finite(vec_of_floats(body.spin)));
}

TEST(extreme_sizes_masses_springs_and_impulses_stay_finite)
{
    const double scales[] = {1e-4, 1, 1e4}, masses[] = {1e-6, 1e9}, impulses[] = {100, 1e30};
    for (int i = 0; i < 36; i++) {
        const double scale = scales[i % 3];
        g_auto(scene) s = new_scene();
        build_tree(&s, (vec){0}, scale);
        const uint32_t crate =
            add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){0, 4.5 * scale, 0}, (vec){scale, scale, scale});
        const uint32_t leaf =
            add_box(&s, crate, "Leaf", "dynamic", (vec){scale, 4.5 * scale, 0}, (vec){scale, 0, scale});
        CHOOSE(&s, crate, BREAK, "shatter");
        SET(&s, crate, MASS, masses[i / 3 % 2]);
        SET(&s, crate, IMPACT_SPEED, 0.1);
        CHOOSE(&s, leaf, COLLIDER, "hull");
        CHOOSE(&s, leaf, JOINT, "spring");
        SET(&s, leaf, STIFFNESS, 1e9);
        SET(&s, leaf, DAMPING, 0);
        s.options = (sim_options){(sim_broadphase)(i / 12), 40, false};
        start(&s);
        run(&s, 5);
        act(&s, "'do': 'blast', 'at': [%g, %g, 0], 'radius': %g, 'impulse': %g", scale, 3 * scale, 9 * scale,
            impulses[i / 6 % 2]);
        run(&s, 30);
        assert_finite(&s);
    }
}

TEST(a_piece_that_falls_off_the_world_is_given_up)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    CHOOSE(&s, add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){900, 0, 0}, (vec){1, 1, 1}), BREAK, "shatter");
    add_box(&s, EPI_NONE, "Anvil", "dynamic", (vec){990, 0, 0}, (vec){1, 1, 1});
    start(&s);
    act(&s, "'do': 'break', 'body': 'Crate'");
    run(&s, 30 * 60);
    assert_int_equal(sim_read_stats(s.sim).bodies, 10);
    run(&s, 10 * 60);
    assert_int_equal(sim_read_stats(s.sim).bodies, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_falls_alike_ten_thousand_kilometres_away),
        cmocka_unit_test(extreme_sizes_masses_springs_and_impulses_stay_finite),
        cmocka_unit_test(a_piece_that_falls_off_the_world_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
