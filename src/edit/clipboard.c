// The clipboard is a document, whose roots are the selection as it stood in the world.
#include "edit/clipboard.h"

#include "author/import.h"
#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "edit/visibility.h"

// A note with the checksum of a node's model, by which it is found again in a palette.
#define MODEL "editor_model"

struct edit_clipboard {
    editor holder; // of the document, and nothing else
    vec foot;
};

void edit_free_clipboard(edit_clipboard *clipboard)
{
    epi_document_unref(clipboard->holder.document);
    g_free(clipboard);
}

// `kept` is in order.
static void keep_instances(epi_document *document, uint32_t node, const GArray *kept)
{
    uint32_t count;
    epi_document_instances(document, node, &count);
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0, next = 0; i < count; i++) {
        if (next < kept->len && g_array_index(kept, uint32_t, next) == i)
            next++;
        else
            g_array_append_val(others, i);
    }
    epi_document_erase_instances(document, node, (uint32_t *)others->data, others->len);
}

static void note_models(const editor *e, uint32_t root, editor *holder, uint32_t copy)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, root);
    g_autoptr(GArray) copies = epi_document_subtree(holder->document, copy);
    for (guint i = 0; i < MIN(nodes->len, copies->len); i++) {
        const edit_model *model = edit_model_of(e, g_array_index(nodes, uint32_t, i));
        if (model && model->checksum && !edit_copied(e, g_array_index(nodes, uint32_t, i)) &&
            edit_mesh_of(e, g_array_index(nodes, uint32_t, i)) == model->index)
            edit_set_note(holder, g_array_index(copies, uint32_t, i), MODEL, json_string(model->checksum));
    }
}

// The prefabs that the copies within the roots need are roots too.
static void add_prefabs(const editor *e, GArray *roots)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) prefabs = g_hash_table_new(NULL, NULL);
    for (guint i = 0, count = roots->len; i < count; i++) {
        g_autoptr(GArray) nodes = epi_document_subtree(e->document, g_array_index(roots, uint32_t, i));
        for (guint k = 0; k < nodes->len; k++) {
            const char *name = edit_copied(e, g_array_index(nodes, uint32_t, k));
            const uint32_t prefab =
                name && g_hash_table_add(names, (void *)name) ? edit_find_prefab(e, name) : EPI_NONE;
            if (prefab != EPI_NONE && g_hash_table_add(prefabs, GUINT_TO_POINTER(prefab)))
                g_array_append_val(roots, prefab);
        }
    }
}

edit_clipboard *edit_copy(const editor *e, epi_error *error)
{
    g_autoptr(GArray) items = edit_selected_roots(e);
    if (items->len == 0) {
        epi_set_error(error, "Select what to copy first");
        return NULL;
    }
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < items->len; i += MAX(edit_instance_run(items, i, indices), 1))
        g_array_append_val(roots, g_array_index(items, edit_item, i).node);
    add_prefabs(e, roots);
    edit_clipboard *clipboard = g_new0(edit_clipboard, 1);
    epi_document *document = clipboard->holder.document = epi_document_new(&e->desc);
    clipboard->foot = edit_selection_pivot(e);
    g_autoptr(GArray) copies = epi_document_import_nodes(document, e->document, roots, EPI_NONE);
    for (guint i = 0, k = 0; i < items->len; i += MAX(indices->len, 1), k++) {
        const uint32_t root = g_array_index(roots, uint32_t, k), copy = g_array_index(copies, uint32_t, k);
        const epi_transform world = epi_document_world(e->document, root);
        note_models(e, root, &clipboard->holder, copy);
        epi_document_set_local(document, copy, &world);
        if (edit_instance_run(items, i, indices) > 0)
            keep_instances(document, copy, indices);
    }
    return clipboard;
}

static void find_models(editor *e, uint32_t root)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, root);
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        const char *checksum = json_string_value(edit_note(e, node, MODEL));
        for (guint k = 0; checksum && k < e->palette->len; k++) {
            const edit_model *model = e->palette->pdata[k];
            if (g_strcmp0(model->checksum, checksum) == 0) {
                edit_show_model(e, node, model);
                break;
            }
        }
        edit_set_note(e, node, MODEL, NULL);
    }
}

bool edit_paste(editor *e, const edit_clipboard *clipboard, const vec *point, uint32_t surface, epi_error *error)
{
    const epi_document *from = clipboard->holder.document;
    g_autoptr(GHashTable) used = edit_used_names(e);
    g_autoptr(GArray) roots = epi_document_children(from, EPI_NONE);
    g_autoptr(GArray) prefabs = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = roots->len; i-- > 0;) {
        const uint32_t root = g_array_index(roots, uint32_t, i);
        if (!edit_is_prefab(&clipboard->holder, root))
            continue;
        if (edit_find_prefab(e, edit_name(&clipboard->holder, root)) == EPI_NONE)
            g_array_append_val(prefabs, root);
        g_array_remove_index(roots, i);
    }
    const bool is_isolating = edit_is_isolating(e);
    edit_begin(e, "Paste");
    g_array_unref(epi_document_import_nodes(e->document, from, prefabs, EPI_NONE));
    g_autoptr(GArray) copies = epi_document_import_nodes(e->document, from, roots, edit_carrier_of(e, surface));
    edit_select_none(e);
    bool ok = true;
    for (guint i = 0; ok && i < copies->len; i++) {
        const uint32_t node = g_array_index(copies, uint32_t, i);
        epi_transform world = epi_document_world(from, g_array_index(roots, uint32_t, i));
        if (point)
            vec_store(vec_add(vec_of(world.position), vec_sub(*point, clipboard->foot)), world.position);
        ok = epi_document_set_world(e->document, node, &world, error);
        find_models(e, node);
        edit_set_duplicate_apart(e, used, node);
        edit_fit_isolation(e, node, is_isolating);
        edit_select(e, &EDIT_NODE(node), 1, EDIT_ADD);
    }
    return edit_finish(e, ok, error);
}
