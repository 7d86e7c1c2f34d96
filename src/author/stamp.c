// Imports a model to be placed many times.
#include "author/stamp.h"

#include "author/import.h"
#include "author/merge.h"
#include "author/prefab.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "level/level_data.h"
#include "math/frame.h"
#include "mesh/bvh.h"

// The origin is well outside a model if it is further from its bounds than these fractions of their diagonal. A crown
// is often modelled high above the root of its tree.
#define FAR_BESIDE 0.5
#define FAR_ABOVE 2.0

static bool is_drawn(const epi_level_rider *rider)
{
    return rider->model && !rider->hidden && rider->piece == EPI_NONE;
}

// --- Standing ---

static void move_scene(epi_document *model, vec shift)
{
    g_autoptr(GArray) roots = epi_document_children(model, EPI_NONE);
    for (guint i = 0; i < roots->len; i++) {
        epi_transform local = epi_document_local(model, g_array_index(roots, uint32_t, i));
        vec_store(vec_add(vec_of(local.position), shift), local.position);
        epi_document_set_local(model, g_array_index(roots, uint32_t, i), &local);
    }
}

static bool stand(epi_document *model, bool always, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(model, error);
    g_autoptr(epi_mesh) mesh = level ? epi_merge_scene(level, 0) : NULL;
    if (!mesh)
        return level != NULL;
    const epi_bounds bounds = epi_bounds_of(mesh);
    const vec apart = epi_bounds_apart(&bounds, &(epi_bounds){0});
    const double size = vec_distance(bounds.min, bounds.max);
    if (always || hypot(apart.x, apart.z) > FAR_BESIDE * size || apart.y > FAR_ABOVE * size)
        move_scene(model, vec_scale(epi_mesh_foot(mesh, 1), -1));
    return true;
}

bool epi_document_stand_on_foot(epi_document *model, epi_error *error)
{
    return stand(model, false, error);
}

// --- Variants ---

static GArray *list_drawn_children(const epi_level *level, uint32_t parent)
{
    GArray *children = epi_document_children(level->document, parent);
    for (guint i = children->len; i-- > 0;) {
        const epi_node_data *node = epi_node_data_at(level, g_array_index(children, uint32_t, i));
        bool draws = false;
        for (uint32_t k = node->first_rider; node->node.used && k < node->rider_end; k++)
            draws |= is_drawn(epi_level_rider_at(level, k));
        if (!draws)
            g_array_remove_index(children, i);
    }
    return children;
}

static epi_document *take_variant(const epi_level *level, uint32_t node, epi_error *error)
{
    g_autoptr(epi_document) variant = epi_document_copy(level->document);
    if (!variant) {
        epi_set_error(error, "%s: there is not enough memory for its variants", level->info.name);
        return NULL;
    }
    epi_document_set_name(variant, epi_level_node_at(level, node)->name);
    if (!epi_document_reparent(variant, node, EPI_NONE, error))
        return NULL;
    const uint32_t holder = epi_document_parent(variant, node);
    g_autoptr(GArray) roots = epi_document_children(variant, EPI_NONE);
    for (guint i = 0; i < roots->len; i++)
        if (g_array_index(roots, uint32_t, i) != (holder == EPI_NONE ? node : holder))
            epi_document_delete(variant, g_array_index(roots, uint32_t, i));
    move_scene(variant, vec_scale(vec_of(epi_level_node_at(level, node)->world.position), -1));
    // Quantising a mesh has put its node's origin at a corner or the centre.
    const epi_level_rider *own = epi_level_rider_at(level, epi_level_node_at(level, node)->rider);
    const bool is_quantized = own && own->model && epi_mesh_is_quantized(level->document, own->model->mesh);
    return !is_quantized || stand(variant, true, error) ? g_steal_pointer(&variant) : NULL;
}

GPtrArray *epi_document_split_variants(epi_document *model, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(model, error);
    if (!level)
        return NULL;
    g_autoptr(GArray) roots = list_drawn_children(level, EPI_NONE);
    while (roots->len == 1 && (epi_level_subjects(level, g_array_index(roots, uint32_t, 0)) & EPI_ON_EMPTY)) {
        GArray *within = list_drawn_children(level, g_array_index(roots, uint32_t, 0));
        g_array_unref(roots);
        roots = within;
    }
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func((GDestroyNotify)epi_document_unref);
    for (guint i = 0; i < roots->len; i++) {
        epi_document *variant = take_variant(level, g_array_index(roots, uint32_t, i), error);
        if (!variant)
            return NULL;
        g_ptr_array_add(variants, variant);
    }
    return variants->len > 0 || EPI_FAIL(error, "%s: its scene has no triangles", level->info.name)
               ? g_steal_pointer(&variants)
               : NULL;
}

