// Painting and erasing.
#include "edit/paint/reapply.h"
#include "edit/prefab/make.h"
#include "edit/rig.h"
#include "edit/transform.h"
#include "edit/workshop.h"

TEST(a_dab_fills_its_circle_to_the_density_and_no_further)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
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
    const edit_model *berry = import(e, berry_path());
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

    edit_undo(e);
    brush.one_surface = true;
    size_t count = sweep(e, &brush, berry, false, ray_down(1.5, -1.6), ray_down(1.5, 1.6));
    assert_int_equal(edit_rider(e, node_named(e, "Berry"))->count, count);
}

TEST(spacing_holds_across_dabs_and_strokes)
{
    g_autoptr(editor) e = rigged_palm();
    const edit_model *berry = import(e, berry_path());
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
    const edit_model *berry = import(e, berry_path());
    const edit_model *palm = import(e, palm_path());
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
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    edit_brush brush = edit_default_brush();
    size_t count = sweep(e, &brush, berry, false, ray_down(0, 0), ray_down(1, 0));
    brush.radius = 3;
    assert_int_equal(sweep(e, &brush, NULL, true, ray_down(0, 0), ray_down(0, 0)), count);
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, EPI_NONE);
    assert_int_equal(nodes->len, 1);
}

static size_t count_between(const GArray *places, double near, double far)
{
    size_t count = 0;
    for (guint i = 0; i < places->len; i++) {
        const vec place = g_array_index(places, vec, i);
        count += fabs(place.x) < 6 && fabs(place.z) >= near && fabs(place.z) < far;
    }
    return count;
}

TEST(a_soft_edge_stays_soft_however_often_it_is_gone_over)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    edit_brush brush = edit_default_brush();
    brush.radius = 4;
    brush.softness = 0.75f;
    brush.scatter.density = 30;
    for (int i = 0; i < 4; i++)
        sweep(e, &brush, berry, false, ray_down(-10, 0), ray_down(10, 0));
    g_autoptr(GArray) places = places_of(e, "Berry");
    // Each band has 24 m², on both sides of the stroke.
    const double full = 30 * 24;
    assert_near(count_between(places, 0, 1) / full, 1, 0.25);
    assert_near(count_between(places, 2, 3) / full, 0.55, 0.25);
    assert_near(count_between(places, 3, 4) / full, 0.15, 0.13);
    assert_int_equal(count_between(places, 4, 9), 0);
}

TEST(a_mix_is_painted_by_weight_and_keeps_its_spacing_across_species)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *models[] = {import(e, berry_path()), import(e, palm_path())};
    must(edit_add_ground(e, &why));
    edit_brush brush = edit_default_brush();
    brush.radius = 8;
    brush.scatter.density = 2;
    brush.scatter.spacing = 0.3f;
    brush.in_mix = true;
    for (int i = 0; i < 2; i++) {
        brush.weight = i == 0 ? 3 : 1;
        must(edit_set_brush(e, models[i], &brush, 0, &why));
    }
    g_autoptr(GArray) mix = edit_chosen_mix(e);
    const guint steps = e->done;
    sweep_mix(e, mix, false, ray_down(-8, 0), ray_down(8, 0));
    assert_int_equal(e->done, steps + 1);
    g_autoptr(GArray) berries = places_of(e, "Berry");
    g_autoptr(GArray) palms = places_of(e, "Palm");
    assert_near((double)berries->len / palms->len, 3, 0.6);
    assert_near(berries->len + palms->len, 2 * (16 * 16 + G_PI * 64), 120);
    for (guint i = 0; i < berries->len; i++)
        for (guint k = 0; k < palms->len; k++)
            assert_true(vec_distance(g_array_index(berries, vec, i), g_array_index(palms, vec, k)) > 0.299);
}

TEST(a_fill_covers_what_is_within_the_limits_once)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    edit_brush brush = edit_default_brush();
    brush.scatter.max_slope = 30;
    g_autoptr(GArray) mix = mix_of(berry, &brush);
    size_t count;
    must(edit_fill(e, mix, node_named(e, "Ground"), &count, &why));
    assert_near(count, 6 * 40 * 40, 2);
    must(edit_fill(e, mix, node_named(e, "Ground"), &count, &why));
    assert_in_range(count, 0, 2);
    g_array_index(mix, edit_species, 0).brush.scatter.density = 5000;
    refused(e, edit_fill(e, mix, node_named(e, "Ground"), &count, &why), "grow it as cover");
}

