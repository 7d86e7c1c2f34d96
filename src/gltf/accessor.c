// Checked views of a document's binary data.
#include "gltf/accessor.h"

#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <math.h>
#include <meshoptimizer.h>

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "glTF's data is read in place");

bool epi_view_range(const epi_reader *view, const json_t *range, const uint8_t **data, size_t *size)
{
    uint32_t buffer = epi_field_needed_index(view, range, "buffer", EPI_LIST_BUFFERS);
    size_t offset = epi_field_whole(view, range, "byteOffset", 0), available = 0;
    *size = epi_field_whole(view, range, "byteLength", EPI_NONE);
    if (!epi_reader_ok(view))
        return false;
    GBytes *bytes = epi_document_slot(view->document, EPI_LIST_BUFFERS, buffer)->bytes;
    const uint8_t *start = bytes ? g_bytes_get_data(bytes, &available) : NULL;
    if (!start)
        return EPI_REFUSE(view, "its buffer %u has no data", buffer);
    if (offset + *size > available)
        return EPI_REFUSE(view, "it ends at byte %zu, past the %zu bytes of buffer %u", offset + *size, available,
                          buffer);
    *data = start + offset;
    return true;
}

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };

// meshoptimizer asserts these.
static bool can_decode(uint32_t mode, uint32_t filter, size_t stride, size_t count)
{
    if (mode != MODE_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) && (mode == MODE_INDICES || count % 3 == 0);
    return stride > 0 && stride <= 256 && stride % 4 == 0 && (filter != FILTER_OCTAHEDRAL || stride <= 8) &&
           (filter != FILTER_QUATERNION || stride == 8);
}

static bool decompress(const epi_reader *view, const json_t *compression, GBytes **result)
{
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    uint32_t mode = epi_field_choice(view, compression, "mode", modes, EPI_NONE);
    uint32_t filter = epi_field_choice(view, compression, "filter", filters, FILTER_NONE);
    size_t stride = epi_field_whole(view, compression, "byteStride", EPI_NONE);
    size_t count = epi_field_whole(view, compression, "count", EPI_NONE), size = 0;
    size_t length = epi_field_whole(view, view->item, "byteLength", EPI_NONE);
    const uint8_t *packed = NULL;
    if (!epi_view_range(view, compression, &packed, &size))
        return false;
    if (!can_decode(mode, filter, stride, count) || count * stride != length || length == 0)
        return EPI_REFUSE(view, "its compression's mode, filter, count and stride do not fit its length or each other");
    if (length / 64 > size) // at best, 16 bytes take 2 bits
        return EPI_REFUSE(view, "%zu compressed bytes cannot hold its %zu", size, length);
    g_autofree uint8_t *data = g_try_malloc(length);
    if (!data)
        return EPI_REFUSE(view, "there is not enough memory to decompress it");
    int status = mode == MODE_ATTRIBUTES  ? meshopt_decodeVertexBuffer(data, count, stride, packed, size)
                 : mode == MODE_TRIANGLES ? meshopt_decodeIndexBuffer(data, count, stride, packed, size)
                                          : meshopt_decodeIndexSequence(data, count, stride, packed, size);
    if (status != 0)
        return EPI_REFUSE(view, "its compressed data is damaged");
    if (filter == FILTER_OCTAHEDRAL)
        meshopt_decodeFilterOct(data, count, stride);
    else if (filter == FILTER_QUATERNION)
        meshopt_decodeFilterQuat(data, count, stride);
    else if (filter == FILTER_EXPONENTIAL)
        meshopt_decodeFilterExp(data, count, stride);
    *result = g_bytes_new_take(g_steal_pointer(&data), length);
    return true;
}

bool epi_open_view(const epi_reader *reader, uint32_t index, const uint8_t **data, size_t *size)
{
    if (!epi_reader_ok(reader))
        return false;
    epi_reader view = epi_reader_at(reader, EPI_LIST_VIEWS, index);
    const json_t *compression = epi_json_extension(view.item, EPI_MESHOPT);
    if (!compression)
        return epi_view_range(&view, view.item, data, size);
    epi_slot *slot = epi_document_slot(reader->document, EPI_LIST_VIEWS, index);
    if (!slot->bytes && !decompress(&view, compression, &slot->bytes))
        return false;
    *data = g_bytes_get_data(slot->bytes, size);
    return true;
}

