// The culling rival: every bounding sphere against every plane, eight at a time. This file is built for AVX2.
#include "meadow.h"

#include <math.h>

typedef float floats __attribute__((vector_size(32), aligned(4)));
typedef int32_t verdicts __attribute__((vector_size(32)));
typedef uint64_t words __attribute__((vector_size(32)));

static void list_by_detail(meadow *m, size_t i)
{
    const float *eye = m->view.eye, dx = m->x[i] - eye[0], dy = m->y[i] - eye[1], dz = m->z[i] - eye[2];
    float size = m->radius[i] * m->view.lod_scale, distance_squared = dx * dx + dy * dy + dz * dz;
    int lod = 0;
    for (int k = 0; k < 2; k++)
        lod += size * size < m->kind.lod_sizes[k] * m->kind.lod_sizes[k] * distance_squared;
    m->listed[lod][m->listed_counts[lod]++] = (uint32_t)i;
}

void cull_each_sphere(void *context)
{
    meadow *m = context;
    float planes[6][4];
    for (int p = 0; p < 6; p++) {
        const float *plane = m->view.planes[p];
        for (int k = 0; k < 4; k++)
            planes[p][k] = plane[k] / hypotf(hypotf(plane[0], plane[1]), plane[2]);
    }
    memset(m->listed_counts, 0, sizeof m->listed_counts);
    for (size_t i = 0; i < m->count; i += 8) {
        floats x = *(floats *)&m->x[i], y = *(floats *)&m->y[i], z = *(floats *)&m->z[i],
               radius = *(floats *)&m->radius[i];
        verdicts inside = ~(verdicts){0};
#pragma GCC unroll 6
        for (int p = 0; p < 6; p++)
            inside &= x * planes[p][0] + (y * planes[p][1] + (z * planes[p][2] + planes[p][3])) >= -radius;
        words any = (words)inside;
        if (!(any[0] | any[1] | any[2] | any[3]))
            continue;
        for (size_t lane = 0; lane < 8; lane++) {
            if (inside[lane])
                list_by_detail(m, i + lane);
        }
    }
}
