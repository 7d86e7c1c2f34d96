// Forests through saves, and a soak of random shots, blasts, saves and reloads.
#include "level/cover.h"
#include "mesh/random.h"
#include "sim/copies.h"
#include "sim/models.h"
#include "sim/save.h"
#include "sim/wood.h"
#include "support/files.h"

#define SIDE 12

static void reload(scene *s)
{
    epi_error error;
    const char *path = scratch_path("forest.glb");
    if (!sim_save(s->sim, path, &error))
        fail_msg("%s", error.message);
    const sim_options options = s->options;
    clear_scene(s);
    *s = open_scene(path);
    s->options = options;
    start(s);
    if (epi_level_warning_at(s->level, 0))
        fail_msg("%s", epi_level_warning_at(s->level, 0)->message);
}

// Each place of the grid has one tree: dormant, standing, or a stump.
static void assert_every_tree_is_there_once(const scene *s)
{
    int trees[SIDE][SIDE] = {0};
    epi_level_copy copy;
    for (uint32_t i = 0; epi_level_read_copy(s->level, i, &copy, sizeof copy); i++)
        trees[lround(copy.transform.position[0] / 4)][lround(copy.transform.position[2] / 4)] +=
            !sim_site_of(s->sim, i);
    double mass = 0;
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s->sim); id++) {
        if (!sim_read_body(s->sim, id, &body) || !g_str_has_prefix(body.name, "Trunk"))
            continue;
        mass += body.mass;
        if (body.motion == EPI_MOTION_STATIC)
            trees[lround(body.center[0] / 4)][lround(body.center[2] / 4)]++;
    }
    double whole = 0;
    for (int x = 0; x < SIDE; x++) {
        for (int z = 0; z < SIDE; z++) {
            assert_int_equal(trees[x][z], 1);
            whole += 576 * pow(0.8 + 0.1 * ((x + z) % 5), 3);
        }
    }
    for (uint32_t i = 0; epi_level_read_copy(s->level, i, &copy, sizeof copy); i++)
        mass += sim_site_of(s->sim, i) ? 0 : 576 * pow(copy.transform.basis[4], 3);
    assert_near(mass / whole, 1, 1e-4);
}

TEST(a_felled_tree_stays_felled_through_a_save_with_its_tint_and_the_rest_stay_copies)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t wood = plant_grid(&s, add_tree(&s), SIDE);
    epi_document_set_tint(s.document, wood, (uint8_t[]){255, 128, 255});
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 2, 1], 'direction': [0, 0, -1], 'impulse': 300");
    act(&s, "'do': 'shoot', 'from': [8, 2, -1], 'direction': [0, 0, 1], 'impulse': 1");
    run(&s, 100);
    const sim_body_info top = body_named(&s, "Trunk/1");
    reload(&s);
    assert_int_equal(dormant(&s), SIDE * SIDE - 1);
    assert_near(vec_distance(vec_of(body_named(&s, "Trunk/1").center), vec_of(top.center)), 0, 1e-3);
    assert_string_equal(carrier_of(&s, "Crown", 0), "Trunk/1");
    assert_string_equal(carrier_of(&s, "Nest", 0), "Trunk/1");
    assert_string_equal(carrier_of(&s, "Moss", 0), "Trunk/0");
    for (uint32_t i = 1; epi_level_rider_at(s.level, i); i++) {
        epi_decor_desc decor;
        require(sim_read_instance(&s.sim->own, i, 0, &decor));
        assert_int_equal(decor.tint[1], 128);
    }
    assert_every_tree_is_there_once(&s);
}

TEST(copies_outlive_the_ground_that_they_were_stored_under)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t crate = add_box(&s, EPI_NONE, "Crate", "static", (vec){0, 0, 50}, (vec){1, 1, 1});
    plant(&s, add_tree(&s), crate, (epi_instance[]){standing_at(9, -50, 0, 1), standing_at(19, -50, 0, 1)}, 2);
    start(&s);
    act(&s, "'do': 'remove', 'body': 'Crate'");
    reload(&s);
    assert_int_equal(dormant(&s), 2);
    for (int felled = 1; felled <= 2; felled++) {
        act(&s, "'do': 'shoot', 'from': [%d, 2, 1], 'direction': [0, 0, -1], 'impulse': 300", 10 * felled - 1);
        reload(&s);
        assert_int_equal(dormant(&s), 2 - felled);
    }
}

