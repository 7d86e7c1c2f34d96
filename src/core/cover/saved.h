// Reading the bytes of epi_save_cover.
#ifndef EPI_CORE_COVER_SAVED_H
#define EPI_CORE_COVER_SAVED_H

#include "core/cover/marks.h"

// Whether the description's saved bytes are whole, and for its rule. `tiles` receives the room that their marks need.
bool epi_is_saved_cover(const epi_cover_desc *desc, size_t *tiles);

// For bytes that have passed that: whether they list all of a cover's places.
bool epi_is_saved_piece(const epi_cover_desc *desc);

// For a new bed, and bytes that have passed that.
void epi_load_cover(epi_world *world, uint32_t bed_index, const epi_cover_desc *desc);

#endif
