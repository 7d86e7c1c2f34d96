// The epi_ keys, as tools write them and as people type them.
#include "level/fixture.h"
#include "level/keys.h"

static void assert_wrong(const char *extras, const char *message)
{
    g_autofree char *members = g_strdup_printf("'nodes':[{'name':'Moss','mesh':0,'extras':{%s}}]", extras);
    epi_error error = {"it loaded"};
    assert_null(try_level(members, &error));
    assert_contains(error.message, message);
}

TEST(values_are_read_as_people_type_them)
{
    g_autoptr(epi_level) level = make_level(
        "'nodes':[{'name':'Crate','mesh':0,'children':[1,2,3,4],'extras':{'EPI_Body ':' "
        "Dynamic\\u00a0','epi_break':'SHATTER',"
        "'epi_cells':5.0,'epi_strength':' 40 '}},"
        "{'name':'Moss','mesh':0,'extras':{'epi_sway':1,'epi_anchor':'[1, 2.5, -3]','epi_surface':0}},"
        "{'name':'Lid','mesh':0,'extras':{'epi_surface':1.0}},{'name':'Note','mesh':0,'extras':{'epi_ignore':'True'}},"
        "{'name':'Leaf','mesh':0,'extras':{'epi_tint':[1,0.2,0,1],'epi_phase':0.25,'epi_rank':0.75}}]");
    const epi_level_body *crate = body_named(level, "Crate");
    assert_true(crate->motion == EPI_MOTION_DYNAMIC && crate->break_mode == EPI_BREAK_SHATTER);
    assert_true(crate->cells == 5 && crate->strength == 40 && crate->surface_count == 2);
    assert_vector(rider_named(level, "Moss")->kind->anchor, 1, 2.5, -3);
    assert_false(epi_level_node_at(level, node_named(level, "Note"))->used);
    assert_int_equal(epi_level_about(level)->warning_count, 0);
    g_auto(scene) in = stage_level(g_steal_pointer(&level));
    assert_vector(decor_named(&in, "Leaf", 0).tint, 255, 51, 0);
    assert_near(decor_named(&in, "Leaf", 0).phase, 0.25, 0);
    assert_near(decor_named(&in, "Leaf", 0).rank, 0.75, 0);
}

TEST(a_wrong_value_is_an_error_that_lists_the_right_ones)
{
    assert_wrong("'epi_orphan':'drop'", "test.gltf: node 0 \"Moss\": epi_orphan is \"drop\"; use delete, stay or fall");
    assert_wrong("'epi_sway':2", "use a number from 0 to 1");
    assert_wrong("'epi_reach':'nan'", "epi_reach is \"nan\"");
    assert_wrong("'epi_cells':2.5", "use a whole number from 2");
    assert_wrong("'epi_surface':2", "use true or false");
    assert_wrong("'epi_anchor':[1,2]", "use three numbers");
}

TEST(a_node_falls_back_on_its_mesh)
{
    g_autoptr(epi_level) level = make_level(
        "'meshes':[{'extras':{'epi_sway':0.5,'epi_reach':2},'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],"
        "'nodes':[{'name':'A','mesh':0,'extras':{'epi_sway':1}}]");
    assert_true(rider_named(level, "A")->kind->sway == 1 && rider_named(level, "A")->kind->reach == 2);
}

TEST(unknown_and_misplaced_keys_warn)
{
    g_autoptr(epi_level) level = make_level(
        "'nodes':[{'mesh':0,'extras':{'epi_swya':1,'epi_strength':5,'epic':1}},{'mesh':0,'extras':{'epi_swya':1}},"
        "{'mesh':0,'extras':{'epi_body':'dynamic','epi_attach':'nearest','epi_wind_strength':1}}]");
    assert_int_equal(warnings_with(level, "\"epi_swya\" is not a known key; use epi_attach, epi_anchor"), 1);
    assert_int_equal(warnings_with(level, "node 0: epi_strength does not apply"), 1);
    assert_int_equal(warnings_with(level, "node 2: epi_attach does not apply"), 1);
    assert_int_equal(warnings_with(level, "it is for the scene"), 1);
    assert_int_equal(epi_level_about(level)->warning_count, 4);
    assert_int_equal(epi_level_warning_at(level, 3)->node, 2);
}

