// `epiphyte render`, as a user runs it.
#include "support/files.h"
#include "support/picture.h"
#include "support/program.h"
#include "support/test.h"

#define TREE source_path("tests/levels/tree.gltf")
#define SMALL "--size", "160x120"
#define FRONT SMALL, "--eye", "0,3,12", "--target", "0,3,0"

static json_int_t figure(const test_run *run, const char *name)
{
    require(json_is_integer(json_object_get(run->json, name)));
    return json_integer_value(json_object_get(run->json, name));
}

// Where the crown and the moss are, in pixels.
typedef struct patch {
    int count;
    double x, y;
} patch;

static patch find_green(const char *path)
{
    g_auto(test_picture) picture = read_picture(path);
    patch green = {0};
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++) {
            const uint8_t *p = pixel_at(&picture, x, y);
            if (p[1] > 1.4 * p[0] && p[1] > 1.3 * p[2])
                green = (patch){green.count + 1, green.x + x, green.y + y};
        }
    }
    return (patch){green.count, green.x / green.count, green.y / green.count};
}

static double change_between(const char *before_path, const char *after_path)
{
    g_auto(test_picture) before = read_picture(before_path);
    g_auto(test_picture) after = read_picture(after_path);
    return changed_fraction(&before, &after, 8);
}

TEST(a_level_is_framed_and_at_rest_uploads_nothing)
{
    const char *path = scratch_path("framed.png");
    g_auto(test_run) run = EPIPHYTE("render", TREE, "-o", path, SMALL, "--json");
    assert_exit(run, 0);
    assert_int_equal(figure(&run, "passes"), 4);
    assert_int_equal(figure(&run, "drawn"), 10);
    assert_int_equal(figure(&run, "uploaded_bytes"), 0);
    assert_true(figure(&run, "triangles") > figure(&run, "draw_calls"));
    assert_true(find_green(path).count > 4);

    g_auto(test_picture) picture = read_picture(path);
    assert_int_equal(picture.width, 160);
    assert_int_equal(picture.height, 120);
    for (int i = 0; i < 160 * 120; i++)
        assert_int_equal(picture.rgba[4 * i + 3], 255);
}

TEST(the_crown_comes_down_in_a_numbered_sequence)
{
    g_auto(test_run) run =
        EPIPHYTE("render", TREE, "--script", source_path("tests/levels/tree.json"), FRONT, "-o",
                 scratch_path("fall.png"), "--frames", "3", "--every", "30", "--quality=low", "--json");
    assert_exit(run, 0);
    patch standing = find_green(scratch_path("fall-0000.png")), falling = find_green(scratch_path("fall-0002.png"));
    assert_true(standing.count > 100 && falling.count > 100);
    assert_true(falling.x > standing.x + 10 && falling.y > standing.y + 5);
    assert_false(g_file_test(scratch_path("fall-0003.png"), G_FILE_TEST_EXISTS));
    assert_int_equal(figure(&run, "passes"), 1);
    assert_in_range(figure(&run, "uploaded_bytes"), 32, 32 + 4 * 16);
}

TEST(what_is_behind_the_camera_is_not_drawn)
{
    const char *path = scratch_path("away.png");
    g_auto(test_run) run =
        EPIPHYTE("render", TREE, "-o", path, SMALL, "--eye", "0,3,12", "--target", "0,3,20", "--quality=low", "--json");
    assert_exit(run, 0);
    assert_int_equal(figure(&run, "drawn"), 0);
    assert_int_equal(find_green(path).count, 0);
}

// The tree, with a crown that sways in the scene's wind.
static const char *write_swaying_tree(const char *name, json_t *wind)
{
    json_t *level = json_load_file(TREE, 0, NULL);
    json_object_set_new(json_array_get(json_object_get(level, "nodes"), 2), "extras",
                        json_pack("{sf}", "epi_sway", 0.8));
    json_object_set_new(json_array_get(json_object_get(level, "scenes"), 0), "extras", wind);
    json_dump_file(level, scratch_path(name), 0);
    json_decref(level);
    return scratch_path(name);
}

static double change_over_time(const char *level, const char *script)
{
    g_auto(test_run) run = EPIPHYTE("render", level, "--script", scratch_file("script.json", script), FRONT, "-o",
                                    scratch_path("time.png"), "--frames", "2", "--every", "10", "--quality=low");
    assert_exit(run, 0);
    return change_between(scratch_path("time-0000.png"), scratch_path("time-0001.png"));
}

TEST(a_crown_moves_in_a_breeze_and_in_calm_only_when_its_trunk_is_hit)
{
    const char *breezy = write_swaying_tree("breezy.gltf", json_object());
    const char *calm = write_swaying_tree("calm.gltf", json_pack("{si}", "epi_wind_strength", 0));
    assert_true(change_over_time(breezy, "[]") > 0);
    assert_near(change_over_time(calm, "[]"), 0, 0);
    assert_true(change_over_time(calm, "[{\"step\": 0, \"do\": \"push\", \"body\": \"Trunk\", \"impulse\": [90, 0, 0],"
                                       " \"at\": [0, 1, 0]}]") > 0.002);
}

TEST(each_overlay_adds_its_own_lines)
{
    const char *const overlays[] = {"colliders", "links", "bounds"};
    const char *last = scratch_path("plain.png");
    g_auto(test_run) plain = EPIPHYTE("render", TREE, "-o", last, FRONT, "--quality=low");
    assert_exit(plain, 0);
    for (int i = 0; i < 3; i++) {
        const char *path = scratch_path(overlays[i]);
        g_auto(test_run) run = EPIPHYTE("render", TREE, "-o", path, FRONT, "--quality=low", "--overlay", overlays[i]);
        assert_exit(run, 0);
        double changed = change_between(scratch_path("plain.png"), path);
        assert_true(changed > 0.002 && changed < 0.2 && change_between(last, path) > 0.002);
        last = path;
    }
}

