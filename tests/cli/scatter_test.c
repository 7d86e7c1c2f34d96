// `epiphyte scatter`.
#include "support/test.h"

#include "support/files.h"
#include "support/program.h"

#define PALM source_path("tests/levels/palm.gltf")

// One triangle, a metre wide and high.
#define TRIANGLE                                                                                                \
    "\"asset\": {\"version\": \"2.0\"}, \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}]," \
    "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\","            \
    "\"min\": [0, 0, 0], \"max\": [1, 1, 0]}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"         \
    "\"buffers\": [{\"byteLength\": 36,"                                                                        \
    "\"uri\": \"data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]"

static const char *model(void)
{
    return scratch_file("Sprig.gltf", "{" TRIANGLE ", \"nodes\": [{\"mesh\": 0}], \"scenes\": [{\"nodes\": [0]}]}");
}

static double element(const json_t *decor, size_t index)
{
    return json_number_value(json_array_get(json_object_get(decor, "matrix"), index));
}

// The sprigs of a level as loaded, each with its body's name added as "on".
static json_t *read_sprigs(const char *path)
{
    g_auto(test_run) sim = EPIPHYTE("sim", path, "--steps", "0", "--json");
    assert_exit(sim, 0);
    json_t *sprigs = json_array(), *decor, *body;
    size_t i, k;
    json_array_foreach(json_object_get(sim.json, "decor"), i, decor)
    {
        json_array_foreach(json_object_get(sim.json, "bodies"), k, body)
        {
            if (json_equal(json_object_get(body, "id"), json_object_get(decor, "body")))
                json_object_set(decor, "on", json_object_get(body, "name"));
        }
        if (g_str_equal(json_string_value(json_object_get(decor, "name")), "Sprig"))
            json_array_append(sprigs, decor);
    }
    return sprigs;
}

TEST(each_instance_rides_the_body_that_it_landed_on)
{
    const char *output = scratch_path("palm.glb");
    g_auto(test_run) run =
        EPIPHYTE("scatter", PALM, "--model", model(), "--on", "Palm", "--count", "600", "-o", output, "--json");
    assert_exit(run, 0);
    assert_int_equal(json_integer_value(json_object_get(run.json, "nodes")), 7);

    json_auto_t *sprigs = read_sprigs(output);
    assert_int_equal(json_array_size(sprigs), 600);
    for (size_t i = 0; i < 600; i++) {
        const json_t *sprig = json_array_get(sprigs, i);
        const char *on = json_string_value(json_object_get(sprig, "on"));
        double x = element(sprig, 12), z = element(sprig, 14);
        require(on);
        if (element(sprig, 13) < 4.5)
            assert_string_equal(on, "Trunk");
        // Frond i points a sixth of a turn times i from +X.
        char frond[] = {'F', 'r', 'o', 'n', 'd', '.', (char)('0' + (lround(atan2(-z, x) * 3 / G_PI) + 6) % 6), 0};
        if (hypot(x, z) > 1)
            assert_string_equal(on, frond);
    }
}

TEST(instances_keep_their_shape_on_a_stretched_and_mirrored_body)
{
    const char *level = scratch_file(
        "wall.gltf", "{" TRIANGLE ", \"scenes\": [{\"nodes\": [0]}], \"nodes\": [{\"mesh\": 0,"
                     "\"translation\": [0, 0, 7], \"scale\": [-100, 3, 1], \"extras\": {\"epi_body\": \"static\"}}]}");
    const char *output = scratch_path("wall.glb");
    g_auto(test_run) run = EPIPHYTE("scatter", level, "--model", model(), "--on", "0", "--density", "2", "--scale", "2",
                                    "--align", "1", "-o", output);
    assert_exit(run, 0);
    json_auto_t *sprigs = read_sprigs(output);
    assert_int_equal(json_array_size(sprigs), 300);
    for (size_t i = 0; i < 300; i++) {
        const json_t *sprig = json_array_get(sprigs, i);
        assert_near(hypot(element(sprig, 0), element(sprig, 1)), 2, 1e-4);
        assert_near(element(sprig, 6), 2, 1e-4);
        assert_near(element(sprig, 14), 7, 1e-4);
        assert_near(-element(sprig, 12) / 100 + element(sprig, 13) / 3, 0.5, 0.5001);
    }
}

