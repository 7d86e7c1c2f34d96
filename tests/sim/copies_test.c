// Copies of prefabs: what wakes them, what that changes, and how they go dormant again.
#include "author/tree.h"
#include "sim/copies.h"
#include "sim/models.h"
#include "sim/wood.h"

#define TO_SLEEP 400 // steps

static scene lone_tree(uint32_t budget)
{
    scene s = new_scene();
    add_ground(&s);
    plant(&s, add_tree(&s), EPI_NONE, (epi_instance[]){standing_at(10, 0, 0, 1)}, 1);
    s.options.max_bodies = budget;
    return s;
}

static uint32_t add_ball(scene *s, vec at)
{
    const uint32_t ball = add_box(s, EPI_NONE, "Ball", "dynamic", at, (vec){0.2, 0.2, 0.2});
    CHOOSE(s, ball, COLLIDER, "sphere");
    SET(s, ball, MASS, 1);
    return ball;
}

static uint32_t add_palm(scene *s)
{
    const uint32_t trunk =
        add_mesh(s, EPI_NONE, "Palm", "static", (vec){0}, box_between((vec){-0.2, 0, -0.2}, (vec){0.2, 5, 0.2}));
    CHOOSE(s, trunk, BREAK, "cut");
    const uint32_t frond = add_box(s, trunk, "Frond", "dynamic", (vec){1.7, 4.9, 0}, (vec){3, 0.05, 0.5});
    CHOOSE(s, frond, JOINT, "spring");
    add_tuft(s, frond, "Berry", (vec){3, 4.8, 0});
    return trunk;
}

static gint by_place(gconstpointer a, gconstpointer b)
{
    const epi_decor_desc *first = a, *second = b;
    const vec slant = {1, 2.1, 0.7};
    const double apart = vec_dot(slant, vec_sub(vec_of(first->transform.position), vec_of(second->transform.position)));
    return fabs(apart) > 1e-3 ? (apart > 0) - (apart < 0) : (int)first->kind.index - (int)second->kind.index;
}

static GArray *all_decor(const scene *s)
{
    const epi_world *world = sim_world(s->sim);
    const size_t count = epi_list_decor(world, (epi_body){0}, NULL, 0);
    g_autofree epi_decor *ids = g_new(epi_decor, count);
    epi_list_decor(world, (epi_body){0}, ids, count);
    GArray *decor = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(epi_decor_desc)), (guint)count);
    epi_read_decor(world, ids, count, EPI_SPACE_WORLD, (epi_decor_desc *)decor->data, sizeof(epi_decor_desc));
    g_array_sort(decor, by_place);
    return decor;
}

static void assert_looks_as(const scene *s, const GArray *before)
{
    g_autoptr(GArray) now = all_decor(s);
    assert_int_equal(now->len, before->len);
    for (guint i = 0; i < now->len; i++) {
        const epi_decor_desc *a = &g_array_index(now, epi_decor_desc, i),
                             *b = &g_array_index(before, epi_decor_desc, i);
        assert_true(EPI_SAME(a->kind, b->kind) && EPI_IS_NULL(a->parent) == EPI_IS_NULL(b->parent));
        for (int k = 0; k < 9; k++) {
            assert_near(a->transform.basis[k], b->transform.basis[k], 1e-4);
            assert_near(a->transform.position[k % 3], b->transform.position[k % 3], 1e-4);
        }
        assert_near(a->phase, b->phase, 0);
        assert_near(a->rank, b->rank, 0);
        assert_memory_equal(a->tint, b->tint, 3);
    }
}

TEST(a_rooted_copy_is_decor_and_takes_no_body)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    plant_grid(&s, add_tree(&s), 10);
    s.options.max_bodies = 1;
    start(&s);
    run(&s, 10);
    g_autoptr(GArray) decor = all_decor(&s);
    assert_int_equal(decor->len, 1 + 4 * 100);
    assert_int_equal(sim_read_stats(s.sim).bodies, 1);
    assert_int_equal(dormant(&s), 100);
}

