// That a rollback costs what changed. The model test checks that it is right.
#include "fixture.h"

static const epi_frame whole_step = {.alpha = 1};

TEST(a_rollback_leaves_to_upload_only_what_differs)
{
    enum { TUFTS = 100000, BODIES = 1000 };
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts);
    epi_body bodies[BODIES];
    add_lawn(world, kind, NO_BODY, TUFTS, 100, tufts);
    for (int i = 0; i < BODIES; i++)
        add_lawn(world, kind, bodies[i] = add_box(world, pose_xyz(i, 0, 0), 1, 1, 1), 8, 1, NULL);
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    take_changes(world, whole_step);
    for (int round = 0; round < 3; round++) {
        ok(epi_restore_snapshot(world, snapshot));
        upload nothing = take_changes(world, whole_step);
        assert_true(nothing.records == 0 && nothing.poses == 0);

        ok(epi_begin_step(world, 1 / 60.0f));
        move_body(world, bodies[300 * round], pose_xyz(0, 5, 0));
        ok(epi_tint_decor(world, &tufts[round], 1, (uint8_t[]){1, 2, 3}));
        take_changes(world, whole_step);
        ok(epi_restore_snapshot(world, snapshot));
        upload little = take_changes(world, whole_step);
        assert_true(little.records == 1 && little.poses == 1);
    }
    free(tufts);
    epi_destroy_snapshot(snapshot);
    epi_destroy_world(world);
}

TEST(a_refused_move_does_not_spoil_the_previous_pose_of_an_earlier_step)
{
    epi_world *world = new_world();
    epi_move moves[9] = {{{0, 0}, {{0}, {0}}}};
    for (int i = 0; i < 8; i++)
        moves[i] = (epi_move){add_box(world, pose_xyz(1, 0, 0), 1, 1, 1), pose_xyz(2, 0, 0)};
    ok(epi_move_bodies(world, moves, 8));
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    ok(epi_begin_step(world, 1));
    assert_int_equal(epi_move_bodies(world, moves, 9), EPI_STALE_ID);
    ok(epi_restore_snapshot(world, snapshot));
    epi_body_state body;
    ok(epi_read_body(world, moves[0].body, &body, sizeof body));
    assert_near(body.previous.position[0], 1, 0);
    epi_destroy_snapshot(snapshot);
    epi_destroy_world(world);
}

TEST(a_trim_keeps_what_a_snapshot_needs_until_that_is_destroyed)
{
    enum { TUFTS = 20000 };
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    add_lawn(world, add_kind(world, tuft_desc()), body, TUFTS, 20, NULL);
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    ok(epi_remove_bodies(world, &body, 1));
    epi_trim(world);
    ok(epi_restore_snapshot(world, snapshot));
    validate(world);
    assert_int_equal(epi_list_decor(world, body, NULL, 0), TUFTS);

    epi_destroy_snapshot(snapshot);
    ok(epi_remove_bodies(world, &body, 1));
    epi_trim(world);
    assert_true(stats_of(world).bytes < 10000);
    epi_destroy_world(world);
}

TEST(a_snapshot_that_once_held_values_takes_a_larger_world_with_none)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor tuft = add_decor(world, kind, NO_BODY, 0, 0, 0);
    ok(epi_set_decor_values(world, &tuft, (float[]){1}, 1));
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    ok(epi_remove_decor(world, &tuft, 1));
    for (int i = 0; i < 2; i++) {
        ok(epi_take_snapshot(world, &snapshot));
        epi_trim(world);
        ok(epi_take_snapshot(world, &snapshot));
    }

    tuft = add_decor(world, kind, NO_BODY, 0, 0, 0);
    add_lawn(world, kind, NO_BODY, 50000, 20, NULL);
    ok(epi_take_snapshot(world, &snapshot));
    ok(epi_set_decor_values(world, &tuft, (float[]){2}, 1));
    ok(epi_restore_snapshot(world, snapshot));
    assert_near(read_decor(world, tuft).value, 0, 0);
    epi_destroy_snapshot(snapshot);
    epi_destroy_world(world);
}

TEST(a_rollback_marks_records_that_differ_only_by_their_kind_their_parent_or_their_body)
{
    epi_world *world = new_world();
    epi_kind_desc reed = tuft_desc();
    reed.sway = 1;
    epi_kind kind = add_kind(world, reed);
    epi_decor parent = add_decor(world, add_kind(world, reed), NO_BODY, 0, 0, 0);
    epi_body first = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), second = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    epi_decor rider = add_decor(world, kind, NO_BODY, 0, 0.3, 0), carried = add_decor(world, kind, first, 0, 0, 0);
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    for (int change = 0; change < 3; change++) {
        reed.view_distance = 50;
        ok(change == 0   ? epi_update_kinds(world, &kind, &reed, 1)
           : change == 1 ? epi_attach_to_decor(world, rider, parent)
                         : epi_attach(world, &carried, 1, second));
        take_changes(world, whole_step);
        ok(epi_restore_snapshot(world, snapshot));
        assert_int_equal(take_changes(world, whole_step).records, change == 0 ? 2 : 1);
    }
    epi_destroy_snapshot(snapshot);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rollback_leaves_to_upload_only_what_differs),
        cmocka_unit_test(a_refused_move_does_not_spoil_the_previous_pose_of_an_earlier_step),
        cmocka_unit_test(a_trim_keeps_what_a_snapshot_needs_until_that_is_destroyed),
        cmocka_unit_test(a_snapshot_that_once_held_values_takes_a_larger_world_with_none),
        cmocka_unit_test(a_rollback_marks_records_that_differ_only_by_their_kind_their_parent_or_their_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
