// A C interface to Draco's mesh decoder.
#include "gltf/decode/draco.h"

#include <draco/compression/decode.h>

#include <list>
#include <memory>
#include <vector>

struct epi_draco {
    std::unique_ptr<draco::Mesh> mesh;
    std::vector<uint32_t> indices;
    std::list<std::vector<uint8_t>> attributes;
};

epi_draco *epi_draco_decode(const uint8_t *data, size_t size)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok())
        return nullptr;
    auto result = std::make_unique<epi_draco>();
    result->mesh = std::move(decoded).value();
    for (draco::FaceIndex face(0); face < result->mesh->num_faces(); ++face)
        for (draco::PointIndex corner : result->mesh->face(face))
            result->indices.push_back(corner.value());
    return result.release();
} catch (const std::exception &) {
    return nullptr;
}

void epi_draco_free(epi_draco *draco)
{
    delete draco;
}

uint32_t epi_draco_vertex_count(const epi_draco *draco)
{
    return draco->mesh->num_points();
}

const uint32_t *epi_draco_indices(const epi_draco *draco, uint32_t *count)
{
    *count = static_cast<uint32_t>(draco->indices.size());
    return draco->indices.data();
}

static uint32_t component_of(draco::DataType type)
{
    switch (type) {
    case draco::DT_INT8:
        return 5120;
    case draco::DT_UINT8:
        return 5121;
    case draco::DT_INT16:
        return 5122;
    case draco::DT_UINT16:
        return 5123;
    case draco::DT_UINT32:
        return 5125;
    case draco::DT_FLOAT32:
        return 5126;
    default:
        return 0;
    }
}

const uint8_t *epi_draco_attribute(epi_draco *draco, uint32_t id, uint32_t *component, uint32_t *components)
try {
    const draco::PointAttribute *attribute = draco->mesh->GetAttributeByUniqueId(id);
    if (!attribute || !attribute->buffer() || component_of(attribute->data_type()) == 0)
        return nullptr;
    *component = component_of(attribute->data_type());
    *components = attribute->num_components();
    size_t size = *components * static_cast<size_t>(draco::DataTypeLength(attribute->data_type()));
    uint32_t count = draco->mesh->num_points();
    if (!attribute->is_mapping_identity() && attribute->indices_map_size() < count)
        return nullptr;
    std::vector<uint8_t> &values = draco->attributes.emplace_back(size * count);
    for (uint32_t point = 0; point < count; point++) {
        draco::AttributeValueIndex value = attribute->mapped_index(draco::PointIndex(point));
        if (static_cast<size_t>(attribute->GetBytePos(value)) + size > attribute->buffer()->data_size())
            return nullptr;
        std::copy_n(attribute->GetAddress(value), size, values.data() + point * size);
    }
    return values.data();
} catch (const std::exception &) {
    return nullptr;
}
