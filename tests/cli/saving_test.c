// What is saved loads again, and a save that fails or is stopped leaves only the old file.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#include <signal.h>
#include <sys/wait.h>

#define YARD source_path("tests/levels/yard.gltf")

static unsigned count_files(const char *beside)
{
    g_autofree char *path = g_path_get_dirname(beside);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    unsigned count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

static void assert_untouched(const char *path)
{
    g_autofree char *text = NULL;
    require(g_file_get_contents(path, &text, NULL, NULL));
    assert_string_equal(text, "old");
    assert_int_equal(count_files(path), 1);
}

TEST(saving_again_and_again_adds_nothing)
{
    const char *from = source_path("tests/levels/palm.gltf"), *to = scratch_path("palm.gltf");
    const char *lists[] = {"nodes", "meshes", "accessors"};
    json_auto_t *first = NULL;
    for (int round = 0; round < 3; round++, from = to) {
        g_auto(test_run) run = EPIPHYTE("sim", from, "--steps", "0", "--save", to, "--json");
        assert_int_equal(json_array_size(json_object_get(run.json, "joints")), 6);
        json_auto_t *saved = json_load_file(to, 0, NULL);
        first = first ? first : json_incref(saved);
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
            assert_int_equal(json_array_size(json_object_get(saved, lists[i])),
                             json_array_size(json_object_get(first, lists[i])));
    }
}

TEST(decor_keeps_the_keys_of_its_parent_when_a_break_has_moved_it)
{
    json_auto_t *level = json_load_file(YARD, 0, NULL);
    json_t *nodes = json_object_get(level, "nodes"), *moss = json_array_get(nodes, 2);
    json_object_set_new(moss, "children", json_pack("[I]", (json_int_t)json_array_size(nodes)));
    json_array_append_new(nodes, json_pack("{sO}", "mesh", json_object_get(moss, "mesh")));
    json_object_del(moss, "mesh");
    const char *packed = scratch_path("packed.gltf"), *wreck = scratch_path("wreck.gltf");
    require(json_dump_file(level, packed, 0) == 0);
    g_auto(test_run) run = EPIPHYTE("sim", packed, "--script", source_path("tests/levels/yard.json"), "--save", wreck);
    assert_exit(run, 0);
    json_auto_t *saved = json_load_file(wreck, 0, NULL);
    unsigned swaying = 0;
    for (size_t i = 0; i < json_array_size(json_object_get(saved, "nodes")); i++) {
        const json_t *node = json_array_get(json_object_get(saved, "nodes"), i);
        swaying += json_object_get(node, "mesh") && json_object_get(json_object_get(node, "extras"), "epi_sway");
    }
    assert_int_equal(swaying, 1);
}

TEST(a_sheared_body_and_a_chipped_one_that_sways_can_be_saved_again)
{
    json_auto_t *level = json_load_file(YARD, 0, NULL);
    json_t *nodes = json_object_get(level, "nodes"), *post = json_array_get(nodes, 4);
    json_object_set_new(post, "scale", json_pack("[iii]", 1, 3, 1));
    json_object_set_new(json_array_get(nodes, 5), "rotation", json_pack("[iiff]", 0, 0, 0.6, 0.8));
    json_object_set_new(json_array_get(nodes, 0), "extras", json_pack("{sssf}", "epi_break", "chip", "epi_sway", 0.1));
    const char *path = scratch_path("sheared.gltf");
    const char *shot = scratch_file(
        "shot.json", "[{\"step\": 0, \"do\": \"blast\", \"at\": [-9, 0, -9], \"radius\": 1, \"impulse\": 5000}]");
    require(json_dump_file(level, path, 0) == 0);
    g_auto(test_run) first = EPIPHYTE("sim", path, "--script", shot, "--steps", "5", "--save", path, "--json");
    assert_true(json_array_size(json_object_get(first.json, "bodies")) > 4);
    for (int round = 0; round < 2; round++) {
        g_auto(test_run) again = EPIPHYTE("sim", path, "--steps", "5", "--save", path);
        assert_exit(again, 0);
        assert_string_equal(again.err, "");
    }
}

TEST(a_name_may_be_as_long_as_the_system_allows)
{
    g_autofree char *stem = g_strnfill(251, 'a'), *name = g_strconcat(stem, ".glb", NULL);
    g_auto(test_run) run = EPIPHYTE("convert", YARD, "-o", scratch_path(name));
    assert_exit(run, 0);
}

TEST(a_level_that_would_be_over_a_limit_is_not_saved)
{
    // A chain as deep as a level's may be, with the crate at its end. Each saved piece has a child.
    json_auto_t *level = json_load_file(YARD, 0, NULL);
    json_t *nodes = json_object_get(level, "nodes");
    json_int_t top = 1;
    json_object_del(json_array_get(nodes, 1), "children");
    for (int depth = 1; depth < 10000; depth++) {
        json_array_append_new(nodes, json_pack("{s[I]}", "children", top));
        top = (json_int_t)json_array_size(nodes) - 1;
    }
    json_object_set_new(level, "scenes", json_pack("[{s[I]}]", "nodes", top));
    const char *deep = scratch_path("deep.gltf"), *old = scratch_file("limit/old.glb", "old");
    require(json_dump_file(level, deep, 0) == 0);
    g_auto(test_run) run = EPIPHYTE("sim", deep, "--script", source_path("tests/levels/yard.json"), "--save", old);
    assert_exit(run, 1);
    assert_contains(run.err, "could not be loaded again");
    assert_contains(run.err, "deeper");
    assert_untouched(old);
}

static const char *demo(void)
{
    const char *path = scratch_path("demo.glb");
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_auto(test_run) run = EPIPHYTE("demo", "-o", path);
        assert_exit(run, 0);
    }
    return path;
}

