// Seeded random edits undo to the identical document and redo to the identical result. EPI_SEEDS sets how many runs,
// and EPI_SAVE_TO names a folder for their results, which CI gives to the glTF validator.
#include "edit/clipboard.h"
#include "edit/ground/cover.h"
#include "edit/ground/mask.h"
#include "edit/ground/sculpt.h"
#include "edit/ground/seat.h"
#include "edit/link.h"
#include "edit/merge.h"
#include "edit/nodes.h"
#include "edit/paint/reapply.h"
#include "edit/palette/material.h"
#include "edit/palette/source.h"
#include "edit/prefab/make.h"
#include "edit/prefab/opening.h"
#include "edit/rig.h"
#include "edit/setting.h"
#include "edit/split.h"
#include "edit/start.h"
#include "edit/transform.h"
#include "edit/visibility.h"
#include "edit/workshop.h"
#include "mesh/random.h"

enum { EDITS = 120, MOST_NODES = 80 };

typedef struct run {
    editor *editor;
    epi_random random;
    edit_brush brush;
} run;

static uint32_t below(run *r, uint32_t count)
{
    return epi_random_below(&r->random, count);
}

static float within(run *r, float size)
{
    return epi_random_between(&r->random, -size, size);
}

static uint32_t random_node(run *r)
{
    g_autoptr(GArray) nodes = edit_level_nodes(r->editor);
    if (nodes->len == 0) {
        fail_msg("the level is empty");
        abort();
    }
    return g_array_index(nodes, uint32_t, below(r, nodes->len));
}

static const edit_model *random_model(run *r)
{
    return r->editor->palette->pdata[below(r, r->editor->palette->len)];
}

static void select_at_random(run *r)
{
    edit_select_none(r->editor);
    for (uint32_t picks = 1 + below(r, 3); picks > 0; picks--) {
        uint32_t node = random_node(r), count;
        epi_document_instances(r->editor->document, node, &count);
        for (uint32_t i = 0, many = count > 0 && below(r, 3) ? 1 + below(r, 6) : 0; i < MAX(many, 1); i++)
            edit_select(r->editor, &(edit_item){node, many ? below(r, count) : EPI_NONE}, 1, EDIT_ADD);
    }
}

static void drag_at_random(run *r)
{
    edit_drag *drag = edit_begin_drag(r->editor, "Move");
    bool ok = true;
    for (int i = 0; ok && i < 3; i++) {
        float half = within(r, 1);
        epi_trs trs = {.rotation = {0, sinf(half), 0, cosf(half)}, .scale = {1, 1, 1}};
        trs.translation[below(r, 3)] = within(r, 2);
        if (below(r, 3) == 0)
            trs.scale[0] = below(r, 4) ? 1.3f : -1;
        epi_transform change = epi_transform_of_trs(&trs);
        ok = edit_drag_to(drag, &change, &why);
    }
    edit_end_drag(drag, ok && below(r, 5), &why);
}

static void stroke_at_random(run *r, bool erasing)
{
    r->brush.one_surface = below(r, 2);
    g_autoptr(GArray) mix = mix_of(random_model(r), &r->brush);
    edit_stroke *stroke = edit_begin_stroke(r->editor, mix, erasing);
    bool ok = true;
    for (int i = 0; ok && i < 3; i++) {
        double x = within(r, 3);
        ok = edit_stroke_to(stroke, ray_down(x, within(r, 3)), &why);
    }
    edit_end_stroke(stroke, ok && below(r, 5), &why);
}

static void set_at_random(run *r)
{
    epi_key key = below(r, EPI_KEY_COUNT);
    const epi_key_info *info = epi_key_about(key);
    epi_key_value value = {.given = below(r, 4), .number = 1, .vector = {0.5f, 0.25f, 1}};
    if (info->type == EPI_KEY_TYPE_CHOICE)
        value.number = below(r, g_strv_length((char **)info->choices));
    edit_set_setting(r->editor, key, &value, &why);
}

