// The meshes, materials and images of a document, each decoded once and kept for its life.
#include "gltf/decode/assets.h"

#include "gltf/art.h"
#include "gltf/decode/backlog.h"
#include "gltf/document_data.h"

#include <math.h>
#include <string.h>

struct epi_assets {
    GHashTable *images, *paints, *meshes; // by glTF index
    GHashTable *material_indices, *pbr;   // by a material's address
    GHashTable *uncolored;                // a mesh to its copy with white vertices
    GHashTable *variants;                 // by a mesh's address and an attribute
    GHashTable *models;                   // by their recipes
    GArray *backlog;                      // of those models
    GHashTable *geometry;
    GPtrArray *kept_meshes, *kept_memory;
};

epi_assets *epi_assets_new(void)
{
    epi_assets *assets = g_new(epi_assets, 1);
    GDestroyNotify unref = (GDestroyNotify)g_bytes_unref;
    *assets = (epi_assets){
        .images = g_hash_table_new(NULL, NULL),
        .paints = g_hash_table_new(NULL, NULL),
        .meshes = g_hash_table_new(NULL, NULL),
        .pbr = g_hash_table_new(NULL, NULL),
        .uncolored = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)epi_mesh_free),
        .variants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)epi_mesh_free),
        .material_indices = g_hash_table_new(NULL, NULL),
        .models = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, unref, (GDestroyNotify)epi_model_free),
        .backlog = g_array_new(FALSE, FALSE, sizeof(epi_backlog_entry)),
        .geometry = g_hash_table_new(g_bytes_hash, g_bytes_equal),
        .kept_meshes = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free),
        .kept_memory = g_ptr_array_new_with_free_func(g_free)};
    return assets;
}

void epi_assets_free(epi_assets *assets)
{
    GHashTable *tables[] = {assets->images,    assets->paints,           assets->meshes,
                            assets->models,    assets->material_indices, assets->pbr,
                            assets->uncolored, assets->geometry,         assets->variants};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_array_unref(assets->backlog);
    g_ptr_array_unref(assets->kept_meshes);
    g_ptr_array_unref(assets->kept_memory);
    g_free(assets);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): GLib's tables hold numbers as pointers
#define KEY(index) GUINT_TO_POINTER(index)

void epi_assets_forget(epi_assets *assets, epi_list list, uint32_t index, bool altered)
{
    if (list == EPI_LIST_MESHES) {
        g_hash_table_remove(assets->meshes, KEY(index));
    } else if (altered && list >= EPI_LIST_MATERIALS && list <= EPI_LIST_BUFFERS) {
        GHashTable *tables[] = {assets->images, assets->paints, assets->meshes};
        for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
            g_hash_table_remove_all(tables[i]);
    } else if (list == EPI_LIST_MATERIALS || list == EPI_LIST_IMAGES) {
        g_hash_table_remove(list == EPI_LIST_IMAGES ? assets->images : assets->paints, KEY(index));
    }
}

GHashTable *epi_assets_geometry(const epi_assets *assets)
{
    return assets->geometry;
}

static void *keep(epi_assets *assets, const void *value, size_t size)
{
    void *copy = g_memdup2(value, size);
    g_ptr_array_add(assets->kept_memory, copy);
    return copy;
}

// What is decoded once warns once, so its warnings belong to the document and not to one level.
static epi_reader decoder_at(const epi_reader *reader, epi_list list, uint32_t index)
{
    epi_reader result = epi_reader_at(reader, list, index);
    result.warnings = &reader->document->warnings;
    return result;
}

const epi_image *epi_asset_image(const epi_reader *reader, uint32_t index)
{
    epi_assets *assets = reader->document->assets;
    epi_image *image = g_hash_table_lookup(assets->images, KEY(index));
    if (!image) {
        epi_reader at = decoder_at(reader, EPI_LIST_IMAGES, index);
        image = keep(assets, &(epi_image){0}, sizeof *image);
        if (epi_decode_image(&at, image))
            g_ptr_array_add(assets->kept_memory, image->rgba);
        g_hash_table_insert(assets->images, KEY(index), image);
    }
    return image->rgba ? image : NULL;
}