void epi_document_make_fellable(epi_document *document, uint32_t node)
{
    g_autoptr(GArray) nodes = epi_document_subtree(document, node);
    for (guint i = 1; i < nodes->len; i++) {
        const uint32_t part = g_array_index(nodes, uint32_t, i);
        if (json_object_get(epi_document_item(document, EPI_LIST_NODES, part), "mesh") &&
            !epi_document_is_instanced(document, part))
            epi_document_set_number(document, part, EPI_KEY_SURFACE, 1);
    }
    epi_document_set_choice(document, node, EPI_KEY_BODY, "static");
    epi_document_set_choice(document, node, EPI_KEY_BREAK, "cut");
    epi_document_set_choice(document, node, EPI_KEY_COLLIDER, "fit");
}

// --- Layers ---

// The parts of a model with no bodies whose keys agree.
typedef struct layer {
    json_t *keys;       // as a node's extras
    json_t *others;     // the extras that are not Epiphyte's, and the anchor
    epi_document *only; // the model with no other parts
    uint32_t mesh;
    uint32_t first; // the node that has its levels of detail, or EPI_NONE
} layer;

struct epi_stamp {
    uint32_t prefab; // or EPI_NONE
    bool is_placed;
    GArray *layers;
};

static void clear_layer(gpointer memory)
{
    layer *cleared = memory;
    json_decref(cleared->keys);
    json_decref(cleared->others);
    epi_document_unref(cleared->only);
}

// A part that rides another shares its fate and its sway, so it takes the keys that it lacks from that one.
static json_t *keys_of(const epi_level *level, const epi_level_rider *rider, const epi_key_value *settings)
{
    static const epi_key KEYS[] = {EPI_KEY_TINT, EPI_KEY_REACH,         EPI_KEY_ORPHAN, EPI_KEY_DIVIDE,
                                   EPI_KEY_SWAY, EPI_KEY_VIEW_DISTANCE, EPI_KEY_PHASE,  EPI_KEY_RANK};
    json_t *keys = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(KEYS); i++) {
        epi_key_value value = settings[KEYS[i]];
        for (const epi_level_rider *at = rider; at && !value.given && (at == rider || KEYS[i] != EPI_KEY_TINT);
             at = epi_level_rider_at(level, at->rider))
            epi_document_key(level->document, at->node, KEYS[i], &value, NULL);
        if (value.given)
            json_object_set_new(keys, epi_key_about(KEYS[i])->name, epi_key_json(KEYS[i], &value));
    }
    return keys;
}

static void add_others(const epi_level *level, const epi_rider_data *data, json_t *others)
{
    const json_t *node = epi_document_item(level->document, EPI_LIST_NODES, data->rider.node);
    const json_t *mesh = epi_document_item(level->document, EPI_LIST_MESHES, data->rider.model->mesh);
    json_t *sources[] = {json_object_get(node, "extras"), json_object_get(mesh, "extras")}, *value;
    const char *name;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        json_object_foreach(sources[i], name, value)
        {
            if (epi_is_foreign_key(name) && !json_object_get(others, name))
                json_object_set(others, name, value);
        }
    }
    epi_key_value anchor = {.given = true};
    vec_store_floats(transform_point(&data->world, vec_of_floats(data->rider.kind->anchor)), anchor.vector);
    name = epi_key_about(EPI_KEY_ANCHOR)->name;
    if (data->chose_anchor && data->rider.rider == EPI_NONE && !json_object_get(others, name))
        json_object_set_new(others, name, epi_key_json(EPI_KEY_ANCHOR, &anchor));
}

// `owners` receives each rider's layer.
static void sort_into_layers(const epi_level *level, const epi_key_value *settings, GArray *layers, uint32_t *owners)
{
    for (uint32_t i = 0; i < level->info.rider_count; i++) {
        const epi_rider_data *data = epi_rider_data_at(level, i);
        owners[i] = EPI_NONE;
        if (!is_drawn(&data->rider))
            continue;
        json_auto_t *keys = keys_of(level, &data->rider, settings);
        for (owners[i] = 0; owners[i] < layers->len && !json_equal(keys, g_array_index(layers, layer, owners[i]).keys);)
            owners[i]++;
        if (owners[i] == layers->len)
            g_array_append_vals(layers, &(layer){json_incref(keys), json_object(), .first = EPI_NONE}, 1);
        add_others(level, data, g_array_index(layers, layer, owners[i]).others);
    }
}

