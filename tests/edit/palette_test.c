// The palette: what it keeps, and changing a model everywhere.
#include "author/save.h"
#include "edit/nodes.h"
#include "edit/palette/material.h"
#include "edit/palette/source.h"
#include "edit/rig.h"
#include "edit/transform.h"
#include "edit/workshop.h"
#include "gltf/art.h"
#include "gltf/nodes.h"
#include "mesh/primitives.h"

#include <glib/gstdio.h>

#define STYLIZED "gltf/art/quaternius-stylized-nature/"
#define ULTIMATE "gltf/art/quaternius-ultimate-nature/"

static const edit_model *model_at(const editor *e, guint index)
{
    require(index < e->palette->len);
    return e->palette->pdata[index];
}

static double height_of(const editor *e, edit_item item)
{
    edit_bounds bounds = EDIT_NO_BOUNDS;
    edit_add_bounds(e, item, &bounds);
    return bounds.max[1] - bounds.min[1];
}

TEST(a_reopened_palette_is_as_it_was_left)
{
    g_autoptr(editor) first = rigged_palm();
    const edit_model *berry = import(first, berry_path());
    edit_brush brush = berry->brush;
    brush.radius = 3.25f;
    brush.scatter.density = 0.7f;
    brush.scatter.min_height = -2;
    brush.scatter.tints[1][2] = 9;
    brush.weight = 4;
    brush.in_mix = true;
    must(edit_set_brush(first, berry, &brush, 0, &why) && edit_rename_model(first, berry, "Rote Beere <b>", &why));
    must(edit_set_pivot(first, berry, (float[]){0, 0.05f, 0}, &why));
    import(first, box_path("Unused.glb", 1, 2, 3));
    first->chosen = berry;
    must(edit_save(first, scratch_path("left.glb"), &why));

    g_autoptr(editor) e = open_level(scratch_path("left.glb"));
    assert_false(edit_is_modified(e));
    assert_int_equal(e->palette->len, 3);
    assert_ptr_equal(e->chosen, model_at(e, 1));
    for (guint i = 0; i < 3; i++) {
        const edit_model *was = model_at(first, i), *is = model_at(e, i);
        json_auto_t *old_brush = edit_write_brush(&was->brush);
        json_auto_t *new_brush = edit_write_brush(&is->brush);
        assert_true(json_equal(old_brush, new_brush));
        assert_string_equal(is->name, was->name);
        assert_string_equal(is->source, was->source);
        const uint32_t old_node = place(first, was, 5, 0, 5), new_node = place(e, is, 5, 0, 5);
        assert_same_place(edit_world(e, EDIT_NODE(new_node)), edit_world(first, EDIT_NODE(old_node)));
        assert_near(height_of(e, EDIT_NODE(new_node)), height_of(first, EDIT_NODE(old_node)), 1e-6);
    }
    assert_near(e->chosen->brush.radius, 3.25, 0);
    assert_true(isinf(e->chosen->brush.scatter.max_height));
    assert_near(edit_world(e, EDIT_NODE(node_named(e, "Rote Beere <b>"))).position[1], -0.05, 1e-6);
    assert_ptr_equal(import(e, berry_path()), model_at(e, 1));
}

TEST(a_level_that_is_moved_with_its_models_finds_them)
{
    require(g_mkdir_with_parents(scratch_path("one/art"), 0700) == 0 && g_mkdir(scratch_path("one/levels"), 0700) == 0);
    g_autoptr(editor) first = open_level(NULL);
    import(first, box_path("one/art/Crate.glb", 1, 1, 1));
    must(edit_save(first, scratch_path("one/levels/yard.glb"), &why));
    require(g_rename(scratch_path("one"), scratch_path("two")) == 0);
    g_autoptr(editor) e = open_level(scratch_path("two/levels/yard.glb"));
    assert_string_equal(e->chosen->source, scratch_path("two/art/Crate.glb"));
}

TEST(a_level_with_no_palette_offers_its_decor)
{
    g_autoptr(editor) e = open_level(source_path("tests/released/0.1.0/levels/scattered.glb"));
    assert_false(edit_is_modified(e));
    g_autoptr(GArray) uses = edit_list_uses(e, model_at(e, 0));
    require(uses->len > 0);
    assert_true(epi_document_is_instanced(e->document, g_array_index(uses, uint32_t, 0)));
}

