// Rays, distances and random points on meshes.
#include "support/test.h"

#include "measures.h"
#include "mesh/query.h"
#include "mesh/sample.h"

TEST(a_ray_meets_the_nearest_face_from_either_side)
{
    g_autoptr(epi_mesh) box = box_of(1, 1, 1);
    epi_mesh_hit hit;
    // Along the diagonal between two triangles.
    require(epi_mesh_raycast(box, (float[3]){0.5f, 7, 0.5f}, (float[3]){0, -2, 0}, INFINITY, &hit));
    assert_near(hit.distance, 3, 1e-6);
    assert_near(hit.point[1], 1, 1e-6);
    assert_near(hit.normal[1], 1, 1e-6);
    require(epi_mesh_raycast(box, (float[3]){0}, (float[3]){1, 0, 0}, 5, &hit));
    assert_near(hit.normal[0], -1, 1e-6);

    assert_false(epi_mesh_raycast(box, (float[3]){0, 7, 0}, (float[3]){0, -1, 0}, 5.9f, &hit));
    assert_false(epi_mesh_raycast(box, (float[3]){0, 7, 0}, (float[3]){0, 1, 0}, INFINITY, &hit));
    assert_false(epi_mesh_raycast(box, (float[3]){1.1f, 7, 0}, (float[3]){0, -1, 0}, INFINITY, &hit));
}

// Frees both meshes.
static void assert_contact_point(epi_mesh *a, epi_mesh *b, double distance, vec expected)
{
    float point[3];
    assert_near(epi_mesh_contact_point(a, b, point), distance, 1e-5);
    assert_near(vec_distance(vec_of_floats(point), expected), 0, 2e-3);
    epi_mesh_free(a);
    epi_mesh_free(b);
}

TEST(meshes_meet_in_the_middle_of_their_contact)
{
    // A branch that enters a trunk, a box that rests on a slab, two bars that cross, and two balls apart.
    assert_contact_point(box_of(1, 5, 1), moved(box_of(2, 0.1f, 0.2f), 2.5f, 3, 0), 0, (vec){1, 3, 0});
    assert_contact_point(box_of(9, 1, 9), moved(box_of(1, 1, 1), 4, 2, -3), 0, (vec){4, 1, -3});
    assert_contact_point(box_of(9, 1, 1), moved(box_of(1, 1, 9), 4, 3, 2), 1, (vec){4, 1.5, 0});
    assert_contact_point(epi_mesh_sphere(1, 100, NULL), moved(epi_mesh_sphere(2, 100, NULL), 0, 5, 0), 2,
                         (vec){0, 2, 0});
}

TEST(samples_are_even_by_area)
{
    g_autoptr(epi_sampler) sampler = epi_sampler_new();
    epi_sampler_add(sampler, &(epi_triangle){{{0, 0, 0}, {2, 0, 0}, {0, 3, 0}}}, 0);
    epi_sampler_add(sampler, &(epi_triangle){{{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}}, 1);
    epi_sampler_add(sampler, &(epi_triangle){{{0, 0, 2}, {1, 0, 2}, {0, 2, 2}}}, 2);
    assert_near(epi_sampler_area(sampler), 4, 1e-12);

    epi_random random = {1};
    int counts[3] = {0}, in_corner = 0, total = 100000;
    for (int i = 0; i < total; i++) {
        epi_sample sample = epi_sampler_draw(sampler, &random);
        counts[sample.tag]++;
        in_corner += sample.tag == 0 && sample.position.x / 2 + sample.position.y / 3 < 0.5;
        assert_near(sample.normal.z, 1, 1e-12);
    }
    assert_int_equal(counts[1], 0);
    assert_near(counts[0], 0.75 * total, 0.01 * total);
    assert_near(in_corner, 0.25 * counts[0], 0.01 * total);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_meets_the_nearest_face_from_either_side),
        cmocka_unit_test(meshes_meet_in_the_middle_of_their_contact),
        cmocka_unit_test(samples_are_even_by_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
