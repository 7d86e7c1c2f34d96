// The outliner's rows.
#include "tree.h"

#include "edit/prefab/copy.h"
#include "edit/rig.h"

static GArray *matching_rows(const editor *e, const char *search)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(tree_row));
    g_autofree char *wanted = g_utf8_casefold(search, -1);
    g_autoptr(GArray) nodes = edit_level_nodes(e);
    for (guint i = 0; i < nodes->len; i++) {
        tree_row row = {.node = g_array_index(nodes, uint32_t, i)};
        g_autofree char *name = g_utf8_casefold(edit_name(e, row.node), -1);
        if (strstr(name, wanted))
            g_array_append_val(rows, row);
    }
    return rows;
}

static void push_rows(GArray *stack, const GArray *nodes, uint32_t depth)
{
    for (guint i = nodes->len; i-- > 0;) {
        tree_row row = {.node = g_array_index(nodes, uint32_t, i), .depth = depth};
        g_array_append_val(stack, row);
    }
}

GArray *tree_rows(const editor *e, GHashTable *expanded, const char *search)
{
    if (*search)
        return matching_rows(e, search);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(tree_row));
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(tree_row));
    g_autoptr(GArray) roots = epi_document_children(e->document, EPI_NONE);
    push_rows(stack, roots, 0);
    while (stack->len > 0) {
        tree_row row = g_array_index(stack, tree_row, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        if (!edit_rider(e, row.node) && edit_is_prefab(e, row.node)) // the palette has it
            continue;
        g_autoptr(GArray) children = epi_document_children(e->document, row.node);
        row.has_children = children->len > 0;
        row.is_open = g_hash_table_contains(expanded, GUINT_TO_POINTER(row.node));
        g_array_append_val(rows, row);
        if (row.is_open)
            push_rows(stack, children, row.depth + 1);
    }
    return rows;
}

void tree_reveal_selection(const editor *e, GHashTable *expanded)
{
    for (guint i = 0; i < e->selection->len; i++) {
        const edit_item *item = &g_array_index(e->selection, edit_item, i);
        uint32_t node = i > 0 && item[-1].node == item->node ? EPI_NONE : epi_document_parent(e->document, item->node);
        for (; node != EPI_NONE; node = epi_document_parent(e->document, node))
            g_hash_table_add(expanded, GUINT_TO_POINTER(node));
    }
}

static tree_look look_of_body(const editor *e, uint32_t node, const epi_level_body *body)
{
    static const char *const roles[] = {"Static body", "Kinematic body", "Dynamic body"};
    tree_look look = {body->motion == EPI_MOTION_STATIC ? "epi-static" : "epi-dynamic", roles[body->motion], ""};
    if (edit_has_key(e, node, EPI_KEY_JOINT))
        g_strlcpy(look.detail, "joined", sizeof look.detail);
    else if (body->break_mode != EPI_BREAK_NONE)
        g_strlcpy(look.detail, "breaks", sizeof look.detail);
    return look;
}

static tree_look look_of_copy(const editor *e, uint32_t node)
{
    tree_look look = {"epi-prefab", "Copy of a prefab", ""};
    uint32_t count;
    if (epi_document_instances(e->document, node, &count)) {
        look.role = "Copies of a prefab";
        g_snprintf(look.detail, sizeof look.detail, "×%u", count);
    }
    return look;
}

tree_look tree_look_of(const editor *e, uint32_t node)
{
    const epi_level_body *body = epi_level_body_at(e->level, edit_body(e, node));
    const epi_level_rider *rider = edit_rider(e, node);
    if (body)
        return look_of_body(e, node, body);
    if (epi_level_subjects(e->level, node) & EPI_ON_COPY)
        return look_of_copy(e, node);
    if (epi_level_subjects(e->level, node) & EPI_ON_COVER)
        return (tree_look){"epi-cover", "Cover", "cover"};
    if (epi_level_subjects(e->level, node) & EPI_ON_KEEP_OUT)
        return (tree_look){"epi-path", "Cover and the brush keep out of this", ""};
    if (!rider)
        return edit_joint(e, node) ? (tree_look){"epi-join", "Joint", ""} : (tree_look){"epi-group", "Group", ""};
    if (rider->role == EPI_ROLE_SURFACE)
        return (tree_look){"epi-static", "Surface", ""};
    tree_look look = rider->model ? (tree_look){"epi-decor", "Decor", ""} : (tree_look){"epi-marker", "Marker", ""};
    if (epi_document_is_instanced(e->document, node)) {
        look = (tree_look){"epi-instances", "Instanced decor", ""};
        g_snprintf(look.detail, sizeof look.detail, "×%u", rider->count);
    } else if (rider->nearest) {
        g_strlcpy(look.detail, "nearest", sizeof look.detail);
    }
    return look;
}
