// Trees: colliders that fit them, the loose parts of a cut, and leaves that go with their branches.
#include "mesh/measures.h"
#include "sim/models.h"
#include "sim/save.h"
#include "sim/scene.h"
#include "stage/divide.h"
#include "support/files.h"

#define CUT_AT_4 "'do': 'cut', 'body': 'Tree', 'at': [0, 4, 0], 'normal': [0, 1, 0]"

static uint32_t add_tree(scene *s, epi_mesh *mesh, const char *collider)
{
    add_ground(s);
    const uint32_t tree = add_mesh(s, EPI_NONE, "Tree", "static", (vec){0}, mesh);
    CHOOSE(s, tree, BREAK, "cut");
    CHOOSE(s, tree, COLLIDER, collider);
    return tree;
}

static uint32_t add_crowned_tree(scene *s, const char *collider)
{
    return add_mesh(s, add_tree(s, forked_trunk(), collider), "Crown", NULL, (vec){0}, fork_leaves());
}

// As decor or in its own surface.
static uint32_t leaves_on(const scene *s, const char *name)
{
    g_autoptr(epi_mesh) drawn = drawn_mesh(s, body_named(s, name).id);
    uint32_t triangles = 0;
    for (uint32_t t = 0; t < drawn->index_count / 3; t++)
        triangles += epi_mesh_material(drawn, t)->alpha_cutoff > 0;
    return triangles / 2;
}

static void assert_shared_at_4(const scene *s)
{
    assert_int_equal(leaves_on(s, "Tree/0"), LEAVES_ON_A_PRONG);
    assert_int_equal(leaves_on(s, "Tree/1"), LEAVES_ON_A_PRONG / 2);
    assert_int_equal(leaves_on(s, "Tree/2"), LEAVES_ON_A_PRONG / 2);
}

static bool is_hit_at(const scene *s, double x, double y)
{
    sim_hit hit;
    return sim_cast_ray(s->sim, (double[3]){x, y, 9}, (float[3]){0, 0, -1}, 20, &hit);
}

TEST(fit_follows_the_limbs_and_leaves_the_foliage_out)
{
    g_auto(scene) s = new_scene();
    add_tree(&s, forked_tree(), "fit");
    start(&s);
    assert_true(is_hit_at(&s, 0, 1) && is_hit_at(&s, 0.5, 2) && is_hit_at(&s, -1, 4) && is_hit_at(&s, 1, 4.9));
    assert_false(is_hit_at(&s, 0.5, 1) || is_hit_at(&s, 0.5, 3) || is_hit_at(&s, 0, 4.5) || is_hit_at(&s, 1.3, 4.02));
    assert_near(body_named(&s, "Tree").mass, 600 * 0.04 * (2 + 2.1 + 3 + 3), 10);
}

TEST(fit_takes_in_a_green_bush_and_not_just_its_berries)
{
    static const epi_material green = {.color = {0.1f, 0.4f, 0.1f, 1}};
    g_auto(scene) s = new_scene();
    epi_mesh *bush = epi_mesh_sphere(1, 12, &green);
    for (int side = -1; side < 2; side += 2)
        bush = joined(bush, box_between((vec){side - 0.12, 0, 0}, (vec){side + 0.12, 0.24, 0.24}));
    add_tree(&s, bush, "fit");
    start(&s);
    assert_true(is_hit_at(&s, 0, 0.5));
}

TEST(each_prong_of_a_fork_is_a_body_and_takes_its_own_leaves)
{
    const char *colliders[] = {"fit", "mesh", "hull"};
    for (int i = 0; i < 6; i++) {
        g_auto(scene) s = new_scene();
        if (i % 2)
            add_crowned_tree(&s, colliders[i / 2]);
        else
            add_tree(&s, forked_tree(), colliders[i / 2]);
        start(&s);
        act(&s, CUT_AT_4);
        assert_int_equal(sim_read_stats(s.sim).bodies, 4);
        assert_int_equal(body_named(&s, "Tree/0").motion, EPI_MOTION_STATIC);
        assert_int_equal(body_named(&s, "Tree/2").motion, EPI_MOTION_DYNAMIC);
        assert_near(fabs(body_named(&s, "Tree/1").center[0] - body_named(&s, "Tree/2").center[0]), 2, 0.01);
        assert_shared_at_4(&s);
    }
}