TEST(static_decor_beside_moving_bodies_warns_unless_it_was_meant)
{
    const char *keys[] = {"", "'epi_attach':'nearest'", "'epi_attach':'parent'"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *members = g_strdup_printf("'nodes':[{'children':[1,2]},{'mesh':0,'extras':{%s}},"
                                                   "{'mesh':0,'extras':{'epi_body':'dynamic'}},{'mesh':0}]",
                                                   keys[i]);
        g_autoptr(epi_level) level = make_level(members);
        assert_int_equal(warnings_with(level, "set epi_attach to nearest"), i == 0);
    }
}

TEST(wind_is_a_light_breeze_unless_the_scene_sets_it)
{
    g_autoptr(epi_level) plain = make_level("'nodes':[]");
    assert_near(epi_level_about(plain)->wind->strength, 0.3, 1e-6);
    g_autoptr(epi_level) windy = open_level(source_path("tests/levels/rigs.gltf"));
    assert_vector(epi_level_about(windy)->wind->direction, 0, 0, -1);
    assert_near(epi_level_about(windy)->wind->strength, 0.8, 1e-6);
}

TEST(extras_reach_the_host_as_json)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/rigs.gltf"));
    char text[64];
    assert_int_equal(epi_level_extras(level, node_named(level, "Flag"), text, 5), 23);
    assert_string_equal(text, "{\"ga");
    epi_level_extras(level, node_named(level, "Flag"), text, sizeof text);
    assert_string_equal(text, "{\"game\":{\"team\":\"red\"}}");
    assert_int_equal(epi_level_extras(level, node_named(level, "Spare"), text, sizeof text), 0);
}

TEST(setting_a_key_replaces_every_spelling_of_it)
{
    g_autoptr(epi_level) level = make_level("'nodes':[{'mesh':0,'extras':{'EPI_SWAY':1,' epi_sway':1}}]");
    epi_document *document = epi_level_document(level);
    epi_document_set_number(document, 0, EPI_KEY_SWAY, 0.1);
    json_auto_t *saved = saved_json(document);
    assert_int_equal(json_object_size(json_at(saved, "nodes/0/extras")), 1);
    assert_true(json_real_value(json_at(saved, "nodes/0/extras/epi_sway")) == 0.1);
}

TEST(the_manual_lists_every_key)
{
    g_autofree char *manual = NULL;
    require(g_file_get_contents(source_path("docs/level-format.md"), &manual, NULL, NULL));
    for (epi_key key = 0; key < EPI_KEY_COUNT; key++) {
        g_autofree char *cell = g_strdup_printf("| `%s` |", epi_key_about(key)->name);
        assert_contains(manual, cell);
    }
}

TEST(a_key_on_a_mesh_warns_if_it_applies_to_none_of_its_nodes)
{
    g_autoptr(epi_level) level =
        make_level("'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}],"
                   "'extras':{'epi_sway':1,'epi_mass':2,'epi_stiffness':5}}],"
                   "'nodes':[{'mesh':0},{'mesh':0},{'mesh':0,'extras':{'epi_body':'static'}}]");
    assert_int_equal(warnings_with(level, "mesh 0: epi_stiffness does not apply"), 1);
    assert_int_equal(epi_level_about(level)->warning_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_people_type_them),
        cmocka_unit_test(a_wrong_value_is_an_error_that_lists_the_right_ones),
        cmocka_unit_test(a_node_falls_back_on_its_mesh),
        cmocka_unit_test(unknown_and_misplaced_keys_warn),
        cmocka_unit_test(static_decor_beside_moving_bodies_warns_unless_it_was_meant),
        cmocka_unit_test(wind_is_a_light_breeze_unless_the_scene_sets_it),
        cmocka_unit_test(extras_reach_the_host_as_json),
        cmocka_unit_test(setting_a_key_replaces_every_spelling_of_it),
        cmocka_unit_test(the_manual_lists_every_key),
        cmocka_unit_test(a_key_on_a_mesh_warns_if_it_applies_to_none_of_its_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
