// Levels that a release wrote run as they did then. Each NAME.result is what its `sim --json` printed.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#include <stdbool.h>

static const char *stored(const char *name, const char *suffix)
{
    g_autofree char *path = g_strconcat("tests/released/0.1.0/levels/", name, suffix, NULL);
    return source_path(path);
}

// Members may have been added since. Real numbers, which physics gives, need only be near.
static bool is_alike(json_t *was, const json_t *now, double tolerance)
{
    if (json_is_number(was) && json_is_number(now) && (json_is_real(was) || json_is_real(now)))
        return fabs(json_number_value(was) - json_number_value(now)) <= tolerance;
    bool alike = json_is_object(was) ||
                 (json_is_array(was) ? json_array_size(was) == json_array_size(now) : json_equal(was, now));
    for (size_t i = 0; i < json_array_size(was); i++)
        alike = alike && is_alike(json_array_get(was, i), json_array_get(now, i), tolerance);
    for (void *at = json_object_iter(was); at; at = json_object_iter_next(was, at))
        alike =
            alike && is_alike(json_object_iter_value(at), json_object_get(now, json_object_iter_key(at)), tolerance);
    return alike;
}

// The events of one step are in no set order.
static void compare(const char *name, const test_run *run, double tolerance)
{
    static const char *const LISTS[] = {"bodies", "joints", "decor", "events"};
    assert_exit(*run, 0);
    json_auto_t *then = json_load_file(stored(name, ".result"), 0, NULL);
    require(then);
    for (size_t list = 0; list < G_N_ELEMENTS(LISTS); list++) {
        const json_t *was = json_object_get(then, LISTS[list]), *now = json_object_get(run->json, LISTS[list]);
        assert_int_equal(json_array_size(now), json_array_size(was));
        for (size_t i = 0; i < json_array_size(was); i++) {
            bool is_found = false;
            for (size_t k = 0; k < json_array_size(now); k++)
                is_found |= (k == i || g_str_equal(LISTS[list], "events")) &&
                            is_alike(json_array_get(was, i), json_array_get(now, k), tolerance);
            if (!is_found)
                fail_msg("%s: entry %zu of %s differs", name, i, LISTS[list]);
        }
    }
}

TEST(stored_levels_open_whole)
{
    const char *names[] = {"encodings", "rigs", "scattered", "palm-wrecked", "plank-wrecked", "tree-wrecked"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(test_run) run = EPIPHYTE("sim", stored(names[i], ".glb"), "--steps", "0", "--json");
        compare(names[i], &run, 1e-5);
    }
}

TEST(stored_scripts_end_as_they_did)
{
    const char *names[] = {"palm", "plank", "tree"};
    const double tolerances[] = {0.01, 0.01, 0.25}; // a falling trunk bounces and rolls
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(test_run) run =
            EPIPHYTE("sim", stored(names[i], ".glb"), "--script", stored(names[i], ".json"), "--json");
        compare(names[i], &run, tolerances[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_levels_open_whole),
        cmocka_unit_test(stored_scripts_end_as_they_did),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
