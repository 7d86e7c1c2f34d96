// Prefabs on the command line: made by hand, and by `scatter`.
#include "support/test.h"

#include "support/files.h"
#include "support/picture.h"
#include "support/program.h"

#include <stdbool.h>

#define WOOD source_path("tests/levels/wood.gltf")

// A level with the meshes of that one, which are cubes a metre wide about their origins. `nodes` has ' for ".
static const char *write_level(const char *name, const char *roots, const char *nodes)
{
    json_auto_t *level = json_load_file(WOOD, 0, NULL);
    g_autofree char *text =
        g_strdelimit(g_strdup_printf("{'scenes': [{'nodes': [%s]}], 'nodes': [%s]}", roots, nodes), "'", '"');
    require(json_object_update_new(level, json_loads(text, 0, NULL)) == 0);
    json_dump_file(level, scratch_path(name), 0);
    return scratch_path(name);
}

#define GROUND                                                                                                 \
    "{'name': 'Ground', 'mesh': 0, 'translation': [0, -0.5, 0], 'scale': [40, 1, 40], 'extras': {'epi_body': " \
    "'static'}}"
#define POST "'mesh': 1, 'extras': {'epi_body': 'static', 'epi_break': 'cut'"

static const char *yard(void)
{
    return write_level("yard.gltf", "0", GROUND);
}

static json_int_t count_of(const char *path, const char *key)
{
    g_auto(test_run) check = EPIPHYTE("check", path, "--json");
    assert_exit(check, 0);
    assert_int_equal(json_array_size(json_object_get(check.json, "warnings")), 0);
    return json_integer_value(json_object_get(check.json, key));
}

static json_t *listed(const char *path, const char *key)
{
    g_auto(test_run) sim = EPIPHYTE("sim", path, "--steps", "0", "--json");
    assert_exit(sim, 0);
    return json_incref(json_object_get(sim.json, key));
}

static double element(const json_t *list, size_t item, size_t index)
{
    return json_number_value(json_array_get(json_object_get(json_array_get(list, item), "matrix"), index));
}

static size_t count_named(const json_t *list, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += g_str_equal(json_string_value(json_object_get(json_array_get(list, i), "name")), name);
    return count;
}

// Scatters on the top of the ground alone.
#define SCATTER(level, output, ...) \
    EPIPHYTE("scatter", level, "--on", "Ground", "--slope", "0,10", "-o", output, __VA_ARGS__)

TEST(a_copy_is_dormant_until_it_is_shot_and_its_parts_then_have_their_names_in_the_prefab)
{
    assert_int_equal(count_of(WOOD, "dormant"), 3);
    assert_int_equal(count_of(WOOD, "bodies"), 1);
    g_auto(test_run) sim = EPIPHYTE("sim", WOOD, "--script", source_path("tests/levels/wood.json"), "--json");
    assert_exit(sim, 0);
    const json_t *dormant = json_object_get(sim.json, "dormant"), *decor = json_object_get(sim.json, "decor");
    assert_true(json_array_size(dormant) == 2 && count_named(dormant, "Near") + count_named(dormant, "Far") == 2);
    assert_near(element(dormant, 1, 14), 15, 0);
    assert_int_equal(count_named(json_object_get(sim.json, "bodies"), "Log"), 1);
    assert_int_equal(count_named(decor, "Crown"), 1);
    assert_near(element(decor, 0, 13), 0.24, 0.02);
}

TEST(a_duplicate_with_epi_copy_is_one_copy_whatever_else_it_kept_and_however_it_names_the_prefab)
{
    const char *level = write_level("duplicates.gltf", "0, 1, 3",
                                    "{'name': 'Post', " POST ", 'epi_prefab': 1}},"
                                    "{'children': [2], " POST ", 'epi_prefab': 1, 'epi_copy': ' post '}}, {" POST "}},"
                                    "{'extras': {'epi_copy': {'name': 'Post', 'type': 'Object'}}}");
    assert_int_equal(count_of(level, "dormant"), 2);
    assert_int_equal(count_of(level, "bodies"), 0);
    assert_int_equal(count_of(level, "triangles"), 24);
}

