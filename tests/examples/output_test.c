// Runs each example and checks what it says. An argument names another folder that they were built into.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#include <glib/gstdio.h>

#define EXAMPLE(name) ("./" name)

static long number_after(const char *text, const char *words)
{
    const char *place = strstr(text, words);
    require(place);
    return strtol(place + strlen(words), NULL, 10);
}

TEST(moss_follows_the_pieces_or_goes_with_the_middle)
{
    g_auto(test_run) core = RUN(EXAMPLE("core"));
    assert_exit(core, 0);
    assert_string_equal(core.out, "Tuft 0 rides the stump, at x = 10.5, y = 1.0\n"
                                  "Tuft 1 had no piece in reach, and is gone\n"
                                  "Tuft 2 rides the top, at x = 13.5, y = 1.0\n");
}

TEST(tufts_ride_the_halves_of_a_plank_to_the_ground_in_ode)
{
    g_auto(test_run) ode = RUN(EXAMPLE("ode"));
    assert_exit(ode, 0);
    assert_string_equal(ode.out, "Tuft 0 rides the left half, 0.1 m above the ground\n"
                                 "Tuft 1 rides the left half, 0.1 m above the ground\n"
                                 "Tuft 2 rides the right half, 0.1 m above the ground\n"
                                 "Tuft 3 rides the right half, 0.1 m above the ground\n");
}

TEST(records_draw_what_matrices_do_for_the_upload_of_one_pose)
{
    g_auto(test_run) matrices = RUN(EXAMPLE("matrices"));
    g_auto(test_run) records = RUN(EXAMPLE("records"), "--still");
    assert_exit(matrices, 0);
    assert_exit(records, 0);
    assert_near(number_after(records.out, "covers "), number_after(matrices.out, "covers "), 20);
    assert_near(number_after(records.out, "centred on "), number_after(matrices.out, "centred on "), 1);
    // The wheel's rim is 160 pixels from its hub, which has rolled to the window's right edge.
    assert_in_range(number_after(records.out, "centred on "), 400 - 160, 400);
    assert_true(number_after(matrices.out, "uploaded ") >= 200 * 48);
    assert_int_equal(number_after(records.out, "uploaded "), 32);
}

TEST(a_level_from_memory_hands_over_its_bodies_and_is_drawn)
{
    g_auto(test_run) level = RUN(EXAMPLE("level"), source_path("tests/levels/tree.gltf"));
    assert_exit(level, 0);
    assert_contains(level.out, "Trunk: static, 1 collider(s) {\"epi_break\"");
    // Eight tufts of moss, the crown, the nest, the trunk and the ground.
    assert_contains(level.out, "Drew 12 instances");
    assert_true(number_after(level.out, "covers ") > 10000);
}

int main(int argc, char **argv)
{
    if (g_chdir(argc > 1 ? argv[1] : EPI_BINARY_DIR "/examples") != 0)
        return 1;
    g_setenv("SDL_VIDEODRIVER", "offscreen", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moss_follows_the_pieces_or_goes_with_the_middle),
        cmocka_unit_test(tufts_ride_the_halves_of_a_plank_to_the_ground_in_ode),
        cmocka_unit_test(records_draw_what_matrices_do_for_the_upload_of_one_pose),
        cmocka_unit_test(a_level_from_memory_hands_over_its_bodies_and_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
