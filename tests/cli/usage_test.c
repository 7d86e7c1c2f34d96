// What every subcommand shares: help, exit status, strict options and safe output.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#include <epiphyte/epiphyte.h>

TEST(help_and_version_succeed)
{
    g_auto(test_run) help = EPIPHYTE("--help");
    assert_exit(help, 0);
    assert_contains(help.out, "Commands:");
    g_auto(test_run) version = EPIPHYTE("--version");
    assert_exit(version, 0);
    assert_string_equal(version.out, "epiphyte " EPI_VERSION "\n");
}

TEST(no_command_is_wrong_usage)
{
    g_auto(test_run) bare = RUN(EPIPHYTE_PATH);
    assert_exit(bare, 2);
    assert_string_equal(bare.out, "");
    assert_contains(bare.err, "Commands:");
}

TEST(a_value_is_read_whole_or_refused_with_the_right_form)
{
    const char *const cases[][3] = {{"--steps", "-1", "a whole number"},
                                    {"--steps", "12x", "a whole number"},
                                    {"--steps", "", "a whole number"},
                                    {"--steps", "4294967296", "to 4294967295"},
                                    {"--size", "640", "WIDTHxHEIGHT"},
                                    {"--size", "0x9", "from 1"},
                                    {"--eye", "1,2", "X,Y,Z"},
                                    {"--eye", "1,2,nan", "X,Y,Z"},
                                    {"--eye", "1,2,1e99", "X,Y,Z"},
                                    {"--fov", "1,5", "a number"},
                                    {"--quality", "best", "low|medium|high"},
                                    {"--overlay", "links,", "bounds"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(test_run) render = EPIPHYTE("render", "level.glb", "-o", "out.png", cases[i][0], cases[i][1]);
        assert_exit(render, 2);
        assert_contains(render.err, cases[i][0]);
        assert_contains(render.err, cases[i][2]);
    }
}

TEST(missing_and_extra_arguments_are_wrong_usage)
{
    g_auto(test_run) no_level = EPIPHYTE("check");
    assert_exit(no_level, 2);
    g_auto(test_run) two_levels = EPIPHYTE("check", "a.glb", "b.glb");
    assert_exit(two_levels, 2);
    g_auto(test_run) no_output = EPIPHYTE("demo");
    assert_exit(no_output, 2);
    g_auto(test_run) no_value = EPIPHYTE("sim", "a.glb", "--steps");
    assert_exit(no_value, 2);
    g_auto(test_run) unknown = EPIPHYTE("check", "a.glb", "--fast");
    assert_exit(unknown, 2);
    assert_contains(unknown.err, "epiphyte check --help");
}

TEST(file_names_need_not_suit_the_locale)
{
    const char *level = source_path("tests/levels/tree.gltf");
    const char *const names[] = {"træ 木.glb", "latin-\xe6.glb"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = scratch_path(names[i]);
        g_auto(test_run) convert = RUN("env", "LC_ALL=C", EPIPHYTE_PATH, "convert", level, "-o", path, "--json");
        assert_exit(convert, 0);
        assert_non_null(convert.json);
        g_auto(test_run) check = RUN("env", "LC_ALL=C", EPIPHYTE_PATH, "check", path);
        assert_exit(check, 0);
    }
}

TEST(an_argument_cannot_steer_the_terminal)
{
    g_auto(test_run) unknown = EPIPHYTE("\x1b[2J\xc2\x9b\xffÅ\n");
    assert_exit(unknown, 2);
    assert_contains(unknown.err, "\"\\u001b[2J\\u009b\uFFFDÅ\\u000a\"");
}

TEST(a_full_disk_is_a_failure)
{
    g_auto(test_run) full = RUN("sh", "-c", "\"$0\" --help > /dev/full", EPIPHYTE_PATH);
    assert_exit(full, 1);
    assert_contains(full.err, "No space left");
}

TEST(a_closed_pipe_is_a_failure_and_not_a_signal)
{
    const char *script = "mkfifo \"$1\" && exec 3<>\"$1\" 4>\"$1\" 3<&- && exec env --default-signal \"$0\" --help >&4";
    g_auto(test_run) closed = RUN("sh", "-c", script, EPIPHYTE_PATH, scratch_path("pipe"));
    assert_exit(closed, 1);
    assert_contains(closed.err, "Broken pipe");
}

TEST(edit_starts_the_editor_from_beside_itself)
{
    const char *copy = scratch_path("bin/epiphyte");
    g_auto(test_run) copying = RUN("cp", EPIPHYTE_PATH, copy);
    assert_exit(copying, 0);
    g_auto(test_run) alone = RUN(copy, "edit");
    assert_exit(alone, 1);
    assert_contains(alone.err, scratch_path("bin/epiphyte-editor"));

    g_auto(test_run) mode = RUN("chmod", "+x", scratch_file("bin/epiphyte-editor", "#!/bin/sh\necho \"editing $1\"\n"));
    assert_exit(mode, 0);
    g_auto(test_run) edit = RUN(copy, "edit", "a grove.glb");
    assert_exit(edit, 0);
    assert_string_equal(edit.out, "editing a grove.glb\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_succeed),
        cmocka_unit_test(no_command_is_wrong_usage),
        cmocka_unit_test(a_value_is_read_whole_or_refused_with_the_right_form),
        cmocka_unit_test(missing_and_extra_arguments_are_wrong_usage),
        cmocka_unit_test(file_names_need_not_suit_the_locale),
        cmocka_unit_test(an_argument_cannot_steer_the_terminal),
        cmocka_unit_test(a_full_disk_is_a_failure),
        cmocka_unit_test(a_closed_pipe_is_a_failure_and_not_a_signal),
        cmocka_unit_test(edit_starts_the_editor_from_beside_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
