// A saved wreck loads, in a new process, to the state that it was saved in.
#include "author/save.h"
#include "author/tree.h"
#include "gltf/instances.h"
#include "mesh/mesh.h"
#include "sim/save.h"
#include "sim/scene.h"
#include "support/files.h"
#include "support/program.h"

static const char *name_of(const json_t *item)
{
    return json_string_value(json_object_get(item, "name"));
}

static const char *body_name(const json_t *state, const json_t *id)
{
    size_t i;
    const json_t *body;
    json_array_foreach(json_object_get(state, "bodies"), i, body)
    {
        if (json_equal(json_object_get(body, "id"), id))
            return name_of(body);
    }
    return "";
}

static double difference(const json_t *a, const json_t *b, double sign)
{
    double most = fabs(json_number_value(a) - sign * json_number_value(b));
    for (size_t i = 0; i < json_array_size(a); i++)
        most =
            fmax(most, fabs(json_number_value(json_array_get(a, i)) - sign * json_number_value(json_array_get(b, i))));
    return most;
}

static bool is_same(const json_t *const states[2], const json_t *a, const json_t *b, double tolerance)
{
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)a, key, value)
    {
        const json_t *other = json_object_get(b, key);
        bool same = json_equal(value, other) || strstr("id node instance", key);
        if (g_str_equal(key, "body") || g_str_equal(key, "carrier"))
            same = g_str_equal(body_name(states[0], value), body_name(states[1], other));
        else if (g_str_equal(key, "bodies"))
            same = g_str_equal(body_name(states[0], json_array_get(value, 0)),
                               body_name(states[1], json_array_get(other, 0))) &&
                   g_str_equal(body_name(states[0], json_array_get(value, 1)),
                               body_name(states[1], json_array_get(other, 1)));
        else if (g_str_equal(key, "mass"))
            same = difference(value, other, 1) <= 1e-3 * json_number_value(value);
        else if (json_is_array(value) || json_is_number(value))
            same |= difference(value, other, 1) <= tolerance ||
                    (g_str_equal(key, "rotation") && difference(value, other, -1) <= tolerance);
        // A carried body's motion comes from its carrier in the next step.
        if (json_is_integer(json_object_get(a, "carrier")) && strstr("velocity spin asleep", key))
            same = true;
        if (!same)
            return false;
    }
    return true;
}

// Ids, nodes and instances are numbered anew, so everything is matched by what it is and where.
static void assert_same_state(const json_t *before, const json_t *after, double tolerance)
{
    const char *lists[] = {"bodies", "joints", "decor"};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        const json_t *wanted = json_object_get(before, lists[list]), *found = json_object_get(after, lists[list]),
                     *item;
        assert_int_equal(json_array_size(wanted), json_array_size(found));
        size_t i;
        json_array_foreach(wanted, i, item)
        {
            size_t j = 0;
            while (j < json_array_size(found) &&
                   !is_same((const json_t *[]){before, after}, item, json_array_get(found, j), tolerance))
                j++;
            if (j == json_array_size(found))
                fail_msg("lost %s", json_dumps(item, 0));
        }
    }
}

static const char *write_script(const char *quoted)
{
    g_autofree char *text = g_strdelimit(g_strdup(quoted), "'", '"');
    return scratch_file("script.json", text);
}

static const char *assert_round_trip(const char *level, const char *script, const char *steps, const char *name)
{
    const char *saved = scratch_path(name);
    g_auto(test_run) first = EPIPHYTE("sim", level, "--script", script, "--steps", steps, "--save", saved, "--json");
    assert_exit(first, 0);
    g_auto(test_run) second = EPIPHYTE("sim", saved, "--steps", "0", "--json");
    assert_exit(second, 0);
    assert_string_equal(second.err, "");
    assert_same_state(first.json, second.json, 1e-4);
    return saved;
}

TEST(the_examples_load_as_they_were_saved)
{
    assert_round_trip(source_path("tests/levels/tree.gltf"), source_path("tests/levels/tree.json"), "50", "tree.gltf");
    assert_round_trip(source_path("tests/levels/plank.gltf"), source_path("tests/levels/plank.json"), "200",
                      "plank.glb");
    assert_round_trip(source_path("tests/levels/plank.gltf"), write_script("[]"), "9", "whole.glb");
    const char *shot =
        write_script("[{'step': 9, 'do': 'shoot', 'from': [0, 2, 9], 'direction': [0, 0, -1], 'impulse': 300}]");
    assert_round_trip(source_path("tests/levels/palm.gltf"), shot, "60", "palm.glb");
}

