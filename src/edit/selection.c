// The selection, as a sorted array.
#include "edit/selection.h"

#include "author/tree.h"
#include "edit/prefab/copy.h"

#include <stdlib.h>

static int compare_items(const void *first, const void *second)
{
    const edit_item *a = first, *b = second;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return (a->instance > b->instance) - (a->instance < b->instance);
}

static bool holds(const GArray *sorted, edit_item item)
{
    return sorted->len > 0 && bsearch(&item, sorted->data, sorted->len, sizeof item, compare_items);
}

void edit_sort_items(GArray *items)
{
    g_array_sort(items, compare_items);
    edit_item *all = (edit_item *)items->data;
    guint kept = 0;
    for (guint i = 0; i < items->len; i++) {
        if (kept == 0 || compare_items(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    }
    g_array_set_size(items, kept);
}

void edit_select(editor *e, const edit_item *items, size_t count, edit_select_mode mode)
{
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(edit_item));
    g_array_append_vals(given, items, (guint)count);
    edit_sort_items(given);
    GArray *result = mode == EDIT_REMOVE ? g_array_new(FALSE, FALSE, sizeof(edit_item)) : g_array_copy(given);
    for (guint i = 0; mode != EDIT_REPLACE && i < e->selection->len; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        if (!holds(given, item))
            g_array_append_val(result, item);
    }
    edit_sort_items(result);
    g_array_unref(e->selection);
    e->selection = result;
}

void edit_select_node(editor *e, uint32_t node)
{
    edit_select(e, &EDIT_NODE(node), 1, EDIT_REPLACE);
}

void edit_select_none(editor *e)
{
    g_array_set_size(e->selection, 0);
}

static void append_nodes(GArray *items, const GArray *nodes)
{
    for (guint i = 0; i < nodes->len; i++)
        g_array_append_val(items, EDIT_NODE(g_array_index(nodes, uint32_t, i)));
}

void edit_select_nodes(editor *e, const GArray *nodes)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    append_nodes(items, nodes);
    edit_select(e, (edit_item *)items->data, items->len, EDIT_REPLACE);
}

void edit_select_all(editor *e)
{
    g_autoptr(GArray) nodes = edit_level_nodes(e);
    edit_select_nodes(e, nodes);
}

void edit_select_parents(editor *e)
{
    g_autoptr(GArray) items = g_array_copy(e->selection);
    for (guint i = 0; i < items->len; i++) {
        edit_item *item = &g_array_index(items, edit_item, i);
        uint32_t parent = item->instance == EPI_NONE ? epi_document_link_parent(e->document, item->node) : item->node;
        if (parent != EPI_NONE)
            *item = EDIT_NODE(parent);
    }
    edit_select(e, (edit_item *)items->data, items->len, EDIT_REPLACE);
}

void edit_select_children(editor *e)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < e->selection->len; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        if (item.instance != EPI_NONE)
            continue;
        g_autoptr(GArray) children = epi_document_children(e->document, item.node);
        append_nodes(items, children);
    }
    if (items->len > 0)
        edit_select(e, (edit_item *)items->data, items->len, EDIT_REPLACE);
}

bool edit_is_selected(const editor *e, edit_item item)
{
    return holds(e->selection, item);
}

static bool is_beneath_selection(const editor *e, edit_item item)
{
    uint32_t node = item.instance == EPI_NONE ? epi_document_parent(e->document, item.node) : item.node;
    while (node != EPI_NONE && !edit_is_selected(e, EDIT_NODE(node)))
        node = epi_document_parent(e->document, node);
    return node != EPI_NONE;
}

bool edit_is_carried(const editor *e, edit_item item)
{
    return edit_is_selected(e, item) || is_beneath_selection(e, item);
}

GArray *edit_selected_roots(const editor *e)
{
    GArray *roots = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < e->selection->len; i++) {
        edit_item item = g_array_index(e->selection, edit_item, i);
        if (!is_beneath_selection(e, item))
            g_array_append_val(roots, item);
    }
    return roots;
}

guint edit_instance_run(const GArray *items, guint first, GArray *indices)
{
    const edit_item *all = (const edit_item *)items->data;
    g_array_set_size(indices, 0);
    for (guint i = first; i < items->len && all[i].node == all[first].node && all[i].instance != EPI_NONE; i++)
        g_array_append_vals(indices, &all[i].instance, 1);
    return indices->len;
}

vec edit_selection_pivot(const editor *e)
{
    g_autoptr(GArray) roots = edit_selected_roots(e);
    vec mean = {0};
    for (guint i = 0; i < roots->len; i++)
        mean = vec_step(mean, edit_pivot(e, g_array_index(roots, edit_item, i)), 1.0 / roots->len);
    return mean;
}

edit_bounds edit_selection_bounds(const editor *e)
{
    g_autoptr(GArray) roots = edit_selected_roots(e);
    edit_bounds bounds = EDIT_NO_BOUNDS;
    for (guint i = 0; i < roots->len; i++)
        edit_add_bounds(e, g_array_index(roots, edit_item, i), &bounds);
    return bounds;
}
