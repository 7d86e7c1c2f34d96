// A game's frame: poses in shuffled order and blended between steps, a moving camera, and several kinds on each body
// that have levels of detail and a view distance.
#ifndef EPI_BENCH_FRAME_H
#define EPI_BENCH_FRAME_H

#include "scene.h"

typedef struct game_shape {
    uint32_t kinds;  // on each body
    float body_size; // of the cube that holds its decor, in metres
    float field_size;
} game_shape;

typedef struct game {
    game_shape shape;
    bench_scene *scene;
    epi_view view;
    epi_draw_pose *drawn;   // as for the GPU
    epi_move *sorted_moves; // for the matrices

    // The hand-written loop's. It has a group for each kind on each body.
    struct {
        epi_pose *poses[2];
        epi_draw_pose *drawn;
        epi_span *groups, *spans;
        float *radii;
        size_t span_count;
    } hand;
} game;

// A work_function of a game.
void frame_by_hand(void *context);

#endif