static void change_palette_at_random(run *r, uint32_t node)
{
    editor *e = r->editor;
    const edit_model *model = random_model(r);
    g_autoptr(GArray) mix = mix_of(model, &r->brush);
    g_autoptr(GArray) materials = edit_list_materials(e, model->index);
    g_autoptr(edit_clipboard) clipboard = NULL;
    const uint32_t choice = below(r, 9);
    if (choice == 0)
        edit_make_fellable(e, model, &why);
    else if (choice == 1)
        edit_replace_everywhere(e, model, random_model(r), &why);
    else if (choice == 2)
        edit_swap_file(e, model, below(r, 2) ? palm_path() : berry_path(), &why);
    else if (choice == 3)
        edit_set_pivot(e, model, (float[]){0, within(r, 0.2f), 0}, &why);
    else if (choice == 4)
        edit_reapply(e, mix, &(size_t){0}, &why);
    else if (choice == 5 && materials->len > 0)
        edit_set_material(e, g_array_index(materials, uint32_t, 0), &(edit_material){.color = {0.5f}, .roughness = 1},
                          &why);
    else if (choice == 6 && e->palette->len > 2)
        edit_remove_model(e, model, &why);
    else if (choice > 6 && (clipboard = edit_copy(e, &why)))
        edit_paste(e, clipboard, &(vec){1, 0, 2}, choice == 7 ? node : EPI_NONE, &why);
}

static void change_ground_at_random(run *r)
{
    editor *e = r->editor;
    const double x = within(r, 4);
    edit_hit hit;
    if (!edit_pick(e, ray_down(x, within(r, 4)), EDIT_SURFACES, &hit))
        return;
    g_autoptr(GArray) mix = mix_of(random_model(r), &r->brush);
    const uint32_t choice = below(r, 7);
    edit_sculpting *sculpting = choice == 0 ? edit_begin_sculpting(e, &hit, below(r, 4), 2, 1, &why) : NULL;
    edit_masking *masking = choice == 1 ? edit_begin_masking(e, &hit, 2, 0.5f, 0, &why) : NULL;
    if (sculpting)
        edit_end_sculpting(sculpting, below(r, 5), &why);
    else if (masking)
        edit_end_masking(masking, below(r, 5), &why);
    else if (choice == 2)
        edit_add_cover(e, mix, hit.item.node, &why);
    else if (choice == 3)
        edit_seat(e, &(size_t){0}, &why);
    else if (choice == 4)
        edit_set_start(e, hit.point, hit.item.node, 1, &why);
    else
        edit_add_keep_out_point(e, choice == 5, 1, hit.point, hit.item.node, &why);
}

static void change_whole_level_at_random(run *r, uint32_t node)
{
    static bool (*const plain[])(editor *, epi_error *) = {edit_hide,        edit_isolate,
                                                           edit_show_all,    edit_lock,
                                                           edit_unlock_all,  edit_merge,
                                                           edit_make_ground, edit_add_selection_to_palette,
                                                           edit_make_prefab, edit_make_selection_fellable,
                                                           edit_unpack,      edit_open_prefab};
    const uint32_t choice = below(r, 28);
    if (choice < G_N_ELEMENTS(plain))
        plain[choice](r->editor, &why);
    else if (choice < 14)
        edit_close_prefab(r->editor, choice == 12, &why);
    else if (choice < 22)
        change_palette_at_random(r, node);
    else
        change_ground_at_random(r);
}

// Many are refused, which must change nothing.
static void edit_at_random(run *r)
{
    static bool (*const plain[])(editor *, epi_error *) = {edit_delete, edit_unlink,    edit_drop,  edit_remove_bodies,
                                                           edit_unjoin, edit_duplicate, edit_group, edit_add_ground};
    editor *e = r->editor;
    g_autoptr(GArray) nodes = edit_level_nodes(e);
    if (nodes->len == 0) {
        must(edit_add_ground(e, &why));
        return;
    }
    select_at_random(r);
    uint32_t node = random_node(r), choice = nodes->len > MOST_NODES ? 0 : below(r, 45), option = below(r, 6);
    if (choice < G_N_ELEMENTS(plain))
        plain[choice](e, &why);
    else if (choice < 10)
        edit_place(e, random_model(r), (vec){option, 0, within(r, 3)}, option < 4 ? EPI_NONE : node, &why);
    else if (choice < 13)
        edit_link(e, node, option % 2, &why);
    else if (choice < 15)
        drag_at_random(r);
    else if (choice < 18)
        stroke_at_random(r, choice == 17);
    else if (choice < 20)
        set_at_random(r);
    else if (choice == 20)
        edit_split(e, option % 2, &why);
    else if (choice == 21)
        edit_make_bodies(e, option % 3, &why);
    else if (choice == 22)
        edit_join(e, node, &why);
    else if (choice == 23)
        edit_set_channel(e, option % 3, (int)below(r, 3), 1.5, &why);
    else if (choice == 24)
        edit_rename(e, node, "<b>&amp;\"é", &why);
    else
        change_whole_level_at_random(r, node);
}

