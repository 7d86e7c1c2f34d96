// Levels of detail.
#include "support/test.h"

#include "measures.h"
#include "mesh/builder.h"
#include "mesh/simplify.h"

static epi_mesh *flat_shaded(const epi_mesh *mesh)
{
    epi_builder *builder = epi_builder_new();
    for (uint32_t t = 0; t < mesh->index_count / 3; t++)
        epi_builder_add_flat(builder, epi_mesh_material(mesh, t), epi_mesh_corner(mesh, t, 0),
                             epi_mesh_corner(mesh, t, 1), epi_mesh_corner(mesh, t, 2));
    return epi_builder_finish(builder);
}

// Checks what every chain of levels promises, frees it, and returns the coarsest level's fraction of the triangles.
static double coarsest_fraction(const epi_mesh *mesh)
{
    epi_lod lods[7];
    uint32_t count = epi_mesh_make_lods(mesh, lods, 7), indices = mesh->index_count;
    for (uint32_t i = 0; i < count; i++) {
        g_autoptr(epi_mesh) level = lods[i].mesh;
        assert_true(level->index_count < indices && lods[i].size > 0 && (i == 0 || lods[i].size < lods[i - 1].size));
        assert_int_equal(level->section_count, mesh->section_count);
        assert_near(area_of(level), area_of(mesh), 0.65 * area_of(mesh));
        for (int axis = 0; axis < 3; axis++)
            assert_true(level->min[axis] >= mesh->min[axis] && level->max[axis] <= mesh->max[axis]);
        indices = level->index_count;
    }
    return (double)indices / mesh->index_count;
}

TEST(flat_shading_does_not_stop_simplification)
{
    const epi_material other = {.color = {1, 0, 0, 1}};
    g_autoptr(epi_mesh) balls = joined(epi_mesh_sphere(1, 32, NULL), moved(epi_mesh_sphere(0.5f, 32, &other), 0, 1, 0));
    g_autoptr(epi_mesh) flat = flat_shaded(balls);
    assert_true(coarsest_fraction(flat) < 0.1);
}

TEST(a_palette_texture_with_a_seam_at_every_edge_does_not_either)
{
    const epi_image image = {1, 1, (uint8_t[4]){0}};
    const epi_material palette = {.color = {1, 1, 1, 1}, .image = &image};
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(1, 32, &palette);
    g_autoptr(epi_mesh) flat = flat_shaded(ball);
    for (uint32_t i = 0; i < flat->vertex_count; i++)
        flat->vertices[i].uv[0] = (float)i / (float)flat->vertex_count;
    assert_true(coarsest_fraction(flat) < 0.1);
}

TEST(loose_leaves_are_thinned_and_still_cover_the_crown)
{
    epi_random random = {1};
    epi_builder *builder = epi_builder_new();
    for (int leaf = 0; leaf < 500; leaf++) {
        epi_vertex corners[3] = {0};
        for (int axis = 0; axis < 3; axis++) {
            float center = epi_random_between(&random, -2, 2);
            for (int i = 0; i < 3; i++)
                corners[i].position[axis] = center + epi_random_between(&random, -0.1f, 0.1f);
        }
        epi_builder_add_flat(builder, NULL, &corners[0], &corners[1], &corners[2]);
    }
    g_autoptr(epi_mesh) crown = epi_builder_finish(builder);
    assert_true(coarsest_fraction(crown) < 0.15);
}

TEST(a_simple_mesh_gets_no_levels)
{
    g_autoptr(epi_mesh) box = box_of(1, 1, 1);
    assert_near(coarsest_fraction(box), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_shading_does_not_stop_simplification),
        cmocka_unit_test(a_palette_texture_with_a_seam_at_every_edge_does_not_either),
        cmocka_unit_test(loose_leaves_are_thinned_and_still_cover_the_crown),
        cmocka_unit_test(a_simple_mesh_gets_no_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
