// Makes prefabs, and places and unpacks their copies.
#include "author/prefab.h"

#include "author/import.h"
#include "author/merge.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "gltf/json.h"
#include "level/keys.h"
#include "level/prefabs.h"

static const char *copied_name(const epi_document *document, uint32_t node)
{
    epi_key_value key;
    return epi_document_key(document, node, EPI_KEY_COPY, &key, NULL) && key.given ? key.name : NULL;
}

static bool is_prefab(const epi_document *document, uint32_t node)
{
    epi_key_value key;
    return epi_document_item(document, EPI_LIST_NODES, node) &&
           epi_document_key(document, node, EPI_KEY_PREFAB, &key, NULL) && key.number != 0 &&
           !copied_name(document, node);
}

static bool is_same_name(const char *a, const char *b)
{
    g_autofree char *first = epi_fold_prefab_name(a), *second = epi_fold_prefab_name(b);
    return g_str_equal(first, second);
}

static uint32_t find_prefab(const epi_document *document, const char *name)
{
    for (uint32_t node = 0; node < epi_document_count(document, EPI_LIST_NODES); node++)
        if (is_prefab(document, node) && is_same_name(epi_document_node_name(document, node), name))
            return node;
    return EPI_NONE;
}

bool epi_document_make_prefab(epi_document *document, uint32_t node, epi_error *error)
{
    const char *own = epi_document_node_name(document, node);
    g_autofree char *stem = g_strdup(*own ? own : "Prefab"), *name = g_strdup(stem);
    for (unsigned number = 2; find_prefab(document, name) != EPI_NONE; number++) {
        g_free(name);
        name = g_strdup_printf("%s %u", stem, number);
    }
    if (epi_document_link_parent(document, node) != EPI_NONE && !epi_document_reparent(document, node, EPI_NONE, error))
        return false;
    epi_document_rename(document, node, name);
    epi_document_set_number(document, node, EPI_KEY_PREFAB, 1);
    epi_document_set_visible(document, node, false);
    return true;
}

// But for the numbers of their nodes, and for their top nodes, which differ in being placed and marked.
static bool are_alike(const epi_document *document, uint32_t one, uint32_t other)
{
    g_autoptr(GArray) first = epi_document_subtree(document, one);
    g_autoptr(GArray) second = epi_document_subtree(document, other);
    bool alike =
        first->len == second->len && !json_object_get(epi_document_item(document, EPI_LIST_NODES, one), "mesh");
    for (guint i = 1; alike && i < first->len; i++) {
        json_auto_t *a =
            json_copy((json_t *)epi_document_item(document, EPI_LIST_NODES, g_array_index(first, uint32_t, i)));
        json_auto_t *b =
            json_copy((json_t *)epi_document_item(document, EPI_LIST_NODES, g_array_index(second, uint32_t, i)));
        alike = json_array_size(json_object_get(a, "children")) == json_array_size(json_object_get(b, "children"));
        json_object_del(a, "children");
        json_object_del(b, "children");
        alike = alike && json_equal(a, b);
    }
    return alike;
}

uint32_t epi_document_import_prefab(epi_document *document, epi_document *other, const char *name, epi_error *error)
{
    const uint32_t known = find_prefab(document, name);
    const uint32_t node = epi_document_import(document, other, EPI_NONE, name, error);
    if (node != EPI_NONE && known != EPI_NONE && are_alike(document, known, node)) {
        epi_document_delete(document, node);
        return known;
    }
    return node != EPI_NONE && epi_document_make_prefab(document, node, error) ? node : EPI_NONE;
}

// --- Pictures ---

// The primitives of all that it draws, if none of it is moved or instanced, so that nothing is stored twice.
static json_t *share_primitives(const epi_level *prefab)
{
    json_auto_t *primitives = json_array();
    for (uint32_t i = 0; i < prefab->info.rider_count; i++) {
        const epi_rider_data *data = epi_rider_data_at(prefab, i);
        if (!data->rider.model || data->rider.hidden || data->rider.piece != EPI_NONE)
            continue;
        const json_t *mesh = epi_document_item(prefab->document, EPI_LIST_MESHES, data->rider.model->mesh);
        const json_t *own = json_object_get(mesh, "primitives");
        if (data->instances || json_object_get(json_array_get(own, 0), "targets") ||
            !epi_transform_near(&data->world, &EPI_TRANSFORM_IDENTITY))
            return NULL;
        json_auto_t *copy = json_deep_copy(own);
        json_array_extend(primitives, copy);
    }
    return json_array_size(primitives) > 0 ? json_incref(primitives) : NULL;
}

// A prefab that draws nothing has a picture of one speck, since instances need a mesh.
static uint32_t add_picture(epi_document *document, uint32_t prefab, epi_error *error)
{
    g_autoptr(epi_level) level =
        epi_make_level(document, &(epi_extract){prefab, .transform = EPI_TRANSFORM_IDENTITY}, error);
    if (!level)
        return EPI_NONE;
    const char *name = epi_level_node_at(level, prefab)->name;
    json_t *primitives = share_primitives(level);
    if (primitives)
        return epi_document_intern(document, EPI_LIST_MESHES,
                                   json_pack("{ssso}", "name", name, "primitives", primitives), NULL);
    g_autoptr(epi_mesh) whole = epi_merge_scene(level, 0);
    if (!whole)
        whole = epi_mesh_from_triangles((float[9]){[3] = 1e-4f, [7] = 1e-4f}, (uint32_t[]){0, 1, 2}, 1, NULL);
    return epi_document_add_mesh(document, whole, name);
}

