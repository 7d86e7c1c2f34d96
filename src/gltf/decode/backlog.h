// Models that wait for their levels of detail, which are then made on all cores at once.
#ifndef EPI_GLTF_DECODE_BACKLOG_H
#define EPI_GLTF_DECODE_BACKLOG_H

#include "gltf/decode/model.h"

typedef struct epi_backlog_entry {
    epi_model *model;
    epi_lod_mode mode;
} epi_backlog_entry;

// Simplifies each model in an array of entries, and empties it.
void epi_clear_backlog(GArray *backlog);

#endif
