// A host's locale makes no difference to a level.
#include "fixture.h"

#include <locale.h>

TEST(a_level_loads_where_the_decimal_point_is_two_bytes_and_the_locale_is_kept)
{
    g_auto(test_run) making = RUN("localedef", "-i", "ps_AF", "-f", "UTF-8", scratch_path("locales/ps_AF"));
    assert_exit(making, 0);
    g_autofree char *text = level_text("'nodes':[{'mesh':0,'translation':[1.5,0,0],'extras':{'hp':2.5}}]");
    g_setenv("LOCPATH", scratch_path("locales"), true);
    require(setlocale(LC_ALL, "ps_AF"));

    epi_level *levels[] = {epi_load_level(scratch_file("level.gltf", text), NULL, NULL),
                           epi_load_level_memory(text, strlen(text), NULL, NULL)};
    for (int i = 0; i < 2; i++) {
        require(levels[i]);
        char extras[32];
        epi_level_extras(levels[i], 0, extras, sizeof extras);
        assert_string_equal(extras, "{\"hp\":2.5}");
        assert_true(epi_level_node_at(levels[i], 0)->world.position[0] == 1.5);
        epi_destroy_level(levels[i]);
    }
    assert_int_equal(strlen(localeconv()->decimal_point), 2);
    setlocale(LC_ALL, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_loads_where_the_decimal_point_is_two_bytes_and_the_locale_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
