// Going through a bed's tiles, grown or not, by halving plots of cells.
#ifndef EPI_CORE_COVER_WALK_H
#define EPI_CORE_COVER_WALK_H

#include "core/cover/places.h"

typedef struct surveyed_plot {
    plot cells;
    epi_box box;      // around its places, in the surface's frame
    uint32_t facings; // a bit for each
} surveyed_plot;

static inline bool is_one_cell(plot cells)
{
    return cells.end[0] - cells.first[0] == 1 && cells.end[1] - cells.first[1] == 1 &&
           cells.end[2] - cells.first[2] == 1;
}

// Around all of a bed's places, in the surface's frame.
epi_box epi_box_of_bed(const epi_world *world, uint32_t bed_index);

// Gives the parts of a plot in which the bed may have places, and returns how many. One cell is its own part.
uint32_t epi_divide_plot(const epi_world *world, uint32_t bed_index, plot cells, surveyed_plot parts[8]);

typedef struct tile_walk tile_walk;

// It is the first member of whatever the two functions need.
struct tile_walk {
    const epi_world *world;
    uint32_t bed;
    bool (*reaches)(const tile_walk *walk, const epi_box *box); // NULL reaches everywhere
    bool (*visit)(tile_walk *walk, tile found);                 // returns whether there is a further sheet
};

// False if it would take a call past MOST_TILES. `tiles` counts the first sheets that it would visit.
bool epi_is_short_walk(tile_walk *walk, size_t *tiles);

void epi_walk_tiles(tile_walk *walk);

#endif
