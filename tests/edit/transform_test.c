// Picking, moving, dropping, copying and deleting.
#include "edit/nodes.h"
#include "edit/prefab/make.h"
#include "edit/rig.h"
#include "edit/transform.h"
#include "edit/workshop.h"

#include <malloc.h>

TEST(a_ray_picks_triangles_not_bounds)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *palm = import(e, palm_path());
    must(edit_add_ground(e, &why));
    uint32_t node = place(e, palm, 5, 0, 0);
    edit_hit hit;
    require(edit_pick(e, ray_down(6.5, 0), 0, &hit));
    assert_int_equal(hit.item.node, node);
    assert_near(hit.point.y, 3.92, 1e-3);
    assert_near(hit.normal.y, 1, 1e-3);
    require(edit_pick(e, ray_down(6.5, 1.5), 0, &hit));
    assert_int_equal(hit.item.node, node_named(e, "Ground"));
    assert_false(edit_pick(e, ray_down(30, 0), 0, &hit));
}

TEST(a_box_selects_the_instances_that_show_in_it)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_brush brush = edit_default_brush();
    brush.radius = 3;
    size_t count = sweep(e, &brush, berry, false, ray_down(-6, 6), ray_down(6, 6));
    edit_lens lens = {CAMERA_DEFAULTS, 800, 600, 1};
    memcpy(lens.camera.eye, (double[]){2, 6, 14}, sizeof lens.camera.eye);
    camera_look_at(&lens.camera, (double[]){0, 0, 6});
    g_autoptr(GArray) boxed =
        edit_pick_rectangle(e, &lens, (double[]){620, 210}, (double[]){330, 340}, EDIT_SKIP_NODES);
    edit_select(e, (edit_item *)boxed->data, boxed->len, EDIT_REPLACE);
    assert_in_range(e->selection->len, 20, count - 20);
    for (uint32_t i = 0; i < count; i++) {
        edit_item item = {node_named(e, "Berry"), i};
        epi_transform world = edit_world(e, item);
        double at[2];
        require(edit_project(&lens, edit_place_point(&world, (float[]){0, 0.1f, 0}), at));
        assert_int_equal(edit_is_selected(e, item), at[0] >= 330 && at[0] <= 620 && at[1] >= 210 && at[1] <= 340);
    }
}

TEST(a_drag_is_one_step_and_moves_a_child_once)
{
    g_autoptr(editor) e = rigged_palm();
    edit_item both[] = {EDIT_NODE(node_named(e, "Palm")), EDIT_NODE(node_named(e, "Leaf"))};
    edit_select(e, both, 2, EDIT_REPLACE);
    epi_transform before = edit_world(e, both[1]), after = before;
    guint steps = e->done;
    edit_drag *drag = edit_begin_drag(e, "Move");
    for (int i = 1; i <= 5; i++) {
        epi_transform shift = edit_translation((vec){i, 0, 0});
        must(edit_drag_to(drag, &shift, &why));
    }
    must(edit_end_drag(drag, true, &why));
    after.position[0] += 5;
    assert_int_equal(e->done, steps + 1);
    assert_same_place(edit_read_decor(e, edit_decor(e, both[1])).transform, after);
    edit_undo(e);
    assert_same_place(edit_read_decor(e, edit_decor(e, both[1])).transform, before);
}

TEST(a_cancelled_drag_leaves_no_trace)
{
    g_autoptr(editor) e = rigged_palm();
    g_autoptr(GBytes) before = encoded(e);
    guint steps = e->done;
    edit_drag *drag = edit_begin_drag(e, "Scale");
    must(edit_drag_to(drag, &(epi_transform){.basis = {2, 1, 0, 0, 1, 0, 0, 0, 1}}, &why));
    assert_false(edit_end_drag(drag, false, &why));
    g_autoptr(GBytes) after = encoded(e);
    assert_true(g_bytes_equal(before, after));
    assert_int_equal(e->done, steps);
}

TEST(dropping_stands_each_on_what_is_below_or_lifts_it_out)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_item items[] = {EDIT_NODE(place(e, berry, 1.5, 9, 0)), EDIT_NODE(place(e, berry, 5, 2, 5)),
                         EDIT_NODE(place(e, berry, 6, -3, 5))};
    edit_select(e, items, 3, EDIT_REPLACE);
    must(edit_drop(e, &why));
    assert_near(edit_world(e, items[0]).position[1], 3.92, 1e-3);
    assert_near(edit_world(e, items[1]).position[1], 0, 1e-3);
    assert_near(edit_world(e, items[2]).position[1], 0, 1e-3);
    place(e, berry, 50, 2, 0);
    refused(e, edit_drop(e, &why), "no surface");
}

TEST(typed_angles_and_mirrors_read_back_as_typed)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    edit_item item = EDIT_NODE(place(e, berry, 0, 0, 0));
    const double typed[] = {-30, 135, 70};
    for (int axis = 0; axis < 3; axis++)
        must(edit_set_channel(e, EDIT_ROTATION, axis, typed[axis], &why));
    must(edit_set_channel(e, EDIT_SCALE, 2, -2, &why));
    edit_placement placement = edit_read_placement(e, item);
    for (int axis = 0; axis < 3; axis++)
        assert_near(placement.channels[EDIT_ROTATION][axis], typed[axis], 1e-2);
    assert_near(placement.channels[EDIT_SCALE][2], -2, 1e-6);
    refused(e, edit_set_channel(e, EDIT_SCALE, 0, 0, &why), "flatten");
}