static void scatter_on(scene *s, uint32_t parent, const char *name, vec at, const char *orphan, bool nearest)
{
    const uint32_t node = add_tuft(s, parent, name, at);
    epi_transform stretched = epi_document_world(s->document, node);
    stretched.basis[0] = -1.5f;
    epi_error error;
    assert_true(epi_document_set_world(s->document, node, &stretched, &error));
    for (int i = 0; i < 12; i++) {
        epi_instance instance = EPI_INSTANCE_DEFAULTS;
        vec_store_canonical((vec){0.1 * (i % 3 - 1), 0.08 * (i - 6), 0.2}, instance.translation);
        memcpy(instance.rotation, (float[4]){0, sinf((float)i), 0, cosf((float)i)}, sizeof instance.rotation);
        epi_document_add_instances(s->document, node, &instance, 1);
    }
    CHOOSE(s, node, ORPHAN, orphan);
    CHOOSE(s, node, ATTACH, nearest ? "nearest" : "parent");
    SET(s, node, SWAY, 0.5);
}

static const char *write_yard(void)
{
    g_auto(scene) s = new_scene();
    scatter_on(&s, add_ground(&s), "Grass", (vec){0}, "delete", false);
    const uint32_t yard = epi_document_add_node(s.document, EPI_NONE, "Yard");
    const uint32_t post = add_box(&s, yard, "Post", "static", (vec){0, 2, 0}, (vec){0.4, 4, 0.4});
    CHOOSE(&s, post, BREAK, "cut");
    scatter_on(&s, post, "Moss", (vec){0, 2, 0}, "stay", false);
    add_tuft(&s, add_tuft(&s, post, "Crown", (vec){0, 4, 0}), "Nest", (vec){0, 4.2, 0});
    CHOOSE(&s, epi_document_add_node(s.document, post, "Sound"), ATTACH, "parent");
    CHOOSE(&s, add_box(&s, post, "Lamp", "kinematic", (vec){0, 3, 0.3}, (vec){0.2, 0.2, 0.2}), ATTACH, "parent");
    CHOOSE(&s, add_box(&s, post, "Leaf", "dynamic", (vec){0.7, 3.8, 0}, (vec){1, 0.02, 0.2}), JOINT, "spring");
    CHOOSE(&s, add_box(&s, post, "Low leaf", "dynamic", (vec){0, 1, 0.7}, (vec){0.2, 0.02, 1}), JOINT, "spring");

    const uint32_t crate = add_box(&s, yard, "Crate", "dynamic", (vec){5, 0.5, 0}, (vec){1, 1, 1});
    CHOOSE(&s, crate, BREAK, "shatter");
    scatter_on(&s, yard, "Lichen", (vec){5, 0.5, 0.3}, "stay", true);
    add_tuft(&s, add_box(&s, yard, "Pot", "dynamic", (vec){8, 0.5, 0}, (vec){1, 1, 1}), "Weed", (vec){8, 1, 0});

    const uint32_t cart = add_box(&s, yard, "Cart", "dynamic", (vec){-6, 0.5, 0}, (vec){2, 1, 1});
    const uint32_t half = add_box(&s, cart, "Half", "dynamic", (vec){-5.5, 0.5, 0}, (vec){1, 1, 1});
    CHOOSE(&s, cart, BREAK, "pieces");
    SET(&s, half, PIECE, 1);
    add_tuft(&s, half, "Splinter", (vec){-5.5, 1, 0});
    CHOOSE(&s, add_box(&s, half, "Flap", "dynamic", (vec){-4.75, 0.5, 0}, (vec){0.5, 0.1, 0.5}), JOINT, "fixed");
    epi_error error;
    assert_true(epi_document_save(s.document, scratch_path("yard.glb"), &error));
    return scratch_path("yard.glb");
}

TEST(a_wreck_of_every_kind_loads_as_it_was_and_breaks_on)
{
    const char *wrecked = assert_round_trip(
        write_yard(),
        write_script(
            "[{'step': 0, 'do': 'remove', 'body': 'Pot'},"
            " {'step': 0, 'do': 'push', 'body': 'Cart', 'impulse': [0, 3000, 3000], 'at': [-5, 0, 0]},"
            " {'step': 0, 'do': 'shoot', 'from': [0, 2, -9], 'direction': [0, 0, 1], 'impulse': 300},"
            " {'step': 0, 'do': 'blast', 'at': [5, 0, 1], 'radius': 2, 'impulse': 2000},"
            " {'step': 20, 'do': 'remove', 'body': 'Crate/1'}, {'step': 25, 'do': 'remove', 'body': 'Crate/2'},"
            " {'step': 30, 'do': 'cut', 'body': 'Post/0', 'at': [0, 1.7, 0], 'normal': [0.3, 1, 0]}]"),
        "40", "wreck.glb");
    const char *again = assert_round_trip(
        wrecked,
        write_script("[{'step': 0, 'do': 'break', 'body': 'Cart'}, {'step': 0, 'do': 'break', 'body': 'Post/1'},"
                     " {'step': 0, 'do': 'break', 'body': 'Crate/0'}]"),
        "400", "again.gltf");
    g_auto(test_run) last = EPIPHYTE("sim", again, "--steps", "0", "--json");
    assert_contains(last.out, "\"Splinter\"");
    assert_null(strstr(last.out, "\"Weed\""));
    assert_int_equal(json_array_size(json_object_get(last.json, "joints")), 3);
}

