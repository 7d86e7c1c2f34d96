// Optimisers move a node's mesh into a new child, and some engines never have it anywhere else. Such a plain child
// takes the keys that its parent has for a mesh, and is the surface of a body that cannot do without one.
#include "gltf/nodes.h"
#include "level/prefabs.h"

#define KEY_BIT(key) (UINT64_C(1) << (key))

// Its faults are reported when the walk comes to it.
static uint64_t peek_at_keys(const epi_level *level, epi_list list, uint32_t index, epi_settings *settings)
{
    epi_outcome outcome = {0};
    const epi_reader quiet = {.document = level->document, .outcome = &outcome};
    const epi_reader at = epi_reader_at(&quiet, list, index);
    return epi_read_settings(&at, settings);
}

static bool is_plain(const epi_level *level, uint32_t node)
{
    const json_t *item = epi_document_item(level->document, EPI_LIST_NODES, node),
                 *mesh = json_object_get(item, "mesh");
    epi_settings unused;
    return mesh && !epi_document_is_instanced(level->document, node) && !epi_node_data_at(level, node)->is_lod &&
           !epi_json_extension(item, EPI_PHYSICS) && !epi_json_extension(item, EPI_OMI_BODY) &&
           !peek_at_keys(level, EPI_LIST_NODES, node, &unused) &&
           !peek_at_keys(level, EPI_LIST_MESHES, epi_json_whole(mesh), &unused);
}

// A child that an optimiser made has no name. If there is one, those with names were there before.
static GArray *list_plain_children(const epi_level *level, uint32_t node)
{
    g_autoptr(GArray) children = epi_document_children(level->document, node);
    g_autoptr(GArray) named = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) unnamed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < children->len; i++) {
        const uint32_t child = g_array_index(children, uint32_t, i);
        if (is_plain(level, child))
            g_array_append_val(*epi_document_node_name(level->document, child) ? named : unnamed, child);
    }
    return g_array_ref(unnamed->len > 0 ? unnamed : named);
}

// --- Keys ---

uint64_t epi_pass_keys(epi_build *build, const epi_visit *visit, uint64_t own_keys)
{
    uint64_t passed = 0;
    for (epi_key key = 0; own_keys >> key; key++) {
        const unsigned subjects = epi_key_about(key)->subjects;
        const bool is_for_decor = subjects & (EPI_ON_DECOR | EPI_ON_COVER),
                   applies_here = subjects & visit->data->subjects;
        if (is_for_decor && !applies_here)
            passed |= own_keys & KEY_BIT(key);
    }
    if (!passed)
        return 0;
    g_autoptr(GArray) children = list_plain_children(build->level, visit->reader.index);
    for (guint i = 0; i < children->len; i++) {
        epi_node_data *child = epi_node_data_at(build->level, g_array_index(children, uint32_t, i));
        child->taken_keys = passed;
        if (!*child->node.name) // scripts and seeds go by it
            child->node.name = visit->data->node.name;
    }
    return children->len > 0 ? passed : 0;
}

uint64_t epi_take_keys(const epi_level *level, uint32_t node, epi_settings *settings)
{
    const epi_node_data *data = epi_node_data_at(level, node);
    if (data->taken_keys) {
        epi_settings parents;
        epi_default_settings(&parents);
        peek_at_keys(level, EPI_LIST_NODES, data->node.parent, &parents);
        for (epi_key key = 0; key < EPI_KEY_COUNT; key++)
            if (data->taken_keys & KEY_BIT(key))
                settings->of[key] = parents.of[key];
    }
    if (data->taken_keys & KEY_BIT(EPI_KEY_ANCHOR)) { // which was given for the mesh as it lay in the parent
        const epi_transform local = epi_document_local(level->document, node);
        const affine to_parent = affine_of_transform(&local);
        affine to_mesh;
        float *anchor = settings->of[EPI_KEY_ANCHOR].vector;
        if (affine_invert(&to_parent, &to_mesh))
            vec_store_floats(affine_point(&to_mesh, vec_of_floats(anchor)), anchor);
    }
    if (!data->is_adopted)
        return data->taken_keys;
    settings->of[EPI_KEY_SURFACE] = (epi_key_value){.given = true, .number = 1};
    return data->taken_keys | KEY_BIT(EPI_KEY_SURFACE);
}