const epi_paint *epi_asset_paint(const epi_reader *reader, uint32_t index)
{
    epi_assets *assets = reader->document->assets;
    epi_paint *paint = g_hash_table_lookup(assets->paints, KEY(index)), decoded;
    if (paint)
        return paint;
    epi_reader at = decoder_at(reader, EPI_LIST_MATERIALS, index);
    if (!epi_decode_paint(&at, &decoded))
        return NULL;
    paint = keep(assets, &decoded, sizeof decoded);
    g_hash_table_insert(assets->paints, KEY(index), paint);
    g_hash_table_insert(assets->material_indices, &paint->material, KEY(index));
    if (paint->pbr.size)
        g_hash_table_insert(assets->pbr, &paint->material, &paint->pbr);
    return paint;
}

uint32_t epi_assets_find_material(const epi_assets *assets, const epi_material *material)
{
    void *index = g_hash_table_lookup(assets->material_indices, material);
    const epi_paint *paint = g_hash_table_lookup(assets->paints, index);
    return paint && &paint->material == material ? GPOINTER_TO_UINT(index) : EPI_NONE;
}

const epi_mesh *epi_asset_mesh(const epi_reader *reader, uint32_t index)
{
    epi_assets *assets = reader->document->assets;
    epi_mesh *mesh = g_hash_table_lookup(assets->meshes, KEY(index));
    if (mesh || !epi_reader_ok(reader))
        return mesh;
    epi_reader at = decoder_at(reader, EPI_LIST_MESHES, index);
    mesh = epi_decode_mesh(&at, NULL);
    if (mesh) {
        g_ptr_array_add(assets->kept_meshes, mesh);
        g_hash_table_insert(assets->meshes, KEY(index), mesh);
    }
    return mesh;
}

const epi_mesh *epi_asset_mesh_with(const epi_reader *reader, uint32_t index, const char *attribute)
{
    const epi_mesh *usual = epi_asset_mesh(reader, index);
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)usual, attribute);
    epi_mesh *mesh = g_hash_table_lookup(reader->document->assets->variants, key);
    epi_reader at = epi_reader_at(reader, EPI_LIST_MESHES, index);
    at.warnings = NULL;
    if (usual && !mesh && (mesh = epi_decode_mesh(&at, attribute)))
        g_hash_table_insert(reader->document->assets->variants, g_steal_pointer(&key), mesh);
    return mesh;
}

// --- Models ---

// All that decides a model, with no padding left unset, since its bytes are its key.
typedef struct recipe {
    epi_level_model levels; // those that the file gives
    epi_lod_mode lod_mode;
} recipe;

static const epi_mesh *recolor(epi_assets *assets, const epi_mesh *mesh, epi_model_options options)
{
    if (!mesh || !options.ignores_vertex_colors)
        return mesh;
    epi_mesh *copy = g_hash_table_lookup(assets->uncolored, mesh);
    if (!copy) {
        g_hash_table_insert(assets->uncolored, (void *)mesh, copy = epi_mesh_copy(mesh));
        for (uint32_t i = 0; i < copy->vertex_count; i++)
            memcpy(copy->vertices[i].color, (float[]){1, 1, 1, 1}, sizeof copy->vertices[i].color);
    }
    return copy;
}

// MSFT_screencoverage is a fraction of the screen's area, and a kind's sizes are fractions of its height.
static float lod_size(const json_t *coverage, float previous)
{
    double size = sqrt(json_number_value(coverage));
    return size > 1e-6 && size < previous * 0.99 ? (float)size : fminf(previous / 2, 0.25f);
}

