// The better rival for a break: it measures to the piece with the nearest box, and then only to those whose boxes are
// nearer than the least gap so far. This file is built for AVX2.
#include "rock.h"

#include "mesh/hull.h"

#include <cglm/cglm.h>

// Each of these has a float for each piece.
typedef struct boxes {
    float *low[3], *high[3];
} boxes;

static void bound_pieces(const rock *r, const boxes *all)
{
    for (uint32_t piece = 0; piece < r->piece_count; piece++) {
        const epi_hull *hull = r->hulls->pdata[1 + piece];
        for (size_t axis = 0; axis < 3; axis++) {
            float *low = &all->low[axis][piece], *high = &all->high[axis][piece];
            *low = *high = hull->points[axis];
            for (size_t i = 1; i < hull->point_count; i++) {
                *low = glm_min(*low, hull->points[3 * i + axis]);
                *high = glm_max(*high, hull->points[3 * i + axis]);
            }
        }
    }
}

static void square_gaps(const boxes *all, uint32_t count, const double point[3], float *restrict squares)
{
    const float at[3] = {(float)point[0], (float)point[1], (float)point[2]};
    for (size_t piece = 0; piece < count; piece++) {
        float sum = 0;
        for (int axis = 0; axis < 3; axis++) {
            float out = at[axis] - glm_min(glm_max(at[axis], all->low[axis][piece]), all->high[axis][piece]);
            sum += out * out;
        }
        squares[piece] = sum;
    }
}

void measure_by_boxes(void *context)
{
    const box_search *search = context;
    const rock *r = search->rock;
    const size_t count = r->piece_count;
    g_autofree float *floats = g_new(float, 7 * count);
    const boxes all = {{floats, floats + count, floats + 2 * count},
                       {floats + 3 * count, floats + 4 * count, floats + 5 * count}};
    float *squares = floats + 6 * count;
    bound_pieces(r, &all);
    for (size_t decor = 0; decor < r->decor_count; decor++) {
        square_gaps(&all, r->piece_count, r->moss[decor].transform.position, squares);
        uint32_t first = 0;
        float nearest = INFINITY;
        for (uint32_t piece = 0; piece < count; piece++) {
            first = squares[piece] < nearest ? piece : first;
            nearest = glm_min(squares[piece], nearest);
        }
        double least = gap_to_piece(r, decor, first);
        for (uint32_t piece = 0; piece < count; piece++) {
            if (squares[piece] < least * least && piece != first)
                least = fmin(least, gap_to_piece(r, decor, piece));
        }
        search->gaps[decor] = least;
    }
}
