// Small levels for tests, written as JSON with ' for ".
#include "level/fixture.h"

#include "author/save.h"
#include "level/level.h"

char *level_text(const char *members)
{
    struct {
        float corners[8][3];
        uint8_t indices[36];
    } cube = {.indices = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                          2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5}};
    for (int i = 0; i < 24; i++)
        cube.corners[i / 3][i % 3] = (i / 3 >> i % 3 & 1) ? 0.5f : -0.5f;
    g_autofree char *data = g_base64_encode((const uint8_t *)&cube, sizeof cube);
    char *text = g_strdup_printf( // of two members with one name, the later counts
        "{'asset':{'version':'2.0'},'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':8,'type':'VEC3'},"
        "{'bufferView':1,'componentType':5121,'count':36,'type':'SCALAR'}],"
        "'bufferViews':[{'buffer':0,'byteLength':96},{'buffer':0,'byteOffset':96,'byteLength':36}],"
        "'buffers':[{'byteLength':132,'uri':'data:application/octet-stream;base64,%s'}],%s}",
        data, members);
    return g_strdelimit(text, "'", '"');
}

epi_level *try_level(const char *members, epi_error *error)
{
    g_autofree char *text = level_text(members);
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.name = "test.gltf";
    return epi_load_level_memory(text, strlen(text), &desc, error);
}

static void *succeeded(void *result, const epi_error *error)
{
    if (!result) {
        fail_msg("%s", error->message);
        abort();
    }
    return result;
}

epi_level *make_level(const char *members)
{
    epi_error error;
    return succeeded(try_level(members, &error), &error);
}

epi_level *open_level(const char *path)
{
    epi_error error;
    return succeeded(epi_load_level(path, NULL, &error), &error);
}

epi_level *level_of(epi_document *document)
{
    epi_error error;
    return succeeded(epi_document_level(document, &error), &error);
}

epi_level *reloaded(const epi_document *document)
{
    epi_error error;
    g_autoptr(GBytes) bytes = succeeded(epi_document_encode(document, true, &error), &error);
    g_autoptr(epi_document) again = succeeded(epi_document_parse(bytes, NULL, &error), &error);
    return level_of(again);
}

json_t *saved_json(const epi_document *document)
{
    epi_error error;
    g_autoptr(GBytes) bytes = succeeded(epi_document_encode(document, false, &error), &error);
    return json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
}

json_t *json_at(const json_t *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    json_t *at = (json_t *)root;
    for (char **step = steps; *step; step++)
        at = json_is_array(at) ? json_array_get(at, strtoul(*step, NULL, 10)) : json_object_get(at, *step);
    return at;
}

uint32_t node_named(const epi_level *level, const char *name)
{
    for (uint32_t i = 0; i < epi_level_about(level)->node_count; i++)
        if (strcmp(epi_level_node_at(level, i)->name, name) == 0)
            return i;
    fail_msg("there is no node \"%s\"", name);
    abort();
}

const epi_level_body *body_named(const epi_level *level, const char *name)
{
    const epi_level_body *body = epi_level_body_at(level, epi_level_node_at(level, node_named(level, name))->body);
    require(body && body->node == node_named(level, name));
    return body;
}

const epi_level_rider *rider_named(const epi_level *level, const char *name)
{
    const epi_level_rider *rider = epi_level_rider_at(level, epi_level_node_at(level, node_named(level, name))->rider);
    require(rider);
    return rider;
}

unsigned warnings_with(const epi_level *level, const char *text)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < epi_level_about(level)->warning_count; i++)
        count += strstr(epi_level_warning_at(level, i)->message, text) != NULL;
    return count;
}

scene stage_level(epi_level *level)
{
    scene result = {.level = level};
    require(epi_create_world(NULL, &result.world) == EPI_OK);
    epi_error error;
    result.stage = succeeded(epi_create_stage(level, result.world, &error), &error);
    return result;
}

void clear_scene(scene *cleared)
{
    epi_destroy_stage(cleared->stage);
    epi_destroy_world(cleared->world);
    epi_destroy_level(cleared->level);
}

epi_decor_desc decor_of(const scene *in, uint32_t rider, uint32_t instance)
{
    epi_decor id = epi_stage_decor(in->stage, rider, instance);
    epi_decor_desc desc;
    require(epi_read_decor(in->world, &id, 1, EPI_SPACE_WORLD, &desc, sizeof desc) == EPI_OK);
    return desc;
}

epi_decor_desc decor_named(const scene *in, const char *name, uint32_t instance)
{
    const epi_level_node *node = epi_level_node_at(in->level, node_named(in->level, name));
    const epi_level_body *body = epi_level_body_at(in->level, node->body);
    bool is_carried = body && body->node == node_named(in->level, name) && body->rider != EPI_NONE;
    return decor_of(in, is_carried ? body->rider : node->rider, instance);
}

uint32_t carrier_node(const scene *in, const epi_decor_desc *decor)
{
    epi_body_state state;
    return epi_read_body(in->world, decor->body, &state, sizeof state) == EPI_OK ? (uint32_t)state.user : EPI_NONE;
}

const char *carrier_name(const scene *in, const char *name, uint32_t instance)
{
    epi_decor_desc decor = decor_named(in, name, instance);
    uint32_t node = carrier_node(in, &decor);
    return node == EPI_NONE ? "static" : epi_level_node_at(in->level, node)->name;
}

void assert_same_transform(const epi_transform *actual, const epi_transform *expected, double tolerance)
{
    for (int i = 0; i < 3; i++)
        assert_near(actual->position[i], expected->position[i], tolerance * fmax(1, fabs(expected->position[i])));
    for (int i = 0; i < 9; i++)
        assert_near(actual->basis[i], expected->basis[i], tolerance * fmax(1, fabsf(expected->basis[i])));
}