TEST(waking_and_resting_change_nothing_that_is_drawn)
{
    for (int sways = 0; sways < 2; sways++) {
        g_auto(scene) s = new_scene();
        const uint32_t tree = add_tree(&s);
        SET(&s, tree + 1, SWAY, 0.3 * sways);
        epi_instance copies[] = {standing_at(0, 0, 1, 1.3f), standing_at(9, 0, 2, 0.7f), standing_at(0, 9, 3, 1)};
        copies[1].scale[0] *= -1;
        copies[2].scale[1] = 1.5f;
        copies[2].tint[0] = 100;
        plant(&s, tree, EPI_NONE, copies, 3);
        start(&s);
        g_autoptr(GArray) before = all_decor(&s);
        const uint64_t kinds = epi_stage_kind_revision(sim_stage(s.sim));
        act(&s, "'do': 'blast', 'at': [0, 1, 0], 'radius': 30, 'impulse': 1");
        assert_int_equal(dormant(&s), 0);
        assert_looks_as(&s, before);
        run(&s, TO_SLEEP);
        assert_int_equal(dormant(&s), 3);
        assert_int_equal(sim_read_stats(s.sim).bodies, 0);
        assert_looks_as(&s, before);
        assert_int_equal(epi_stage_kind_revision(sim_stage(s.sim)), kinds);
    }
}

TEST(a_woken_copy_has_the_size_and_mass_of_its_scale_however_it_is_stretched)
{
    static const char *const COLLIDERS[] = {"box", "hull", "fit", "mesh"};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLIDERS); i++) {
        g_auto(scene) s = new_scene();
        const uint32_t tree = add_tree(&s);
        CHOOSE(&s, tree + 1, COLLIDER, COLLIDERS[i]);
        epi_instance copy = standing_at(10, 0, G_PI / 2, 2);
        copy.scale[2] = -3; // which the turn lays along X
        plant(&s, tree, EPI_NONE, &copy, 1);
        start(&s);
        sim_hit hit;
        assert_false(sim_cast_ray(s.sim, (double[]){0, 12.1, 0}, (float[]){1, 0, 0}, 99, &hit));
        assert_true(sim_cast_ray(s.sim, (double[]){0, 11.9, 0}, (float[]){1, 0, 0}, 99, &hit));
        assert_near(hit.distance, 10 - 0.6, 0.01);
        assert_near(body_named(&s, "Trunk").mass, 600 * 0.8 * 12 * 1.2, 1);
    }
}

TEST(a_shot_wakes_only_the_tree_that_it_hits_and_the_crown_falls_with_the_top)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    // The ray passes through the bounds of the first two, beside their trunks.
    plant(&s, add_tree(&s), EPI_NONE,
          (epi_instance[]){standing_at(20, 0.29, G_PI / 4, 1), standing_at(40, -0.29, G_PI / 4, 1),
                           standing_at(150, 0, 0, 1), standing_at(160, 0, 0, 1)},
          4);
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 2, 0], 'direction': [1, 0, 0], 'impulse': 300");
    assert_int_equal(dormant(&s), 3);
    assert_near(body_named(&s, "Trunk/0").center[0], 150, 0.01);
    run(&s, 600);
    const sim_site *site = sim_site_of(s.sim, 2);
    require(site);
    epi_decor_desc crown, moss;
    require(sim_read_instance(site, 1, 0, &crown) && sim_read_instance(site, 3, 0, &moss));
    assert_true(crown.transform.position[1] < 2 && EPI_SAME(crown.body, body_named(&s, "Trunk/1").body));
    assert_true(EPI_SAME(moss.body, body_named(&s, "Trunk/0").body));
}

// With a budget of 2 the tree cannot wake.
static const uint32_t BUDGETS[] = {100, 2};

TEST(no_ball_is_fast_enough_to_pass_through_whatever_the_budget)
{
    static const double SPEEDS[] = {30, 200, 900};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(SPEEDS); i++) {
        g_auto(scene) s = lone_tree(BUDGETS[i % 2]);
        add_ball(&s, (vec){0, 3, 0});
        start(&s);
        act(&s, "'do': 'push', 'body': 'Ball', 'impulse': [%g, 0, 0]", SPEEDS[i / 2]);
        run(&s, 40);
        assert_true(body_named(&s, "Ball").center[0] < 9.8);
        assert_int_equal(dormant(&s), i % 2);
    }
}

TEST(the_player_walks_into_a_dormant_tree_whatever_the_budget)
{
    for (uint32_t budget = 1; budget <= 2; budget++) {
        g_auto(scene) s = lone_tree(budget);
        start(&s);
        sim_walker walker = {0};
        for (int step = 0; step < TO_SLEEP; step++) {
            sim_step(s.sim);
            sim_walk(s.sim, &walker, (float[]){9, 0, 0}, false);
        }
        assert_near(walker.feet[0], 9.8 - SIM_WALKER_RADIUS, 0.05);
    }
}

