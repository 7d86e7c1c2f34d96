// Checked views of a document's binary data.
#ifndef EPI_GLTF_ACCESSOR_H
#define EPI_GLTF_ACCESSOR_H

#include "gltf/art.h"
#include "gltf/reader.h"

// The bytes of a buffer view, decompressed if need be. They last until the next edit.
bool epi_open_view(const epi_reader *reader, uint32_t index, const uint8_t **data, size_t *size);

// The bytes that a view, or its compression extension, names in a buffer.
bool epi_view_range(const epi_reader *view, const json_t *range, const uint8_t **data, size_t *size);

// Adds a view in a buffer of its own, taking the reference to the bytes. A stride of 0 is none.
uint32_t epi_document_add_view(epi_document *document, GBytes *bytes, size_t stride);

typedef struct epi_accessor {
    uint32_t count, components;
    epi_component component;
    bool normalized;
    size_t element_size, stride;
    const uint8_t *data; // NULL: zeros
    uint32_t sparse_count;
    epi_component sparse_component;
    const uint8_t *sparse_indices, *sparse_values;
} epi_accessor;

bool epi_open_accessor(const epi_reader *reader, uint32_t index, epi_accessor *accessor);

// Opens one of an object's attributes, which must have from `least` to `most` components. The count
// is 0 if there is no such attribute.
bool epi_open_attribute(const epi_reader *reader, const json_t *attributes, const char *name, uint32_t least,
                        uint32_t most, epi_accessor *accessor);

// The bytes of one element.
const uint8_t *epi_accessor_element(const epi_accessor *accessor, uint32_t index);

// Writes as many floats as it has components. False if one is NaN or beyond the limit.
bool epi_accessor_floats(const epi_accessor *accessor, uint32_t index, float *values);
uint32_t epi_accessor_whole(const epi_accessor *accessor, uint32_t index);

size_t epi_component_size(uint32_t component);

#endif
