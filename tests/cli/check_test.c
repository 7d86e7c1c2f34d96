// `epiphyte check`.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

static json_int_t count(const test_run *run, const char *key)
{
    return json_integer_value(json_object_get(run->json, key));
}

TEST(it_counts_every_instance_and_surface)
{
    g_auto(test_run) run = EPIPHYTE("check", source_path("tests/levels/palm.gltf"), "--json");
    assert_exit(run, 0);
    assert_true(count(&run, "bodies") == 8 && count(&run, "joints") == 6 && count(&run, "decor") == 12);
    assert_int_equal(count(&run, "triangles"), (8 + 12) * 12);
    assert_int_equal(json_array_size(json_object_get(run.json, "warnings")), 0);
}

TEST(authored_pieces_are_not_counted)
{
    g_auto(test_run) run = EPIPHYTE("check", source_path("tests/levels/plank.gltf"), "--json");
    assert_true(count(&run, "bodies") == 2 && count(&run, "triangles") == (2 + 4) * 12);
}

TEST(too_many_links_is_a_failure_that_names_the_body)
{
    const char *levels[] = {"tests/levels/palm.gltf", "tests/levels/tree.gltf"};
    const char *enough[] = {"6", "10"}, *too_few[] = {"5", "9"}; // six joints; a crown, its nest and eight of moss
    for (int i = 0; i < 2; i++) {
        g_auto(test_run) within = EPIPHYTE("check", source_path(levels[i]), "--max-links", enough[i]);
        assert_exit(within, 0);
        g_auto(test_run) over = EPIPHYTE("check", source_path(levels[i]), "--max-links", too_few[i]);
        assert_exit(over, 1);
        assert_contains(over.err, "\"Trunk\"");
    }
}

TEST(a_bad_level_gets_one_message_and_no_output)
{
    const char *path =
        scratch_file("bad.gltf", "{\"asset\": {\"version\": \"2.0\"}, \"animations\": [{}],"
                                 "\"nodes\": [{\"name\": \"Moss\", \"extras\": {\"epi_orphan\": \"drop\"}}]}");
    g_auto(test_run) run = EPIPHYTE("check", path, "--json");
    assert_exit(run, 1);
    assert_contains(run.err, "bad.gltf: node 0 \"Moss\": epi_orphan is \"drop\"; use delete, stay or fall\n");
    assert_ptr_equal(strchr(run.err, '\n'), strrchr(run.err, '\n'));
    assert_string_equal(run.out, "");
}

TEST(names_stay_text_in_warnings)
{
    const char *path =
        scratch_file("odd\xff.gltf", "{\"asset\": {\"version\": \"2.0\"},"
                                     "\"nodes\": [{\"name\": \"\\u009b\\\"\", \"extras\": {\"epi_\\u001b[2J\": 1}}]}");
    g_auto(test_run) run = EPIPHYTE("check", path, "--json");
    assert_exit(run, 0);
    assert_int_equal(json_array_size(json_object_get(run.json, "warnings")), 1);
    assert_true(g_utf8_validate(run.err, -1, NULL) && !strchr(run.err, '\x1b') && !strstr(run.err, "\xc2\x9b"));
}

TEST(the_flag_that_the_message_names_lets_a_level_read_outside)
{
    scratch_file("data.bin", "data");
    const char *path =
        scratch_file("inner/level.gltf", "{\"asset\": {\"version\": \"2.0\"},"
                                         "\"buffers\": [{\"byteLength\": 4, \"uri\": \"../data.bin\"}]}");
    g_auto(test_run) refused = EPIPHYTE("check", path);
    assert_exit(refused, 1);
    assert_contains(refused.err, "--allow-outside");
    g_auto(test_run) allowed = EPIPHYTE("check", path, "--allow-outside");
    assert_exit(allowed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_counts_every_instance_and_surface),
        cmocka_unit_test(authored_pieces_are_not_counted),
        cmocka_unit_test(too_many_links_is_a_failure_that_names_the_body),
        cmocka_unit_test(a_bad_level_gets_one_message_and_no_output),
        cmocka_unit_test(names_stay_text_in_warnings),
        cmocka_unit_test(the_flag_that_the_message_names_lets_a_level_read_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
