// The example levels give the results that their README states.
#include "sim/scene.h"
#include "support/files.h"

static scene open_example(const char *name)
{
    g_autofree char *path = g_strdup_printf("tests/levels/%s.gltf", name);
    scene s = open_scene(source_path(path));
    start(&s);
    return s;
}

// Plays the example's own script up to a step.
static void play(scene *s, const char *name, uint32_t until)
{
    g_autofree char *path = g_strdup_printf("tests/levels/%s.json", name);
    epi_error error;
    sim_script *script = sim_script_read(source_path(path), &error);
    require(script);
    while (sim_read_stats(s->sim).step < until) {
        assert_true(sim_script_run_due(script, s->sim, &error));
        sim_step(s->sim);
    }
    sim_script_free(script);
}

static vec place_of(const scene *s, const char *name, uint32_t instance)
{
    return vec_of(decor_named(s, name, instance).transform.position);
}

static void assert_mistletoe_rides_its_frond(const scene *s)
{
    for (uint32_t i = 0; i < 12; i++) {
        g_autofree char *frond = g_strdup_printf("Frond.%u", i / 2);
        assert_string_equal(carrier_of(s, "Mistletoe", i), frond);
    }
}

static void assert_fronds_sag_and_sleep(const scene *s)
{
    for (uint32_t i = 0; i < 6; i++) {
        g_autofree char *name = g_strdup_printf("Frond.%u", i);
        const sim_body_info frond = body_named(s, name);
        assert_near(asin(-vec_rotate(frond.pose.rotation, (vec){1, 0, 0}).y), 9.81 * 1.35 / 150, 0.001);
        assert_true(frond.asleep);
    }
}

TEST(mistletoe_swings_with_its_frond_and_comes_back)
{
    g_auto(scene) s = open_example("palm");
    assert_mistletoe_rides_its_frond(&s);
    play(&s, "palm", 300);
    assert_fronds_sag_and_sleep(&s);
    const vec rest = place_of(&s, "Mistletoe", 5), neighbour = place_of(&s, "Mistletoe", 9);
    const sim_body_info before = body_named(&s, "Frond.2");

    play(&s, "palm", 308);
    const sim_body_info swung = body_named(&s, "Frond.2");
    assert_true(place_of(&s, "Mistletoe", 5).y < rest.y - 0.2);
    assert_near(
        vec_distance(pose_local_point(&swung.pose, place_of(&s, "Mistletoe", 5)), pose_local_point(&before.pose, rest)),
        0, 1e-4);
    assert_near(vec_distance(place_of(&s, "Mistletoe", 9), neighbour), 0, 0.002);

    play(&s, "palm", 900);
    assert_near(vec_distance(place_of(&s, "Mistletoe", 5), rest), 0, 0.02);
    assert_fronds_sag_and_sleep(&s);
}

TEST(crown_follows_the_falling_half_and_low_moss_stays)
{
    g_auto(scene) s = open_example("tree");
    const vec low_moss = place_of(&s, "Moss", 3);
    play(&s, "tree", 900);
    assert_string_equal(carrier_of(&s, "Crown", 0), "Trunk/1");
    assert_string_equal(carrier_of(&s, "Nest", 0), "Trunk/1");
    for (uint32_t i = 0; i < 8; i++)
        assert_string_equal(carrier_of(&s, "Moss", i), i < 4 ? "Trunk/0" : "Trunk/1");
    assert_int_equal(body_named(&s, "Trunk/0").motion, EPI_MOTION_STATIC);
    assert_near(vec_distance(place_of(&s, "Moss", 3), low_moss), 0, 1e-6);
    assert_near(body_named(&s, "Trunk/1").center[1], 0.25, 0.2);
    assert_true(body_named(&s, "Trunk/1").asleep);
}

TEST(tufts_go_to_the_nearest_surface_or_are_deleted)
{
    g_auto(scene) s = open_example("plank");
    assert_false(has_body(&s, "Slab"));
    play(&s, "plank", 900);
    const char *carriers[] = {"Slab", "Slab", "gone", "Chip"};
    for (uint32_t i = 0; i < 4; i++)
        assert_string_equal(carrier_of(&s, "Tuft", i), carriers[i]);
    assert_false(has_body(&s, "Plank"));
    assert_near(body_named(&s, "Chip").pose.position[0], 0.35, 0.005);
}

TEST(a_felled_palm_keeps_its_fronds_and_their_mistletoe)
{
    const char *actions[] = {"'do': 'shoot', 'from': [0, 2, 9], 'direction': [0, 0, -1], 'impulse': 100",
                             "'do': 'shoot', 'from': [9, 3.9, 0], 'direction': [-1, 0, 0], 'impulse': 100",
                             "'do': 'blast', 'at': [1, 0, 1], 'radius': 4, 'impulse': 500"};
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++) {
        g_auto(scene) s = open_example("palm");
        run(&s, 300);
        act(&s, "%s", actions[i]);
        run(&s, 480);
        const sim_body_info top = body_named(&s, "Trunk/1"), frond = body_named(&s, "Frond.4");
        assert_true(top.center[1] < 1.8);
        assert_near(vec_distance(pose_world_point(&top.pose, (vec){0, 5, 0}), vec_of(frond.pose.position)), 0, 0.03);
        assert_int_equal(sim_read_stats(s.sim).joints, 6);
        assert_mistletoe_rides_its_frond(&s);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistletoe_swings_with_its_frond_and_comes_back),
        cmocka_unit_test(crown_follows_the_falling_half_and_low_moss_stays),
        cmocka_unit_test(tufts_go_to_the_nearest_surface_or_are_deleted),
        cmocka_unit_test(a_felled_palm_keeps_its_fronds_and_their_mistletoe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
