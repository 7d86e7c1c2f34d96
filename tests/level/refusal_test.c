// Bad files are refused, with the file, the place and the cause.
#include "author/save.h"
#include "gltf/limit.h"
#include "level/fixture.h"
#include "level/level.h"

#include <sys/stat.h>
#include <unistd.h>

#define CUBE "'nodes':[{'mesh':0}],"
#define INDICES "{'bufferView':1,'componentType':5121,'count':36,'type':'SCALAR'}"
#define CORNERS "{'bufferView':0,'componentType':5126,'count':8,'type':'VEC3'}"
#define INSTANCES(attributes) "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{" attributes "}}}"
#define COLLIDER "'nodes':[{" KHR(SHAPE(0)) "}],"

static void assert_refused(const char *members, const char *message)
{
    epi_error error = {"it loaded"};
    g_autoptr(epi_level) level = try_level(members, &error);
    assert_contains(error.message, message);
    assert_true(!level && g_str_has_prefix(error.message, "test.gltf: "));
}

TEST(a_bad_hierarchy_is_refused)
{
    assert_refused("'nodes':[{'name':'A','children':[0]}]", "node 0 \"A\": it is its own child");
    assert_refused("'nodes':[{},{'children':[2]},{'children':[1,0]}]", "its own ancestor, which is a cycle");
    assert_refused("'nodes':[{'children':[2]},{'children':[2]},{}]", "node 1: its child 2 is already a child");
    assert_refused("'nodes':[{'children':[7]}]", "node 0: children[] is 7, but the file's nodes are numbered 0 to 0");
    assert_refused("'nodes':[{'mesh':-1}]", "node 0: mesh is -1");
    assert_refused("'nodes':[{'mesh':'0'}]", "node 0: mesh is \"0\"");
    assert_refused("'nodes':[null]", "node 0 is null");
    assert_refused("'scene':3,'scenes':[{}]", "scene is 3");
}

TEST(bad_numbers_are_refused)
{
    assert_refused("'nodes':[{'rotation':[0,0,0,0]}]", "node 0: rotation is zero");
    assert_refused("'nodes':[{'translation':[1e39,0,0]}]", "node 0: translation is");
    assert_refused("'nodes':[{'translation':[NaN,0,0]}]", "line 1, column");
    assert_refused("'nodes':[{'scale':[1e999,1,1]}]", "overflow");
    assert_refused("'nodes':[{'scale':[1e8,1,1],'children':[1]},{'scale':[1e8,1,1]}]", "node 1: with its parents'");
    assert_refused(CUBE "'buffers':[{'byteLength':12,'uri':'data:;base64,AADAfwAAAAAAAAAA'}],"
                        "'bufferViews':[{'buffer':0,'byteLength':12}],'accessors':["
                        "{'bufferView':0,'componentType':5126,'count':1,'type':'VEC3'},"
                        "{'componentType':5121,'count':3,'type':'SCALAR'}]",
                   "mesh 0: the POSITION of vertex 0 is NaN");
}

TEST(ranges_and_counts_that_the_file_cannot_hold_are_refused)
{
    assert_refused("'accessors':[{'bufferView':0,'componentType':5126,'count':9,'type':'VEC3'}," INDICES "]",
                   "accessor 0: its count of 9 ends at byte 108, past the 96");
    assert_refused("'accessors':[{'bufferView':0,'componentType':5126,'count':4000000000,'type':'VEC3'}," INDICES "]",
                   "accessor 0: its count of 4000000000");
    assert_refused("'bufferViews':[{'buffer':0,'byteLength':96,'byteOffset':4294967290},{}]", "bufferView 0: it ends");
    assert_refused(CUBE "'accessors':[{'bufferView':0,'componentType':5126,'count':7,'type':'VEC3'}," INDICES "]",
                   "has the index 7, but there are 7 vertices");
    assert_refused("'buffers':[{'byteLength':132,'uri':'data:;base64,AAAA'}]", "truncated at 3 bytes");
    assert_refused("'accessors':[{'componentType':5126,'count':1,'type':'VEC3','sparse':{'count':2,"
                   "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':0}}}," INDICES "]",
                   "accessor 0: sparse index 1 is 2");
    assert_refused("'nodes':[{'mesh':0," INSTANCES("'TRANSLATION':0,'_PHASE':1") "}]",
                   "8 of TRANSLATION but 36 of _PHASE; the counts must be equal");
}

TEST(impossible_physics_is_refused)
{
    assert_refused(COLLIDER SHAPES("{'type':'sphere','sphere':{'radius':-1}}"), "shape 0: radius is -1");
    assert_refused(COLLIDER SHAPES("{'type':'box','box':{'size':[1,0,1]}}"), "size must be more than 0");
    assert_refused(COLLIDER SHAPES("{'type':'torus'}"), "use sphere, capsule, cylinder, box or plane");
    assert_refused(COLLIDER SHAPES(""), "geometry.shape is 0, but the file has no shapes");
    assert_refused("'nodes':[{" KHR("'motion':{'mass':-2}") "}]", "node 0: mass is -2");
    assert_refused("'nodes':[{" KHR("'motion':{}," SHAPE(0)) "}]," SHAPES("{'type':'plane'}"), "an endless plane");
    assert_refused("'nodes':[{'mesh':0,'extras':{'epi_body':'dynamic'}," INSTANCES("'TRANSLATION':0") "}]",
                   "a body's surface cannot have instances");
    assert_refused("'extensionsRequired':['ACME_magic']", "requires the extension ACME_magic");
}

