// Static decor with three levels of detail, 2.5 to the square metre, and a camera standing in it.
#ifndef EPI_BENCH_MEADOW_H
#define EPI_BENCH_MEADOW_H

#include "scene.h"

typedef struct meadow {
    epi_world *world;
    epi_kind_desc kind;
    epi_view view;
    float view_projection[16];
    size_t count;
    float *x, *y, *z, *radius; // bounding spheres, for the rival. A decor's user value is its place here
    uint32_t *listed[3];       // the rival's result, for each level of detail
    size_t listed_counts[3];
    epi_span *spans;
    size_t span_count;
} meadow;

// `count` is a multiple of 400.
meadow *new_meadow(size_t count, float view_distance);
void free_meadow(meadow *m);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(meadow, free_meadow)

// Both are a work_function of a meadow.
void cull_meadow(void *context);
void cull_each_sphere(void *context);

// --- The same decor in a grid ---

typedef struct grid_square {
    float center[3], half[3], radius; // of its box, and its largest decor's
    uint32_t first, count;            // in the grid's order
} grid_square;

typedef struct grid_range {
    uint32_t first, count, lod;
} grid_range;

typedef struct grid {
    const meadow *meadow;
    float half_width;
    uint32_t side;
    grid_square *squares;
    uint32_t *order; // the meadow's decor, square by square
    grid_range *seen;
    size_t seen_count;
} grid;

grid make_grid(const meadow *m);
void free_grid(grid *g);
void cull_grid(void *context); // a work_function of a grid

#endif
