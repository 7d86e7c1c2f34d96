// Cover on a height field: how fast it grows, and what travel over it costs.
#include "scene.h"

#include <epiphyte/cover.h>
#include <math.h>

#define SPACING 2.0f
#define SPEED 0.5 // metres in a frame: 30 m/s at 60 frames a second
#define BUDGET 8000

// Hills with a mask and a slope limit. The same hills are at the middle of any size.
typedef struct prairie {
    epi_world *world;
    float *heights;
    uint8_t *mask;
    epi_cover_desc desc;
    epi_cover cover;
    double start_seconds;

    double radius; // of the circle that is travelled
    uint64_t frame;
    epi_span *spans;
    epi_record *records; // as for the GPU
    uint32_t uploaded;
    float grown_to;
} prairie;

enum { MOST_RECORDS = 1200000 };

static float height_at(double x, double z)
{
    return (float)(12 * sin(x / 41) * sin(z / 53) + sin(x / 7 + z / 11));
}

static void sow_prairie(prairie *p, float size, float view_distance)
{
    const uint32_t points = (uint32_t)(size / SPACING) + 1;
    *p = (prairie){
        new_world(),   g_new(float, (size_t)points *points),   g_malloc((size_t)points * points), EPI_COVER_DEFAULTS,
        .radius = 250, .spans = g_new(epi_span, MOST_RECORDS), g_new(epi_record, MOST_RECORDS)};
    for (size_t i = 0; i < (size_t)points * points; i++) {
        const size_t column = i % points, row = i / points;
        const double x = (double)column * SPACING - size / 2, z = (double)row * SPACING - size / 2;
        p->heights[i] = height_at(x, z);
        p->mask[i] = (uint8_t)fmin(255, 330 + 200 * sin(x / 9) * sin(z / 13));
    }
    const double start = cpu_seconds();
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_HEIGHTS;
    part.position[0] = part.position[2] = -size / 2;
    part.columns = part.rows = points;
    part.spacing[0] = part.spacing[1] = SPACING;
    part.heights = p->heights;
    epi_body_desc body = EPI_BODY_DEFAULTS;
    expect_ok(epi_add_shape(p->world, &part, 1, &body.shape));
    expect_ok(epi_add_body(p->world, &body, &p->desc.body));
    epi_kind_desc kind = tuft_desc();
    kind.view_distance = view_distance;
    kind.lod_count = 3;
    kind.lod_sizes[0] = 0.05f;
    kind.lod_sizes[1] = 0.01f;
    expect_ok(epi_add_kind(p->world, &kind, p->desc.kinds));
    p->desc.density = 16;
    p->desc.slope[1] = 20;
    p->desc.scale[1] = 1.5f;
    p->desc.align = 0.5f;
    p->desc.mask = (epi_mask){p->mask, points, points, .area = {-size / 2, -size / 2, size / 2, size / 2}};
    expect_ok(epi_add_cover(p->world, &p->desc, &p->cover));
    p->start_seconds = cpu_seconds() - start;
}

static void free_prairie(prairie *p)
{
    epi_destroy_world(p->world);
    void *arrays[] = {p->heights, p->mask, p->spans, p->records};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
}

static void grow_around(prairie *p, const double *viewer, uint32_t budget)
{
    const epi_growth growth = {sizeof growth, viewer ? 1 : 0, viewer, 1, 4, .budget = budget};
    expect_ok(epi_grow_cover(p->world, &growth, &p->grown_to));
}

// --- Growing ---

static void drop_all(void *p)
{
    grow_around(p, NULL, 0);
}

static void grow_all(void *p)
{
    grow_around(p, (double[]){0, 0, 0}, UINT32_MAX);
}

typedef struct copy {
    epi_record *from, *to;
    size_t count;
} copy;

static void copy_records(void *context)
{
    const copy *job = context;
    memcpy(job->to, job->from, job->count * sizeof *job->to);
}

static void race_growing(void)
{
    prairie p;
    sow_prairie(&p, 800, 143);
    grow_all(&p);
    const size_t count = stats_of(p.world).plants;
    expect(count > 950000 && count < 1100000, "it is not about a million plants");
    g_autofree epi_record *from = memset(g_new(epi_record, count), 1, count * sizeof *from);
    double seconds[2];
    race((runner[]){{grow_all, drop_all, &p, false}, {copy_records, NULL, &(copy){from, p.records, count}, false}}, 2,
         seconds);
    expect(stats_of(p.world).plants == count, "other plants grew the second time");
    report_ratio("cover_grow_vs_memcpy", seconds[0], seconds[1], "growing a million", "memcpy of their records");
    free_prairie(&p);
}

