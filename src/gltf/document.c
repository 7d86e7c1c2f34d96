// A document's life, and reading its tree.
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"
#include "gltf/limit.h"

const epi_list_info epi_lists[EPI_LIST_COUNT] = {
    [EPI_LIST_SCENES] = {"scenes", "scene", NULL},
    [EPI_LIST_NODES] = {"nodes", "node", NULL},
    [EPI_LIST_MESHES] = {"meshes", "mesh", NULL},
    [EPI_LIST_MATERIALS] = {"materials", "material", NULL},
    [EPI_LIST_TEXTURES] = {"textures", "texture", NULL},
    [EPI_LIST_IMAGES] = {"images", "image", NULL},
    [EPI_LIST_SAMPLERS] = {"samplers", "sampler", NULL},
    [EPI_LIST_CAMERAS] = {"cameras", "camera", NULL},
    [EPI_LIST_SKINS] = {"skins", "skin", NULL},
    [EPI_LIST_ANIMATIONS] = {"animations", "animation", NULL},
    [EPI_LIST_ACCESSORS] = {"accessors", "accessor", NULL},
    [EPI_LIST_VIEWS] = {"bufferViews", "bufferView", NULL},
    [EPI_LIST_BUFFERS] = {"buffers", "buffer", NULL},
    [EPI_LIST_REQUIRED] = {"extensionsRequired", "required extension", NULL},
    [EPI_LIST_LIGHTS] = {"lights", "light", "KHR_lights_punctual"},
    [EPI_LIST_SHAPES] = {"shapes", "shape", "KHR_implicit_shapes"},
    [EPI_LIST_PHYSICS_MATERIALS] = {"physicsMaterials", "physics material", EPI_PHYSICS},
    [EPI_LIST_FILTERS] = {"collisionFilters", "collision filter", EPI_PHYSICS},
    [EPI_LIST_JOINTS] = {"physicsJoints", "joint", EPI_PHYSICS},
    [EPI_LIST_OMI_SHAPES] = {"shapes", "OMI shape", "OMI_physics_shape"},
    [EPI_LIST_OMI_MATERIALS] = {"physicsMaterials", "OMI physics material", EPI_OMI_BODY},
    [EPI_LIST_OMI_FILTERS] = {"collisionFilters", "OMI collision filter", EPI_OMI_BODY},
    [EPI_LIST_OMI_JOINTS] = {"physicsJoints", "OMI joint", EPI_OMI_JOINT},
};

void epi_slot_clear(void *slot)
{
    epi_slot *cleared = slot;
    g_bytes_unref(cleared->bytes);
    epi_instance_set_release(cleared->instances);
}

static epi_level_desc options_or_defaults(const epi_level_desc *desc)
{
    return desc ? *desc : EPI_LEVEL_DEFAULTS;
}

static json_t *find_list(const json_t *root, epi_list list)
{
    const epi_list_info *info = &epi_lists[list];
    return json_object_get(info->extension ? epi_json_extension(root, info->extension) : root, info->key);
}

// Takes the root, whose lists must be arrays.
static epi_document *wrap(json_t *root, const char *name, const epi_level_desc *desc)
{
    epi_document *document = g_atomic_rc_box_new0(epi_document);
    document->name = g_strdup(name);
    document->options = options_or_defaults(desc);
    document->options.name = document->options.folder = NULL;
    document->root = root;
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        json_t *items = find_list(root, list);
        document->lists[list] = items ? json_incref(items) : json_array();
        if (!items && !epi_lists[list].extension)
            json_object_set(root, epi_lists[list].key, document->lists[list]);
        uint32_t count = epi_document_count(document, list);
        document->slots[list] = g_array_sized_new(FALSE, FALSE, sizeof(epi_slot), count);
        g_array_set_clear_func(document->slots[list], epi_slot_clear);
        for (uint32_t i = 0; i < count; i++)
            g_array_append_vals(document->slots[list], &EPI_EMPTY_SLOT, 1);
    }
    document->files = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    epi_warnings_init(&document->warnings);
    document->assets = epi_assets_new();
    return document;
}

static void clear_document(void *memory)
{
    epi_document *document = memory;
    epi_change_free(epi_document_end_change(document));
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        json_decref(document->lists[list]);
        g_array_unref(document->slots[list]);
        g_clear_pointer(&document->pinned[list], g_byte_array_unref);
    }
    g_clear_pointer(&document->interned, g_hash_table_unref);
    g_clear_pointer(&document->concealed, g_hash_table_unref);
    epi_assets_free(document->assets);
    epi_warnings_clear(&document->warnings);
    g_ptr_array_unref(document->files);
    json_decref(document->root);
    g_free(document->name);
}

epi_document *epi_document_ref(epi_document *document)
{
    return g_atomic_rc_box_acquire(document);
}

void epi_document_unref(epi_document *document)
{
    if (document)
        g_atomic_rc_box_release_full(document, clear_document);
}

epi_document *epi_document_new(const epi_level_desc *desc)
{
    const char *name = options_or_defaults(desc).name;
    json_t *root = json_pack("{s{ssss}sis[{}]}", "asset", "version", "2.0", "generator", "Epiphyte " EPI_VERSION,
                             "scene", 0, "scenes");
    return wrap(root, name ? name : "untitled", desc);
}

void epi_document_conceal(epi_document *document, GHashTable *nodes)
{
    if (!nodes && !document->concealed)
        return;
    g_clear_pointer(&document->concealed, g_hash_table_unref);
    document->concealed = nodes;
    document->derived = NULL;
}

