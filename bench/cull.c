// Culling a large meadow, against testing each decor and against a grid.
#include "meadow.h"

#include <math.h>

// The meadow is added in square tiles, as a game would stream it. They do not line up with the core's cells.
#define TILES 20

static void add_tile(meadow *m, epi_kind kind, uint32_t tile, epi_random *random)
{
    size_t count = m->count / TILES / TILES;
    uint32_t row = tile / TILES;
    double width = sqrt((double)count / 2.5), left = (tile % TILES - TILES / 2.0) * width,
           top = (row - TILES / 2.0) * width;
    g_autofree epi_decor_desc *descs = g_new(epi_decor_desc, count);
    for (size_t i = 0, index = tile * count; i < count; i++, index++) {
        double x = left + width * epi_random_unit(random), z = top + width * epi_random_unit(random);
        descs[i] = random_tuft(random, kind, x, 3 * sin(x / 70) * cos(z / 90), z);
        descs[i].user = index;
        const float *corner = m->kind.bounds.max;
        m->x[index] = (float)x;
        m->y[index] = (float)descs[i].transform.position[1];
        m->z[index] = (float)z;
        m->radius[index] = descs[i].transform.basis[4] * hypotf(hypotf(corner[0], corner[1]), corner[2]);
    }
    expect_ok(epi_add_decor(m->world, descs, count, NULL));
}

meadow *new_meadow(size_t count, float view_distance)
{
    bench_camera camera = look((float[]){7, 2, 11}, (float[]){37, 0, -89}, view_distance);
    meadow *m = g_new(meadow, 1);
    *m = (meadow){.world = new_world(),
                  .kind = tuft_desc(),
                  .view = camera.culling,
                  .count = count,
                  .x = g_new(float, count),
                  .y = g_new(float, count),
                  .z = g_new(float, count),
                  .radius = g_new(float, count),
                  .listed = {g_new(uint32_t, count), g_new(uint32_t, count), g_new(uint32_t, count)},
                  .spans = g_new(epi_span, count)};
    memcpy(m->view_projection, camera.view_projection, sizeof m->view_projection);
    m->kind.lod_count = 3;
    m->kind.lod_sizes[0] = 0.03f;  // at about 20 m
    m->kind.lod_sizes[1] = 0.007f; // at about 80 m
    epi_kind kind;
    expect_ok(epi_add_kind(m->world, &m->kind, &kind));
    epi_random random = {2};
    for (uint32_t tile = 0; tile < TILES * TILES; tile++)
        add_tile(m, kind, tile, &random);
    return m;
}

void free_meadow(meadow *m)
{
    epi_destroy_world(m->world);
    void *arrays[] = {m->x, m->y, m->z, m->radius, m->listed[0], m->listed[1], m->listed[2], m->spans, m};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

void cull_meadow(void *context)
{
    meadow *m = context;
    expect_ok(epi_cull(m->world, &m->view, m->spans, m->count, &m->span_count));
}

// Whether some of a tuft's box is inside every plane.
static bool is_truly_in_view(const meadow *m, const epi_transform *tuft)
{
    for (int p = 0; p < 6; p++) {
        const float *plane = m->view.planes[p];
        double depth = plane[3];
        for (size_t k = 0; k < 3; k++) {
            const float *axis = &tuft->basis[3 * k];
            depth += plane[k] * tuft->position[k] +
                     m->kind.bounds.max[k] * fabsf(plane[0] * axis[0] + plane[1] * axis[1] + plane[2] * axis[2]);
        }
        if (depth < 0)
            return false;
    }
    return true;
}

typedef struct verdict {
    double kept, in_view, same_lod, kept_by_grid, same_lod_in_grid;
} verdict;

// Goes through every record, so as to find any that is in view and was dropped.
static verdict judge(const meadow *m, const grid *g)
{
    verdict sum = {0};
    uint32_t records = stats_of(m->world).records;
    g_autofree uint8_t *our_lods = g_new0(uint8_t, records), *rival_lods = g_new0(uint8_t, m->count); // 0: dropped
    for (const epi_span *span = m->spans; span < m->spans + m->span_count; span++) {
        memset(our_lods + span->first, span->lod + 1, span->count);
        sum.kept += span->count;
    }
    for (uint8_t lod = 0; lod < 3; lod++) {
        for (size_t i = 0; i < m->listed_counts[lod]; i++)
            rival_lods[m->listed[lod][i]] = lod + 1;
    }
    g_autofree uint8_t *grid_lods = g_new0(uint8_t, m->count);
    for (const grid_range *range = g->seen; range < g->seen + g->seen_count; range++) {
        for (uint32_t i = 0; i < range->count; i++)
            grid_lods[g->order[range->first + i]] = (uint8_t)(range->lod + 1);
        sum.kept_by_grid += range->count;
    }
    for (uint32_t record = 0; record < records; record++) {
        epi_decor id = epi_record_decor(m->world, record);
        epi_decor_desc tuft;
        if (epi_read_decor(m->world, &id, 1, EPI_SPACE_WORLD, &tuft, sizeof tuft) != EPI_OK ||
            !is_truly_in_view(m, &tuft.transform))
            continue;
        expect(our_lods[record] > 0 && rival_lods[tuft.user] > 0 && grid_lods[tuft.user] > 0,
               "decor in view was dropped");
        sum.in_view++;
        sum.same_lod += our_lods[record] == rival_lods[tuft.user];
        sum.same_lod_in_grid += grid_lods[tuft.user] == rival_lods[tuft.user];
    }
    return sum;
}

void bench_cull(void)
{
    g_autoptr(meadow) m = new_meadow(10000000, 300);
    grid g = make_grid(m);
    double seconds[3];
    race((runner[]){{cull_meadow, NULL, m, false}, {cull_each_sphere, NULL, m, false}, {cull_grid, NULL, &g, false}}, 3,
         seconds);
    verdict sum = judge(m, &g);
    free_grid(&g);
    expect(fmin(sum.same_lod, sum.same_lod_in_grid) > 0.9 * sum.in_view,
           "the levels of detail differ from the rival's");
    expect(sum.kept_by_grid < 1.5 * sum.in_view, "the grid keeps far more than is in view");
    report_ratio("cull_speedup", seconds[0], seconds[1], "by runs", "a SIMD sphere test of each");
    report_ratio("cull_vs_grid", seconds[0], seconds[2], "the same", "a grid of 5 m squares");
    report("cull_excess", sum.kept / sum.in_view, "%.0f kept in %zu spans; %.0f in view, and none of those dropped",
           sum.kept, m->span_count, sum.in_view);
    report("cull_same_lod_percent", 100 * sum.same_lod / sum.in_view, "have the level that testing each gives");
}