TEST(a_sliders_drag_is_one_step)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    edit_brush brush = berry->brush;
    const float first = brush.radius;
    for (int i = 5; i < 9; i++) {
        brush.radius = (float)i;
        must(edit_set_brush(e, berry, &brush, 1, &why));
    }
    assert_int_equal(e->done, 2);
    edit_undo(e);
    assert_near(berry->brush.radius, first, 0);
}

TEST(a_reloaded_file_changes_every_use_in_its_place)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *crate = import(e, box_path("Crate.glb", 1, 1, 1));
    const uint32_t placed = place(e, crate, 9, 0, 9);
    edit_brush brush = edit_default_brush();
    brush.variation = 0;
    const size_t count = sweep(e, &brush, crate, false, ray_down(-9, 9), ray_down(-5, 9));
    g_autoptr(GArray) before = places_of(e, "Crate.1");
    g_autoptr(GBytes) bytes = encoded(e);
    uint32_t changed;
    must(edit_reload_all(e, &changed, &why));
    assert_int_equal(changed, 0);

    box_path("Crate.glb", 1, 3, 1);
    must(edit_reload_all(e, &changed, &why));
    assert_int_equal(changed, 1);
    assert_near(height_of(e, EDIT_NODE(placed)), 3, 1e-5);
    assert_near(height_of(e, (edit_item){node_named(e, "Crate.1"), 0}), 3, 1e-5);
    g_autoptr(GArray) after = places_of(e, "Crate.1");
    assert_memory_equal(after->data, before->data, count * sizeof(vec));
    edit_undo(e);
    g_autoptr(GBytes) undone = encoded(e);
    assert_true(g_bytes_equal(undone, bytes));

    require(g_unlink(scratch_path("Crate.glb")) == 0);
    refused(e, edit_reload_all(e, &changed, &why), "Crate.glb");
}

TEST(replacing_everywhere_keeps_feet_on_the_ground_and_removing_keeps_what_was_painted)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path()), *post = import(e, box_path("Post.glb", 0.1f, 2, 0.1f));
    must(edit_set_pivot(e, post, (float[]){0, 0.5f, 0}, &why));
    edit_brush brush = edit_default_brush();
    brush.variation = 0;
    const size_t count = sweep(e, &brush, berry, false, ray_down(9, 9), ray_down(9, 9));
    must(edit_replace_everywhere(e, berry, post, &why));
    const edit_item first = {node_named(e, "Berry"), 0};
    assert_ptr_equal(edit_model_of(e, first.node), post);
    assert_near(edit_world(e, first).position[1], -0.5, 1e-5);
    refused(e, edit_replace_everywhere(e, berry, post, &why), "nowhere");
    must(edit_remove_model(e, post, &why));
    assert_int_equal(e->palette->len, 2);
    assert_int_equal(edit_rider(e, first.node)->count, count);
}

static const char *boxes_path(const char *name, const vec *places, int count)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    for (int i = 0; i < count; i++) {
        g_autoptr(epi_mesh) box = epi_mesh_box((const float[]){0.5f, 0.5f + 0.01f * (float)i, 0.5f}, NULL);
        g_autofree char *own = g_strdup_printf("Box %c", 'A' + i);
        const uint32_t node = epi_document_add_node(document, EPI_NONE, own);
        epi_document_set_mesh(document, node, epi_document_add_mesh(document, box, NULL));
        epi_document_set_trs(document, node,
                             &(epi_trs){{places[i].x, places[i].y, places[i].z}, {0, 0, 0, 1}, {1, 1, 1}});
    }
    must(epi_document_save(document, scratch_path(name), &why));
    return scratch_path(name);
}

TEST(variants_side_by_side_are_models_and_stacked_parts_are_one)
{
    g_autoptr(editor) e = open_level(NULL);
    const char *row = boxes_path("Row.glb", (vec[]){{0, 0, 0}, {3, 0, 0}, {6, 0, 0}}, 3);
    assert_int_equal(edit_import(e, row, false, &why), 3);
    assert_string_equal(model_at(e, 2)->name, "Box C");
    assert_near(model_at(e, 2)->mesh->max[0], 0.5, 1e-6);
    must(edit_swap_file(e, model_at(e, 2), row, &why));
    assert_near(model_at(e, 2)->mesh->max[1], 0.52, 1e-6);
    assert_int_equal(edit_import(e, row, true, &why), 1);
    assert_near(e->chosen->mesh->max[0], 6.5, 1e-6);

    const edit_model *tower = import(e, boxes_path("Tower.glb", (vec[]){{0, 0, 0}, {0, 1, 0}}, 2));
    assert_int_equal(e->palette->len, 5);
    const uint32_t placed = place(e, tower, 0, 0, 0);
    assert_true(edit_is_within(e, node_named(e, "Box B"), placed));
    must(edit_swap_file(e, tower, boxes_path("Tower.glb", (vec[]){{0, 0, 0}, {0, 1, 0}, {0, 2, 0}}, 3), &why));
    assert_near(height_of(e, EDIT_NODE(placed)), 3.02, 1e-5);
    assert_int_equal(epi_level_about(e->level)->rider_count, 3);
}

