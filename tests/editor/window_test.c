// Drives the editor's real window. It logs each message that it shows, which is what the tests wait for.
#include "author/save.h"
#include "edit/workshop.h"
#include "gltf/art.h"
#include "gltf/change.h"
#include "gltf/nodes.h"
#include "mesh/random.h"
#include "support/program.h"
#include "support/window.h"

#define EDITOR_PATH (EPI_BINARY_DIR "/epiphyte-editor")
#define MAIN_TITLE ". - Epiphyte Editor"

typedef struct desk {
    test_window *window;
    int corner[2]; // of the viewport, on the screen
    edit_lens lens;
} desk;

// The editor first looks through a level's camera.
static const char *save_with_camera(editor *e, const char *name, edit_lens *lens)
{
    *lens = (edit_lens){CAMERA_DEFAULTS, .scale = 1};
    memcpy(lens->camera.eye, (double[]){0, 7, 9}, sizeof lens->camera.eye);
    lens->camera.pitch = -0.5f;
    edit_begin(e, "Add Camera");
    json_t *optics = json_pack("{s:s, s:{s:f, s:f}}", "type", "perspective", "perspective", "yfov", 1.0, "znear", 0.1);
    uint32_t index = epi_document_append(e->document, EPI_LIST_CAMERAS, optics);
    uint32_t node = epi_document_add_node(e->document, EPI_NONE, "<b>Eye</i> & co");
    json_object_set_new(epi_document_edit(e->document, EPI_LIST_NODES, node), "camera", json_integer(index));
    epi_document_set_trs(e->document, node, &(epi_trs){{0, 7, 9}, {sinf(-0.25f), 0, 0, cosf(-0.25f)}, {1, 1, 1}});
    must(edit_finish(e, true, &why) && edit_save(e, scratch_path(name), &why));
    return scratch_path(name);
}

static bool is_panel(const test_picture *screen, int x, int y)
{
    const uint8_t *pixel = pixel_at(screen, x, y);
    return MAX(pixel[0], MAX(pixel[1], pixel[2])) < 64;
}

// The viewport is the bright rectangle among the dark panels. Its bottom is found beside the hint.
static bool find_viewport(test_window *window, void *data)
{
    desk *d = data;
    g_auto(test_picture) screen = take_screenshot(window, "start");
    int left = 600, right = 600, top = 150, bottom = 150;
    while (left > 0 && !is_panel(&screen, left - 1, 150))
        left--;
    while (right < screen.width && !is_panel(&screen, right, 150))
        right++;
    while (top > 0 && !is_panel(&screen, left + 2, top - 1))
        top--;
    while (bottom < screen.height && !is_panel(&screen, left + 2, bottom))
        bottom++;
    d->corner[0] = left;
    d->corner[1] = top;
    d->lens.width = right - left;
    d->lens.height = bottom - top;
    return left > 100 && d->lens.width > 500 && d->lens.height > 500;
}

static desk open_desk(editor *e, const char *name)
{
    desk d;
    const char *path = save_with_camera(e, name, &d.lens);
    g_setenv("G_MESSAGES_DEBUG", "epiphyte", TRUE);
    // An earlier test's editor may have been killed with work to recover.
    g_auto(test_run) removal = RUN("rm", "-rf", scratch_path("XDG_STATE_HOME"));
    assert_exit(removal, 0);
    d.window = OPEN_WINDOW(MAIN_TITLE, EDITOR_PATH, path);
    wait_until(d.window, "the viewport to be drawn", find_viewport, &d);
    return d;
}

static void point_at(const desk *d, double x, double y, double z)
{
    double pixel[2];
    require(edit_project(&d->lens, (vec){x, y, z}, pixel));
    xdotool(d->window, "mousemove %d %d", d->corner[0] + (int)pixel[0], d->corner[1] + (int)pixel[1]);
}

static void click(const desk *d, double x, double y, double z, const char *message)
{
    point_at(d, x, y, z);
    xdotool(d->window, "click 1");
    wait_for_output(d->window, message);
}

