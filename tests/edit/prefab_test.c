// Fellable trees and other prefabs: making, painting, editing and unpacking them.
#include "edit/clipboard.h"
#include "edit/nodes.h"
#include "edit/palette/source.h"
#include "edit/prefab/make.h"
#include "edit/prefab/opening.h"
#include "edit/visibility.h"
#include "edit/workshop.h"
#include "sim/sim.h"

static uint32_t count_copies(const editor *e)
{
    return epi_level_about(e->level)->copy_count;
}

static size_t count_decor(const editor *e)
{
    return epi_list_decor(e->world, (epi_body){0}, NULL, 0);
}

// Palms that are painted first, and made fellable afterwards.
static editor *wood(void)
{
    editor *e = open_level(NULL);
    const edit_model *palm = import(e, palm_path());
    must(edit_add_ground(e, &why));
    edit_brush brush = palm->brush;
    brush.radius = 12;
    brush.scatter.spacing = 5;
    brush.scatter.density = 0.03f;
    const size_t count = sweep(e, &brush, palm, false, ray_down(0, 0), ray_down(0, 0));
    must(count > 5 && edit_make_fellable(e, palm, &why));
    assert_int_equal(count_copies(e), count);
    return e;
}

static edit_ray ray_at_trunk(const editor *e, edit_item tree)
{
    const vec foot = vec_of(edit_world(e, tree).position);
    return (edit_ray){{foot.x, 1, foot.z + 1}, {{0, 0, -1}}};
}

TEST(a_painted_tree_is_made_fellable_in_one_step_and_a_shot_cuts_it)
{
    g_autoptr(editor) e = wood();
    assert_int_equal(epi_level_about(e->level)->body_count, 1);
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
    refused(e, edit_make_fellable(e, e->chosen, &why), "already");
    const edit_ray ray = ray_at_trunk(e, (edit_item){node_named(e, "Palm"), 2});
    sim *s = sim_create(e->level, NULL, &why);
    must(s);
    sim_shoot(s, VEC_ARRAY(ray.from), ray.direction.raw, 300, NULL);
    assert_int_equal(sim_read_stats(s).breaks, 1);
    sim_destroy(s);
    edit_undo(e);
    assert_int_equal(count_copies(e), 0);
    assert_null(e->chosen->prefab);
}

TEST(copies_are_picked_dragged_painted_hidden_and_erased_as_instances_are)
{
    g_autoptr(editor) e = wood();
    const edit_item tree = {node_named(e, "Palm"), 1};
    const edit_ray before = ray_at_trunk(e, tree);
    edit_hit hit;
    require(edit_pick(e, before, 0, &hit));
    assert_memory_equal(&hit.item, &tree, sizeof tree);
    edit_select(e, &tree, 1, EDIT_REPLACE);
    edit_drag *drag = edit_begin_drag(e, "Move");
    const epi_transform shift = edit_translation((vec){100, 0, 0});
    must(edit_drag_to(drag, &shift, &why));
    assert_true(edit_pick(e, ray_at_trunk(e, tree), 0, &hit));
    assert_false(edit_end_drag(drag, false, &why));
    must(edit_hide(e, &why));
    assert_false(edit_pick(e, before, 0, &hit));
    edit_undo(e);

    const uint32_t count = count_copies(e);
    edit_brush brush = e->chosen->brush;
    brush.radius = 30;
    const size_t more = sweep(e, &brush, e->chosen, false, ray_down(0, 0), ray_down(0, 0));
    g_autoptr(GArray) places = places_of(e, "Palm");
    assert_true(more > 0 && places->len == count + more);
    assert_int_equal(sweep(e, &brush, e->chosen, true, ray_down(0, 0), ray_down(0, 0)), count + more);
    assert_int_equal(count_copies(e), 0);
}

static size_t paint_moss(editor *e, const edit_model *moss, edit_ray ray)
{
    edit_brush brush = edit_default_brush();
    brush.radius = 0.5f;
    brush.scatter.density = 30;
    return sweep(e, &brush, moss, false, ray, ray);
}

TEST(moss_on_one_opened_copy_is_on_all_even_across_a_save)
{
    g_autoptr(editor) first = wood();
    const uint32_t trees = count_copies(first);
    const size_t bare = count_decor(first);
    const edit_item tree = {node_named(first, "Palm"), 3};
    const epi_transform stood = edit_world(first, tree);
    const edit_ray ray = ray_at_trunk(first, tree);
    edit_select(first, &tree, 1, EDIT_REPLACE);
    must(edit_open_prefab(first, &why));
    refused(first, edit_open_prefab(first, &why), "being edited");
    const size_t tufts = paint_moss(first, import(first, berry_path()), ray);
    must(tufts > 10 && edit_save(first, scratch_path("open.glb"), &why));

    g_autoptr(editor) e = open_level(scratch_path("open.glb"));
    must(edit_close_prefab(e, false, &why));
    assert_int_equal(count_decor(e), bare);
    edit_undo(e);
    must(edit_close_prefab(e, true, &why));
    assert_int_equal(count_copies(e), trees);
    assert_int_equal(count_decor(e), bare + trees * tufts);
    assert_same_place(edit_world(e, (edit_item){node_named(e, "Palm"), trees - 1}), stood);
    assert_false(edit_is_isolating(e));
    assert_int_equal(epi_level_about(e->level)->warning_count, 0);
}

