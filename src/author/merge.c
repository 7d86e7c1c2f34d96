// Makes one mesh of several nodes' meshes, and levels of detail of nodes that are named as such.
#include "author/merge.h"

#include "author/tree.h"
#include "gltf/art.h"
#include "level/level_data.h"
#include "mesh/detail/lods.h"
#include "mesh/detail/shells.h"

uint32_t epi_count_authored_levels(const epi_level *level, const epi_level_rider *rider)
{
    const json_t *item = epi_document_item(level->document, EPI_LIST_NODES, rider->node);
    return rider->model && json_array_size(json_object_get(epi_json_extension(item, "MSFT_lod"), "ids"))
               ? rider->model->lod_count
               : 1;
}

// The riders at or below `top`, which may be hidden itself, as seen from `frame`.
static epi_mesh *merge_riders(const epi_level *level, const epi_node_data *top, const epi_transform *frame,
                              uint32_t lod)
{
    g_autoptr(GPtrArray) meshes = g_ptr_array_new();
    g_autoptr(GArray) matrices = g_array_new(FALSE, FALSE, sizeof(float));
    size_t bytes = 0;
    for (uint32_t i = top->first_rider; i < top->rider_end; i++) {
        const epi_rider_data *data = epi_rider_data_at(level, i);
        const epi_level_rider *rider = &data->rider;
        if (!rider->model || (rider->hidden && !top->hidden) || rider->piece != top->piece)
            continue;
        const epi_mesh *mesh = rider->model->lods[MIN(lod, epi_count_authored_levels(level, rider) - 1)];
        for (uint32_t k = 0; k < rider->count; k++) {
            epi_transform world = epi_place_instance(&data->world, epi_rider_instance(data, k)), local;
            bytes += epi_mesh_work_bytes(mesh);
            if (bytes > 4 * EPI_MAX_MESH_BYTES || !epi_transform_relative(frame, &world, &local))
                return NULL;
            float matrix[16];
            epi_transform_to_matrix(&local, matrix);
            g_array_append_vals(matrices, matrix, 16);
            g_ptr_array_add(meshes, (void *)mesh);
        }
    }
    return meshes->len && epi_has_memory(bytes)
               ? epi_mesh_merge((const epi_mesh *const *)meshes->pdata, (float *)matrices->data, meshes->len)
               : NULL;
}

epi_mesh *epi_merge_scene(const epi_level *level, uint32_t lod)
{
    const epi_node_data scene = {.rider_end = level->info.rider_count, .piece = EPI_NONE};
    return merge_riders(level, &scene, &EPI_TRANSFORM_IDENTITY, lod);
}

// --- Levels by name ---

enum { DIGITS = 10 };

typedef struct family {
    uint32_t nodes[DIGITS]; // by the digit in their names, or EPI_NONE
} family;

// Blender tells copies apart by an ending such as ".001". Of two nodes with one name, the first counts. A node with the
// bare name stands in for a missing NAME_LOD0.
static GPtrArray *find_families(const epi_document *document)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?:(.*)[ ._-]|)LOD_?0?([0-9])(\\.[0-9]+|)$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) scene = epi_document_subtree(document, EPI_NONE);
    for (unsigned i = 0; i < scene->len; i++) {
        uint32_t node = g_array_index(scene, uint32_t, i);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern, epi_document_node_name(document, node), 0, &match))
            continue;
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_autofree char *key = g_strdup_printf("%u %s%s", epi_document_parent(document, node), parts[1], parts[3]);
        family *own = g_hash_table_lookup(by_name, key);
        if (!own) {
            own = memset(g_new(family, 1), 0xff, sizeof *own);
            g_hash_table_insert(by_name, g_steal_pointer(&key), own);
            g_ptr_array_add(families, own);
        }
        uint32_t *place = &own->nodes[parts[2][0] - '0'];
        *place = *place == EPI_NONE ? node : *place;
    }
    for (unsigned i = 0; families->len > 0 && i < scene->len; i++) {
        uint32_t node = g_array_index(scene, uint32_t, i);
        g_autofree char *key =
            g_strdup_printf("%u %s", epi_document_parent(document, node), epi_document_node_name(document, node));
        family *own = g_hash_table_lookup(by_name, key);
        if (own && own->nodes[0] == EPI_NONE && *epi_document_node_name(document, node))
            own->nodes[0] = node;
    }
    return families;
}

