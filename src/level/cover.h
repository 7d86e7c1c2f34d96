// A level's cover: each node with epi_cover, and the surfaces that it grows on.
#ifndef EPI_LEVEL_COVER_H
#define EPI_LEVEL_COVER_H

#include "level/level.h"

#include <epiphyte/cover.h>

typedef struct epi_cover_surface {
    uint32_t mesh_index;
    const epi_mesh *mesh;    // with the colours or coordinates that the mask wants
    epi_transform transform; // in the cover's frame
} epi_cover_surface;

typedef struct epi_level_cover {
    uint32_t node, body;
    uint32_t soil;  // the parent that a save gave it, or EPI_NONE
    uint32_t scope; // where it looks for the nearest body
    bool nearest, chose_seed;
    bool has_own_surfaces; // that its soil holds, and not its body's
    GBytes *kind;          // an epi_kind_data
    const epi_level_model *model;
    epi_cover_desc desc; // with no ids, and no mask but its image
    int mask_channel;    // of its surfaces' colours, or -1
    const char *mask_name;
    uint32_t surface_count;
    const epi_cover_surface *surfaces;
} epi_level_cover;

// NULL past the last. One that can grow nothing is not listed.
const epi_level_cover *epi_level_cover_at(const epi_level *level, uint32_t index);

#endif
