// Bodies with decor riding them, both in a world and as flat arrays for the rivals.
#ifndef EPI_BENCH_SCENE_H
#define EPI_BENCH_SCENE_H

#include "bench.h"
#include "mesh/random.h"

#define BODY_SPACING 4.0

typedef struct scene_shape {
    uint32_t bodies, decor_each, kinds;
    uint32_t one_moving_in; // 1: all of them
    bool shuffled;          // the order in which poses are reported
    float spread;           // decor lies this far around its body
} scene_shape;

#define FIRST_SCENE ((scene_shape){.bodies = 16000, .decor_each = 64, .kinds = 1, .one_moving_in = 1, .spread = 1})

// A column-major 4x4 matrix, aligned for AVX.
typedef struct flat_matrix {
    _Alignas(32) float m[16];
} flat_matrix;

typedef struct bench_scene {
    scene_shape shape;
    size_t decor_count, move_count;
    epi_world *world;
    epi_kind first_kind;
    epi_decor *decor;
    epi_move *moves;              // as a physics engine gives them. A body's id has its number as its index
    flat_matrix *locals, *worlds; // body by body. A decor's user value is its place here
    epi_span *spans;
    size_t span_count, span_capacity;
    uint32_t step;
} bench_scene;

bench_scene *new_scene(scene_shape shape); // on a grid

// For another layout: add the bodies, list them in `moves`, and then give the decor, body by body and in their frames.
bench_scene *new_empty_scene(scene_shape shape);
void add_scene_decor(bench_scene *s, epi_decor_desc *descs);
void shuffle_moves(bench_scene *s, epi_random *random);

void free_scene(bench_scene *s);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bench_scene, free_scene)

// Each of these is a work_function of a scene.
void step_physics(void *context); // writes the next poses into `moves`
void follow(void *context);
void follow_flat(void *context);
void cull_everything(void *context); // from above, with all of it in view

// Stops the program unless the world agrees with `worlds`.
void expect_same_matrices(bench_scene *s);

// The flat arrays' work, with the result written anywhere, such as into mapped memory.
void multiply_flat(const bench_scene *s, void *worlds);

// --- Pieces for any scene ---

epi_world *new_world(void);
epi_kind_desc tuft_desc(void);

// A tuft on the level, turned and scaled at random.
epi_decor_desc random_tuft(epi_random *random, epi_kind kind, double x, double y, double z);

// Where body number `index` of `count` stands.
epi_pose grid_pose(uint32_t index, uint32_t count);

// With a field of view of 60 degrees, and 16:9.
typedef struct bench_camera {
    float view[16], projection[16], view_projection[16];
    epi_view culling;
} bench_camera;

bench_camera look(const float eye[3], const float target[3], float far_distance);
bench_camera look_down_on(const bench_scene *s);

#endif
