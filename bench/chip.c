// The same crater, broken off two sizes of overgrown ground.
#include "scene.h"

#include <math.h>

#define TUFTS_FOR_SQUARE_METRE 20
#define CRATER_RADIUS 2.0f
#define CRATER_DEPTH 1.0f

typedef struct ground {
    epi_world *world;
    epi_snapshot *whole;
    epi_body clod;
    epi_chip chip;
} ground;

static float height_at(float x, float z, bool has_crater)
{
    float bowl = has_crater ? fmaxf(1 - (x * x + z * z) / (CRATER_RADIUS * CRATER_RADIUS), 0) : 0;
    return 2 * sinf(x / 30) * sinf(z / 40) - CRATER_DEPTH * bowl;
}

// A height field of 1 m squares, from -half to half.
static epi_shape add_height_field(epi_world *world, uint32_t half, bool has_crater)
{
    const uint32_t side = 2 * half + 1;
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_MESH;
    g_autofree float *points = g_new(float, 3 * (size_t)side * side);
    g_autofree uint32_t *indices = g_new(uint32_t, 6 * (size_t)side * side);
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            float x = (float)column - (float)half, z = (float)row - (float)half;
            uint32_t at = part.point_count++;
            memcpy(points + 3 * (size_t)at, (float[]){x, height_at(x, z, has_crater), z}, sizeof(float[3]));
            if (row == 0 || column == 0)
                continue;
            memcpy(indices + 3 * (size_t)part.triangle_count,
                   (uint32_t[]){at, at - side, at - side - 1, at, at - side - 1, at - 1}, sizeof(uint32_t[6]));
            part.triangle_count += 2;
        }
    }
    part.points = points;
    part.indices = indices;
    epi_shape shape;
    expect_ok(epi_add_shape(world, &part, 1, &shape));
    return shape;
}

// In strips of 10 m. Each square metre has its own seed, so that both sizes have the same tufts about the crater.
static void sow(epi_world *world, epi_body body, int half)
{
    epi_kind_desc desc = tuft_desc();
    epi_kind kind;
    expect_ok(epi_add_kind(world, &desc, &kind));
    g_autoptr(GArray) strip = g_array_new(false, false, sizeof(epi_decor_desc));
    for (int row = -half; row < half; row++) {
        for (int column = -half; column < half; column++) {
            epi_random random = {(uint64_t)(row + 1000) * 2000 + (uint64_t)(column + 1000)};
            for (int i = 0; i < TUFTS_FOR_SQUARE_METRE; i++) {
                float x = (float)column + epi_random_between(&random, 0, 1);
                float z = (float)row + epi_random_between(&random, 0, 1);
                epi_decor_desc tuft = random_tuft(&random, kind, x, height_at(x, z, false), z);
                tuft.body = body;
                g_array_append_val(strip, tuft);
            }
        }
        if ((row + 1) % 10 == 0 || row + 1 == half) {
            expect_ok(epi_add_decor(world, (epi_decor_desc *)strip->data, strip->len, NULL));
            g_array_set_size(strip, 0);
        }
    }
}

// The clod that comes off is a cube in the crater, so some tufts go with it, some stay and some are orphans.
static void make_ground(ground *g, uint32_t half)
{
    *g = (ground){.world = new_world(), .chip = EPI_CHIP_DEFAULTS};
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.shape = add_height_field(g->world, half, false);
    expect_ok(epi_add_body(g->world, &desc, &g->chip.body));
    sow(g->world, g->chip.body, (int)half);

    epi_part cube = EPI_PART_DEFAULTS;
    cube.type = EPI_PART_BOX;
    cube.half_extents[0] = cube.half_extents[1] = cube.half_extents[2] = CRATER_DEPTH / 2;
    desc.pose.position[1] = -CRATER_DEPTH / 2;
    expect_ok(epi_add_shape(g->world, &cube, 1, &desc.shape));
    expect_ok(epi_add_body(g->world, &desc, &g->clod));
    g->chip.shape = add_height_field(g->world, half, true);
    g->chip.radius = CRATER_RADIUS;
    g->chip.pieces = &g->clod;
    g->chip.piece_count = 1;
    expect_ok(epi_take_snapshot(g->world, &g->whole));
}

static void mend_ground(void *context)
{
    ground *g = context;
    expect_ok(epi_restore_snapshot(g->world, g->whole));
}

static void chip_ground(void *context)
{
    ground *g = context;
    expect_ok(epi_chip_bodies(g->world, &g->chip, 1));
}

// Of the last chip: how many tufts are orphans, and how many ride the clod.
static void count_fates(const ground *g, size_t fates[2])
{
    size_t count;
    const epi_event *events = epi_events(g->world, &count);
    fates[0] = fates[1] = 0;
    for (size_t i = 0; i < count; i++)
        fates[EPI_SAME(events[i].to, g->clod)]++;
}

void bench_chip(void)
{
    ground grounds[2];
    make_ground(&grounds[0], 79);
    make_ground(&grounds[1], 250);
    double seconds[2];
    race((runner[]){{chip_ground, mend_ground, &grounds[0], false}, {chip_ground, mend_ground, &grounds[1], false}}, 2,
         seconds);
    size_t fates[2][2];
    for (int i = 0; i < 2; i++) {
        count_fates(&grounds[i], fates[i]);
        epi_destroy_snapshot(grounds[i].whole);
        epi_destroy_world(grounds[i].world);
    }
    expect(fates[0][0] > 0 && fates[0][1] > 0 && memcmp(fates[0], fates[1], sizeof *fates) == 0,
           "the two craters did not do the same to their tufts");
    report_growth("chip_growth", seconds[0], seconds[1], "off ground with 500,000 decor");
}