static bool import_layers(epi_document *document, const epi_level *level, const char *name,
                          const epi_key_value *settings, GArray *layers, epi_error *error)
{
    g_autofree uint32_t *owners = g_new(uint32_t, level->info.rider_count + 1);
    sort_into_layers(level, settings, layers, owners);
    for (guint i = 0; i < layers->len; i++) {
        layer *next = &g_array_index(layers, layer, i);
        next->only = layers->len > 1 ? epi_document_copy(level->document) : epi_document_ref(level->document);
        if (!next->only)
            return EPI_FAIL(error, "%s: there is not enough memory for its parts", level->info.name);
        for (uint32_t k = 0; k < level->info.rider_count; k++)
            if (owners[k] != i && owners[k] != EPI_NONE)
                epi_document_set_mesh(next->only, epi_level_rider_at(level, k)->node, EPI_NONE);
        next->mesh = epi_document_import_mesh(document, next->only, name, error);
        if (next->mesh == EPI_NONE)
            return false;
    }
    return layers->len > 0 || EPI_FAIL(error, "%s: its scene has no triangles", level->info.name);
}

static bool stamp_layer(epi_document *document, layer *own, uint32_t node, epi_error *error)
{
    epi_document_set_mesh(document, node, own->mesh);
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    json_auto_t *extras = json_deep_copy(own->others);
    json_object_update_new(extras, json_deep_copy(own->keys));
    if (json_object_size(extras) > 0)
        json_object_set(item, "extras", extras);
    else
        json_object_del(item, "extras");
    if (own->first == EPI_NONE) {
        own->first = node;
        return epi_document_import_lods(document, node, own->only, error);
    }
    epi_key_value lod;
    epi_document_key(document, own->first, EPI_KEY_LOD, &lod, NULL);
    epi_document_set_key(document, node, EPI_KEY_LOD, &lod);
    epi_document_share_lods(document, node, own->first);
    return true;
}

// --- Stamps ---

static void override_keys(const epi_level *level, const epi_key_value *settings)
{
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(level, i)); i++)
        for (epi_key key = 0; rider->model && key < EPI_KEY_COUNT; key++)
            if (settings[key].given && (epi_key_about(key)->subjects & epi_level_subjects(level, rider->node)))
                epi_document_set_key(level->document, rider->node, key, &settings[key]);
}

epi_stamp *epi_document_import_stamp(epi_document *document, epi_document *model, const char *name,
                                     const epi_key_value settings[EPI_KEY_COUNT], epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(model, error);
    if (!level)
        return NULL;
    g_autoptr(epi_stamp) stamp = g_new(epi_stamp, 1);
    *stamp = (epi_stamp){EPI_NONE, .layers = g_array_new(FALSE, FALSE, sizeof(layer))};
    g_array_set_clear_func(stamp->layers, clear_layer);
    epi_level_spell_out(level);
    if (level->info.body_count == 0)
        return import_layers(document, level, name, settings, stamp->layers, error) ? g_steal_pointer(&stamp) : NULL;
    override_keys(level, settings);
    const uint32_t known = epi_document_count(document, EPI_LIST_NODES);
    stamp->prefab = epi_document_import_prefab(document, model, name, error);
    stamp->is_placed = stamp->prefab < known;
    return stamp->prefab != EPI_NONE ? g_steal_pointer(&stamp) : NULL;
}

void epi_stamp_free(epi_stamp *stamp)
{
    if (stamp)
        g_array_unref(stamp->layers);
    g_free(stamp);
}

// The prefab lies in its first copy, where a program that does not know to hide it shows nothing more.
static bool stamp_copies(epi_document *document, epi_stamp *stamp, uint32_t node, epi_error *error)
{
    uint32_t count;
    const epi_transform holder = epi_document_world(document, node);
    const epi_transform first = epi_place_instance(&holder, epi_document_instances(document, node, &count));
    if (!stamp->is_placed)
        epi_document_set_local(document, stamp->prefab, &first);
    stamp->is_placed = true;
    return epi_document_set_copy(document, node, stamp->prefab, error);
}

uint32_t epi_document_stamp(epi_document *document, epi_stamp *stamp, uint32_t node, epi_error *error)
{
    if (stamp->prefab != EPI_NONE)
        return stamp_copies(document, stamp, node, error);
    for (guint i = 0; i < stamp->layers->len; i++) {
        const uint32_t own = i + 1 < stamp->layers->len ? epi_document_duplicate(document, node) : node;
        if (!stamp_layer(document, &g_array_index(stamp->layers, layer, i), own, error))
            return 0;
    }
    return stamp->layers->len;
}