TEST(a_falling_tree_comes_to_rest_against_its_neighbour_which_goes_dormant_under_it)
{
    g_auto(scene) s = lone_tree(100);
    const uint32_t pole = add_box(&s, EPI_NONE, "Pole", "dynamic", (vec){9, 2.55, 0}, (vec){0.3, 5, 0.3});
    start(&s);
    act(&s, "'do': 'push', 'body': %u, 'impulse': [100, 0, 0], 'at': [9, 5, 0]",
        epi_level_node_at(s.level, pole)->body);
    run(&s, 3 * TO_SLEEP);
    const sim_body_info leaning = body_named(&s, "Pole");
    assert_true(leaning.asleep && uprightness(leaning) > 0.9 && uprightness(leaning) < 0.999);
    assert_int_equal(dormant(&s), 1);
    act(&s, "'do': 'push', 'body': 'Pole', 'impulse': [50, 0, 0]");
    run(&s, TO_SLEEP);
    assert_near(uprightness(body_named(&s, "Pole")), uprightness(leaning), 0.02);
}

TEST(a_palm_goes_dormant_as_its_frond_has_sagged_and_wakes_so)
{
    g_auto(scene) s = new_scene();
    plant(&s, add_palm(&s), EPI_NONE, (epi_instance[]){standing_at(0, 0, 0, 1.2f)}, 1);
    start(&s);
    act(&s, "'do': 'push', 'body': 'Frond', 'impulse': [0, -5, 0]");
    while (!body_named(&s, "Frond").asleep)
        run(&s, 1);
    const double sagged = body_named(&s, "Frond").center[1];
    assert_true(sagged < 1.2 * 4.9 - 0.05 && sagged > 1.2 * 4.9 - 0.3);
    g_autoptr(GArray) before = all_decor(&s);
    run(&s, TO_SLEEP);
    assert_int_equal(dormant(&s) + sim_read_stats(s.sim).joints + sim_read_stats(s.sim).bodies, 1);
    assert_looks_as(&s, before);
    sim_hit hit;
    assert_true(sim_cast_ray(s.sim, (double[]){1.2 * 1.7, 9, 0}, (float[]){0, -1, 0}, 99, &hit));
    assert_near(hit.point[1], sagged + 0.03, 0.02);
    assert_looks_as(&s, before);
}

TEST(idle_copies_make_room_so_that_any_tree_can_be_felled_in_a_small_budget)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    plant_grid(&s, add_tree(&s), 8);
    s.options = (sim_options){.broadphase = SIM_SWEEP16, .max_bodies = 6};
    start(&s);
    for (int i = 0; i < 64; i++) {
        const int x = 4 * (i / 8), z = 4 * (i % 8);
        act(&s, "'do': 'shoot', 'from': [%d, 2, %g], 'direction': [0, 0, 1], 'impulse': %d", x, z - 1.0,
            i == 63 ? 300 : 1);
        run(&s, 1);
    }
    assert_true(has_body(&s, "Trunk/1"));
    assert_null(sim_take_warning(s.sim));
}

TEST(a_full_budget_stops_shots_and_is_reported_once)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    plant_grid(&s, add_tree(&s), 3);
    s.options.max_bodies = 1;
    start(&s);
    for (int i = 0; i < 6; i++) {
        sim_hit hit;
        assert_true(sim_shoot(s.sim, (double[]){4.0 * (i % 3), 2, -5}, (float[]){0, 0, 1}, 300, &hit));
        assert_true(hit.body == SIM_NO_BODY && hit.point[2] < 0);
    }
    const char *warning = sim_take_warning(s.sim);
    require(warning);
    assert_non_null(strstr(warning, "3 copies were left dormant in all; raise --max-bodies"));
    assert_null(sim_take_warning(s.sim));
    assert_int_equal(dormant(&s), 9);
}

TEST(a_blast_larger_than_the_budget_fells_the_nearest)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    plant_grid(&s, add_tree(&s), 20);
    s.options.max_bodies = 9;
    start(&s);
    act(&s, "'do': 'blast', 'at': [42, 1, 42], 'radius': 500, 'impulse': 1000");
    assert_int_equal(sim_read_stats(s.sim).breaks, 4);
    const char *warning = sim_take_warning(s.sim);
    assert_true(warning && strstr(warning, "396 copies were left dormant"));
    sim_body_info body;
    for (sim_id id = 1; id < sim_id_limit(s.sim); id++)
        assert_true(!sim_read_body(s.sim, id, &body) || hypot(body.center[0] - 42, body.center[2] - 42) < 3);
}

