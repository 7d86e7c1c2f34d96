// Cover in levels: its keys, clearing, breaking, saving and drawing, through the commands.
#include "support/files.h"
#include "support/picture.h"
#include "support/program.h"
#include "support/test.h"

#include <stdbool.h>

#define MEADOW source_path("tests/levels/meadow.gltf")
#define SCRIPT source_path("tests/levels/meadow.json")

static json_t *plants_of(const test_run *run)
{
    assert_exit(*run, 0);
    return json_object_get(run->json, "cover");
}

static double entry_of(const json_t *plant, size_t index)
{
    return json_number_value(json_array_get(json_object_get(plant, "matrix"), index));
}

static bool is_named(const json_t *plant, const char *name)
{
    return !name || g_str_equal(json_string_value(json_object_get(plant, "name")), name);
}

// Of those with this name, or NULL for any, in a rectangle from (x, z) to (x, z).
static double count_in(const json_t *plants, const char *name, const double area[4])
{
    double count = 0;
    for (size_t i = 0; i < json_array_size(plants); i++) {
        const json_t *plant = json_array_get(plants, i);
        const double x = entry_of(plant, 12), z = entry_of(plant, 14);
        count += is_named(plant, name) && x > area[0] && z > area[1] && x < area[2] && z < area[3];
    }
    return count;
}

#define COUNT_IN(plants, name, ...) count_in(plants, name, (double[]){__VA_ARGS__})

// The level with one piece of its text replaced.
static const char *edited(const char *from, const char *to)
{
    g_autoptr(GBytes) bytes = read_bytes(MEADOW);
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    require(g_string_replace(text, from, to, 1) == 1);
    return scratch_file("edited.gltf", text->str);
}

TEST(each_rule_gives_its_density_where_its_limits_and_mask_allow_and_not_inside_static_bodies)
{
    g_auto(test_run) run = EPIPHYTE("sim", MEADOW, "--steps", "0", "--cover", "0,0,0,99", "--json");
    const json_t *plants = plants_of(&run);
    assert_near(COUNT_IN(plants, "Grass", -20, -20, 20, 20), 10 * (1600 - 16 - 64), 250);
    assert_near(COUNT_IN(plants, NULL, -12, -2, -8, 2), 0, 0);
    assert_near(COUNT_IN(plants, "Poppies", -20, -20, 0, -2), 2 * 360 * 0.225, 35);
    assert_near(COUNT_IN(plants, "Poppies", -20, 2, 0, 20), 2 * 360 * 0.775, 50);
    assert_near(COUNT_IN(plants, "Reeds", -19, -20, -1, 20), 0, 0);
    assert_near(COUNT_IN(plants, "Reeds", 1, -20, 19, 0), 360, 35);
    assert_near(COUNT_IN(plants, "Thrift", -99, -99, 99, 99), 12 * 64, 45);
    for (size_t i = 0; i < json_array_size(plants); i++) {
        const json_t *plant = json_array_get(plants, i);
        if (is_named(plant, "Moss")) // on a slab that is tilted by 10 degrees
            assert_true(entry_of(plant, 13) >= 3.2 && fabs(entry_of(plant, 4) + 0.17365) < 1e-4);
        else
            assert_near(entry_of(plant, 5), is_named(plant, "Reeds") ? 3 : 1, 0.2001);
    }

    g_auto(test_run) check = EPIPHYTE("check", MEADOW, "--json");
    assert_int_equal(json_integer_value(plants_of(&check)), json_array_size(plants));
    assert_int_equal(json_integer_value(json_object_get(check.json, "decor")), 0);
    assert_int_equal(json_array_size(json_object_get(check.json, "warnings")), 0);
}

