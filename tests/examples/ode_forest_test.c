// The example of dormant trees in ODE.
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

TEST(a_boulder_wakes_the_trees_in_its_way_and_fells_the_one_that_it_hits)
{
    g_auto(test_run) ode = RUN((EPI_BINARY_DIR "/examples/ode_forest"), source_path("tests/levels/wood.gltf"));
    assert_exit(ode, 0);
    assert_string_equal(ode.out,
                        "Near wakes\nMiddle wakes\nNear is dormant again\nA crown lies 0.2 m above the ground\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_boulder_wakes_the_trees_in_its_way_and_fells_the_one_that_it_hits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
