// Edits of a document's hierarchy.
#include "level/nodes.h"

#include "level/document_data.h"
#include "level/keys.h"

static void list_in(epi_document *document, epi_list list, uint32_t index, uint32_t node)
{
    const char *key = list == EPI_LIST_SCENES ? "nodes" : "children";
    json_t *holder = epi_document_edit(document, list, index);
    if (!json_is_array(json_object_get(holder, key)))
        json_object_set_new(holder, key, json_array());
    json_array_append_new(json_object_get(holder, key), json_integer(node));
}

// Puts `replacement` in the node's place, or with EPI_NONE closes the gap.
static void unlist_from(epi_document *document, epi_list list, uint32_t index, uint32_t node, uint32_t replacement)
{
    const char *key = list == EPI_LIST_SCENES ? "nodes" : "children";
    const json_t *listed = json_object_get(epi_document_item(document, list, index), key);
    for (size_t i = json_array_size(listed); i-- > 0;) {
        if (epi_json_whole(json_array_get(listed, i)) != node)
            continue;
        json_t *holder = epi_document_edit(document, list, index);
        if (replacement == EPI_NONE)
            json_array_remove(json_object_get(holder, key), i);
        else
            json_array_set_new(json_object_get(holder, key), i, json_integer(replacement));
        epi_json_drop_empty(holder, key);
        return;
    }
}

static void set_parent(epi_document *document, uint32_t node, uint32_t parent)
{
    epi_document_edit(document, EPI_LIST_NODES, node);
    epi_document_slot(document, EPI_LIST_NODES, node)->parent = parent;
}

static void unhang(epi_document *document, uint32_t node, uint32_t replacement)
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

static uint32_t add_loose_node(epi_document *document, const char *name)
{
    uint32_t node = epi_document_append(document, EPI_LIST_NODES, json_object());
    epi_document_rename(document, node, name);
    return node;
}

uint32_t epi_document_add_node(epi_document *document, uint32_t parent, const char *name)
{
    uint32_t node = add_loose_node(document, name);
    epi_document_hang(document, node, parent);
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

// The parent that exists only to shear this node, or else the node itself.
static uint32_t outermost(const epi_document *document, uint32_t node)
{
    uint32_t parent = epi_document_parent(document, node);
    const json_t *children = json_object_get(epi_document_item(document, EPI_LIST_NODES, parent), "children");
    epi_key_value shear = {0};
    if (json_array_size(children) == 1)
        epi_document_key(document, parent, EPI_KEY_SHEAR, &shear, NULL);
    return shear.number != 0 ? parent : node;
}

uint32_t epi_document_link_parent(const epi_document *document, uint32_t node)
{
    return epi_document_parent(document, outermost(document, node));
}

void epi_document_set_local(epi_document *document, uint32_t node, const epi_transform *local)
{
    uint32_t holder = outermost(document, node);
    epi_trs outer, inner = EPI_TRS_IDENTITY;
    if (epi_transform_to_trs(local, &outer)) {
        if (holder != node) {
            unhang(document, holder, node);
            epi_document_erase(document, EPI_LIST_NODES, holder);
        }
        epi_document_set_trs(document, node, &outer);
        return;
    }
    if (holder == node) {
        holder = add_loose_node(document, NULL);
        epi_document_set_number(document, holder, EPI_KEY_SHEAR, 1);
        unhang(document, node, holder);
        epi_document_hang(document, node, holder);
    }
    epi_transform_split(local, &outer, inner.rotation);
    epi_document_set_trs(document, holder, &outer);
    epi_document_set_trs(document, node, &inner);
}

static bool find_local(epi_document *document, uint32_t parent, const epi_transform *world, epi_transform *local,
                       epi_error *error)
{
    epi_transform frame = epi_document_world(document, parent);
    return epi_transform_relative(&frame, world, local) ||
           EPI_FAIL(error, "\"%s\" is scaled flat, so nothing can be placed beneath it",
                    epi_document_node_name(document, parent));
}

bool epi_document_set_world(epi_document *document, uint32_t node, const epi_transform *world, epi_error *error)
{
    epi_transform local;
    if (!find_local(document, epi_document_link_parent(document, node), world, &local, error))
        return false;
    epi_document_set_local(document, node, &local);
    return true;
}

bool epi_document_reparent(epi_document *document, uint32_t node, uint32_t parent, epi_error *error)
{
    const char *name = epi_document_node_name(document, node);
    uint32_t moved = outermost(document, node);
    if (parent == node || parent == moved)
        return EPI_FAIL(error, "\"%s\" cannot ride itself: that would be a cycle", name);
    for (uint32_t above = parent; above != EPI_NONE; above = epi_document_parent(document, above))
        if (above == node)
            return EPI_FAIL(error, "\"%s\" cannot ride \"%s\", which already rides it: that would be a cycle", name,
                            epi_document_node_name(document, parent));
    epi_transform world = epi_document_world(document, node), local;
    if (!find_local(document, parent, &world, &local, error))
        return false;
    unhang(document, moved, EPI_NONE);
    epi_document_hang(document, moved, parent);
    epi_document_set_local(document, node, &local);
    return true;
}

void epi_document_delete(epi_document *document, uint32_t node)
{
    if (!epi_document_item(document, EPI_LIST_NODES, node))
        return;
    uint32_t top = outermost(document, node);
    g_autoptr(GArray) subtree = epi_document_subtree(document, top);
    unhang(document, top, EPI_NONE);
    for (unsigned i = 0; i < subtree->len; i++)
        epi_document_erase(document, EPI_LIST_NODES, g_array_index(subtree, uint32_t, i));
}