static GBytes *scattered(const char *seed)
{
    const char *output = scratch_path("seeded.glb");
    g_auto(test_run) run = EPIPHYTE("scatter", PALM, "--model", model(), "--on", "Ground", "--count", "500", "--seed",
                                    seed, "--tint", "#70a030,C0D060", "--spacing", "0.3", "--sway", "1", "-o", output);
    assert_exit(run, 0);
    return read_bytes(output);
}

TEST(the_same_seed_gives_the_same_file)
{
    g_autoptr(GBytes) first = scattered("7");
    g_autoptr(GBytes) again = scattered("7");
    g_autoptr(GBytes) other = scattered("8");
    assert_true(g_bytes_equal(first, again));
    assert_false(g_bytes_equal(first, other));
}

TEST(too_little_room_is_a_warning)
{
    g_auto(test_run) run = EPIPHYTE("scatter", PALM, "--model", model(), "--on", "Ground", "--count", "500",
                                    "--spacing", "100", "-o", scratch_path("one.glb"));
    assert_exit(run, 0);
    assert_contains(run.err, "only 1 of 500");
}

TEST(a_request_that_cannot_be_met_says_why_and_writes_nothing)
{
    const struct {
        const char *on, *option, *value, *message;
        int status;
    } cases[] = {{"Lawn", "--count", "5", "0 \"Ground\"", 1},
                 {"Stem.0", "--count", "5", "no mesh", 1},
                 {"Ground", "--density", "1e8", "limit", 1},
                 {"Ground", "--density", "1e-9", "nothing landed", 1},
                 {"Ground", "--seed", "5", "--count", 2}};
    const char *output = scratch_path("never.glb");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(test_run) run = EPIPHYTE("scatter", PALM, "--model", model(), "--on", cases[i].on, cases[i].option,
                                        cases[i].value, "-o", output);
        assert_exit(run, cases[i].status);
        assert_contains(run.err, cases[i].message);
        assert_false(g_file_test(output, G_FILE_TEST_EXISTS));
    }
}

TEST(too_little_memory_is_an_error_and_not_a_crash)
{
#ifdef __SANITIZE_ADDRESS__
    print_message("the sanitizer cannot run under a cap on memory\n");
    skip();
#endif
    g_auto(test_run) run = RUN("prlimit", "--as=1000000000", EPIPHYTE_PATH, "scatter", PALM, "--model", model(), "--on",
                               "Ground", "--count", "16000000", "-o", scratch_path("never.glb"));
    assert_exit(run, 1);
    assert_contains(run.err, "not enough memory for 16000000 instances");
}

TEST(the_models_warnings_are_shown)
{
    const char *bare =
        scratch_file("bare.gltf", "{" TRIANGLE ", \"nodes\": [{\"mesh\": 0}], \"images\": [{\"uri\": \"gone.png\"}]}");
    g_auto(test_run) run =
        EPIPHYTE("scatter", PALM, "--model", bare, "--on", "Ground", "--count", "5", "-o", scratch_path("bare.glb"));
    assert_exit(run, 0);
    assert_contains(run.err, "gone.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instance_rides_the_body_that_it_landed_on),
        cmocka_unit_test(instances_keep_their_shape_on_a_stretched_and_mirrored_body),
        cmocka_unit_test(the_same_seed_gives_the_same_file),
        cmocka_unit_test(too_little_room_is_a_warning),
        cmocka_unit_test(a_request_that_cannot_be_met_says_why_and_writes_nothing),
        cmocka_unit_test(too_little_memory_is_an_error_and_not_a_crash),
        cmocka_unit_test(the_models_warnings_are_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