static void show_as(epi_document *document, uint32_t node, const char *name, uint32_t picture)
{
    g_autofree char *own = g_strdup(name);
    epi_document_set_key(document, node, EPI_KEY_COPY, &(epi_key_value){.given = true, .name = own});
    epi_document_set_mesh(document, node, picture);
}

// Of the first other copy that has one.
static uint32_t find_picture(const epi_document *document, const char *name, uint32_t but)
{
    for (uint32_t node = 0; node < epi_document_count(document, EPI_LIST_NODES); node++) {
        const json_t *item = epi_document_item(document, EPI_LIST_NODES, node);
        if (node != but && epi_document_is_instanced(document, node) &&
            g_strcmp0(copied_name(document, node), name) == 0)
            return epi_json_whole(json_object_get(item, "mesh"));
    }
    return EPI_NONE;
}

bool epi_document_set_copy(epi_document *document, uint32_t node, uint32_t prefab, epi_error *error)
{
    uint32_t picture = find_picture(document, epi_document_node_name(document, prefab), node);
    if (picture == EPI_NONE)
        picture = add_picture(document, prefab, error);
    if (picture != EPI_NONE)
        show_as(document, node, epi_document_node_name(document, prefab), picture);
    return picture != EPI_NONE;
}

bool epi_document_replace_prefab(epi_document *document, uint32_t prefab, uint32_t node, epi_error *error)
{
    g_autofree char *name = g_strdup(epi_document_node_name(document, prefab));
    epi_document_delete(document, prefab);
    epi_document_rename(document, node, name);
    const uint32_t picture =
        epi_document_make_prefab(document, node, error) ? add_picture(document, node, error) : EPI_NONE;
    for (uint32_t i = 0; picture != EPI_NONE && i < epi_document_count(document, EPI_LIST_NODES); i++) {
        const char *copied = epi_document_item(document, EPI_LIST_NODES, i) ? copied_name(document, i) : NULL;
        if (copied && is_same_name(copied, name))
            show_as(document, i, epi_document_node_name(document, node), picture);
    }
    return picture != EPI_NONE;
}

// --- Unpacking ---

static void give_look(const epi_level *prefab, uint32_t pattern, uint32_t node, const epi_copy_look *look)
{
    const uint32_t index = epi_level_node_at(prefab, pattern)->rider;
    const epi_rider_data *data = index == EPI_NONE ? NULL : epi_rider_data_at(prefab, index);
    if (!data || !data->rider.model)
        return;
    epi_decor_desc desc;
    epi_describe_look(data, NULL, &desc);
    epi_vary_look(look, &desc);
    epi_document_set_tint(prefab->document, node, desc.tint);
    if (!data->instances && data->rider.kind->sway > 0)
        epi_document_set_number(prefab->document, node, EPI_KEY_PHASE, desc.phase);
}

// A mark within a prefab meant nothing there, and would outside it.
static void unmark(epi_document *document, uint32_t node)
{
    if (is_prefab(document, node))
        epi_document_set_key(document, node, EPI_KEY_PREFAB, NULL);
    if (is_prefab(document, node)) // by its mesh's keys
        epi_document_set_number(document, node, EPI_KEY_PREFAB, 0);
}

// What a game has noted on the copy's node.
static void take_foreign_extras(epi_document *document, uint32_t from, uint32_t to)
{
    json_t *extras = json_object_get(epi_document_item(document, EPI_LIST_NODES, from), "extras"), *value;
    const char *name;
    json_object_foreach(extras, name, value)
    {
        if (epi_is_foreign_key(name))
            json_object_set_new(epi_json_open(epi_document_edit(document, EPI_LIST_NODES, to), "extras"), name,
                                json_deep_copy(value));
    }
}

uint32_t epi_document_unpack_copy(const epi_level *level, uint32_t copy, uint32_t parent, epi_error *error)
{
    epi_document *document = level->document;
    const epi_prefab *prefab = epi_prefab_of_copy(level, copy);
    const epi_transform world = epi_copy_transform(level, copy);
    const epi_copy_look look = epi_copy_look_of(level, copy);
    const uint32_t top = epi_document_duplicate(document, prefab->node);
    take_foreign_extras(document, epi_group_of_copy(level, copy)->node, top);
    epi_document_set_visible(document, top, !look.hidden);
    g_autoptr(GArray) patterns = epi_document_subtree(document, prefab->node);
    g_autoptr(GArray) nodes = epi_document_subtree(document, top);
    for (guint i = 0; i < nodes->len; i++) {
        unmark(document, g_array_index(nodes, uint32_t, i));
        give_look(prefab->level, g_array_index(patterns, uint32_t, i), g_array_index(nodes, uint32_t, i), &look);
    }
    epi_document_set_local(document, top, &EPI_TRANSFORM_IDENTITY);
    const bool stays = epi_document_link_parent(document, top) == parent;
    return (stays || epi_document_reparent(document, top, parent, error)) &&
                   epi_document_set_world(document, top, &world, error)
               ? top
               : EPI_NONE;
}
