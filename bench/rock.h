// A mossy block, and the Voronoi cells that it shatters into.
#ifndef EPI_BENCH_ROCK_H
#define EPI_BENCH_ROCK_H

#include "scene.h"

typedef struct rock {
    GPtrArray *hulls;     // the block, and then its cells
    epi_decor_desc *moss; // each anchored at its position
    uint32_t piece_count, decor_count;
    epi_world *world;
    epi_snapshot *whole;
    epi_body body, *pieces;
} rock;

rock *new_rock(uint32_t decor_count, uint32_t piece_count);
void free_rock(rock *r);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rock, free_rock)

// Each is a work_function of a rock.
void mend_rock(void *context);    // by a snapshot, so that its world keeps the room of its events
void rebuild_rock(void *context); // in a new world, whose first break must find all its memory
void break_rock(void *context);

double gap_to_piece(const rock *r, size_t decor, uint32_t piece);

typedef struct box_search {
    const rock *rock;
    double *gaps; // from each decor to its nearest piece
} box_search;

void measure_by_boxes(void *context); // a work_function of a box_search

// After a break, stops the program unless one decor in each `stride` went to its nearest piece.
void expect_nearest_pieces(const rock *r, uint32_t stride);

#endif