// --- Travel ---

// Grows, culls, and copies out what a renderer uploads.
static void travel_with(prairie *p, uint32_t budget)
{
    const double angle = (double)p->frame++ * SPEED / p->radius, x = p->radius * cos(angle), z = p->radius * sin(angle);
    const float eye[3] = {(float)x, height_at(x, z) + 2, (float)z};
    grow_around(p, (double[]){x, eye[1], z}, budget);
    const epi_view view =
        look(eye, (float[]){eye[0] - (float)sin(angle), eye[1], eye[2] + (float)cos(angle)}, 1000).culling;
    size_t count;
    expect_ok(epi_cull(p->world, &view, p->spans, MOST_RECORDS, &count));
    expect(count > 0 && stats_of(p->world).records <= MOST_RECORDS, "travel shows nothing, or takes too many records");
    p->uploaded = 0;
    for (epi_range range = {0, 0}; epi_next_changed_records(p->world, &range); p->uploaded += range.count)
        expect_ok(epi_read_records(p->world, range, p->records + range.first));
    epi_clear_changes(p->world, &view.frame);
}

enum { FRAMES_IN_A_SAMPLE = 30 };

static void travel(void *p)
{
    for (int i = 0; i < FRAMES_IN_A_SAMPLE; i++)
        travel_with(p, BUDGET);
}

static void race_worlds(void)
{
    prairie worlds[2];
    for (int i = 0; i < 2; i++) {
        sow_prairie(&worlds[i], i ? 8000 : 800, 100);
        travel_with(&worlds[i], UINT32_MAX);
    }
    double seconds[2];
    race((runner[]){{travel, NULL, &worlds[0], false}, {travel, NULL, &worlds[1], false}}, 2, seconds);
    report_growth("cover_world_growth", seconds[0] / FRAMES_IN_A_SAMPLE, seconds[1] / FRAMES_IN_A_SAMPLE,
                  "a frame of travel over 800 m");
    report("cover_start_ms", worlds[1].start_seconds * 1e3, "to add 8 x 8 km of ground and its cover");
    report("cover_megabytes", (double)stats_of(worlds[1].world).bytes / 1e6, "in the core, with %u plants grown",
           stats_of(worlds[1].world).plants);

    const epi_clearing lawn = {sizeof lawn, EPI_PART_BOX, {{0, 0, 0}, {0, 0, 0, 1}}, .half_extents = {5, 50, 5}};
    size_t size;
    expect_ok(epi_clear_cover(worlds[1].world, &lawn, 1));
    expect_ok(epi_save_cover(worlds[1].world, worlds[1].cover, false, NULL, 0, &size));
    report("cover_mown_bytes", (double)size, "saved after mowing 10 x 10 m");
    free_prairie(&worlds[0]);
    free_prairie(&worlds[1]);
}

void bench_cover(void)
{
    race_growing();
    race_worlds();
}

// Four and a half times round a circle of 24 km.
void bench_travel(void)
{
    enum { FRAMES = 60 * 3600, FIRST_MINUTE = 60 * 60 };
    prairie p;
    sow_prairie(&p, 8000, 100);
    p.radius = 3800;
    travel_with(&p, UINT32_MAX);
    double bytes = 0, most_uploaded = 0, least_grown = INFINITY, seconds = 0, slowest = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        const double start = cpu_seconds();
        travel_with(&p, BUDGET);
        seconds += cpu_seconds() - start;
        slowest = fmax(slowest, cpu_seconds() - start);
        bytes = frame == FIRST_MINUTE ? (double)stats_of(p.world).bytes : bytes;
        most_uploaded = fmax(most_uploaded, p.uploaded);
        least_grown = fmin(least_grown, p.grown_to);
    }
    expect(least_grown > 100, "growing fell behind the viewer");
    report("travel_memory_growth", (double)stats_of(p.world).bytes / bytes, "after an hour, over after a minute");
    report("travel_most_uploaded", most_uploaded, "records in one frame, with a budget of %d plants", BUDGET);
    report("travel_frame_ms", seconds / FRAMES * 1e3, "on average");
    report("travel_slowest_ms", slowest * 1e3, "of %d frames", FRAMES);
    free_prairie(&p);
}
