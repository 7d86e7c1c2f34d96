// `epiphyte demo`, and the two scenes that are played in its level.
#include "support/test.h"

#include "support/files.h"
#include "support/program.h"

static const char *write_demo(const char *name, const char *tufts, const char *seed)
{
    const char *path = scratch_path(name);
    g_auto(test_run) demo = EPIPHYTE("demo", "-o", path, "--decor", tufts, "--seed", seed);
    assert_exit(demo, 0);
    return path;
}

static json_int_t count_decor(const char *path)
{
    g_auto(test_run) check = EPIPHYTE("check", path, "--json");
    assert_exit(check, 0);
    assert_int_equal(json_array_size(json_object_get(check.json, "warnings")), 0);
    return json_integer_value(json_object_get(check.json, "decor"));
}

TEST(it_has_200000_tufts_and_loads_without_a_warning)
{
    const char *path = scratch_path("default.glb");
    g_auto(test_run) demo = EPIPHYTE("demo", "-o", path);
    assert_exit(demo, 0);
    assert_int_equal(count_decor(path) - count_decor(write_demo("bare.glb", "0", "1")), 200000);
}

TEST(the_same_seed_gives_the_same_file)
{
    g_autoptr(GBytes) first = read_bytes(write_demo("first.glb", "100", "5"));
    g_autoptr(GBytes) again = read_bytes(write_demo("again.glb", "100", "5"));
    g_autoptr(GBytes) other = read_bytes(write_demo("other.glb", "100", "6"));
    assert_true(g_bytes_equal(first, again));
    assert_false(g_bytes_equal(first, other));
}

static json_t *play_scenes(const char *level, const char *steps)
{
    g_auto(test_run) sim =
        EPIPHYTE("sim", level, "--script", source_path("apps/cli/demo/scenes.json"), "--steps", steps, "--json");
    assert_exit(sim, 0);
    return json_incref(sim.json);
}

// The first decor of this name on the body of this name.
static const json_t *find_rider(const json_t *state, const char *body_name, const char *name)
{
    const json_t *bodies = json_object_get(state, "bodies"), *decor = json_object_get(state, "decor"), *id = NULL;
    for (size_t i = 0; i < json_array_size(bodies); i++)
        if (g_str_equal(json_string_value(json_object_get(json_array_get(bodies, i), "name")), body_name))
            id = json_object_get(json_array_get(bodies, i), "id");
    for (size_t i = 0; i < json_array_size(decor); i++) {
        const json_t *rider = json_array_get(decor, i);
        if (json_equal(json_object_get(rider, "body"), id) &&
            g_str_equal(json_string_value(json_object_get(rider, "name")), name))
            return rider;
    }
    fail_msg("no %s rides %s", name, body_name);
    return NULL;
}

static double coordinate(const json_t *decor, size_t axis)
{
    return json_number_value(json_array_get(json_object_get(decor, "matrix"), 12 + axis));
}

static double distance_between(const json_t *a, const json_t *b)
{
    return hypot(coordinate(a, 0) - coordinate(b, 0),
                 hypot(coordinate(a, 1) - coordinate(b, 1), coordinate(a, 2) - coordinate(b, 2)));
}

TEST(the_mistletoe_swings_and_the_crown_comes_down_while_the_moss_stays)
{
    const char *level = write_demo("scenes.glb", "0", "1");
    json_auto_t *before = play_scenes(level, "60");
    json_auto_t *swinging = play_scenes(level, "72");
    json_auto_t *after = play_scenes(level, "600");

    const json_t *hanging = find_rider(before, "Palm.0.Frond.0", "Mistletoe");
    assert_true(distance_between(hanging, find_rider(swinging, "Palm.0.Frond.0", "Mistletoe")) > 0.4);
    assert_true(distance_between(hanging, find_rider(after, "Palm.0.Frond.0", "Mistletoe")) < 0.15);

    double standing = coordinate(find_rider(before, "Tree.0", "Crown"), 1);
    assert_true(coordinate(find_rider(after, "Tree.0/1", "Crown"), 1) < standing - 1.5);
    assert_true(coordinate(find_rider(after, "Tree.0/0", "Moss"), 1) < standing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_200000_tufts_and_loads_without_a_warning),
        cmocka_unit_test(the_same_seed_gives_the_same_file),
        cmocka_unit_test(the_mistletoe_swings_and_the_crown_comes_down_while_the_moss_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
