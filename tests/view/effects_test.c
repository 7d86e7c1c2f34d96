// What pushes and jolts decor is remembered, and then lets it recover.
#include "support/test.h"
#include "view/effects.h"

static const double eye[3] = {0, 2, 0};

static epi_scene show(effects *e, double now)
{
    epi_scene scene = EPI_SCENE_DEFAULTS;
    effects_show(e, eye, now, &scene);
    return scene;
}

// The strongest push on a point of the ground.
static float push_at(effects *e, double now, double x)
{
    epi_scene scene = show(e, now);
    float strongest = 0;
    for (uint32_t i = 0; i < scene.pusher_count; i++)
        if (fabs(scene.pushers[i].position[0] - x) < scene.pushers[i].radius)
            strongest = fmaxf(strongest, scene.pushers[i].strength);
    return strongest;
}

TEST(grass_behind_a_walker_recovers_gradually)
{
    effects *e = effects_create();
    float at_start[180];
    for (int step = 0; step < 180; step++) {
        double now = step / 60.0;
        effects_add(e, &(sim_effects){0}, (double[]){4 * now, 0, 0}, now);
        assert_true(push_at(e, now, 4 * now) > 0.5f);
        at_start[step] = push_at(e, now, -0.5);
    }
    assert_true(at_start[30] > 0.2f);
    for (int step = 30; step < 180; step++)
        assert_true(at_start[step] <= at_start[step - 1] && at_start[step] > at_start[step - 1] - 0.05f);
    assert_near(at_start[179], 0, 0);
    effects_destroy(e);
}

TEST(a_blast_spreads_and_dies_away)
{
    effects *e = effects_create();
    effects_add(e, &(sim_effects){.blasts = &(sim_burst){{0, 0, 0}, 4, 500}, .blast_count = 1}, NULL, 1);
    assert_near(push_at(e, 1, 4), 0, 0);
    assert_true(push_at(e, 1.2, 4) > 0.8f);
    assert_true(push_at(e, 2.5, 4) < 0.2f);
    effects_add(e, &(sim_effects){0}, NULL, 4);
    assert_int_equal(show(e, 4).pusher_count, 0);
    effects_destroy(e);
}

TEST(of_too_many_pushers_the_nearest_are_shown)
{
    sim_pusher bodies[100];
    for (int i = 0; i < 100; i++)
        bodies[i] = (sim_pusher){{3.0 * (99 - i), 0, 0}, 0.5f, {2, 0, 0}};
    effects *e = effects_create();
    effects_add(e, &(sim_effects){.pushers = bodies, .pusher_count = 100}, NULL, 0);
    epi_scene scene = show(e, 0);
    assert_int_equal(scene.pusher_count, EPI_MAX_PUSHERS);
    for (int i = 0; i < EPI_MAX_PUSHERS; i++)
        assert_true(scene.pushers[i].position[0] < 3 * EPI_MAX_PUSHERS);
    effects_destroy(e);
}

TEST(the_contacts_of_one_landing_make_one_jolt_that_ages)
{
    effects *e = effects_create();
    const sim_effects contact = {.jolts = &(sim_jolt){{3, 1}, {0, 2, 0}}, .jolt_count = 1};
    effects_add(e, &contact, NULL, 1);
    effects_add(e, &contact, NULL, 1 + 1 / 60.0);
    epi_scene scene = show(e, 1.5);
    assert_int_equal(scene.jolt_count, 1);
    assert_near(scene.jolts[0].velocity_change[1], 4, 0);
    assert_near(scene.jolts[0].age, 0.5, 0);
    effects_add(e, &(sim_effects){0}, NULL, 4);
    assert_int_equal(show(e, 4).jolt_count, 0);
    effects_destroy(e);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grass_behind_a_walker_recovers_gradually),
        cmocka_unit_test(a_blast_spreads_and_dies_away),
        cmocka_unit_test(of_too_many_pushers_the_nearest_are_shown),
        cmocka_unit_test(the_contacts_of_one_landing_make_one_jolt_that_ages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
