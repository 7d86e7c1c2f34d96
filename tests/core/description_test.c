// Descriptions from older and newer headers than the library's.
#include "fixture.h"

#include <epiphyte/cover.h>

TEST(an_older_description_keeps_the_defaults_of_the_fields_that_it_lacks)
{
    const size_t old_size = offsetof(epi_decor_desc, rank);
    epi_world *world = new_world();
    epi_decor_desc desc = decor_desc(add_kind(world, tuft_desc()), NO_BODY, 0, 0, 0);
    desc.size = (uint32_t)old_size;
    memset(desc.padding, 0xff, sizeof desc.padding);
    char *two = allocate(2 * old_size - 1, 1); // no larger, so that ASan sees a read past them
    for (desc.user = 0; desc.user < 2; desc.user++)
        memcpy(two + desc.user * old_size, &desc, old_size);
    epi_decor added[2];
    ok(epi_add_decor(world, (const void *)two, 2, added));
    assert_true(read_decor(world, added[1]).user == 1 && read_decor(world, added[1]).value == 0);
    assert_true(read_decor(world, added[0]).rank != read_decor(world, added[1]).rank);
    ok(epi_read_decor(world, added, 2, EPI_SPACE_WORLD, (void *)two, old_size));
    free(two);
    epi_destroy_world(world);
}

TEST(a_newer_descriptions_extra_bytes_are_ignored_and_size_0_is_refused)
{
    epi_world *world = new_world();
    struct {
        epi_body_desc desc;
        double later;
    } two[2] = {{EPI_BODY_DEFAULTS, NAN}, {EPI_BODY_DEFAULTS, NAN}};
    two[0].desc.size = sizeof *two;
    two[1].desc.user = 7;
    epi_body bodies[2];
    epi_body_state read;
    ok(epi_add_bodies(world, &two->desc, 2, bodies));
    ok(epi_read_body(world, bodies[1], &read, sizeof read));
    assert_int_equal(read.user, 7);
    two[0].desc.size = 0;
    assert_int_equal(epi_add_bodies(world, &two->desc, 2, bodies), EPI_BAD_ARGUMENT);
    epi_destroy_world(world);
}

TEST(a_binding_gets_the_defaults_and_the_version_from_functions_at_the_size_that_it_knows)
{
    assert_string_equal(epi_version(), EPI_VERSION);
    epi_cover_desc cover;
    epi_init_cover_desc(&cover, sizeof cover);
    assert_true(cover.size == sizeof cover && cover.density == 1 && cover.slope[1] == 180);

    epi_decor_desc older;
    older.rank = 5;
    epi_init_decor_desc(&older, offsetof(epi_decor_desc, rank));
    assert_true(older.size == offsetof(epi_decor_desc, rank) && older.phase == -1 && older.rank == 5);

    struct {
        epi_kind_desc desc;
        double later;
    } newer = {.later = 5};
    epi_init_kind_desc(&newer.desc, sizeof newer);
    assert_true(newer.desc.size == sizeof newer && newer.desc.reach == 0.25f && newer.later == 0);
}

// The sizes are those of the first release's structs on x86-64, with their tail padding.
TEST(new_fields_start_past_the_first_releases_structs)
{
#ifdef __x86_64__
    assert_int_equal(offsetof(epi_capacity, values), 44);
    assert_int_equal(offsetof(epi_body_desc, pivot), 64);
    assert_int_equal(offsetof(epi_body_state, pivot), 96);
    assert_int_equal(offsetof(epi_decor_desc, rank), 128);
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_older_description_keeps_the_defaults_of_the_fields_that_it_lacks),
        cmocka_unit_test(a_newer_descriptions_extra_bytes_are_ignored_and_size_0_is_refused),
        cmocka_unit_test(a_binding_gets_the_defaults_and_the_version_from_functions_at_the_size_that_it_knows),
        cmocka_unit_test(new_fields_start_past_the_first_releases_structs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
