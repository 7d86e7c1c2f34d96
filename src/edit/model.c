// Importing models, finding those of a level, and placing them.
#include "edit/model.h"

#include "author/import.h"
#include "author/merge.h"
#include "author/save.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/selection.h"
#include "gltf/art.h"
#include "gltf/change.h"
#include "gltf/json.h"
#include "level/keys.h"

// In a mesh's extras, so that importing a file again, in any session, shares the mesh.
#define CHECKSUM_KEY "imported_checksum"

enum { MOST_LEVEL_MODELS = 64 };

static edit_model *new_model(void)
{
    edit_model *model = g_new(edit_model, 1);
    *model = (edit_model){.upright = EPI_TRANSFORM_IDENTITY, .usual_scale = 1, .index = EPI_NONE};
    memset(model->tints, 255, sizeof model->tints);
    return model;
}

void edit_free_model(edit_model *model)
{
    g_clear_pointer(&model->source, epi_document_unref);
    g_clear_pointer(&model->merged, epi_document_unref);
    json_decref(model->extras);
    g_free(model->checksum);
    g_free(model->name);
    g_free(model);
}

static char *name_of_file(const char *path)
{
    char *name = g_filename_display_basename(path), *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

edit_model *edit_import_model(const char *path, const epi_level_desc *desc, epi_error *error)
{
    g_autoptr(edit_model) model = new_model();
    model->name = name_of_file(path);

    // Levels of detail are made once it is in the level.
    epi_level_desc reading = desc ? *desc : EPI_LEVEL_DEFAULTS;
    reading.make_lods = false;
    model->source = epi_document_open(path, &reading, error);
    if (!model->source || !epi_document_fold_levels(model->source, error))
        return NULL;

    model->merged = epi_document_new(&reading);
    uint32_t mesh = epi_document_import_mesh(model->merged, model->source, model->name, error);
    const epi_level_model *decoded = mesh == EPI_NONE ? NULL : epi_document_model(model->merged, mesh, error);
    g_autoptr(GBytes) bytes = decoded ? epi_document_encode(model->source, true, error) : NULL;
    if (!bytes)
        return NULL;
    model->mesh = decoded->lods[0];
    model->checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes);
    return g_steal_pointer(&model);
}

static const char *checksum_of(const editor *e, uint32_t mesh)
{
    const json_t *extras = json_object_get(epi_document_item(e->document, EPI_LIST_MESHES, mesh), "extras");
    return json_string_value(json_object_get(extras, CHECKSUM_KEY));
}

static int lightness(const uint8_t tint[3])
{
    return tint[0] + tint[1] + tint[2];
}

// A single node shows how its mesh stands. Instances each lean their own way, and show only its size and colour.
static void find_stance(const editor *e, const epi_level_rider *rider, edit_model *model)
{
    if (!epi_document_is_instanced(e->document, rider->node)) {
        memcpy(model->upright.basis, epi_level_node_at(e->level, rider->node)->world.basis,
               sizeof model->upright.basis);
        return;
    }
    uint32_t count, samples = MIN(rider->count, 32);
    const epi_instance *instances = epi_document_instances(e->document, rider->node, &count);
    float sum = 0;
    for (uint32_t i = 0; i < samples; i++) {
        sum += glms_vec3_norm(edit_vector_of(edit_world(e, (edit_item){rider->node, i}).basis));
        if (i == 0 || lightness(instances[i].tint) < lightness(model->tints[0]))
            memcpy(model->tints[0], instances[i].tint, sizeof model->tints[0]);
        if (i == 0 || lightness(instances[i].tint) > lightness(model->tints[1]))
            memcpy(model->tints[1], instances[i].tint, sizeof model->tints[1]);
    }
    model->usual_scale = fmaxf(roundf(sum / (float)samples * 100) / 100, 0.01f);
}

static edit_model *model_of_rider(const editor *e, const epi_level_rider *rider)
{
    edit_model *model = new_model();
    model->index = rider->model->mesh;
    model->mesh = rider->model->lods[0];
    find_stance(e, rider, model);
    model->checksum = g_strdup(checksum_of(e, model->index));
    const json_t *mesh = epi_document_item(e->document, EPI_LIST_MESHES, model->index);
    const char *name = json_string_value(json_object_get(mesh, "name"));
    model->name = g_strdup(name && *name ? name : edit_name(e, rider->node));
    model->extras =
        json_deep_copy(json_object_get(epi_document_item(e->document, EPI_LIST_NODES, rider->node), "extras"));
    json_object_del(model->extras, "epi_attach");
    return model;
}

