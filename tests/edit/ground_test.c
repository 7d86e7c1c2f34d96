// Hills, sculpting, seating, and cover with its masks, paths and areas.
#include "edit/ground/cover.h"
#include "edit/ground/mask.h"
#include "edit/ground/sculpt.h"
#include "edit/ground/seat.h"
#include "edit/palette/source.h"
#include "edit/setting.h"
#include "edit/transform.h"
#include "edit/workshop.h"

#include <epiphyte/cover.h>

static edit_hit ground_at(const editor *e, double x, double z)
{
    edit_hit hit;
    require(edit_pick(e, ray_down(x, z), EDIT_SURFACES | EDIT_SKIP_DECOR, &hit));
    return hit;
}

static void sculpt(editor *e, edit_sculpt_mode mode, double from, double to, bool keep)
{
    const edit_hit hit = ground_at(e, from, 0);
    edit_sculpting *stroke = edit_begin_sculpting(e, &hit, mode, 6, 1, &why);
    must(stroke);
    for (int i = 1; i <= 8; i++)
        assert_true(edit_sculpt_to(stroke, ray_down(from + (to - from) * i / 8, 0), &(vec){0}));
    must(edit_end_sculpting(stroke, keep, &why) == keep);
}

static void assert_on_ground(const editor *e, const char *name)
{
    g_autoptr(GArray) places = places_of(e, name);
    require(places->len > 20);
    for (guint i = 0; i < places->len; i++) {
        const vec place = g_array_index(places, vec, i);
        assert_near(place.y, ground_at(e, place.x, place.z).point.y, 1e-3);
    }
}

TEST(what_stands_on_ground_follows_it_as_it_is_sculpted)
{
    for (int hilly = 0; hilly < 2; hilly++) {
        g_autoptr(editor) e = open_level(NULL);
        const edit_model *berry = import(e, berry_path()), *hut = import(e, box_path("Hut.glb", 2, 2, 2));
        must(hilly ? edit_add_hills(e, &why) : edit_add_ground(e, &why));
        edit_brush brush = edit_default_brush();
        sweep(e, &brush, berry, false, ray_down(-9, 3), ray_down(9, 3));
        must(edit_place(e, hut, ground_at(e, 1, -2).point, ground_at(e, 1, -2).item.node, &why));
        const double middle = ground_at(e, 0, 0).point.y, far = ground_at(e, 0, 8).point.y;
        g_autoptr(GBytes) before = encoded(e);
        sculpt(e, EDIT_RAISE, -5, 5, false);
        g_autoptr(GBytes) cancelled = encoded(e);
        assert_true(g_bytes_equal(cancelled, before));

        sculpt(e, EDIT_RAISE, -5, 5, true);
        assert_true(ground_at(e, 0, 0).point.y > middle + 1);
        assert_near(ground_at(e, 0, 8).point.y, far, 1e-5);
        assert_on_ground(e, "Berry");
        assert_near(edit_world(e, EDIT_NODE(node_named(e, "Hut"))).position[1], ground_at(e, 1, -2).point.y, 1e-3);
        assert_int_equal(epi_level_collider_at(e->level, 0)->part->type, EPI_PART_MESH);

        const double level = ground_at(e, -8, 0).point.y;
        sculpt(e, EDIT_FLATTEN, -8, 5, true);
        assert_near(ground_at(e, 0, 1).point.y, level, 0.01);
        edit_undo(e);
        edit_undo(e);
        g_autoptr(GBytes) undone = encoded(e);
        assert_true(g_bytes_equal(undone, before));
        assert_on_ground(e, "Berry");
    }
}

TEST(plants_are_seated_again_from_above_and_below)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_hills(e, &why));
    edit_brush brush = edit_default_brush();
    const size_t painted = sweep(e, &brush, berry, false, ray_down(-9, 3), ray_down(9, 3));
    for (int rise = -3; rise <= 3; rise += 6) {
        select_named(e, "Berry");
        must(edit_set_channel(e, EDIT_POSITION, 1, rise, &why));
        g_autoptr(GArray) before = places_of(e, "Berry");
        select_named(e, "Hills");
        size_t count;
        must(edit_seat(e, &count, &why));
        assert_int_equal(count, painted);
        assert_on_ground(e, "Berry");
        assert_near(edit_world(e, (edit_item){node_named(e, "Berry"), 0}).position[0], g_array_index(before, vec, 0).x,
                    1e-5);
    }
}

TEST(imported_terrain_becomes_ground_in_one_step_and_keeps_its_plants_when_its_file_changes)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path()), *terrain = import(e, box_path("Terrain.glb", 60, 2, 60));
    const uint32_t node = place(e, terrain, 0, 0, 0);
    assert_true(edit_looks_like_ground(e, node));
    must(edit_make_ground(e, &why));
    assert_false(edit_looks_like_ground(e, node));
    assert_int_equal(epi_level_body_at(e->level, edit_body(e, node))->motion, EPI_MOTION_STATIC);
    assert_int_equal(epi_level_collider_at(e->level, 0)->part->type, EPI_PART_MESH);
    assert_false(edit_looks_like_ground(e, place(e, berry, 0, 9, 0)));

    edit_brush brush = edit_default_brush();
    sweep(e, &brush, berry, false, ray_down(-9, 3), ray_down(9, 3));
    must(edit_swap_file(e, terrain, box_path("Terrain.glb", 60, 5, 60), &why));
    assert_near(ground_at(e, 0, 3).point.y, 5, 1e-5);
    assert_on_ground(e, "Berry.1");
}

