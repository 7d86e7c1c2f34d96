// Cover through breaks and chips, against stored decor in the same places.
#include "meadow.h"

enum { MOST_BODIES = 64, MOST_PIECES = 5 };

// Every plant has a decor as its twin, whose user value is the plant's name.
typedef struct twins {
    epi_world *world;
    epi_cover_desc desc;
    epi_body bodies[MOST_BODIES];
    size_t body_count;
} twins;

static uint64_t name_of(const epi_plant *plant)
{
    return plant->tile * 257 + plant->place;
}

static void start_twins(twins *pair)
{
    epi_world *world = new_world();
    compound shape;
    random_compound(&shape);
    *pair = (twins){world, .bodies = {add_box(world, random_pose(1), 3, 1, 2)}, 1};
    pair->desc = cover_desc(world, pair->bodies[0], 12);
    epi_kind_desc tall = tuft_desc();
    tall.has_anchor = true;
    tall.anchor[1] = tall.reach = 0.5f;
    pair->desc.kinds[pair->desc.kind_count++] = add_kind(world, tall);
    pair->desc.scale[1] = 2;
    pair->desc.align = 0.7f;
    if (random_below(2)) { // a surface that is not the body's shape
        pair->desc.surface = add_box_shape(world, (float[]){0, 0, 0}, (float[]){2, 2, 2});
        pair->desc.pose = random_pose(1);
    }
    add_cover(world, &pair->desc);
    plants all = find_plants(world, 0, 0, 0, 99);
    for (const epi_plant *at = all.at; at < all.at + all.count; at++) {
        epi_decor_desc twin = decor_desc(at->kind, at->body, 0, 0, 0);
        twin.transform = at->transform;
        twin.user = name_of(at);
        ok(epi_add_decor(world, &twin, 1, NULL));
    }
    free(all.at);
}

static void assert_twins_agree(const twins *pair)
{
    plants all = find_plants(pair->world, 0, 0, 0, 999);
    assert_int_equal(all.count, stats_of(pair->world).decor);
    for (const epi_plant *at = all.at; at < all.at + all.count; at++) {
        require(at == all.at || name_of(at) != name_of(at - 1));
        epi_query query = EPI_QUERY_DEFAULTS;
        epi_hit hit;
        size_t count;
        query.radius = 1;
        epi_kind_desc kind;
        ok(epi_read_kind(pair->world, at->kind, &kind, sizeof kind));
        const point anchor = transform_point(&at->transform, (point){{0, kind.anchor[1], 0}});
        memcpy(query.point, anchor.v, sizeof query.point);
        ok(epi_find_decor(pair->world, &query, &hit, 1, &count));
        require(count > 0);
        const epi_decor_desc twin = read_decor(pair->world, hit.decor);
        const placement a = placement_of(&twin.transform), b = placement_of(&at->transform);
        assert_true(twin.user == name_of(at) && placement_distance(&a, &b) < 1e-4);
        assert_same(twin.body, at->body);
    }
    free(all.at);
}

static epi_pose pose_of(const epi_world *world, epi_body body)
{
    epi_body_state state;
    ok(epi_read_body(world, body, &state, sizeof state));
    return state.pose;
}

// Breaks or chips a body into random pieces, which then drift.
static void damage(twins *pair)
{
    epi_world *world = pair->world;
    const size_t victim = random_below((uint32_t)pair->body_count), count = 1 + random_below(MOST_PIECES);
    const epi_body body = pair->bodies[victim];
    const epi_pose whole = pose_of(world, body);
    epi_body *pieces = &pair->bodies[pair->body_count];
    for (size_t i = 0; i < count; i++) {
        compound shape;
        random_compound(&shape);
        epi_pose pose = random_pose(2);
        memcpy(pose.position, pose_point(&whole, point_of(pose.position)).v, sizeof pose.position);
        pieces[i] = random_below(3) ? add_box(world, pose, 2, 1.5f, 1)
                                    : add_shaped_body(world, shape.parts, shape.count, whole);
    }
    pair->body_count += count;
    if (random_below(2)) {
        epi_chip chips[2] = {{sizeof *chips, body, add_box_shape(world, (float[]){0, 0, 0}, (float[]){2, 0.5f, 1}),
                              .radius = 2, pieces, 1}};
        chips[1] = chips[0];
        chips[1].piece_count = count;
        for (int i = 0; i < 2; i++)
            memcpy(chips[i].center, pose_point(&whole, point_of(random_pose(2).position)).v, sizeof chips->center);
        ok(epi_chip_bodies(world, chips, 2));
    } else {
        ok(epi_break_body(world, body, pieces, count));
    }
    for (size_t i = 0; i < count; i++)
        move_body(world, pieces[i], random_pose(5));
    if (!epi_has_body(world, body))
        pair->bodies[victim] = pair->bodies[--pair->body_count];
}

