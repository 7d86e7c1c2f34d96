// Clearing cover, saving what was cleared, and rolling it back.
#include "meadow.h"

static bool is_in(const epi_clearing *volume, const double at[3])
{
    point local = pose_local_point(&volume->pose, point_of(at));
    const float *half = volume->half_extents;
    if (volume->type == EPI_PART_BOX)
        return fabs(local.v[0]) <= half[0] && fabs(local.v[1]) <= half[1] && fabs(local.v[2]) <= half[2];
    local.v[1] = fmax(fabs(local.v[1]) - (volume->type == EPI_PART_CAPSULE ? volume->half_height : 0), 0);
    return point_distance(local, (point){{0}}) <= volume->radius;
}

TEST(a_sphere_box_or_capsule_clears_just_what_is_in_it_grown_or_not_until_it_is_undone)
{
    meadow *field = new_meadow(new_world(), 1);
    epi_world *world = field->world;
    move_body(world, field->desc.body, (epi_pose){{1, 0, 2}, {0.1f, 0.3f, 0, 0.95f}});
    add_cover(world, &field->desc);
    const uint64_t whole = digest_of_plants(world, 15);
    plants all = find_plants(world, 0, 0, 0, 15);
    const epi_part_type types[] = {EPI_PART_SPHERE, EPI_PART_BOX, EPI_PART_CAPSULE};
    for (size_t trial = 0; trial < 12; trial++) {
        epi_clearing volume = {sizeof volume, types[trial % 3], random_pose(1), 3, 5, .half_extents = {2, 3, 6}};
        size_t left = 0, drawn[2];
        for (size_t i = 0; i < all.count; i++)
            left += !is_in(&volume, all.at[i].transform.position);
        grow_at(world, 0, 0, 0, UINT32_MAX);
        digest_of_drawn(world, 0, 0, 18, &drawn[0]);
        grow_at(world, trial % 2 ? 0 : 999, 0, 0, 0);
        ok(epi_clear_cover(world, &volume, 1));
        grow_at(world, 0, 0, 0, trial % 2 ? 0 : UINT32_MAX);
        digest_of_drawn(world, 0, 0, 18, &drawn[1]);
        assert_true(left + 100 < all.count && drawn[0] - drawn[1] == all.count - left);
        assert_int_equal(count_plants(world, 0, 0, 0, 15), left);

        volume.undo = true;
        ok(epi_clear_cover(world, &volume, 1));
        assert_true(digest_of_plants(world, 15) == whole && stats_of(world).clearings == 0);
    }
    free(all.at);
    free_meadow(field);
}

TEST(only_the_listed_covers_are_cleared_and_a_mask_painted_later_brings_nothing_back)
{
    meadow *field = new_meadow(new_world(), 0);
    add_cover(field->world, &field->desc);
    const size_t one = count_plants(field->world, 0, 0, 0, 3);
    uint8_t texel = 0;
    field->desc.mask = (epi_mask){&texel, 1, 1, .area = {0, 0, 1, 1}};
    const epi_cover masked = add_cover(field->world, &field->desc);
    const epi_clearing clearing = {sizeof clearing, EPI_PART_SPHERE, pose_xyz(0, 0, 0), 3, .covers = &masked, 1};
    ok(epi_clear_cover(field->world, &clearing, 1));
    texel = 255;
    ok(epi_update_mask(field->world, masked, NULL));
    assert_int_equal(count_plants(field->world, 0, 0, 0, 3), one);
    assert_true(count_plants(field->world, 9, 0, 0, 3) > 3 * one / 2);
    free_meadow(field);
}

TEST(a_clearing_that_a_fixed_world_has_no_room_for_changes_nothing)
{
    epi_world *world = new_world();
    epi_capacity capacity = EPI_CAPACITY_DEFAULTS;
    capacity.kinds = capacity.shapes = capacity.bodies = capacity.covers = 1;
    capacity.clearings = 8;
    capacity.fixed = true;
    ok(epi_reserve(world, &capacity));
    meadow *field = new_meadow(world, 0);
    add_cover(world, &field->desc);
    assert_full(world, epi_add_cover(world, &field->desc, &(epi_cover){0, 0}), "covers");
    const uint64_t before = digest_of_plants(world, 10);
    epi_clearing two[2] = {{sizeof *two, EPI_PART_SPHERE, pose_xyz(0, 0, 0), .radius = 1},
                           {sizeof *two, EPI_PART_SPHERE, pose_xyz(0, 0, 0), .radius = 9}};
    assert_full(world, epi_clear_cover(world, two, 2), "clearings");
    two[1].radius = NAN;
    assert_int_equal(epi_clear_cover(world, two, 2), EPI_BAD_NUMBER);
    assert_blamed(world, "clearings", 1);
    assert_true(digest_of_plants(world, 10) == before);
    free_meadow(field);
}