static size_t count_plants(const editor *e, double x, double z, float radius)
{
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store(ground_at(e, x, z).point, query.point);
    query.radius = radius;
    size_t count;
    require(epi_find_plants(e->world, &query, NULL, 0, 0, &count) == EPI_OK);
    return count;
}

// 40 plants for each m².
static void grow(editor *e, const edit_model *model)
{
    edit_brush brush = edit_default_brush();
    brush.scatter.density = 40;
    g_autoptr(GArray) mix = mix_of(model, &brush);
    must(edit_add_cover(e, mix, ground_at(e, 0, 0).item.node, &why));
}

static void mask(editor *e, double x, float radius, float target)
{
    const edit_hit hit = ground_at(e, x, 0);
    edit_masking *stroke = edit_begin_masking(e, &hit, radius, 0.2f, target, &why);
    must(stroke && edit_end_masking(stroke, true, &why));
}

TEST(cover_follows_its_rule_and_each_has_a_mask_of_its_own)
{
    g_autoptr(editor) first = open_level(NULL);
    const edit_model *berry = import(first, berry_path());
    must(edit_add_ground(first, &why));
    grow(first, berry);
    const double full = 40 * G_PI * 4;
    assert_near(count_plants(first, 0, 0, 2), full, 60);
    must(edit_set_setting(first, EPI_KEY_COVER, &(epi_key_value){.given = true, .number = 20}, &why));
    assert_near(count_plants(first, 0, 0, 2), full / 2, 40);
    edit_undo(first);

    grow(first, berry);
    mask(first, -10, 4, 0);
    assert_near(count_plants(first, -10, 0, 2), full, 60);
    edit_select_none(first);
    mask(first, 10, 4, 0);
    sculpt(first, EDIT_RAISE, 8, 12, true);
    must(edit_save(first, scratch_path("masked.glb"), &why));
    g_autoptr(editor) e = open_level(scratch_path("masked.glb"));
    assert_int_equal(count_plants(e, 10, 0, 2), 0);
    assert_near(count_plants(e, -10, 0, 2), full, 60);
    assert_near(count_plants(e, 0, 0, 2), 2 * full, 90);
    mask(e, 0, INFINITY, 1);
    assert_near(count_plants(e, -10, 0, 2), 2 * full, 90);
}

static void draw(editor *e, bool is_area, const double (*points)[2], int count)
{
    edit_select_none(e);
    for (int i = 0; i < count; i++) {
        const edit_hit hit = ground_at(e, points[i][0], points[i][1]);
        must(edit_add_keep_out_point(e, is_area, 3, hit.point, hit.item.node, &why));
    }
}

TEST(cover_and_the_brush_keep_out_of_paths_and_areas)
{
    g_autoptr(editor) e = open_level(NULL);
    const edit_model *berry = import(e, berry_path());
    must(edit_add_hills(e, &why));
    grow(e, berry);
    draw(e, false, (const double[][2]){{-30, -30}, {0, 0}, {30, 0}}, 3);
    assert_int_equal(count_plants(e, -12, -12, 1.45f) + count_plants(e, 0, 0, 1.45f) + count_plants(e, 20, 0, 1.45f),
                     0);
    assert_true(count_plants(e, 20, 2.6, 1) > 80);
    // An L, with a corner that is not in it.
    draw(e, true, (const double[][2]){{0, 20}, {12, 21}, {12, 25}, {5, 25}, {4, 32}, {0, 32}}, 6);
    assert_int_equal(count_plants(e, 9, 23, 1.5f) + count_plants(e, 2, 29, 1.5f) + count_plants(e, 3, 24, 2), 0);
    assert_true(count_plants(e, 8, 28, 1) > 80);

    edit_brush brush = edit_default_brush();
    brush.radius = 4;
    sweep(e, &brush, berry, false, ray_down(10, 0), ray_down(20, 0));
    sweep(e, &brush, berry, false, ray_down(7, 23), ray_down(7, 23));
    g_autoptr(GArray) places = places_of(e, "Berry.1");
    require(places->len > 300);
    for (guint i = 0; i < places->len; i++) {
        const vec place = g_array_index(places, vec, i);
        assert_true(fabs(place.z) >= 1.499 && !(place.z > 21 && place.z < 25));
    }
    select_named(e, "Path");
    must(edit_set_channel(e, EDIT_POSITION, 2, -40, &why));
    assert_true(count_plants(e, 25, 0, 1) > 80);
    assert_int_equal(count_plants(e, 25, -10, 1.45f), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_stands_on_ground_follows_it_as_it_is_sculpted),
        cmocka_unit_test(plants_are_seated_again_from_above_and_below),
        cmocka_unit_test(imported_terrain_becomes_ground_in_one_step_and_keeps_its_plants_when_its_file_changes),
        cmocka_unit_test(cover_follows_its_rule_and_each_has_a_mask_of_its_own),
        cmocka_unit_test(cover_and_the_brush_keep_out_of_paths_and_areas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
