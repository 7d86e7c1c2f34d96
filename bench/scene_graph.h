// OpenSceneGraph doing the following: a transform node for each body, with one for each decor beneath.
#ifndef EPI_BENCH_SCENE_GRAPH_H
#define EPI_BENCH_SCENE_GRAPH_H

#include <epiphyte/epiphyte.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scene_graph scene_graph;

// Matrices here are 16 floats each, body by body.
scene_graph *new_scene_graph(const float *locals, uint32_t bodies, uint32_t decor_each);
void free_scene_graph(scene_graph *graph);

// Sets the poses and brings the bounds up to date, which is all that it needs before culling.
void move_scene_graph(scene_graph *graph, const epi_move *moves, size_t count);

// Traverses it for the world matrices, as its cull traversal does in every frame.
void read_scene_graph(scene_graph *graph, float *worlds);

#ifdef __cplusplus
}
#endif

#endif