TEST(a_loose_part_that_was_knocked_off_stays_off_through_a_save)
{
    static const int STEPS[] = {20, 900}; // in flight, and long at rest
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
        g_auto(scene) s = new_scene();
        add_ground(&s);
        const uint32_t post =
            add_mesh(&s, EPI_NONE, "Post", "static", (vec){0}, box_between((vec){-1, 0, -1}, (vec){1, 2, 1}));
        SET(&s, add_box(&s, post, "Can", "dynamic", (vec){0, 2.15, 0}, (vec){0.3, 0.3, 0.3}), ASLEEP, 1);
        plant(&s, post, EPI_NONE, (epi_instance[]){standing_at(5, 0, 0, 1), standing_at(5, 9, 0, 1)}, 2);
        start(&s);
        act(&s, "'do': 'shoot', 'from': [0, 2.15, 0], 'direction': [1, 0, 0], 'impulse': 30");
        const sim_id can = body_named(&s, "Can").id;
        act(&s, "'do': 'shoot', 'from': [0, 2.15, 9], 'direction': [1, 0, 0], 'impulse': 0.1");
        run(&s, STEPS[i]);
        sim_body_info before;
        require(sim_read_body(s.sim, can, &before));
        assert_true(before.center[0] > 5.1);
        reload(&s);
        assert_int_equal(dormant(&s), 1);
        assert_near(vec_distance(vec_of(body_named(&s, "Can").center), vec_of(before.center)), 0, 1e-3);
    }
}

TEST(a_felled_copy_is_saved_with_its_notes_and_with_no_more_and_no_less_than_its_prefab_showed)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t tree = add_tree(&s), trunk = tree + 1, crown = tree + 2;
    SET(&s, crown, PREFAB, 1);
    SET(&s, add_tuft(&s, trunk, "Lichen", (vec){0}), COVER, 10);
    epi_document_set_key(s.document, epi_document_add_node(s.document, tree, "Sapling"), EPI_KEY_COPY,
                         &(epi_key_value){.given = true, .name = "Tree"});
    const uint32_t wood = plant(&s, tree, EPI_NONE, (epi_instance[]){standing_at(0, 0, 0, 1)}, 1);
    json_object_set_new(json_object_get(epi_document_edit(s.document, EPI_LIST_NODES, wood), "extras"), "loot",
                        json_integer(7));
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 2, 1], 'direction': [0, 0, -1], 'impulse': 300");
    require(sim_save(s.sim, scratch_path("felled.glb"), NULL));
    g_auto(scene) saved = open_scene(scratch_path("felled.glb"));
    start(&saved);
    assert_string_equal(carrier_of(&saved, "Crown", 0), "Trunk/1");
    assert_int_equal(dormant(&saved), 0);
    assert_null(epi_level_cover_at(saved.level, 0));
    uint32_t noted = 0;
    char extras[256];
    for (uint32_t node = 0; node < epi_level_about(saved.level)->node_count; node++)
        noted += epi_level_extras(saved.level, node, extras, sizeof extras) > 0 && strstr(extras, "loot");
    assert_int_equal(noted, 1);
}

static void soak(uint64_t seed, sim_options options)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    plant_grid(&s, add_tree(&s), SIDE);
    s.options = options;
    start(&s);
    epi_random random = {seed};
    uint32_t breaks = 0;
    for (int turn = 0; turn < 150; turn++) {
        const double at[3] = {4 * SIDE * epi_random_unit(&random), 0.5 + 3 * epi_random_unit(&random),
                              4 * SIDE * epi_random_unit(&random)};
        const float angle = epi_random_between(&random, 0, 6.28f), impulse = epi_random_between(&random, 0, 400);
        const uint32_t action = epi_random_below(&random, 10);
        if (action < 7)
            sim_shoot(s.sim, at, (float[]){cosf(angle), 0, sinf(angle)}, impulse, NULL);
        else if (action < 9)
            sim_blast(s.sim, at, 7, impulse);
        for (uint32_t steps = epi_random_below(&random, 30); steps > 0; steps--) {
            sim_step(s.sim);
            assert_true(sim_read_stats(s.sim).bodies <= options.max_bodies);
        }
        if (action == 9) {
            breaks += sim_read_stats(s.sim).breaks;
            reload(&s);
        }
        assert_every_tree_is_there_once(&s);
    }
    assert_true(breaks > 10);
}

TEST(a_soak_loses_no_tree_doubles_none_and_keeps_within_the_budget)
{
    soak(1, (sim_options){.max_bodies = 1000});
    soak(2, (sim_options){.broadphase = SIM_SWEEP16, .max_bodies = 40});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_felled_tree_stays_felled_through_a_save_with_its_tint_and_the_rest_stay_copies),
        cmocka_unit_test(copies_outlive_the_ground_that_they_were_stored_under),
        cmocka_unit_test(a_loose_part_that_was_knocked_off_stays_off_through_a_save),
        cmocka_unit_test(a_felled_copy_is_saved_with_its_notes_and_with_no_more_and_no_less_than_its_prefab_showed),
        cmocka_unit_test(a_soak_loses_no_tree_doubles_none_and_keeps_within_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
