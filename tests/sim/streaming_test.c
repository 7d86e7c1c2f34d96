// A level that a host with its own physics places at poses, wrecks, and removes again.
#include "gltf/transform.h"
#include "math/frame.h"
#include "sim/models.h"
#include "sim/scene.h"
#include "stage/stage.h"
#include "support/files.h"
#include "support/program.h"

#include <epiphyte/cover.h>

static const epi_pose POSES[] = {
    {{300, 7, -40}, {0, 0.6f, 0, 0.8f}}, {{-5e6, 20, 3e6}, {0.1f, -0.7f, 0.1f, 0.7f}}, {{0, 0, 500}, {0, 0, 0, 1}}};

static epi_world *new_world(void)
{
    epi_world *world;
    require(epi_create_world(NULL, &world) == EPI_OK);
    return world;
}

static epi_level *load(const char *name)
{
    epi_level *level = epi_load_level(source_path(name), NULL, NULL);
    require(level);
    return level;
}

static epi_stage *place(const epi_level *level, epi_world *world, const epi_pose *pose, const epi_stage *sibling)
{
    epi_error error;
    epi_stage *stage = epi_place_level(level, world, pose, sibling, &error);
    if (!stage)
        print_error("%s\n", error.message);
    require(stage);
    return stage;
}

static epi_stats stats_of(const epi_world *world)
{
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    return stats;
}

static epi_query sphere_at(const epi_pose *pose, vec local, float radius)
{
    const affine frame = affine_of_pose(pose);
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store(affine_point(&frame, local), query.point);
    query.radius = radius;
    query.hidden_too = true;
    return query;
}

// --- Wrecking, in the same way at any pose ---

typedef struct wreck {
    epi_stage *stage;
    GArray *own_pieces; // of epi_body: those that the host added
} wreck;

static epi_body add_own_box(wreck *w, epi_pose pose, vec center, vec half)
{
    epi_world *world = epi_stage_world(w->stage);
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_BOX;
    vec_store_floats(center, part.position);
    vec_store_floats(half, part.half_extents);
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = pose;
    epi_body body;
    require(epi_add_shape(world, &part, 1, &desc.shape) == EPI_OK && epi_add_body(world, &desc, &body) == EPI_OK);
    epi_remove_shape(world, desc.shape);
    g_array_append_val(w->own_pieces, body);
    return body;
}

// Into its authored pieces, or else at a height of 4 m in its frame, or along its x if it shatters.
static void break_body(wreck *w, epi_stage *stage, uint32_t index)
{
    epi_world *world = epi_stage_world(stage);
    const epi_level_body *body = epi_level_body_at(epi_stage_level(stage), index);
    const epi_body whole = epi_stage_body(stage, index);
    epi_body_state state;
    if (epi_read_body(world, whole, &state, sizeof state) != EPI_OK || body->break_mode == EPI_BREAK_NONE)
        return;
    require(epi_stage_pieces(stage, index, NULL) && body->piece_count <= 8);
    epi_body pieces[8];
    for (uint32_t i = 0; i < body->piece_count; i++)
        pieces[i] = epi_stage_body(stage, body->pieces[i]);
    for (uint32_t i = 0; i < 2 && body->piece_count == 0; i++)
        pieces[i] = body->break_mode == EPI_BREAK_CUT
                        ? add_own_box(w, state.pose, (vec){0, i ? 4.5 : 2, 0}, (vec){1.1, i ? 0.5 : 2, 0.1})
                        : add_own_box(w, state.pose, (vec){i ? 1.5 : -1.5, 0, 0}, (vec){1.4, 0.5, 2});
    const size_t count = body->piece_count > 0 ? body->piece_count : 2;
    require(epi_stage_divide(stage, whole, pieces, count, NULL));
    require(epi_break_body(world, whole, pieces, count) == EPI_OK);
}

// Of the copies, one stays dormant, one is woken, and the rest are woken and broken.
static void wreck_stage(wreck *w)
{
    const epi_level_info *info = epi_level_about(epi_stage_level(w->stage));
    for (uint32_t i = 0; i < info->body_count; i++)
        break_body(w, w->stage, i);
    for (uint32_t i = 1; i < info->copy_count; i++) {
        epi_stage *copy = epi_wake_copy(w->stage, i, NULL);
        require(copy);
        if (i > 1)
            break_body(w, copy, 0);
    }
}

// --- Comparing ---

// Sums that stand for the decor and plants near a pose, in its frame.
typedef struct census {
    size_t decor, plants;
    double sums[12];
} census;

static void add_to_census(census *to, const epi_pose *pose, const epi_transform *transform, uint64_t user)
{
    const epi_transform local = epi_transform_in_pose(pose, transform);
    for (int i = 0; i < 12; i++)
        to->sums[i] += (i < 3 ? local.position[i] : local.basis[i - 3]) * (1 + EPI_USER_NODE(user) % 3);
}