// Replaces every cover by one that is made from its saved bytes alone.
static void save_and_load(twins *pair)
{
    epi_cover covers[8 * MOST_BODIES];
    const size_t count = epi_list_covers(pair->world, NO_BODY, covers, COUNT(covers));
    require(count <= COUNT(covers));
    for (size_t i = 0; i < count; i++) {
        static uint8_t bytes[1 << 16];
        epi_cover_desc desc;
        ok(epi_read_cover(pair->world, covers[i], &desc, sizeof desc));
        desc.saved = bytes;
        ok(epi_save_cover(pair->world, covers[i], true, bytes, sizeof bytes, &desc.saved_size));
        add_cover(pair->world, &desc);
        ok(epi_remove_cover(pair->world, covers[i]));
    }
}

TEST(after_any_breaks_chips_saves_and_rollbacks_each_plant_is_where_its_twin_is)
{
    size_t survivors = 0;
    for (int trial = 0; trial < 24; trial++) {
        twins pair;
        start_twins(&pair);
        for (int round = 0; round < 6; round++) {
            epi_snapshot *snapshot = NULL;
            const twins before = pair;
            ok(epi_take_snapshot(pair.world, &snapshot));
            const bool is_watched = random_below(2);
            grow_at(pair.world, is_watched ? 0 : 1e6, 0, 0, UINT32_MAX);
            damage(&pair);
            if (random_below(5) == 0) {
                ok(epi_restore_snapshot(pair.world, snapshot));
                pair = before;
            }
            epi_destroy_snapshot(snapshot);
            grow_at(pair.world, 0, 0, 0, is_watched ? 0 : UINT32_MAX); // what was in view needs no budget
            assert_int_equal(stats_of(pair.world).plants, stats_of(pair.world).decor);
            if (random_below(6) == 0)
                save_and_load(&pair);
            validate(pair.world);
            assert_twins_agree(&pair);
        }
        survivors += stats_of(pair.world).decor;
        ok(epi_remove_bodies(pair.world, pair.bodies, pair.body_count));
        assert_true(stats_of(pair.world).covers == 0 && stats_of(pair.world).clearings == 0);
        validate(pair.world);
        epi_destroy_world(pair.world);
    }
    assert_true(survivors > 5000);
}

static epi_kind add_orphan_kind(epi_world *world, epi_orphan_policy policy)
{
    epi_kind_desc kind = tuft_desc();
    kind.view_distance = 20;
    kind.orphan = policy;
    return add_kind(world, kind);
}

TEST(of_a_billion_orphans_only_those_that_are_grown_and_may_fall_become_decor)
{
    for (epi_orphan_policy policy = EPI_ORPHAN_DELETE; policy <= EPI_ORPHAN_FALL; policy++) {
        epi_world *world = new_world();
        epi_cover_desc desc = cover_desc(world, add_box(world, pose_xyz(0, -1, 0), 4000, 1, 4000), 16);
        desc.kinds[0] = add_orphan_kind(world, policy);
        desc.slope[1] = 10;
        add_cover(world, &desc);
        clear_sphere(world, 1, 0, 0, 1, false);
        grow_at(world, 0, 0, 0, UINT32_MAX);
        const uint32_t grown = stats_of(world).plants;
        const epi_body raft = add_box(world, pose_xyz(0, -1, 0), 2, 1, 2);
        ok(epi_break_body(world, desc.body, &raft, 1));
        grow_at(world, 0, 0, 0, 0);
        const epi_stats after = stats_of(world);
        assert_near(after.plants, 16 * (4.5 * 4.5 - 3.14), 25);
        assert_int_equal(after.decor, policy == EPI_ORPHAN_FALL ? grown - after.plants : 0);
        ok(epi_begin_step(world, 2));
        assert_int_equal(stats_of(world).decor, 0);
        clear_sphere(world, 1, 0, 0, 1, true);
        assert_near((double)count_plants(world, 0, 0, 0, 99), 16 * 4.5 * 4.5, 25);
        validate(world);
        epi_destroy_world(world);
    }
}

