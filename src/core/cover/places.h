// Where a tile's lines meet the surface.
#ifndef EPI_CORE_COVER_PLACES_H
#define EPI_CORE_COVER_PLACES_H

#include "core/cover/cover.h"
#include "core/space/kernels.h"

// In the surface's frame. Its arrays are by place, and hold anything for one that is not listed.
typedef struct places {
    tile tile;
    bool has_more; // the next sheet has places too
    uint32_t count;
    uint8_t list[TILE_PLACES];   // in rising order
    uint32_t seeds[TILE_PLACES]; // all else about a plant comes from its own
    float points[3][TILE_PLACES], normals[3][TILE_PLACES];
    float uvs[2][TILE_PLACES], weights[TILE_PLACES]; // if the mask has them
} places;

// For a second copy of a function and all that it calls, in which the compiler's vectors are twice as wide. It has no
// fused multiply-add, so it gives the same bits.
#ifdef EPI_X86_KERNELS
#define WIDE __attribute__((target("avx2"), flatten))
#else
#define WIDE
#endif

static inline bool is_wide(const epi_world *world)
{
    return world->kernels->simd == EPI_SIMD_AVX2;
}

// Every bit of the result depends on every bit of the key. Unlike scramble, it fits in a lane.
static inline uint32_t stir(uint32_t key)
{
    key = (key ^ key >> 16) * 0x9e3779b1u;
    key = (key ^ key >> 15) * 0x9e3779b1u;
    return key ^ key >> 16;
}

static inline vec point_of_place(const places *found, uint32_t place)
{
    return (vec){found->points[0][place], found->points[1][place], found->points[2][place]};
}

static inline double side_of_cell(const rule *of, uint32_t cell)
{
    return (cell - ORIGIN_CELL) * of->cell_size;
}

// A height field has only cell 0 along y, which holds all of its heights.
static inline bool is_on_heights(const epi_world *world, const rule *of)
{
    return surface_of(world, of)->parts->type == EPI_PART_HEIGHTS;
}

// Cells from the first to before the end.
typedef struct plot {
    uint32_t first[3], end[3];
} plot;

static inline plot plot_of_tile(tile of)
{
    return (plot){{of.cell[0], of.cell[1], of.cell[2]}, {of.cell[0] + 1, of.cell[1] + 1, of.cell[2] + 1}};
}

static inline tile tile_in(plot cell, uint32_t facing)
{
    return (tile){{cell.first[0], cell.first[1], cell.first[2]}, (uint8_t)facing, 0};
}

epi_box epi_box_of_plot(const rule *of, plot cells);

// All the surface that a rule can use. A plane is cut short, where floats would no longer place a plant well.
epi_box epi_box_of_surface(const geometry *surface);

plot epi_plot_around(const epi_world *world, const rule *of, const epi_box *box);

// Gives a box around the surface in a plot, and returns a bit for each way that it may face there: none if it is empty.
uint32_t epi_survey_plot(const epi_world *world, const rule *of, plot cells, epi_box *box);

void epi_find_places(const epi_world *world, const rule *of, tile wanted, places *found);

#endif
