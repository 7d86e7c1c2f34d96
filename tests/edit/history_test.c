// Seeded random edits undo to the identical document and redo to the identical result. EPI_SEEDS sets how many runs,
// and EPI_SAVE_TO names a folder for their results, which CI gives to the glTF validator.
#include "edit/link.h"
#include "edit/nodes.h"
#include "edit/rig.h"
#include "edit/setting.h"
#include "edit/split.h"
#include "edit/transform.h"
#include "edit/workshop.h"
#include "mesh/random.h"

enum { EDITS = 120, MOST_NODES = 80 };

typedef struct run {
    editor *editor;
    epi_random random;
    const edit_model *models[2];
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
    g_autoptr(GArray) nodes = epi_document_subtree(r->editor->document, EPI_NONE);
    if (nodes->len == 0) {
        fail_msg("the level is empty");
        abort();
    }
    return g_array_index(nodes, uint32_t, below(r, nodes->len));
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
    g_autoptr(GArray) mix = mix_of(r->models[1], &r->brush);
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

// Many are refused, which must change nothing.
static void edit_at_random(run *r)
{
    static bool (*const plain[])(editor *, epi_error *) = {edit_delete, edit_unlink,    edit_drop,  edit_remove_bodies,
                                                           edit_unjoin, edit_duplicate, edit_group, edit_add_ground};
    editor *e = r->editor;
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, EPI_NONE);
    if (nodes->len == 0) {
        must(edit_add_ground(e, &why));
        return;
    }
    select_at_random(r);
    uint32_t node = random_node(r), choice = nodes->len > MOST_NODES ? 0 : below(r, 25), option = below(r, 6);
    if (choice < G_N_ELEMENTS(plain))
        plain[choice](e, &why);
    else if (choice < 10)
        edit_place(e, r->models[option % 2], (vec){option, 0, within(r, 3)}, option < 4 ? EPI_NONE : node, &why);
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
    else
        edit_rename(e, node, "<b>&amp;\"é", &why);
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
    r.models[0] = import(e, palm_path());
    r.models[1] = import(e, berry_path());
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
