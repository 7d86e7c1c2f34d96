// Plays the sandbox in its real window.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"
#include "support/window.h"

#include <glib/gstdio.h>

#define PLAY(...) OPEN_WINDOW(" - Epiphyte", EPIPHYTE_PATH, "play", "--size", "480x300", "--json", __VA_ARGS__)
#define PLAY_TREE(level, ...) PLAY(level, "--eye", "0,1.65,7", "--target", "0,2,0", __VA_ARGS__)

static const char *tree(void)
{
    return source_path("tests/levels/tree.gltf");
}

// Returns the report that the program ends with.
static json_t *quit(test_window *game)
{
    xdotool(game, "key ctrl+q");
    assert_int_equal(wait_for_exit(game), 0);
    g_autofree char *output = window_output(game);
    close_window(game);
    const char *report = strstr(output, "{\"frames\"");
    require(report);
    return json_loads(report, JSON_DISABLE_EOF_CHECK, NULL);
}

static double figure(const json_t *report, const char *key)
{
    return json_number_value(json_object_get(report, key));
}

static double eye(const json_t *report, size_t axis)
{
    return json_number_value(json_array_get(json_object_get(report, "eye"), axis));
}

static test_picture screenshot(test_window *game)
{
    xdotool(game, "key F12");
    wait_for_output(game, "Saved ");
    test_picture picture = read_picture("epiphyte-001.png");
    g_remove("epiphyte-001.png");
    return picture;
}

// Pauses the game, and runs this many steps however slow the machine is.
static void step(test_window *game, int count, int total)
{
    xdotool(game, "key --repeat %d --delay 0 n", count);
    g_autofree char *message = g_strdup_printf("Step %d\n", total);
    wait_for_output(game, message);
}

TEST(a_shot_fells_the_tree_and_reset_stands_it_up)
{
    test_window *game = PLAY_TREE(tree(), "--paused");
    g_auto(test_picture) standing = screenshot(game);
    xdotool(game, "click 1");
    wait_for_output(game, "Hit Trunk");
    xdotool(game, "click 3");
    wait_for_output(game, "Shot and broke Trunk");
    step(game, 150, 150);
    g_auto(test_picture) fallen = screenshot(game);
    assert_true(changed_fraction(&standing, &fallen, 20) > 0.02);

    xdotool(game, "key r");
    wait_for_output(game, "Reset");
    g_auto(test_picture) again = screenshot(game);
    assert_near(changed_fraction(&standing, &again, 2), 0, 0.001);
    json_auto_t *report = quit(game);
    assert_near(figure(report, "step"), 0, 0);
}

TEST(a_bomb_breaks_the_tree)
{
    test_window *game = PLAY_TREE(tree(), "--paused");
    xdotool(game, "key b");
    step(game, 200, 200);
    json_auto_t *report = quit(game);
    assert_true(figure(report, "breaks") >= 1);
}

static bool is_at_the_trunk(test_window *game, void *data G_GNUC_UNUSED)
{
    g_auto(test_picture) now = screenshot(game);
    // From the start the sky is behind this pixel, and from arm's length the bark.
    const uint8_t *pixel = pixel_at(&now, now.width / 2 + 100, now.height / 4);
    return pixel[0] > pixel[2];
}

TEST(the_walker_stays_on_the_ground_and_stops_at_the_trunk)
{
    test_window *game = PLAY(tree(), "--eye", "0,1.65,2", "--target", "0,1.65,0");
    xdotool(game, "keydown w");
    wait_until(game, "reaching the trunk", is_at_the_trunk, NULL);
    xdotool(game, "keyup w");
    json_auto_t *report = quit(game);
    assert_near(eye(report, 1), 1.65, 0.1);
    assert_near(eye(report, 2), 0.65, 0.15);
}

TEST(the_mouse_turns_the_view_until_escape_frees_it)
{
    test_window *game = PLAY_TREE(tree(), "--paused");
    // SDL drops a click that it reads along with the window's first focus.
    step(game, 1, 1);
    xdotool(game, "mousemove_relative 100 0 click 1");
    wait_for_output(game, "No body is in the crosshair");
    xdotool(game, "mousemove_relative -- -100 0 key e");
    wait_for_output(game, "Trunk does not move");
    xdotool(game, "key f t Escape");
    wait_for_title(game, "paused, slow motion, flying, click to look around");
    xdotool(game, "key Escape");
    assert_int_equal(wait_for_exit(game), 0);
    close_window(game);
}

// A crate on the ground 4 m ahead of the origin, and behind it a sign from 2 m to 4 m up.
static const char *yard(void)
{
    const char *level =
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1, 2]}],"
        " 'extensions': {'KHR_implicit_shapes': {'shapes': [{'type': 'box', 'box': {'size': [1, 1, 1]}}]}},"
        " 'nodes': [{'name': 'Ground', 'translation': [0, -0.5, 0], 'scale': [40, 1, 40], 'extensions':"
        "            {'KHR_physics_rigid_bodies': {'collider': {'geometry': {'shape': 0}}}}},"
        "           {'name': 'Sign', 'translation': [0, 3, -8], 'scale': [2, 2, 1], 'extensions':"
        "            {'KHR_physics_rigid_bodies': {'collider': {'geometry': {'shape': 0}}}}},"
        "           {'name': 'Crate', 'translation': [0, 0.5, -4], 'extensions':"
        "            {'KHR_physics_rigid_bodies': {'collider': {'geometry': {'shape': 0}}, 'motion': {'mass': 20}}}}]}";
    g_autofree char *text = g_strdelimit(g_strdup(level), "'", '"');
    return scratch_file("yard.gltf", text);
}

