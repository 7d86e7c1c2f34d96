// What changes for a renderer, and how compact the record table stays.
#include "core/store/carrier.h"
#include "fixture.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

static void assert_upload(epi_world *world, float alpha, uint32_t records, uint32_t poses)
{
    upload sum = take_changes(world, (epi_frame){.alpha = alpha});
    assert_int_equal(sum.records, records);
    assert_int_equal(sum.poses, poses);
}

TEST(a_moving_body_changes_one_pose_and_no_record)
{
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    add_lawn(world, add_kind(world, tuft_desc()), body, 1000, 5, NULL);
    assert_upload(world, 1, 1000, 2);
    assert_upload(world, 1, 0, 0);

    ok(epi_begin_step(world, 0.1f));
    move_body(world, body, pose_xyz(1, 0, 0));
    assert_upload(world, 0.25f, 0, 1);
    assert_upload(world, 0.25f, 0, 0);
    assert_upload(world, 0.75f, 0, 1);
    ok(epi_begin_step(world, 0.1f));
    assert_upload(world, 0.25f, 0, 1); // it comes to rest
    assert_upload(world, 0.75f, 0, 0);
    assert_int_equal(take_changes(world, (epi_frame){{64, 0, 0}, 0.75f}).poses, 2);
    epi_destroy_world(world);
}

TEST(churn_uploads_in_proportion_and_leaves_storage_compact)
{
    enum { TUFTS = 50000, CHURN = 500 };
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor *tufts = allocate(TUFTS, sizeof *tufts);
    add_lawn(world, kind, NO_BODY, TUFTS, 100, tufts);
    for (int frame = 0; frame < 300; frame++) {
        epi_decor *replaced = tufts + frame * CHURN % TUFTS;
        ok(epi_remove_decor(world, replaced, CHURN));
        add_lawn(world, kind, NO_BODY, CHURN, 100, replaced);
        uint32_t uploaded = take_changes(world, (epi_frame){.alpha = 1}).records;
        assert_true(frame < 50 || uploaded < 8 * CHURN);
    }
    assert_true(stats_of(world).records < TUFTS * 3 / 2 && stats_of(world).runs < TUFTS / 24);

    ok(epi_remove_decor(world, tufts, TUFTS * 9 / 10));
    assert_true(stats_of(world).records < TUFTS / 3 && stats_of(world).runs < TUFTS / 80);
    free(tufts);
    epi_destroy_world(world);
}

TEST(bodies_with_64_decor_take_under_80_bytes_a_decor)
{
    enum { BODIES = 2000, TUFTS = 64 * BODIES };
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor_desc *descs = allocate(TUFTS, sizeof *descs);
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    epi_body body;
    for (int i = 0; i < TUFTS; i++) {
        if (i % 64 == 0)
            ok(epi_add_body(world, &desc, &body));
        descs[i] = decor_desc(kind, body, i % 64, 0, 0);
    }
    ok(epi_add_decor(world, descs, TUFTS, NULL));
    assert_true(stats_of(world).bytes <= 80 * TUFTS);
    free(descs);
    epi_destroy_world(world);
}

TEST(a_kind_can_be_removed_once_its_decor_is_gone)
{
    epi_world *world = new_world();
    epi_kind kind = add_kind(world, tuft_desc());
    epi_decor tuft = add_decor(world, kind, NO_BODY, 0, 0, 0);
    assert_int_equal(epi_remove_kind(world, kind), EPI_IN_USE);
    ok(epi_remove_decor(world, &tuft, 1));
    ok(epi_remove_kind(world, kind));
    assert_int_equal(add_kind(world, tuft_desc()).index, kind.index);
    epi_decor_desc desc = decor_desc(kind, NO_BODY, 0, 0, 0);
    assert_int_equal(epi_add_decor(world, &desc, 1, NULL), EPI_STALE_ID);
    epi_destroy_world(world);
}