TEST(a_copy_has_its_own_names_and_joints)
{
    g_autoptr(editor) e = rigged_palm();
    select_named(e, "Palm");
    must(edit_duplicate(e, &why));
    assert_true(edit_is_selected(e, EDIT_NODE(node_named(e, "Palm.1"))));
    assert_true(edit_is_within(e, node_named(e, "Leaf.7"), node_named(e, "Wood.1")));
    assert_int_equal(epi_level_about(e->level)->joint_count, 8);
    must(edit_delete(e, &why));
    assert_int_equal(epi_level_about(e->level)->joint_count, 4);
}

TEST(single_instances_are_copied_and_deleted)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_brush brush = edit_default_brush();
    size_t count = sweep(e, &brush, berry, false, ray_down(5, 5), ray_down(5, 5));
    uint32_t set = node_named(e, "Berry");
    edit_select(e, &(edit_item){set, 2}, 1, EDIT_REPLACE);
    must(edit_duplicate(e, &why));
    assert_true(edit_is_selected(e, (edit_item){set, count}));
    assert_same_place(edit_world(e, (edit_item){set, count}), edit_world(e, (edit_item){set, 2}));
    edit_select(e, (edit_item[]){{set, 0}, {set, 1}}, 2, EDIT_ADD);
    must(edit_delete(e, &why));
    assert_int_equal(edit_rider(e, set)->count, count - 2);
}

static double heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

TEST(the_history_holds_only_the_end_of_a_long_drag)
{
    enum { MOTIONS = 100 };
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_brush brush = edit_default_brush();
    brush.radius = 6;
    size_t count = sweep(e, &brush, berry, false, ray_down(9, 9), ray_down(9, 9));
    edit_item first = {node_named(e, "Berry"), 0};
    for (uint32_t i = 0; i < count; i++)
        edit_select(e, &(edit_item){first.node, i}, 1, EDIT_ADD);
    epi_transform before = edit_world(e, first), after = before;
    double heap = heap_in_use();
    edit_drag *drag = edit_begin_drag(e, "Move");
    for (int i = 1; i <= MOTIONS; i++) {
        epi_transform shift = edit_translation((vec){0.01 * i, 0, 0});
        must(edit_drag_to(drag, &shift, &why));
    }
    must(edit_end_drag(drag, true, &why));
    assert_true(heap_in_use() - heap < (double)(count * MOTIONS * sizeof(epi_instance)) / 2);
    after.position[0] += 1;
    assert_same_place(edit_read_decor(e, edit_decor(e, first)).transform, after);
    edit_undo(e);
    assert_same_place(edit_read_decor(e, edit_decor(e, first)).transform, before);
}

TEST(a_rigged_model_is_placed_as_copies_that_unpack_with_no_two_bodies_of_one_name)
{
    g_autoptr(editor) e = open_level(NULL);
    g_autoptr(editor) rig = rigged_palm();
    select_named(rig, "Ground");
    must(edit_delete(rig, &why) && edit_save(rig, scratch_path("Rigged.glb"), &why));
    const edit_model *palm = import(e, scratch_path("Rigged.glb"));
    place(e, palm, 0, 0, 0);
    place(e, palm, 9, 0, 0);
    assert_int_equal(epi_level_about(e->level)->copy_count, 2);
    edit_select_all(e);
    must(edit_unpack(e, &why));
    assert_near(edit_world(e, EDIT_NODE(node_named(e, "Wood.1"))).position[0] -
                    edit_world(e, EDIT_NODE(node_named(e, "Wood"))).position[0],
                9, 1e-5);
}

TEST(a_box_passes_over_the_ground_that_it_is_drawn_on)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    uint32_t node = place(e, berry, 0, 0, 0);
    edit_lens lens = {CAMERA_DEFAULTS, 800, 600, 1};
    for (guint far = 0; far < 2; far++) {
        memcpy(lens.camera.eye, (double[]){0, far ? 60 : 4, far ? 90 : 6}, sizeof lens.camera.eye);
        camera_look_at(&lens.camera, (double[]){0, 0, 0});
        g_autoptr(GArray) boxed = edit_pick_rectangle(e, &lens, (double[]){250, 200}, (double[]){550, 400}, 0);
        edit_select(e, (edit_item *)boxed->data, boxed->len, EDIT_REPLACE);
        assert_true(edit_is_selected(e, EDIT_NODE(node)));
        assert_int_equal(edit_is_selected(e, EDIT_NODE(node_named(e, "Ground"))), far);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_picks_triangles_not_bounds),
        cmocka_unit_test(a_box_selects_the_instances_that_show_in_it),
        cmocka_unit_test(a_drag_is_one_step_and_moves_a_child_once),
        cmocka_unit_test(a_cancelled_drag_leaves_no_trace),
        cmocka_unit_test(dropping_stands_each_on_what_is_below_or_lifts_it_out),
        cmocka_unit_test(typed_angles_and_mirrors_read_back_as_typed),
        cmocka_unit_test(a_copy_has_its_own_names_and_joints),
        cmocka_unit_test(single_instances_are_copied_and_deleted),
        cmocka_unit_test(the_history_holds_only_the_end_of_a_long_drag),
        cmocka_unit_test(a_rigged_model_is_placed_as_copies_that_unpack_with_no_two_bodies_of_one_name),
        cmocka_unit_test(a_box_passes_over_the_ground_that_it_is_drawn_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
