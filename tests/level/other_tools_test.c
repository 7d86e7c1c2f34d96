// Levels as optimisers and other engines write them.
#include "level/fixture.h"
#include "level/keys.h"

#define OMI(members) "'extensions':{'OMI_physics_body':{" members "}}"

static epi_level_role role_of(const epi_level *level, uint32_t node)
{
    return epi_level_rider_at(level, epi_level_node_at(level, node)->rider)->role;
}

TEST(a_body_with_no_collider_adopts_the_child_that_an_optimiser_made)
{
    g_autoptr(epi_level) level =
        make_level("'nodes':[{'name':'Crate','children':[1,2,3],'extras':{'epi_body':'dynamic'}},"
                   "{'name':'Label','mesh':0},{'mesh':0,'scale':[2,2,2]},"
                   "{'mesh':0,'extras':{'epi_sway':1}}]");
    assert_int_equal(role_of(level, 1), EPI_ROLE_DECOR);
    assert_int_equal(role_of(level, 2), EPI_ROLE_SURFACE);
    assert_int_equal(role_of(level, 3), EPI_ROLE_DECOR);
    assert_near(body_named(level, "Crate")->mass, 8 * 600, 0.1);
    assert_int_equal(epi_level_about(level)->warning_count, 0);
}

TEST(a_body_with_a_collider_adopts_a_child_only_to_have_something_to_cut)
{
    const char *modes[] = {"cut", "shatter", "vanish", "none"};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autofree char *text = g_strdup_printf("'nodes':[{'children':[1],'extras':{'epi_break':'%s'},%s},"
                                                "{'name':'Look','mesh':0}],%s",
                                                modes[i], KHR(SHAPE(0)), SHAPES("{'type':'box'}"));
        g_autoptr(epi_level) level = make_level(text);
        assert_int_equal(role_of(level, 1), i < 2 ? EPI_ROLE_SURFACE : EPI_ROLE_DECOR);
        assert_int_equal(epi_level_about(level)->collider_count, 1);
    }
}

TEST(a_body_that_has_a_surface_adopts_nothing_and_one_with_nothing_to_cut_warns)
{
    g_autoptr(epi_level) level = make_level("'nodes':[{'children':[1,2],'extras':{'epi_break':'cut'}},"
                                            "{'mesh':0,'extras':{'epi_surface':true}},{'mesh':0}]");
    assert_int_equal(role_of(level, 2), EPI_ROLE_DECOR);
    g_autoptr(epi_level) bare =
        make_level("'nodes':[{'extras':{'epi_break':'cut'}," KHR(SHAPE(0)) "}]," SHAPES("{'type':'box'}"));
    assert_int_equal(warnings_with(bare, "no surface to cut"), 1);
}

TEST(keys_and_a_name_pass_to_a_plain_child_and_mean_the_same_once_spelt_out)
{
    g_autoptr(epi_level) level =
        make_level("'nodes':[{'name':'Moss','children':[1],'extras':{'epi_sway':0.5,'epi_anchor':[1,0,0]}},"
                   "{'mesh':0,'translation':[0,1,0],'scale':[4,4,4]}]");
    epi_level_spell_out(level);
    g_autoptr(epi_level) again = reloaded(epi_level_document(level));
    const epi_level *levels[] = {level, again};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        const epi_level_rider *moss = epi_level_rider_at(levels[i], 0);
        assert_string_equal(epi_level_node_at(levels[i], moss->node)->name, "Moss");
        assert_near(moss->kind->sway, 0.5, 0);
        assert_vector(moss->kind->anchor, 0.25, -0.25, 0);
        assert_int_equal(epi_level_about(levels[i])->warning_count, 0);
    }
}

TEST(an_omi_body_is_dynamic_unless_it_says_otherwise_and_godots_velocity_is_in_the_world)
{
    const char *tools[] = {"Godot Engine v4.3", "another"};
    for (int i = 0; i < 2; i++) {
        g_autofree char *text = g_strdup_printf("'asset':{'version':'2.0','generator':'%s'},"
                                                "'nodes':[{'name':'Cart','rotation':[0,1,0,0],%s}]",
                                                tools[i], OMI("'motion':{'linearVelocity':[1,0,0]}"));
        g_autoptr(epi_level) level = make_level(text);
        assert_int_equal(body_named(level, "Cart")->motion, EPI_MOTION_DYNAMIC);
        assert_vector(body_named(level, "Cart")->velocity, i == 0 ? 1 : -1, 0, 0);
    }
}

TEST(a_double_sided_plane_is_a_sheet_and_not_a_half_space)
{
    g_autoptr(epi_level) level =
        make_level("'nodes':[{" KHR(SHAPE(0)) "}]," SHAPES("{'type':'plane','plane':{'doubleSided':true}}"));
    const epi_part *part = epi_level_collider_at(level, 0)->part;
    assert_int_equal(part->type, EPI_PART_MESH);
    for (uint32_t i = 0; i < part->point_count; i++)
        assert_near(part->points[3 * i + 1], 0, 0.01);
}

TEST(what_is_lost_or_cannot_be_decoded_is_a_warning)
{
    const char *cases[][2] = {
        {"'extensionsRequired':['KHR_texture_basisu'],'nodes':[{'mesh':0}]", "KHR_texture_basisu textures"},
        {"'asset':{'version':'2.0','generator':'gltfpack 1.3'},'nodes':[{'mesh':0,'extras':{'epi_break':'cut'}}]",
         "drops physics extensions"},
        {"'asset':{'version':'2.0','generator':'glTF-Transform "
         "v4'},'nodes':[{'children':[1,2],'extras':{'epi_body':'dynamic'}},"
         "{'mesh':0},{'mesh':0,'extras':{'epi_collider':'box'}}]",
         "may be its body's own mesh"},
        {"'nodes':[{'children':[1],'extras':{'epi_collider':'box'}},{'mesh':0}]", "epi_collider does not apply"},
        {"'nodes':[{'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}]", "but no mesh"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(epi_level) level = make_level(cases[i][0]);
        assert_int_equal(warnings_with(level, cases[i][1]), 1);
    }
}

TEST(a_refusal_names_the_option_that_cures_it)
{
    const char *cases[][2] = {{"'asset':{'version':'2.1','minVersion':'2.1'}", "minVersion"},
                              {"'extensionsRequired':['KHR_meshopt_compression']", "gltfpack -cc"},
                              {"'nodes':[{'mesh':0,'extras':{'epi_body':'dynamic'},"
                               "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}]",
                               "GPU Instances"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        epi_error error;
        assert_null(try_level(cases[i][0], &error));
        assert_contains(error.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_body_with_no_collider_adopts_the_child_that_an_optimiser_made),
        cmocka_unit_test(a_body_with_a_collider_adopts_a_child_only_to_have_something_to_cut),
        cmocka_unit_test(a_body_that_has_a_surface_adopts_nothing_and_one_with_nothing_to_cut_warns),
        cmocka_unit_test(keys_and_a_name_pass_to_a_plain_child_and_mean_the_same_once_spelt_out),
        cmocka_unit_test(an_omi_body_is_dynamic_unless_it_says_otherwise_and_godots_velocity_is_in_the_world),
        cmocka_unit_test(a_double_sided_plane_is_a_sheet_and_not_a_half_space),
        cmocka_unit_test(what_is_lost_or_cannot_be_decoded_is_a_warning),
        cmocka_unit_test(a_refusal_names_the_option_that_cures_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
