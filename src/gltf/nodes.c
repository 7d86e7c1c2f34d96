// Edits of a document's hierarchy.
#include "gltf/nodes.h"

#include "gltf/document_data.h"

static void list_in(epi_document *document, epi_list list, uint32_t index, uint32_t node)
{
    const char *key = list == EPI_LIST_SCENES ? "nodes" : "children";
    json_t *holder = epi_document_edit(document, list, index);
    if (!json_is_array(json_object_get(holder, key)))
        json_object_set_new(holder, key, json_array());
    json_array_append_new(json_object_get(holder, key), json_integer(node));
}

// SIZE_MAX if it is not there. Long lists are nearly always in order, so halving is tried first.
static size_t find_listed(const json_t *listed, uint32_t node)
{
    for (size_t low = 0, high = json_array_size(listed); low < high;) {
        const size_t middle = low + (high - low) / 2;
        const uint32_t found = epi_json_whole(json_array_get(listed, middle));
        if (found == node)
            return middle;
        if (found < node)
            low = middle + 1;
        else
            high = middle;
    }
    size_t at = json_array_size(listed);
    while (at-- > 0 && epi_json_whole(json_array_get(listed, at)) != node)
        continue;
    return at;
}

// Puts `replacement` in the node's place, or with EPI_NONE closes the gap.
static void unlist_from(epi_document *document, epi_list list, uint32_t index, uint32_t node, uint32_t replacement)
{
    const char *key = list == EPI_LIST_SCENES ? "nodes" : "children";
    const size_t at = find_listed(json_object_get(epi_document_item(document, list, index), key), node);
    if (at == SIZE_MAX)
        return;
    json_t *holder = epi_document_edit(document, list, index);
    if (replacement == EPI_NONE)
        json_array_remove(json_object_get(holder, key), at);
    else
        json_array_set_new(json_object_get(holder, key), at, json_integer(replacement));
    epi_json_drop_empty(holder, key);
}

static void set_parent(epi_document *document, uint32_t node, uint32_t parent)
{
    epi_document_edit(document, EPI_LIST_NODES, node);
    epi_document_slot(document, EPI_LIST_NODES, node)->parent = parent;
}

void epi_document_unhang(epi_document *document, uint32_t node, uint32_t replacement)
{
    uint32_t parent = epi_document_parent(document, node);
    if (parent != EPI_NONE)
        unlist_from(document, EPI_LIST_NODES, parent, node, replacement);
    for (uint32_t i = 0; parent == EPI_NONE && i < epi_document_count(document, EPI_LIST_SCENES); i++)
        unlist_from(document, EPI_LIST_SCENES, i, node, replacement);
    if (replacement != EPI_NONE)
        set_parent(document, replacement, parent);
}

void epi_document_hang(epi_document *document, uint32_t node, uint32_t parent)
{
    set_parent(document, node, parent);
    if (parent != EPI_NONE)
        list_in(document, EPI_LIST_NODES, parent, node);
    else if (epi_document_scene(document) != EPI_NONE)
        list_in(document, EPI_LIST_SCENES, epi_document_scene(document), node);
}

uint32_t epi_document_add_loose_node(epi_document *document, const char *name)
{
    uint32_t node = epi_document_append(document, EPI_LIST_NODES, json_object());
    epi_document_rename(document, node, name);
    return node;
}

uint32_t epi_document_add_node(epi_document *document, uint32_t parent, const char *name)
{
    uint32_t node = epi_document_add_loose_node(document, name);
    epi_document_hang(document, node, parent);
    return node;
}

uint32_t epi_document_need_scene(epi_document *document)
{
    if (epi_document_scene(document) != EPI_NONE)
        return epi_document_scene(document);
    g_autoptr(GArray) roots = epi_document_children(document, EPI_NONE);
    json_t *listed = json_array();
    for (unsigned i = 0; i < roots->len; i++)
        json_array_append_new(listed, json_integer(g_array_index(roots, uint32_t, i)));
    return epi_document_append(document, EPI_LIST_SCENES, json_pack("{so}", "nodes", listed));
}

uint32_t epi_document_add_root(epi_document *document, uint32_t scene, const char *name)
{
    uint32_t node = epi_document_add_loose_node(document, name);
    list_in(document, EPI_LIST_SCENES, scene, node);
    return node;
}

void epi_document_rename(epi_document *document, uint32_t node, const char *name)
{
    json_t *text = name && *name ? epi_json_text(name) : NULL; // first, since the name may be the node's own
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    if (text)
        json_object_set_new(item, "name", text);
    else
        json_object_del(item, "name");
}

void epi_document_set_mesh(epi_document *document, uint32_t node, uint32_t mesh)
{
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    if (mesh != epi_json_whole(json_object_get(item, "mesh"))) {
        json_object_del(item, "weights");
        json_object_del(item, "skin");
        epi_json_drop_extension(item, "MSFT_lod");
    }
    if (mesh != EPI_NONE) {
        json_object_set_new(item, "mesh", json_integer(mesh));
        return;
    }
    json_object_del(item, "mesh");
    epi_json_drop_extension(item, EPI_INSTANCING);
    g_clear_pointer(&epi_document_slot(document, EPI_LIST_NODES, node)->instances, epi_instance_set_release);
}

void epi_document_set_visible(epi_document *document, uint32_t node, bool visible)
{
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    if (visible)
        epi_json_drop_extension(item, "KHR_node_visibility");
    else
        json_object_set_new(epi_json_open_extension(item, "KHR_node_visibility"), "visible", json_false());
}

// --- Transforms ---

static void set_floats(json_t *item, const char *key, const float *values, const float *defaults, size_t count)
{
    bool plain = true;
    for (size_t i = 0; i < count; i++)
        plain &= values[i] == defaults[i];
    if (plain)
        json_object_del(item, key);
    else
        json_object_set_new(item, key, epi_json_floats(values, count));
}

void epi_document_set_trs(epi_document *document, uint32_t node, const epi_trs *trs)
{
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node);
    const double *at = trs->translation;
    json_object_del(item, "matrix");
    if (at[0] == 0 && at[1] == 0 && at[2] == 0)
        json_object_del(item, "translation");
    else
        json_object_set_new(item, "translation", json_pack("[fff]", at[0], at[1], at[2]));
    float rotation[4] = {trs->rotation[0], trs->rotation[1], trs->rotation[2], trs->rotation[3]};
    epi_normalize_rotation(rotation);
    set_floats(item, "rotation", rotation, EPI_TRS_IDENTITY.rotation, 4);
    set_floats(item, "scale", trs->scale, EPI_TRS_IDENTITY.scale, 3);
}
