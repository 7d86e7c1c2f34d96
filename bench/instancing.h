// The drawing rivals. Each draws every decor of a scene in plain white with one call, and culls nothing.
#ifndef EPI_BENCH_INSTANCING_H
#define EPI_BENCH_INSTANCING_H

#include "scene.h"

#include <epiphyte/gl.h>
#include <epoxy/gl.h>

typedef enum instancing {
    WORLD_MATRICES, // computes and uploads every matrix in each frame
    POSE_BUFFER     // uploads the bodies' poses, which the shader applies to matrices that never change
} instancing;

typedef struct instancer {
    instancing way;
    const bench_scene *scene;
    GLuint program, vertex_array, matrices, poses; // all of which go with the context
    GLuint pose_texture;
    GLsizei index_count;
} instancer;

instancer make_instancer(instancing way, const bench_scene *scene, const epi_mesh *mesh, const epi_scene *picture);
void draw_instances(const instancer *rival);

GLsizeiptr matrix_bytes(const bench_scene *scene);

// Copies the matrices that were last uploaded into the scene's `worlds`.
void read_back_matrices(const instancer *rival);

#endif
