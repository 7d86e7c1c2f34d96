// Dragging a handle from one point's pixel to another's must move the first point to the second.
#include "edit/gizmo.h"
#include "support/test.h"

static const vec pivot = {3.1, 1, -2};

static edit_lens lens_at(double x, double y, double z)
{
    edit_lens lens = {CAMERA_DEFAULTS, 800, 600, 1};
    memcpy(lens.camera.eye, (double[]){x, y, z}, sizeof lens.camera.eye);
    camera_look_at(&lens.camera, VEC_ARRAY(pivot));
    return lens;
}

static vec beside_pivot(float x, float y, float z)
{
    return edit_along(pivot, (vec3s){{x, y, z}}, 1);
}

static gizmo_result drag(const gizmo *g, const edit_lens *lens, int handle, vec from, vec to, float snap)
{
    double start[2], end[2];
    require(edit_project(lens, from, start) && edit_project(lens, to, end));
    assert_int_equal(gizmo_handle_at(g, lens, start), handle);
    gizmo_result result;
    require(gizmo_drag(g, lens, handle, start, end, snap, &result));
    return result;
}

static void assert_moves(const gizmo_result *result, vec from, vec to)
{
    from = transform_point(&result->change, from);
    assert_near(vec_distance(from, to), 0, 2e-3);
}

TEST(an_arrow_moves_along_its_axis_alone)
{
    edit_lens lens = lens_at(8, 5, 6);
    gizmo g = gizmo_make(GIZMO_MOVE, pivot, &EPI_TRANSFORM_IDENTITY);
    for (int axis = 0; axis < 3; axis++) {
        vec grabbed = edit_along(pivot, g.axes[axis], 0.8 * gizmo_size(&g, &lens));
        gizmo_result result = drag(&g, &lens, axis, grabbed, edit_along(grabbed, g.axes[axis], 1.3), 0);
        assert_moves(&result, pivot, edit_along(pivot, g.axes[axis], 1.3));
    }
}

TEST(a_snapped_move_puts_the_pivot_on_the_grid)
{
    edit_lens lens = lens_at(8, 5, 6);
    gizmo g = gizmo_make(GIZMO_MOVE, pivot, &EPI_TRANSFORM_IDENTITY);
    float square = 0.38f * gizmo_size(&g, &lens);
    gizmo_result result = drag(&g, &lens, GIZMO_PLANE + 1, beside_pivot(square, 0, square),
                               beside_pivot(square + 1.3f, 0, square - 0.6f), 0.5f);
    assert_moves(&result, pivot, (vec){4.5, 1, -2.5});
}

TEST(a_ring_turns_about_the_pivot)
{
    edit_lens lens = lens_at(8, 9, 6);
    gizmo g = gizmo_make(GIZMO_ROTATE, pivot, &EPI_TRANSFORM_IDENTITY);
    float radius = gizmo_size(&g, &lens);
    vec from = gizmo_ring_point(&g, 1, 0.7f, radius), to = gizmo_ring_point(&g, 1, 1.4f, radius);
    gizmo_result result = drag(&g, &lens, 1, from, to, 0);
    assert_moves(&result, from, to);
    assert_moves(&result, pivot, pivot);
    assert_near(drag(&g, &lens, 1, from, to, 15).amount, 45, 1e-4);
}

TEST(a_ring_seen_edge_on_turns_the_way_that_it_is_pulled)
{
    edit_lens lens = lens_at(3.1, 1, 8);
    gizmo g = gizmo_make(GIZMO_ROTATE, pivot, &EPI_TRANSFORM_IDENTITY);
    float radius = gizmo_size(&g, &lens);
    gizmo_result result =
        drag(&g, &lens, 1, gizmo_ring_point(&g, 1, 0.4f, radius), gizmo_ring_point(&g, 1, 0.7f, radius), 0);
    assert_near(result.amount, 17, 5);
}

TEST(an_arm_stretches_along_the_turned_axis)
{
    edit_lens lens = lens_at(4, 5, 9);
    epi_transform turned = {.basis = {0.8f, 0.6f, 0, -0.6f, 0.8f, 0, 0, 0, 1}};
    gizmo g = gizmo_make(GIZMO_SCALE, pivot, &turned);
    float arm = gizmo_size(&g, &lens);
    gizmo_result result =
        drag(&g, &lens, 0, beside_pivot(0.8f * arm, 0.6f * arm, 0), beside_pivot(1.6f * arm, 1.2f * arm, 0), 0);
    assert_moves(&result, beside_pivot(0.8f, 0.6f, 0), beside_pivot(1.6f, 1.2f, 0));
    assert_moves(&result, beside_pivot(-0.6f, 0.8f, 1), beside_pivot(-0.6f, 0.8f, 1));
    // Dragging through the pivot never flattens or mirrors.
    assert_true(drag(&g, &lens, 0, beside_pivot(0.8f * arm, 0.6f * arm, 0), beside_pivot(-0.8f, -0.6f, 0), 0).amount >
                0);
}

TEST(nothing_is_grabbed_away_from_the_handles)
{
    edit_lens lens = lens_at(8, 5, 6);
    for (gizmo_mode mode = 0; mode < GIZMO_MODE_COUNT; mode++) {
        gizmo g = gizmo_make(mode, pivot, &EPI_TRANSFORM_IDENTITY);
        assert_int_equal(gizmo_handle_at(&g, &lens, (double[]){400 + 2 * GIZMO_ARM, 300}), GIZMO_NONE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arrow_moves_along_its_axis_alone),
        cmocka_unit_test(a_snapped_move_puts_the_pivot_on_the_grid),
        cmocka_unit_test(a_ring_turns_about_the_pivot),
        cmocka_unit_test(a_ring_seen_edge_on_turns_the_way_that_it_is_pulled),
        cmocka_unit_test(an_arm_stretches_along_the_turned_axis),
        cmocka_unit_test(nothing_is_grabbed_away_from_the_handles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
