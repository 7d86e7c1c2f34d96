// That a reserved capacity holds, that a refusal names its cause, and that memory comes back without spikes.
#include "fixture.h"

enum { RESERVED = 500000 };

// As docs/embedding.md does. With `batch` at EPI_AUTO, it is what a program for the first release does.
static epi_world *new_reserved_world(uint32_t batch)
{
    epi_world *world = new_world();
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.bodies = 4096;
    capacity.decor = RESERVED;
    capacity.batch = batch;
    capacity.fixed = true;
    ok(epi_reserve(world, &capacity));
    return world;
}

static epi_kind add_falling_kind(epi_world *world)
{
    epi_kind_desc leaf = tuft_desc();
    leaf.orphan = EPI_ORPHAN_FALL;
    return add_kind(world, leaf);
}

TEST(a_hundred_kinds_in_900_cells_fill_the_stated_capacity)
{
    enum { KINDS = 100, BATCH = 5000 };
    for (int automatic = 0; automatic < 2; automatic++) {
        epi_world *world = new_reserved_world(automatic ? EPI_AUTO : 10000);
        size_t bytes = stats_of(world).bytes;
        assert_true(automatic || bytes < 145 * (size_t)RESERVED);
        for (int i = 0; i < KINDS; i++)
            add_lawn(world, add_kind(world, tuft_desc()), NO_BODY, BATCH, 14.5f * 64, NULL);
        assert_true(stats_of(world).decor == RESERVED && stats_of(world).cells > 800 && stats_of(world).bytes == bytes);
        epi_decor_desc one_more = decor_desc((epi_kind){0, 1}, NO_BODY, 0, 0, 0);
        assert_full(world, epi_add_decor(world, &one_more, 1, NULL), "decor");
        validate(world);
        epi_destroy_world(world);
    }
}

TEST(tumbling_bodies_can_shed_their_leaves_in_every_step)
{
    for (int breaks = 1; breaks <= 20; breaks += 19) {
        epi_world *world = new_reserved_world(10000);
        epi_kind leaf = add_falling_kind(world);
        for (int step = 0; step < 120; step++) {
            ok(epi_begin_step(world, 1 / 60.0f));
            for (int i = 0; i < breaks; i++) {
                epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
                add_lawn(world, leaf, body, 200, 3, NULL);
                move_body(world, body, (epi_pose){{0, 0, 0}, {0.1f, 0.1f, 0, 0.99f}});
                ok(epi_break_body(world, body, NULL, 0));
                epi_clear_events(world);
            }
        }
        assert_in_range(stats_of(world).decor, 90 * 200 * breaks, 91 * 200 * breaks); // each fell for 1.5 s
        add_lawn(world, leaf, NO_BODY, 10000, 14.5f * 64, NULL); // the clouds have left the cells their room
        validate(world);
        epi_destroy_world(world);
    }
}

TEST(leaves_keep_their_own_velocities_after_others_have_taken_most_of_a_fixed_worlds_clouds)
{
    epi_world *world = new_reserved_world(10000);
    epi_kind leaf = add_falling_kind(world);
    for (int step = 0; step < 60; step++) {
        ok(epi_begin_step(world, 1 / 60.0f));
        epi_body tumbler = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
        add_lawn(world, leaf, tumbler, 200, 1, NULL);
        move_body(world, tumbler, (epi_pose){{0, 0, 0}, {0, 0.04f, 0, 0.9992f}});
        ok(epi_break_body(world, tumbler, NULL, 0));
        epi_clear_events(world);
    }
    epi_decor thrown[2];
    for (int i = 0; i < 2; i++) {
        epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
        thrown[i] = add_decor(world, leaf, body, 0, 0, 0);
        move_body(world, body, pose_xyz(i ? -0.5 : 0.5, 0, 0));
        ok(epi_break_body(world, body, NULL, 0));
    }
    ok(epi_begin_step(world, 1));
    assert_near(read_decor(world, thrown[0]).transform.position[0], 30.5, 1e-3);
    assert_near(read_decor(world, thrown[1]).transform.position[0], -30.5, 1e-3);
    epi_destroy_world(world);
}

TEST(each_refusal_names_its_capacity_and_removing_a_body_is_never_refused)
{
    epi_world *world = new_world();
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.kinds = capacity.shapes = capacity.bodies = capacity.cells = capacity.chained = 1;
    capacity.runs = 4;
    capacity.batch = 200;
    capacity.events = 10;
    capacity.fixed = true;
    ok(epi_reserve(world, &capacity));
    epi_kind_desc kind_desc = tuft_desc();
    kind_desc.orphan = EPI_ORPHAN_STAY;
    epi_kind kind = add_kind(world, kind_desc), unused_kind;
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), unused_body;
    epi_decor tufts[200];
    add_lawn(world, kind, body, COUNT(tufts), 500, tufts);

    epi_decor_desc descs[201];
    for (size_t i = 0; i < COUNT(descs); i++)
        descs[i] = decor_desc(kind, NO_BODY, 0, 0, 0);
    epi_shape unused_shape;
    assert_full(world, epi_add_kind(world, &kind_desc, &unused_kind), "kinds");
    assert_full(world, epi_add_shape(world, (epi_part[]){EPI_PART_DEFAULTS}, 1, &unused_shape), "shapes");
    assert_full(world, epi_add_body(world, (epi_body_desc[]){EPI_BODY_DEFAULTS}, &unused_body), "bodies");
    assert_full(world, epi_add_decor(world, descs, 201, NULL), "batch");
    assert_full(world, epi_add_decor(world, descs, 1, NULL), "runs");
    assert_full(world, epi_detach(world, tufts, COUNT(tufts)), "cells");
    assert_full(world, epi_attach_to_decor(world, tufts[0], tufts[1]), "chained");
    assert_full(world, epi_set_decor_values(world, tufts, (float[]){1}, 1), "values");
    assert_full(world, epi_break_body(world, body, NULL, 0), "events");
    validate(world);

    ok(epi_remove_bodies(world, &body, 1));
    assert_blamed(world, "", 0);
    size_t events;
    epi_events(world, &events);
    assert_true(events == 0 && stats_of(world).decor == 0 && stats_of(world).bodies == 0);
    epi_destroy_world(world);
}

