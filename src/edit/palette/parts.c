// A part's note says how its file had it, which tells what has been done to it since.
#include "edit/palette/parts.h"

#include "author/import.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "level/keys.h"

static const json_t *key_of(const editor *e, uint32_t node, const char *key)
{
    return json_object_get(json_object_get(epi_document_item(e->document, EPI_LIST_NODES, node), "extras"), key);
}

// What the part is called in its file; NULL for any other node.
static const char *label_of(const editor *e, uint32_t node)
{
    return json_string_value(json_object_get(edit_note(e, node, EDIT_PART), "name"));
}

static void describe_parts(editor *e, uint32_t holder)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, holder);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 1; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        const char *name = edit_name(e, node);
        char *label = g_hash_table_contains(taken, name) ? g_strdup_printf("%s #%u", name, i) : g_strdup(name);
        json_t *keys = json_object();
        for (epi_key key = 0; key < EPI_KEY_COUNT; key++)
            if (key_of(e, node, epi_key_about(key)->name))
                json_object_set_new(keys, epi_key_about(key)->name,
                                    json_deep_copy(key_of(e, node, epi_key_about(key)->name)));
        const char *parent = label_of(e, epi_document_link_parent(e->document, node));
        edit_set_note(e, node, EDIT_PART,
                      json_pack("{ss ss so}", "name", label, "parent", parent ? parent : "", "keys", keys));
        g_hash_table_add(taken, label);
    }
}

bool edit_add_parts(editor *e, uint32_t root, const edit_model *model, epi_error *error)
{
    g_autoptr(GHashTable) used = edit_used_names(e);
    const uint32_t holder = epi_document_duplicate(e->document, model->parts);
    if (!epi_document_reparent(e->document, holder, root, error))
        return false;
    epi_document_set_local(e->document, holder, &EPI_TRANSFORM_IDENTITY);
    describe_parts(e, holder);
    g_autoptr(GArray) children = epi_document_children(e->document, holder);
    for (guint i = 0; i < children->len; i++) {
        if (!epi_document_reparent(e->document, g_array_index(children, uint32_t, i), root, error))
            return false;
        if (edit_prefab_around(e, root) == EPI_NONE)
            edit_name_all_apart(e, used, g_array_index(children, uint32_t, i));
    }
    epi_document_delete(e->document, holder);
    edit_set_note(e, root, EDIT_PLACED_FROM, json_string(model->checksum));
    return true;
}

bool edit_remove_parts(editor *e, uint32_t root, epi_error *error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(parts, root);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GArray) children = epi_document_children(e->document, g_array_index(parts, uint32_t, i));
        for (guint k = 0; k < children->len; k++) {
            const uint32_t child = g_array_index(children, uint32_t, k);
            const epi_level_rider *rider = edit_rider(e, child);
            if (edit_note(e, child, EDIT_PART))
                g_array_append_val(parts, child);
            else if (i > 0 && !epi_document_reparent(e->document, child, root, error))
                return false;
            else if (i > 0 && rider && rider->role == EPI_ROLE_DECOR && rider->body != EPI_NONE)
                epi_document_set_choice(e->document, child, EPI_KEY_ATTACH, "nearest");
        }
    }
    for (guint i = 1; i < parts->len; i++)
        epi_document_delete(e->document, g_array_index(parts, uint32_t, i));
    edit_set_note(e, root, EDIT_PLACED_FROM, NULL);
    return true;
}

// --- What was done to them ---

// A new array of the root and its own parts, each after its parent.
static GArray *list_parts(const editor *e, uint32_t root)
{
    GArray *parts = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(uint32_t)), &root, 1);
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GArray) children = epi_document_children(e->document, g_array_index(parts, uint32_t, i));
        for (guint k = 0; k < children->len; k++)
            if (edit_note(e, g_array_index(children, uint32_t, k), EDIT_PART))
                g_array_append_vals(parts, &g_array_index(children, uint32_t, k), 1);
    }
    return parts;
}

json_t *edit_list_part_changes(const editor *e, uint32_t root)
{
    json_t *changes = json_array();
    g_autoptr(GArray) parts = list_parts(e, root);
    for (guint i = 1; i < parts->len; i++) {
        const uint32_t node = g_array_index(parts, uint32_t, i), parent = epi_document_parent(e->document, node);
        const json_t *about = edit_note(e, node, EDIT_PART);
        if (!label_of(e, node))
            continue;
        json_t *keys = json_object();
        for (epi_key key = 0; key < EPI_KEY_COUNT; key++) {
            const char *name = epi_key_about(key)->name;
            const json_t *now = key_of(e, node, name), *then = json_object_get(json_object_get(about, "keys"), name);
            if ((now || then) && !json_equal(now, then))
                json_object_set_new(keys, name, now ? json_deep_copy(now) : json_null());
        }
        const char *holder = parent == root ? "" : label_of(e, parent);
        const bool is_moved = g_strcmp0(holder, json_string_value(json_object_get(about, "parent"))) != 0;
        json_array_append_new(changes, json_pack("{ss ss* so}", "name", label_of(e, node), "parent",
                                                 is_moved ? holder : NULL, "keys", keys));
    }
    return changes;
}

// The empty label is the root's. EPI_NONE if there is no such part.
static uint32_t find_part(const editor *e, const GArray *parts, const json_t *label)
{
    for (guint i = 0; label && i < parts->len; i++)
        if (g_strcmp0(i == 0 ? "" : label_of(e, g_array_index(parts, uint32_t, i)), json_string_value(label)) == 0)
            return g_array_index(parts, uint32_t, i);
    return EPI_NONE;
}

bool edit_repeat_part_changes(editor *e, uint32_t root, const json_t *changes, epi_error *error)
{
    g_autoptr(GArray) parts = list_parts(e, root);
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const uint32_t node = find_part(e, parts, json_object_get(change, "name")),
                       parent = find_part(e, parts, json_object_get(change, "parent"));
        if (node == EPI_NONE || node == root)
            continue;
        const char *key;
        json_t *value;
        json_object_foreach(json_object_get(change, "keys"), key, value)
            edit_set_note(e, node, key, json_is_null(value) ? NULL : json_deep_copy(value));
        if (parent != EPI_NONE && !edit_is_within(e, parent, node) &&
            !epi_document_reparent(e->document, node, parent, error))
            return false;
    }
    return true;
}