TEST(a_levels_own_start_is_the_camera_unless_the_whole_is_asked_for)
{
    json_t *level = json_load_file(TREE, 0, NULL), *nodes = json_object_get(level, "nodes");
    json_t *roots = json_object_get(json_array_get(json_object_get(level, "scenes"), 0), "nodes");
    json_array_append_new(roots, json_integer((json_int_t)json_array_size(nodes)));
    json_array_append_new(nodes, json_pack("{sss[iii]}", "name", "Start", "translation", 0, 3, -12));
    const char *path = scratch_path("start.gltf"), *picture = scratch_path("start.png");
    json_dump_file(level, path, 0);
    g_auto(test_run) empty = EPIPHYTE("render", path, "-o", picture, SMALL, "--quality=low", "--json");
    assert_int_equal(figure(&empty, "drawn"), 10); // an empty node of that name is no camera

    json_object_set_new(json_array_get(nodes, json_array_size(nodes) - 1), "camera", json_integer(0));
    json_object_set_new(level, "cameras",
                        json_pack("[{sss{sfsf}}]", "type", "perspective", "perspective", "yfov", 1.0, "znear", 0.1));
    json_dump_file(level, path, 0);
    json_decref(level);
    g_auto(test_run) from_start = EPIPHYTE("render", path, "-o", picture, SMALL, "--quality=low", "--json");
    assert_int_equal(figure(&from_start, "drawn"), 0);
    g_auto(test_run) whole = EPIPHYTE("render", path, "-o", picture, SMALL, "--quality=low", "--json", "--whole");
    assert_int_equal(figure(&whole, "drawn"), 10);
}

TEST(an_empty_level_is_a_picture_of_the_sky)
{
    const char *level = scratch_file("empty.gltf", "{\"asset\": {\"version\": \"2.0\"}}");
    g_auto(test_run) run = EPIPHYTE("render", level, "-o", scratch_path("sky.png"), SMALL, "--quality=low", "--json");
    assert_exit(run, 0);
    assert_int_equal(figure(&run, "triangles"), 0);
}

TEST(a_driver_with_no_multisampling_draws_and_is_named)
{
    g_auto(test_run) run = RUN("env", "GALLIUM_DRIVER=softpipe", "LIBGL_ALWAYS_SOFTWARE=1", EPIPHYTE_PATH, "render",
                               TREE, "-o", scratch_path("soft.png"), FRONT, "--quality", "medium");
    assert_exit(run, 0);
    assert_contains(run.out, "softpipe");
    assert_true(find_green(scratch_path("soft.png")).count > 100);
}

// Each thread would have a stack that is larger than all the memory.
TEST(with_no_thread_to_bake_on_distant_trees_are_meshes)
{
#ifdef __SANITIZE_ADDRESS__
    print_message("the sanitizer cannot run under a cap on memory\n");
    skip();
#endif
    g_auto(test_run) made = EPIPHYTE("demo", "--decor", "100", "-o", scratch_path("grove.glb"));
    assert_exit(made, 0);
    g_auto(test_run) baked = EPIPHYTE("render", scratch_path("grove.glb"), "-o", scratch_path("grove.png"), SMALL,
                                      "--quality", "low", "--json");
    g_auto(test_run) run = RUN("env", "LP_NUM_THREADS=0", "LIBGL_ALWAYS_SOFTWARE=1", "prlimit", "--as=8000000000",
                               "--stack=16000000000", EPIPHYTE_PATH, "render", scratch_path("grove.glb"), "-o",
                               scratch_path("grove.png"), SMALL, "--quality", "low", "--json");
    assert_exit(run, 0);
    assert_true(figure(&run, "triangles") > figure(&baked, "triangles"));
}

TEST(mistakes_are_named)
{
    const char *path = scratch_path("never.png");
    g_auto(test_run) same = EPIPHYTE("render", TREE, "-o", path, "--eye", "1,2,3", "--target", "1,2,3");
    assert_exit(same, 2);
    g_auto(test_run) node = EPIPHYTE("render", TREE, "-o", path, SMALL, "--camera", "Nowhere");
    assert_exit(node, 1);
    assert_contains(node.err, "Nowhere");
    assert_false(g_file_test(path, G_FILE_TEST_EXISTS));

    g_autofree char *lost = g_build_filename(path, "inside.png", NULL);
    g_auto(test_run) folder = EPIPHYTE("render", TREE, "-o", lost, SMALL, "--quality=low");
    assert_exit(folder, 1);
    assert_contains(folder.err, lost);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_is_framed_and_at_rest_uploads_nothing),
        cmocka_unit_test(the_crown_comes_down_in_a_numbered_sequence),
        cmocka_unit_test(what_is_behind_the_camera_is_not_drawn),
        cmocka_unit_test(a_crown_moves_in_a_breeze_and_in_calm_only_when_its_trunk_is_hit),
        cmocka_unit_test(each_overlay_adds_its_own_lines),
        cmocka_unit_test(a_levels_own_start_is_the_camera_unless_the_whole_is_asked_for),
        cmocka_unit_test(an_empty_level_is_a_picture_of_the_sky),
        cmocka_unit_test(a_driver_with_no_multisampling_draws_and_is_named),
        cmocka_unit_test(with_no_thread_to_bake_on_distant_trees_are_meshes),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