static void drag(const desk *d, const double from[3], const double to[3], const char *message)
{
    point_at(d, from[0], from[1], from[2]);
    xdotool(d->window, "mousedown 1");
    point_at(d, to[0], to[1], to[2]);
    xdotool(d->window, "mouseup 1");
    wait_for_output(d->window, message);
}

static void press(const desk *d, const char *keys, const char *message)
{
    xdotool(d->window, "key %s", keys);
    wait_for_output(d->window, message);
}

static bool has_imported(test_window *window, void *message)
{
    g_autofree char *output = window_output(window);
    if (strstr(output, message))
        return true;
    // The chooser ignores Enter until it has looked the name up.
    xdotool(window, "key Return sleep 0.5");
    return false;
}

static void choose_file(const desk *d, const char *keys, const char *title, const char *path, const char *message)
{
    xdotool(d->window, "key %s", keys);
    focus_window(d->window, title);
    xdotool(d->window, "key ctrl+l sleep 0.5 type --delay 2 %s", path);
    wait_until(d->window, message, has_imported, (void *)message);
    wait_for_no_window(d->window, title);
    focus_window(d->window, MAIN_TITLE);
}

static void import_through_dialog(const desk *d, const char *path, const char *message)
{
    choose_file(d, "ctrl+i", "Import Models", path, message);
}

// How many decor of this name ride the body of that name.
static size_t count_riders(const json_t *report, const char *decor_name, const char *body_name)
{
    size_t count = 0, i, j;
    const json_t *decor, *body;
    json_array_foreach(json_object_get(report, "decor"), i, decor)
    {
        json_array_foreach(json_object_get(report, "bodies"), j, body)
        {
            count += json_equal(json_object_get(decor, "body"), json_object_get(body, "id")) &&
                     strcmp(json_string_value(json_object_get(decor, "name")), decor_name) == 0 &&
                     strcmp(json_string_value(json_object_get(body, "name")), body_name) == 0;
        }
    }
    return count;
}

static void assert_gtk_had_no_complaint(const desk *d)
{
    g_autofree char *output = window_output(d->window);
    if (strstr(output, "CRITICAL") || strstr(output, "markup") || strstr(output, "epiphyte-WARNING"))
        fail_msg("%s", output);
}

TEST(a_palm_is_imported_rigged_linked_painted_played_and_saved)
{
    g_autoptr(editor) empty = open_level(NULL);
    desk d = open_desk(empty, "grove.glb");
    press(&d, "shift+g", "Added a ground");
    import_through_dialog(&d, palm_path(), "Imported Palm");
    click(&d, 0, 0, 0, "Placed Palm");
    press(&d, "y", "Split into 5 parts");
    xdotool(d.window, "key j");
    click(&d, 0, 1, 0.2, "Joined 4 to Wood");

    import_through_dialog(&d, berry_path(), "Imported Berry");
    click(&d, -1.5, 3.92, 0, "Placed Berry");
    xdotool(d.window, "key l");
    click(&d, 0, 1, 0.2, "Linked to the nearest body of Palm");

    xdotool(d.window, "key b");
    drag(&d, (double[]){-3, 0, 2}, (double[]){-1, 0, 2}, "Painted");
    drag(&d, (double[]){0, 0.8, 0.2}, (double[]){0, 2, 0.2}, "Painted");
    drag(&d, (double[]){4, 0, -2}, (double[]){5, 0, -2}, "Painted");
    press(&d, "ctrl+z", "Undone: Paint");
    press(&d, "ctrl+s", "Saved grove.glb");
    g_autoptr(GBytes) before_play = read_bytes(scratch_path("grove.glb"));

    xdotool(d.window, "key F5");
    wait_for_title(d.window, "(playing)");
    click(&d, 1.5, 3.9, 0, "Hit Leaf");
    xdotool(d.window, "key Escape");
    wait_for_title(d.window, "grove.glb - ");
    press(&d, "ctrl+s", "Saved grove.glb");
    g_autoptr(GBytes) after_play = read_bytes(scratch_path("grove.glb"));
    assert_true(g_bytes_equal(before_play, after_play));
    xdotool(d.window, "key ctrl+q");
    assert_int_equal(wait_for_exit(d.window), 0);
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);

    g_auto(test_run) run = EPIPHYTE("sim", scratch_path("grove.glb"), "--steps", "60", "--json");
    assert_exit(run, 0);
    assert_int_equal(count_riders(run.json, "Berry", "Leaf.2"), 1);
    assert_true(count_riders(run.json, "Berry.1", "Ground") > 10);
    assert_true(count_riders(run.json, "Berry.2", "Wood") > 3);
    size_t i;
    const json_t *decor;
    json_array_foreach(json_object_get(run.json, "decor"), i, decor)
        assert_true(json_number_value(json_array_get(json_object_get(decor, "matrix"), 12)) < 2);
}

