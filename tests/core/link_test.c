// Links to bodies and to other decor.
#include "fixture.h"

#define DEEP 100000

TEST(a_thousand_moves_between_turned_bodies_stay_within_a_millimetre)
{
    epi_world *world = new_world();
    epi_body bodies[] = {add_box(world, random_pose(20), 1, 1, 1), add_box(world, random_pose(20), 1, 1, 1)};
    epi_decor_desc desc = decor_desc(add_kind(world, tuft_desc()), NO_BODY, 0, 0, 0);
    desc.transform = random_transform(20);
    epi_decor tuft;
    ok(epi_add_decor(world, &desc, 1, &tuft));
    for (int i = 0; i < 1000; i++)
        ok(epi_attach(world, &tuft, 1, bodies[i % 2]));
    placement before = placement_of(&desc.transform), after = placement_now(world, tuft);
    assert_near(placement_distance(&before, &after), 0, 1e-3);
    epi_destroy_world(world);
}

static void check_deep_chain(bool from_the_root)
{
    epi_world *world = new_world();
    epi_decor *links = allocate(DEEP, sizeof *links);
    add_lawn(world, add_kind(world, tuft_desc()), NO_BODY, DEEP, 1, links);
    for (int i = 1; i < DEEP; i++) {
        int rider = from_the_root ? i : DEEP - i;
        ok(epi_attach_to_decor(world, links[rider], links[rider - 1]));
    }
    assert_int_equal(epi_attach_to_decor(world, links[0], links[DEEP - 1]), EPI_CYCLE);

    epi_body body = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1), piece = add_box(world, pose_xyz(0, 0, 0), 1, 1, 1);
    point tip = placement_now(world, links[DEEP - 1]).corners[0];
    ok(epi_attach(world, links, 1, body));
    ok(epi_break_body(world, body, &piece, 1));
    move_body(world, piece, pose_xyz(0, 7, 0));
    assert_at(world, links[DEEP - 1], tip.v[0], 7, tip.v[2]);
    ok(epi_break_body(world, piece, NULL, 0));
    size_t events;
    epi_events(world, &events);
    assert_int_equal(events, 2 * DEEP);
    assert_int_equal(stats_of(world).decor + stats_of(world).chained + stats_of(world).records, 0);
    free(links);
    epi_destroy_world(world);
}

TEST(a_chain_100000_deep_links_follows_and_breaks_when_built_from_either_end)
{
    check_deep_chain(true);
    check_deep_chain(false);
}

TEST(a_rider_shares_the_sway_that_its_parent_has_at_its_anchor)
{
    epi_world *world = new_world();
    epi_kind_desc reed = EPI_KIND_DEFAULTS;
    reed.bounds.max[1] = 4;
    reed.sway = 0.5f;
    epi_decor stem = add_decor(world, add_kind(world, reed), NO_BODY, 0, 0, 0);
    epi_kind rigid = add_kind(world, tuft_desc());
    epi_decor nest = add_decor(world, rigid, NO_BODY, 0, 2, 0), egg = add_decor(world, rigid, NO_BODY, 0, 2.1, 0);
    float own_phase = read_decor(world, egg).phase;
    ok(epi_attach_to_decor(world, egg, nest));
    ok(epi_attach_to_decor(world, nest, stem));

    epi_record below = record_for(world, stem), above = record_for(world, egg);
    assert_near(below.sway * 4 * 4, 0.5 * 4, 1e-6);
    assert_near(above.carried_sway, below.sway * 2 * 2, 1e-6);
    assert_int_equal(above.phase, below.phase);

    ok(epi_detach(world, &nest, 1));
    assert_near(record_for(world, egg).carried_sway, 0, 0);
    assert_near(record_for(world, egg).phase / 256.0, own_phase, 0);
    epi_destroy_world(world);
}

TEST(riders_of_flattened_decor_shift_with_it)
{
    epi_world *world = new_world();
    epi_decor_desc flat = decor_desc(add_kind(world, tuft_desc()), NO_BODY, 0, 0, 0);
    flat.transform.basis[4] = 0;
    epi_decor parent, rider = add_decor(world, flat.kind, NO_BODY, 1, 1, 0);
    ok(epi_add_decor(world, &flat, 1, &parent));
    ok(epi_attach_to_decor(world, rider, parent));
    flat.transform.position[2] = 100;
    ok(epi_move_decor(world, parent, &flat.transform, EPI_SPACE_WORLD));
    assert_at(world, rider, 1, 1, 100);
    epi_destroy_world(world);
}

