// The break rule, orphans and events.
#include "fixture.h"

static epi_kind add_orphan_kind(epi_world *world, epi_orphan_policy policy)
{
    epi_kind_desc desc = tuft_desc();
    desc.orphan = policy;
    return add_kind(world, desc);
}

TEST(decor_on_a_slabs_edge_stays_with_it_though_a_chips_centre_is_nearer)
{
    epi_world *world = new_world();
    epi_body whole = add_box(world, pose_xyz(0, 0, 0), 4, 0.1f, 1);
    epi_decor tuft = add_decor(world, add_kind(world, tuft_desc()), whole, -0.05, 0.1, 0);
    epi_body chip = add_box(world, pose_xyz(0.15, 0, 0), 0.1f, 0.1f, 1),
             slab = add_box(world, pose_xyz(-2, 0, 0), 2, 0.1f, 1);
    ok(epi_break_body(world, whole, (epi_body[]){chip, slab}, 2));
    assert_same(read_decor(world, tuft).body, slab);
    epi_destroy_world(world);
}

TEST(the_ends_of_a_plank_keep_their_tufts_and_the_middle_one_is_an_orphan)
{
    for (epi_orphan_policy policy = EPI_ORPHAN_DELETE; policy <= EPI_ORPHAN_FALL; policy++) {
        epi_world *world = new_world();
        epi_kind kind = add_orphan_kind(world, policy);
        epi_body plank = add_box(world, pose_xyz(0, 0, 0), 3, 0.1f, 1);
        epi_decor tufts[3];
        for (int i = 0; i < 3; i++)
            tufts[i] = add_decor(world, kind, plank, 2.5 * (i - 1), 0.1, 0);
        float phase = read_decor(world, tufts[2]).phase;
        epi_body ends[] = {add_box(world, pose_xyz(-2.5, 0, 0), 0.5f, 0.1f, 1),
                           add_box(world, pose_xyz(2.5, 0, 0), 0.5f, 0.1f, 1)};
        ok(epi_break_body(world, plank, ends, 2));
        move_body(world, ends[1], pose_xyz(2.5, -4, 0));

        assert_at(world, tufts[0], -2.5, 0.1, 0);
        assert_at(world, tufts[2], 2.5, -3.9, 0);
        assert_near(read_decor(world, tufts[2]).phase, phase, 0);
        assert_int_equal(epi_has_decor(world, tufts[1]), policy != EPI_ORPHAN_DELETE);
        if (policy != EPI_ORPHAN_DELETE)
            assert_at(world, tufts[1], 0, 0.1, 0);
        epi_destroy_world(world);
    }
}

TEST(a_crown_modelled_from_the_root_follows_the_upper_half)
{
    epi_world *world = new_world();
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.bounds = (epi_box){{-1, 5, -1}, {1, 7, 1}}; // a metre above the trunk, which is more than its reach
    epi_body trunk = add_box(world, pose_xyz(0, 2, 0), 0.2f, 2, 0.2f);
    epi_decor crown = add_decor(world, add_kind(world, desc), trunk, 0, 0, 0);
    epi_body halves[] = {add_box(world, pose_xyz(0, 1, 0), 0.2f, 1, 0.2f),
                         add_box(world, pose_xyz(0, 3, 0), 0.2f, 1, 0.2f)};
    ok(epi_break_body(world, trunk, halves, 2));
    assert_same(read_decor(world, crown).body, halves[1]);
    epi_destroy_world(world);
}

// A slab that moves at 3 m/s along x, and turns about y at 0.2 rad/s.
static epi_body add_spinning_lawn(epi_world *world, epi_kind kind, epi_decor *tufts, size_t count)
{
    epi_body slab = add_box(world, pose_xyz(0, 0, 0), 5, 0.1f, 5);
    add_lawn(world, kind, slab, count, 5, tufts);
    ok(epi_begin_step(world, 0.001f));
    move_body(world, slab, (epi_pose){{0.003, 0, 0}, {0, 0.0001f, 0, 1}});
    return slab;
}

static point spin_velocity(const double position[3])
{
    return (point){{3 + 0.2 * position[2], 0, -0.2 * position[0]}};
}

TEST(each_of_1000_orphans_has_an_event_with_its_id_kind_place_and_velocity)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor tufts[1000];
    epi_body slab = add_spinning_lawn(world, kind, tufts, COUNT(tufts));
    epi_decor_desc *before = allocate(COUNT(tufts), sizeof *before);
    ok(epi_read_decor(world, tufts, COUNT(tufts), EPI_SPACE_WORLD, before, sizeof *before));
    ok(epi_break_body(world, slab, NULL, 0));

    size_t count;
    const epi_event *events = epi_events(world, &count);
    assert_int_equal(count, COUNT(tufts));
    for (const epi_event *event = events; event < events + count; event++) {
        assert_true(event->type == EPI_EVENT_ORPHANED && EPI_SAME(event->kind, kind) && EPI_IS_NULL(event->to));
        assert_same(event->decor, before[event->user].id);
        before[event->user].id.generation = 0; // so that a second event for it would fail
        assert_memory_equal(&event->transform, &before[event->user].transform, sizeof event->transform);
        point velocity = {{event->velocity[0], event->velocity[1], event->velocity[2]}};
        assert_near(point_distance(velocity, spin_velocity(event->transform.position)), 0, 2e-3);
    }
    free(before);
    epi_destroy_world(world);
}