TEST(one_nan_among_ten_thousand_moves_is_named)
{
    enum { BODIES = 10000, BAD = 7351 };
    epi_world *world = new_world();
    epi_move *moves = allocate(BODIES, sizeof *moves);
    for (int i = 0; i < BODIES; i++) {
        ok(epi_add_body(world, (epi_body_desc[]){EPI_BODY_DEFAULTS}, &moves[i].body));
        moves[i].pose = pose_xyz(i == BAD ? NAN : 1, 0, 0);
    }
    assert_int_equal(epi_move_bodies(world, moves, BODIES), EPI_BAD_NUMBER);
    assert_blamed(world, "moves", BAD);
    moves[BAD] = moves[BODIES - 1];
    ok(epi_move_bodies(world, moves, BODIES - 1));
    free(moves);
    epi_destroy_world(world);
}

TEST(values_take_no_memory_until_one_is_set_and_then_reach_the_records)
{
    enum { TUFTS = 10000 };
    epi_world *world = new_world();
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts);
    add_lawn(world, add_kind(world, tuft_desc()), NO_BODY, TUFTS, 20, tufts);
    size_t bytes = stats_of(world).bytes;
    take_changes(world, (epi_frame){.alpha = 1});
    ok(epi_set_decor_values(world, tufts, (float[]){0}, 1));
    assert_int_equal(stats_of(world).bytes, bytes);

    ok(epi_set_decor_values(world, tufts, (float[]){0.75f}, 1));
    assert_in_range(stats_of(world).bytes - bytes, 4 * TUFTS, 5 * TUFTS);
    epi_range changed = {0, 0};
    float value;
    assert_true(epi_next_changed_records(world, &changed) && changed.count == 1);
    ok(epi_read_record_values(world, changed, &value));
    assert_true(value == 0.75f && EPI_SAME(epi_record_decor(world, changed.first), tufts[0]));
    free(tufts);
    epi_destroy_world(world);
}

TEST(a_trim_after_nearly_all_is_removed_leaves_a_world_like_a_fresh_one)
{
    enum { KINDS = 500, EACH = 800, TUFTS = KINDS * EACH, KEPT = 100 };
    epi_world *world = new_world();
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts), kept[KEPT];
    for (size_t i = 0; i < KINDS; i++)
        add_lawn(world, add_kind(world, tuft_desc()), NO_BODY, EACH, 300, tufts + i * EACH);
    size_t full = stats_of(world).bytes;
    memcpy(kept, tufts, sizeof kept);
    epi_decor last = tufts[TUFTS - 1];
    ok(epi_remove_decor(world, tufts + KEPT, TUFTS - KEPT - 1));
    epi_trim(world);
    assert_true(stats_of(world).bytes < full / 10); // the newest id still holds 8 bytes for each before it
    ok(epi_remove_decor(world, &last, 1));
    epi_trim(world);
    validate(world);
    assert_true(stats_of(world).bytes < 200000 && stats_of(world).records == KEPT && stats_of(world).runs <= KEPT);
    for (size_t i = 0; i < KEPT; i++)
        assert_int_equal(read_decor(world, kept[i]).user, i);

    add_lawn(world, (epi_kind){0, 1}, NO_BODY, TUFTS, 300, NULL);
    assert_false(epi_has_decor(world, last) || epi_has_decor(world, tufts[KEPT]));
    free(tufts);
    epi_destroy_world(world);
}

TEST(neither_a_cloud_fading_nor_one_removal_uploads_much)
{
    enum { LEAVES = 100000, TUFTS = 60000 };
    epi_world *world = new_world();
    epi_kind leaf = add_falling_kind(world);
    epi_body tree = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts);
    add_lawn(world, leaf, tree, LEAVES, 20, NULL);
    add_lawn(world, leaf, NO_BODY, TUFTS, 100, tufts);
    ok(epi_break_body(world, tree, NULL, 0));
    take_changes(world, (epi_frame){.alpha = 1});
    ok(epi_begin_step(world, 2));
    assert_int_equal(stats_of(world).decor, TUFTS);
    for (int i = 0; i < TUFTS - 1000; i++) {
        assert_in_range(take_changes(world, (epi_frame){.alpha = 1}).records, 0, 2500);
        ok(epi_remove_decor(world, &tufts[i], 1));
    }
    assert_true(stats_of(world).records < 7000);
    validate(world);
    free(tufts);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hundred_kinds_in_900_cells_fill_the_stated_capacity),
        cmocka_unit_test(tumbling_bodies_can_shed_their_leaves_in_every_step),
        cmocka_unit_test(leaves_keep_their_own_velocities_after_others_have_taken_most_of_a_fixed_worlds_clouds),
        cmocka_unit_test(each_refusal_names_its_capacity_and_removing_a_body_is_never_refused),
        cmocka_unit_test(one_nan_among_ten_thousand_moves_is_named),
        cmocka_unit_test(values_take_no_memory_until_one_is_set_and_then_reach_the_records),
        cmocka_unit_test(a_trim_after_nearly_all_is_removed_leaves_a_world_like_a_fresh_one),
        cmocka_unit_test(neither_a_cloud_fading_nor_one_removal_uploads_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