TEST(decor_read_in_bulk_is_added_back_whole_in_another_world)
{
    enum { TUFTS = 500 };
    epi_world *worlds[2] = {new_world(), new_world()};
    epi_pose pose = random_pose(9);
    add_box(worlds[1], pose, 1, 1, 1); // so that ids differ
    add_decor(worlds[1], add_kind(worlds[1], tuft_desc()), NO_BODY, 0, 0, 0);
    epi_body bodies[2] = {add_box(worlds[0], pose, 1, 1, 1), add_box(worlds[1], pose, 1, 1, 1)};
    epi_kind kinds[2] = {add_kind(worlds[0], tuft_desc()), add_kind(worlds[1], tuft_desc())};
    epi_decor old[TUFTS], fresh[TUFTS];
    add_lawn(worlds[0], kinds[0], bodies[0], TUFTS, 5, old);
    ok(epi_tint_decor(worlds[0], old, 50, (uint8_t[]){9, 8, 7}));
    for (int i = 0; i < 100; i++)
        ok(epi_attach_to_decor(worlds[0], old[i], old[i + 30]));

    epi_decor_desc *saved = allocate(TUFTS, sizeof *saved);
    assert_int_equal(epi_list_decor(worlds[0], NO_BODY, old, TUFTS), TUFTS);
    ok(epi_read_decor(worlds[0], old, TUFTS, EPI_SPACE_BODY, saved, sizeof *saved));
    for (int i = 0; i < TUFTS; i++) {
        saved[i].kind = kinds[1];
        saved[i].body = bodies[1];
    }
    ok(epi_add_decor(worlds[1], saved, TUFTS, fresh));

    for (int i = 0; i < TUFTS; i++) {
        epi_decor_desc before = read_decor(worlds[0], old[i]), after = read_decor(worlds[1], fresh[i]);
        assert_memory_equal(&before.transform, &after.transform, sizeof before.transform);
        assert_memory_equal(before.tint, after.tint, 3);
        assert_true(before.phase == after.phase && before.user == after.user);
        assert_int_equal(EPI_IS_NULL(after.parent), before.user >= 100);
        if (before.user < 100)
            assert_int_equal(read_decor(worlds[1], after.parent).user, before.user + 30);
    }
    free(saved);
    epi_destroy_world(worlds[0]);
    epi_destroy_world(worlds[1]);
}

// Each link that is cut changes the sway of all above it, which must not be worked out each time.
TEST(a_swaying_vine_100000_long_is_taken_apart_in_one_call)
{
    epi_world *world = new_world();
    epi_kind_desc shoot = tuft_desc();
    shoot.sway = 1;
    epi_kind kind = add_kind(world, shoot);
    epi_decor *vine = allocate(DEEP, sizeof *vine);
    add_lawn(world, kind, NO_BODY, DEEP, 1, vine);
    for (int i = 1; i < DEEP; i++)
        ok(epi_attach_to_decor(world, vine[i], vine[i - 1]));

    ok(epi_detach(world, vine, DEEP - 2));
    assert_int_equal(stats_of(world).chained, 3);
    epi_record root = record_for(world, vine[DEEP - 3]), tip = record_for(world, vine[DEEP - 1]);
    assert_near(root.carried_sway, 0, 0);
    assert_true(tip.carried_sway > 0 && tip.carried_sway < 2 * 0.52); // two shoots, each at most that long
    assert_int_equal(tip.phase, root.phase);
    free(vine);
    epi_destroy_world(world);
}

TEST(a_vine_100000_long_changes_kind_and_sway_in_one_call_each)
{
    epi_world *world = new_world();
    epi_kind_desc shoot = tuft_desc();
    epi_kind rigid = add_kind(world, shoot);
    shoot.sway = 1;
    epi_kind supple = add_kind(world, shoot), *kinds = allocate(DEEP, sizeof *kinds);
    epi_decor *vine = allocate(DEEP, sizeof *vine);
    add_lawn(world, rigid, NO_BODY, DEEP, 1, vine);
    for (int i = 0; i < DEEP; i++) { // the tip is listed first
        kinds[i] = supple;
        if (i > 0)
            ok(epi_attach_to_decor(world, vine[i - 1], vine[i]));
    }

    ok(epi_set_decor_kinds(world, vine, kinds, DEEP));
    float carried = record_for(world, vine[0]).carried_sway;
    assert_true(carried > 0.1 * DEEP && carried < 0.52 * DEEP); // each shoot adds up to its length
    shoot.sway = 0.5f;
    ok(epi_update_kinds(world, &supple, &shoot, 1));
    assert_near(record_for(world, vine[0]).carried_sway / carried, 0.5, 1e-3);
    validate(world);
    free(kinds);
    free(vine);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thousand_moves_between_turned_bodies_stay_within_a_millimetre),
        cmocka_unit_test(a_chain_100000_deep_links_follows_and_breaks_when_built_from_either_end),
        cmocka_unit_test(a_rider_shares_the_sway_that_its_parent_has_at_its_anchor),
        cmocka_unit_test(riders_of_flattened_decor_shift_with_it),
        cmocka_unit_test(decor_read_in_bulk_is_added_back_whole_in_another_world),
        cmocka_unit_test(a_swaying_vine_100000_long_is_taken_apart_in_one_call),
        cmocka_unit_test(a_vine_100000_long_changes_kind_and_sway_in_one_call_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
