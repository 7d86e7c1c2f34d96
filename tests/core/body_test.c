// Following bodies, interpolation and handles.
#include "fixture.h"

TEST(decor_sits_on_the_drawn_body_in_every_interpolated_frame)
{
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    epi_decor tuft = add_decor(world, add_kind(world, tuft_desc()), body, 0.5, 1, 0.25);
    int steps = 0;
    for (int drawn = 1; drawn <= 144; drawn++) {
        double time = drawn / 144.0;
        for (; steps < time * 30; steps++) {
            float turn = 0.05f * (float)(steps + 1);
            ok(epi_begin_step(world, 1 / 30.0f));
            move_body(world, body, (epi_pose){{100 * (steps + 1) / 30.0, 0, 0}, {0, 0, sinf(turn), cosf(turn)}});
        }
        epi_frame frame = {{90, 0, 0}, (float)(1 - (steps - time * 30))};
        epi_draw_pose pose;
        ok(epi_read_poses(world, &frame, (epi_range){body.index, 1}, &pose));
        assert_near(pose.position[0] + 90, 100 * time, 1e-4);
        assert_near(atan2f(pose.rotation[2], pose.rotation[3]), 0.05 * 30 * time, 1e-4);

        float matrix[12];
        matrix_for(world, &frame, tuft, matrix);
        epi_record record = record_for(world, tuft);
        point on_body = drawn_placement(&record, &pose, (double[3]){0}).corners[0];
        assert_true(record.position[0] == 0.5f && record.position[1] == 1 && record.position[2] == 0.25f);
        assert_near(point_distance(on_body, (point){{matrix[9], matrix[10], matrix[11]}}), 0, 2e-5);
    }
    epi_destroy_world(world);
}

TEST(edits_spawns_and_teleports_are_not_interpolated_and_disturb_nothing)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_body moving = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), jumping = add_box(world, pose_xyz(9, 0, 0), 1, 1, 1);
    epi_decor other = add_decor(world, kind, moving, 0, 1, 0), edited = add_decor(world, kind, NO_BODY, 3, 0, 0);
    epi_decor passenger = add_decor(world, kind, jumping, 9, 1, 0);
    ok(epi_begin_step(world, 0.1f));
    move_body(world, moving, random_pose(2));
    const epi_frame between = {.alpha = 0.3f};
    float before[12], after[12];
    matrix_for(world, &between, other, before);

    epi_decor_desc elsewhere = decor_desc(kind, NO_BODY, 5, 0, 0);
    ok(epi_move_decor(world, edited, &elsewhere.transform, EPI_SPACE_WORLD));
    epi_decor spawned = add_decor(world, kind, NO_BODY, 7, 0, 0);
    add_decor(world, kind, moving, 0, 2, 0);
    ok(epi_teleport_bodies(world, &(epi_move){jumping, pose_xyz(50, 0, 0)}, 1));

    matrix_for(world, &between, other, after);
    assert_memory_equal(before, after, sizeof before);
    const epi_decor decor[] = {edited, spawned, passenger};
    const float expected[] = {5, 7, 50};
    for (size_t i = 0; i < COUNT(decor); i++) {
        matrix_for(world, &between, decor[i], after);
        assert_near(after[9], expected[i], 0);
    }

    // A body that is not reported again is drawn at rest.
    ok(epi_begin_step(world, 0.1f));
    matrix_for(world, &between, other, before);
    matrix_for(world, &(epi_frame){.alpha = 1}, other, after);
    assert_memory_equal(before, after, sizeof before);
    epi_destroy_world(world);
}

TEST(survivors_of_a_removal_keep_their_ids_and_show_no_motion)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 3, 1, 1);
    epi_decor tufts[3];
    for (int i = 0; i < 3; i++)
        tufts[i] = add_decor(world, kind, body, i, 1, 0);
    ok(epi_begin_step(world, 0.1f));
    ok(epi_remove_decor(world, tufts, 1));
    assert_false(epi_has_decor(world, tufts[0]));
    for (int i = 1; i < 3; i++) {
        float previous[12], current[12];
        matrix_for(world, &(epi_frame){.alpha = 0}, tufts[i], previous);
        matrix_for(world, &(epi_frame){.alpha = 1}, tufts[i], current);
        assert_memory_equal(previous, current, sizeof current);
        assert_at(world, tufts[i], i, 1, 0);
    }
    epi_destroy_world(world);
}

