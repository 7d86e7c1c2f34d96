// Commands that add nodes and instances, or take them away.
#include "edit/nodes.h"

#include "author/import.h"
#include "author/tree.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/prefab/opening.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "gltf/art.h"
#include "gltf/change.h"

GHashTable *edit_used_names(const editor *e)
{
    GHashTable *used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) nodes = edit_level_nodes(e);
    for (guint i = 0; i < nodes->len; i++)
        g_hash_table_insert(used, g_strdup(edit_name(e, g_array_index(nodes, uint32_t, i))), NULL);
    return used;
}

void edit_name_apart(editor *e, GHashTable *used, uint32_t node, const char *wanted)
{
    char *name = g_strdup(wanted);
    if (g_hash_table_contains(used, name)) {
        char *stem = g_strdup(wanted), *dot = strrchr(stem, '.');
        if (dot && dot[1] && strspn(dot + 1, "0123456789") == strlen(dot + 1))
            *dot = '\0';
        // A stem's value is the last number that it was given, so that many copies do not each count from 1.
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(used, stem));
        do {
            g_free(name);
            name = g_strdup_printf("%s.%u", stem, ++number);
        } while (g_hash_table_contains(used, name));
        g_hash_table_insert(used, stem, GUINT_TO_POINTER(number));
    }
    epi_document_rename(e->document, node, name);
    g_hash_table_insert(used, name, NULL);
}

void edit_name_all_apart(editor *e, GHashTable *used, uint32_t node)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t each = g_array_index(nodes, uint32_t, i);
        const char *name = epi_document_node_name(e->document, each);
        if (name && *name)
            edit_name_apart(e, used, each, name);
    }
}

uint32_t edit_add_node_at(editor *e, uint32_t parent, const char *name, vec point, epi_error *error)
{
    g_autoptr(GHashTable) used = edit_used_names(e);
    uint32_t node = epi_document_add_node(e->document, parent, NULL);
    edit_name_apart(e, used, node, name);
    epi_transform world = edit_translation(point);
    return epi_document_set_world(e->document, node, &world, error) ? node : EPI_NONE;
}

uint32_t edit_common_ancestor(const editor *e, uint32_t a, uint32_t b)
{
    while (!edit_is_within(e, b, a))
        a = epi_document_parent(e->document, a);
    return a;
}

void edit_copy_extras(editor *e, uint32_t node, const json_t *extras)
{
    if (extras)
        json_object_set_new(epi_document_edit(e->document, EPI_LIST_NODES, node), "extras", json_deep_copy(extras));
}

void edit_erase_instances(editor *e, uint32_t node, const GArray *indices)
{
    epi_document_erase_instances(e->document, node, (const uint32_t *)indices->data, indices->len);
    uint32_t left;
    epi_document_instances(e->document, node, &left);
    g_autoptr(GArray) children = epi_document_children(e->document, node);
    if (left == 0 && children->len == 0)
        epi_document_delete(e->document, node);
}

static GArray *copy_instances(const editor *e, uint32_t node, const GArray *indices, uint32_t *total)
{
    const epi_instance *instances = epi_document_instances(e->document, node, total);
    GArray *copies = g_array_sized_new(FALSE, FALSE, sizeof(epi_instance), indices->len);
    for (guint i = 0; i < indices->len; i++)
        g_array_append_vals(copies, &instances[g_array_index(indices, uint32_t, i)], 1);
    return copies;
}

uint32_t edit_extract_instances(editor *e, uint32_t node, const GArray *indices)
{
    uint32_t total;
    g_autoptr(GArray) copies = copy_instances(e, node, indices, &total);
    if (copies->len == total)
        return node;
    for (guint i = 0; i < copies->len; i++)
        g_array_index(copies, epi_instance, i).row = EPI_NONE;

    g_autoptr(GHashTable) used = edit_used_names(e);
    uint32_t made = epi_document_add_node(e->document, epi_document_parent(e->document, node), NULL);
    edit_name_apart(e, used, made, edit_name(e, node));
    epi_transform world = epi_document_world(e->document, node);
    epi_document_set_world(e->document, made, &world, NULL);
    const json_t *source = epi_document_item(e->document, EPI_LIST_NODES, node);
    epi_document_set_mesh(e->document, made, edit_mesh_of(e, node));
    edit_copy_extras(e, made, json_object_get(source, "extras"));
    epi_document_share_lods(e->document, made, node);
    epi_document_add_instances(e->document, made, (epi_instance *)copies->data, copies->len);
    edit_erase_instances(e, node, indices);
    return made;
}

bool edit_rename(editor *e, uint32_t node, const char *name, epi_error *error)
{
    if (g_strcmp0(name, epi_document_node_name(e->document, node)) == 0)
        return true;
    edit_begin(e, "Rename");
    epi_document_rename(e->document, node, name);
    return edit_finish(e, true, error);
}

