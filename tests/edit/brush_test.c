// Painting and erasing.
#include "edit/rig.h"
#include "edit/transform.h"
#include "edit/workshop.h"

TEST(a_dab_fills_its_circle_to_the_density_and_no_further)
{
    g_autoptr(editor) e = rigged_palm();
    g_autoptr(edit_model) berry = import(berry_path());
    edit_brush brush = edit_default_brush();
    brush.radius = 2;
    brush.scatter.density = 20;
    size_t count = sweep(e, &brush, berry, false, ray_down(8, 8), ray_down(8, 8));
    assert_near(count, 20 * G_PI * 4, 40);
    for (uint32_t i = 0; i < count; i++) {
        epi_transform world = edit_world(e, (edit_item){node_named(e, "Berry"), i});
        assert_true(hypot(world.position[0] - 8, world.position[2] - 8) <= 2.001);
        assert_near(world.position[1], 0, 1e-4);
    }
    for (int i = 0; i < 5; i++)
        count += sweep(e, &brush, berry, false, ray_down(8, 8), ray_down(8, 8));
    assert_near(count, 20 * G_PI * 4, 50);
}

TEST(what_is_painted_rides_the_body_under_the_brush)
{
    g_autoptr(editor) e = rigged_palm();
    g_autoptr(edit_model) berry = import(berry_path());
    edit_brush brush = edit_default_brush();
    brush.radius = 0.5f;
    brush.scatter.density = 40;
    brush.one_surface = false;
    guint steps = e->done;
    sweep(e, &brush, berry, false, ray_down(1.5, -1.6), ray_down(1.5, 1.6));
    assert_int_equal(e->done, steps + 1);
    edit_item on_ground = {node_named(e, "Berry"), 0}, on_leaf = {node_named(e, "Berry.1"), 0};
    assert_string_equal(carrier_of(e, on_ground), "Ground");
    assert_string_equal(carrier_of(e, on_leaf), "Leaf");
    // The leaf is scaled by 100, and what grows on it is not.
    assert_near(glms_vec3_norm(edit_vector_of(edit_world(e, on_leaf).basis)), 0.95, 0.26);

    edit_undo(e);
    brush.one_surface = true;
    size_t count = sweep(e, &brush, berry, false, ray_down(1.5, -1.6), ray_down(1.5, 1.6));
    assert_int_equal(edit_rider(e, node_named(e, "Berry"))->count, count);
}

TEST(spacing_holds_across_dabs_and_strokes)
{
    g_autoptr(editor) e = rigged_palm();
    g_autoptr(edit_model) berry = import(berry_path());
    edit_brush brush = edit_default_brush();
    brush.scatter.density = 50;
    brush.scatter.spacing = 0.3f;
    size_t count = sweep(e, &brush, berry, false, ray_down(3, 8), ray_down(11, 8));
    count += sweep(e, &brush, berry, false, ray_down(7, 4), ray_down(7, 12));
    const epi_instance *all = epi_document_instances(e->document, node_named(e, "Berry"), &(uint32_t){0});
    assert_true(count > 100);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++)
            assert_true(glms_vec3_distance(edit_vector_of(all[i].translation), edit_vector_of(all[j].translation)) >
                        0.299f);
    }
}

static GHashTable *instances_of(const editor *e, const char *name, bool (*keep)(const epi_instance *instance))
{
    GHashTable *set = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    uint32_t count;
    const epi_instance *all = epi_document_instances(e->document, node_named(e, name), &count);
    for (uint32_t i = 0; i < count; i++) {
        if (!keep || keep(&all[i]))
            g_hash_table_add(set, g_bytes_new(&all[i], offsetof(epi_instance, tint)));
    }
    return set;
}

static bool is_out_of_reach(const epi_instance *instance)
{
    return hypotf(instance->translation[0] - 10, instance->translation[2] - 10) > 1;
}

static uint32_t count_changed_records(editor *e)
{
    uint32_t count = 0;
    for (epi_range range = {0}; epi_next_changed_records(e->world, &range);)
        count += range.count;
    epi_clear_changes(e->world, &(epi_frame){.alpha = 1});
    return count;
}