TEST(a_copy_that_cannot_be_placed_is_refused_with_the_cure)
{
#define PREFAB "{'name': 'Post', " POST ", 'epi_prefab': true}},"
    static const char *const CASES[][2] = {
        {PREFAB "{}, {'extras': {'epi_copy': 'Pots'}}", "use Post"},
        {PREFAB PREFAB "{'extras': {'epi_copy': 'Post'}}", "2 prefabs have that name"},
        {PREFAB "{}, {'scale': [1, 0, 1], 'extras': {'epi_copy': 'Post'}}", "scaled flat"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(test_run) check = EPIPHYTE("check", write_level("bad.gltf", "0, 1, 2", CASES[i][0]));
        assert_exit(check, 1);
        assert_contains(check.err, CASES[i][1]);
    }
}

TEST(scatter_says_why_it_takes_no_prefab_or_copy_as_ground_and_no_plane_in_a_model)
{
    const char *tuft = write_level("Tuft.gltf", "0", "{'mesh': 2}"), *output = scratch_path("none.glb");
    const char *const CASES[][3] = {{"Tree", tuft, "is a prefab"},
                                    {"Near", tuft, "copies of prefabs do not count"},
                                    {"Ground", source_path("tests/levels/rigs.gltf"), "such as a plane"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(test_run) run =
            EPIPHYTE("scatter", WOOD, "--on", CASES[i][0], "--model", CASES[i][1], "--count", "1", "-o", output);
        assert_exit(run, 1);
        assert_contains(run.err, CASES[i][2]);
    }
}

// After a blast that reaches all, and wakes what the budget allows.
static test_picture picture_of(const char *level, const char *budget)
{
    const char *script = scratch_file(
        "script.json", "[{\"step\": 0, \"do\": \"blast\", \"at\": [0, 500, 0], \"radius\": 600, \"impulse\": 0}]");
    g_auto(test_run) render = EPIPHYTE("render", level, "--script", script, "--max-bodies", budget, "--steps", "30",
                                       "--size", "320x200", "--eye", "0,6,30", "--target", "0,2,0", "--quality",
                                       "medium", "--no-supersampling", "-o", scratch_path("wood.png"));
    assert_exit(render, 0);
    return read_picture(scratch_path("wood.png"));
}

TEST(waking_a_wood_changes_no_pixel)
{
    const char *wood = scratch_path("wood.glb");
    const char *tree =
        write_level("tree.gltf", "0",
                    "{'children': [1], 'scale': [0.4, 8, 0.4], " POST "}},"
                    "{'mesh': 2, 'translation': [0, 0.5, 0], 'scale': [5, 0.3, 5], 'extras': {'epi_sway': 0.5}}");
    g_auto(test_run) scatter =
        SCATTER(yard(), wood, "--model", tree, "--count", "60", "--scale", "0.7,1.3", "--tint", "ffffff,ff8080");
    assert_exit(scatter, 0);
    g_auto(test_picture) dormant = picture_of(wood, "1");
    g_auto(test_picture) bare = picture_of(yard(), "1");
    g_auto(test_picture) awake = picture_of(wood, "100");
    assert_true(changed_fraction(&bare, &dormant, 8) > 0.1);
    assert_true(changed_fraction(&dormant, &awake, 8) < 0.001);
}

TEST(a_scattered_rig_is_held_once_and_any_viewer_has_all_of_it_at_each_instance)
{
    const char *rig =
        write_level("Post.gltf", "0", "{'children': [1], " POST "}}, {'mesh': 2, 'translation': [0, 3, 0]}");
    const char *output = scratch_path("posts.gltf");
    g_auto(test_run) run = SCATTER(yard(), output, "--model", rig, "--count", "50");
    assert_exit(run, 0);
    assert_int_equal(count_of(output, "dormant"), 50);
    json_auto_t *file = json_load_file(output, 0, NULL);
    size_t prefabs = 0, pictures = 0, i;
    json_t *node;
    json_array_foreach(json_object_get(file, "nodes"), i, node)
    {
        prefabs += json_is_true(json_object_get(json_object_get(node, "extras"), "epi_prefab"));
        if (!json_object_get(json_object_get(node, "extensions"), "EXT_mesh_gpu_instancing"))
            continue;
        const json_t *mesh =
            json_array_get(json_object_get(file, "meshes"), (size_t)json_integer_value(json_object_get(node, "mesh")));
        int crown = 0;
        double top = 0;
        require(json_unpack((json_t *)mesh, "{s:[{}{s:{s:i}}!]}", "primitives", "attributes", "POSITION", &crown) == 0);
        require(json_unpack(json_array_get(json_object_get(file, "accessors"), (size_t)crown), "{s:[FF]}", "max", &top,
                            &top) == 0);
        assert_near(top, 3.5, 1e-6);
        pictures++;
    }
    assert_true(prefabs == 1 && pictures == 1);
}

TEST(several_models_share_the_places_by_their_weights_and_a_plain_one_can_be_made_fellable)
{
    const char *birch = write_level("Birch.gltf", "0", "{'mesh': 1}"),
               *fir = write_level("Fir.gltf", "0", "{'mesh': 2}");
    const char *output = scratch_path("mixed.glb");
    g_auto(test_run) run =
        SCATTER(yard(), output, "--model", birch, "--model", fir, "--weights", "3,1", "--count", "2000", "--fellable");
    assert_exit(run, 0);
    json_auto_t *copies = listed(output, "dormant");
    assert_int_equal(json_array_size(copies), 2000);
    assert_near((double)count_named(copies, "Birch"), 1500, 4 * sqrt(2000 * 0.75 * 0.25));
    static const char *const WRONG[] = {"1", "1,2,3", "1,x", "0,0", "-1,2"};
    for (size_t i = 0; i < G_N_ELEMENTS(WRONG); i++) {
        g_auto(test_run) wrong =
            SCATTER(yard(), output, "--model", birch, "--model", fir, "--weights", WRONG[i], "--count", "2");
        assert_exit(wrong, 2);
    }
}

// How high the cube of the first scattered model reaches. It must be centred over its origin.
static double top_of_first_mesh(const char *path)
{
    json_auto_t *file = json_load_file(path, 0, NULL);
    const json_t *meshes = json_object_get(file, "meshes");
    int positions = 0;
    double max[3] = {0};
    require(json_unpack(json_array_get(meshes, 3), "{s:[{s:{s:i}}]}", "primitives", "attributes", "POSITION",
                        &positions) == 0);
    require(json_unpack(json_array_get(json_object_get(file, "accessors"), (size_t)positions), "{s:[FFF]}", "max", max,
                        max + 1, max + 2) == 0);
    assert_near(max[0], 0.5, 1e-5);
    return max[1];
}

TEST(the_origin_goes_on_the_surface_unless_it_is_well_outside_the_model)
{
    static const struct {
        const char *node;
        double top;
    } CASES[] = {{"{'mesh': 1}", 0.5},
                 {"{'mesh': 1, 'translation': [0, 2, 0]}", 2.5},
                 {"{'mesh': 1, 'translation': [150, 0, 0]}", 1},
                 {"{'mesh': 1, 'translation': [0, -40, 0]}", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_auto(test_run) run = SCATTER(yard(), scratch_path("feet.gltf"), "--model",
                                       write_level("m.gltf", "0", CASES[i].node), "--count", "1");
        assert_exit(run, 0);
        assert_near(top_of_first_mesh(scratch_path("feet.gltf")), CASES[i].top, 1e-5);
    }
}

TEST(each_root_of_a_file_is_a_variant_that_stands_on_its_own_origin)
{
    const char *row = write_level("Row.gltf", "0",
                                  "{'children': [1, 2, 3]}, {'name': 'A', 'mesh': 1, 'translation': [1, 0, 0]},"
                                  "{'name': 'B', 'mesh': 2, 'translation': [3, 0, 0]}, {'name': 'Light'}");
    const char *output = scratch_path("variants.gltf");
    g_auto(test_run) run = SCATTER(yard(), output, "--model", row, "--variants", "--count", "100");
    assert_exit(run, 0);
    json_auto_t *decor = listed(output, "decor");
    assert_true(count_named(decor, "A") > 30 && count_named(decor, "B") > 30 && json_array_size(decor) == 100);
    assert_near(top_of_first_mesh(output), 0.5, 1e-5);
}

TEST(a_model_keeps_its_keys_and_parts_whose_keys_differ_stay_apart)
{
    const char *bush =
        write_level("Bush.gltf", "0, 2",
                    "{'mesh': 1, 'children': [1], 'extras': {'epi_orphan': 'fall', 'epi_sway': 0.5, 'loot': 7}},"
                    "{'mesh': 2}, {'mesh': 2, 'extras': {'epi_view_distance': 9}}");
    const char *output = scratch_path("keys.gltf");
    g_auto(test_run) run = SCATTER(yard(), output, "--model", bush, "--count", "5", "--sway", "0.25");
    assert_exit(run, 0);
    assert_int_equal(count_of(output, "triangles"), 12 + 5 * 36);
    json_auto_t *file = json_load_file(output, 0, NULL);
    json_auto_t *stem = json_pack("{sssfsi}", "epi_orphan", "fall", "epi_sway", 0.25, "loot", 7);
    json_auto_t *berries = json_pack("{sfsf}", "epi_sway", 0.25, "epi_view_distance", 9.0);
    assert_true(json_equal(json_object_get(json_array_get(json_object_get(file, "nodes"), 2), "extras"), stem));
    assert_true(json_equal(json_object_get(json_array_get(json_object_get(file, "nodes"), 1), "extras"), berries));
}

TEST(nothing_is_scattered_inside_a_solid_of_any_shape_or_inside_a_copy)
{
    static const char *const SHAPES[] = {"mesh", "hull", "box", "sphere", "capsule", "fit"};
    const char *tuft = write_level("Tuft.gltf", "0", "{'mesh': 2}"), *output = scratch_path("tufts.glb");
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
        g_autofree char *nodes = g_strdup_printf(
            GROUND ", {'mesh': 1, 'translation': [-10, 0, 0], 'scale': [10, 10, 10], 'extras': {'epi_collider': '%s'}},"
                   "{'name': 'Rock', 'mesh': 1, 'extras': {'epi_collider': '%s', 'epi_prefab': true}},"
                   "{'translation': [10, 0, 0], 'scale': [10, 10, 10], 'extras': {'epi_copy': 'Rock'}}",
            SHAPES[i], SHAPES[i]);
        g_auto(test_run) run =
            SCATTER(write_level("rocks.gltf", "0, 1, 2, 3", nodes), output, "--model", tuft, "--density", "2");
        assert_exit(run, 0);
        json_auto_t *tufts = listed(output, "decor");
        const bool is_round = i == 3 || i == 4;
        assert_near((double)json_array_size(tufts), 2 * (1600 - 2 * (is_round ? 25 * G_PI : 100)), 80);
        for (size_t k = 0; k < json_array_size(tufts); k++) {
            const double x = fabs(element(tufts, k, 12)) - 10, z = element(tufts, k, 14);
            assert_true((is_round ? hypot(x, z) : fmax(fabs(x), fabs(z))) > 4.99);
        }
    }
}

TEST(a_large_forest_is_saved_as_it_was_loaded)
{
    const char *post = write_level("Post.gltf", "0", "{" POST "}}"), *first = scratch_path("a.glb"),
               *second = scratch_path("b.glb");
    g_auto(test_run) run =
        SCATTER(yard(), first, "--model", post, "--count", "70000", "--scale", "1,2", "--tint", "204060,ffffff");
    assert_exit(run, 0);
    g_auto(test_run) convert = EPIPHYTE("convert", first, "-o", second);
    assert_exit(convert, 0);
    json_auto_t *before = listed(first, "dormant");
    json_auto_t *after = listed(second, "dormant");
    assert_int_equal(json_array_size(after), 70000);
    for (size_t i = 0; i < (size_t)70000 * 16; i += 7)
        assert_near(element(after, i / 16, i % 16), element(before, i / 16, i % 16), 1e-6);
    g_autoptr(GBytes) a = read_bytes(first);
    g_autoptr(GBytes) b = read_bytes(second);
    assert_int_equal(g_bytes_get_size(a), g_bytes_get_size(b));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_dormant_until_it_is_shot_and_its_parts_then_have_their_names_in_the_prefab),
        cmocka_unit_test(a_duplicate_with_epi_copy_is_one_copy_whatever_else_it_kept_and_however_it_names_the_prefab),
        cmocka_unit_test(a_copy_that_cannot_be_placed_is_refused_with_the_cure),
        cmocka_unit_test(scatter_says_why_it_takes_no_prefab_or_copy_as_ground_and_no_plane_in_a_model),
        cmocka_unit_test(waking_a_wood_changes_no_pixel),
        cmocka_unit_test(a_scattered_rig_is_held_once_and_any_viewer_has_all_of_it_at_each_instance),
        cmocka_unit_test(several_models_share_the_places_by_their_weights_and_a_plain_one_can_be_made_fellable),
        cmocka_unit_test(the_origin_goes_on_the_surface_unless_it_is_well_outside_the_model),
        cmocka_unit_test(each_root_of_a_file_is_a_variant_that_stands_on_its_own_origin),
        cmocka_unit_test(a_model_keeps_its_keys_and_parts_whose_keys_differ_stay_apart),
        cmocka_unit_test(nothing_is_scattered_inside_a_solid_of_any_shape_or_inside_a_copy),
        cmocka_unit_test(a_large_forest_is_saved_as_it_was_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
