// `epiphyte convert`.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

static void convert(const char *from, const char *to)
{
    g_auto(test_run) run = EPIPHYTE("convert", from, "-o", to);
    assert_exit(run, 0);
}

TEST(the_name_chooses_the_format_and_a_round_trip_changes_nothing)
{
    convert(source_path("tests/levels/encodings.gltf"), scratch_path("first.glb"));
    convert(scratch_path("first.glb"), scratch_path("text.GLTF"));
    convert(scratch_path("text.GLTF"), scratch_path("second.glb"));
    convert(scratch_path("second.glb"), scratch_path("second.glb"));
    g_autoptr(GBytes) first = read_bytes(scratch_path("first.glb")), second = read_bytes(scratch_path("second.glb"));
    g_autoptr(GBytes) text = read_bytes(scratch_path("text.GLTF"));
    assert_memory_equal(g_bytes_get_data(first, NULL), "glTF", 4);
    assert_memory_equal(g_bytes_get_data(text, NULL), "{", 1);
    assert_true(g_bytes_equal(first, second));
}

TEST(a_converted_level_runs_as_the_original_does)
{
    const char *original = source_path("tests/levels/tree.gltf"), *script = source_path("tests/levels/tree.json");
    convert(original, scratch_path("tree.glb"));
    g_auto(test_run) expected = EPIPHYTE("sim", original, "--script", script, "--steps", "90", "--json");
    g_auto(test_run) actual = EPIPHYTE("sim", scratch_path("tree.glb"), "--script", script, "--steps", "90", "--json");
    assert_exit(actual, 0);
    assert_string_equal(actual.out, expected.out);
}

TEST(an_output_that_cannot_be_written_is_a_failure)
{
    g_autofree char *nowhere = g_build_filename(scratch_path("absent"), "level.glb", NULL);
    const char *outputs[] = {scratch_path("level.obj"), nowhere};
    const char *reasons[] = {".glb or .gltf", "No such file or directory"};
    for (int i = 0; i < 2; i++) {
        g_auto(test_run) run = EPIPHYTE("convert", source_path("tests/levels/palm.gltf"), "-o", outputs[i]);
        assert_exit(run, 1);
        assert_contains(run.err, outputs[i]);
        assert_contains(run.err, reasons[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_name_chooses_the_format_and_a_round_trip_changes_nothing),
        cmocka_unit_test(a_converted_level_runs_as_the_original_does),
        cmocka_unit_test(an_output_that_cannot_be_written_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
