// Ordinary files load, however they are encoded.
#include "author/import.h"
#include "gltf/art.h"
#include "gltf/change.h"
#include "level/fixture.h"
#include "level/level.h"

static const epi_mesh *mesh_named(const epi_level *level, const char *name)
{
    return rider_named(level, name)->model->lods[0];
}

static double signed_volume(const epi_mesh *mesh)
{
    double volume = 0;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const float *a = mesh->vertices[mesh->indices[i]].position, *b = mesh->vertices[mesh->indices[i + 1]].position;
        const float *c = mesh->vertices[mesh->indices[i + 2]].position;
        for (int k = 0; k < 3; k++)
            volume += a[k] * (b[(k + 1) % 3] * c[(k + 2) % 3] - b[(k + 2) % 3] * c[(k + 1) % 3]) / 6.0;
    }
    return volume;
}

TEST(every_encoding_gives_the_same_tetrahedron_before_and_after_saving)
{
    g_autoptr(epi_level) first = open_level(source_path("tests/levels/encodings.gltf"));
    g_autoptr(epi_level) second = reloaded(epi_level_document(first));
    const char *names[] = {"plain", "interleaved", "sparse", "quantised", "strip", "draco", "meshopt"};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(names); i++) {
        const epi_mesh *mesh = mesh_named(i % 2 ? second : first, names[i / 2]);
        assert_int_equal(mesh->index_count, 12);
        assert_near(signed_volume(mesh), 1.0 / 6, 1e-4);
        assert_vector(mesh->max, 1, 1, 1);
    }
    assert_int_equal(epi_level_about(first)->warning_count, 0);
}

TEST(a_fan_without_indices_or_normals_faces_the_way_it_winds)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/encodings.gltf"));
    const epi_mesh *mesh = mesh_named(level, "fan");
    assert_int_equal(mesh->index_count, 6);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        assert_vector(mesh->vertices[i].normal, 0, 0, 1);
}

TEST(materials_bring_their_images_switches_and_texture_transform)
{
    g_autoptr(epi_level) level = open_level(source_path("tests/levels/encodings.gltf"));
    const epi_mesh *mesh = mesh_named(level, "interleaved");
    const epi_material *png = mesh->sections[0].material, *webp = mesh_named(level, "strip")->sections[0].material;
    const epi_material *jpeg = mesh_named(level, "fan")->sections[0].material;
    const uint8_t pixels[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255};
    assert_memory_equal(png->image->rgba, pixels, sizeof pixels);
    assert_memory_equal(webp->image->rgba, pixels, sizeof pixels);
    assert_near(jpeg->image->rgba[1], 100, 3);
    assert_true(png->nearest && png->wrap[0] == EPI_WRAP_CLAMP && png->wrap[1] == EPI_WRAP_MIRROR);
    assert_true(webp->unlit && jpeg->double_sided);
    assert_vector(((float[]){png->alpha_cutoff, webp->alpha_cutoff, jpeg->alpha_cutoff}), 0.25, 0, 0.5);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const epi_vertex *vertex = &mesh->vertices[i];
        assert_near(vertex->uv[0], 0.5 + 2 * (vertex->position[0] + vertex->position[2]), 1e-5);
        assert_near(vertex->uv[1], 3 * (vertex->position[1] + vertex->position[2]), 1e-5);
        assert_vector(vertex->color, 1, 0, 0.2);
    }
}

TEST(instances_are_node_times_instance_with_no_extra_copy)
{
    g_auto(scene) in = stage_level(open_level(source_path("tests/levels/encodings.gltf")));
    assert_int_equal(rider_named(in.level, "Turned")->count, 3);
    // The node takes x to -z, and the instance takes x to y.
    epi_decor_desc second = decor_named(&in, "Turned", 1);
    assert_same_transform(&second.transform, &(epi_transform){{0, 3, -3}, {0, 1, 0, 0, 0, 1, 1, 0, 0}}, 1e-4);
    assert_int_equal(epi_list_decor(in.world, (epi_body){0}, NULL, 0), 8 + 3 + 3);
}

TEST(lights_are_markers_hidden_nodes_are_hidden_and_lods_are_kept)
{
    g_auto(scene) in = stage_level(open_level(source_path("tests/levels/encodings.gltf")));
    assert_true(rider_named(in.level, "Lamp")->role == EPI_ROLE_MARKER && rider_named(in.level, "Lamp")->kind->marker);
    assert_true(decor_named(&in, "Hidden", 0).hidden);
    const epi_level_model *model = rider_named(in.level, "Detailed")->model;
    assert_int_equal(model->lod_count, 2);
    assert_ptr_equal(model->lods[1], mesh_named(in.level, "fan"));
    assert_near(model->lod_sizes[0], 0.2, 1e-6);
}

