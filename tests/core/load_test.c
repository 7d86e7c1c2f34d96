// A saved game: decor is read from one world and loaded into another, as the embedding guide does it.
#include "fixture.h"

enum { MOST = 16 };

typedef struct save {
    epi_decor_desc descs[MOST];
    size_t count;
} save;

// For a world whose only kind is `kind`. What rode a body rides `body`.
static save save_decor(const epi_world *world, epi_kind kind, epi_body body)
{
    epi_decor ids[MOST];
    save saved = {.count = epi_list_decor(world, NO_BODY, ids, MOST)};
    ok(epi_read_decor(world, ids, saved.count, EPI_SPACE_BODY, saved.descs, sizeof *saved.descs));
    for (size_t i = 0; i < saved.count; i++) {
        saved.descs[i].kind = kind;
        saved.descs[i].body = EPI_IS_NULL(saved.descs[i].body) ? NO_BODY : body;
    }
    return saved;
}

TEST(an_orphan_that_was_falling_is_gone_with_its_riders)
{
    epi_world *old = new_world(), *world = new_world();
    epi_kind_desc leaf = tuft_desc();
    leaf.orphan = EPI_ORPHAN_FALL;
    epi_kind kind = add_kind(old, leaf);
    epi_body branch = add_box(old, pose_xyz(0, 5, 0), 1, 1, 1);
    epi_decor falling = add_decor(old, kind, branch, 0, 6, 0), grub = add_decor(old, kind, branch, 0, 6.1, 0);
    epi_decor standing = add_decor(old, kind, NO_BODY, 3, 0, 0);
    ok(epi_attach_to_decor(old, grub, falling));
    ok(epi_break_body(old, branch, NULL, 0));
    ok(epi_begin_step(old, 0.1f));

    const save saved = save_decor(old, add_kind(world, leaf), NO_BODY);
    assert_int_equal(saved.count, 3);
    epi_decor loaded[MOST] = {0};
    ok(epi_load_decor(world, saved.descs, saved.count, loaded, MOST));
    assert_int_equal(stats_of(world).decor, 1);
    assert_true(EPI_IS_NULL(loaded[falling.index]) && EPI_IS_NULL(loaded[grub.index]));
    assert_at(world, loaded[standing.index], 3, 0, 0);
    validate(world);
    epi_destroy_world(old);
    epi_destroy_world(world);
}

TEST(a_rider_finds_its_parent_in_any_parts_and_never_a_stranger_with_the_saved_id)
{
    epi_world *old = new_world();
    epi_kind kind = add_kind(old, tuft_desc());
    epi_body trunk = add_box(old, pose_xyz(10, 0, 0), 1, 1, 1);
    epi_decor chain[4];
    for (int i = 0; i < 4; i++) {
        chain[i] = add_decor(old, kind, trunk, 10, 1 + i, 0);
        if (i > 0)
            ok(epi_attach_to_decor(old, chain[i], chain[i - 1]));
    }
    for (size_t part = 1; part <= 4; part++) {
        epi_world *world = new_world();
        kind = add_kind(world, tuft_desc());
        epi_decor strangers[4], loaded[MOST] = {0};
        add_lawn(world, kind, NO_BODY, 4, 1, strangers);
        assert_true(epi_has_decor(world, chain[0]));
        const save saved = save_decor(old, kind, add_box(world, pose_xyz(20, 0, 0), 1, 1, 1));

        assert_int_equal(epi_load_decor(world, &saved.descs[1], 3, loaded, MOST), EPI_STALE_ID);
        assert_blamed(world, "descs", 0);
        assert_int_equal(epi_load_decor(world, saved.descs, 4, loaded, 3), EPI_BAD_ARGUMENT);
        assert_blamed(world, "descs", 3);
        assert_true(stats_of(world).decor == 4 && EPI_IS_NULL(loaded[0]));

        for (size_t first = 0; first < 4; first += part)
            ok(epi_load_decor(world, &saved.descs[first], first + part < 4 ? part : 4 - first, loaded, MOST));
        for (int i = 0; i < 4; i++) {
            assert_at(world, loaded[chain[i].index], 20, 1 + i, 0);
            if (i > 0)
                assert_same(read_decor(world, loaded[chain[i].index]).parent, loaded[chain[i - 1].index]);
        }
        validate(world);
        epi_destroy_world(world);
    }
    epi_destroy_world(old);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_orphan_that_was_falling_is_gone_with_its_riders),
        cmocka_unit_test(a_rider_finds_its_parent_in_any_parts_and_never_a_stranger_with_the_saved_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