static census take_census(const epi_world *world, const epi_pose *pose)
{
    census made = {0};
    epi_query query = sphere_at(pose, (vec){0}, 100);
    epi_hit hits[1024];
    require(epi_find_decor(world, &query, hits, G_N_ELEMENTS(hits), &made.decor) == EPI_OK && made.decor <= 1024);
    for (size_t i = 0; i < made.decor; i++) {
        epi_decor_desc desc;
        epi_read_decor(world, &hits[i].decor, 1, EPI_SPACE_WORLD, &desc, sizeof desc);
        add_to_census(&made, pose, &desc.transform, desc.user + EPI_IS_NULL(desc.body));
    }
    require(epi_find_plants(world, &query, NULL, 0, 0, &made.plants) == EPI_OK);
    g_autofree epi_plant *plants = g_new(epi_plant, made.plants + 1);
    require(epi_find_plants(world, &query, plants, made.plants, sizeof *plants, &made.plants) == EPI_OK);
    for (size_t i = 0; i < made.plants; i++)
        add_to_census(&made, pose, &plants[i].transform, plants[i].user);
    return made;
}

static void assert_census(const epi_world *world, const epi_pose *pose, const census *expected)
{
    const census found = take_census(world, pose);
    assert_int_equal(found.decor, expected->decor);
    assert_int_equal(found.plants, expected->plants);
    for (int i = 0; i < 12; i++)
        assert_near(found.sums[i], expected->sums[i], 1e-3 + 2e-5 * (double)(found.decor + found.plants));
}

static void remove_own_pieces(epi_world *world, wreck *w)
{
    for (guint i = 0; i < w->own_pieces->len; i++) {
        const epi_body piece = g_array_index(w->own_pieces, epi_body, i);
        assert_int_equal(epi_list_decor(world, piece, NULL, 0) + epi_list_covers(world, piece, NULL, 0), 0);
        assert_int_equal(epi_remove_bodies(world, &piece, 1), EPI_OK);
    }
    g_array_unref(w->own_pieces);
}

static void assert_empty(const epi_world *world)
{
    const epi_stats left = stats_of(world);
    assert_int_equal(left.kinds + left.shapes + left.bodies + left.decor + left.covers + left.plants, 0);
}

// Each placing must be what the level is at the origin, whole and wrecked, whichever of the others have gone.
static void stream(const epi_level *level, bool as_siblings)
{
    epi_world *alone = new_world(), *world = new_world();
    wreck first = {epi_create_stage(level, alone, NULL), g_array_new(FALSE, FALSE, sizeof(epi_body))}, placed[3];
    const uint32_t kinds = stats_of(alone).kinds;
    const census whole = take_census(alone, &EPI_POSE_IDENTITY), nothing = {0};
    wreck_stage(&first);
    const census wrecked = take_census(alone, &EPI_POSE_IDENTITY);
    assert_true(whole.decor > 0 && wrecked.decor + wrecked.plants != whole.decor + whole.plants);

    for (int i = 0; i < 3; i++)
        placed[i] = (wreck){place(level, world, &POSES[i], as_siblings && i > 0 ? placed[i - 1].stage : NULL),
                            g_array_new(FALSE, FALSE, sizeof(epi_body))};
    assert_int_equal(stats_of(world).kinds, as_siblings ? kinds : 3 * kinds);
    for (int i = 0; i < 3; i++) {
        assert_census(world, &POSES[i], &whole);
        wreck_stage(&placed[i]);
    }
    for (int gone = 0; gone < 3; gone++) {
        for (int i = gone; i < 3; i++)
            assert_census(world, &POSES[i], &wrecked);
        epi_remove_stage(placed[gone].stage);
        assert_census(world, &POSES[gone], &nothing);
        remove_own_pieces(world, &placed[gone]);
        assert_int_equal(stats_of(world).bodies, (2 - gone) * stats_of(alone).bodies);
    }
    assert_empty(world);
    epi_remove_stage(first.stage);
    remove_own_pieces(alone, &first);
    assert_empty(alone);
    epi_destroy_world(alone);
    epi_destroy_world(world);
}

TEST(cover_authored_pieces_and_copies_come_at_any_pose_and_go_without_a_trace)
{
    const char *const names[] = {"tests/levels/meadow.gltf", "tests/levels/plank.gltf", "tests/levels/wood.gltf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(epi_level) level = load(names[i]);
        stream(level, true);
        stream(level, false);
    }
}

TEST(so_do_the_shares_of_a_crown)
{
    g_auto(scene) s = new_scene();
    const uint32_t tree = add_mesh(&s, EPI_NONE, "Tree", "static", (vec){0}, forked_trunk());
    CHOOSE(&s, tree, BREAK, "cut");
    CHOOSE(&s, tree, COLLIDER, "fit");
    add_mesh(&s, tree, "Crown", NULL, (vec){0}, fork_leaves());
    start(&s);
    stream(s.level, true);
}

