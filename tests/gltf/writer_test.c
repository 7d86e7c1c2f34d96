// Saving loses nothing.
#include "author/save.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "gltf/document_data.h"
#include "gltf/limit.h"
#include "level/fixture.h"
#include "level/keys.h"
#include "mesh/primitives.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define assert_index(root, path, index) assert_int_equal(json_integer_value(json_at(root, path)), index)

TEST(what_is_not_understood_survives)
{
    const char *members =
        "'extras':{'pi':3.141592653589793,'id':9007199254740993,'extensions':{'no':1}},'extensionsUsed':['ACME_wire'],"
        "'extensions':{'ACME_wire':{'accessor':1}},'cameras':[{'type':'perspective'}],'skins':[{'joints':[1]}],"
        "'nodes':[{'name':'Gone','mesh':0},{'extras':[1,'\\u00e9'],'extensions':{'ACME_wire':{'to':2}}},{'name':'End'}"
        "]";
    g_autoptr(epi_level) level = make_level(members);
    g_autofree char *text = level_text(members);
    json_auto_t *original = json_loads(text, 0, NULL);
    epi_document_delete(epi_level_document(level), 0);
    json_auto_t *saved = saved_json(epi_level_document(level));
    const char *paths[] = {"extras", "extensionsUsed", "extensions", "cameras", "skins",
                           "meshes", "accessors",      "nodes/1",    "nodes/2"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_true(json_equal(json_at(saved, paths[i]), json_at(original, paths[i])));
    assert_int_equal(json_object_size(json_at(saved, "nodes/0")), 0);
}

TEST(indices_stay_valid_after_deletions)
{
    g_autoptr(epi_level) level = make_level(
        "'scenes':[{'nodes':[0,1,2]}],'skins':[{'joints':[0]},{'joints':[2],'skeleton':2}],"
        "'nodes':[{},{'mesh':0,'skin':1,'extensions':{'MSFT_lod':{'ids':[3]}}},{'mesh':0,'skin':0},{'mesh':0}]");
    epi_document_delete(epi_level_document(level), 0);
    json_auto_t *saved = saved_json(epi_level_document(level));
    assert_int_equal(json_array_size(json_at(saved, "skins")), 1);
    assert_index(saved, "skins/0/joints/0", 1);
    assert_index(saved, "skins/0/skeleton", 1);
    assert_index(saved, "nodes/0/extensions/MSFT_lod/ids/0", 2);
    assert_true(json_at(saved, "nodes/0/skin") && !json_at(saved, "nodes/1/skin"));

    g_autoptr(epi_level) rigs = open_level(source_path("tests/levels/rigs.gltf"));
    epi_document_delete(epi_level_document(rigs), node_named(rigs, "Floor"));
    epi_document_delete(epi_level_document(rigs), node_named(rigs, "Wheel"));
    json_auto_t *fewer = saved_json(epi_level_document(rigs));
    assert_string_equal(json_string_value(json_at(fewer, "nodes/10/name")), "Flag");
    assert_index(fewer, "animations/0/channels/1/target/node", 10);
    assert_string_equal(
        json_string_value(json_at(fewer, "animations/0/channels/2/target/extensions/KHR_animation_pointer/pointer")),
        "/nodes/10/scale");
    assert_index(fewer, "nodes/8/extensions/OMI_physics_joint/connectedNode", 9);
    assert_null(json_at(fewer, "nodes/5/extensions/KHR_physics_rigid_bodies/joint"));
    g_autoptr(epi_level) again = reloaded(epi_level_document(rigs));
    assert_int_equal(epi_level_about(again)->joint_count, 2);
    assert_vector(epi_level_collider_at(again, body_named(again, "Cart")->first_collider)->part->half_extents, 0.5,
                  0.25, 1);
}

TEST(data_that_edits_left_unused_is_dropped)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/encodings.gltf"));
    epi_document *document = epi_level_document(level);
    for (uint32_t i = 1; i < epi_document_count(document, EPI_LIST_NODES); i++)
        epi_document_delete(document, i);
    json_auto_t *saved = saved_json(document);
    assert_index(saved, "buffers/0/byteLength", 12 + 48);
    assert_true(!json_at(saved, "images") && !json_at(saved, "extensions") && !json_at(saved, "buffers/1"));
    assert_int_equal(json_array_size(json_at(saved, "extensionsRequired")), 1);
}