size_t epi_component_size(uint32_t component)
{
    switch (component) {
    case EPI_COMPONENT_BYTE:
    case EPI_COMPONENT_UNSIGNED_BYTE:
        return 1;
    case EPI_COMPONENT_SHORT:
    case EPI_COMPONENT_UNSIGNED_SHORT:
        return 2;
    case EPI_COMPONENT_UNSIGNED_INT:
    case EPI_COMPONENT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

static uint32_t whole_at(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

// Finds `count` elements in the view that `holder` names. A `stride` of NULL means packed.
static bool locate(const epi_reader *at, const json_t *holder, size_t count, size_t element_size, size_t *stride,
                   const uint8_t **data)
{
    uint32_t index = epi_field_needed_index(at, holder, "bufferView", EPI_LIST_VIEWS);
    size_t offset = epi_field_whole(at, holder, "byteOffset", 0), size = 0;
    const uint8_t *start = NULL;
    if (!epi_open_view(at, index, &start, &size))
        return false;
    epi_reader view = epi_reader_at(at, EPI_LIST_VIEWS, index);
    size_t step = stride ? epi_field_whole(&view, view.item, "byteStride", 0) : 0;
    step = step ? step : element_size;
    if (step < element_size || step > 256)
        return EPI_REFUSE(at, "its elements have %zu bytes, but the byteStride of bufferView %u is %zu", element_size,
                          index, step);
    size_t end = offset + (count ? (count - 1) * step + element_size : 0);
    if (end > size)
        return EPI_REFUSE(at, "its count of %zu ends at byte %zu, past the %zu bytes of bufferView %u", count, end,
                          size, index);
    if (stride)
        *stride = step;
    *data = start + offset;
    return epi_reader_ok(at);
}

static bool open_sparse(const epi_reader *at, const json_t *sparse, epi_accessor *accessor)
{
    const json_t *indices = epi_field_object(at, sparse, "indices");
    accessor->sparse_count = epi_field_whole(at, sparse, "count", EPI_NONE);
    accessor->sparse_component = epi_field_whole(at, indices, "componentType", EPI_NONE);
    size_t index_size = epi_component_size(accessor->sparse_component);
    if (index_size == 0 || accessor->sparse_component == EPI_COMPONENT_FLOAT)
        return EPI_REFUSE(at, "its sparse indices are not whole numbers");
    return locate(at, indices, accessor->sparse_count, index_size, NULL, &accessor->sparse_indices) &&
           locate(at, epi_field_object(at, sparse, "values"), accessor->sparse_count, accessor->element_size, NULL,
                  &accessor->sparse_values);
}

bool epi_open_accessor(const epi_reader *reader, uint32_t index, epi_accessor *accessor)
{
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", NULL};
    static const uint32_t rows[] = {1, 2, 3, 4, 2, 3, 4}, columns[] = {1, 1, 1, 1, 2, 3, 4};
    epi_reader at = epi_reader_at(reader, EPI_LIST_ACCESSORS, index);
    uint32_t type = epi_field_choice(&at, at.item, "type", types, EPI_NONE);
    *accessor = (epi_accessor){.components = rows[type] * columns[type]};
    accessor->count = epi_field_whole(&at, at.item, "count", EPI_NONE);
    accessor->component = epi_field_whole(&at, at.item, "componentType", EPI_NONE);
    accessor->normalized = epi_field_boolean(&at, at.item, "normalized", false);
    size_t column_size = epi_component_size(accessor->component) * rows[type];
    if (column_size == 0)
        return EPI_REFUSE(&at, "componentType is %u; use 5120 to 5123, 5125 or 5126", accessor->component);
    accessor->element_size = columns[type] == 1 ? column_size : (column_size + 3) / 4 * 4 * columns[type];
    if (json_object_get(at.item, "bufferView") &&
        !locate(&at, at.item, accessor->count, accessor->element_size, &accessor->stride, &accessor->data))
        return false;
    const json_t *sparse = epi_field_object(&at, at.item, "sparse");
    return (!sparse || open_sparse(&at, sparse, accessor)) && epi_reader_ok(reader);
}

bool epi_open_attribute(const epi_reader *reader, const json_t *attributes, const char *name, uint32_t least,
                        uint32_t most, epi_accessor *accessor)
{
    *accessor = (epi_accessor){0};
    uint32_t index = epi_field_index(reader, attributes, name, EPI_LIST_ACCESSORS);
    if (index == EPI_NONE)
        return epi_reader_ok(reader);
    if (!epi_open_accessor(reader, index, accessor))
        return false;
    if (accessor->components < least || accessor->components > most)
        return EPI_REFUSE(reader, "%.40s is accessor %u, which has %u components; it must have %u", name, index,
                          accessor->components, least);
    if (accessor->count == 0 || (!accessor->data && accessor->count > EPI_MAX_UNSTORED))
        return EPI_REFUSE(reader, "%.40s is accessor %u, which has a count of %u and no data", name, index,
                          accessor->count);
    return true;
}

static uint32_t sparse_index(const epi_accessor *accessor, uint32_t entry)
{
    size_t size = epi_component_size(accessor->sparse_component);
    return whole_at(accessor->sparse_indices + entry * size, size);
}

const uint8_t *epi_accessor_element(const epi_accessor *accessor, uint32_t index)
{
    static const uint8_t zeros[64];
    for (uint32_t low = 0, high = accessor->sparse_count; low < high;) {
        uint32_t middle = low + (high - low) / 2, found = sparse_index(accessor, middle);
        if (found == index)
            return accessor->sparse_values + middle * accessor->element_size;
        if (found < index)
            low = middle + 1;
        else
            high = middle;
    }
    return accessor->data ? accessor->data + index * accessor->stride : zeros;
}

static float integer_at(const epi_accessor *accessor, const uint8_t *bytes)
{
    switch (accessor->component) {
    case EPI_COMPONENT_BYTE:
        return accessor->normalized ? fmaxf((float)(int8_t)*bytes / 127, -1) : (float)(int8_t)*bytes;
    case EPI_COMPONENT_UNSIGNED_BYTE:
        return (float)*bytes / (accessor->normalized ? 255.f : 1.f);
    case EPI_COMPONENT_SHORT:
        return accessor->normalized ? fmaxf((float)(int16_t)whole_at(bytes, 2) / 32767, -1)
                                    : (float)(int16_t)whole_at(bytes, 2);
    case EPI_COMPONENT_UNSIGNED_SHORT:
        return (float)whole_at(bytes, 2) / (accessor->normalized ? 65535.f : 1.f);
    default:
        return (float)whole_at(bytes, 4);
    }
}

bool epi_accessor_floats(const epi_accessor *accessor, uint32_t index, float *values)
{
    const uint8_t *element = epi_accessor_element(accessor, index);
    bool sound = true;
    for (uint32_t i = 0; i < accessor->components; i++) {
        if (accessor->component == EPI_COMPONENT_FLOAT)
            memcpy(&values[i], element + i * sizeof(float), sizeof(float));
        else
            values[i] = integer_at(accessor, element + i * epi_component_size(accessor->component));
        sound &= fabsf(values[i]) <= (float)EPI_MAX_NUMBER;
    }
    return sound;
}

uint32_t epi_accessor_whole(const epi_accessor *accessor, uint32_t index)
{
    return whole_at(epi_accessor_element(accessor, index), epi_component_size(accessor->component));
}

static bool check_views(const epi_reader *reader)
{
    uint32_t count = epi_document_count(reader->document, EPI_LIST_VIEWS);
    size_t decompressed = 0, size = 0;
    for (uint32_t i = 0; i < count; i++) {
        epi_reader view = epi_reader_at(reader, EPI_LIST_VIEWS, i);
        if (epi_json_extension(view.item, EPI_MESHOPT))
            decompressed += epi_field_whole(&view, view.item, "byteLength", EPI_NONE);
        if (decompressed > EPI_MAX_FILE_BYTES)
            return EPI_REFUSE(&view, "decompressed, it takes the level over the limit of %zu MiB",
                              EPI_MAX_FILE_BYTES / EPI_MEBIBYTE);
    }
    const uint8_t *data = NULL;
    for (uint32_t i = 0; i < count; i++)
        if (!epi_open_view(reader, i, &data, &size))
            return false;
    return true;
}

bool epi_check_accessors(const epi_reader *reader)
{
    if (!check_views(reader))
        return false;
    size_t entries = 0;
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_ACCESSORS); i++) {
        epi_reader at = epi_reader_at(reader, EPI_LIST_ACCESSORS, i);
        epi_accessor accessor;
        if (!epi_open_accessor(reader, i, &accessor))
            return false;
        entries += accessor.sparse_count;
        if (entries > EPI_MAX_SEARCH)
            return EPI_REFUSE(&at, "it takes the level over the limit of %u sparse entries", EPI_MAX_SEARCH);
        for (uint32_t k = 0; k < accessor.sparse_count; k++) {
            uint32_t index = sparse_index(&accessor, k);
            if (index >= accessor.count || (k > 0 && index <= sparse_index(&accessor, k - 1)))
                return EPI_REFUSE(&at, "sparse index %u is %u; they must rise, and stay below the count of %u", k,
                                  index, accessor.count);
        }
    }
    return true;
}