TEST(pieces_of_unbreakable_compounds_and_of_open_meshes_load_as_they_were)
{
    g_auto(scene) s = new_scene();
    add_ground(&s);
    const uint32_t wall = add_box(&s, EPI_NONE, "Wall", "static", (vec){0, 1, 0}, (vec){1, 2, 1});
    CHOOSE(&s, add_box(&s, wall, "Wing", NULL, (vec){2, 1, 0}, (vec){1, 2, 1}), COLLIDER, "box");
    add_tuft(&s, wall, "Moss", (vec){2, 0.2, 0.5});
    const uint32_t fence = add_box(&s, EPI_NONE, "Fence", "static", (vec){0, 1, 5}, (vec){1, 2, 1});
    CHOOSE(&s, fence, BREAK, "cut");
    CHOOSE(&s, add_box(&s, fence, "Gate", NULL, (vec){2, 1, 5}, (vec){1, 2, 1}), COLLIDER, "box");
    const float points[] = {0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 2};
    const uint32_t open[] = {0, 2, 1, 0, 3, 2, 1, 2, 3};
    add_mesh(&s, EPI_NONE, "Tent", "static", (vec){9, 0, 0}, epi_mesh_from_triangles(points, open, 3, NULL));
    epi_error error;
    assert_true(epi_document_save(s.document, scratch_path("camp.glb"), &error));
    assert_round_trip(scratch_path("camp.glb"),
                      write_script("[{'step': 0, 'do': 'cut', 'body': 'Wall', 'at': [0, 1, 0], 'normal': [0, 1, 0]},"
                                   " {'step': 0, 'do': 'cut', 'body': 'Fence', 'at': [1, 0, 0], 'normal': [1, 0, 0]},"
                                   " {'step': 0, 'do': 'cut', 'body': 'Tent', 'at': [0, 1, 0], 'normal': [0, 1, 0]}]"),
                      "5", "cut.glb");
}

TEST(saving_leaves_the_running_level_as_it_was)
{
    g_auto(scene) s = open_scene(write_yard());
    start(&s);
    act(&s, "'do': 'blast', 'at': [2, 1, 0], 'radius': 5, 'impulse': 900");
    run(&s, 20);
    epi_error error;
    assert_true(sim_save(s.sim, scratch_path("first.glb"), &error));
    assert_false(sim_save(s.sim, "/no/such/folder.glb", &error));
    assert_true(sim_save(s.sim, scratch_path("second.glb"), &error));
    g_autoptr(GBytes) first = read_bytes(scratch_path("first.glb"));
    g_autoptr(GBytes) second = read_bytes(scratch_path("second.glb"));
    assert_true(g_bytes_equal(first, second));
    act(&s, "'do': 'break', 'body': 'Cart'");
    assert_string_equal(carrier_of(&s, "Splinter", 0), "Half");
}

TEST(a_leaf_that_was_saved_bent_springs_back)
{
    const char *yard = write_yard(), *saved = scratch_path("bent.glb");
    const char *push = write_script("[{'step': 0, 'do': 'push', 'body': 'Leaf', 'impulse': [0, -12, 0]}]");
    g_auto(test_run) bend = EPIPHYTE("sim", yard, "--script", push, "--steps", "4", "--save", saved);
    assert_exit(bend, 0);
    g_auto(test_run) loaded = EPIPHYTE("sim", saved, "--json");
    g_auto(test_run) untouched = EPIPHYTE("sim", yard, "--json");
    assert_same_state(untouched.json, loaded.json, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_examples_load_as_they_were_saved),
        cmocka_unit_test(a_wreck_of_every_kind_loads_as_it_was_and_breaks_on),
        cmocka_unit_test(pieces_of_unbreakable_compounds_and_of_open_meshes_load_as_they_were),
        cmocka_unit_test(saving_leaves_the_running_level_as_it_was),
        cmocka_unit_test(a_leaf_that_was_saved_bent_springs_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