TEST(edits_among_a_hundred_thousand_touch_only_their_own)
{
    g_autoptr(editor) e = open_level(NULL);
    g_autoptr(edit_model) berry = import(berry_path());
    g_autoptr(edit_model) palm = import(palm_path());
    must(edit_add_ground(e, &why));
    edit_brush brush = edit_default_brush();
    brush.radius = 19;
    brush.scatter.density = 100;
    assert_true(sweep(e, &brush, berry, false, ray_down(0, 0), ray_down(0, 0)) > 100000);
    brush.radius = 1;
    size_t palms = sweep(e, &brush, palm, false, ray_down(10, 10), ray_down(10, 10));
    g_autoptr(GHashTable) expected = instances_of(e, "Berry", is_out_of_reach);

    count_changed_records(e);
    brush.erase_any = false;
    size_t erased = sweep(e, &brush, berry, true, ray_down(10, 10), ray_down(10, 10));
    assert_near(erased, 100 * G_PI, 70);
    assert_in_range(count_changed_records(e), 0, 10000);
    assert_int_equal(edit_rider(e, node_named(e, "Palm"))->count, palms);
    g_autoptr(GHashTable) left = instances_of(e, "Berry", NULL);
    assert_int_equal(g_hash_table_size(left), g_hash_table_size(expected));
    g_autoptr(GList) keys = g_hash_table_get_keys(left);
    for (GList *each = keys; each; each = each->next)
        assert_true(g_hash_table_contains(expected, each->data));

    edit_undo(e);
    assert_in_range(count_changed_records(e), 1, 10000);
    select_named(e, "Ground");
    must(edit_set_channel(e, EDIT_POSITION, 0, 5, &why));
    assert_in_range(count_changed_records(e), 0, 10000);
}

TEST(erasing_the_last_instance_takes_the_node_away)
{
    g_autoptr(editor) e = open_level(NULL);
    g_autoptr(edit_model) berry = import(berry_path());
    must(edit_add_ground(e, &why));
    edit_brush brush = edit_default_brush();
    size_t count = sweep(e, &brush, berry, false, ray_down(0, 0), ray_down(1, 0));
    brush.radius = 3;
    assert_int_equal(sweep(e, &brush, NULL, true, ray_down(0, 0), ray_down(0, 0)), count);
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, EPI_NONE);
    assert_int_equal(nodes->len, 1);
}

TEST(a_reopened_level_offers_its_models_and_shares_an_import)
{
    g_autoptr(editor) first = rigged_palm();
    g_autoptr(edit_model) berry = import(berry_path());
    edit_brush brush = edit_default_brush();
    memcpy(brush.scatter.tints, (uint8_t[]){40, 200, 40, 40, 200, 40}, sizeof brush.scatter.tints);
    size_t count = sweep(first, &brush, berry, false, ray_down(5, 5), ray_down(5, 5));
    must(edit_save(first, scratch_path("painted.glb"), &why));

    g_autoptr(editor) e = open_level(scratch_path("painted.glb"));
    g_autoptr(GPtrArray) models = edit_level_models(e);
    require(models->len == 1);
    assert_memory_equal(((edit_model *)models->pdata[0])->tints, brush.scatter.tints, sizeof brush.scatter.tints);
    count += sweep(e, &brush, models->pdata[0], false, ray_down(9, 5), ray_down(9, 5));
    count += sweep(e, &brush, berry, false, ray_down(5, 9), ray_down(5, 9));
    assert_int_equal(edit_rider(e, node_named(e, "Berry"))->count, count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dab_fills_its_circle_to_the_density_and_no_further),
        cmocka_unit_test(what_is_painted_rides_the_body_under_the_brush),
        cmocka_unit_test(spacing_holds_across_dabs_and_strokes),
        cmocka_unit_test(edits_among_a_hundred_thousand_touch_only_their_own),
        cmocka_unit_test(erasing_the_last_instance_takes_the_node_away),
        cmocka_unit_test(a_reopened_level_offers_its_models_and_shares_an_import),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