static void add_authored_levels(const epi_reader *node, const json_t *ids, epi_model_options options,
                                epi_level_model *model)
{
    const json_t *coverages = json_object_get(json_object_get(node->item, "extras"), "MSFT_screencoverage");
    for (size_t i = 0; i < MIN(json_array_size(ids), EPI_MAX_LODS - 1); i++) {
        epi_reader coarser = epi_reader_at(node, EPI_LIST_NODES, epi_json_whole(json_array_get(ids, i)));
        uint32_t index = epi_field_index(&coarser, coarser.item, "mesh", EPI_LIST_MESHES);
        const epi_mesh *lod = index == EPI_NONE ? NULL : epi_asset_mesh(node, index);
        if (!lod || lod->index_count == 0)
            break;
        model->lod_sizes[i] = lod_size(json_array_get(coverages, i), i ? model->lod_sizes[i - 1] : 100);
        model->lods[model->lod_count++] = recolor(node->document->assets, lod, options);
    }
}

const epi_level_model *epi_asset_model(const epi_reader *node, uint32_t mesh, epi_model_options options)
{
    epi_assets *assets = node->document->assets;
    const epi_level_desc *wishes = &node->document->options;
    const json_t *ids = epi_field_array(node, epi_json_extension(node->item, "MSFT_lod"), "ids");
    recipe wanted;
    memset(&wanted, 0, sizeof wanted);
    wanted.levels.mesh = mesh;
    wanted.levels.lods[wanted.levels.lod_count++] = recolor(assets, epi_asset_mesh(node, mesh), options);
    wanted.lod_mode = wishes->make_lods && json_array_size(ids) == 0 ? options.lod_mode : EPI_LOD_NONE;
    if (options.lod_mode != EPI_LOD_NONE)
        add_authored_levels(node, ids, options, &wanted.levels);
    if (!epi_reader_ok(node) || !wanted.levels.lods[0])
        return NULL;
    g_autoptr(GBytes) key = g_bytes_new(&wanted, sizeof wanted);
    epi_model *model = g_hash_table_lookup(assets->models, key);
    if (!model) {
        model = epi_model_new(&wanted.levels, assets->pbr, wishes->make_lods || wishes->load_images);
        if (wanted.lod_mode != EPI_LOD_NONE)
            g_array_append_vals(assets->backlog, &(epi_backlog_entry){model, wanted.lod_mode}, 1);
        g_hash_table_insert(assets->models, g_bytes_ref(key), model);
    }
    return &model->shown;
}

void epi_assets_finish_models(epi_assets *assets)
{
    epi_clear_backlog(assets->backlog);
}

epi_model *epi_assets_plain_model(const epi_assets *assets, const epi_mesh *mesh)
{
    return epi_model_new(&(epi_level_model){.mesh = EPI_NONE, .lod_count = 1, .lods = {mesh}}, assets->pbr, false);
}

const epi_level_model *epi_document_model(epi_document *document, uint32_t mesh, epi_error *error)
{
    epi_outcome outcome = {.error = error};
    epi_reader reader = epi_reader_of(document, &outcome);
    if (!epi_document_item(document, EPI_LIST_MESHES, mesh)) {
        epi_reader_fail(&reader, "it has no mesh %u", mesh);
        return NULL;
    }
    const epi_level_model *model = epi_asset_model(&reader, mesh, (epi_model_options){0});
    epi_assets_finish_models(document->assets);
    return model;
}

const epi_mesh *epi_document_mesh(epi_document *document, uint32_t mesh, epi_error *error)
{
    epi_outcome outcome = {.error = error};
    epi_reader reader = epi_reader_of(document, &outcome);
    if (epi_document_item(document, EPI_LIST_MESHES, mesh))
        return epi_asset_mesh(&reader, mesh);
    epi_reader_fail(&reader, "it has no mesh %u", mesh);
    return NULL;
}

bool epi_mesh_is_quantized(const epi_document *document, uint32_t mesh)
{
    const json_t *primitives = json_object_get(epi_document_item(document, EPI_LIST_MESHES, mesh), "primitives");
    const json_t *index = json_object_get(json_object_get(json_array_get(primitives, 0), "attributes"), "POSITION");
    const json_t *accessor = epi_document_item(document, EPI_LIST_ACCESSORS, epi_json_whole(index));
    return accessor && epi_json_whole(json_object_get(accessor, "componentType")) != EPI_COMPONENT_FLOAT;
}
