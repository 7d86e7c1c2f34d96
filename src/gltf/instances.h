// The instances of a node (EXT_mesh_gpu_instancing). An edit costs only the instances that it names.
#ifndef EPI_GLTF_INSTANCES_H
#define EPI_GLTF_INSTANCES_H

#include "gltf/document.h"

// Relative to its node.
typedef struct epi_instance {
    float translation[3], rotation[4], scale[3];
    float phase;     // of its sway, in turns. Negative: the node's epi_phase, or else one is chosen
    float rank;      // its turn in thinning out. Negative: likewise, with epi_rank
    uint8_t tint[3]; // sRGB
    uint32_t row;    // where the file keeps its other attributes; EPI_NONE for a new one
} epi_instance;

#define EPI_INSTANCE_DEFAULTS                 \
    ((epi_instance){.rotation = {0, 0, 0, 1}, \
                    .scale = {1, 1, 1},       \
                    .phase = -1,              \
                    .rank = -1,               \
                    .tint = {255, 255, 255},  \
                    .row = EPI_NONE})

epi_transform epi_instance_transform(const epi_instance *instance);

// Sets its translation, rotation and scale. False if shear was lost.
bool epi_instance_place(epi_instance *instance, const epi_transform *local);

bool epi_document_is_instanced(const epi_document *document, uint32_t node);

// Valid until the next edit. The count is 0 for a plain node.
const epi_instance *epi_document_instances(const epi_document *document, uint32_t node, uint32_t *count);

// Appends, and makes a plain node an instanced one. A node with no instances left draws nothing, and
// is written without its mesh.
void epi_document_add_instances(epi_document *document, uint32_t node, const epi_instance *instances, uint32_t count);
void epi_document_set_instance(epi_document *document, uint32_t node, uint32_t index, const epi_instance *instance);

// The last instances move into the gaps. `indices` may be in any order, and may repeat.
void epi_document_erase_instances(epi_document *document, uint32_t node, const uint32_t *indices, uint32_t count);

#endif
