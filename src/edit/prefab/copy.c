// Finding prefabs in the document, which unlike the level is up to date within a step.
#include "edit/prefab/copy.h"

#include "author/import.h"
#include "author/prefab.h"
#include "author/tree.h"
#include "edit/palette/palette.h"
#include "level/prefabs.h"

// Reading a key reads them all, and most nodes have none.
static bool read_key(const editor *e, uint32_t node, epi_key key, epi_key_value *value)
{
    const json_t *item = epi_document_item(e->document, EPI_LIST_NODES, node);
    const json_t *mesh = epi_document_item(e->document, EPI_LIST_MESHES, edit_mesh_of(e, node));
    return (json_object_get(item, "extras") || json_object_get(mesh, "extras")) &&
           epi_document_key(e->document, node, key, value, NULL) && value->given;
}

const char *edit_copied(const editor *e, uint32_t node)
{
    epi_key_value value;
    return read_key(e, node, EPI_KEY_COPY, &value) ? value.name : NULL;
}

bool edit_is_prefab(const editor *e, uint32_t node)
{
    epi_key_value value;
    return read_key(e, node, EPI_KEY_PREFAB, &value) && value.number != 0 && !edit_copied(e, node);
}

static bool is_same_name(const char *a, const char *b)
{
    if (!a || !b)
        return false;
    g_autofree char *first = epi_fold_prefab_name(a), *second = epi_fold_prefab_name(b);
    return g_str_equal(first, second);
}

bool edit_is_copy_of(const editor *e, uint32_t node, const char *name)
{
    return name && is_same_name(edit_copied(e, node), name);
}

uint32_t edit_prefab_around(const editor *e, uint32_t node)
{
    while (node != EPI_NONE && !edit_is_prefab(e, node))
        node = epi_document_parent(e->document, node);
    return node;
}

uint32_t edit_find_prefab(const editor *e, const char *name)
{
    g_autoptr(GArray) nodes = name ? epi_document_subtree(e->document, EPI_NONE) : NULL;
    for (guint i = 0; nodes && i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (is_same_name(epi_document_node_name(e->document, node), name) && edit_is_prefab(e, node))
            return node;
    }
    return EPI_NONE;
}

const epi_copy_group *edit_copy_group(const editor *e, uint32_t node)
{
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(e->level, i)) && group->node != node; i++)
        continue;
    return group;
}

GArray *edit_level_nodes(const editor *e)
{
    GArray *nodes = epi_document_subtree(e->document, EPI_NONE);
    g_autofree bool *left_out = g_new0(bool, epi_document_count(e->document, EPI_LIST_NODES) + 1);
    guint kept = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i), parent = epi_document_parent(e->document, node);
        // A prefab is hidden from other programs or unused by the level, which is quicker to see than its key.
        const epi_level_node *known = e->level ? epi_level_node_at(e->level, node) : NULL;
        const bool may_be = !known || !known->used ||
                            json_object_get(epi_document_item(e->document, EPI_LIST_NODES, node), "extensions");
        left_out[node] = (parent != EPI_NONE && left_out[parent]) || (may_be && edit_is_prefab(e, node));
        if (!left_out[node])
            g_array_index(nodes, uint32_t, kept++) = node;
    }
    return g_array_set_size(nodes, kept);
}

bool edit_check_prefab_contents(const editor *e, uint32_t node, epi_error *error)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, node);
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t each = g_array_index(nodes, uint32_t, i);
        if (edit_copied(e, each))
            return EPI_FAIL(error, "\"%s\" is a copy, which a prefab cannot hold; unpack it first", edit_name(e, each));
        if (epi_level_subjects(e->level, each) & EPI_ON_COVER)
            return EPI_FAIL(error, "\"%s\" is cover, which does not grow in a prefab; paint it instead",
                            edit_name(e, each));
    }
    return true;
}

uint32_t edit_picture_of(editor *e, uint32_t prefab, epi_error *error)
{
    const uint32_t copy = epi_document_add_node(e->document, EPI_NONE, NULL);
    const uint32_t mesh = epi_document_set_copy(e->document, copy, prefab, error) ? edit_mesh_of(e, copy) : EPI_NONE;
    epi_document_delete(e->document, copy);
    return mesh;
}

bool edit_replace_prefab(editor *e, uint32_t prefab, uint32_t node, epi_error *error)
{
    if (!epi_document_replace_prefab(e->document, prefab, node, error))
        return false;
    for (guint i = 0; i < e->palette->len; i++) {
        const edit_model *model = e->palette->pdata[i];
        if (!model->is_picture || !is_same_name(model->prefab, edit_name(e, node)))
            continue;
        const uint32_t picture = edit_picture_of(e, node, error);
        if (picture == EPI_NONE)
            return false;
        epi_document_set_mesh(e->document, model->node, picture);
    }
    return true;
}

bool edit_renew_prefabs(editor *e, const GArray *changed, epi_error *error)
{
    // Once a prefab is replaced, its old nodes are gone, and are in no prefab.
    for (guint i = 0; i < changed->len; i++) {
        const uint32_t node = g_array_index(changed, uint32_t, i);
        const uint32_t prefab =
            epi_document_item(e->document, EPI_LIST_NODES, node) ? edit_prefab_around(e, node) : EPI_NONE;
        if (prefab == EPI_NONE)
            continue;
        const uint32_t fresh = epi_document_duplicate(e->document, prefab);
        epi_document_set_key(e->document, fresh, EPI_KEY_PREFAB, NULL);
        if (!edit_replace_prefab(e, prefab, fresh, error))
            return false;
    }
    return true;
}
