// Making, transforming, merging and splitting meshes.
#include "support/test.h"

#include "measures.h"

static void assert_normals_face_outward(const epi_mesh *mesh, double least_cosine)
{
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        for (size_t i = 0; i < 3; i++)
            assert_true(vec_dot(vec_unit(epi_triangle_cross(&triangle)),
                                vec_of_floats(epi_mesh_corner(mesh, t, i)->normal)) > least_cosine);
    }
}

TEST(primitives_are_closed_and_have_their_volumes)
{
    const struct {
        epi_mesh *mesh;
        double volume;
    } cases[] = {{box_of(1, 2, 3), 48},
                 {epi_mesh_sphere(2, 96, NULL), 32 * G_PI / 3},
                 {epi_mesh_capsule(1, 1, 2, 96, NULL), 4 * G_PI + 4 * G_PI / 3},
                 {epi_mesh_cylinder(2, 2, 1, 96, NULL), 8 * G_PI},
                 {epi_mesh_cylinder(3, 0, 1, 96, NULL), 6 * G_PI}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(epi_mesh) mesh = cases[i].mesh;
        assert_true(is_closed(mesh));
        assert_near(signed_volume(mesh), cases[i].volume, 0.005 * cases[i].volume);
        assert_normals_face_outward(mesh, 0.99);
    }
}

TEST(a_mirrored_and_sheared_mesh_still_faces_outward)
{
    g_autoptr(epi_mesh) box = box_of(1, 1, 1);
    epi_mesh_transform(box, (const float[16]){-2, 0, 0, 0, 1, 1, 0, 0, 0, 0, 3, 0, 5, 0, 0, 1});
    assert_near(signed_volume(box), 48, 1e-5);
    assert_normals_face_outward(box, 0.9999);
    assert_near(box->min[0], 2, 0);
    assert_near(box->max[0], 8, 0);
}

TEST(smooth_normals_of_a_ball_point_from_its_centre)
{
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(1, 32, NULL);
    for (uint32_t i = 0; i < ball->vertex_count; i++)
        vec_store_canonical((vec){0}, ball->vertices[i].normal);
    epi_mesh_smooth_normals(ball);
    for (uint32_t i = 0; i < ball->vertex_count; i++)
        assert_near(vec_dot(vec_of_floats(ball->vertices[i].normal), vec_of_floats(ball->vertices[i].position)), 1,
                    0.02);
}

TEST(merging_gives_each_material_one_section_and_splitting_undoes_it)
{
    const epi_material red = {.color = {1, 0, 0, 1}};
    const float half[3] = {1, 1, 1};
    g_autoptr(epi_mesh) all = joined(joined(epi_mesh_box(half, &red), moved(box_of(1, 1, 1), 2, 0, 0)),
                                     moved(epi_mesh_box(half, &red), 9, 0, 0));
    assert_int_equal(all->section_count, 2);
    assert_ptr_equal(epi_mesh_material(all, 23), &red);
    assert_ptr_equal(epi_mesh_material(all, 24), &epi_plain_material);

    g_autoptr(GPtrArray) by_material = epi_mesh_split_by_material(all);
    require(by_material->len == 2);
    assert_near(signed_volume(by_material->pdata[0]), 16, 1e-5);

    // The faces of a box share positions but no vertices, and the first two boxes touch.
    g_autoptr(GPtrArray) connected = epi_mesh_split_connected(all);
    require(connected->len == 3);
    for (int i = 0; i < 3; i++)
        assert_near(signed_volume(connected->pdata[i]), 8, 1e-5);
}

TEST(an_empty_mesh_is_harmless)
{
    g_autoptr(epi_mesh) empty = epi_mesh_merge(NULL, NULL, 0);
    g_autoptr(epi_mesh) copy = epi_mesh_copy(empty);
    g_autoptr(GPtrArray) parts = epi_mesh_split_connected(copy);
    assert_int_equal(copy->index_count + parts->len, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives_are_closed_and_have_their_volumes),
        cmocka_unit_test(a_mirrored_and_sheared_mesh_still_faces_outward),
        cmocka_unit_test(smooth_normals_of_a_ball_point_from_its_centre),
        cmocka_unit_test(merging_gives_each_material_one_section_and_splitting_undoes_it),
        cmocka_unit_test(an_empty_mesh_is_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