static char *repeated_nodes(unsigned count, bool nested)
{
    GString *text = g_string_new("'nodes':[");
    for (unsigned i = 1; i < count; i++)
        if (nested)
            g_string_append_printf(text, "{'mesh':0,'children':[%u]},", i);
        else
            g_string_append(text, "{},");
    return g_string_free(g_string_append(text, "{}]"), FALSE);
}

TEST(levels_past_the_limits_are_refused_and_those_at_them_load)
{
    g_autofree char *deepest = repeated_nodes(EPI_MAX_DEPTH, true);
    g_auto(scene) deep = stage_level(make_level(deepest));
    assert_int_equal(epi_list_decor(deep.world, (epi_body){0}, NULL, 0), EPI_MAX_DEPTH - 1);
    g_autofree char *too_deep = repeated_nodes(EPI_MAX_DEPTH + 1, true);
    assert_refused(too_deep, "deeper here than the limit of 10000");
    g_autofree char *too_many = repeated_nodes(5 * EPI_MAX_NODES, false);
    assert_refused(too_many, "over the limit");
    g_autofree char *one_too_many = repeated_nodes(EPI_MAX_NODES + 1, false);
    g_autofree char *never_parsed = g_strconcat("?,", one_too_many, NULL);
    assert_refused(never_parsed, "it has 1000001 nodes");
    assert_refused("'accessors':[" CORNERS "," INDICES ",{'componentType':5126,'count':2000000000,'type':'VEC3'}],"
                   "'nodes':[{'mesh':0," INSTANCES("'TRANSLATION':2") "}]",
                   "2000000000 instances, over the limit");
    assert_refused("'accessors':[" CORNERS ",{'componentType':5125,'count':900000000,'type':'SCALAR'}]",
                   "mesh 0: its counts take the decoded meshes");
    assert_refused("'images':[{'uri':'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAA6mAAAOpgCAYAAAA='}],"
                   "'textures':[{'source':0}],'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}]",
                   "image 0: it is 60000 by 60000 pixels");
}

TEST(a_file_cut_short_anywhere_is_refused)
{
    g_autoptr(epi_level) whole = open_level(source_path("tests/levels/plank.gltf"));
    for (int binary = 0; binary < 2; binary++) {
        g_autoptr(GBytes) bytes = epi_document_encode(epi_level_document(whole), binary, NULL);
        for (size_t size = 0; size < g_bytes_get_size(bytes) - 1; size += 1 + size / 40) {
            epi_error error = {""};
            assert_null(epi_load_level_memory(g_bytes_get_data(bytes, NULL), size, NULL, &error));
            assert_true(g_str_has_prefix(error.message, "level: "));
        }
    }
}

static const char *load_with_buffer(const char *uri, bool allow_outside)
{
    static epi_error error;
    g_autofree char *text =
        g_strdup_printf("{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"byteLength\":4,\"uri\":\"%s\"}]}", uri);
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.allow_outside = allow_outside;
    g_autoptr(epi_level) level = epi_load_level(scratch_file("mod/level.gltf", text), &desc, &error);
    return level ? "loaded" : error.message;
}

TEST(a_level_reads_only_regular_files_within_its_folder)
{
    const char *outside = scratch_file("module.bin", "data");
    assert_int_equal(symlink(outside, scratch_path("mod/link.bin")), 0);
    const char *escapes[] = {"../module.bin", "%2e%2e%2fmodule.bin", "..\\\\module.bin", outside, "link.bin"};
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++) {
        assert_contains(load_with_buffer(escapes[i], false), "--allow-outside");
        assert_string_equal(load_with_buffer(escapes[i], true), "loaded");
    }
    assert_int_equal(mkfifo(scratch_path("mod/pipe"), 0600), 0);
    assert_contains(load_with_buffer("pipe", true), "not a regular file");
    assert_contains(load_with_buffer(".", true), "not a regular file");
    g_autofree char *url = g_strconcat("file://", outside, NULL);
    assert_contains(load_with_buffer(url, true), "never reads a URL");
    assert_refused("'buffers':[{'byteLength':4,'uri':'module.bin'}]", "a level in memory has no folder");
    epi_error error;
    assert_null(epi_load_level(scratch_path("mod/pipe"), NULL, &error));
}

TEST(names_stay_text_in_messages)
{
    assert_refused("'nodes':[{'name':'\\u001b[2J%n\\n\\u202e','mesh':9}]", "node 0 \"\\u001B[2J%n\\n\\u202e\": mesh");
}

TEST(a_description_with_no_size_is_refused_and_a_newer_one_is_read)
{
    struct {
        epi_level_desc desc;
        double later_field;
    } newer = {EPI_LEVEL_DEFAULTS, 1};
    newer.desc.size = sizeof newer;
    newer.desc.name = "mine";
    epi_error error;
    assert_null(epi_load_level_memory("{", 1, &newer.desc, &error));
    assert_true(g_str_has_prefix(error.message, "mine"));
    newer.desc.size = 0;
    assert_null(epi_load_level(source_path("tests/levels/tree.gltf"), &newer.desc, &error));
    assert_contains(error.message, "EPI_LEVEL_DEFAULTS");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_hierarchy_is_refused),
        cmocka_unit_test(bad_numbers_are_refused),
        cmocka_unit_test(ranges_and_counts_that_the_file_cannot_hold_are_refused),
        cmocka_unit_test(impossible_physics_is_refused),
        cmocka_unit_test(levels_past_the_limits_are_refused_and_those_at_them_load),
        cmocka_unit_test(a_file_cut_short_anywhere_is_refused),
        cmocka_unit_test(a_level_reads_only_regular_files_within_its_folder),
        cmocka_unit_test(names_stay_text_in_messages),
        cmocka_unit_test(a_description_with_no_size_is_refused_and_a_newer_one_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