TEST(copies_are_found_and_go_to_rest_where_the_level_was_placed)
{
    g_autoptr(epi_level) level = load("tests/levels/wood.gltf");
    epi_world *world = new_world();
    const epi_pose *pose = &POSES[1];
    const affine frame = affine_of_pose(pose);
    epi_stage *stage = place(level, world, pose, NULL);
    const census dormant = take_census(world, pose);

    uint32_t found[3];
    epi_query query = sphere_at(pose, (vec){12, 2, 14}, 2);
    assert_true(epi_find_copies(stage, &query, found, 3) == 1 && found[0] == 2);
    query.type = EPI_QUERY_BOX;
    query.half_extents[0] = query.half_extents[1] = query.half_extents[2] = 2;
    assert_true(epi_find_copies(stage, &query, found, 3) == 1 && found[0] == 2);
    query = sphere_at(pose, (vec){12, 2, 30}, 0);
    query.type = EPI_QUERY_RAY;
    vec_store_floats(affine_direction(&frame, (vec){0, 0, -1}), query.direction);
    assert_true(epi_find_copies(stage, &query, found, 3) == 2 && found[0] == 2 && found[1] == 1);

    epi_body_state trunk;
    epi_read_body(world, epi_stage_body(epi_wake_copy(stage, 2, NULL), 0), &trunk, sizeof trunk);
    assert_near(vec_distance(vec_of(trunk.pose.position), affine_point(&frame, (vec){12, 0, 15})), 0, 1e-4);
    assert_true(epi_rest_copy(stage, 2));
    assert_census(world, pose, &dormant);

    trunk.pose.position[0] += 3;
    epi_teleport_bodies(world, &(epi_move){epi_stage_body(epi_wake_copy(stage, 2, NULL), 0), trunk.pose}, 1);
    assert_false(epi_rest_copy(stage, 2));
    epi_remove_stage(stage);
    assert_empty(world);
    epi_destroy_world(world);
}

TEST(the_last_sibling_takes_a_plant_that_was_picked_and_a_long_walk_leaves_nothing_behind)
{
    g_autoptr(epi_level) level = load("tests/levels/meadow.gltf");
    epi_world *world = new_world();
    epi_stage *behind = place(level, world, NULL, NULL);
    const epi_query query = sphere_at(&EPI_POSE_IDENTITY, (vec){0}, 2);
    epi_plant plant;
    epi_decor picked;
    size_t count, bytes = 0;
    require(epi_find_plants(world, &query, &plant, 1, sizeof plant, &count) == EPI_OK && count > 0);
    require(epi_make_plant_decor(world, &plant, &picked) == EPI_OK && epi_detach(world, &picked, 1) == EPI_OK);

    epi_growth growth = EPI_GROWTH_DEFAULTS;
    growth.viewer_count = 1;
    for (int tile = 1; tile <= 100; tile++) {
        const epi_pose pose = {{40.0 * tile, 0, 0}, {0, 0, 0, 1}};
        epi_stage *ahead = place(level, world, &pose, behind);
        epi_remove_stage(behind);
        behind = ahead;
        growth.viewers = pose.position;
        require(epi_grow_cover(world, &growth, NULL) == EPI_OK && stats_of(world).plants > 1000);
        bytes = tile == 10 ? stats_of(world).bytes : bytes;
    }
    assert_int_equal(stats_of(world).bytes, bytes);
    assert_true(epi_has_decor(world, picked));
    epi_remove_stage(behind);
    assert_empty(world);
    epi_destroy_world(world);
}

TEST(a_bad_pose_a_strange_sibling_or_a_full_world_is_refused_and_changes_nothing)
{
    g_autoptr(epi_level) level = load("tests/levels/wood.gltf"), other = load("tests/levels/plank.gltf");
    epi_world *world = new_world();
    epi_stage *stage = place(level, world, NULL, NULL);
    const epi_stats before = stats_of(world);
    epi_error error;
    assert_null(epi_place_level(level, world, &(epi_pose){0}, stage, &error));
    assert_contains(error.message, "unit length");
    assert_null(epi_place_level(other, world, POSES, stage, &error));
    assert_contains(error.message, "same level");

    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.fixed = true;
    for (capacity.decor = before.decor; capacity.decor < 2 * before.decor; capacity.decor++) {
        require(epi_reserve(world, &capacity) == EPI_OK);
        assert_null(epi_place_level(level, world, POSES, stage, &error));
        const epi_stats after = stats_of(world);
        assert_true(after.decor == before.decor && after.bodies == before.bodies && after.kinds == before.kinds);
    }
    epi_remove_stage(stage);
    assert_empty(world);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cover_authored_pieces_and_copies_come_at_any_pose_and_go_without_a_trace),
        cmocka_unit_test(so_do_the_shares_of_a_crown),
        cmocka_unit_test(copies_are_found_and_go_to_rest_where_the_level_was_placed),
        cmocka_unit_test(the_last_sibling_takes_a_plant_that_was_picked_and_a_long_walk_leaves_nothing_behind),
        cmocka_unit_test(a_bad_pose_a_strange_sibling_or_a_full_world_is_refused_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
