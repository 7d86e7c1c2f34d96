// The Vulkan example, under Khronos's validation layer, against the OpenGL one.
#include "support/files.h"
#include "support/picture.h"
#include "support/program.h"
#include "support/test.h"

static test_picture picture_from(const char *example)
{
    g_setenv("PICTURE", scratch_path("wheel.ppm"), TRUE);
    g_auto(test_run) run = RUN(example);
    assert_exit(run, 0);
    assert_contains(run.out, "uploaded 32 bytes of records and poses, and made 2 draws");
    if (strstr(run.out, "Validation") || strstr(run.err, "ERROR"))
        fail_msg("%s%s", run.out, run.err);
    return read_picture(scratch_path("wheel.ppm"));
}

TEST(vulkan_draws_the_riding_swaying_leaves_that_opengl_does)
{
    g_setenv("SDL_VIDEODRIVER", "offscreen", TRUE);
    g_setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", TRUE);
    g_auto(test_picture) gl = picture_from(EPI_BINARY_DIR "/examples/records");
    g_auto(test_picture) vulkan = picture_from(EPI_BINARY_DIR "/examples/vulkan");
    g_autofree uint8_t *nothing = g_malloc0_n((size_t)gl.width * gl.height, 4);
    for (int i = 0; i < gl.width * gl.height; i++)
        nothing[4 * i + 3] = 255;
    const double covered = changed_fraction(&(test_picture){gl.width, gl.height, nothing}, &gl, 1);
    const double differing = changed_fraction(&gl, &vulkan, 1);
    print_message("Leaves cover %.2f%% of the picture, and %.4f%% differs\n", 100 * covered, 100 * differing);
    assert_true(covered > 0.03 && covered < 0.1);
    assert_true(differing < 0.002 * covered);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vulkan_draws_the_riding_swaying_leaves_that_opengl_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