TEST(only_the_default_scene_is_used_and_with_none_every_root_is)
{
    g_autoptr(epi_level) chosen =
        make_level("'nodes':[{'mesh':0},{'mesh':0}],'scenes':[{'nodes':[0]},{'nodes':[1]}],'scene':1");
    assert_true(!epi_level_node_at(chosen, 0)->used && epi_level_node_at(chosen, 1)->used);
    g_autoptr(epi_level) all = make_level("'nodes':[{'mesh':0},{'mesh':0}]");
    assert_int_equal(epi_level_about(all)->rider_count, 2);
    g_autoptr(epi_level) twice = make_level("'nodes':[{'children':[1]},{'mesh':0}],'scenes':[{'nodes':[1,0,0]}]");
    assert_true(epi_level_about(twice)->rider_count == 1 && epi_level_node_at(twice, 1)->parent == 0);
    g_autoptr(epi_level) shared =
        make_level("'nodes':[{'children':[1]},{'mesh':0}],'scenes':[{'nodes':[1]},{'nodes':[0]}],'scene':1");
    assert_true(epi_level_about(shared)->rider_count == 1 && epi_level_node_at(shared, 1)->parent == 0);
}

TEST(a_file_saved_on_windows_reads_the_same)
{
    g_autoptr(GBytes) clean = read_bytes(source_path("tests/levels/palm.gltf"));
    g_autoptr(GString) text = g_string_new_len(g_bytes_get_data(clean, NULL), (gssize)g_bytes_get_size(clean));
    g_string_replace(g_string_prepend(text, "\xef\xbb\xbf"), "\n", "\r\n", 0);
    g_autoptr(epi_level) windows = open_level(scratch_file("windows.gltf", text->str));
    g_autoptr(epi_level) original = open_level(source_path("tests/levels/palm.gltf"));
    json_auto_t *expected = saved_json(epi_level_document(original));
    json_auto_t *actual = saved_json(epi_level_document(windows));
    assert_true(json_equal(expected, actual));
}

TEST(file_names_may_be_encoded_foreign_or_written_with_backslashes)
{
    scratch_file("names/sub/b\xc3\xa4r 1.bin", "data");
    scratch_file("names/100%.bin", "data");
    const char *uris[] = {"sub/b%C3%A4r%201.bin", "sub/b\xc3\xa4r 1.bin", "sub\\\\b\xc3\xa4r 1.bin", "100%.bin",
                          "./sub/../100%25.bin"};
    for (size_t i = 0; i < G_N_ELEMENTS(uris); i++) {
        g_autofree char *text = g_strdup_printf(
            "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"byteLength\":4,\"uri\":\"%s\"}]}", uris[i]);
        g_autoptr(epi_level) level = open_level(scratch_file("names/level.gltf", text));
        assert_int_equal(g_strv_length((char **)epi_document_files(epi_level_document(level))), 1);
    }
}

TEST(what_is_left_out_gives_one_warning_and_the_rest_loads)
{
    g_autoptr(epi_level) level = make_level(
        "'extensionsUsed':['MSFT_rigid_bodies','KHR_collision_shapes'],'images':[{'uri':'gone.png'}],"
        "'textures':[{'source':0}],'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'mode':0},{'attributes':{'POSITION':0},'mode':0},"
        "{'attributes':{'POSITION':0},'indices':1,'material':0,'targets':[{'POSITION':0}]}]}],"
        "'nodes':[{'name':'A','mesh':0},{" KHR("'trigger':{}") "},{" KHR("'trigger':{}") "}]");
    const char *topics[] = {"MSFT_rigid_bodies", "KHR_collision_shapes", "gone.png", "points", "morph", "triggers"};
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        assert_int_equal(warnings_with(level, topics[i]), 1);
    assert_int_equal(epi_level_about(level)->warning_count, G_N_ELEMENTS(topics));
    assert_int_equal(mesh_named(level, "A")->index_count, 36);
    assert_null(mesh_named(level, "A")->sections[0].material->image);
}

static uint64_t count_triangles(epi_document *document)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_MESHES); i++) {
        const epi_level_model *model = epi_document_model(document, i, NULL);
        require(model);
        count += model->lods[0]->index_count / 3;
    }
    return count;
}

