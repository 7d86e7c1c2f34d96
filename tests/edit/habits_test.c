// Placing on things, hiding, locking, the clipboard, merging, the start point, and what a drag costs.
#include "edit/clipboard.h"
#include "edit/merge.h"
#include "edit/nodes.h"
#include "edit/prefab/make.h"
#include "edit/prefab/opening.h"
#include "edit/start.h"
#include "edit/transform.h"
#include "edit/visibility.h"
#include "edit/workshop.h"

static uint32_t place_from_above(editor *e, const edit_model *model, double x, double z)
{
    edit_hit hit;
    require(edit_pick_landing(e, ray_down(x, z), &hit));
    must(edit_place(e, model, hit.point, hit.item.node, &why));
    return g_array_index(e->selection, edit_item, 0).node;
}

static const char *name_at(const editor *e, double x, double z, unsigned skip)
{
    edit_hit hit;
    return edit_pick(e, ray_down(x, z), skip, &hit) ? edit_name(e, hit.item.node) : "";
}

TEST(what_is_placed_on_something_follows_it)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_item berry = EDIT_NODE(place_from_above(e, import(e, berry_path()), 1.5, 0));
    const edit_item house = EDIT_NODE(place_from_above(e, import(e, box_path("House.glb", 3, 3, 3)), 9, 9));
    assert_string_equal(carrier_of(e, berry), "Leaf");
    assert_string_equal(carrier_of(e, house), "Ground");
    select_named(e, "Leaf");
    must(edit_set_channel(e, EDIT_POSITION, 1, 2, &why));
    assert_near(edit_read_decor(e, edit_decor(e, berry)).transform.position[1], 5.92, 1e-4);
    select_named(e, "Ground");
    must(edit_set_channel(e, EDIT_POSITION, 0, 5, &why));
    assert_near(edit_read_decor(e, edit_decor(e, house)).transform.position[0], 14, 1e-4);
}

TEST(hiding_and_isolating_are_for_the_editor_alone_and_are_saved)
{
    g_autoptr(editor) first = rigged_palm();
    place_from_above(first, import(first, berry_path()), 9, 9);
    select_named(first, "Palm");
    must(edit_hide(first, &why));
    must(edit_save(first, scratch_path("hidden.glb"), &why));
    g_autoptr(editor) e = open_level(scratch_path("hidden.glb"));
    assert_string_equal(name_at(e, 1.5, 0, 0), "Ground");
    g_autoptr(epi_level) played = edit_whole_level(e, &why);
    g_autoptr(epi_level) loaded = epi_load_level(scratch_path("hidden.glb"), NULL, &why);
    for (uint32_t i = 0; i < epi_level_about(played)->rider_count; i++)
        assert_false(epi_level_rider_at(played, i)->hidden || epi_level_rider_at(loaded, i)->hidden);

    must(edit_show_all(e, &why));
    assert_string_equal(name_at(e, 1.5, 0, 0), "Leaf");
    select_named(e, "Berry");
    must(edit_isolate(e, &why));
    assert_string_equal(name_at(e, 9, 9, 0), "Berry");
    assert_string_equal(name_at(e, 1.5, 0, 0), "");
    edit_undo(e);
    assert_string_equal(name_at(e, 5, 5, 0), "Ground");
}

TEST(what_is_locked_is_not_picked_moved_or_erased_but_can_be_painted_on)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    select_named(e, "Ground");
    must(edit_lock(e, &why));
    assert_string_equal(name_at(e, 9, 9, EDIT_SKIP_LOCKED), "");
    select_named(e, "Ground");
    refused(e, edit_delete(e, &why), "locked");
    refused(e, edit_set_channel(e, EDIT_POSITION, 0, 1, &why), "locked");
    edit_brush brush = edit_default_brush();
    const size_t count = sweep(e, &brush, berry, false, ray_down(9, 9), ray_down(9, 9));
    select_named(e, "Berry");
    must(count > 0 && edit_lock(e, &why));
    assert_int_equal(sweep(e, &brush, berry, true, ray_down(9, 9), ray_down(9, 9)), 0);
    must(edit_unlock_all(e, &why));
    assert_int_equal(sweep(e, &brush, berry, true, ray_down(9, 9), ray_down(9, 9)), count);
}

TEST(a_rig_and_some_instances_are_pasted_here_and_into_another_level)
{
    editor *first = rigged_palm();
    const edit_model *berry = import(first, berry_path());
    edit_brush brush = edit_default_brush();
    sweep(first, &brush, berry, false, ray_down(9, 9), ray_down(9, 9));
    const uint32_t set = node_named(first, "Berry");
    const epi_transform third = edit_world(first, (edit_item){set, 3});
    edit_select(first, (edit_item[]){{set, 1}, {set, 3}}, 2, EDIT_REPLACE);
    g_autoptr(edit_clipboard) berries = edit_copy(first, &why);
    must(berries && edit_paste(first, berries, NULL, EPI_NONE, &why));
    assert_int_equal(edit_rider(first, node_named(first, "Berry.1"))->count, 2);
    assert_ptr_equal(edit_model_of(first, node_named(first, "Berry.1")), berry);
    g_autoptr(GArray) places = places_of(first, "Berry.1");
    assert_true(fmin(vec_distance(g_array_index(places, vec, 0), vec_of(third.position)),
                     vec_distance(g_array_index(places, vec, 1), vec_of(third.position))) < 1e-5);
    select_named(first, "Palm");
    g_autoptr(edit_clipboard) palm = edit_copy(first, &why);
    edit_close(first);

    g_autoptr(editor) e = open_level(NULL);
    must(edit_add_ground(e, &why));
    must(palm && edit_paste(e, palm, &(vec){7, 0, -7}, node_named(e, "Ground"), &why));
    assert_int_equal(epi_level_about(e->level)->joint_count, 4);
    assert_string_equal(name_at(e, 8.5, -7, 0), "Leaf");
    assert_true(edit_is_within(e, node_named(e, "Wood"), node_named(e, "Ground")));
}