TEST(two_nodes_with_one_name_grow_in_different_places)
{
    const char *twins =
        edited("\"Poppies\", \"mesh\": 3, \"extras\": {\"epi_cover\": 2, \"epi_mask\": \"COLOR_1.r\", \"epi_seed\": 7",
               "\"Grass\", \"mesh\": 3, \"extras\": {\"epi_cover\": 10");
    g_auto(test_run) run = EPIPHYTE("sim", twins, "--steps", "0", "--cover", "-3,0,0,2", "--json");
    const json_t *plants = plants_of(&run);
    assert_in_range(json_array_size(plants), 200, 300);
    for (size_t i = 1; i < json_array_size(plants); i++)
        assert_true(entry_of(json_array_get(plants, i), 12) != entry_of(json_array_get(plants, i - 1), 12));
}

TEST(a_plant_is_scaled_by_a_group_between_it_and_its_body)
{
    json_auto_t *level = json_load_file(MEADOW, 0, NULL);
    json_t *nodes = json_object_get(level, "nodes");
    json_array_set_new(json_object_get(json_array_get(nodes, 0), "children"), 0,
                       json_integer((json_int_t)json_array_size(nodes)));
    json_array_append_new(nodes, json_pack("{s[fff]s[i]}", "scale", 0.005, 0.1, 0.005, "children", 1));
    require(json_dump_file(level, scratch_path("grouped.gltf"), 0) == 0);
    g_auto(test_run) run =
        EPIPHYTE("sim", scratch_path("grouped.gltf"), "--steps", "0", "--cover", "-3,0,-19,0.5", "--json");
    const json_t *plant = json_array_get(plants_of(&run), 0);
    assert_near(entry_of(plant, 5), 0.1, 0.0201);
    assert_near(hypot(entry_of(plant, 0), entry_of(plant, 2)), entry_of(plant, 5), 1e-4);
}

static json_int_t append(json_t *level, const char *list, json_t *item)
{
    json_array_append_new(json_object_get(level, list), item);
    return (json_int_t)json_array_size(json_object_get(level, list)) - 1;
}

TEST(a_quantised_plant_is_listed_and_cleared_by_where_it_stands)
{
    // A triangle of bytes, some 4 m from its origin.
    json_auto_t *level = json_load_file(MEADOW, 0, NULL);
    json_int_t at =
        append(level, "buffers",
               json_pack("{sssi}", "uri", "data:application/octet-stream;base64,AgACAAQAAgADAgQA", "byteLength", 12));
    at = append(level, "bufferViews", json_pack("{sIsisi}", "buffer", at, "byteLength", 12, "byteStride", 4));
    at = append(level, "accessors",
                json_pack("{sIsisiss}", "bufferView", at, "componentType", 5121, "count", 3, "type", "VEC3"));
    at = append(level, "meshes", json_pack("{s[{s{sI}}]}", "primitives", "attributes", "POSITION", at));
    json_object_set_new(json_array_get(json_object_get(level, "nodes"), 1), "mesh", json_integer(at));
    const char *path = scratch_path("quantised.gltf"), *sphere = "-3,0,12,2";
    const char *mow =
        scratch_file("mow.json", "[{\"step\": 0, \"do\": \"clear\", \"at\": [-3, 0, 12], \"radius\": 2}]");
    require(json_dump_file(level, path, 0) == 0);
    g_auto(test_run) grown = EPIPHYTE("sim", path, "--steps", "1", "--cover", sphere, "--json");
    g_auto(test_run) mown = EPIPHYTE("sim", path, "--steps", "1", "--script", mow, "--cover", sphere, "--json");
    assert_true(json_array_size(plants_of(&grown)) > 110);
    assert_int_equal(json_array_size(plants_of(&mown)), 0);
}

TEST(a_mesh_that_is_not_closed_keeps_nothing_out)
{
    // The cube's first 24 indices are four of its sides: a tunnel along x.
    const char *tunnel = edited("\"count\": 36", "\"count\": 24");
    g_auto(test_run) run = EPIPHYTE("sim", tunnel, "--steps", "0", "--cover", "-10,0,0,1.9", "--json");
    assert_true(json_array_size(plants_of(&run)) > 90);
}

