// The example of cover, which the first release's headers cannot build.
#include "support/program.h"
#include "support/test.h"

TEST(a_billion_blades_are_flown_over_in_a_few_megabytes)
{
    g_setenv("SDL_VIDEODRIVER", "offscreen", TRUE);
    g_auto(test_run) meadow = RUN((EPI_BINARY_DIR "/examples/meadow"));
    assert_exit(meadow, 0);
    assert_in_range(strtol(meadow.out, NULL, 10), 16 * 3 * 40 * 40, 16 * 3 * 52 * 52);
    assert_true(strtod(strstr(meadow.out, "in ") + 3, NULL) < 10);
    assert_contains(meadow.out, "The last frame covers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_billion_blades_are_flown_over_in_a_few_megabytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