TEST(a_copy_that_nothing_holds_is_ordinary_bodies_and_counts_against_the_budget)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    epi_instance crates[] = {standing_at(0, 0, 0, 1), standing_at(5, 0, 0, 1)};
    crates[0].translation[1] = crates[1].translation[1] = 3;
    plant(&s, add_box(&s, EPI_NONE, "Crate", "dynamic", (vec){0}, (vec){1, 1, 1}), EPI_NONE, crates, 2);
    start(&s);
    run(&s, 2 * TO_SLEEP);
    assert_int_equal(sim_read_stats(s.sim).bodies, 3);
    assert_near(body_named(&s, "Crate").center[1], 0.5, 0.02);
    epi_error error;
    assert_null(sim_create(s.level, &(sim_options){.max_bodies = 2}, &error));
    assert_non_null(strstr(error.message, "3 bodies"));
}

TEST(a_dormant_tree_falls_when_the_ledge_under_it_goes)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t ledge = add_box(&s, EPI_NONE, "Ledge", "static", (vec){0, 2, 0}, (vec){3, 4, 3});
    CHOOSE(&s, ledge, BREAK, "vanish");
    epi_instance tree = standing_at(0, 0, 0, 1);
    tree.translation[1] = 2;
    plant(&s, add_tree(&s), ledge, &tree, 1);
    start(&s);
    act(&s, "'do': 'break', 'body': 'Ledge'");
    run(&s, TO_SLEEP);
    assert_true(body_named(&s, "Trunk").center[1] < 3.1);
}

TEST(felling_a_tree_on_wide_breakable_ground_wakes_no_other)
{
    g_auto(scene) s = new_scene();
    CHOOSE(&s, add_box(&s, EPI_NONE, "Island", "static", (vec){20, -0.5, 20}, (vec){50, 1, 50}), BREAK, "shatter");
    plant_grid(&s, add_tree(&s), 10);
    start(&s);
    act(&s, "'do': 'shoot', 'from': [0, 2, 1], 'direction': [0, 0, -1], 'impulse': 300");
    assert_true(has_body(&s, "Trunk/1"));
    assert_int_equal(dormant(&s), 99);
}

TEST(a_wood_falls_with_the_wide_ground_under_it_when_its_pillar_goes)
{
    g_auto(scene) s = new_scene();
    add_box(&s, EPI_NONE, "Floor", "static", (vec){0, -5.5, 0}, (vec){90, 1, 90});
    CHOOSE(&s, add_box(&s, EPI_NONE, "Pillar", "static", (vec){2, -3, 2}, (vec){1, 4, 1}), BREAK, "vanish");
    CHOOSE(&s, add_box(&s, EPI_NONE, "Island", "static", (vec){4, -0.5, 4}, (vec){30, 1, 30}), BREAK, "shatter");
    plant_grid(&s, add_tree(&s), 3);
    start(&s);
    act(&s, "'do': 'break', 'body': 'Pillar'");
    uint32_t falling = 0;
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s.sim); id++)
        falling += sim_read_body(s.sim, id, &body) && body.motion == EPI_MOTION_DYNAMIC;
    assert_int_equal(falling, 1 + 9);
}

// Two slabs of ground, 4 m wide and `apart` from each other along X, with their tops at y = 0.
static void lay_tiles(scene *s, double apart)
{
    const uint32_t tile =
        add_mesh(s, EPI_NONE, "Tile", "static", (vec){0}, box_between((vec){-2, -1, -2}, (vec){2, 0, 2}));
    plant(s, tile, EPI_NONE, (epi_instance[]){standing_at(0, 0, 0, 1), standing_at(apart, 0, 0, 1)}, 2);
}

TEST(dormant_ground_holds_up_a_beam_of_any_length_by_its_other_post)
{
    static const double LENGTHS[] = {5, 40};
    for (size_t i = 0; i < G_N_ELEMENTS(LENGTHS); i++) {
        g_auto(scene) s = new_scene();
        const double length = LENGTHS[i];
        lay_tiles(&s, length);
        CHOOSE(&s, add_box(&s, EPI_NONE, "Near", "static", (vec){0, 1, 0}, (vec){0.4, 2, 0.4}), BREAK, "vanish");
        CHOOSE(&s, add_box(&s, EPI_NONE, "Far", "static", (vec){length, 1, 0}, (vec){0.4, 2, 0.4}), BREAK, "vanish");
        CHOOSE(&s, add_box(&s, EPI_NONE, "Beam", "static", (vec){length / 2, 2.2, 0}, (vec){length + 0.4, 0.4, 0.4}),
               BREAK, "cut");
        start(&s);
        act(&s, "'do': 'break', 'body': 'Near'");
        assert_int_equal(body_named(&s, "Beam").motion, EPI_MOTION_STATIC);
        act(&s, "'do': 'break', 'body': 'Far'");
        assert_int_equal(body_named(&s, "Beam").motion, EPI_MOTION_DYNAMIC);
    }
}