TEST(a_rig_outlasts_reloading_a_model_of_several_meshes)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *tower = import(e, boxes_path("Mast.glb", (vec[]){{0, 0, 0}, {0, 1, 0}}, 2));
    place(e, tower, 5, 0, 0);
    const uint32_t placed = place(e, tower, 0, 0, 0);
    select_named(e, "Box B.1");
    must(edit_join(e, node_named(e, "Box A.1"), &why));
    for (int again = 0; again < 2; again++) {
        must(edit_swap_file(e, tower, boxes_path("Mast.glb", (vec[]){{0, 0, 0}, {0, 1, 0}, {0, 2, 0}}, 3), &why));
        assert_near(height_of(e, EDIT_NODE(placed)), 3.02, 1e-5);
        assert_int_equal(epi_level_about(e->level)->body_count, 2);
        assert_int_equal(epi_level_about(e->level)->joint_count, 1);
        assert_true(edit_is_within(e, node_named(e, "Box B.1"), node_named(e, "Box A.1")));
    }
}

TEST(a_duplicated_part_outlasts_reloading)
{
    g_autoptr(editor) e = open_level(NULL);
    const char *path = boxes_path("Stack.glb", (vec[]){{0, 0, 0}, {0, 1, 0}}, 2);
    const edit_model *tower = import(e, path);
    place(e, tower, 0, 0, 0);
    select_named(e, "Box B");
    must(edit_duplicate(e, &why) && edit_swap_file(e, tower, path, &why));
    assert_int_equal(epi_level_about(e->level)->rider_count, 3);
}

TEST(a_missing_file_does_not_keep_the_others_from_reloading)
{
    g_autoptr(editor) e = open_level(NULL);
    import(e, box_path("Gone.glb", 2, 1, 1));
    const uint32_t placed = place(e, import(e, box_path("Here.glb", 1, 1, 1)), 0, 0, 0);
    require(g_unlink(scratch_path("Gone.glb")) == 0);
    box_path("Here.glb", 1, 3, 1);
    uint32_t changed;
    assert_false(edit_reload_all(e, &changed, &why));
    assert_non_null(strstr(why.message, "Gone.glb"));
    assert_int_equal(changed, 1);
    assert_near(height_of(e, EDIT_NODE(placed)), 3, 1e-5);
}

TEST(published_variants_are_told_from_published_parts)
{
    g_autoptr(editor) e = open_level(NULL);
    assert_int_equal(edit_import(e, shared_path("gltf/art/polyhaven/moss_01.glb"), false, &why), 12);
    assert_int_equal(edit_import(e, shared_path("gltf/art/pmndrs-market-draco/low-poly-tree/model.gltf"), false, &why),
                     1);
    // Its origin is 12 m away.
    const epi_mesh *rock = import(e, shared_path("gltf/art/pmndrs-market-draco/formation-rock/model.gltf"))->mesh;
    assert_true(rock->min[0] < 0 && rock->max[0] > 0 && rock->min[2] < 0 && rock->max[2] > 0);
}

TEST(a_new_brush_suits_its_model)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_brush *rock = &import(e, box_path("Rock.glb", 1, 0.7f, 1))->brush,
                     *tree = &import(e, palm_path())->brush;
    assert_true(rock->sway == 0 && rock->scatter.align == 0);
    assert_true(tree->sway > 0 && tree->sway < 0.25f && tree->scatter.align == 0 && tree->scatter.spacing >= 1);
    must(edit_add_ground(e, &why));
    must(edit_set_channel(e, EDIT_ROTATION, 0, 25, &why));
    require(sweep(e, rock, model_at(e, 0), false, ray_down(-9, 0), ray_down(9, 0)) > 0);
    assert_near(edit_rider(e, node_named(e, "Rock"))->kind->sway, 0, 0);
    assert_near(vec_unit(vec_of_floats(&edit_world(e, (edit_item){node_named(e, "Rock"), 0}).basis[3])).y, 1, 1e-5);
}