TEST(a_crumb_stays_with_its_neighbour)
{
    g_auto(scene) s = new_scene();
    add_tree(&s, joined(forked_trunk(), box_between((vec){-0.02, 2, -0.02}, (vec){0.02, 4.03, 0.02})), "fit");
    start(&s);
    const double whole = surface_volume(&s, 1);
    act(&s, CUT_AT_4);
    assert_int_equal(sim_read_stats(s.sim).bodies, 4);
    assert_near(surface_volume(&s, body_named(&s, "Tree/0").id), whole - 2 * 0.04, 1e-5);
}

TEST(shares_look_as_the_crown_did_and_its_fruit_goes_with_them)
{
    g_auto(scene) s = new_scene();
    const uint32_t crown = add_crowned_tree(&s, "fit");
    SET(&s, crown, SWAY, 0.5);
    add_tuft(&s, crown, "High", (vec){1.2, 4.8, 0});
    add_tuft(&s, crown, "Low", (vec){1.2, 3.2, 0});
    start(&s);
    const epi_decor_desc whole = decor_named(&s, "Crown", 0);
    epi_kind_desc before, after;
    epi_read_kind(sim_world(s.sim), whole.kind, &before, sizeof before);
    act(&s, CUT_AT_4);
    g_autoptr(GArray) shares = epi_stage_list_shares(sim_stage(s.sim));
    assert_int_equal(shares->len, 3);
    for (guint i = 0; i < shares->len; i++) {
        const epi_decor_desc *share = &g_array_index(shares, epi_decor_desc, i);
        epi_read_kind(sim_world(s.sim), share->kind, &after, sizeof after);
        assert_near(vec_distance(vec_of(share->transform.position), vec_of(whole.transform.position)), 0, 1e-6);
        assert_true(share->phase == whole.phase && share->rank == whole.rank && after.sway == before.sway);
        assert_memory_equal(after.anchor, before.anchor, sizeof before.anchor);
    }
    assert_string_equal(carrier_of(&s, "Crown", 0), "Tree/0");
    assert_string_equal(carrier_of(&s, "Low", 0), "Tree/0");
    assert_near(body_named(&s, carrier_of(&s, "High", 0)).center[1], 4.5, 0.01);
}

TEST(a_crown_stays_whole_if_the_cut_misses_it_or_its_key_says_so)
{
    for (int forbidden = 0; forbidden < 2; forbidden++) {
        g_auto(scene) s = new_scene();
        const uint32_t crown = add_crowned_tree(&s, "fit");
        if (forbidden)
            SET(&s, crown, DIVIDE, 0);
        start(&s);
        const epi_kind kind = decor_named(&s, "Crown", 0).kind;
        act(&s, "'do': 'cut', 'body': 'Tree', 'at': [0, %d, 0], 'normal': [0, 1, 0]", forbidden ? 4 : 1);
        assert_true(EPI_SAME(decor_named(&s, "Crown", 0).kind, kind));
        assert_int_equal(leaves_on(&s, carrier_of(&s, "Crown", 0)), 2 * LEAVES_ON_A_PRONG);
    }
}

TEST(a_save_keeps_the_shares_and_they_divide_again)
{
    for (int is_decor = 0; is_decor < 2; is_decor++) {
        g_auto(scene) s = new_scene();
        if (is_decor)
            add_crowned_tree(&s, "fit");
        else
            add_tree(&s, forked_tree(), "fit");
        start(&s);
        act(&s, CUT_AT_4);
        epi_error error;
        require(sim_save(s.sim, scratch_path("felled.glb"), &error));
        g_auto(scene) saved = open_scene(scratch_path("felled.glb"));
        start(&saved);
        assert_shared_at_4(&saved);
        act(&saved, "'do': 'cut', 'body': 'Tree/1', 'at': [0, 4.5, 0], 'normal': [0, 1, 0]");
        assert_int_equal(leaves_on(&saved, "Tree/1/0"), LEAVES_ON_A_PRONG / 4);
        assert_int_equal(leaves_on(&saved, "Tree/1/1"), LEAVES_ON_A_PRONG / 4);
    }
}