TEST(closing_asks_and_a_kill_loses_nothing)
{
    g_autoptr(editor) e = rigged_palm();
    desk d = open_desk(e, "<i>kept & safe.glb");
    point_at(&d, 1.5, 3.92, 0);
    xdotool(d.window, "click 1");
    press(&d, "Delete", "Deleted");
    wait_for_output(d.window, "Autosaved");
    xdotool(d.window, "key ctrl+q");
    focus_window(d.window, "Unsaved Changes");
    xdotool(d.window, "key Escape");
    wait_for_no_window(d.window, "Unsaved Changes");
    wait_for_title(d.window, "*<i>kept & safe.glb");
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);

    d.window = OPEN_WINDOW(MAIN_TITLE, EDITOR_PATH);
    focus_window(d.window, "Recover Work");
    press(&d, "Return", "Recovered");
    focus_window(d.window, MAIN_TITLE);
    xdotool(d.window, "key ctrl+q");
    focus_window(d.window, "Unsaved Changes");
    xdotool(d.window, "key Return");
    assert_int_equal(wait_for_exit(d.window), 0);
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);

    g_autoptr(editor) saved = open_level(e->path);
    assert_int_equal(epi_level_about(saved->level)->joint_count, 3);
    g_autoptr(GDir) copies = g_dir_open(scratch_path("XDG_STATE_HOME/epiphyte/recovery"), 0, NULL);
    assert_null(g_dir_read_name(copies));
}

TEST(the_command_line_is_answered_without_a_window)
{
    g_auto(test_run) help = RUN(EDITOR_PATH, "--help");
    assert_exit(help, 0);
    assert_contains(help.out, "[LEVEL]");
    g_auto(test_run) version = EPIPHYTE("edit", "--version");
    assert_exit(version, 0);
    assert_contains(version.out, EPI_VERSION);
    g_auto(test_run) wrong = RUN(EDITOR_PATH, "--quality", "best");
    assert_exit(wrong, 2);
    g_auto(test_run) bad = RUN(EDITOR_PATH, scratch_file("bad.gltf", "{"));
    assert_exit(bad, 1);
    assert_contains(bad.err, "bad.gltf");
}

TEST(a_newer_gtk_is_asked_for_desktop_gl)
{
    const char *preload = "LD_PRELOAD=" EPI_BINARY_DIR "/tests/editor/libtest-newer-gtk.so";
    // One that is older than it says prints the flags that it does not know.
    g_auto(test_run) run =
        RUN("env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "GDK_BACKEND=x11", "GDK_DEBUG=the-users-own",
            "ASAN_OPTIONS=verify_asan_link_order=0", preload, EDITOR_PATH);
    assert_exit(run, 1);
    assert_contains(run.err, "the-users-own");
    assert_contains(run.err, "gl-prefer-gl");
}

TEST(keys_that_overlap_a_gesture_do_no_harm)
{
    g_autoptr(editor) e = rigged_palm();
    desk d = open_desk(e, "keys.glb");
    // The command ends a click on the sky, which selects nothing.
    point_at(&d, 1.5, 3.92, 0);
    xdotool(d.window, "click 1 mousemove %d %d mousedown 1 key F2 mouseup 1", d.corner[0] + 60, d.corner[1] + 20);
    // A flying key repeats after the button is up, and the eraser stays in hand.
    xdotool(d.window, "key x");
    repeat_keys(true);
    xdotool(d.window, "mousedown 3 keydown e mouseup 3 sleep 1.2 keyup e");
    repeat_keys(false);
    click(&d, 0, 0, 0, "Erased 0");
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);
}