// In the frame of the finest. Artists often lay levels out in a row, and those are brought together.
static epi_mesh *merge_level(const epi_level *level, uint32_t node, uint32_t finest_node, const epi_mesh *finest)
{
    const epi_node_data *own = epi_node_data_at(level, node);
    epi_transform frame = epi_level_node_at(level, finest_node)->world;
    epi_mesh *mesh = merge_riders(level, own, &frame, 0);
    if (!mesh || !finest)
        return mesh;
    epi_box box = epi_mesh_bounds(mesh), wanted = epi_mesh_bounds(finest);
    if (vec_distance(box_center(&box), box_center(&wanted)) < epi_mesh_diameter(finest) / 4)
        return mesh;
    epi_mesh_free(mesh);
    memcpy(frame.position, own->node.world.position, sizeof frame.position);
    return merge_riders(level, own, &frame, 0);
}

// Lights, colliders and other markers stay.
static void drop_meshes_below(epi_document *document, const epi_level *level, uint32_t top)
{
    g_autoptr(GArray) subtree = epi_document_subtree(document, top);
    for (unsigned i = subtree->len; i-- > 1;) {
        uint32_t node = g_array_index(subtree, uint32_t, i);
        const epi_level_rider *rider = epi_level_rider_at(level, epi_level_node_at(level, node)->rider);
        if (!rider || !rider->model)
            continue;
        epi_document_set_mesh(document, node, EPI_NONE);
        if (!json_object_get(epi_document_item(document, EPI_LIST_NODES, node), "children"))
            epi_document_delete(document, node);
    }
}

static void fold_family(epi_document *document, const epi_level *level, const family *own)
{
    g_autoptr(GPtrArray) meshes = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
    uint32_t nodes[DIGITS] = {0};
    for (const uint32_t *node = own->nodes; node != own->nodes + DIGITS; node++) {
        if (!epi_document_item(document, EPI_LIST_NODES, *node) || !epi_level_node_at(level, *node)->used)
            continue;
        nodes[meshes->len] = *node;
        epi_mesh *mesh = merge_level(level, *node, nodes[0], meshes->len ? meshes->pdata[0] : NULL);
        if (mesh)
            g_ptr_array_add(meshes, mesh);
    }
    if (meshes->len < 2)
        return;
    uint32_t count = MIN(meshes->len, EPI_MAX_LODS), indices[EPI_MAX_LODS];
    float sizes[EPI_MAX_LODS - 1];
    epi_mesh_measure_lods((const epi_mesh *const *)meshes->pdata, count, sizes);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = epi_document_add_mesh(document, meshes->pdata[i], epi_level_node_at(level, nodes[i])->name);
    for (uint32_t i = 1; i < meshes->len; i++)
        epi_document_delete(document, nodes[i]);
    drop_meshes_below(document, level, nodes[0]);
    epi_document_set_mesh(document, nodes[0], EPI_NONE); // and with it any instances, which are in the new mesh
    epi_document_set_mesh(document, nodes[0], indices[0]);
    epi_document_set_lods(document, nodes[0], indices + 1, sizes, count - 1);
}

bool epi_document_fold_levels(epi_document *document, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(document, error);
    g_autoptr(GPtrArray) families = level ? find_families(document) : NULL;
    for (unsigned i = 0; families && i < families->len; i++)
        fold_family(document, level, families->pdata[i]);
    return level != NULL;
}