static epi_body add_own_box(epi_world *world, float y, float half_height)
{
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_BOX;
    part.position[1] = y;
    vec_store_floats((vec){1.1, half_height, 0.1}, part.half_extents);
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    epi_body body;
    require(epi_add_shape(world, &part, 1, &desc.shape) == EPI_OK && epi_add_body(world, &desc, &body) == EPI_OK);
    return body;
}

TEST(a_host_with_its_own_physics_divides_a_crown)
{
    g_auto(scene) s = new_scene();
    add_crowned_tree(&s, "fit");
    start(&s);
    epi_world *world;
    epi_error error;
    require(epi_create_world(NULL, &world) == EPI_OK);
    epi_stage *stage = epi_create_stage(s.level, world, &error);
    const epi_body tree = epi_stage_body(stage, 1),
                   halves[2] = {add_own_box(world, 2, 2), add_own_box(world, 4.5f, 0.5f)};
    assert_false(epi_stage_divide(stage, tree, &tree, 1, &error));
    assert_true(epi_stage_divide(stage, tree, halves, 2, &error));
    assert_int_equal(epi_break_body(world, tree, halves, 2), EPI_OK);
    g_autoptr(GArray) shares = epi_stage_list_shares(stage);
    assert_int_equal(shares->len, 2);
    for (guint i = 0; i < shares->len; i++) {
        const epi_decor_desc *share = &g_array_index(shares, epi_decor_desc, i);
        const epi_mesh *mesh = epi_stage_kind_at(stage, share->kind.index)->model->lods[0];
        assert_int_equal(mesh->index_count, 6 * LEAVES_ON_A_PRONG);
        assert_true(EPI_SAME(share->body, halves[mesh->min[1] > 4]));
    }
    epi_destroy_stage(stage);
    epi_destroy_world(world);
}

TEST(a_grove_in_one_mesh_is_cut_level_though_it_is_wider_than_tall)
{
    g_auto(scene) s = new_scene();
    epi_mesh *grove = box_between((vec){0}, (vec){0.01, 0.01, 0.01});
    for (int x = -2; x <= 2; x += 2)
        grove = joined(joined(grove, moved(box_of(0.1f, 0.6f, 0.1f), (float)x, 0.6f, 0)),
                       moved(epi_mesh_cylinder(0.9f, 0, 1.5f, 8, NULL), (float)x, 2.5f, 0));
    add_tree(&s, grove, "fit");
    start(&s);
    act(&s, "'do': 'shoot', 'from': [2, 0.5, 9], 'direction': [0, 0, -1], 'impulse': 300");
    run(&s, 240);
    assert_true(uprightness(body_named(&s, "Tree/1")) < 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fit_follows_the_limbs_and_leaves_the_foliage_out),
        cmocka_unit_test(fit_takes_in_a_green_bush_and_not_just_its_berries),
        cmocka_unit_test(each_prong_of_a_fork_is_a_body_and_takes_its_own_leaves),
        cmocka_unit_test(a_crumb_stays_with_its_neighbour),
        cmocka_unit_test(shares_look_as_the_crown_did_and_its_fruit_goes_with_them),
        cmocka_unit_test(a_crown_stays_whole_if_the_cut_misses_it_or_its_key_says_so),
        cmocka_unit_test(a_save_keeps_the_shares_and_they_divide_again),
        cmocka_unit_test(a_host_with_its_own_physics_divides_a_crown),
        cmocka_unit_test(a_grove_in_one_mesh_is_cut_level_though_it_is_wider_than_tall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