// Of the inspector while nothing is selected: the last field of the wind, whose default is 20.
static void click_gust_size(const desk *d)
{
    xdotool(d->window, "mousemove %d %d click 1 sleep 0.3", d->corner[0] + d->lens.width + 200, d->corner[1] + 207);
}

TEST(no_shortcut_fires_from_a_field)
{
    g_autoptr(editor) e = rigged_palm();
    desk d = open_desk(e, "field.glb");
    click_gust_size(&d);
    xdotool(d.window, "key ctrl+a type 250");
    press(&d, "Return", "Set epi_wind_gust_size");
    click_gust_size(&d);
    xdotool(d.window, "key ctrl+d ctrl+g F5 Escape");
    press(&d, "ctrl+s", "Saved field.glb");
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);
    g_autoptr(editor) saved = open_level(e->path);
    assert_near(epi_level_about(saved->level)->wind->gust_size, 250, 0);
    assert_int_equal(epi_level_about(saved->level)->body_count, 6);
}

TEST(a_search_selects_only_its_matches)
{
    g_autoptr(editor) e = rigged_palm();
    desk d = open_desk(e, "search.glb");
    xdotool(d.window, "key ctrl+a ctrl+f type leaf.");
    press(&d, "Return", "Selected 3");
    press(&d, "Delete", "Deleted");
    press(&d, "ctrl+s", "Saved search.glb");
    close_window(d.window);
    g_autoptr(editor) saved = open_level(e->path);
    assert_int_equal(epi_level_about(saved->level)->body_count, 3);
}

// Loose triangles that fill a ball of 2 m radius, 3 m up.
static const char *crown_path(void)
{
    static const epi_material leaf = {.color = {0.05f, 0.3f, 0.05f, 1}, .double_sided = true};
    enum { CORNERS = 6000 };
    static float points[CORNERS][3];
    static uint32_t indices[CORNERS];
    epi_random random = {1};
    vec center = {0};
    for (uint32_t i = 0; i < CORNERS; i++) {
        const vec step = {epi_random_unit(&random) - 0.5, epi_random_unit(&random) - 0.5,
                          epi_random_unit(&random) - 0.5};
        center = i % 3 == 0 ? vec_step((vec){0, 3, 0}, vec_unit(step), 2 * cbrt(epi_random_unit(&random))) : center;
        vec_store_floats(vec_step(center, step, 0.7), points[i]);
        indices[i] = i;
    }
    g_autoptr(epi_mesh) mesh = epi_mesh_from_triangles(points[0], indices, CORNERS / 3, &leaf);
    g_autoptr(epi_document) document = epi_document_new(NULL);
    epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, NULL),
                          epi_document_add_mesh(document, mesh, NULL));
    must(epi_document_save(document, scratch_path("Crown.glb"), &why));
    return scratch_path("Crown.glb");
}

// In the colour of the selection, within so many metres of the crown's middle.
static int count_orange(const desk *d, double metres)
{
    g_auto(test_picture) screen = take_screenshot(d->window, "crown");
    double middle[2];
    require(edit_project(&d->lens, (vec){0, 3, 0}, middle));
    const int radius = (int)(metres / edit_pixel_size(&d->lens, (vec){0, 3, 0}));
    int count = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            const uint8_t *pixel =
                pixel_at(&screen, d->corner[0] + (int)middle[0] + x, d->corner[1] + (int)middle[1] + y);
            count += hypot(x, y) <= radius && pixel[0] > pixel[1] + 30 && pixel[1] > pixel[2] + 30;
        }
    }
    return count;
}

static bool is_outlined(test_window *window G_GNUC_UNUSED, void *d)
{
    return count_orange(d, 3) > 1000;
}

TEST(a_selected_crown_is_outlined_and_not_filled_in)
{
    g_autoptr(editor) e = open_level(NULL);
    must(edit_add_ground(e, &why));
    place(e, import(e, crown_path()), 0, 0, 0);
    desk d = open_desk(e, "crown.glb");
    point_at(&d, 0, 3, 0);
    xdotool(d.window, "key q click 1");
    wait_until(d.window, "the outline", is_outlined, &d);
    assert_int_equal(count_orange(&d, 1.4), 0);
    close_window(d.window);
}