// The stage that has followed every edit must show what one made afresh shows.
static void assert_stage_is_current(const editor *e)
{
    epi_world *world;
    require(epi_create_world(NULL, &world) == EPI_OK);
    g_autoptr(GBytes) bytes = encoded(e);
    g_autoptr(epi_level) saved =
        epi_load_level_memory(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL, &why);
    must(saved);
    assert_int_equal(epi_level_about(saved)->body_count, epi_level_about(e->level)->body_count);
    assert_int_equal(epi_level_about(saved)->copy_count, epi_level_about(e->level)->copy_count);
    assert_int_equal(epi_level_about(saved)->joint_count, epi_level_about(e->level)->joint_count);
    epi_stage *fresh = epi_create_stage(e->level, world, &why);
    must(fresh);
    assert_int_equal(epi_list_decor(e->world, (epi_body){0}, NULL, 0), epi_list_decor(world, (epi_body){0}, NULL, 0));
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(e->level, i)); i++) {
        for (uint32_t j = 0; j < rider->count; j++) {
            epi_decor id = epi_stage_decor(fresh, i, j);
            epi_decor_desc expected, actual = edit_read_decor(e, epi_stage_decor(e->stage, i, j));
            if (epi_read_decor(world, &id, 1, EPI_SPACE_WORLD, &expected, sizeof expected) != EPI_OK)
                continue;
            assert_int_equal(actual.user, expected.user);
            assert_same_place(actual.transform, expected.transform);
            assert_int_equal(EPI_IS_NULL(actual.body), EPI_IS_NULL(expected.body));
        }
    }
    epi_destroy_stage(fresh);
    epi_destroy_world(world);
}

static void assert_state(const editor *e, const GPtrArray *states)
{
    g_autoptr(GBytes) now = encoded(e);
    assert_true(g_bytes_equal(now, states->pdata[e->done]));
}

static void try_seed(uint64_t seed, editor *e)
{
    run r = {e, {seed}, .brush = edit_default_brush()};
    r.brush.scatter.density = 2;
    import(e, palm_path());
    import(e, berry_path());
    guint first = e->done;
    g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    while (states->len <= first)
        g_ptr_array_add(states, encoded(e));
    for (int i = 0; i < EDITS; i++) {
        if (below(&r, 10) == 0 && e->done > first) {
            edit_undo(e);
            assert_state(e, states);
        }
        guint before = e->done;
        edit_at_random(&r);
        assert_in_range(e->done, before, before + 1);
        if (e->done > before) {
            g_ptr_array_set_size(states, (gint)e->done);
            g_ptr_array_add(states, encoded(e));
        }
        assert_state(e, states);
        assert_stage_is_current(e);
    }
    assert_true(e->done - first > EDITS / 3);
    while (e->done > first && edit_undo(e))
        assert_state(e, states);
    assert_stage_is_current(e);
    while (edit_redo(e))
        assert_state(e, states);
    assert_int_equal(e->done, states->len - 1);
    assert_stage_is_current(e);
    if (g_getenv("EPI_SAVE_TO")) {
        g_autofree char *path =
            g_strdup_printf("%s/edited-%u.%s", g_getenv("EPI_SAVE_TO"), (unsigned)seed, seed % 2 ? "glb" : "gltf");
        must(edit_save(e, path, &why));
    }
}

TEST(random_edits_undo_and_redo_exactly)
{
    static const char *const levels[] = {"tests/levels/palm.gltf", "tests/levels/tree.gltf", "tests/levels/plank.gltf"};
    uint64_t seeds = g_getenv("EPI_SEEDS") ? g_ascii_strtoull(g_getenv("EPI_SEEDS"), NULL, 10) : 4;
    for (uint64_t seed = 0; seed < seeds; seed++) {
        g_autoptr(editor) e = seed % 4 == 3 ? rigged_palm() : open_level(source_path(levels[seed % 4]));
        print_message("seed %" G_GUINT64_FORMAT "\n", seed);
        try_seed(seed, e);
    }
}

TEST(undoing_to_the_saved_state_is_no_change)
{
    g_autoptr(editor) e = rigged_palm();
    must(edit_save(e, scratch_path("level.glb"), &why));
    must(edit_delete(e, &why));
    assert_true(edit_is_modified(e));
    edit_undo(e);
    assert_false(edit_is_modified(e));
    assert_true(edit_is_selected(e, EDIT_NODE(node_named(e, "Wood"))));
    // The same number of steps, by another way.
    edit_undo(e);
    must(edit_add_ground(e, &why));
    assert_true(edit_is_modified(e));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits_undo_and_redo_exactly),
        cmocka_unit_test(undoing_to_the_saved_state_is_no_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