void edit_set_duplicate_apart(editor *e, GHashTable *used, uint32_t node)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t each = g_array_index(nodes, uint32_t, i), parent = epi_document_link_parent(e->document, each);
        edit_set_note(e, each, EDIT_OPENED, NULL);
        if (i == 0 || !(edit_note(e, parent, EDIT_PART) || edit_note(e, parent, EDIT_PLACED_FROM)))
            edit_set_note(e, each, EDIT_PART, NULL);
    }
    edit_name_all_apart(e, used, node);
}

bool edit_duplicate(editor *e, epi_error *error)
{
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) used = edit_used_names(e);
    edit_begin(e, "Duplicate");
    for (guint i = 0; i < items->len; i += MAX(indices->len, 1)) {
        edit_item *item = &g_array_index(items, edit_item, i);
        if (edit_instance_run(items, i, indices) == 0) {
            item->node = epi_document_duplicate(e->document, item->node);
            edit_set_duplicate_apart(e, used, item->node);
            continue;
        }
        uint32_t first;
        g_autoptr(GArray) copies = copy_instances(e, item->node, indices, &first);
        epi_document_add_instances(e->document, item->node, (epi_instance *)copies->data, copies->len);
        for (guint j = 0; j < copies->len; j++)
            item[j].instance = first + j;
    }
    edit_select(e, (edit_item *)items->data, items->len, EDIT_REPLACE);
    return edit_finish(e, true, error);
}

static bool has_bodies(const editor *e, const GArray *items)
{
    bool found = false;
    for (guint i = 0; i < items->len && !found; i++) {
        g_autoptr(GArray) bodies = edit_bodies_within(e, g_array_index(items, edit_item, i).node);
        found = bodies->len > 0;
    }
    return found;
}

// The hierarchy is the link, so a group beneath `parent` must not come between an item and what holds it.
static bool keeps_links(const editor *e, const GArray *items, uint32_t parent, epi_error *error)
{
    bool with_bodies = has_bodies(e, items);
    for (guint i = 0; i < items->len; i++) {
        uint32_t node = g_array_index(items, edit_item, i).node, above = epi_document_link_parent(e->document, node);
        const epi_level_rider *rider = edit_rider(e, node);
        if (rider && rider->nearest && !with_bodies)
            return EPI_FAIL(error,
                            "\"%s\" rides the nearest body in its group, and the new one would have none; "
                            "select the bodies too, or unlink it",
                            edit_name(e, node));
        for (; above != parent; above = epi_document_parent(e->document, above)) {
            if (edit_body(e, above) != EPI_NONE || edit_rider(e, above))
                return EPI_FAIL(error, "The group would take \"%s\" off \"%s\"; select that too, or unlink it",
                                edit_name(e, node), edit_name(e, above));
        }
    }
    return true;
}

bool edit_group(editor *e, epi_error *error)
{
    g_autoptr(GArray) items = edit_selected_roots(e);
    uint32_t parent = EPI_NONE;
    for (guint i = 0; i < items->len; i++) {
        edit_item item = g_array_index(items, edit_item, i);
        if (item.instance != EPI_NONE)
            return EPI_FAIL(error, "Single instances cannot be grouped; select their node");
        uint32_t above = epi_document_link_parent(e->document, item.node);
        parent = i == 0 ? above : edit_common_ancestor(e, parent, above);
    }
    if (items->len == 0)
        return EPI_FAIL(error, "Select what to group first");
    if (!keeps_links(e, items, parent, error))
        return false;
    vec pivot = edit_selection_pivot(e);
    edit_begin(e, "Group");
    uint32_t group = edit_add_node_at(e, parent, "Group", pivot, error);
    bool ok = group != EPI_NONE;
    for (guint i = 0; ok && i < items->len; i++)
        ok = epi_document_reparent(e->document, g_array_index(items, edit_item, i).node, group, error);
    if (ok)
        edit_select_node(e, group);
    return edit_finish(e, ok, error);
}

bool edit_delete(editor *e, epi_error *error)
{
    if (!edit_check_unlocked(e, error))
        return false;
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    edit_begin(e, "Delete");
    // Nodes go first, so that a set whose last child and last instances go together is seen to be empty.
    for (guint i = 0; i < items->len; i++) {
        edit_item item = g_array_index(items, edit_item, i);
        if (item.instance == EPI_NONE)
            epi_document_delete(e->document, item.node);
    }
    for (guint i = 0; i < items->len; i += MAX(indices->len, 1)) {
        if (edit_instance_run(items, i, indices) > 0)
            edit_erase_instances(e, g_array_index(items, edit_item, i).node, indices);
    }
    edit_select_none(e);
    return edit_finish(e, true, error);
}