TEST(a_swapped_file_changes_every_copy_and_keeps_its_moss_on_the_trunk)
{
    g_autoptr(editor) e = wood();
    const edit_model *palm = e->chosen;
    const uint32_t trees = count_copies(e);
    select_named(e, "Palm");
    must(edit_open_prefab(e, &why));
    const size_t tufts = paint_moss(e, import(e, berry_path()), ray_at_trunk(e, EDIT_NODE(edit_opened_copy(e))));
    must(edit_close_prefab(e, true, &why));
    must(edit_swap_file(e, palm, box_path("Pole.glb", 1, 9, 1), &why));
    assert_int_equal(count_copies(e), trees);

    epi_level_copy copy;
    require(epi_level_read_copy(e->level, 0, &copy, sizeof copy));
    assert_near(epi_level_rider_at(copy.prefab, 0)->model->lods[0]->max[1], 9, 1e-5);
    assert_int_equal(epi_level_body_at(copy.prefab, 0)->break_mode, EPI_BREAK_CUT);
    assert_near(edit_drawn_mesh(e, copy.node, &(uint32_t){0})->max[1], 9, 1e-4);
    const epi_level_rider *moss = epi_level_rider_at(copy.prefab, 1);
    require(moss && moss->count == tufts);
    const epi_transform frame = epi_document_world(e->document, edit_prefab_around(e, moss->node));
    for (uint32_t i = 0; i < tufts; i++) {
        epi_transform world = edit_world(e, (edit_item){moss->node, i}), local;
        require(epi_transform_relative(&frame, &world, &local));
        assert_near(fmax(fabs(local.position[0]), fabs(local.position[2])), 0.5, 1e-3);
    }
}

TEST(a_selection_becomes_a_prefab_that_is_painted_unpacked_and_pasted_elsewhere)
{
    g_autoptr(editor) e = rigged_palm();
    select_named(e, "Palm");
    must(edit_make_prefab(e, &why));
    assert_int_equal(epi_level_about(e->level)->body_count, 1);
    edit_hit hit;
    require(edit_pick(e, ray_down(1.5, 0), 0, &hit));
    assert_near(hit.point.y, 3.92, 1e-4);
    refused(e, edit_make_prefab(e, &why), "unpack");
    refused(e, edit_swap_file(e, e->chosen, berry_path(), &why), "no file");
    g_autoptr(edit_clipboard) clipboard = edit_copy(e, &why);

    edit_brush brush = e->chosen->brush;
    brush.radius = 7;
    const size_t count = sweep(e, &brush, e->chosen, false, ray_down(12, 12), ray_down(-12, 12));
    assert_int_equal(count_copies(e), count + 1);
    const edit_item one = {node_named(e, "Palm.1"), 0};
    const epi_transform stood = edit_world(e, one);
    edit_select(e, &one, 1, EDIT_REPLACE);
    must(edit_unpack(e, &why));
    assert_int_equal(count_copies(e), count);
    assert_int_equal(epi_level_about(e->level)->joint_count, 4);
    assert_same_place(edit_world(e, EDIT_NODE(node_named(e, "Wood"))), stood);

    g_autoptr(editor) other = open_level(NULL);
    for (int i = 0; i < 2; i++)
        must(edit_paste(other, clipboard, &(vec){9.0 * i, 0, 0}, EPI_NONE, &why));
    assert_int_equal(count_copies(other), 2);
}

TEST(copies_and_decor_replace_each_other_everywhere)
{
    g_autoptr(editor) e = wood();
    const edit_model *palm = e->chosen, *berry = import(e, berry_path());
    const uint32_t trees = count_copies(e);
    must(edit_replace_everywhere(e, palm, berry, &why));
    assert_int_equal(count_copies(e), 0);
    assert_int_equal(edit_rider(e, node_named(e, "Palm"))->count, trees);
    must(edit_replace_everywhere(e, berry, palm, &why));
    assert_int_equal(count_copies(e), trees);
    assert_near(edit_drawn_mesh(e, node_named(e, "Palm"), &(uint32_t){0})->max[1], 4, 1e-4);
    select_named(e, "Palm");
    must(edit_delete(e, &why) && edit_remove_model(e, palm, &why));
    assert_int_equal(edit_find_prefab(e, "Palm"), EPI_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_painted_tree_is_made_fellable_in_one_step_and_a_shot_cuts_it),
        cmocka_unit_test(copies_are_picked_dragged_painted_hidden_and_erased_as_instances_are),
        cmocka_unit_test(moss_on_one_opened_copy_is_on_all_even_across_a_save),
        cmocka_unit_test(a_swapped_file_changes_every_copy_and_keeps_its_moss_on_the_trunk),
        cmocka_unit_test(a_selection_becomes_a_prefab_that_is_painted_unpacked_and_pasted_elsewhere),
        cmocka_unit_test(copies_and_decor_replace_each_other_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