TEST(a_billion_plants_are_counted_at_once_and_more_in_sight_than_the_limit_are_refused)
{
    const char *wide = edited("[20, 1, 20]", "[5000, 1, 5000]");
    g_auto(test_run) check = EPIPHYTE("check", wide, "--json");
    assert_near((double)json_integer_value(plants_of(&check)), 1e8 * (10 + 1 + 0.5), 1e7);
    g_auto(test_run) listed = EPIPHYTE("sim", wide, "--steps", "0", "--cover", "0,0,0,5000");
    assert_exit(listed, 1);
    assert_contains(listed.err, "use a smaller one");
    g_auto(test_run) dense = EPIPHYTE("check", edited("\"epi_cover\": 10", "\"epi_cover\": 1e6"));
    assert_exit(dense, 1);
    assert_contains(dense.err, "node 1 \"Grass\": epi_cover would put over");
}

TEST(a_wrong_key_names_its_cause_and_cover_with_no_ground_warns)
{
    static const char *const cases[][3] = {
        {"COLOR_1.r", "COLOR_2.r", "has no COLOR_2"},
        {"\"epi_mask\": \"East\"", "\"epi_mask\": \"West\"", "no image has that name"},
        {"[0.8, 1.2]", "[1.2, 0.8]", "two numbers, [low, high] in that order"},
        {"\"epi_seed\": 7", "\"epi_cover_state\": \"AAAA\"", "epi_cover_state is damaged"},
        {"\"epi_body\": \"static\"", "\"a\": 1", "it rides no body"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(test_run) check = EPIPHYTE("check", edited(cases[i][0], cases[i][1]));
        assert_exit(check, i < 4);
        assert_contains(check.err, cases[i][2]);
    }
    const char *script = scratch_file(
        "typo.json", "[{\"step\": 0, \"do\": \"clear\", \"at\": [0, 0, 0], \"radius\": 1, \"name\": \"Gras\"}]");
    g_auto(test_run) run = EPIPHYTE("sim", MEADOW, "--script", script);
    assert_exit(run, 1);
    assert_contains(run.err, "no node with epi_cover is named \"Gras\"");
}

TEST(clearing_and_a_blast_leave_bare_ground_and_pieces_keep_their_plants)
{
    g_auto(test_run) before = EPIPHYTE("sim", MEADOW, "--steps", "0", "--cover", "0,0,0,99", "--json");
    g_auto(test_run) after =
        EPIPHYTE("sim", MEADOW, "--script", SCRIPT, "--steps", "40", "--cover", "0,0,0,999", "--json");
    const json_t *plants = plants_of(&after);
    assert_true(COUNT_IN(plants, "Grass", -1.4, 3.6, 1.4, 6.4) == 0 &&
                COUNT_IN(plants, "Poppies", -1.4, 3.6, 1.4, 6.4) > 0);
    assert_true(COUNT_IN(plants, NULL, -12, 10, -8, 14) == 0 && COUNT_IN(plants, NULL, -12, 15, -8, 17) > 50);
    g_autoptr(GHashTable) bodies = g_hash_table_new(g_int64_hash, g_int64_equal);
    gint64 *ids = g_new(gint64, json_array_size(plants));
    for (size_t i = 0; i < json_array_size(plants); i++) {
        ids[i] = json_integer_value(json_object_get(json_array_get(plants, i), "body"));
        g_hash_table_add(bodies, &ids[i]);
    }
    assert_true(g_hash_table_size(bodies) > 7);
    g_free(ids);
    assert_near(COUNT_IN(plants, "Moss", -999, -999, 999, 999), COUNT_IN(plants_of(&before), "Moss", -99, -99, 99, 99),
                0);
}

// That each plant of one list has one like it in the other.
static void assert_same_plants(const json_t *first, const json_t *second)
{
    const size_t count = json_array_size(first);
    assert_int_equal(json_array_size(second), count);
    for (size_t i = 0; i < count; i++) {
        const json_t *plant = json_array_get(first, i);
        bool is_matched = false;
        for (size_t k = MAX(i, 9) - 9; k < MIN(i + 9, count); k++) { // both are in order of distance
            bool is_alike =
                json_equal(json_object_get(plant, "name"), json_object_get(json_array_get(second, k), "name"));
            for (size_t entry = 0; entry < 16; entry++)
                is_alike = is_alike && fabs(entry_of(plant, entry) - entry_of(json_array_get(second, k), entry)) < 1e-3;
            is_matched = is_matched || is_alike;
        }
        require(is_matched);
    }
}

TEST(a_saved_level_has_the_same_plants_though_bodies_have_fallen_broken_and_gone)
{
    const char *removal = scratch_file("remove.json", "[{\"step\": 0, \"do\": \"remove\", \"body\": \"Rock\"}]");
    const char *scripts[] = {SCRIPT, removal};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        const char *saved = scratch_path("saved.glb"), *again = scratch_path("again.gltf"), *all = "1,2,3,999";
        g_auto(test_run) run =
            EPIPHYTE("sim", MEADOW, "--script", scripts[i], "--steps", "90", "--save", saved, "--cover", all, "--json");
        g_auto(test_run) loaded = EPIPHYTE("sim", saved, "--steps", "0", "--save", again, "--cover", all, "--json");
        g_auto(test_run) reloaded = EPIPHYTE("sim", again, "--steps", "0", "--cover", all, "--json");
        assert_string_equal(reloaded.err, "");
        assert_same_plants(plants_of(&run), plants_of(&loaded));
        assert_same_plants(plants_of(&run), plants_of(&reloaded));
    }
}

