// Linking and unlinking.
#include "author/tree.h"
#include "edit/link.h"
#include "edit/nodes.h"
#include "edit/transform.h"
#include "edit/workshop.h"

TEST(a_click_on_any_part_links_to_the_nearest_body_of_the_whole)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_item item = EDIT_NODE(place(e, berry, 0, 3.95, 1.5));
    epi_transform before = edit_world(e, item);

    g_auto(edit_target) target = edit_find_target(e, node_named(e, "Leaf"), false);
    g_autoptr(GArray) foreseen = edit_list_rides(e, &target, 10);
    require(foreseen->len == 1);
    assert_string_equal(edit_name(e, g_array_index(foreseen, edit_ride, 0).body), "Leaf.1");

    must(edit_link(e, node_named(e, "Leaf"), false, &why));
    assert_int_equal(epi_document_link_parent(e->document, item.node), node_named(e, "Palm"));
    assert_string_equal(carrier_of(e, item), "Leaf.1");
    assert_same_place(edit_read_decor(e, edit_decor(e, item)).transform, before);

    edit_drag *drag = edit_begin_drag(e, "Move");
    epi_transform shift = edit_translation((vec){0, 0, -3});
    must(edit_drag_to(drag, &shift, &why));
    g_autoptr(GArray) dragged = edit_list_rides(e, NULL, 10);
    require(dragged->len == 1);
    assert_string_equal(edit_name(e, g_array_index(dragged, edit_ride, 0).body), "Leaf.3");
    must(edit_end_drag(drag, true, &why));
    assert_string_equal(carrier_of(e, item), "Leaf.3");
    edit_undo(e);

    must(edit_unlink(e, &why));
    assert_string_equal(carrier_of(e, item), "");
    assert_same_place(edit_world(e, item), before);
}

TEST(an_exact_link_goes_to_that_body_however_far)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_item item = EDIT_NODE(place(e, berry, 0, 3.95, 1.5));
    must(edit_link(e, node_named(e, "Wood"), false, &why));
    must(edit_link(e, node_named(e, "Leaf"), true, &why));
    assert_string_equal(carrier_of(e, item), "Leaf");
}

TEST(a_cycle_is_refused_with_the_reason)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    uint32_t first = place(e, berry, 5, 0, 0), second = place(e, berry, 6, 0, 0);
    must(edit_link(e, first, false, &why));
    edit_select_node(e, first);
    refused(e, edit_link(e, second, false, &why), "Berry.1");
    refused(e, edit_link(e, first, false, &why), "Berry");
    assert_int_equal(epi_document_parent(e->document, first), EPI_NONE);
}

TEST(loose_jointed_bodies_are_grouped_so_that_nearest_passes_over_the_ground)
{
    g_autoptr(editor) e = open_level(source_path("tests/levels/palm.gltf"));
    const edit_model *berry = import(e, berry_path());
    select_named(e, "Palm");
    edit_select_children(e);
    must(edit_unlink(e, &why));
    edit_item item = EDIT_NODE(place(e, berry, 3, 0, 0));
    must(edit_link(e, node_named(e, "Frond.2"), false, &why));
    assert_string_equal(carrier_of(e, item), "Trunk");
    assert_int_equal(epi_level_about(e->level)->joint_count, 6);
}

TEST(single_instances_are_linked_apart_from_their_set)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_brush brush = edit_default_brush();
    size_t count = sweep(e, &brush, berry, false, ray_down(2, 2), ray_down(2, 2));
    edit_item item = {node_named(e, "Berry"), 3};
    epi_transform before = edit_world(e, item);
    edit_select(e, &item, 1, EDIT_REPLACE);
    must(edit_link(e, node_named(e, "Wood"), true, &why));
    edit_item moved = {node_named(e, "Berry.1"), 0};
    assert_string_equal(carrier_of(e, moved), "Wood");
    assert_same_place(edit_world(e, moved), before);
    assert_int_equal(edit_rider(e, item.node)->count, count - 1);
    assert_string_equal(carrier_of(e, (edit_item){item.node, 0}), "Ground");
    refused(e, edit_link(e, item.node, false, &why), "instances");
}

TEST(grouping_never_undoes_a_link)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
    edit_item high = EDIT_NODE(place(e, berry, 0, 3.95, 1.5));
    must(edit_link(e, node_named(e, "Wood"), false, &why));
    refused(e, edit_group(e, &why), "nearest");
    edit_select(e, &EDIT_NODE(node_named(e, "Wood")), 1, EDIT_ADD);
    must(edit_group(e, &why));
    assert_string_equal(carrier_of(e, high), "Leaf.1");

    edit_item low = EDIT_NODE(place(e, berry, 3, 0, 3));
    must(edit_link(e, node_named(e, "Ground"), false, &why));
    must(edit_group(e, &why));
    assert_string_equal(carrier_of(e, low), "Ground");
    edit_select(e, &EDIT_NODE(node_named(e, "Palm")), 1, EDIT_ADD);
    refused(e, edit_group(e, &why), "off \"Ground\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_click_on_any_part_links_to_the_nearest_body_of_the_whole),
        cmocka_unit_test(an_exact_link_goes_to_that_body_however_far),
        cmocka_unit_test(a_cycle_is_refused_with_the_reason),
        cmocka_unit_test(loose_jointed_bodies_are_grouped_so_that_nearest_passes_over_the_ground),
        cmocka_unit_test(single_instances_are_linked_apart_from_their_set),
        cmocka_unit_test(grouping_never_undoes_a_link),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