TEST(a_surface_lists_the_covers_of_its_pieces_after_it_is_removed_and_never_a_strangers)
{
    epi_world *world = new_world();
    const epi_body whole = add_box(world, pose_xyz(0, 0, 0), 2, 1, 1);
    const epi_body halves[] = {add_box(world, pose_xyz(-1, 0, 0), 1, 1, 1), add_box(world, pose_xyz(1, 0, 0), 1, 1, 1)};
    epi_cover_desc desc = cover_desc(world, whole, 12), other = desc;
    desc.surface = add_box_shape(world, (float[]){0, 0, 0}, (float[]){2, 1, 1});
    epi_cover found[4] = {add_cover(world, &desc), add_cover(world, &desc), add_cover(world, &desc)};
    add_cover(world, &other);
    ok(epi_remove_cover(world, found[1]));
    ok(epi_remove_shape(world, desc.surface));
    ok(epi_break_body(world, whole, halves, 2));
    validate(world);
    assert_int_equal(epi_list_covers(world, NO_BODY, NULL, 0), 6);
    assert_int_equal(epi_list_surface_covers(world, desc.surface, found, COUNT(found)), 4);
    for (size_t i = 0; i < COUNT(found); i++) {
        epi_cover_desc read;
        ok(epi_read_cover(world, found[i], &read, sizeof read));
        assert_same(read.surface, desc.surface);
        ok(epi_remove_cover(world, found[i]));
        validate(world);
    }
    assert_int_equal(epi_list_surface_covers(world, desc.surface, NULL, 0), 0);

    other.body = halves[0];
    other.surface = add_box_shape(world, (float[]){0, 0, 0}, (float[]){1, 1, 1});
    add_cover(world, &other);
    assert_int_equal(other.surface.index, desc.surface.index);
    assert_int_equal(epi_list_surface_covers(world, other.surface, NULL, 0), 1);
    assert_int_equal(epi_list_surface_covers(world, desc.surface, NULL, 0), 0);
    assert_int_equal(epi_list_surface_covers(world, (epi_shape){0}, NULL, 0), 0);
    epi_destroy_world(world);
}

TEST(a_clod_from_a_height_field_keeps_its_plants_when_the_ground_is_dug)
{
    meadow *field = new_meadow(new_world(), 0);
    epi_world *world = field->world;
    add_cover(world, &field->desc);
    const size_t before = count_plants(world, 0, 0, 0, 9);
    const epi_body clod = add_box(world, pose_xyz(0, -0.5, 0), 1, 0.5f, 1);
    const epi_chip chip = {sizeof chip,
                           field->desc.body,
                           add_box_shape(world, (float[]){0, -2, 0}, (float[]){64, 1, 64}),
                           .radius = 0.75f,
                           &clod,
                           1};
    ok(epi_chip_bodies(world, &chip, 1));
    const size_t carried = epi_list_decor(world, clod, NULL, 0);
    assert_near((double)carried, 16 * 3.14, 15);
    assert_int_equal(count_plants(world, 0, 0, 0, 9) + carried, before);
    assert_int_equal(epi_list_covers(world, clod, NULL, 0), 0);
    free_meadow(field);
}

TEST(a_piece_that_is_a_height_field_keeps_the_plants_on_it_when_it_is_dug)
{
    meadow *field = new_meadow(new_world(), 0);
    add_cover(field->world, &field->desc);
    const size_t before = count_plants(field->world, 0, 0, 0, 1.5f);
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.shape = field->ground;
    epi_body rest;
    ok(epi_add_body(field->world, &desc, &rest));
    ok(epi_break_body(field->world, field->desc.body, &rest, 1));
    for (size_t i = 0; i < 25; i++)
        field->heights[(62 + i / 5) * HILL_POINTS + 62 + i % 5] = -3;
    ok(epi_update_heights(field->world, field->ground, 62, 62, 5, 5));
    assert_int_equal(count_plants(field->world, 0, -3, 0, 1.5f), before);
    free_meadow(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(after_any_breaks_chips_saves_and_rollbacks_each_plant_is_where_its_twin_is),
        cmocka_unit_test(of_a_billion_orphans_only_those_that_are_grown_and_may_fall_become_decor),
        cmocka_unit_test(a_surface_lists_the_covers_of_its_pieces_after_it_is_removed_and_never_a_strangers),
        cmocka_unit_test(a_clod_from_a_height_field_keeps_its_plants_when_the_ground_is_dug),
        cmocka_unit_test(a_piece_that_is_a_height_field_keeps_the_plants_on_it_when_it_is_dug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