TEST(the_id_of_a_destroyed_body_is_refused_after_its_slot_is_reused)
{
    epi_world *world = new_world();
    epi_kind_desc desc = tuft_desc();
    desc.orphan = EPI_ORPHAN_STAY;
    epi_body old = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    epi_decor tuft = add_decor(world, add_kind(world, desc), old, 0, 1, 0);
    ok(epi_break_body(world, old, NULL, 0));
    epi_body fresh = add_box(world, pose_xyz(20, 0, 0), 1, 1, 1);
    assert_int_equal(fresh.index, old.index);

    assert_int_equal(epi_move_bodies(world, &(epi_move){old, pose_xyz(5, 5, 5)}, 1), EPI_STALE_ID);
    assert_int_equal(epi_attach(world, &tuft, 1, old), EPI_STALE_ID);
    assert_int_equal(epi_attach(world, &tuft, 1, NO_BODY), EPI_STALE_ID);
    assert_int_equal(epi_break_body(world, old, NULL, 0), EPI_STALE_ID);
    move_body(world, fresh, pose_xyz(30, 0, 0));
    assert_at(world, tuft, 0, 1, 0);
    assert_true(EPI_IS_NULL(read_decor(world, tuft).body));
    epi_destroy_world(world);
}

TEST(decor_slips_less_than_a_tenth_of_a_millimetre_even_far_from_the_origin)
{
    epi_world *world = new_world();
    epi_pose pose = random_pose(5e6f);
    epi_body body = add_box(world, pose, 10, 10, 10);
    epi_decor_desc desc = decor_desc(add_kind(world, tuft_desc()), body, 0, 0, 0);
    desc.transform = random_transform(10);
    for (int i = 0; i < 3; i++)
        desc.transform.position[i] += pose.position[i];
    epi_decor tuft;
    ok(epi_add_decor(world, &desc, 1, &tuft));
    placement local = placement_in(&pose, placement_of(&desc.transform));
    for (int step = 0; step < 10000; step++) {
        pose = random_pose(5e6f);
        ok(epi_begin_step(world, 0.01f));
        move_body(world, body, pose);
        placement expected = placement_on(&pose, local), actual = placement_now(world, tuft);
        assert_near(placement_distance(&expected, &actual), 0, 1e-5);
    }
    epi_destroy_world(world);
}

TEST(a_second_move_in_one_step_keeps_the_previous_pose)
{
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(1, 0, 0), 1, 1, 1);
    ok(epi_begin_step(world, 0.1f));
    move_body(world, body, pose_xyz(2, 0, 0));
    move_body(world, body, pose_xyz(3, 0, 0));
    epi_body_state read;
    ok(epi_read_body(world, body, &read, sizeof read));
    assert_true(read.previous.position[0] == 1 && read.pose.position[0] == 3);
    epi_destroy_world(world);
}

TEST(only_markers_on_bodies_that_moved_are_listed_and_none_is_drawn)
{
    epi_world *world = new_world();
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.marker = true;
    epi_kind kind = add_kind(world, desc);
    epi_body moving = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), resting = add_box(world, pose_xyz(5, 0, 0), 1, 1, 1);
    epi_decor lamp = add_decor(world, kind, moving, 0, 1, 0), listed[3];
    add_decor(world, kind, resting, 5, 1, 0);
    add_decor(world, add_kind(world, tuft_desc()), moving, 0, 1, 0);
    ok(epi_begin_step(world, 0.1f));
    move_body(world, moving, pose_xyz(0, 2, 0));
    assert_int_equal(epi_list_moved_markers(world, listed, 3), 1);
    assert_same(listed[0], lamp);
    assert_at(world, lamp, 0, 3, 0);
    epi_view everything = EPI_VIEW_DEFAULTS;
    assert_false(is_drawn(world, &everything, lamp));
    ok(epi_begin_step(world, 0.1f));
    assert_int_equal(epi_list_moved_markers(world, listed, 3), 0);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decor_sits_on_the_drawn_body_in_every_interpolated_frame),
        cmocka_unit_test(edits_spawns_and_teleports_are_not_interpolated_and_disturb_nothing),
        cmocka_unit_test(survivors_of_a_removal_keep_their_ids_and_show_no_motion),
        cmocka_unit_test(the_id_of_a_destroyed_body_is_refused_after_its_slot_is_reused),
        cmocka_unit_test(decor_slips_less_than_a_tenth_of_a_millimetre_even_far_from_the_origin),
        cmocka_unit_test(a_second_move_in_one_step_keeps_the_previous_pose),
        cmocka_unit_test(only_markers_on_bodies_that_moved_are_listed_and_none_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
