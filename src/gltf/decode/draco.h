// A C interface to Draco's mesh decoder.
#ifndef EPI_GLTF_DECODE_DRACO_H
#define EPI_GLTF_DECODE_DRACO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct epi_draco epi_draco;

// NULL if the data is damaged or does not fit in memory.
epi_draco *epi_draco_decode(const uint8_t *data, size_t size);
void epi_draco_free(epi_draco *draco);

uint32_t epi_draco_vertex_count(const epi_draco *draco);

// Three to a triangle. Both arrays last as long as `draco`.
const uint32_t *epi_draco_indices(const epi_draco *draco, uint32_t *count);

// Packed elements of a glTF component type. NULL if there is no such attribute.
const uint8_t *epi_draco_attribute(epi_draco *draco, uint32_t id, uint32_t *component, uint32_t *components);

#ifdef __cplusplus
}
#endif

#endif
