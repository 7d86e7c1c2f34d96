// The better culling rival: decor sorted into a uniform grid, whose squares are tested and drawn whole. This file is
// built for AVX2.
#include "meadow.h"

#include <cglm/cglm.h>

// Metres. With 62 decor on average, a square is as fine as one of our runs.
#define SQUARE 5.0f

static uint32_t line_at(const grid *g, float coordinate)
{
    return (uint32_t)glm_clamp((coordinate + g->half_width) / SQUARE, 0, (float)g->side - 1);
}

static grid_square *square_of(const grid *g, size_t decor)
{
    return &g->squares[(size_t)line_at(g, g->meadow->z[decor]) * g->side + line_at(g, g->meadow->x[decor])];
}

grid make_grid(const meadow *m)
{
    grid g = {.meadow = m, .order = g_new(uint32_t, m->count)};
    for (size_t i = 0; i < m->count; i++)
        g.half_width = fmaxf(g.half_width, fmaxf(fabsf(m->x[i]), fabsf(m->z[i])));
    g.side = (uint32_t)ceilf(2 * g.half_width / SQUARE);
    size_t squares = (size_t)g.side * g.side;
    g.squares = g_new0(grid_square, squares);
    g.seen = g_new(grid_range, squares);

    g_autofree vec3 *boxes = g_new(vec3, 2 * squares);
    for (size_t i = 0; i < squares; i++)
        glm_aabb_invalidate(&boxes[2 * i]);
    for (size_t i = 0; i < m->count; i++) {
        grid_square *square = square_of(&g, i);
        vec3 *box = &boxes[2 * (square - g.squares)], at = {m->x[i], m->y[i], m->z[i]};
        for (int axis = 0; axis < 3; axis++) {
            box[0][axis] = fminf(box[0][axis], at[axis] - m->radius[i]);
            box[1][axis] = fmaxf(box[1][axis], at[axis] + m->radius[i]);
        }
        square->radius = fmaxf(square->radius, m->radius[i]);
        square->count++;
    }
    for (size_t i = 0, first = 0; i < squares; i++) {
        grid_square *square = &g.squares[i];
        glm_aabb_center(&boxes[2 * i], square->center);
        glm_vec3_sub(boxes[2 * i + 1], square->center, square->half);
        first += square->count;
        square->first = (uint32_t)first;
    }
    for (size_t i = 0; i < m->count; i++)
        g.order[--square_of(&g, i)->first] = (uint32_t)i;
    return g;
}

void free_grid(grid *g)
{
    g_free(g->order);
    g_free(g->squares);
    g_free(g->seen);
}

// Only the squares under the frustum's box are tried.
void cull_grid(void *context)
{
    grid *g = context;
    const meadow *m = g->meadow;
    mat4 matrix;
    vec4 corners[8], planes[6];
    vec3 box[2], eye = {m->view.eye[0], m->view.eye[1], m->view.eye[2]};
    glm_mat4_inv(memcpy(matrix, m->view_projection, sizeof matrix), matrix);
    glm_frustum_corners(matrix, corners);
    glm_frustum_box(corners, GLM_MAT4_IDENTITY, box);
    memcpy(planes, m->view.planes, sizeof planes);

    const uint32_t left = line_at(g, box[0][0] - 1), right = line_at(g, box[1][0] + 1);
    grid_range *seen = g->seen;
    for (size_t row = line_at(g, box[0][2] - 1), last = line_at(g, box[1][2] + 1); row <= last; row++) {
        for (grid_square *at = &g->squares[row * g->side + left]; at <= &g->squares[row * g->side + right]; at++) {
            bool is_seen = at->count > 0;
            for (int p = 0; p < 6 && is_seen; p++) {
                vec3 slope;
                glm_vec3_abs(planes[p], slope);
                is_seen = glm_vec3_dot(planes[p], at->center) + glm_vec3_dot(slope, at->half) + planes[p][3] >= 0;
            }
            if (!is_seen)
                continue;
            float size = at->radius * m->view.lod_scale / glm_vec3_distance(at->center, eye);
            *seen++ = (grid_range){at->first, at->count,
                                   (uint32_t)(size < m->kind.lod_sizes[0]) + (size < m->kind.lod_sizes[1])};
        }
    }
    g->seen_count = (size_t)(seen - g->seen);
}
