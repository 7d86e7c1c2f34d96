// Places, reparents and deletes nodes, along with any parent that only holds their shear.
#include "author/tree.h"

#include "gltf/document_data.h"
#include "level/keys.h"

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
            epi_document_unhang(document, holder, node);
            epi_document_erase(document, EPI_LIST_NODES, holder);
        }
        epi_document_set_trs(document, node, &outer);
        return;
    }
    if (holder == node) {
        holder = epi_document_add_loose_node(document, NULL);
        epi_document_set_number(document, holder, EPI_KEY_SHEAR, 1);
        epi_document_unhang(document, node, holder);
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
    epi_document_unhang(document, moved, EPI_NONE);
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
    epi_document_unhang(document, top, EPI_NONE);
    for (unsigned i = 0; i < subtree->len; i++)
        epi_document_erase(document, EPI_LIST_NODES, g_array_index(subtree, uint32_t, i));
}