TEST(a_changed_brush_is_applied_to_what_is_painted)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    edit_brush first = edit_default_brush();
    first.radius = 10;
    const size_t painted = sweep(e, &first, berry, false, ray_down(0, 0), ray_down(0, 0));
    g_autoptr(GArray) before = places_of(e, "Berry");
    g_autoptr(GArray) mix = mix_of(berry, &first);
    edit_brush *brush = &g_array_index(mix, edit_species, 0).brush;
    brush->scale = 3;
    brush->variation = 0.1f;
    brush->sway = 0.5f;
    size_t count;
    must(edit_reapply(e, mix, &count, &why));
    assert_int_equal(count, painted);
    const uint32_t set = node_named(e, "Berry");
    for (uint32_t i = 0; i < count; i++) {
        const epi_transform world = edit_world(e, (edit_item){set, i});
        assert_near(vec_distance(vec_of(world.position), g_array_index(before, vec, i)), 0, 1e-5);
        assert_near(vec_length(vec_of_floats(world.basis)), 3, 0.301);
    }
    assert_near(edit_rider(e, set)->kind->sway, 0.5, 0);

    static const float densities[] = {3, 1.5f, 1.5f, 6};
    for (size_t i = 0; i < G_N_ELEMENTS(densities); i++) {
        brush->scatter.density = densities[i];
        must(edit_reapply(e, mix, &count, &why));
        assert_near(count / (G_PI * 100), densities[i], 0.15 * densities[i]);
    }
    brush->scatter.min_height = 1;
    must(edit_reapply(e, mix, &count, &why));
    assert_int_equal(count, 0);
}

TEST(a_fill_stays_out_of_other_bodies)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_ground(e, &why));
    place(e, import(e, box_path("House.glb", 10, 9, 10)), 0, 0, 0);
    must(edit_make_bodies(e, EPI_MOTION_STATIC, &why));
    edit_brush brush = edit_default_brush();
    brush.scatter.max_slope = 30;
    g_autoptr(GArray) mix = mix_of(berry, &brush);
    size_t count;
    must(edit_fill(e, mix, node_named(e, "Ground"), &count, &why));
    assert_near(count, 6 * 1500, 100);
    g_autoptr(GArray) places = places_of(e, "Berry");
    for (guint i = 0; i < places->len; i++)
        assert_true(vec_most(vec_abs(g_array_index(places, vec, i))) > 4.999);
}

TEST(a_stroke_stays_out_of_bodies_and_copies)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path()), *house = import(e, box_path("House.glb", 4, 9, 4));
    must(edit_add_ground(e, &why));
    for (int x = -6; x <= 6; x += 12) {
        place(e, house, x, 0, 0);
        must(edit_make_bodies(e, EPI_MOTION_STATIC, &why));
    }
    must(edit_make_prefab(e, &why));
    assert_int_equal(epi_level_about(e->level)->copy_count, 1);
    edit_brush brush = edit_default_brush();
    brush.radius = 7;
    brush.scatter.max_slope = 30;
    assert_true(sweep(e, &brush, berry, false, ray_down(-6, 3), ray_down(6, 3)) > 1000);
    g_autoptr(GArray) places = places_of(e, "Berry");
    for (guint i = 0; i < places->len; i++) {
        const vec at = g_array_index(places, vec, i);
        assert_true(fmax(fabs(fabs(at.x) - 6), fabs(at.z)) > 1.999);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dab_fills_its_circle_to_the_density_and_no_further),
        cmocka_unit_test(what_is_painted_rides_the_body_under_the_brush),
        cmocka_unit_test(spacing_holds_across_dabs_and_strokes),
        cmocka_unit_test(edits_among_a_hundred_thousand_touch_only_their_own),
        cmocka_unit_test(erasing_the_last_instance_takes_the_node_away),
        cmocka_unit_test(a_soft_edge_stays_soft_however_often_it_is_gone_over),
        cmocka_unit_test(a_mix_is_painted_by_weight_and_keeps_its_spacing_across_species),
        cmocka_unit_test(a_fill_covers_what_is_within_the_limits_once),
        cmocka_unit_test(a_changed_brush_is_applied_to_what_is_painted),
        cmocka_unit_test(a_fill_stays_out_of_other_bodies),
        cmocka_unit_test(a_stroke_stays_out_of_bodies_and_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
