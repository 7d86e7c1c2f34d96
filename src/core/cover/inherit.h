// Cover's part in a break or a chip. Room is made before the decor is committed, and the rest follows after.
#ifndef EPI_CORE_COVER_INHERIT_H
#define EPI_CORE_COVER_INHERIT_H

#include "core/cover/cover.h"

// What comes off a body.
typedef struct parting {
    uint32_t body;
    const epi_body *pieces;
    size_t piece_count;
    const epi_chip *chip;    // NULL for a break
    const geometry *remains; // after the chip
    uint32_t first_cloud;    // as for epi_find_cloud
    uint64_t last_serial;    // of the beds that there were before the call
} parting;

// Start from a zeroed one.
typedef struct cover_needs {
    size_t beds, marks, tiles;
} cover_needs;

// Adds to the needs of the call, and makes room for all of those.
epi_status epi_prepare_parting(epi_world *world, const parting *part, cover_needs *needs);

// The body must still have its old shape. Plants that become decor are queued, as far as there is room.
void epi_part_cover(epi_world *world, const parting *part);

#endif