TEST(mowing_100_square_metres_is_saved_in_under_4_kb_and_any_damage_to_that_is_refused)
{
    meadow *field = new_meadow(new_world(), 1);
    epi_world *world = field->world;
    epi_cover cover = add_cover(world, &field->desc);
    const epi_clearing lawn = {sizeof lawn, EPI_PART_BOX, pose_xyz(0, 0, 0), .half_extents = {5, 5, 5}};
    ok(epi_clear_cover(world, &lawn, 1));
    const uint64_t mown = digest_of_plants(world, 20);
    uint8_t bytes[4000], again[4000];
    size_t size, size_again;
    ok(epi_save_cover(world, cover, false, bytes, sizeof bytes, &size));
    require(size > 0 && size <= sizeof bytes);
    ok(epi_remove_cover(world, cover));

    field->desc.saved = bytes;
    for (size_t i = 0; i < 2 * size; i++) {
        field->desc.saved_size = i < size ? i : size;
        bytes[i % size] ^= i < size ? 0 : 4;
        assert_int_equal(epi_add_cover(world, &field->desc, &cover), EPI_BAD_ARGUMENT);
        assert_blamed(world, "saved", 0);
        bytes[i % size] ^= i < size ? 0 : 4;
    }
    field->desc.seed++;
    assert_int_equal(epi_add_cover(world, &field->desc, &cover), EPI_BAD_ARGUMENT);
    field->desc.seed--;
    cover = add_cover(world, &field->desc);
    assert_true(digest_of_plants(world, 20) == mown);
    ok(epi_save_cover(world, cover, false, again, sizeof again, &size_again));
    assert_int_equal(size_again, size);
    assert_memory_equal(again, bytes, size);
    clear_sphere(world, 0, 0, 0, 10, true);
    assert_true(count_plants(world, 0, 0, 0, 4) > 600);
    free_meadow(field);
}

TEST(saved_bytes_can_stand_for_a_keep_out_shape)
{
    meadow *field = new_meadow(new_world(), 1);
    field->desc.keep_out = add_box_shape(field->world, (float[]){3, 0, 0}, (float[]){9, 5, 7});
    const epi_cover cover = add_cover(field->world, &field->desc);
    const uint64_t kept_out = digest_of_plants(field->world, 20);
    uint8_t bytes[4000];
    ok(epi_save_cover(field->world, cover, true, bytes, sizeof bytes, &field->desc.saved_size));
    ok(epi_remove_cover(field->world, cover));
    field->desc.saved = bytes;
    field->desc.keep_out = (epi_shape){0, 0};
    add_cover(field->world, &field->desc);
    clear_sphere(field->world, 0, 0, 0, 20, true);
    assert_true(digest_of_plants(field->world, 20) == kept_out);
    free_meadow(field);
}

TEST(a_rollback_keeps_what_has_grown_since_and_grows_again_only_what_differs)
{
    meadow *field = new_meadow(new_world(), 1);
    epi_world *world = field->world;
    add_cover(world, &field->desc);
    clear_sphere(world, 10, 0, 0, 2, false);
    epi_snapshot *snapshot = NULL;
    ok(epi_take_snapshot(world, &snapshot));
    grow_at(world, 0, 0, 0, UINT32_MAX);
    size_t count;
    const uint64_t before = digest_of_drawn(world, 0, 0, 99, &count);
    for (int change = 0; change < 4; change++) {
        if (change == 1)
            clear_sphere(world, 0, 0, 0, 2, false);
        if (change == 2)
            clear_sphere(world, 10, 0, 0, 3, true);
        if (change == 3)
            add_cover(world, &field->desc);
        grow_at(world, 0, 0, 0, UINT32_MAX);
        take_changes(world, (epi_frame){.alpha = 1});
        ok(epi_restore_snapshot(world, snapshot));
        grow_at(world, 0, 0, 0, 0);
        assert_in_range(take_changes(world, (epi_frame){.alpha = 1}).records, 0, change % 3 ? 1500 : 0);
        assert_true(digest_of_drawn(world, 0, 0, 99, &count) == before);
        validate(world);
    }
    epi_destroy_snapshot(snapshot);
    free_meadow(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_box_or_capsule_clears_just_what_is_in_it_grown_or_not_until_it_is_undone),
        cmocka_unit_test(only_the_listed_covers_are_cleared_and_a_mask_painted_later_brings_nothing_back),
        cmocka_unit_test(a_clearing_that_a_fixed_world_has_no_room_for_changes_nothing),
        cmocka_unit_test(mowing_100_square_metres_is_saved_in_under_4_kb_and_any_damage_to_that_is_refused),
        cmocka_unit_test(saved_bytes_can_stand_for_a_keep_out_shape),
        cmocka_unit_test(a_rollback_keeps_what_has_grown_since_and_grows_again_only_what_differs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
