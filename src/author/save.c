// Saves a level's document, with the export fix-ups that its keys call for.
#include "author/save.h"

#include "author/tree.h"
#include "gltf/document_data.h"
#include "gltf/file/writer.h"
#include "level/keys.h"

static bool is_on(const epi_document *document, uint32_t node, epi_key key)
{
    epi_key_value value;
    return epi_document_key(document, node, key, &value, NULL) && value.number != 0;
}

// Other programs would draw them through the body that they are pieces of.
static void hide_pieces(epi_document *document)
{
    g_autoptr(GArray) order = epi_document_subtree(document, EPI_NONE);
    g_autofree bool *breaks = g_new0(bool, epi_document_count(document, EPI_LIST_NODES) + 1); // it, or one above it
    for (unsigned i = 0; i < order->len; i++) {
        uint32_t node = g_array_index(order, uint32_t, i), parent = epi_document_parent(document, node);
        bool beneath = parent != EPI_NONE && breaks[parent];
        breaks[node] = beneath || is_on(document, node, EPI_KEY_BREAK);
        if (beneath && is_on(document, node, EPI_KEY_PIECE))
            epi_document_set_visible(document, node, false);
    }
}

// Without instances it would be written as a plain node, which is one copy.
static void drop_empty_copies(epi_document *document)
{
    for (uint32_t node = 0, count; node < epi_document_count(document, EPI_LIST_NODES); node++) {
        epi_key_value copy;
        epi_document_instances(document, node, &count);
        if (count == 0 && epi_document_is_instanced(document, node) &&
            epi_document_key(document, node, EPI_KEY_COPY, &copy, NULL) && copy.given)
            epi_document_delete(document, node);
    }
}

// glTF allows only a matrix that can be taken apart into a translation, a rotation and a scale.
static void replace_bad_matrix(const epi_reader *node)
{
    epi_transform local = epi_read_node_transform(node);
    epi_trs trs;
    if (!epi_transform_to_trs(&local, &trs) || trs.scale[0] * trs.scale[1] * trs.scale[2] == 0)
        epi_document_set_local(node->document, node->index, &local);
}

static void fix_up(const epi_reader *copy)
{
    hide_pieces(copy->document);
    drop_empty_copies(copy->document);
    for (uint32_t i = 0; i < epi_document_count(copy->document, EPI_LIST_NODES) && epi_reader_ok(copy); i++) {
        epi_reader node = epi_reader_at(copy, EPI_LIST_NODES, i);
        if (json_object_get(node.item, "matrix"))
            replace_bad_matrix(&node);
    }
}

bool epi_document_save(const epi_document *document, const char *path, epi_error *error)
{
    return epi_document_write_file(document, path, fix_up, error);
}

GBytes *epi_document_encode(const epi_document *document, bool binary, epi_error *error)
{
    return epi_document_write_bytes(document, binary, fix_up, error);
}
