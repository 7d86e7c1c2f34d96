// The embedding guide's game, which the first release's headers cannot build.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

static long plants_in(const char *line)
{
    return strtol(strstr(line, "raft, ") + 6, NULL, 10);
}

TEST(a_second_run_starts_where_the_first_was_saved)
{
    g_setenv("SDL_VIDEODRIVER", "offscreen", TRUE);
    g_auto(test_run) first = RUN((EPI_BINARY_DIR "/examples/game"), scratch_path("save"));
    g_auto(test_run) second = RUN((EPI_BINARY_DIR "/examples/game"), scratch_path("save"));
    assert_exit(first, 0);
    assert_exit(second, 0);
    const char *end = strstr(first.out, "End: step 120, 60 reeds");
    require(end);
    assert_contains(second.out, end + strlen("End"));
    // Thirty plants to the square metre, of which a strip 2.4 m wide and 4.2 m long, with round ends, is mown.
    assert_near(plants_in(first.out), 30 * G_PI * 8 * 8, 200);
    assert_near(plants_in(first.out) - plants_in(end), 30 * (2.4 * 4.2 + G_PI * 1.2 * 1.2), 3 * sqrt(440));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_run_starts_where_the_first_was_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
