// Edits of a document, taking them back, and keeping a stage up with them.
#include "author/import.h"
#include "author/save.h"
#include "author/tree.h"
#include "gltf/change.h"
#include "gltf/instances.h"
#include "level/fixture.h"
#include "level/keys.h"
#include "mesh/random.h"
#include "stage/stage.h"

static void catch_up(scene *in)
{
    epi_level *newer = level_of(epi_level_document(in->level));
    epi_error error;
    if (!epi_stage_update(in->stage, newer, &error))
        fail_msg("%s", error.message);
    epi_destroy_level(in->level);
    in->level = newer;
}

TEST(a_link_that_needs_shear_gets_a_parent_and_loses_it_again)
{
    g_autoptr(epi_level) level =
        make_level("'nodes':[{'name':'Rock','mesh':0,'scale':[3,1,-0.5],'extras':{'epi_body':'static'}},"
                   "{'name':'Moss','mesh':0,'translation':[1,2,3],'rotation':[0.1,0.5,0.7,0.5],'extras':{'epi_attach':'"
                   "nearest'}}]");
    epi_document *document = epi_level_document(level);
    epi_transform before = epi_document_world(document, 1);
    assert_true(epi_document_reparent(document, 1, 0, NULL));
    assert_true(epi_document_parent(document, 1) == 2 && epi_document_link_parent(document, 1) == 0);
    g_auto(scene) in = stage_level(reloaded(document));
    epi_decor_desc moss = decor_named(&in, "Moss", 0);
    assert_same_transform(&moss.transform, &before, 1e-5);
    assert_int_equal(carrier_node(&in, &moss), 0);

    assert_true(epi_document_reparent(document, 1, EPI_NONE, NULL));
    g_autoptr(epi_level) unlinked = reloaded(document);
    assert_int_equal(epi_level_about(unlinked)->node_count, 2);
    assert_same_transform(&epi_level_node_at(unlinked, 1)->world, &before, 1e-5);
}

TEST(a_cycle_is_refused_with_the_reason)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/tree.gltf"));
    epi_error error;
    assert_false(epi_document_reparent(epi_level_document(level), 1, node_named(level, "Nest"), &error));
    assert_contains(error.message, "\"Trunk\" cannot ride \"Nest\", which already rides it");
}

TEST(copies_have_their_own_joints_and_imports_share_their_data)
{
    g_autoptr(epi_level) palm = open_level(source_path("tests/levels/palm.gltf"));
    g_autoptr(epi_level) host = open_level(source_path("tests/levels/encodings.gltf"));
    epi_document *document = epi_level_document(host);
    uint32_t first = epi_document_import(document, epi_level_document(palm), EPI_NONE, "First", NULL);
    uint32_t meshes = epi_document_count(document, EPI_LIST_MESHES);
    epi_document_import(document, epi_level_document(palm), EPI_NONE, "Second", NULL);
    assert_int_equal(epi_document_count(document, EPI_LIST_MESHES), meshes);
    epi_document_duplicate(document, first);
    g_autoptr(epi_level) level = reloaded(document);
    assert_int_equal(epi_level_about(level)->joint_count, 18);
    for (uint32_t i = 0; i < 18; i++) {
        assert_int_equal(epi_level_joint_at(level, i)->bodies[0], i / 6 * 8 + 1);
        assert_int_equal(epi_level_joint_at(level, i)->bodies[1], i / 6 * 8 + 2 + i % 6);
    }
}

TEST(a_scene_imported_as_one_mesh_keeps_its_texture_mapping)
{
    g_autoptr(epi_level) source = open_level(source_path("tests/levels/encodings.gltf"));
    g_autoptr(epi_document) document = epi_document_new(NULL);
    uint32_t index = epi_document_import_mesh(document, epi_level_document(source), "All", NULL);
    epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, "All"), index);
    g_autoptr(epi_level) level = reloaded(document);
    const epi_mesh *mesh = rider_named(level, "All")->model->lods[0];
    assert_int_equal(mesh->index_count / 3, 7 * 4 + 2 + 3 * 4 + 4);
    assert_vector(mesh->max, 15, 4, 4);
    const epi_section *section = &mesh->sections[1];
    assert_true(section->material->image && section->material->nearest);
    const epi_vertex *vertex = &mesh->vertices[mesh->indices[section->first_index]];
    assert_true(vertex->position[0] == 2 && vertex->uv[0] == 0.5f);
}

