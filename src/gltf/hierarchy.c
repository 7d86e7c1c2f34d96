// Checks and walks a document's tree of nodes, without recursion.
#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <math.h>

uint32_t epi_document_parent(const epi_document *document, uint32_t node)
{
    return node < epi_document_count(document, EPI_LIST_NODES)
               ? epi_document_slot(document, EPI_LIST_NODES, node)->parent
               : EPI_NONE;
}

const char *epi_document_node_name(const epi_document *document, uint32_t node)
{
    const char *name = json_string_value(json_object_get(epi_document_item(document, EPI_LIST_NODES, node), "name"));
    return name ? name : "";
}

static void append_children(const epi_document *document, uint32_t node, GArray *nodes)
{
    uint32_t scene = epi_document_scene(document);
    if (node == EPI_NONE && scene == EPI_NONE) {
        for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_NODES); i++)
            if (epi_document_item(document, EPI_LIST_NODES, i) && epi_document_parent(document, i) == EPI_NONE)
                g_array_append_val(nodes, i);
        return;
    }
    const json_t *list = node == EPI_NONE
                             ? json_object_get(epi_document_item(document, EPI_LIST_SCENES, scene), "nodes")
                             : json_object_get(epi_document_item(document, EPI_LIST_NODES, node), "children");
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint32_t child = epi_json_whole(json_array_get(list, i));
        g_array_append_val(nodes, child);
    }
}

GArray *epi_document_children(const epi_document *document, uint32_t node)
{
    GArray *children = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    append_children(document, node, children);
    return children;
}

GArray *epi_document_subtree(const epi_document *document, uint32_t node)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(stack, node);
    while (stack->len > 0) {
        unsigned top = stack->len - 1;
        uint32_t next = g_array_index(stack, uint32_t, top);
        g_array_set_size(stack, top);
        if (next != EPI_NONE)
            g_array_append_val(order, next);
        append_children(document, next, stack);
        uint32_t *pushed = &g_array_index(stack, uint32_t, top);
        for (unsigned count = stack->len - top, i = 0; i < count / 2; i++) {
            uint32_t first = pushed[i];
            pushed[i] = pushed[count - 1 - i];
            pushed[count - 1 - i] = first;
        }
    }
    return order;
}

epi_transform epi_read_node_transform(const epi_reader *node)
{
    double matrix[16];
    if (epi_field_doubles(node, node->item, "matrix", matrix, 16)) {
        epi_transform result = {.position = {matrix[12], matrix[13], matrix[14]}};
        for (int i = 0; i < 9; i++)
            result.basis[i] = (float)matrix[i / 3 * 4 + i % 3];
        if (fabs(matrix[3]) + fabs(matrix[7]) + fabs(matrix[11]) + fabs(matrix[15] - 1) > 1e-3)
            epi_reader_fail(node, "matrix is not affine; it is column-major, so its last row must be 0, 0, 0, 1");
        return result;
    }
    epi_trs trs = EPI_TRS_IDENTITY;
    epi_field_doubles(node, node->item, "translation", trs.translation, 3);
    epi_field_rotation(node, node->item, "rotation", trs.rotation);
    epi_field_floats(node, node->item, "scale", trs.scale, 3);
    return epi_transform_of_trs(&trs);
}

epi_transform epi_document_local(const epi_document *document, uint32_t node)
{
    epi_outcome outcome = {0};
    epi_reader reader = {.document = (epi_document *)document, .outcome = &outcome};
    reader = epi_reader_at(&reader, EPI_LIST_NODES, node);
    return epi_read_node_transform(&reader);
}

epi_transform epi_document_world(const epi_document *document, uint32_t node)
{
    // From the root down, so that it rounds as a level does.
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (; node != EPI_NONE; node = epi_document_parent(document, node))
        g_array_append_val(path, node);
    epi_transform world = EPI_TRANSFORM_IDENTITY;
    for (unsigned i = path->len; i-- > 0;) {
        epi_transform local = epi_document_local(document, g_array_index(path, uint32_t, i));
        world = epi_transform_multiply(&world, &local);
    }
    return world;
}

// --- Checks ---

static bool find_parents(const epi_reader *reader)
{
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_NODES); i++) {
        epi_reader node = epi_reader_at(reader, EPI_LIST_NODES, i);
        const json_t *children = epi_field_array(&node, node.item, "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            uint32_t child = epi_json_whole(json_array_get(children, k));
            epi_slot *slot = epi_document_slot(reader->document, EPI_LIST_NODES, child);
            if (child == i)
                return EPI_REFUSE(&node, "it is its own child, which is a cycle");
            if (slot->parent != EPI_NONE)
                return EPI_REFUSE(&node,
                                  "its child %u is already a child of node %u; a node has one parent and no cycle",
                                  child, slot->parent);
            slot->parent = i;
        }
    }
    return epi_reader_ok(reader);
}

