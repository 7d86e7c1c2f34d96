// Cutting and shattering meshes.
#include "support/test.h"

#include "measures.h"
#include "mesh/builder.h"
#include "mesh/cut.h"

typedef struct halves {
    epi_mesh *pieces[2];
    epi_cut_result result;
} halves;

static void clear_halves(halves *cut)
{
    epi_mesh_free(cut->pieces[0]);
    epi_mesh_free(cut->pieces[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(halves, clear_halves)

static halves cut_by(const epi_mesh *mesh, epi_plane plane)
{
    halves cut;
    cut.result = epi_mesh_cut(mesh, &plane, NULL, cut.pieces);
    return cut;
}

static halves cut_at_height(const epi_mesh *mesh, float height)
{
    return cut_by(mesh, (epi_plane){{0, 1, 0}, height});
}

static epi_plane random_plane(epi_random *random, float reach)
{
    float point[3], normal[3];
    for (int i = 0; i < 3; i++) {
        point[i] = epi_random_between(random, -reach, reach);
        normal[i] = epi_random_between(random, -1, 1);
    }
    return epi_plane_through(point, normal);
}

// Triangles that overlap or face the wrong way add to this, so it matches the geometry only for a proper cap.
static double area_at_height(const epi_mesh *mesh, float height)
{
    double area = 0;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        if (fabs(triangle.corners[0].y - height) + fabs(triangle.corners[1].y - height) +
                fabs(triangle.corners[2].y - height) <
            1e-5)
            area += vec_length(epi_triangle_cross(&triangle)) / 2;
    }
    return area;
}

static void assert_caps(const epi_mesh *mesh, float height, double area)
{
    g_auto(halves) cut = cut_at_height(mesh, height);
    require(cut.result == EPI_CUT_IN_TWO);
    for (int i = 0; i < 2; i++)
        assert_near(area_at_height(cut.pieces[i], height), area, 1e-4 * area);
    if (is_closed(mesh)) {
        assert_true(is_closed(cut.pieces[0]) && is_closed(cut.pieces[1]));
        assert_near(signed_volume(cut.pieces[0]) + signed_volume(cut.pieces[1]), signed_volume(mesh), 1e-4);
    }
}

// Upright walls from y = -1 to 1 along a line of xz points.
static epi_mesh *walls(const float (*points)[2], int count, const epi_material *material)
{
    epi_builder *builder = epi_builder_new();
    for (int i = 1; i < count; i++) {
        const float *from = points[i - 1], *to = points[i];
        epi_vertex a = {.position = {from[0], -1, from[1]}}, b = {.position = {to[0], -1, to[1]}};
        epi_vertex c = {.position = {to[0], 1, to[1]}}, d = {.position = {from[0], 1, from[1]}};
        epi_builder_add_flat(builder, material, &a, &c, &b);
        epi_builder_add_flat(builder, material, &a, &d, &c);
    }
    return epi_builder_finish(builder);
}

TEST(a_box_parts_into_what_is_behind_and_what_is_in_front)
{
    g_autoptr(epi_mesh) box = box_of(1, 2, 1);
    g_auto(halves) cut = cut_at_height(box, 1);
    require(cut.result == EPI_CUT_IN_TWO);
    assert_near(signed_volume(cut.pieces[0]), 12, 1e-5);
    assert_near(signed_volume(cut.pieces[1]), 4, 1e-5);
    assert_near(cut.pieces[0]->max[1], 1, 1e-6);
    assert_caps(box, 1, 4);
}

TEST(a_plane_that_misses_or_grazes_cuts_nothing)
{
    g_autoptr(epi_mesh) box = box_of(1, 1, 1);
    const float heights[] = {5, 1, 0.9995f, -0.9995f, -1, -5};
    for (size_t i = 0; i < G_N_ELEMENTS(heights); i++) {
        g_auto(halves) cut = cut_at_height(box, heights[i]);
        assert_int_equal(cut.result, heights[i] > 0 ? EPI_CUT_ALL_BEHIND : EPI_CUT_ALL_IN_FRONT);
        assert_true(!cut.pieces[0] && !cut.pieces[1]);
    }
    g_auto(halves) no_normal = cut_by(box, epi_plane_through((float[3]){0}, (float[3]){0}));
    g_auto(halves) no_place = cut_at_height(box, NAN);
    assert_true(no_normal.result != EPI_CUT_IN_TWO && no_place.result != EPI_CUT_IN_TWO);
}

TEST(a_plane_through_corners_and_edges_leaves_closed_pieces)
{
    g_autoptr(epi_mesh) box = box_of(1, 1, 1);
    g_auto(halves) cut = cut_by(box, epi_plane_through((float[3]){0}, (float[3]){1, 1, 0}));
    require(cut.result == EPI_CUT_IN_TWO);
    for (int i = 0; i < 2; i++) {
        assert_true(is_closed(cut.pieces[i]));
        assert_near(area_of(cut.pieces[i]), 12 + 4 * sqrt(2), 1e-5);
    }
}

TEST(a_face_in_the_plane_stays_with_its_own_solid)
{
    g_autoptr(epi_mesh) step = joined(moved(box_of(1, 1, 1), 0, -1, 0), moved(box_of(1, 2, 1), 3, 0, 0));
    g_auto(halves) cut = cut_at_height(step, 0);
    require(cut.result == EPI_CUT_IN_TWO);
    assert_near(cut.pieces[1]->min[0], 2, 0);
    assert_near(area_at_height(cut.pieces[0], 0), 8, 1e-5);
}

TEST(concave_sections_are_capped_without_overlap)
{
    epi_random random = {1};
    for (int round = 0; round < 200; round++) {
        float points[41][2];
        int count = 5 + (int)epi_random_below(&random, 36);
        double area = 0;
        for (int i = 0; i < count; i++) {
            float radius = epi_random_between(&random, 0.1f, 2);
            points[i][0] = (float)(radius * cos(2 * G_PI * i / count));
            points[i][1] = (float)(radius * sin(2 * G_PI * i / count));
        }
        memcpy(points[count], points[0], sizeof points[0]);
        for (int i = 0; i < count; i++)
            area += (points[i][0] * points[i + 1][1] - points[i][1] * points[i + 1][0]) / 2;
        g_autoptr(epi_mesh) star = walls(points, count + 1, NULL);
        assert_caps(star, 0.3f, area);
    }
}

TEST(holes_stay_open_and_islands_in_them_are_capped)
{
    epi_random random = {2};
    for (int round = 0; round < 100; round++) {
        g_autoptr(epi_mesh) block = box_of(4, 2, 4);
        double area = 64;
        for (int cell = 0; cell < 16; cell++) {
            // In every other round the holes line up exactly, which is the hard case for bridging them.
            float half = round % 2 ? epi_random_between(&random, 0.2f, 0.9f) : 0.5f;
            int row = cell / 4, choice = (int)epi_random_below(&random, 3);
            float x = 2.0f * (float)(cell % 4) - 3, z = 2.0f * (float)row - 3;
            if (choice > 0) {
                block = joined(block, moved(inside_out(box_of(half, 1.5f, half)), x, 0, z));
                area -= 4 * half * half;
            }
            if (choice > 1) {
                block = joined(block, moved(box_of(half / 2, 1, half / 2), x, 0, z));
                area += half * half;
            }
        }
        assert_caps(block, 0.25f, area);
    }
}

TEST(parts_that_overlap_touch_or_are_inside_out_are_each_capped)
{
    g_autoptr(epi_mesh) overlapping = joined(box_of(1, 1, 1), moved(box_of(1, 1, 1), 0.5f, 0, 0.7f));
    g_autoptr(epi_mesh) at_an_edge = joined(box_of(1, 1, 1), moved(box_of(1, 1, 1), 2, 0, 2));
    g_autoptr(epi_mesh) at_a_face = joined(box_of(1, 1, 1), moved(box_of(1, 1, 1), 2, 0, 0));
    g_autoptr(epi_mesh) reversed = joined(box_of(1, 1, 1), moved(inside_out(box_of(1, 1, 1)), 5, 0, 0));
    assert_caps(overlapping, 0.1f, 8);
    assert_caps(at_an_edge, 0.1f, 8);
    assert_caps(at_a_face, 0.1f, 8);
    assert_caps(reversed, 0.1f, 8);
}

TEST(a_tube_with_a_slit_or_a_flipped_wall_is_capped)
{
    g_autoptr(epi_mesh) slit = walls((const float[][2]){{0.2f, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}}, 5, NULL);
    assert_caps(slit, 0.2f, 1);
    g_autoptr(epi_mesh) flipped = joined(walls((const float[][2]){{1, 0}, {1, 1}, {0, 1}, {0, 0}}, 4, NULL),
                                         walls((const float[][2]){{1, 0}, {0, 0}}, 2, NULL));
    assert_caps(flipped, 0.2f, 1);
}

TEST(a_folded_leaf_is_divided_but_not_capped)
{
    g_autoptr(epi_mesh) leaf = walls((const float[][2]){{-1, 0}, {0, 0.6f}, {1, 0}}, 3, NULL);
    g_auto(halves) cut = cut_at_height(leaf, 0.5f);
    require(cut.result == EPI_CUT_IN_TWO);
    assert_near(area_of(cut.pieces[0]), 0.75 * area_of(leaf), 1e-5);
    assert_near(area_of(cut.pieces[1]), 0.25 * area_of(leaf), 1e-5);
}

TEST(pieces_keep_materials_colours_and_texture_coordinates)
{
    const epi_material bark = {.color = {1, 0, 0, 1}}, leaf = {.color = {0, 1, 0, 1}};
    g_autoptr(epi_mesh) tree =
        joined(epi_mesh_cylinder(1, 1, 2, 7, &bark), moved(epi_mesh_sphere(1, 8, &leaf), 0, 3, 0));
    for (uint32_t i = 0; i < tree->vertex_count; i++)
        tree->vertices[i].uv[1] = tree->vertices[i].color[2] = tree->vertices[i].position[1] / 10 + 0.5f;
    g_auto(halves) cut = cut_at_height(tree, 0.5f);
    require(cut.result == EPI_CUT_IN_TWO);
    assert_int_equal(cut.pieces[0]->section_count, 1);
    assert_ptr_equal(cut.pieces[0]->sections[0].material, &bark);
    assert_int_equal(cut.pieces[1]->section_count, 2);
    assert_ptr_equal(cut.pieces[1]->sections[1].material, &leaf);
    for (uint32_t i = 0; i < cut.pieces[1]->vertex_count; i++) {
        const epi_vertex *vertex = &cut.pieces[1]->vertices[i];
        assert_near(vertex->uv[1], vertex->position[1] / 10 + 0.5, 1e-6);
        assert_near(vertex->color[2], vertex->uv[1], 1e-6);
    }
}

TEST(a_cap_takes_one_texel_that_is_not_cut_out)
{
    uint8_t texels[] = {255, 255, 255, 0, 255, 255, 255, 0, 255, 255, 255, 0, 90, 60, 30, 255};
    const epi_image image = {4, 1, texels};
    const epi_material bark = {.color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f, .image = &image};
    g_autoptr(epi_mesh) trunk = epi_mesh_cylinder(1, 1, 1, 12, &bark);
    g_auto(halves) cut = cut_at_height(trunk, 0);
    require(cut.result == EPI_CUT_IN_TWO);
    int cap_vertices = 0;
    for (uint32_t i = 0; i < cut.pieces[0]->vertex_count; i++) {
        const epi_vertex *vertex = &cut.pieces[0]->vertices[i];
        if (vertex->normal[1] == 1) {
            assert_near(vertex->uv[0], 0.875, 0.125);
            cap_vertices++;
        }
    }
    assert_int_equal(cap_vertices, 24);
}

TEST(pieces_of_pieces_stay_closed_and_add_up)
{
    epi_random random = {3};
    for (int round = 0; round < 40; round++) {
        g_autoptr(epi_mesh) rest = joined(joined(epi_mesh_sphere(2, 12, NULL), inside_out(box_of(1, 0.7f, 0.5f))),
                                          moved(epi_mesh_capsule(0.8f, 0.3f, 2, 9, NULL), 1.9f, 0, 0));
        double volume = signed_volume(rest), taken = 0;
        for (int i = 0; i < 12; i++) {
            g_auto(halves) cut = cut_by(rest, random_plane(&random, 1));
            if (cut.result != EPI_CUT_IN_TWO)
                continue;
            assert_true(is_closed(cut.pieces[0]) && is_closed(cut.pieces[1]));
            int larger = signed_volume(cut.pieces[1]) > signed_volume(cut.pieces[0]);
            taken += signed_volume(cut.pieces[1 - larger]);
            epi_mesh_free(rest);
            rest = g_steal_pointer(&cut.pieces[larger]);
        }
        assert_true(taken > 0);
        assert_near(taken + signed_volume(rest), volume, 1e-5 * volume);
    }
}

TEST(a_section_of_many_thousand_edges_is_sealed)
{
    g_autoptr(epi_mesh) pipe =
        joined(epi_mesh_cylinder(2, 2, 2, 6000, NULL), inside_out(epi_mesh_cylinder(1, 1, 1, 6000, NULL)));
    assert_caps(pipe, 0.3f, 3 * G_PI);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_parts_into_what_is_behind_and_what_is_in_front),
        cmocka_unit_test(a_plane_that_misses_or_grazes_cuts_nothing),
        cmocka_unit_test(a_plane_through_corners_and_edges_leaves_closed_pieces),
        cmocka_unit_test(a_face_in_the_plane_stays_with_its_own_solid),
        cmocka_unit_test(concave_sections_are_capped_without_overlap),
        cmocka_unit_test(holes_stay_open_and_islands_in_them_are_capped),
        cmocka_unit_test(parts_that_overlap_touch_or_are_inside_out_are_each_capped),
        cmocka_unit_test(a_tube_with_a_slit_or_a_flipped_wall_is_capped),
        cmocka_unit_test(a_folded_leaf_is_divided_but_not_capped),
        cmocka_unit_test(pieces_keep_materials_colours_and_texture_coordinates),
        cmocka_unit_test(a_cap_takes_one_texel_that_is_not_cut_out),
        cmocka_unit_test(pieces_of_pieces_stay_closed_and_add_up),
        cmocka_unit_test(a_section_of_many_thousand_edges_is_sealed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