TEST(tint_phase_rank_and_foreign_attributes_follow_their_instances)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/encodings.gltf"));
    epi_document *document = epi_level_document(level);
    uint32_t node = node_named(level, "Turned");
    epi_document_erase_instances(document, node, (uint32_t[]){0}, 1);
    for (int i = 0; i < 256; i++) {
        epi_instance instance = EPI_INSTANCE_DEFAULTS;
        instance.tint[0] = (uint8_t)i;
        instance.phase = (float)i / 256;
        instance.rank = (float)(255 - i) / 256;
        epi_document_add_instances(document, node, &instance, 1);
    }
    g_auto(scene) in = stage_level(reloaded(document));
    for (uint32_t i = 0; i < 256; i++) {
        assert_vector(decor_named(&in, "Turned", 2 + i).tint, i, 255, 255);
        assert_near(decor_named(&in, "Turned", 2 + i).phase, i / 256.0, 0);
        assert_near(decor_named(&in, "Turned", 2 + i).rank, (255 - i) / 256.0, 0);
    }
    json_auto_t *saved = saved_json(document);
    json_int_t ids = json_integer_value(json_at(saved, "nodes/9/extensions/EXT_mesh_gpu_instancing/attributes/_ID"));
    json_int_t view = json_integer_value(json_at(json_array_get(json_at(saved, "accessors"), ids), "bufferView"));
    json_int_t offset = json_integer_value(json_at(json_array_get(json_at(saved, "bufferViews"), view), "byteOffset"));
    size_t size = 0;
    g_autofree float *data =
        (float *)g_base64_decode(strchr(json_string_value(json_at(saved, "buffers/0/uri")), ',') + 1, &size);
    assert_vector(data + offset / 4, 12, 11, 0);
}

TEST(a_made_mesh_reads_back_with_its_material_and_levels_of_detail)
{
    uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    epi_image image = {2, 1, pixels};
    epi_material bark = {{0.1f, 0.2f, 0.3f, 1}, {4, 2, 0}, 0.4f, &image, .double_sided = true};
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(2, 48, &bark), box = epi_mesh_box((float[]){1, 1, 1}, &bark);
    g_autoptr(epi_document) document = epi_document_new(NULL);
    uint32_t fine = epi_document_add_mesh(document, ball, "Ball"), coarse = epi_document_add_mesh(document, box, NULL);
    epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, "Authored"), fine);
    epi_document_set_lods(document, 0, &coarse, (float[]){0.3f}, 1);
    epi_document_set_mesh(document, epi_document_add_node(document, EPI_NONE, "Simplified"), fine);
    assert_int_equal(epi_document_count(document, EPI_LIST_MATERIALS), 1);
    g_autoptr(epi_level) level = reloaded(document);
    const epi_level_model *authored = rider_named(level, "Authored")->model;
    const epi_level_model *simplified = rider_named(level, "Simplified")->model;
    assert_true(authored->lods[0]->index_count == ball->index_count && authored->lods[1]->index_count == 36);
    assert_near(authored->lod_sizes[0], 0.3, 1e-6);
    assert_true(simplified->lod_count > 1 && simplified->lods[1]->index_count < ball->index_count);
    const epi_material *read = authored->lods[0]->sections[0].material;
    assert_vector(read->color, 0.1, 0.2, 0.3);
    assert_vector(read->emission, 4, 2, 0);
    assert_memory_equal(read->image->rgba, pixels, sizeof pixels);
}

TEST(a_level_saved_elsewhere_takes_its_files_along)
{
    json_auto_t *root = json_load_file(source_path("tests/levels/encodings.gltf"), 0, NULL);
    const char *owners[] = {"buffers/0", "images/0"}, *files[] = {"from/data.bin", "from/image.png"};
    for (int i = 0; i < 2; i++) {
        size_t size = 0;
        g_autofree char *bytes = (char *)g_base64_decode(
            strchr(json_string_value(json_at(json_at(root, owners[i]), "uri")), ',') + 1, &size);
        require(g_file_set_contents(scratch_path(files[i]), bytes, (gssize)size, NULL));
        json_object_set_new(json_at(root, owners[i]), "uri", json_string(files[i] + strlen("from/")));
    }
    require(json_dump_file(root, scratch_path("from/level.gltf"), 0) == 0);
    g_autoptr(epi_level) apart = open_level(scratch_path("from/level.gltf"));
    assert_true(epi_document_save(epi_level_document(apart), scratch_path("to/level.gltf"), NULL));
    g_autoptr(epi_level) moved = open_level(scratch_path("to/level.gltf"));
    assert_int_equal(epi_level_about(moved)->warning_count, 0);
    assert_non_null(rider_named(moved, "interleaved")->model->lods[0]->sections[0].material->image);
}

TEST(a_failed_save_leaves_the_old_file_and_says_why)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/palm.gltf"));
    const char *path = scratch_file("full/level.glb", "old");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
    epi_error error;
    bool saved = epi_document_save(epi_level_document(level), path, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(saved);
    assert_contains(error.message, "File too large");
    g_autoptr(GBytes) left = read_bytes(path);
    assert_int_equal(g_bytes_get_size(left), 3);
    g_autoptr(GDir) folder = g_dir_open(scratch_path("full"), 0, NULL);
    assert_true(g_dir_read_name(folder) && !g_dir_read_name(folder));
}