// --- Surfaces ---

void epi_find_adoptions(const epi_level *level, GArray *adopted)
{
    g_autofree bool *has_surface = g_new0(bool, level->bodies->len + 1);
    for (uint32_t i = 0; i < level->riders->len; i++)
        if (epi_rider_data_at(level, i)->rider.role == EPI_ROLE_SURFACE)
            has_surface[epi_rider_data_at(level, i)->rider.body] = true;
    for (uint32_t i = 0; i < level->bodies->len; i++) {
        const epi_body_data *data = epi_body_data_at(level, i);
        const json_t *item = epi_document_item(level->document, EPI_LIST_NODES, data->body.node);
        const bool is_wanting = (data->wants_fit && data->body.collider_count == 0) || epi_is_carved(&data->body);
        if (!is_wanting || has_surface[i] || json_object_get(item, "mesh"))
            continue;
        g_autoptr(GArray) children = list_plain_children(level, data->body.node);
        g_array_append_vals(adopted, children->data, children->len);
    }
}

// --- What an optimiser has lost ---

#define SEE_MANUAL "; see \"Levels and other tools\" in the manual"

static void warn_of_lost_physics(const epi_build *build)
{
    const epi_level *level = build->level;
    if (level->bodies->len > 0 && !build->has_motion)
        epi_reader_warn(
            &build->reader, NULL,
            "no node has epi_body, so every body is static. The optimiser that wrote this file drops physics "
            "extensions, with any bodies and joints that they held" SEE_MANUAL);
}

static void warn_of_moved_mesh(const epi_build *build, const epi_level_rider *decor)
{
    const epi_level *level = build->level;
    const epi_level_node *node = epi_level_node_at(level, decor->node);
    const epi_reader at = epi_reader_at(&build->reader, EPI_LIST_NODES, decor->node);
    if (node->parent == EPI_NONE) {
        if (level->bodies->len > 0 && epi_document_is_instanced(level->document, decor->node) &&
            epi_document_is_from(level->document, "gltfpack"))
            epi_reader_warn(
                &at, "hoisted",
                "gltfpack takes instances from beneath their nodes, so these are static and have no keys" SEE_MANUAL);
    } else if (epi_node_data_at(level, node->parent)->subjects & EPI_ON_BODY && is_plain(level, decor->node) &&
               !json_object_get(epi_document_item(level->document, EPI_LIST_NODES, node->parent), "mesh")) {
        epi_reader_warn(&at, NULL,
                        "this is decor, but may be its body's own mesh, which the optimiser moved; if so, set "
                        "epi_surface and epi_collider on it" SEE_MANUAL);
    }
}

void epi_warn_of_optimiser(epi_build *build)
{
    const epi_level *level = build->level;
    if (!epi_document_is_from(level->document, "gltfpack") && !epi_document_is_from(level->document, "glTF-Transform"))
        return;
    if (level->top == EPI_NONE)
        warn_of_lost_physics(build);
    for (uint32_t i = 0; i < level->riders->len; i++) {
        const epi_level_rider *rider = epi_level_rider_at(level, i);
        if (rider->role == EPI_ROLE_DECOR && !*epi_document_node_name(level->document, rider->node))
            warn_of_moved_mesh(build, rider);
    }
}

// --- Editing ---

void epi_level_spell_out(const epi_level *level)
{
    for (uint32_t i = 0; i < level->prefabs->len; i++)
        epi_level_spell_out(epi_prefab_at(level, i)->level);
    for (uint32_t node = 0; node < level->info.node_count; node++) {
        epi_settings settings;
        const uint64_t keys = epi_take_keys(level, node, &settings);
        for (epi_key key = 0; keys >> key; key++)
            if (keys & KEY_BIT(key))
                epi_document_set_key(level->document, node, key, &settings.of[key]);
        if (keys)
            epi_document_rename(level->document, node, epi_level_node_at(level, node)->name);
    }
    for (uint32_t node = 0; node < level->info.node_count; node++) {
        const epi_node_data *data = epi_node_data_at(level, node);
        for (epi_key key = 0; data->taken_keys >> key; key++)
            if (data->taken_keys & KEY_BIT(key))
                epi_document_set_key(level->document, data->node.parent, key, NULL);
    }
}
