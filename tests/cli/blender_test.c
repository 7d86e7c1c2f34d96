// A level made in Blender with no physics exporter. Skipped where Blender is not installed.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

static const char *export_grove(void)
{
    static const char *path;
    g_autofree char *blender = g_find_program_in_path("blender");
    if (!blender) {
        print_message("Blender is not installed\n");
        skip();
    }
    if (!path) {
        path = scratch_path("grove.glb");
        // Debian's Blender takes the first Python on the path for its own.
        g_auto(test_run) run =
            RUN("env", "PATH=/usr/bin:/bin", blender, "--background", "--factory-startup", "--python-exit-code", "1",
                "--python", source_path("tests/cli/blender_scene.py"), "--", path);
        assert_exit(run, 0);
    }
    return path;
}

static const json_t *find(const json_t *state, const char *list, const char *name)
{
    const json_t *items = json_object_get(state, list);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (g_strcmp0(json_string_value(json_object_get(json_array_get(items, i), "name")), name) == 0)
            return json_array_get(items, i);
    fail_msg("%s has no \"%s\"", list, name);
    return NULL;
}

static void assert_rides(const json_t *state, const char *decor, const char *body)
{
    assert_true(json_equal(json_object_get(find(state, "decor", decor), "body"),
                           json_object_get(find(state, "bodies", body), "id")));
}

static double height_of(const json_t *state, const char *decor)
{
    return json_number_value(json_array_get(json_object_get(find(state, "decor", decor), "matrix"), 13));
}

TEST(the_export_loads_without_a_warning)
{
    g_auto(test_run) check = EPIPHYTE("check", export_grove(), "--json");
    assert_exit(check, 0);
    assert_int_equal(json_integer_value(json_object_get(check.json, "bodies")), 7);
    assert_int_equal(json_integer_value(json_object_get(check.json, "joints")), 4);
    assert_int_equal(json_integer_value(json_object_get(check.json, "decor")), 6);
    assert_near(json_number_value(json_object_get(check.json, "cover")), 4 * 1600 * 0.5, 120);
    assert_string_equal(check.err, "");
}

TEST(springy_leaves_hold_their_berries_up)
{
    g_auto(test_run) sim = EPIPHYTE("sim", export_grove(), "--json");
    assert_exit(sim, 0);
    for (int i = 0; i < 4; i++) {
        g_autofree char *berry = g_strdup_printf("Berry.%d", i), *leaf = g_strdup_printf("Leaf.%d", i);
        assert_rides(sim.json, berry, leaf);
        assert_near(4.85 - height_of(sim.json, berry), 1.8 * 0.07, 0.03);
        assert_true(json_is_true(json_object_get(find(sim.json, "bodies", leaf), "asleep")));
    }
}

TEST(a_shot_tree_takes_its_crown_down_and_leaves_its_moss)
{
    const char *script = scratch_file(
        "shot.json",
        "[{\"step\": 0, \"do\": \"shoot\", \"from\": [8, 1.5, 9], \"direction\": [0, 0, -1], \"impulse\": 300}]");
    g_auto(test_run) sim = EPIPHYTE("sim", export_grove(), "--script", script, "--json");
    assert_exit(sim, 0);
    assert_rides(sim.json, "Crown", "Tree/1");
    assert_rides(sim.json, "Lamp", "Tree/1");
    assert_rides(sim.json, "Moss", "Tree/0");
    assert_true(height_of(sim.json, "Lamp") < 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_export_loads_without_a_warning),
        cmocka_unit_test(springy_leaves_hold_their_berries_up),
        cmocka_unit_test(a_shot_tree_takes_its_crown_down_and_leaves_its_moss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