TEST(merged_parts_are_one_body_that_breaks_as_they_did_and_carries_their_riders)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_item berry = EDIT_NODE(place_from_above(e, import(e, berry_path()), 1.5, 0));
    const epi_transform before = edit_world(e, berry);
    refused(e, edit_merge(e, &why), "two or more");
    select_named(e, "Palm");
    must(edit_merge(e, &why));
    assert_int_equal(epi_level_about(e->level)->body_count, 2);
    assert_int_equal(epi_level_about(e->level)->joint_count, 0);
    assert_int_equal(epi_level_body_at(e->level, edit_body(e, node_named(e, "Palm")))->break_mode, EPI_BREAK_CUT);
    assert_int_equal(edit_rider(e, node_named(e, "Palm"))->model->lods[0]->index_count, 5 * 36);
    assert_string_equal(name_at(e, 0, -1.5, 0), "Palm");
    assert_string_equal(carrier_of(e, berry), "Palm");
    assert_same_place(edit_world(e, berry), before);
}

TEST(there_is_one_start_point_which_faces_as_it_was_told)
{
    g_autoptr(editor) e = rigged_palm();
    must(edit_set_start(e, (vec){1, 0, 2}, EPI_NONE, 0, &why));
    must(edit_set_start(e, (vec){5, 0, 6}, node_named(e, "Ground"), (float)G_PI_2, &why));
    assert_int_equal(edit_find_start(e), node_named(e, "Start"));
    assert_same_place(edit_world(e, EDIT_NODE(edit_find_start(e))),
                      (epi_transform){{5, 0, 6}, {0, 0, -1, 0, 1, 0, 1, 0, 0}});
}

TEST(a_drag_shows_at_once_and_makes_no_level_until_it_ends)
{
    static const epi_transform changes[] = {{{3, 1, 0}, {0, 0, -1, 0, 1, 0, 1, 0, 0}},
                                            {{0, 0, 0}, {2, 0, 0, 0, 3, 0, 0, 0, 2}}};
    g_autoptr(editor) e = rigged_palm();
    const edit_item items[] = {EDIT_NODE(place_from_above(e, import(e, berry_path()), 1.5, 0)),
                               EDIT_NODE(node_named(e, "Leaf.1"))};
    const epi_transform starts[] = {edit_world(e, items[0]), edit_world(e, items[1])};
    select_named(e, "Palm");
    const uint64_t revision = e->revision;
    edit_drag *drag = edit_begin_drag(e, "Move");
    for (size_t i = 0; i < 4; i++) {
        must(edit_drag_to(drag, &changes[i / 2], &why));
        assert_same_place(edit_read_decor(e, edit_decor(e, items[i % 2])).transform,
                          epi_transform_multiply(&changes[i / 2], &starts[i % 2]));
    }
    assert_int_equal(e->revision, revision);
    assert_false(edit_end_drag(drag, false, &why));
    for (size_t i = 0; i < 2; i++)
        assert_same_place(edit_read_decor(e, edit_decor(e, items[i])).transform, starts[i]);
}

TEST(pasting_neither_isolates_nor_opens_a_prefab)
{
    g_autoptr(editor) e = rigged_palm();
    select_named(e, "Palm");
    must(edit_make_prefab(e, &why) && edit_open_prefab(e, &why));
    edit_clipboard *clipboard = edit_copy(e, &why);
    must(clipboard && edit_duplicate(e, &why) && edit_close_prefab(e, false, &why));
    assert_int_equal(edit_opened_copy(e), EPI_NONE);
    must(edit_paste(e, clipboard, NULL, EPI_NONE, &why));
    assert_int_equal(edit_opened_copy(e), EPI_NONE);
    assert_false(edit_is_isolating(e));
    edit_free_clipboard(clipboard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_placed_on_something_follows_it),
        cmocka_unit_test(hiding_and_isolating_are_for_the_editor_alone_and_are_saved),
        cmocka_unit_test(what_is_locked_is_not_picked_moved_or_erased_but_can_be_painted_on),
        cmocka_unit_test(a_rig_and_some_instances_are_pasted_here_and_into_another_level),
        cmocka_unit_test(pasting_neither_isolates_nor_opens_a_prefab),
        cmocka_unit_test(merged_parts_are_one_body_that_breaks_as_they_did_and_carries_their_riders),
        cmocka_unit_test(there_is_one_start_point_which_faces_as_it_was_told),
        cmocka_unit_test(a_drag_shows_at_once_and_makes_no_level_until_it_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