TEST(a_grabbed_crate_follows_the_crosshair_and_drops_when_let_go)
{
    test_window *game = PLAY(yard(), "--eye", "0,1.65,0", "--target", "0,0.5,-4", "--paused");
    step(game, 1, 1);
    xdotool(game, "keydown e");
    wait_for_output(game, "Grabbed Crate");
    xdotool(game, "mousemove_relative -- 140 -140");
    step(game, 120, 121);
    xdotool(game, "click 3");
    wait_for_output(game, "Shot Crate");
    xdotool(game, "keyup e");
    step(game, 120, 241);
    xdotool(game, "click 1");
    wait_for_output(game, "No body");
    json_decref(quit(game));
}

static bool sees_the_sign(test_window *game, void *data G_GNUC_UNUSED)
{
    xdotool(game, "click 1");
    g_autofree char *output = window_output(game);
    return strstr(output, "Hit Sign") != NULL;
}

TEST(a_jump_lifts_the_eye)
{
    test_window *game = PLAY(yard(), "--eye", "0,1.65,0", "--target", "0,1.65,-4", "--paused");
    step(game, 1, 1);
    xdotool(game, "key p");
    assert_false(sees_the_sign(game, NULL));
    wait_for_output(game, "No body");
    xdotool(game, "keydown space");
    wait_until(game, "a jump", sees_the_sign, NULL);
    xdotool(game, "keyup space");
    json_decref(quit(game));
}

TEST(each_overlay_shows)
{
    test_window *game = PLAY_TREE(tree(), "--paused");
    g_auto(test_picture) plain = screenshot(game);
    for (int key = 1; key <= 3; key++) {
        xdotool(game, "type %d", key);
        g_auto(test_picture) overlaid = screenshot(game);
        assert_true(changed_fraction(&plain, &overlaid, 10) > 0.0003);
        xdotool(game, "type %d", key);
    }
    json_decref(quit(game));
}

static void copy_level(const char *from)
{
    g_autoptr(GBytes) bytes = read_bytes(source_path(from));
    scratch_file("live.gltf", g_bytes_get_data(bytes, NULL));
}

TEST(a_broken_save_keeps_the_old_level_and_a_good_one_replaces_it)
{
    copy_level("tests/levels/tree.gltf");
    test_window *game = PLAY_TREE(scratch_path("live.gltf"), "--paused");
    g_auto(test_picture) before = screenshot(game);
    scratch_file("live.gltf", "{\"asset\": ");
    wait_for_output(game, "the old level goes on");
    g_auto(test_picture) kept = screenshot(game);
    assert_near(changed_fraction(&before, &kept, 0), 0, 0);

    copy_level("tests/levels/palm.gltf");
    wait_for_output(game, "Reloaded");
    g_auto(test_picture) after = screenshot(game);
    assert_true(changed_fraction(&before, &after, 20) > 0.01);
    json_decref(quit(game));
}

TEST(with_no_level_one_stands_in_the_demo)
{
    test_window *game = PLAY("--decor", "1000");
    g_autofree char *title = window_title(game);
    assert_string_equal(title, "demo - Epiphyte");
    json_auto_t *report = quit(game);
    assert_true(figure(report, "bodies") > 10);
}

TEST(with_no_display_it_names_the_command_that_needs_none)
{
    g_auto(test_run) play = RUN("env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "SDL_VIDEODRIVER", "-u",
                                "XDG_RUNTIME_DIR", EPIPHYTE_PATH, "play", tree(), "--frames", "1");
    assert_exit(play, 1);
    assert_contains(play.err, "epiphyte render");
}

int main(void)
{
    // Screenshots go to the current folder.
    if (g_chdir(scratch_path("")) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shot_fells_the_tree_and_reset_stands_it_up),
        cmocka_unit_test(a_bomb_breaks_the_tree),
        cmocka_unit_test(the_walker_stays_on_the_ground_and_stops_at_the_trunk),
        cmocka_unit_test(the_mouse_turns_the_view_until_escape_frees_it),
        cmocka_unit_test(a_grabbed_crate_follows_the_crosshair_and_drops_when_let_go),
        cmocka_unit_test(a_jump_lifts_the_eye),
        cmocka_unit_test(each_overlay_shows),
        cmocka_unit_test(a_broken_save_keeps_the_old_level_and_a_good_one_replaces_it),
        cmocka_unit_test(with_no_level_one_stands_in_the_demo),
        cmocka_unit_test(with_no_display_it_names_the_command_that_needs_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
