// Physics that stays sane: stacks, blasts on light bodies, joints, and rubble.
#include "mesh/primitives.h"
#include "sim/report.h"
#include "sim/scene.h"
#include "support/files.h"
#include "support/program.h"

static double speed_of(sim_body_info body)
{
    return vec_length(vec_of_floats(body.velocity));
}

TEST(stacks_of_ten_stand_and_fall_asleep)
{
    const char *colliders[] = {"hull", "box", "fit", "hull", "hull"};
    for (int i = 0; i < 10; i++) {
        const float half = i / 2 == 3 ? 0.2f : 0.5f;
        g_auto(scene) s = new_scene();
        CHOOSE(&s, add_ground(&s), COLLIDER, i % 2 ? "mesh" : "box");
        for (int k = 0; k < 10; k++) {
            epi_mesh *mesh = i / 2 == 4 ? epi_mesh_cylinder(half, half, half, 12, NULL)
                                        : epi_mesh_box((float[3]){half, half, half}, NULL);
            CHOOSE(&s,
                   add_mesh(&s, EPI_NONE, k == 9 ? "Top" : "Crate", "dynamic", (vec){0, (2 * k + 1) * half, 0}, mesh),
                   COLLIDER, colliders[i / 2]);
        }
        start(&s);
        run(&s, 600);
        assert_near(vec_distance(vec_of(body_named(&s, "Top").center), (vec){0, 19 * half, 0}), 0, 0.05);
        assert_true(body_named(&s, "Top").asleep);
    }
}

TEST(a_blast_pushes_a_light_body_by_its_area_and_breaks_it_by_the_whole_impulse)
{
    g_auto(scene) s = new_scene();
    SET(&s, add_box(&s, EPI_NONE, "Facing", "dynamic", (vec){0, 0, 1}, (vec){0.2, 0.2, 0.004}), MASS, 0.5);
    SET(&s, add_box(&s, EPI_NONE, "Edge on", "dynamic", (vec){1.1, 0, 0}, (vec){0.2, 0.2, 0.004}), MASS, 0.5);
    const uint32_t frail = add_box(&s, EPI_NONE, "Frail", "dynamic", (vec){-1.1, 0, 0}, (vec){0.2, 0.2, 0.004});
    CHOOSE(&s, frail, BREAK, "vanish");
    SET(&s, frail, STRENGTH, 700);
    start(&s);
    act(&s, "'do': 'blast', 'at': [0, 0, 0], 'radius': 5, 'impulse': 900");
    assert_in_range(speed_of(body_named(&s, "Facing")), 20, 40);
    assert_in_range(speed_of(body_named(&s, "Edge on")), 1, 10);
    assert_false(has_body(&s, "Frail"));
}

TEST(fronds_stay_on_their_palm_through_a_bomb)
{
    g_auto(test_run) demo = EPIPHYTE("demo", "-o", scratch_path("demo.glb"), "--decor", "0");
    assert_exit(demo, 0);
    const vec offsets[] = {{-1.4, 0.1, 0.2}, {0, -0.7, -0.7}, {1, 0, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        g_auto(scene) s = open_scene(scratch_path("demo.glb"));
        start(&s);
        sim_body_info body;
        for (sim_id id = 0; id < epi_level_about(s.level)->body_count; id++)
            if (sim_read_body(s.sim, id, &body) && g_str_has_suffix(body.name, ".Frond.0"))
                sim_blast(s.sim, VEC_ARRAY(vec_add(vec_of(body.center), offsets[i])), 5, 900);
        run(&s, 60);
        assert_true(sim_read_stats(s.sim).joints > 0);
        assert_near(widest_joint(&s), 0, 0.15);
        for (sim_id id = 0; id < sim_id_limit(s.sim); id++)
            assert_true(!sim_read_body(s.sim, id, &body) || speed_of(body) < 60);
    }
}

TEST(a_joint_that_cannot_hold_snaps_with_an_event)
{
    g_auto(scene) s = new_scene();
    const uint32_t post = add_box(&s, EPI_NONE, "Post", "static", (vec){0}, (vec){0.2, 0.2, 0.2});
    const uint32_t link = add_box(&s, post, "Link", "dynamic", (vec){0, -0.2, 0}, (vec){0.2, 0.2, 0.2});
    const uint32_t load = add_box(&s, link, "Load", "dynamic", (vec){0, -0.4, 0}, (vec){0.2, 0.2, 0.2});
    CHOOSE(&s, link, JOINT, "fixed");
    CHOOSE(&s, load, JOINT, "fixed");
    SET(&s, link, MASS, 0.01);
    SET(&s, load, MASS, 1e5);
    s.options.keep_history = true;
    start(&s);
    run(&s, 120);
    assert_int_equal(sim_read_stats(s.sim).joints, 1);
    assert_near(widest_joint(&s), 0, 0.05);
    FILE *file = fopen(scratch_path("report.json"), "w");
    require(file);
    sim_write_report(s.sim, NULL, file);
    fclose(file);
    g_autofree char *text = NULL;
    require(g_file_get_contents(scratch_path("report.json"), &text, NULL, NULL));
    assert_non_null(strstr(text, "\"type\": \"snapped\""));
}

TEST(crates_that_shatter_on_landing_end_as_dozens_of_pieces_at_rest)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    for (int i = 0; i < 4; i++) {
        const uint32_t crate = add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){0}, (vec){2, 2, 2});
        epi_document_set_trs(s.document, crate,
                             &(epi_trs){{i * 0.5, 10 + 4 * i, 0}, {0.3f, 0.2f, 0.1f, 0.927362f}, {1, 1, 1}});
        CHOOSE(&s, crate, COLLIDER, "hull");
        CHOOSE(&s, crate, BREAK, "shatter");
        SET(&s, crate, IMPACT_SPEED, 3);
    }
    start(&s);
    run(&s, 900);
    assert_in_range(sim_read_stats(s.sim).bodies, 4 * 8, 4 * 50);
    assert_int_equal(sim_read_stats(s.sim).awake, 0);
}

TEST(breaks_that_the_budget_refuses_give_one_warning_with_their_count)
{
    g_auto(scene) s = new_scene();
    for (int i = 0; i < 560; i++)
        CHOOSE(&s, add_box(&s, EPI_NONE, "Crate", "static", (vec){2 * i, 0, 0}, (vec){1, 1, 1}), BREAK, "shatter");
    s.options.max_bodies = 560;
    start(&s);
    for (sim_id id = 0; id < 560; id++)
        assert_false(sim_break(s.sim, id));
    assert_non_null(strstr(sim_take_warning(s.sim), "560 breaks"));
    assert_null(sim_take_warning(s.sim));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stacks_of_ten_stand_and_fall_asleep),
        cmocka_unit_test(a_blast_pushes_a_light_body_by_its_area_and_breaks_it_by_the_whole_impulse),
        cmocka_unit_test(fronds_stay_on_their_palm_through_a_bomb),
        cmocka_unit_test(a_joint_that_cannot_hold_snaps_with_an_event),
        cmocka_unit_test(crates_that_shatter_on_landing_end_as_dozens_of_pieces_at_rest),
        cmocka_unit_test(breaks_that_the_budget_refuses_give_one_warning_with_their_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