TEST(a_signal_while_the_file_is_written_leaves_no_other)
{
    const char *path = scratch_file("signal/level.gltf", "old");
    const char *arguments[] = {EPIPHYTE_PATH, "convert", demo(), "-o", path, NULL};
    GPid child = 0;
    require(g_spawn_async(NULL, (char **)arguments, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                          NULL, &child, NULL));
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (count_files(path) > 1)
            kill(child, SIGTERM);
        g_usleep(200);
    }
    assert_int_equal(count_files(path), 1);
    g_auto(test_run) check = EPIPHYTE("check", path);
    assert_exit(check, 0);
}

TEST(running_out_of_memory_is_a_message_and_keeps_the_old_file)
{
#ifdef __SANITIZE_ADDRESS__
    print_message("the sanitizer cannot run under a cap on memory\n");
    skip();
#endif
    const char *old = scratch_file("memory/old.gltf", "old");
    unsigned failures = 0;
    for (int megabytes = 50;; megabytes += 40, failures++) {
        g_autofree char *cap = g_strdup_printf("--data=%d000000", megabytes);
        g_auto(test_run) run = RUN("prlimit", cap, EPIPHYTE_PATH, "sim", demo(), "--steps", "0", "--save", old);
        if (run.status == 0)
            break;
        assert_exit(run, 1);
        assert_contains(run.err, "memory");
        assert_untouched(old);
    }
    assert_true(failures > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saving_again_and_again_adds_nothing),
        cmocka_unit_test(decor_keeps_the_keys_of_its_parent_when_a_break_has_moved_it),
        cmocka_unit_test(a_sheared_body_and_a_chipped_one_that_sways_can_be_saved_again),
        cmocka_unit_test(a_name_may_be_as_long_as_the_system_allows),
        cmocka_unit_test(a_level_that_would_be_over_a_limit_is_not_saved),
        cmocka_unit_test(a_signal_while_the_file_is_written_leaves_no_other),
        cmocka_unit_test(running_out_of_memory_is_a_message_and_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
