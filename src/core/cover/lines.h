// The lines of a tile, for the files that find where they meet a surface.
#ifndef EPI_CORE_COVER_LINES_H
#define EPI_CORE_COVER_LINES_H

#include "core/cover/places.h"

// Gives each place its seed, and its line's offsets from the corner of the cell. All of a cell's sheets share the
// lines.
static inline void draw_lines(const rule *of, tile wanted, uint32_t *restrict seeds,
                              float (*restrict offsets)[TILE_PLACES])
{
    const uint32_t first = scramble(key_of_tile(wanted) ^ (uint64_t)scramble(of->desc.seed) * 0x100000001u);
    wanted.sheet = 0;
    const uint32_t jitter = scramble(~key_of_tile(wanted) ^ (uint64_t)scramble(of->desc.seed) * 0x100000001u);
    const float step = (float)of->cell_size / TILE_SIDE;
    for (uint32_t place = 0; place < TILE_PLACES; place++) {
        const uint32_t drawn = stir(jitter + place * 0x632be5abu);
        const int32_t along[2] = {(int32_t)(place % TILE_SIDE << 16 | (drawn & 0xffff)),
                                  (int32_t)(place / TILE_SIDE << 16 | drawn >> 16)};
        offsets[0][place] = (float)along[0] * (step / 65536);
        offsets[1][place] = (float)along[1] * (step / 65536);
        seeds[place] = stir(first + drawn);
    }
}

void epi_find_on_heights(const epi_world *world, const rule *of, places *found);

#endif