// Game engines often run so. The smallest number then equals zero.
TEST(decor_in_one_place_is_sorted_when_the_processor_treats_denormals_as_zero)
{
#ifdef __SSE2__
    const unsigned usual = _mm_getcsr(), denormals_as_zero = 0x8040;
    _mm_setcsr(usual | denormals_as_zero);
    epi_world *world = new_world();
    add_lawn(world, add_kind(world, EPI_KIND_DEFAULTS), NO_BODY, 200, 0, NULL);
    _mm_setcsr(usual);
    assert_int_equal(stats_of(world).runs, 4);
    epi_destroy_world(world);
#else
    skip();
#endif
}

TEST(a_body_of_many_kinds_takes_the_room_of_the_one_that_it_replaces)
{
    enum { BODIES = 500, KINDS = 41 };
    epi_world *world = new_world();
    epi_decor_desc tufts[KINDS];
    for (int i = 0; i < KINDS; i++)
        tufts[i] = decor_desc(add_kind(world, tuft_desc()), NO_BODY, 0, 0, 0);
    epi_body bodies[BODIES];
    for (int i = 0; i < 3 * BODIES; i++) {
        if (i == BODIES)
            epi_trim(world); // which leaves no room to spare
        uint32_t length = table_length(world, TABLE_SUMMARIES);
        epi_body *body = &bodies[i % BODIES];
        ok(epi_remove_bodies(world, body, i >= BODIES));
        ok(epi_add_body(world, (epi_body_desc[]){EPI_BODY_DEFAULTS}, body));
        for (int k = 0; k < KINDS; k++)
            tufts[k].body = *body;
        ok(epi_add_decor(world, tufts, KINDS, NULL));
        assert_true(i < BODIES || table_length(world, TABLE_SUMMARIES) == length);
    }
    validate(world);
    epi_destroy_world(world);
}

TEST(the_bounds_of_much_decor_far_from_its_frame_leave_the_frame_out)
{
    epi_world *world = new_world();
    epi_body body = add_box(world, pose_xyz(200, 0, 0), 1, 1, 1);
    add_lawn(world, add_kind(world, tuft_desc()), body, 512, 1, NULL);
    assert_true(world->cargoes.at[body.index].radius < 2);
    epi_destroy_world(world);
}

TEST(bodies_gain_kinds_one_by_one_and_no_call_moves_the_summaries_of_many)
{
    enum { BODIES = 2000, KINDS = 8 };
    epi_world *world = new_world();
    epi_body bodies[BODIES];
    uint32_t places[BODIES] = {0};
    ok(epi_reserve(world, (epi_capacity[]){{sizeof(epi_capacity), KINDS, BODIES, BODIES, BODIES * KINDS, .batch = 1,
                                            .runs = BODIES * KINDS, .fixed = true}}));
    for (int i = 0; i < BODIES; i++)
        bodies[i] = add_box(world, pose_xyz(i, 0, 0), 1, 1, 1);
    for (int k = 0; k < KINDS; k++) {
        epi_kind kind = add_kind(world, tuft_desc());
        for (int i = 0; i < BODIES; i++) {
            add_decor(world, kind, bodies[i], i, 0, 0);
            uint32_t moved = 0;
            for (int other = 0; other < BODIES; other++) {
                moved += world->cargoes.at[bodies[other].index].first != places[other];
                places[other] = world->cargoes.at[bodies[other].index].first;
            }
            assert_in_range(moved, 0, 50);
        }
        validate(world);
        let_rest(world);
    }
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_moving_body_changes_one_pose_and_no_record),
        cmocka_unit_test(churn_uploads_in_proportion_and_leaves_storage_compact),
        cmocka_unit_test(bodies_with_64_decor_take_under_80_bytes_a_decor),
        cmocka_unit_test(a_kind_can_be_removed_once_its_decor_is_gone),
        cmocka_unit_test(decor_in_one_place_is_sorted_when_the_processor_treats_denormals_as_zero),
        cmocka_unit_test(a_body_of_many_kinds_takes_the_room_of_the_one_that_it_replaces),
        cmocka_unit_test(the_bounds_of_much_decor_far_from_its_frame_leave_the_frame_out),
        cmocka_unit_test(bodies_gain_kinds_one_by_one_and_no_call_moves_the_summaries_of_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