TEST(a_falling_orphan_keeps_its_velocity_drops_fades_and_goes)
{
    epi_world *world = new_world();
    epi_decor tufts[3];
    epi_body slab = add_spinning_lawn(world, add_orphan_kind(world, EPI_ORPHAN_FALL), tufts, COUNT(tufts));
    point start = placement_now(world, tufts[2]).corners[0], velocity = spin_velocity(start.v);
    ok(epi_break_body(world, slab, NULL, 0));
    assert_int_equal(stats_of(world).bodies, 0);
    for (int step = 0; step < 6; step++)
        ok(epi_begin_step(world, 0.125f));

    point expected = {{start.v[0] + 0.75 * velocity.v[0], -9.81 / 2 * 0.75 * 0.75, start.v[2] + 0.75 * velocity.v[2]}};
    assert_near(point_distance(placement_now(world, tufts[2]).corners[0], expected), 0, 0.01);
    epi_view everything = EPI_VIEW_DEFAULTS;
    spans seen = cull(world, &everything);
    epi_draw_pose pose;
    ok(epi_read_poses(world, &everything.frame, (epi_range){seen.at[0].pose, 1}, &pose));
    assert_near(pose.opacity, 0.5, 1e-6);
    free(seen.at);

    for (int step = 0; step < 6; step++)
        ok(epi_begin_step(world, 0.125f));
    assert_int_equal(stats_of(world).decor + stats_of(world).cells, 0);
    epi_destroy_world(world);
}

TEST(a_spinning_lawn_falls_in_few_clouds)
{
    epi_world *world = new_world();
    ok(epi_break_body(world, add_spinning_lawn(world, add_orphan_kind(world, EPI_ORPHAN_FALL), NULL, 20000), NULL, 0));
    assert_in_range(stats_of(world).cells, 10, 100);
    assert_int_equal(stats_of(world).decor, 20000);
    epi_destroy_world(world);
}

TEST(interpolation_does_not_jump_when_a_piece_breaks_again_in_the_same_step)
{
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 9, 9, 9);
    epi_decor tuft = add_decor(world, add_kind(world, tuft_desc()), body, 1, 1, 0);
    ok(epi_begin_step(world, 0.1f));
    move_body(world, body, random_pose(1));
    for (int breaks = 0; breaks < 2; breaks++) {
        epi_body piece = add_box(world, random_pose(1), 9, 9, 9);
        ok(epi_break_body(world, body, &piece, 1));
        body = piece;
    }
    float previous[12];
    matrix_for(world, &(epi_frame){.alpha = 0}, tuft, previous);
    const float expected[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0};
    for (int i = 0; i < 12; i++)
        assert_near(previous[i], expected[i], 1e-5);
    epi_destroy_world(world);
}

TEST(an_orphan_is_interpolated_and_its_marker_listed_in_the_step_that_it_starts_to_fall)
{
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    epi_decor tuft = add_decor(world, add_orphan_kind(world, EPI_ORPHAN_FALL), body, 0, 1, 0);
    epi_kind_desc lamp = EPI_KIND_DEFAULTS;
    lamp.marker = true;
    lamp.orphan = EPI_ORPHAN_FALL;
    add_decor(world, add_kind(world, lamp), body, 0, 1, 0);
    ok(epi_begin_step(world, 0.1f));
    move_body(world, body, pose_xyz(8, 0, 0));
    ok(epi_break_body(world, body, NULL, 0));

    float drawn[12];
    matrix_for(world, &(epi_frame){.alpha = 0.25f}, tuft, drawn);
    assert_near(drawn[9], 2, 1e-5);
    assert_int_equal(epi_list_moved_markers(world, NULL, 0), 1);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decor_on_a_slabs_edge_stays_with_it_though_a_chips_centre_is_nearer),
        cmocka_unit_test(the_ends_of_a_plank_keep_their_tufts_and_the_middle_one_is_an_orphan),
        cmocka_unit_test(a_crown_modelled_from_the_root_follows_the_upper_half),
        cmocka_unit_test(each_of_1000_orphans_has_an_event_with_its_id_kind_place_and_velocity),
        cmocka_unit_test(a_falling_orphan_keeps_its_velocity_drops_fades_and_goes),
        cmocka_unit_test(a_spinning_lawn_falls_in_few_clouds),
        cmocka_unit_test(interpolation_does_not_jump_when_a_piece_breaks_again_in_the_same_step),
        cmocka_unit_test(an_orphan_is_interpolated_and_its_marker_listed_in_the_step_that_it_starts_to_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