bool epi_document_is_concealed(const epi_document *document, uint32_t node)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's tables hold numbers as pointers
    return document->concealed && g_hash_table_contains(document->concealed, GUINT_TO_POINTER(node));
}

epi_slot epi_slot_copy(const epi_slot *slot)
{
    return (epi_slot){slot->bytes ? g_bytes_ref(slot->bytes) : NULL, epi_instance_set_copy(slot->instances),
                      slot->parent};
}

void epi_attach_lists(epi_document *document)
{
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++)
        if (epi_lists[list].extension && epi_document_count(document, list) > 0)
            json_object_set(epi_json_open_extension(document->root, epi_lists[list].extension), epi_lists[list].key,
                            document->lists[list]);
}

epi_document *epi_document_copy(const epi_document *document)
{
    json_t *root = json_deep_copy(document->root);
    if (!root)
        return NULL;
    epi_document *copy = wrap(root, document->name, &document->options);
    copy->has_unknown_extension = document->has_unknown_extension;
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        const GByteArray *pinned = document->pinned[list];
        if (pinned)
            copy->pinned[list] = g_byte_array_append(g_byte_array_new(), pinned->data, pinned->len);
        for (uint32_t i = epi_document_count(copy, list); i < epi_document_count(document, list); i++)
            json_array_append_new(copy->lists[list], json_deep_copy(json_array_get(document->lists[list], i)));
        g_array_set_size(copy->slots[list], document->slots[list]->len);
        for (uint32_t i = 0; i < copy->slots[list]->len; i++)
            *epi_document_slot(copy, list, i) = epi_slot_copy(epi_document_slot(document, list, i));
    }
    return copy;
}

static bool check_lists(const json_t *root, const char *name, epi_error *error)
{
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        const json_t *items = find_list(root, list);
        bool of_names = list == EPI_LIST_REQUIRED;
        if (items && !json_is_array(items))
            return EPI_FAIL(error, "%s: %s is %s; it must be an array", name, epi_lists[list].key,
                            epi_excerpt_of(items).text);
        if (list == EPI_LIST_NODES && !epi_check_node_count(json_array_size(items), name, error))
            return false;
        for (size_t i = 0; i < json_array_size(items); i++) {
            const json_t *item = json_array_get(items, i);
            if (of_names ? !json_is_string(item) : !json_is_object(item))
                return EPI_FAIL(error, "%s: %s %zu is %s; it must be %s", name, epi_lists[list].noun, i,
                                epi_excerpt_of(item).text, of_names ? "a name" : "an object");
        }
    }
    return true;
}

epi_document *epi_document_parse(GBytes *bytes, const epi_level_desc *desc, epi_error *error)
{
    epi_level_desc options = options_or_defaults(desc);
    const char *name = options.name ? options.name : "level";
    g_autoptr(GBytes) binary = NULL;
    json_auto_t *root = epi_read_container(bytes, name, &binary, error);
    if (!root || !check_lists(root, name, error))
        return NULL;
    g_autoptr(epi_document) document = wrap(json_incref(root), name, &options);
    epi_outcome outcome = {.error = error};
    epi_reader reader = epi_reader_of(document, &outcome);
    bool ok = epi_check_extensions(&reader) && epi_check_references(&reader) && epi_check_hierarchy(&reader) &&
              epi_read_resources(&reader, options.folder, g_bytes_get_size(bytes), binary) &&
              epi_check_accessors(&reader) && epi_check_sizes(&reader) && epi_read_instances(&reader);
    if (ok)
        epi_shed_instances(&reader);
    return epi_reader_ok(&reader) && ok ? g_steal_pointer(&document) : NULL;
}

epi_document *epi_document_open(const char *path, const epi_level_desc *desc, epi_error *error)
{
    g_autofree char *why = NULL;
    g_autoptr(GBytes) bytes = epi_read_regular_file(path, EPI_MAX_FILE_BYTES, &why);
    if (!bytes) {
        epi_set_error(error, "%s: %s", path, why);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(path);
    epi_level_desc options = options_or_defaults(desc);
    options.name = path;
    options.folder = folder;
    return epi_document_parse(bytes, &options, error);
}

void epi_document_set_name(epi_document *document, const char *name)
{
    char *copy = g_strdup(name);
    g_free(document->name);
    document->name = copy;
    document->derived = NULL;
}

bool epi_document_is_from(const epi_document *document, const char *program)
{
    const char *generator = json_string_value(json_object_get(json_object_get(document->root, "asset"), "generator"));
    return generator && g_str_has_prefix(generator, program);
}

const char *const *epi_document_files(const epi_document *document)
{
    return (const char *const *)document->files->pdata;
}

uint32_t epi_document_count(const epi_document *document, epi_list list)
{
    return (uint32_t)json_array_size(document->lists[list]);
}

const json_t *epi_document_item(const epi_document *document, epi_list list, uint32_t index)
{
    const json_t *item = json_array_get(document->lists[list], index);
    return json_is_null(item) ? NULL : item;
}

uint32_t epi_document_scene(const epi_document *document)
{
    uint32_t count = epi_document_count(document, EPI_LIST_SCENES);
    uint32_t scene = epi_json_whole(json_object_get(document->root, "scene"));
    if (scene < count)
        return scene;
    return count ? 0 : EPI_NONE;
}