TEST(published_files_load_with_all_their_triangles)
{
    const char *folder = shared_path("gltf");
    g_autofree char *manifest = NULL;
    require(g_file_get_contents(shared_path("gltf/MANIFEST.tsv"), &manifest, NULL, NULL));
    g_auto(GStrv) rows = g_strsplit(g_strstrip(manifest), "\n", -1);
    assert_true(g_strv_length(rows) > 100);
    for (char **row = rows + 1; *row; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        g_autofree char *path = g_build_filename(folder, cells[0], NULL);
        g_auto(scene) in = stage_level(open_level(path));
        if (count_triangles(epi_level_document(in.level)) != strtoull(cells[7], NULL, 10))
            fail_msg("%s does not have its %s triangles", path, cells[7]);
        assert_int_equal(warnings_with(in.level, "drawn plain"), 0);
        assert_true(cells[8][0] == '0' || epi_level_about(in.level)->warning_count == 1);
    }
}

// As Blender writes one: the vertices already hold the armature's transform, and the bind matrix undoes the bone's.
TEST(a_skinned_mesh_is_where_its_skin_puts_it_and_stays_there_when_imported)
{
    const float bind[16] = {2, [5] = 2, [10] = 2, [12] = -10, [15] = 1};
    g_autoptr(epi_level) plain = make_level(
        "'skins':[{'joints':[1]}],'nodes':[{'translation':[5,0,0],'scale':[0.5,0.5,0.5],'children':[1,2]},{},"
        "{'name':'Skinned','mesh':0,'skin':0,'children':[3]},{'name':'Berry','mesh':0}]");
    epi_document *document = epi_level_document(plain);
    uint32_t binds = epi_document_add_accessor(document, bind, 4, EPI_COMPONENT_FLOAT, 4);
    json_object_update_new(epi_document_edit(document, EPI_LIST_ACCESSORS, binds),
                           json_pack("{sssi}", "type", "MAT4", "count", 1));
    json_object_set_new(epi_document_edit(document, EPI_LIST_SKINS, 0), "inverseBindMatrices", json_integer(binds));
    g_autoptr(epi_document) importer = epi_document_new(NULL);
    require(epi_document_import(importer, document, EPI_NONE, NULL, NULL) != EPI_NONE);
    for (int imported = 0; imported < 2; imported++) {
        g_auto(scene) in = stage_level(reloaded(imported ? importer : document));
        epi_decor_desc skinned = decor_named(&in, "Skinned", 0), berry = decor_named(&in, "Berry", 0);
        assert_same_transform(&skinned.transform, &EPI_TRANSFORM_IDENTITY, 1e-5);
        assert_same_transform(&berry.transform, &(epi_transform){{5, 0, 0}, {0.5f, [4] = 0.5f, [8] = 0.5f}}, 1e-5);
    }
}

TEST(older_forms_of_colliders_and_joints_are_named_and_left_out)
{
    g_autoptr(epi_level) level =
        make_level("'extensions':{'KHR_collision_shapes':{'shapes':[{'type':'box'}]}},"
                   "'nodes':[{'extensions':{'OMI_physics_shape':{'shape':0}}},"
                   "{" KHR("'motion':{},'joint':{'connectedNode':0,'jointLimits':0}," SHAPE(0)) "}]");
    assert_int_equal(warnings_with(level, "KHR_collision_shapes is an older"), 1);
    assert_int_equal(warnings_with(level, "older form of KHR_physics_rigid_bodies"), 1);
    assert_int_equal(warnings_with(level, "OMI_physics_shape on a node"), 1);
    assert_true(epi_level_about(level)->body_count == 1 && epi_level_about(level)->collider_count == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_tetrahedron_before_and_after_saving),
        cmocka_unit_test(a_fan_without_indices_or_normals_faces_the_way_it_winds),
        cmocka_unit_test(materials_bring_their_images_switches_and_texture_transform),
        cmocka_unit_test(instances_are_node_times_instance_with_no_extra_copy),
        cmocka_unit_test(lights_are_markers_hidden_nodes_are_hidden_and_lods_are_kept),
        cmocka_unit_test(only_the_default_scene_is_used_and_with_none_every_root_is),
        cmocka_unit_test(a_file_saved_on_windows_reads_the_same),
        cmocka_unit_test(file_names_may_be_encoded_foreign_or_written_with_backslashes),
        cmocka_unit_test(what_is_left_out_gives_one_warning_and_the_rest_loads),
        cmocka_unit_test(published_files_load_with_all_their_triangles),
        cmocka_unit_test(a_skinned_mesh_is_where_its_skin_puts_it_and_stays_there_when_imported),
        cmocka_unit_test(older_forms_of_colliders_and_joints_are_named_and_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