TEST(and_suits_published_models)
{
    static const struct {
        const char *path;
        float sway, lean;
    } models[] = {{ULTIMATE "Rock_Moss_1.glb", 0, 0},        {ULTIMATE "WoodLog.glb", 0, 0},
                  {ULTIMATE "PineTree_1.glb", 0.15f, 0},     {STYLIZED "BirchTree_1.gltf", 0.15f, 0},
                  {STYLIZED "DeadTree_1.gltf", 0, 0},        {STYLIZED "Bush_Large.gltf", 0.3f, 0.3f},
                  {STYLIZED "Grass_Large.gltf", 0.7f, 0.7f}, {ULTIMATE "Grass.glb", 0.7f, 0.7f}};
    g_autoptr(editor) e = open_level(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        const edit_brush *brush = &import(e, shared_path(models[i].path))->brush;
        if (brush->sway != models[i].sway || brush->scatter.align != models[i].lean)
            fail_msg("%s sways by %g and leans by %g", models[i].path, brush->sway, brush->scatter.align);
    }
}

TEST(a_damaged_brush_is_brought_within_its_limits)
{
    json_auto_t *written =
        json_pack("{sf ss sf s[s]}", "radius", -1e300, "density", "lots", "weight", 0.0, "tints", "x");
    const edit_brush brush = edit_read_brush(written);
    assert_true(brush.radius == EDIT_SMALLEST_BRUSH && brush.weight > 0 && brush.scatter.tints[0][0] == 255);
    assert_near(brush.scatter.density, edit_default_brush().scatter.density, 0);
}

TEST(a_material_changes_wherever_it_is_and_leaves_other_meshes_decoded)
{
    g_autoptr(editor) e = rigged_palm();
    const epi_mesh *ground = edit_rider(e, node_named(e, "Ground"))->model->lods[0];
    g_autoptr(GArray) materials = edit_list_materials(e, edit_mesh_of(e, node_named(e, "Leaf")));
    edit_material leaf = edit_read_material(e, g_array_index(materials, uint32_t, 0));
    assert_string_equal(leaf.name, "Leaf");
    leaf.color[0] = 0.9f;
    leaf.double_sided = true;
    must(edit_set_material(e, g_array_index(materials, uint32_t, 0), &leaf, &why));
    const epi_material *drawn = edit_rider(e, node_named(e, "Leaf.3"))->model->lods[0]->sections[0].material;
    assert_true(drawn->color[0] == 0.9f && drawn->double_sided);
    assert_ptr_equal(edit_rider(e, node_named(e, "Ground"))->model->lods[0], ground);
    leaf.roughness = 2;
    refused(e, edit_set_material(e, g_array_index(materials, uint32_t, 0), &leaf, &why), "0 to 1");
    edit_undo(e);
    assert_near(edit_rider(e, node_named(e, "Leaf.3"))->model->lods[0]->sections[0].material->color[0], 0.1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reopened_palette_is_as_it_was_left),
        cmocka_unit_test(a_level_that_is_moved_with_its_models_finds_them),
        cmocka_unit_test(a_level_with_no_palette_offers_its_decor),
        cmocka_unit_test(a_sliders_drag_is_one_step),
        cmocka_unit_test(a_reloaded_file_changes_every_use_in_its_place),
        cmocka_unit_test(replacing_everywhere_keeps_feet_on_the_ground_and_removing_keeps_what_was_painted),
        cmocka_unit_test(variants_side_by_side_are_models_and_stacked_parts_are_one),
        cmocka_unit_test(a_rig_outlasts_reloading_a_model_of_several_meshes),
        cmocka_unit_test(a_duplicated_part_outlasts_reloading),
        cmocka_unit_test(a_missing_file_does_not_keep_the_others_from_reloading),
        cmocka_unit_test(published_variants_are_told_from_published_parts),
        cmocka_unit_test(a_new_brush_suits_its_model),
        cmocka_unit_test(and_suits_published_models),
        cmocka_unit_test(a_damaged_brush_is_brought_within_its_limits),
        cmocka_unit_test(a_material_changes_wherever_it_is_and_leaves_other_meshes_decoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
