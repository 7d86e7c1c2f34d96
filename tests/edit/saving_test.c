// No work is lost: not to a failed save, a kill, or the editor's ignorance.
#include "edit/autosave.h"
#include "edit/nodes.h"
#include "edit/rig.h"
#include "edit/workshop.h"
#include "support/program.h"

#include <signal.h>
#include <sys/resource.h>

TEST(a_save_that_runs_out_of_room_leaves_the_old_file)
{
    const char *path = scratch_path("full/level.glb");
    g_autoptr(editor) e = rigged_palm();
    must(edit_save(e, path, &why));
    g_autoptr(GBytes) before = read_bytes(path);
    must(edit_add_ground(e, &why));

    struct rlimit usual;
    require(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    bool saved = edit_save(e, path, &why);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_false(saved);
    assert_contains(why.message, path);
    assert_true(edit_is_modified(e));
    g_autoptr(GBytes) after = read_bytes(path);
    assert_true(g_bytes_equal(before, after));
}

TEST(a_save_to_an_impossible_place_keeps_the_old_name)
{
    g_autoptr(editor) e = rigged_palm();
    g_autofree char *path = g_build_filename(scratch_file("plain", ""), "level.glb", NULL);
    refused(e, edit_save(e, path, &why), "level.glb");
    assert_null(e->path);
}

TEST(what_the_editor_does_not_understand_survives_an_edit)
{
    const char *path = scratch_file(
        "odd.gltf", "{\"asset\": {\"version\": \"2.0\"}, \"extensionsUsed\": [\"ACME_quest\"], \"scene\": 0,"
                    "\"extensions\": {\"ACME_quest\": {\"gold\": 5}}, \"scenes\": [{\"nodes\": [0, 1, 2]}],"
                    "\"skins\": [{\"joints\": [2]}], \"nodes\": [{\"name\": \"Gone\"}, {\"name\": \"Chest\","
                    "\"extras\": {\"loot\": [1, 2]}, \"extensions\": {\"ACME_quest\": {}}}, {\"name\": \"Bone\"}]}");
    g_autoptr(editor) e = open_level(path);
    select_named(e, "Gone");
    must(edit_delete(e, &why));
    must(edit_rename(e, node_named(e, "Chest"), "Coffer", &why));
    must(edit_save(e, path, &why));

    json_t *root = json_load_file(path, 0, NULL), *nodes, *loot, *quest;
    int gold, chest, bone;
    const char *name;
    require(json_unpack(root, "{s:{s:{s:i}}, s:[{s:[i]}], s:[{s:[i]}], s:o}", "extensions", "ACME_quest", "gold", &gold,
                        "scenes", "nodes", &chest, "skins", "joints", &bone, "nodes", &nodes) == 0);
    require(json_unpack(json_array_get(nodes, chest), "{s:s, s:{s:o}, s:{s:o}}", "name", &name, "extras", "loot", &loot,
                        "extensions", "ACME_quest", &quest) == 0);
    assert_int_equal(gold, 5);
    assert_string_equal(name, "Coffer");
    assert_int_equal(json_array_size(loot), 2);
    assert_string_equal(json_string_value(json_object_get(json_array_get(nodes, bone), "name")), "Bone");
    json_decref(root);
}

TEST(only_the_copy_of_an_editor_that_is_gone_is_offered)
{
    const char *folder = scratch_path("recovery");
    g_autoptr(editor) e = rigged_palm();
    must(edit_save(e, scratch_path("grove.glb"), &why));
    must(edit_add_ground(e, &why));
    edit_autosave *running = edit_new_autosave(folder);
    edit_saving *saving = edit_start_autosave(running, e, NULL, NULL, &why);
    must(saving && edit_finish_save(e, saving, &why));
    assert_null(edit_find_autosave(folder));
    edit_free_autosave(running);

    g_autoptr(edit_autosave) found = edit_find_autosave(folder);
    require(found);
    g_autoptr(editor) recovered = edit_recover(found, NULL, &why);
    must(recovered);
    assert_string_equal(recovered->path, e->path);
    assert_true(edit_is_modified(recovered));
    node_named(recovered, "Ground.1");
    edit_discard_autosave(found);
    assert_null(edit_find_autosave(folder));
}

TEST(an_edit_during_a_save_is_not_in_the_file_and_still_counts_as_unsaved)
{
    g_autoptr(editor) e = rigged_palm();
    edit_saving *saving = edit_start_save(e, scratch_path("busy.glb"), false, NULL, NULL);
    must(edit_add_ground(e, &why));
    must(edit_finish_save(e, saving, &why));
    assert_true(edit_is_modified(e));
    edit_undo(e);
    assert_false(edit_is_modified(e));
    g_autoptr(editor) saved = open_level(scratch_path("busy.glb"));
    assert_int_equal(epi_level_about(saved->level)->body_count, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_save_that_runs_out_of_room_leaves_the_old_file),
        cmocka_unit_test(a_save_to_an_impossible_place_keeps_the_old_name),
        cmocka_unit_test(what_the_editor_does_not_understand_survives_an_edit),
        cmocka_unit_test(only_the_copy_of_an_editor_that_is_gone_is_offered),
        cmocka_unit_test(an_edit_during_a_save_is_not_in_the_file_and_still_counts_as_unsaved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
