// `epiphyte sim`: its JSON, its messages and its exit status.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#define TREE source_path("tests/levels/tree.gltf")
#define PALM source_path("tests/levels/palm.gltf")
#define PLANK source_path("tests/levels/plank.gltf")

static void assert_item(const test_run *run, const char *list, size_t index, const char *fields)
{
    g_autofree char *text = g_strdelimit(g_strdup(fields), "'", '"');
    json_auto_t *expected = json_loads(text, 0, NULL);
    const json_t *item = json_array_get(json_object_get(run->json, list), index), *value;
    const char *key;
    require(expected);
    json_object_foreach(expected, key, value)
    {
        if (!json_equal(value, json_object_get(item, key)))
            fail_msg("%s %zu has another %s:\n%s", list, index, key, run->out);
    }
}

TEST(step_zero_shows_the_level_and_the_actions_of_step_zero)
{
    g_auto(test_run) run =
        EPIPHYTE("sim", TREE, "--script", source_path("tests/levels/tree.json"), "--steps", "0", "--json");
    assert_exit(run, 0);
    assert_contains(run.err, "1 of its actions");
    assert_item(&run, "bodies", 1, "{'id': 2, 'name': 'Trunk/0', 'node': 1, 'type': 'static'}");
    assert_item(&run, "bodies", 2,
                "{'id': 3, 'type': 'dynamic', 'asleep': false, 'position': [0, 0, 0], 'rotation': [0, 0, 0, 1]}");
    assert_item(
        &run, "decor", 0,
        "{'name': 'Crown', 'node': 2, 'instance': 0, 'body': 3, 'matrix': [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]}");
    assert_item(&run, "events", 0, "{'step': 0, 'type': 'broke', 'body': 1, 'pieces': [2, 3]}");
    assert_int_equal(json_array_size(json_object_get(run.json, "decor")), 10);
    assert_int_equal(json_array_size(json_object_get(run.json, "events")), 11);
}

TEST(six_hundred_steps_are_the_default_and_orphans_are_reported)
{
    g_auto(test_run) run = EPIPHYTE("sim", PLANK, "--script", source_path("tests/levels/plank.json"), "--json");
    assert_exit(run, 0);
    assert_int_equal(json_integer_value(json_object_get(run.json, "step")), 600);
    assert_contains(run.out, "{\"step\": 0, \"type\": \"orphaned\", \"node\": 4, \"instance\": 2}");
    g_auto(test_run) plain = EPIPHYTE("sim", PLANK, "--script", source_path("tests/levels/plank.json"));
    assert_contains(plain.out, "reattached 3 decor and orphaned 1");
}

TEST(the_same_level_and_script_give_the_same_bytes)
{
    const char *demo = scratch_path("demo.glb"), *broadphases[] = {"tree", "sweep16", "sweep32"};
    const char *script = scratch_file(
        "blasts.json", "[{\"step\": 0, \"do\": \"blast\", \"at\": [0, 1, 0], \"radius\": 14, \"impulse\": 600},"
                       " {\"step\": 20, \"do\": \"blast\", \"at\": [3, 1, 2], \"radius\": 6, \"impulse\": 300}]");
    g_auto(test_run) made = EPIPHYTE("demo", "-o", demo, "--decor", "1000");
    assert_exit(made, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(broadphases); i++) {
        g_auto(test_run) first =
            EPIPHYTE("sim", demo, "--script", script, "--steps", "60", "--broadphase", broadphases[i], "--json");
        g_auto(test_run) second =
            EPIPHYTE("sim", demo, "--script", script, "--steps", "60", "--broadphase", broadphases[i], "--json");
        assert_exit(first, 0);
        assert_contains(first.out, "\"broke\"");
        assert_true(g_str_equal(first.out, second.out));
    }
}

TEST(failures_name_their_cause_and_print_no_result)
{
    const char *script = scratch_file("bad.json", "[{\"step\": 5, \"do\": \"break\", \"body\": \"Trunc\"}]");
    const char *cases[][5] = {{"--script", script, "--steps", "9", "bad.json: action 0: no body is named \"Trunc\""},
                              {"--max-bodies", "7", "--steps", "0", "8 bodies, over the budget of 7"},
                              {"--max-bodies", "32768", "--broadphase", "sweep16", "32767"},
                              {"--save", "/no/such/folder.glb", "--steps", "0", "/no/such/folder.glb"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(test_run) run = EPIPHYTE("sim", PALM, cases[i][0], cases[i][1], cases[i][2], cases[i][3], "--json");
        assert_exit(run, 1);
        assert_contains(run.err, cases[i][4]);
        assert_string_equal(run.out, "");
    }
}

TEST(a_break_over_the_budget_is_a_warning)
{
    g_auto(test_run) run =
        EPIPHYTE("sim", PLANK, "--script", source_path("tests/levels/plank.json"), "--max-bodies", "2", "--json");
    assert_exit(run, 0);
    assert_contains(run.err, "\"Plank\" stays whole");
    assert_item(&run, "bodies", 1, "{'name': 'Plank'}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(step_zero_shows_the_level_and_the_actions_of_step_zero),
        cmocka_unit_test(six_hundred_steps_are_the_default_and_orphans_are_reported),
        cmocka_unit_test(the_same_level_and_script_give_the_same_bytes),
        cmocka_unit_test(failures_name_their_cause_and_print_no_result),
        cmocka_unit_test(a_break_over_the_budget_is_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