typedef struct ancestry {
    uint32_t depth; // 0 until a root is found to lead here
    uint32_t root;
    uint32_t listed; // the last scene that listed it, plus 1
    uint32_t kept;   // the same, once it is known to belong there
    bool in_default; // scene
} ancestry;

static bool trace_ancestry(const epi_reader *reader, ancestry *nodes)
{
    const epi_document *document = reader->document;
    uint32_t count = epi_document_count(document, EPI_LIST_NODES);
    for (uint32_t root = 0; root < count; root++) {
        if (epi_document_parent(document, root) != EPI_NONE)
            continue;
        g_autoptr(GArray) subtree = epi_document_subtree(document, root);
        for (unsigned i = 0; i < subtree->len; i++) {
            uint32_t node = g_array_index(subtree, uint32_t, i);
            nodes[node].root = root;
            nodes[node].depth = i == 0 ? 1 : nodes[epi_document_parent(document, node)].depth + 1;
            if (nodes[node].depth > EPI_MAX_DEPTH) {
                epi_reader deep = epi_reader_at(reader, EPI_LIST_NODES, node);
                return EPI_REFUSE(&deep, "the hierarchy is deeper here than the limit of %u", EPI_MAX_DEPTH);
            }
        }
    }
    for (uint32_t node = 0; node < count; node++) {
        if (nodes[node].depth > 0)
            continue;
        for (uint32_t step = 0; step < count; step++) // from what hangs off the cycle, on to the cycle itself
            node = epi_document_parent(document, node);
        epi_reader looped = epi_reader_at(reader, EPI_LIST_NODES, node);
        return EPI_REFUSE(&looped, "it is its own ancestor, which is a cycle");
    }
    return true;
}

// A scene may list only roots, once each. What it has anyway is unlisted, and so is what another scene would take
// from the default one. The rest become roots.
static void mend_scene(const epi_reader *scene, ancestry *nodes)
{
    const json_t *listed = epi_field_array(scene, scene->item, "nodes");
    uint32_t mark = scene->index + 1;
    for (size_t i = 0; i < json_array_size(listed); i++)
        nodes[epi_json_whole(json_array_get(listed, i))].listed = mark;
    json_auto_t *roots = json_array();
    for (size_t i = 0; i < json_array_size(listed); i++) {
        uint32_t node = epi_json_whole(json_array_get(listed, i));
        epi_slot *slot = epi_document_slot(scene->document, EPI_LIST_NODES, node);
        bool repeated =
            nodes[node].kept == mark || (slot->parent != EPI_NONE && nodes[nodes[node].root].listed == mark);
        bool taken = slot->parent != EPI_NONE && nodes[node].in_default;
        if (repeated || slot->parent != EPI_NONE)
            epi_reader_warn(scene, "roots", "it lists node %u, which %s", node,
                            repeated ? "it has already; it is used once"
                            : taken  ? "is not a root; it stays in the default scene"
                                     : "is not a root; it is made one");
        if (repeated || taken)
            continue;
        slot->parent = EPI_NONE;
        nodes[node].kept = mark;
        json_array_append(roots, json_array_get(listed, i));
    }
    if (json_array_size(roots) != json_array_size(listed))
        json_object_set((json_t *)scene->item, "nodes", roots);
}

// Takes the nodes that became roots out of their old parent's list.
static void mend_children_of(const epi_reader *node)
{
    const json_t *children = json_object_get(node->item, "children");
    if (!children)
        return;
    json_auto_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(children); i++)
        if (epi_document_parent(node->document, epi_json_whole(json_array_get(children, i))) == node->index)
            json_array_append(kept, json_array_get(children, i));
    if (json_array_size(kept) != json_array_size(children))
        json_object_set((json_t *)node->item, "children", kept);
}

static void mend_children(const epi_reader *reader)
{
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_NODES); i++) {
        epi_reader node = epi_reader_at(reader, EPI_LIST_NODES, i);
        mend_children_of(&node);
    }
}

bool epi_check_hierarchy(const epi_reader *reader)
{
    uint32_t count = epi_document_count(reader->document, EPI_LIST_NODES);
    g_autofree ancestry *nodes = g_new0(ancestry, count + 1);
    if (!find_parents(reader) || !trace_ancestry(reader, nodes))
        return false;
    epi_reader first = epi_reader_at(reader, EPI_LIST_SCENES, epi_document_scene(reader->document));
    mend_scene(&first, nodes);
    mend_children(reader);
    g_autoptr(GArray) shown = epi_document_subtree(reader->document, EPI_NONE);
    for (unsigned i = 0; i < shown->len; i++)
        nodes[g_array_index(shown, uint32_t, i)].in_default = true;
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_SCENES); i++) {
        epi_reader scene = epi_reader_at(reader, EPI_LIST_SCENES, i);
        if (i != first.index)
            mend_scene(&scene, nodes);
    }
    mend_children(reader);
    epi_field_index(reader, reader->item, "scene", EPI_LIST_SCENES);
    return epi_reader_ok(reader);
}