TEST(a_wood_with_a_meadow_is_made_reopened_changed_for_all_its_trees_and_felled)
{
    g_autoptr(editor) empty = open_level(NULL);
    desk d = open_desk(empty, "wood.glb");
    press(&d, "shift+g", "Added a ground");
    xdotool(d.window, "key u");
    drag(&d, (double[]){-12, 0, -16}, (double[]){12, 0, -16}, "Sculpted");
    import_through_dialog(&d, palm_path(), "Imported Palm");
    press(&d, "t", "Made fellable");
    click(&d, 0, 0, 0, "Placed Palm");
    press(&d, "ctrl+c", "Copied");
    point_at(&d, -4, 0, -2);
    press(&d, "ctrl+v", "Pasted");
    xdotool(d.window, "key n");
    click(&d, 3, 0, 3, "Added a point");
    click(&d, 3, 0, -3, "Added a point");
    import_through_dialog(&d, berry_path(), "Imported Berry");
    xdotool(d.window, "key g");
    click(&d, -2, 0, 3, "Cover grows on Ground");
    xdotool(d.window, "key m");
    drag(&d, (double[]){-3, 0, 3}, (double[]){-2, 0, 3}, "Masked 1 cover");
    xdotool(d.window, "key ctrl+s ctrl+q");
    assert_int_equal(wait_for_exit(d.window), 0);
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);

    d.window = OPEN_WINDOW(MAIN_TITLE, EDITOR_PATH, empty->path);
    wait_until(d.window, "the viewport to be drawn", find_viewport, &d);
    point_at(&d, 0, 1, 0.2);
    xdotool(d.window, "click 1");
    press(&d, "shift+i", "Chose it");
    choose_file(&d, "ctrl+shift+r", "Swap File", box_path("Pole.glb", 0.6f, 5, 0.6f), "Read Pole.glb");
    xdotool(d.window, "key F5");
    wait_for_title(d.window, "(playing)");
    point_at(&d, 0, 4.5, 0.3);
    xdotool(d.window, "keydown shift click 1 keyup shift");
    wait_for_output(d.window, "Shot Palm, and it broke");
    xdotool(d.window, "key Escape");
    point_at(&d, 0, 2, 0.3);
    xdotool(d.window, "click 1");
    press(&d, "o", "Opened this copy");
    import_through_dialog(&d, berry_path(), "Imported Berry");
    xdotool(d.window, "key b mousemove %d %d click 1", d.corner[0] + d.lens.width / 2, d.corner[1] + d.lens.height / 2);
    wait_for_output(d.window, "Painted");
    press(&d, "ctrl+Return", "Applied to all copies");
    press(&d, "ctrl+s", "Saved wood.glb");
    assert_gtk_had_no_complaint(&d);
    close_window(d.window);

    g_autoptr(editor) e = open_level(empty->path);
    epi_level_copy copy;
    require(epi_level_about(e->level)->copy_count == 2 && epi_level_read_copy(e->level, 1, &copy, sizeof copy));
    assert_true(epi_level_about(copy.prefab)->rider_count == 2 && epi_level_rider_at(copy.prefab, 1)->count > 0);
    assert_true(edit_rider(e, node_named(e, "Ground"))->model->lods[0]->max[1] > 0.5f);
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_palm_is_imported_rigged_linked_painted_played_and_saved),
        cmocka_unit_test(closing_asks_and_a_kill_loses_nothing),
        cmocka_unit_test(the_command_line_is_answered_without_a_window),
        cmocka_unit_test(a_newer_gtk_is_asked_for_desktop_gl),
        cmocka_unit_test(keys_that_overlap_a_gesture_do_no_harm),
        cmocka_unit_test(no_shortcut_fires_from_a_field),
        cmocka_unit_test(a_search_selects_only_its_matches),
        cmocka_unit_test(a_selected_crown_is_outlined_and_not_filled_in),
        cmocka_unit_test(a_wood_with_a_meadow_is_made_reopened_changed_for_all_its_trees_and_felled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