TEST(saving_through_a_link_keeps_the_link_and_the_permissions)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/palm.gltf"));
    const char *target = scratch_file("target.glb", "old"), *link = scratch_path("link.glb");
    umask(022);
    require(chmod(target, 0660) == 0 && symlink(target, link) == 0);
    assert_true(epi_document_save(epi_level_document(level), link, NULL));
    struct stat status;
    require(stat(target, &status) == 0);
    assert_true(g_file_test(link, G_FILE_TEST_IS_SYMLINK) && status.st_size > 3 && (status.st_mode & 0777) == 0660);
}

TEST(an_integer_too_large_to_keep_is_rounded_and_spoils_no_other)
{
    g_autoptr(epi_level) level =
        make_level("'extras':[18446744073709551615,-18446744073709551615,9223372036854775807,'18446744073709551615']");
    json_auto_t *saved = saved_json(epi_level_document(level));
    assert_near(json_real_value(json_at(saved, "extras/0")), 0x1p64, 0);
    assert_near(json_real_value(json_at(saved, "extras/1")), -0x1p64, 0);
    assert_index(saved, "extras/2", INT64_MAX);
    assert_string_equal(json_string_value(json_at(saved, "extras/3")), "18446744073709551615");
    assert_index(saved, "accessors/0/count", 8);
}

TEST(indices_stay_valid_beside_an_unknown_extension)
{
    g_autoptr(epi_level) level = make_level("'extensions':{'ACME_wire':{'to':2}},'nodes':[{'mesh':0,'skin':1},{},{}],"
                                            "'skins':[{'joints':[2]},{'joints':[1]}]");
    epi_document_delete(epi_level_document(level), 2);
    json_auto_t *saved = saved_json(epi_level_document(level));
    assert_int_equal(json_array_size(json_at(saved, "nodes")), 3);
    assert_int_equal(json_array_size(json_at(saved, "skins")), 1);
    assert_true(json_is_integer(json_at(saved, "nodes/0/skin")));
    assert_index(saved, "nodes/0/skin", 0);
}

TEST(what_could_not_be_opened_again_is_not_saved)
{
    g_autoptr(epi_level) level = make_level("'nodes':[{'mesh':0}]");
    epi_document *document = epi_level_document(level);
    for (uint32_t node = 0; node < EPI_MAX_DEPTH;)
        node = epi_document_add_node(document, node, NULL);
    epi_error error;
    assert_null(epi_document_encode(document, true, &error));
    assert_contains(error.message, "deeper here than the limit");
}

TEST(a_piece_is_hidden_from_other_programs_for_as_long_as_it_is_one)
{
    g_autoptr(epi_level) level =
        make_level("'nodes':[{'mesh':0,'extras':{'epi_break':'pieces'},'children':[1]},"
                   "{'name':'Chip','mesh':0,'extras':{'epi_piece':1}},{'mesh':0,'extras':{'epi_piece':1}}]");
    json_auto_t *saved = saved_json(epi_level_document(level));
    assert_true(json_is_false(json_at(saved, "nodes/1/extensions/KHR_node_visibility/visible")));
    assert_null(json_at(saved, "nodes/2/extensions"));
    g_autoptr(epi_level) again = reloaded(epi_level_document(level));
    epi_document_set_key(epi_level_document(again), 1, EPI_KEY_PIECE, NULL);
    g_autoptr(epi_level) edited = level_of(epi_level_document(again));
    assert_false(rider_named(edited, "Chip")->hidden);
}

TEST(a_collider_that_names_a_node_is_written_with_its_mesh)
{
    g_autoptr(epi_level) level =
        make_level("'scenes':[{'nodes':[1]}],'nodes':[{'mesh':0},{" KHR("'collider':{'geometry':{'node':0}}") "}]");
    json_auto_t *saved = saved_json(epi_level_document(level));
    const json_t *geometry = json_at(saved, "nodes/1/extensions/KHR_physics_rigid_bodies/collider/geometry");
    assert_true(json_object_size(geometry) == 1 && json_is_integer(json_object_get(geometry, "mesh")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_not_understood_survives),
        cmocka_unit_test(indices_stay_valid_after_deletions),
        cmocka_unit_test(data_that_edits_left_unused_is_dropped),
        cmocka_unit_test(tint_phase_rank_and_foreign_attributes_follow_their_instances),
        cmocka_unit_test(a_made_mesh_reads_back_with_its_material_and_levels_of_detail),
        cmocka_unit_test(a_level_saved_elsewhere_takes_its_files_along),
        cmocka_unit_test(a_failed_save_leaves_the_old_file_and_says_why),
        cmocka_unit_test(saving_through_a_link_keeps_the_link_and_the_permissions),
        cmocka_unit_test(an_integer_too_large_to_keep_is_rounded_and_spoils_no_other),
        cmocka_unit_test(indices_stay_valid_beside_an_unknown_extension),
        cmocka_unit_test(what_could_not_be_opened_again_is_not_saved),
        cmocka_unit_test(a_piece_is_hidden_from_other_programs_for_as_long_as_it_is_one),
        cmocka_unit_test(a_collider_that_names_a_node_is_written_with_its_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
