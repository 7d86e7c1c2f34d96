// The benchmark runs, agrees with its rivals, and reports every key. No time is judged here.
#include "support/program.h"
#include "support/test.h"

#define BENCH(...) RUN((EPI_BINARY_DIR "/epiphyte-bench"), __VA_ARGS__)

static void skip_without_rivals(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        skip();
#endif
}

static double figure(const test_run *bench, const char *key)
{
    const json_t *value = json_object_get(bench->json, key);
    if (!json_is_number(value))
        fail_msg("%s is missing", key);
    return json_number_value(value);
}

TEST(a_quick_run_gives_every_headline_and_meets_the_targets_that_are_not_times)
{
#ifdef EPI_SANITIZED
    skip(); // ten million decor would take minutes and gigabytes
#endif
    skip_without_rivals();
    g_auto(test_run) bench = BENCH("--quick", "--json");
    assert_exit(bench, 0);
    const char *const ratios[] = {"frame_vs_hand_written", "follow_speedup", "export_vs_memcpy",
                                  "cull_speedup",          "cull_vs_grid",   "break_speedup",
                                  "break_vs_bounds",       "submit_speedup", "submit_vs_pose_buffer"};
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++) {
        g_autofree char *ours = g_strconcat(ratios[i], "_ours_ms", NULL),
                        *rival = g_strconcat(ratios[i], "_rival_ms", NULL);
        assert_near(figure(&bench, ratios[i]) * figure(&bench, ours) / figure(&bench, rival), 1, 1e-3);
    }
    assert_near(figure(&bench, "chip_growth") * figure(&bench, "chip_growth_small_ms") /
                    figure(&bench, "chip_growth_large_ms"),
                1, 1e-3);
    assert_true(figure(&bench, "cover_grow_vs_memcpy") > 0 && figure(&bench, "cover_world_growth") > 0);
    assert_true(figure(&bench, "cover_megabytes") <= 80 && figure(&bench, "cover_mown_bytes") < 4000);
    assert_true(figure(&bench, "forest_step_growth") > 0 && figure(&bench, "forest_wake_vs_cut") > 0);
    assert_in_range(ceil(figure(&bench, "forest_bytes_per_tree")), 96, 250);
    assert_near(figure(&bench, "forest_sweep16_felled"), 1, 0);
    assert_near(figure(&bench, "frame_excess"), 1.1, 0.1);
    assert_in_range(ceil(figure(&bench, "frame_bytes_per_decor")), 48, 88);
    assert_near(figure(&bench, "cull_excess"), 1.25, 0.25);
    assert_near(figure(&bench, "rest_uploaded_bytes"), 0, 0);
    assert_in_range(ceil(figure(&bench, "bytes_per_decor")), 48, 80);
    assert_null(json_object_get(bench.json, "load_time_growth"));
}

TEST(one_section_prints_its_table_alone)
{
    skip_without_rivals();
    g_auto(test_run) bench = BENCH("--quick", "--only", "break");
    assert_exit(bench, 0);
    assert_contains(bench.out, "break_speedup");
    assert_null(strstr(bench.out, "follow_speedup"));
}

TEST(an_unknown_section_is_wrong_usage)
{
    skip_without_rivals();
    g_auto(test_run) bench = BENCH("--only", "fast");
    assert_exit(bench, 2);
    assert_contains(bench.err, "names no section");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quick_run_gives_every_headline_and_meets_the_targets_that_are_not_times),
        cmocka_unit_test(one_section_prints_its_table_alone),
        cmocka_unit_test(an_unknown_section_is_wrong_usage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