TEST(a_render_shows_plants_that_fall_though_their_ground_went_before_its_first_frame)
{
    const char *removal = scratch_file("remove.json", "[{\"step\": 1, \"do\": \"remove\", \"body\": \"Ground\"}]");
    const char *level = edited("\"epi_cover\": 10", "\"epi_orphan\": \"fall\", \"epi_cover\": 10");
    g_auto(test_run) run = EPIPHYTE("render", level, "-o", scratch_path("fall.png"), "--size", "64x36", "--script",
                                    removal, "--steps", "5", "--eye", "0,2,14", "--target", "0,0,0", "--json");
    assert_exit(run, 0);
    assert_true(json_number_value(json_object_get(run.json, "drawn")) > 6000);
}

TEST(a_render_grows_all_that_is_in_view)
{
    const char *levels[] = {MEADOW, edited("\"epi_cover\": 10", "\"epi_cover\": 0")};
    const char *paths[] = {scratch_path("grown.png"), scratch_path("bare.png")};
    double drawn[2];
    for (size_t i = 0; i < 2; i++) {
        g_auto(test_run) run = EPIPHYTE("render", levels[i], "-o", paths[i], "--size", "320x180", "--quality", "medium",
                                        "--eye", "0,2,14", "--target", "0,0,0", "--no-supersampling", "--json");
        assert_exit(run, 0);
        drawn[i] = json_number_value(json_object_get(run.json, "drawn"));
    }
    assert_in_range(drawn[0] - drawn[1], 6000, 16000);
    g_auto(test_picture) grown = read_picture(paths[0]), bare = read_picture(paths[1]);
    assert_true(changed_fraction(&grown, &bare, 16) > 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_gives_its_density_where_its_limits_and_mask_allow_and_not_inside_static_bodies),
        cmocka_unit_test(two_nodes_with_one_name_grow_in_different_places),
        cmocka_unit_test(a_plant_is_scaled_by_a_group_between_it_and_its_body),
        cmocka_unit_test(a_quantised_plant_is_listed_and_cleared_by_where_it_stands),
        cmocka_unit_test(a_mesh_that_is_not_closed_keeps_nothing_out),
        cmocka_unit_test(a_billion_plants_are_counted_at_once_and_more_in_sight_than_the_limit_are_refused),
        cmocka_unit_test(a_wrong_key_names_its_cause_and_cover_with_no_ground_warns),
        cmocka_unit_test(clearing_and_a_blast_leave_bare_ground_and_pieces_keep_their_plants),
        cmocka_unit_test(a_saved_level_has_the_same_plants_though_bodies_have_fallen_broken_and_gone),
        cmocka_unit_test(a_render_shows_plants_that_fall_though_their_ground_went_before_its_first_frame),
        cmocka_unit_test(a_render_grows_all_that_is_in_view),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
