// A view of a stage or a sim, as both apps use one.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): how POSIX asks for symlink

#include "gl/studio.h"

#include "level/keys.h"
#include "sim/sim.h"
#include "stage/stage.h"
#include "support/files.h"
#include "view/daylight.h"
#include "view/picture.h"
#include "view/view.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIZE = 96 };

// The example tree, seen from the front: a trunk at the origin with its crown 5 m up.
typedef struct scene {
    epi_level *level;
    sim *sim;
    view *view;
    canvas canvas;
    view_frame frame;
    epi_image picture;
} scene;

static scene open_scene(epi_quality quality)
{
    scene s = {.frame = {CAMERA_DEFAULTS, SIZE, SIZE, .alpha = 1}, .view = view_create(quality, NULL)};
    s.level = epi_load_level(source_path("tests/levels/tree.gltf"), NULL, NULL);
    require(s.level && s.view && canvas_bind(&s.canvas, SIZE, SIZE, 0, NULL));
    s.sim = sim_create(s.level, NULL, NULL);
    s.frame.camera.eye[1] = 3;
    s.frame.camera.eye[2] = 9;
    return s;
}

static void close_scene(scene *s)
{
    view_destroy(s->view);
    sim_destroy(s->sim);
    epi_destroy_level(s->level);
    canvas_free(&s->canvas);
    free(s->picture.rgba);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene, close_scene)

static epi_draw_stats draw(scene *s)
{
    free(s->picture.rgba);
    require(view_draw(s->view, &s->frame, NULL) && picture_capture(SIZE, SIZE, &s->picture, NULL));
    return view_read_stats(s->view);
}

// Bark is the only thing that is redder than it is green, above the horizon.
static bool shows_bark(const scene *s, double y)
{
    double at[2];
    require(camera_project(&s->frame.camera, SIZE, SIZE, (double[]){0, y, 0.2}, at));
    const uint8_t *pixel = &s->picture.rgba[4 * ((size_t)at[1] * SIZE + (size_t)at[0])];
    return pixel[0] > pixel[1] + 15;
}

TEST(pieces_are_drawn_as_they_come_and_not_once_they_go)
{
    g_auto(scene) s = open_scene(EPI_QUALITY_LOW);
    view_show_sim(s.view, s.sim);
    draw(&s);
    assert_true(shows_bark(&s, 3.3));

    sim_id trunk = 1, top = sim_id_limit(s.sim) + 1;
    assert_true(sim_cut(s.sim, trunk, (double[]){0, 2, 0}, (float[]){0, 1, 0}));
    assert_true(draw(&s).model_bytes > 0);
    assert_true(shows_bark(&s, 3.3));
    assert_true(sim_remove(s.sim, top));
    draw(&s);
    assert_false(shows_bark(&s, 3.3));
}

TEST(a_stage_looks_like_its_sim_and_either_may_replace_the_other)
{
    g_auto(scene) s = open_scene(EPI_QUALITY_MEDIUM);
    s.frame.overlays = VIEW_LINKS | VIEW_BOUNDS;
    view_show_sim(s.view, s.sim);
    draw(&s);
    g_autofree uint8_t *running = g_memdup2(s.picture.rgba, 4 * SIZE * SIZE);
    g_clear_pointer(&s.sim, sim_destroy);

    epi_world *world;
    epi_create_world(NULL, &world);
    epi_stage *stage = epi_create_stage(s.level, world, NULL);
    view_show_stage(s.view, stage);
    assert_int_equal(draw(&s).drawn, 10);
    assert_memory_equal(s.picture.rgba, running, 4 * SIZE * SIZE);
    epi_destroy_stage(stage);
    epi_destroy_world(world);

    view_show_stage(s.view, NULL);
    assert_int_equal(draw(&s).triangles, 0);
    assert_false(shows_bark(&s, 3.3));
}

TEST(walking_uploads_no_poses_until_the_eye_has_gone_far)
{
    g_auto(scene) s = open_scene(EPI_QUALITY_LOW);
    view_show_sim(s.view, s.sim);
    draw(&s);
    int moves = 0;
    for (int step = 1; step <= 120; step++) {
        s.frame.camera.eye[2] = 10.0 * step;
        moves += draw(&s).pose_bytes > 0;
    }
    assert_int_equal(moves, 2);
}

// Standard output is such a link to a pipe.
TEST(a_picture_is_written_through_a_link_which_stays)
{
    const char *pipe = scratch_path("pipe"), *to_pipe = scratch_path("to-pipe");
    const char *file = scratch_file("file", "old"), *to_file = scratch_path("to-file");
    require(mkfifo(pipe, 0600) == 0 && symlink(pipe, to_pipe) == 0 && symlink(file, to_file) == 0);
    int reader = open(pipe, O_RDONLY | O_NONBLOCK);
    const epi_image dot = {1, 1, (uint8_t[]){1, 2, 3, 255}};
    require(reader >= 0 && picture_write(&dot, to_pipe, NULL) && picture_write(&dot, to_file, NULL));
    assert_true(g_file_test(to_pipe, G_FILE_TEST_IS_SYMLINK) && g_file_test(to_file, G_FILE_TEST_IS_SYMLINK));

    char piped[256];
    g_autoptr(GBytes) saved = read_bytes(file);
    assert_int_equal(read(reader, piped, sizeof piped), g_bytes_get_size(saved));
    assert_memory_equal(piped, "\x89PNG", 4);
    close(reader);
}

TEST(a_levels_keys_place_the_sun_and_set_the_haze)
{
    const epi_daylight usual = EPI_SCENE_DEFAULTS.daylight;
    epi_daylight light = usual;
    g_autoptr(epi_document) document = epi_document_new(NULL);
    daylight_read(document, &light);
    assert_memory_equal(&light, &usual, sizeof light);
    epi_document_set_number(document, EPI_NONE, EPI_KEY_SUN_HEIGHT, 5);
    epi_document_set_number(document, EPI_NONE, EPI_KEY_SUN_BEARING, 90);
    epi_document_set_number(document, EPI_NONE, EPI_KEY_HAZE, 50);
    daylight_read(document, &light);
    assert_near(light.to_sun[0], 0.9962, 1e-4);
    assert_near(light.to_sun[1], 0.0872, 1e-4);
    assert_near(light.haze_distance, 50, 0);
    assert_true(light.sun[2] < usual.sun[2] / 1.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_drawn_as_they_come_and_not_once_they_go),
        cmocka_unit_test(a_stage_looks_like_its_sim_and_either_may_replace_the_other),
        cmocka_unit_test(walking_uploads_no_poses_until_the_eye_has_gone_far),
        cmocka_unit_test(a_picture_is_written_through_a_link_which_stays),
        cmocka_unit_test(a_levels_keys_place_the_sun_and_set_the_haze),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}
