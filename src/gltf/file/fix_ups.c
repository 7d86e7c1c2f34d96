// Export fix-ups: mends what is let through on reading, so that other programs read a saved file rightly and the
// Khronos validator passes it.
#include "gltf/accessor.h"
#include "gltf/document_data.h"

#include <math.h>

// The earlier draft of the physics extension names a node, and the current one a mesh.
static void name_mesh(epi_document *document, json_t *geometry)
{
    uint32_t node = epi_json_whole(json_object_get(geometry, "node"));
    const json_t *source = epi_document_item(document, EPI_LIST_NODES, node);
    if (!json_object_get(source, "mesh") || json_array_size(json_object_get(source, "children")) > 0 ||
        epi_document_is_instanced(document, node) || json_object_get(geometry, "mesh"))
        return;
    json_object_set(geometry, "mesh", json_object_get(source, "mesh"));
    json_object_del(geometry, "node");
    if (node < document->pinned[EPI_LIST_NODES]->len) // so that the others keep their numbers
        document->pinned[EPI_LIST_NODES]->data[node] = true;
}

static void mend_node(const epi_reader *node)
{
    json_t *item = (json_t *)node->item;
    const json_t *physics = epi_json_extension(item, EPI_PHYSICS);
    name_mesh(node->document, json_object_get(json_object_get(physics, "collider"), "geometry"));
    name_mesh(node->document, json_object_get(json_object_get(physics, "trigger"), "geometry"));
    float rotation[4];
    if (epi_field_floats(node, item, "rotation", rotation, 4) && fabs(epi_normalize_rotation(rotation) - 1) > 1e-6)
        json_object_set_new(item, "rotation", epi_json_floats(rotation, 4));
    if (!json_object_get(item, "matrix"))
        return;
    json_object_del(item, "translation");
    json_object_del(item, "rotation");
    json_object_del(item, "scale");
}

// A vertex attribute's elements must each start at a multiple of 4 bytes.
static void align_attribute(const epi_reader *reader, uint32_t index)
{
    epi_accessor accessor;
    json_t *item = (json_t *)epi_document_item(reader->document, EPI_LIST_ACCESSORS, index);
    if (!epi_open_accessor(reader, index, &accessor) || !accessor.data || accessor.count == 0 ||
        (accessor.stride % 4 == 0 && epi_field_whole(reader, item, "byteOffset", 0) % 4 == 0))
        return;
    size_t stride = (accessor.element_size + 3) / 4 * 4;
    uint8_t *data = g_malloc0_n(accessor.count, stride);
    for (size_t i = 0; i < accessor.count; i++)
        memcpy(data + i * stride, accessor.data + i * accessor.stride, accessor.element_size);
    uint32_t view = epi_document_add_view(reader->document, g_bytes_new_take(data, accessor.count * stride), stride);
    json_object_set_new(item, "bufferView", json_integer(view));
    json_object_del(item, "byteOffset");
}

static void mend_mesh(const epi_reader *mesh)
{
    const json_t *primitives = json_object_get(mesh->item, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        json_t *primitive = json_array_get(primitives, i), *attributes = json_object_get(primitive, "attributes");
        epi_json_drop_empty(primitive, "targets");
        for (void *at = json_object_iter(attributes); at; at = json_object_iter_next(attributes, at))
            align_attribute(mesh, epi_json_whole(json_object_iter_value(at)));
    }
}

bool epi_fix_up_export(const epi_reader *reader)
{
    for (epi_list list = EPI_LIST_NODES; list <= EPI_LIST_MESHES; list++) {
        for (uint32_t i = 0; i < epi_document_count(reader->document, list) && epi_reader_ok(reader); i++) {
            epi_reader at = epi_reader_at(reader, list, i);
            if (at.item)
                (list == EPI_LIST_NODES ? mend_node : mend_mesh)(&at);
        }
    }
    return epi_reader_ok(reader);
}
