// The main rival: flat arrays of 4x4 matrices, multiplied with cglm. This file is built for AVX2.
#include "scene.h"

#include <cglm/cglm.h>

void multiply_flat(const bench_scene *s, void *worlds)
{
    for (const epi_move *move = s->moves; move < s->moves + s->move_count; move++) {
        mat4 body, product;
        const float *q = move->pose.rotation;
        glm_quat_mat4((versor){q[0], q[1], q[2], q[3]}, body);
        for (int axis = 0; axis < 3; axis++)
            body[3][axis] = (float)move->pose.position[axis];
        size_t first = (size_t)move->body.index * s->shape.decor_each, end = first + s->shape.decor_each;
        const flat_matrix *locals = s->locals;
        for (size_t i = first; i < end; i++) {
            glm_mat4_mul(body, (vec4 *)locals[i].m, product);
            memcpy((char *)worlds + i * sizeof product, product, sizeof product);
        }
    }
}
