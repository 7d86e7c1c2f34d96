// Levels of detail.
#include "support/test.h"

#include "mesh/detail/collapse.h"
#include "mesh/detail/lods.h"
#include "plants.h"

// Checks what every chain of levels promises, frees it, and returns the coarsest level's fraction of the triangles.
static double coarsest_fraction(const epi_mesh *mesh)
{
    epi_lod lods[7];
    g_autoptr(GHashTable) pbr = g_hash_table_new(NULL, NULL);
    const epi_companion plain = {.size = sizeof plain};
    uint32_t count = epi_mesh_make_lods(mesh, &plain, &(epi_look){.pbr = pbr}, lods, 7), indices = mesh->index_count;
    for (uint32_t i = 0; i < count; i++) {
        g_autoptr(epi_mesh) level = lods[i].mesh;
        epi_companion_free(lods[i].companion);
        assert_true(level->index_count < indices && lods[i].size > 0 && (i == 0 || lods[i].size < lods[i - 1].size));
        assert_int_equal(level->section_count, mesh->section_count);
        assert_true(is_closed(level) || !is_closed(mesh));
        assert_near(area_of(level), area_of(mesh), 0.25 * area_of(mesh));
        for (int axis = 0; axis < 3; axis++)
            assert_true(level->min[axis] >= mesh->min[axis] && level->max[axis] <= mesh->max[axis]);
        indices = level->index_count;
    }
    return (double)indices / mesh->index_count;
}

TEST(flat_shading_does_not_stop_simplification)
{
    const epi_material other = {.color = {1, 0, 0, 1}};
    epi_mesh *balls = joined(epi_mesh_sphere(1, 32, NULL), moved(epi_mesh_sphere(0.5f, 32, &other), 0, 1, 0));
    g_autoptr(epi_mesh) flat = flat_shaded(balls);
    assert_true(coarsest_fraction(flat) < 0.1);
}

TEST(a_palette_texture_with_a_seam_at_every_edge_does_not_either)
{
    const epi_image image = {1, 1, (uint8_t[4]){0}};
    const epi_material palette = {.color = {1, 1, 1, 1}, .image = &image};
    g_autoptr(epi_mesh) flat = flat_shaded(epi_mesh_sphere(1, 32, &palette));
    for (uint32_t i = 0; i < flat->vertex_count; i++)
        flat->vertices[i].uv[0] = (float)i / (float)flat->vertex_count;
    assert_true(coarsest_fraction(flat) < 0.1);
}

TEST(the_border_between_two_materials_stays_closed)
{
    const epi_material snow = {.color = {1, 1, 1, 1}}, rock = {.color = {0.2f, 0.2f, 0.2f, 1}};
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(1, 48, NULL);
    epi_builder *builder = epi_builder_new();
    for (uint32_t t = 0; t < ball->index_count / 3; t++) {
        const epi_vertex *first = epi_mesh_corner(ball, t, 0);
        epi_builder_add(builder, first->position[1] > 0.5f * first->position[0] ? &snow : &rock, first,
                        epi_mesh_corner(ball, t, 1), epi_mesh_corner(ball, t, 2));
    }
    g_autoptr(epi_mesh) peak = epi_builder_finish(builder);
    assert_true(is_closed(peak));
    assert_true(coarsest_fraction(peak) < 0.2);
}

TEST(loose_leaves_are_thinned_and_still_cover_the_crown)
{
    const epi_material leaf = {.color = {0.2f, 0.5f, 0.1f, 1}, .double_sided = true};
    g_autoptr(epi_mesh) crown = loose_leaves(600, 0.03, &leaf);
    assert_true(coarsest_fraction(crown) < 0.15);
}

// A tube with no ends, through rings that are `step` apart and stray to the side by up to `crook`.
static void add_stem(epi_builder *builder, vec foot, vec step, int rings, int sides, double radius, double crook,
                     epi_random *random)
{
    const vec right = vec_unit(vec_cross(step, (vec){0.3, 0.1, 1})), front = vec_unit(vec_cross(step, right));
    for (vec low = foot; rings-- > 1;) {
        const vec high = vec_step(vec_add(low, step), random_direction(random), crook);
        for (int i = 0; i < sides; i++) {
            epi_vertex corners[4];
            for (int k = 0; k < 4; k++) {
                const double turn = 2 * G_PI * ((i + k % 2) % sides) / sides;
                const vec normal = vec_step(vec_scale(right, cos(turn)), front, sin(turn));
                corners[k] = (epi_vertex){.color = {1, 1, 1, 1}};
                vec_store_floats(normal, corners[k].normal);
                vec_store_floats(vec_step(k < 2 ? low : high, normal, radius), corners[k].position);
            }
            epi_builder_add(builder, &epi_plain_material, &corners[0], &corners[1], &corners[2]);
            epi_builder_add(builder, &epi_plain_material, &corners[2], &corners[1], &corners[3]);
        }
        low = high;
    }
}

// A chord of a third of its length would lag behind the bend by about the error.
TEST(a_straight_stem_keeps_enough_rings_to_bend)
{
    epi_builder *builder = epi_builder_new();
    add_stem(builder, (vec){0}, (vec){0, 0.25, 0}, 41, 12, 0.2, 0, &(epi_random){1});
    g_autoptr(epi_mesh) stem = epi_builder_finish(builder), coarse = epi_collapse_edges(stem, 0.02, false);
    assert_true(coarse->index_count < stem->index_count / 4);
    for (uint32_t i = 0; i < coarse->index_count; i++)
        assert_near(epi_mesh_corner(coarse, i / 3, i % 3)->position[1],
                    epi_mesh_corner(coarse, i / 3, (i + 1) % 3)->position[1], 4);
}

TEST(a_thicket_of_crooked_twigs_gets_levels)
{
    epi_random random = {1};
    epi_builder *builder = epi_builder_new();
    for (int i = 0; i < 300; i++) {
        const vec foot = vec_scale(random_direction(&random), 3 * cbrt(epi_random_unit(&random)));
        add_stem(builder, foot, vec_scale(random_direction(&random), 0.15), 4, 4, 0.004, 0.04, &random);
    }
    g_autoptr(epi_mesh) thicket = epi_builder_finish(builder);
    assert_true(coarsest_fraction(thicket) < 0.75);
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
        cmocka_unit_test(the_border_between_two_materials_stays_closed),
        cmocka_unit_test(loose_leaves_are_thinned_and_still_cover_the_crown),
        cmocka_unit_test(a_straight_stem_keeps_enough_rings_to_bend),
        cmocka_unit_test(a_thicket_of_crooked_twigs_gets_levels),
        cmocka_unit_test(a_simple_mesh_gets_no_levels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