GPtrArray *edit_level_models(const editor *e)
{
    GPtrArray *models = g_ptr_array_new_with_free_func((GDestroyNotify)edit_free_model);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int painted = 1; painted >= 0; painted--) {
        const epi_level_rider *rider;
        for (uint32_t i = 0; models->len < MOST_LEVEL_MODELS && (rider = epi_level_rider_at(e->level, i)); i++) {
            if (rider->role == EPI_ROLE_DECOR && rider->count > 0 &&
                epi_document_is_instanced(e->document, rider->node) == painted &&
                g_hash_table_add(seen, GUINT_TO_POINTER(rider->model->mesh)))
                g_ptr_array_add(models, model_of_rider(e, rider));
        }
    }
    return models;
}

uint32_t edit_find_model_mesh(const editor *e, const edit_model *model)
{
    for (uint32_t i = 0; model->source && i < epi_document_count(e->document, EPI_LIST_MESHES); i++) {
        if (g_strcmp0(checksum_of(e, i), model->checksum) == 0)
            return i;
    }
    return model->index;
}

uint32_t edit_add_model_mesh(editor *e, const edit_model *model, epi_error *error)
{
    uint32_t mesh = edit_find_model_mesh(e, model);
    if (mesh != EPI_NONE)
        return mesh;
    mesh = epi_document_import_mesh(e->document, model->source, model->name, error);
    if (mesh != EPI_NONE) {
        json_t *item = epi_document_edit(e->document, EPI_LIST_MESHES, mesh);
        if (!json_is_object(json_object_get(item, "extras")))
            json_object_set_new(item, "extras", json_object());
        json_object_set_new(json_object_get(item, "extras"), CHECKSUM_KEY, json_string(model->checksum));
    }
    return mesh;
}

bool edit_use_model(editor *e, uint32_t node, uint32_t mesh, const edit_model *model, epi_error *error)
{
    epi_document_set_mesh(e->document, node, mesh);
    edit_copy_extras(e, node, model->extras);
    for (uint32_t i = 0; i < epi_document_count(e->document, EPI_LIST_NODES); i++)
        if (epi_json_whole(json_object_get(epi_document_item(e->document, EPI_LIST_NODES, i), "mesh")) == mesh &&
            epi_document_share_lods(e->document, node, i))
            return true;
    return !model->source || epi_document_import_lods(e->document, node, model->source, error);
}

// Exporters wrap a model in nodes that hold nothing but one child. Without them, what is clicked is the whole model.
static uint32_t unwrap(editor *e, uint32_t root, epi_error *error)
{
    static const char *const contents[] = {"mesh", "camera", "extensions", "extras"};
    uint32_t node = root;
    for (;;) {
        g_autoptr(GArray) children = epi_document_children(e->document, node);
        bool is_wrapper = children->len == 1;
        for (size_t i = 0; i < G_N_ELEMENTS(contents); i++)
            is_wrapper &= !json_object_get(epi_document_item(e->document, EPI_LIST_NODES, node), contents[i]);
        if (!is_wrapper)
            break;
        node = g_array_index(children, uint32_t, 0);
    }
    if (node == root)
        return root;
    if (!epi_document_reparent(e->document, node, EPI_NONE, error))
        return EPI_NONE;
    epi_document_delete(e->document, root);
    return node;
}

epi_transform edit_model_at(const edit_model *model, vec point, float scale)
{
    epi_transform frame = {{point.x, point.y, point.z}, {scale, 0, 0, 0, scale, 0, 0, 0, scale}};
    return epi_transform_multiply(&frame, &model->upright);
}

static uint32_t add_model(editor *e, const edit_model *model, epi_transform world, epi_error *error)
{
    uint32_t node;
    if (model->source) {
        node = epi_document_import(e->document, model->source, EPI_NONE, NULL, error);
    } else {
        node = epi_document_add_node(e->document, EPI_NONE, NULL);
        if (!edit_use_model(e, node, model->index, model, error))
            return EPI_NONE;
        const uint8_t *tint = model->tints[1];
        if (lightness(tint) < 3 * 255)
            epi_document_set_vector(e->document, node, EPI_KEY_TINT,
                                    (const float[]){(float)tint[0] / 255, (float)tint[1] / 255, (float)tint[2] / 255});
    }
    if (node == EPI_NONE || !epi_document_set_world(e->document, node, &world, error))
        return EPI_NONE;
    return unwrap(e, node, error);
}

bool edit_place(editor *e, const edit_model *model, vec point, float scale, epi_error *error)
{
    g_autoptr(GHashTable) used = edit_used_names(e);
    edit_begin(e, "Place");
    uint32_t node = add_model(e, model, edit_model_at(model, point, scale), error);
    if (node != EPI_NONE) {
        epi_document_rename(e->document, node, model->name);
        edit_name_all_apart(e, used, node);
        edit_select_node(e, node);
    }
    return edit_finish(e, node != EPI_NONE, error);
}
