// Adds up what a document would decode to, so that one past the limits is refused before any of it is.
#include "gltf/decode/assets.h"
#include "gltf/document_data.h"
#include "gltf/limit.h"

static size_t count_of(const epi_document *document, const json_t *accessor)
{
    const json_t *item = epi_document_item(document, EPI_LIST_ACCESSORS, epi_json_whole(accessor));
    return item ? epi_json_whole(json_object_get(item, "count")) : 0;
}

static size_t primitive_bytes(const epi_document *document, const json_t *primitive)
{
    const json_t *attributes = json_object_get(primitive, "attributes");
    const json_t *indices = json_object_get(primitive, "indices"), *mode = json_object_get(primitive, "mode");
    size_t vertices = count_of(document, json_object_get(attributes, "POSITION"));
    size_t corners = indices ? count_of(document, indices) : vertices;
    if (mode && epi_json_whole(mode) != EPI_MODE_TRIANGLES)
        corners *= epi_json_whole(mode) < EPI_MODE_TRIANGLES ? 0 : 3;
    size_t kept = json_object_get(attributes, "NORMAL") ? MIN(vertices, corners) : corners;
    return kept * sizeof(epi_vertex) + corners * sizeof(uint32_t);
}

static bool check_meshes(const epi_reader *reader)
{
    size_t total = 0;
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_MESHES); i++) {
        epi_reader mesh = epi_reader_at(reader, EPI_LIST_MESHES, i);
        const json_t *primitives = json_object_get(mesh.item, "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++) {
            total += primitive_bytes(reader->document, json_array_get(primitives, k));
            if (total > EPI_MAX_MESH_BYTES)
                return EPI_REFUSE(&mesh, "its counts take the decoded meshes to %zu MiB, over the limit of %zu",
                                  total / EPI_MEBIBYTE, EPI_MAX_MESH_BYTES / EPI_MEBIBYTE);
        }
    }
    return true;
}

static bool check_images(const epi_reader *reader)
{
    g_autofree bool *counted = g_new0(bool, epi_document_count(reader->document, EPI_LIST_IMAGES) + 1);
    size_t total = 0;
    for (uint32_t i = 0; i < EPI_MAP_COUNT * epi_document_count(reader->document, EPI_LIST_MATERIALS); i++) {
        uint32_t index = epi_material_image(reader->document, i / EPI_MAP_COUNT, i % EPI_MAP_COUNT), width = 0,
                 height = 0;
        if (index == EPI_NONE || counted[index])
            continue;
        counted[index] = true;
        epi_reader image = epi_reader_at(reader, EPI_LIST_IMAGES, index);
        if (!epi_measure_image(&image, &width, &height))
            continue;
        if (width > EPI_MAX_IMAGE_SIDE || height > EPI_MAX_IMAGE_SIDE)
            return EPI_REFUSE(&image, "it is %u by %u pixels, and the limit is %u a side", width, height,
                              EPI_MAX_IMAGE_SIDE);
        total += (size_t)width * height * 4;
        if (total > EPI_MAX_IMAGE_BYTES)
            return EPI_REFUSE(&image, "it takes the decoded images over the limit of %zu MiB",
                              EPI_MAX_IMAGE_BYTES / EPI_MEBIBYTE);
    }
    return epi_reader_ok(reader);
}

static bool check_instances(const epi_reader *reader)
{
    size_t total = 0;
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_NODES); i++) {
        epi_reader node = epi_reader_at(reader, EPI_LIST_NODES, i);
        json_t *attributes = json_object_get(epi_json_extension(node.item, EPI_INSTANCING), "attributes");
        total += count_of(reader->document, json_object_iter_value(json_object_iter(attributes)));
        if (total > EPI_MAX_INSTANCES)
            return EPI_REFUSE(&node, "it takes the level to %zu instances, over the limit of %u", total,
                              EPI_MAX_INSTANCES);
    }
    return true;
}

bool epi_check_node_count(size_t count, const char *name, epi_error *error)
{
    return count <= EPI_MAX_NODES ||
           EPI_FAIL(error, "%s: it has %zu nodes, and the limit is %u; store repeated decor as instances", name, count,
                    EPI_MAX_NODES);
}

bool epi_check_sizes(const epi_reader *reader)
{
    return check_meshes(reader) && check_images(reader) && check_instances(reader);
}