TEST(erasing_and_moving_leave_all_other_decor_alone)
{
    enum { COUNT = 1000 };
    g_autoptr(epi_level) ground = make_level("'nodes':[{'mesh':0,'extras':{'epi_body':'static'},'children':[1]},"
                                             "{'name':'Grass','mesh':0}]");
    epi_document *document = epi_level_document(ground);
    for (int i = 0; i < COUNT; i++) {
        epi_instance tuft = EPI_INSTANCE_DEFAULTS;
        tuft.translation[0] = (float)i;
        epi_document_add_instances(document, 1, &tuft, 1);
    }
    g_auto(scene) in = stage_level(level_of(document));
    g_autofree epi_decor_desc *before = g_new(epi_decor_desc, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        before[i] = decor_named(&in, "Grass", i);
    const epi_level *unchanged = in.level;
    epi_document_erase_instances(document, 1, (uint32_t[]){5, COUNT - 1, 5}, 3);
    catch_up(&in);
    assert_true(in.level == unchanged && rider_named(in.level, "Grass")->count == COUNT - 2);
    for (uint32_t i = 0; i < COUNT - 2; i++) {
        epi_decor_desc after = decor_named(&in, "Grass", i), *was = &before[i == 5 ? COUNT - 2 : i];
        assert_true(after.phase == was->phase && (i == 5 || EPI_SAME(after.id, was->id)));
        assert_same_transform(&after.transform, &was->transform, 0);
    }
    epi_document_set_trs(document, 0, &(epi_trs){{70, 8, 9}, {0, 0.6f, 0, 0.8f}, {1, 1, 1}});
    catch_up(&in);
    assert_true(EPI_SAME(decor_named(&in, "Grass", 0).id, before[0].id));
    assert_vector(decor_named(&in, "Grass", 0).transform.position, 70, 8, 9);
}

// --- At random ---

static void edit_instances(epi_document *document, uint32_t node, epi_random *random)
{
    uint32_t count = 0;
    epi_document_instances(document, node, &count);
    epi_instance instance = EPI_INSTANCE_DEFAULTS;
    instance.translation[0] = epi_random_between(random, -9, 9);
    instance.tint[1] = (uint8_t)epi_random_below(random, 256);
    uint32_t indices[] = {epi_random_below(random, count), epi_random_below(random, count)};
    uint32_t way = count ? epi_random_below(random, 3) : 0;
    if (way == 0)
        epi_document_add_instances(document, node, (epi_instance[]){instance, instance, instance}, 3);
    else if (way == 1)
        epi_document_set_instance(document, node, indices[0], &instance);
    else
        epi_document_erase_instances(document, node, indices, 2);
}

static void edit_at_random(epi_document *document, epi_document *other, epi_random *random)
{
    g_autoptr(GArray) nodes = epi_document_subtree(document, EPI_NONE);
    uint32_t way = nodes->len < 12 ? 0 : 1 + epi_random_below(random, 12);
    if (way == 0) {
        epi_document_import(document, other, EPI_NONE, "Imported", NULL);
        return;
    }
    uint32_t node = g_array_index(nodes, uint32_t, epi_random_below(random, nodes->len));
    uint32_t target = g_array_index(nodes, uint32_t, epi_random_below(random, nodes->len));
    float turn = epi_random_between(random, -1, 1), scale = way == 1 ? epi_random_between(random, 0.7f, 1.4f) : 1;
    if (way <= 3)
        epi_document_set_trs(document, node, &(epi_trs){{turn * 5, scale, 1}, {turn, 0.3f, 0, 1}, {scale, 1, 1}});
    else if (way == 4)
        epi_document_reparent(document, node, turn < -0.5f ? EPI_NONE : target, NULL);
    else if (way == 5)
        epi_document_delete(document, node);
    else if (way == 6 && nodes->len < 80)
        epi_document_duplicate(document, node);
    else if (way == 7)
        epi_document_set_number(document, node, EPI_KEY_ATTACH, turn > 0);
    else if (way == 8)
        epi_document_set_key(document, node, EPI_KEY_BODY, &(epi_key_value){.given = turn > 0, .number = target % 3});
    else if (way == 9)
        epi_document_set_visible(document, node, turn > 0);
    else if (json_at(epi_document_item(document, EPI_LIST_NODES, node), "mesh"))
        edit_instances(document, node, random);
}

static void assert_same_as_fresh(const scene *in)
{
    g_auto(scene) fresh = stage_level(level_of(epi_level_document(in->level)));
    epi_stats actual, expected;
    epi_read_stats(in->world, &actual, sizeof actual);
    epi_read_stats(fresh.world, &expected, sizeof expected);
    assert_true(actual.decor == expected.decor && actual.bodies == expected.bodies && actual.kinds == expected.kinds);
    for (uint32_t i = 0; i < epi_level_about(in->level)->rider_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(in->level, i);
        for (uint32_t k = 0; rider->piece == EPI_NONE && k < rider->count; k++) {
            epi_decor_desc got = decor_of(in, i, k), wanted = decor_of(&fresh, i, k);
            assert_same_transform(&got.transform, &wanted.transform, 1e-3);
            assert_int_equal(carrier_node(in, &got), carrier_node(&fresh, &wanted));
            assert_true(got.user == wanted.user && got.hidden == wanted.hidden && got.tint[1] == wanted.tint[1]);
        }
    }
}

static void assert_encodes_as(const epi_document *document, GBytes *expected)
{
    g_autoptr(GBytes) actual = epi_document_encode(document, true, NULL);
    assert_true(g_bytes_equal(actual, expected));
}

static void edit_undo_and_redo(const char *path, epi_document *other, uint64_t seed)
{
    g_auto(scene) in = stage_level(open_level(source_path(path)));
    epi_document *document = epi_level_document(in.level);
    g_autoptr(GBytes) original = epi_document_encode(document, true, NULL);
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func((GDestroyNotify)epi_change_free);
    epi_random random = {seed};
    for (int step = 0; step < 150; step++) {
        epi_document_begin_change(document);
        for (int i = 0; i <= step % 3; i++)
            edit_at_random(document, other, &random);
        epi_change *change = epi_document_end_change(document);
        g_autoptr(epi_level) valid = epi_document_level(document, NULL);
        if (change && !valid) { // instances on a body
            epi_document_toggle_change(document, change);
            epi_change_free(change);
        } else if (change) {
            g_ptr_array_add(changes, change);
        }
        catch_up(&in);
        assert_same_as_fresh(&in);
    }
    g_autoptr(GBytes) edited = epi_document_encode(document, true, NULL);
    g_autoptr(epi_level) saved = reloaded(document);
    assert_int_equal(epi_level_about(saved)->body_count, epi_level_about(in.level)->body_count);
    assert_int_equal(epi_level_about(saved)->joint_count, epi_level_about(in.level)->joint_count);
    for (unsigned i = changes->len; i-- > 0;) {
        epi_document_toggle_change(document, changes->pdata[i]);
        catch_up(&in);
    }
    assert_same_as_fresh(&in);
    assert_encodes_as(document, original);
    for (unsigned i = 0; i < changes->len; i++)
        epi_document_toggle_change(document, changes->pdata[i]);
    catch_up(&in);
    assert_same_as_fresh(&in);
    assert_encodes_as(document, edited);
}

TEST(random_edits_keep_the_stage_right_and_undo_to_the_same_bytes)
{
    const char *paths[] = {"tests/levels/palm.gltf", "tests/levels/plank.gltf", "tests/levels/encodings.gltf"};
    for (uint64_t seed = 0; seed < 12; seed++) {
        g_autoptr(epi_level) other = open_level(source_path(paths[seed / 3 % 3]));
        edit_undo_and_redo(paths[seed % 3], epi_level_document(other), seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_that_needs_shear_gets_a_parent_and_loses_it_again),
        cmocka_unit_test(a_cycle_is_refused_with_the_reason),
        cmocka_unit_test(copies_have_their_own_joints_and_imports_share_their_data),
        cmocka_unit_test(a_scene_imported_as_one_mesh_keeps_its_texture_mapping),
        cmocka_unit_test(erasing_and_moving_leave_all_other_decor_alone),
        cmocka_unit_test(random_edits_keep_the_stage_right_and_undo_to_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
