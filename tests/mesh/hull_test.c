// Convex hulls, their cuts, and mass properties.
#include "support/test.h"

#include "measures.h"
#include "mesh/mass.h"

#define PACKED (3 * sizeof(float))

static epi_mesh *surface_of(const epi_hull *hull)
{
    return epi_mesh_from_triangles(hull->points, hull->indices, hull->triangle_count, NULL);
}

TEST(a_hull_is_closed_and_holds_every_point_however_thin_or_far)
{
    epi_random random = {1};
    for (int round = 0; round < 60; round++) {
        float points[200][3], thickness = round % 2 ? 1 : 0.002f, away = round % 3 ? 0 : 50;
        for (int i = 0; i < 200; i++)
            for (int axis = 0; axis < 3; axis++)
                points[i][axis] = away + epi_random_between(&random, -1, 1) * (axis == 1 ? thickness : 1);
        g_autoptr(epi_hull) hull = epi_hull_new(points[0], 200, PACKED, 0);
        g_autoptr(epi_mesh) surface = surface_of(hull);
        assert_true(is_closed(surface) && signed_volume(surface) > 4 * thickness);
        for (uint32_t t = 0; t < hull->triangle_count; t++) {
            epi_triangle face = epi_mesh_triangle(surface, t);
            for (int i = 0; i < 200; i++)
                assert_true(vec_dot(vec_unit(epi_triangle_cross(&face)),
                                    vec_sub(vec_of_floats(points[i]), face.corners[0])) < 1e-4);
        }
    }
}

TEST(a_box_keeps_only_its_corners)
{
    g_autoptr(epi_mesh) boxes = joined(box_of(1, 2, 3), box_of(0.5f, 2, 1));
    g_autoptr(epi_hull) hull = epi_hull_of_mesh(boxes, 0);
    assert_int_equal(hull->point_count, 8);
    assert_int_equal(hull->triangle_count, 12);
}

TEST(flat_input_gives_a_sheet_a_line_or_a_point)
{
    const float sheet[] = {0, 0, 0, 2, 2, 0, 1, 1, 1, 2, 2, 2, 0, 0, 2}, line[] = {1, 1, 1, 3, 3, 3, 0, 0, 0, 2, 2, 2};
    g_autoptr(epi_hull) flat = epi_hull_new(sheet, 5, PACKED, 0);
    g_autoptr(epi_mesh) surface = surface_of(flat);
    assert_int_equal(flat->point_count, 4);
    assert_near(area_of(surface), 2 * 2 * sqrt(8), 1e-5);

    g_autoptr(epi_hull) thin = epi_hull_new(line, 4, PACKED, 0);
    assert_true(thin->point_count == 2 && thin->triangle_count == 0);
    assert_near(fabsf(thin->points[0] - thin->points[3]), 3, 0);
    g_autoptr(epi_hull) dot = epi_hull_new((const float[]){4, 5, 6, 4, 5, 6}, 2, PACKED, 0);
    assert_true(dot->point_count == 1 && dot->points[2] == 6);
    assert_null(epi_hull_new(NULL, 0, PACKED, 0));
}

TEST(a_limit_on_corners_keeps_most_of_the_volume)
{
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(1, 48, NULL);
    const struct {
        uint32_t limit;
        double fraction;
    } cases[] = {{4, 0.05}, {5, 0.1}, {32, 0.7}, {100, 0.88}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(epi_hull) hull = epi_hull_of_mesh(ball, cases[i].limit);
        assert_in_range(hull->point_count, 4, cases[i].limit);
        assert_true(epi_hull_mass(hull).volume > cases[i].fraction * 4 * G_PI / 3);
    }
}

TEST(cut_hulls_add_up_to_the_whole)
{
    g_autoptr(epi_mesh) box = box_of(1, 1, 1);
    g_autoptr(epi_hull) hull = epi_hull_of_mesh(box, 0);
    epi_hull *pieces[2];
    epi_plane corner = epi_plane_through((float[3]){0, 1, 1}, (float[3]){1, 1, 1});
    require(epi_hull_cut(hull, &corner, pieces) == EPI_CUT_IN_TWO);
    assert_near(epi_hull_mass(pieces[0]).volume, 8 - 1.0 / 6, 1e-5);
    assert_near(epi_hull_mass(pieces[1]).volume, 1.0 / 6, 1e-5);
    epi_hull_free(pieces[0]);
    epi_hull_free(pieces[1]);

    assert_int_equal(epi_hull_cut(hull, &(epi_plane){{0, 1, 0}, 1}, pieces), EPI_CUT_ALL_BEHIND);
    assert_null(epi_hull_clip(hull, &(epi_plane){{0, 1, 0}, -1}, 1));
}

TEST(a_line_is_cut_where_it_crosses)
{
    g_autoptr(epi_hull) line = epi_hull_new((const float[]){0, 0, 0, 0, 4, 0}, 2, PACKED, 0);
    g_autoptr(epi_hull) rest = epi_hull_clip(line, &(epi_plane){{0, 1, 0}, 1}, 1);
    require(rest && rest->point_count == 2);
    assert_near(rest->points[1] + rest->points[4], 1, 1e-6);
}

TEST(mass_properties_match_the_formulas_for_a_box)
{
    g_autoptr(epi_mesh) box = inside_out(moved(box_of(1, 2, 3), 10, -20, 5));
    epi_mass mass = epi_mesh_mass(box);
    assert_near(mass.volume, 48, 1e-9);
    assert_near(mass.center[1], -20, 1e-9);
    assert_near(mass.inertia[0], 48 * (16 + 36) / 12.0, 1e-9);
    assert_near(mass.inertia[8], 48 * (4 + 16) / 12.0, 1e-9);
    assert_near(mass.inertia[1], 0, 1e-9);
}

TEST(a_cone_has_its_centre_a_quarter_of_the_way_up)
{
    g_autoptr(epi_mesh) cone = epi_mesh_cylinder(1, 0, 2, 256, NULL);
    epi_mass mass = epi_mesh_mass(cone);
    assert_near(mass.center[1], -1, 1e-6);
    assert_near(mass.inertia[0] / mass.volume, 3.0 / 20 + 3.0 / 80 * 16, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hull_is_closed_and_holds_every_point_however_thin_or_far),
        cmocka_unit_test(a_box_keeps_only_its_corners),
        cmocka_unit_test(flat_input_gives_a_sheet_a_line_or_a_point),
        cmocka_unit_test(a_limit_on_corners_keeps_most_of_the_volume),
        cmocka_unit_test(cut_hulls_add_up_to_the_whole),
        cmocka_unit_test(a_line_is_cut_where_it_crosses),
        cmocka_unit_test(mass_properties_match_the_formulas_for_a_box),
        cmocka_unit_test(a_cone_has_its_centre_a_quarter_of_the_way_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
