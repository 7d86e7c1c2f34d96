// Breaking, against measuring from each decor to the pieces.
#include "rock.h"
#include "voronoi.h"

#include <math.h>

// Each body has a frame of its own, at its centre, so that a break has to transform every record.
static epi_body add_hull(epi_world *world, const epi_hull *hull)
{
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    g_autofree float *points = g_new(float, 3 * hull->point_count);
    for (uint32_t i = 0; i < 3 * hull->point_count; i++)
        desc.pose.position[i % 3] += (double)hull->points[i] / hull->point_count;
    for (uint32_t i = 0; i < 3 * hull->point_count; i++)
        points[i] = (float)(hull->points[i] - desc.pose.position[i % 3]);
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_HULL;
    part.points = points;
    part.point_count = hull->point_count;
    epi_body body;
    expect_ok(epi_add_shape(world, &part, 1, &desc.shape));
    expect_ok(epi_add_body(world, &desc, &body));
    return body;
}

static void cut_cells(rock *r, const epi_hull *block, epi_random *random)
{
    g_autofree float *sites = g_new(float, 3 * r->piece_count);
    g_autofree epi_plane *planes = g_new(epi_plane, r->piece_count);
    voronoi_sites(&block, 1, random, sites, r->piece_count);
    for (uint32_t i = 0; i < r->piece_count; i++)
        g_ptr_array_add(r->hulls, epi_hull_clip(block, planes, voronoi_cell(sites, r->piece_count, i, planes)));
}

// Each tuft is rooted from a centimetre under one of the faces to three above it.
static void strew_moss(rock *r, float half, epi_random *random)
{
    for (uint32_t i = 0; i < r->decor_count; i++) {
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = epi_random_between(random, -half, half);
        at[i % 3] = (i % 2 ? 1 : -1) * (double)(half + epi_random_between(random, -0.01f, 0.03f));
        r->moss[i] = random_tuft(random, (epi_kind){0}, at[0], at[1], at[2]);
        r->moss[i].user = i;
    }
}

void rebuild_rock(void *context)
{
    rock *r = context;
    g_clear_pointer(&r->whole, epi_destroy_snapshot);
    epi_destroy_world(r->world);
    r->world = new_world();
    r->body = add_hull(r->world, r->hulls->pdata[0]);
    for (uint32_t i = 0; i < r->piece_count; i++)
        r->pieces[i] = add_hull(r->world, r->hulls->pdata[1 + i]);
    epi_kind_desc desc = tuft_desc();
    epi_kind kind;
    expect_ok(epi_add_kind(r->world, &desc, &kind));
    for (uint32_t i = 0; i < r->decor_count; i++) {
        r->moss[i].kind = kind;
        r->moss[i].body = r->body;
    }
    expect_ok(epi_add_decor(r->world, r->moss, r->decor_count, NULL));
    expect_ok(epi_take_snapshot(r->world, &r->whole));
    give_back_free_memory();
}

rock *new_rock(uint32_t decor_count, uint32_t piece_count)
{
    rock *r = g_new(rock, 1);
    *r = (rock){.hulls = g_ptr_array_new_with_free_func((GDestroyNotify)epi_hull_free),
                .moss = g_new(epi_decor_desc, decor_count),
                .piece_count = piece_count,
                .decor_count = decor_count,
                .pieces = g_new(epi_body, piece_count)};
    float half = cbrtf((float)piece_count) / 2, corners[8][3]; // a cubic metre for each piece
    for (int i = 0; i < 24; i++)
        corners[i / 3][i % 3] = i / 3 >> i % 3 & 1 ? half : -half;
    g_ptr_array_add(r->hulls, epi_hull_new(corners[0], 8, sizeof *corners, 0));
    epi_random random = {3};
    cut_cells(r, r->hulls->pdata[0], &random);
    strew_moss(r, half, &random);
    rebuild_rock(r);
    return r;
}

void free_rock(rock *r)
{
    epi_destroy_snapshot(r->whole);
    epi_destroy_world(r->world);
    g_ptr_array_unref(r->hulls);
    g_free(r->moss);
    g_free(r->pieces);
    g_free(r);
}

void mend_rock(void *context)
{
    rock *r = context;
    expect_ok(epi_restore_snapshot(r->world, r->whole));
}

void break_rock(void *context)
{
    rock *r = context;
    expect_ok(epi_break_body(r->world, r->body, r->pieces, r->piece_count));
}

double gap_to_piece(const rock *r, size_t decor, uint32_t piece)
{
    epi_gap gap;
    expect_ok(epi_measure_gap(r->world, r->pieces[piece], r->moss[decor].transform.position, &gap));
    return gap.distance;
}

static double least_gap(const rock *r, size_t decor)
{
    double least = INFINITY;
    for (uint32_t piece = 0; piece < r->piece_count; piece++) {
        double gap = gap_to_piece(r, decor, piece);
        least = gap < least ? gap : least;
    }
    return least;
}

static void measure_all(void *context)
{
    const rock *r = context;
    for (uint32_t i = 0; i < r->decor_count; i++)
        least_gap(r, i);
}

void expect_nearest_pieces(const rock *r, uint32_t stride)
{
    size_t count;
    const epi_event *events = epi_events(r->world, &count);
    expect(count == r->decor_count, "the break did not tell of every decor");
    for (size_t i = 0; i < count; i += stride) {
        epi_gap gap;
        expect_ok(epi_measure_gap(r->world, events[i].to, r->moss[events[i].user].transform.position, &gap));
        expect(gap.distance <= least_gap(r, events[i].user) + 2e-6, "the break chose a piece that is not the nearest");
    }
}

void bench_break(void)
{
    g_autoptr(rock) r = new_rock(10000, 50);
    g_autofree double *gaps = g_new(double, r->decor_count);
    double seconds[4];
    race((runner[]){{break_rock, mend_rock, r, false},
                    {measure_all, NULL, r, false},
                    {measure_by_boxes, NULL, &(box_search){r, gaps}, false},
                    {break_rock, rebuild_rock, r, false}},
         4, seconds);
    for (uint32_t i = 0; i < r->decor_count; i++)
        expect(fabs(gaps[i] - least_gap(r, i)) < 2e-6, "the rival's boxes hid the nearest piece");
    expect_nearest_pieces(r, 1);
    report_ratio("break_speedup", seconds[0], seconds[1], "the whole break, with events",
                 "the distances alone, each to each");
    report_ratio("break_first_speedup", seconds[3], seconds[1], "a world's first, which must find its memory",
                 "the same");
    report_ratio("break_vs_bounds", seconds[0], seconds[2], "the whole break",
                 "the distances alone, after tests of boxes");
}