TEST(a_post_that_is_chipped_off_dormant_ground_falls)
{
    g_auto(scene) s = new_scene();
    lay_tiles(&s, 9);
    CHOOSE(&s, add_box(&s, EPI_NONE, "Post", "static", (vec){0, 3, 0}, (vec){0.3, 6, 0.3}), BREAK, "chip");
    start(&s);
    act(&s, "'do': 'shoot', 'from': [-5, 2.5, 0], 'direction': [1, 0, 0], 'impulse': 200");
    uint32_t standing = 0;
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s.sim); id++)
        if (sim_read_body(s.sim, id, &body) && g_str_has_prefix(body.name, "Post") && body.motion == EPI_MOTION_STATIC)
            standing += body.center[1] < 2.5 ? 1 : 100;
    assert_int_equal(standing, 1);
}

TEST(a_copy_that_is_held_stays_awake_however_still_it_is)
{
    g_auto(scene) s = new_scene();
    plant(&s, add_palm(&s), EPI_NONE, (epi_instance[]){standing_at(0, 0, 0, 1)}, 1);
    start(&s);
    sim_hit hit;
    require(sim_cast_ray(s.sim, (double[]){1.7, 9, 0}, (float[]){0, -1, 0}, 99, &hit));
    assert_true(sim_grab(s.sim, hit.body, hit.point));
    run(&s, 2 * TO_SLEEP);
    assert_int_equal(dormant(&s), 0);
    sim_release(s.sim);
    run(&s, 3 * TO_SLEEP);
    assert_int_equal(dormant(&s), 1);
}

TEST(authored_pieces_appear_where_the_copy_is)
{
    g_auto(scene) s = new_scene();
    const uint32_t pot = add_box(&s, EPI_NONE, "Pot", "static", (vec){0}, (vec){1, 1, 1});
    CHOOSE(&s, pot, BREAK, "pieces");
    SET(&s, add_box(&s, pot, "Shard", "dynamic", (vec){0.25, 0, 0}, (vec){0.5, 1, 1}), PIECE, 1);
    plant(&s, pot, EPI_NONE, (epi_instance[]){standing_at(7, 0, G_PI, 2)}, 1);
    start(&s);
    act(&s, "'do': 'break', 'body': 'Wood'");
    assert_near(body_named(&s, "Shard").center[0], 6.5, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rooted_copy_is_decor_and_takes_no_body),
        cmocka_unit_test(waking_and_resting_change_nothing_that_is_drawn),
        cmocka_unit_test(a_woken_copy_has_the_size_and_mass_of_its_scale_however_it_is_stretched),
        cmocka_unit_test(a_shot_wakes_only_the_tree_that_it_hits_and_the_crown_falls_with_the_top),
        cmocka_unit_test(no_ball_is_fast_enough_to_pass_through_whatever_the_budget),
        cmocka_unit_test(the_player_walks_into_a_dormant_tree_whatever_the_budget),
        cmocka_unit_test(a_falling_tree_comes_to_rest_against_its_neighbour_which_goes_dormant_under_it),
        cmocka_unit_test(a_palm_goes_dormant_as_its_frond_has_sagged_and_wakes_so),
        cmocka_unit_test(idle_copies_make_room_so_that_any_tree_can_be_felled_in_a_small_budget),
        cmocka_unit_test(a_full_budget_stops_shots_and_is_reported_once),
        cmocka_unit_test(a_blast_larger_than_the_budget_fells_the_nearest),
        cmocka_unit_test(a_copy_that_nothing_holds_is_ordinary_bodies_and_counts_against_the_budget),
        cmocka_unit_test(a_dormant_tree_falls_when_the_ledge_under_it_goes),
        cmocka_unit_test(felling_a_tree_on_wide_breakable_ground_wakes_no_other),
        cmocka_unit_test(a_wood_falls_with_the_wide_ground_under_it_when_its_pillar_goes),
        cmocka_unit_test(dormant_ground_holds_up_a_beam_of_any_length_by_its_other_post),
        cmocka_unit_test(a_post_that_is_chipped_off_dormant_ground_falls),
        cmocka_unit_test(a_copy_that_is_held_stays_awake_however_still_it_is),
        cmocka_unit_test(authored_pieces_appear_where_the_copy_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
