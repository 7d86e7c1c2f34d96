// Plays one game of links, breaks and cover with each instruction set, and prints a digest of every result's bits.
// scripts/prove-platforms compares the lines between platforms. No input comes from libm, whose last bits differ.
#include <epiphyte/cover.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BODIES = 48, PIECES = 6, DECOR = 20000, FIELD = 65, MOST_PLANTS = 200000 };

typedef struct game {
    epi_world *world;
    uint64_t seed;
    epi_kind kinds[3];
    epi_body bodies[BODIES];
    epi_decor decor[DECOR];
    float heights[FIELD * FIELD];
} game;

static void check(epi_status status)
{
    if (status != EPI_OK) {
        printf("%s\n", epi_status_text(status));
        exit(1);
    }
}

// --- Input. Each number is drawn in a statement of its own, since compilers order arguments differently. ---

static float between(game *g, float low, float high)
{
    g->seed = g->seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (float)(g->seed >> 40) / (1 << 24);
}

static void fill(game *g, float *numbers, int count, float low, float high)
{
    for (int i = 0; i < count; i++)
        numbers[i] = between(g, low, high);
}

static epi_pose pose_near(game *g, const double center[3], float spread)
{
    epi_pose pose;
    for (int i = 0; i < 3; i++)
        pose.position[i] = center[i] + between(g, -spread, spread);
    float *q = pose.rotation;
    fill(g, q, 4, 0.05f, 1);
    const float length = sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++)
        q[i] /= length;
    return pose;
}

// Each type of part but the endless ones, in turn.
static epi_body add_body(game *g, int turn, epi_pose pose)
{
    static const epi_part_type types[] = {EPI_PART_SPHERE, EPI_PART_CAPSULE, EPI_PART_CYLINDER,
                                          EPI_PART_BOX,    EPI_PART_HULL,    EPI_PART_MESH};
    float points[3 * 8];
    epi_part part;
    epi_init_part(&part, sizeof part);
    part.type = types[turn % 6];
    part.radius = between(g, 0.5f, 1.5f);
    part.half_height = between(g, 0.5f, 1.5f);
    fill(g, part.half_extents, 3, 0.5f, 1.5f);
    fill(g, points, 3 * 8, -2, 2);
    part.points = points;
    part.point_count = 8;
    part.indices = (const uint32_t[]){0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7};
    part.triangle_count = 4;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = pose;
    epi_body body;
    check(epi_add_shape(g->world, &part, 1, &desc.shape));
    check(epi_add_body(g->world, &desc, &body));
    return body;
}

static void add_cover(game *g, epi_body body, uint32_t seed)
{
    epi_cover_desc desc = EPI_COVER_DEFAULTS;
    desc.body = body;
    desc.kind_count = 2;
    memcpy(desc.kinds, g->kinds, 2 * sizeof *g->kinds);
    desc.seed = seed;
    desc.density = 9;
    desc.slope[1] = 70;
    desc.scale[1] = 1.7f;
    desc.align = desc.clumping = 0.4f;
    desc.tints[0][1] = 90;
    epi_cover cover;
    check(epi_add_cover(g->world, &desc, &cover));
}

static void add_ground(game *g)
{
    fill(g, g->heights, FIELD * FIELD, -1, 0);
    epi_part field = EPI_PART_DEFAULTS;
    field.type = EPI_PART_HEIGHTS;
    field.position[0] = field.position[2] = -32;
    field.columns = field.rows = FIELD;
    field.heights = g->heights;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    epi_body ground;
    check(epi_add_shape(g->world, &field, 1, &desc.shape));
    check(epi_add_body(g->world, &desc, &ground));
    add_cover(g, ground, 1);
}

static void populate(game *g)
{
    for (int k = 0; k < 3; k++) {
        epi_kind_desc kind = EPI_KIND_DEFAULTS;
        kind.bounds = (epi_box){{-0.1f, 0, -0.1f}, {0.1f, 0.4f, 0.1f}};
        kind.orphan = (epi_orphan_policy)k;
        kind.view_distance = 30;
        kind.sway = 0.5f;
        check(epi_add_kind(g->world, &kind, &g->kinds[k]));
    }
    add_ground(g);
    for (int i = 0; i < BODIES; i++) {
        g->bodies[i] = add_body(g, i, pose_near(g, (double[]){0, 8, 0}, 8));
        add_cover(g, g->bodies[i], (uint32_t)i);
    }
    for (int i = 0; i < DECOR; i++) {
        epi_decor_desc desc = EPI_DECOR_DEFAULTS;
        desc.kind = g->kinds[i % 3];
        memcpy(desc.transform.position, pose_near(g, (double[]){0, 8, 0}, 9).position, sizeof(double[3]));
        fill(g, desc.transform.basis, 9, -1, 1);
        check(epi_add_decor(g->world, &desc, 1, &g->decor[i]));
    }
    check(epi_attach_nearest(g->world, g->decor, DECOR, g->bodies, BODIES));
    for (int i = 1; i < DECOR; i += 50)
        check(epi_attach_to_decor(g->world, g->decor[i], g->decor[i - 1]));
}

// Moves every body, and then breaks or chips two in three.
static void wreck(game *g)
{
    check(epi_begin_step(g->world, 1 / 60.0f));
    for (int i = 0; i < BODIES; i++) {
        const epi_move move = {g->bodies[i], pose_near(g, (double[]){0, 8, 0}, 8)};
        check(epi_move_bodies(g->world, &move, 1));
        epi_body pieces[PIECES];
        for (int p = 0; p < PIECES; p++)
            pieces[p] = add_body(g, p, pose_near(g, move.pose.position, 1));
        epi_chip chip = EPI_CHIP_DEFAULTS;
        chip.body = move.body;
        memcpy(chip.center, move.pose.position, sizeof chip.center);
        chip.radius = 2;
        chip.pieces = pieces;
        chip.piece_count = PIECES;
        epi_part rest = EPI_PART_DEFAULTS;
        rest.radius = 0.6f;
        check(epi_add_shape(g->world, &rest, 1, &chip.shape));
        if (i / 6 % 3 == 0)
            check(epi_break_body(g->world, move.body, pieces, PIECES));
        else if (i / 6 % 3 == 1)
            check(epi_chip_bodies(g->world, &chip, 1));
    }
    epi_clearing mown = EPI_CLEARING_DEFAULTS;
    mown.radius = 5;
    check(epi_clear_cover(g->world, &mown, 1));
}

// --- Output, field by field, since padding is not kept ---

static uint64_t add_bytes(uint64_t sum, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const uint8_t *)bytes)[i]) * 1099511628211u;
    return sum;
}

#define ADD(field) (sum = add_bytes(sum, &(field), sizeof(field)))

static void print(const char *what, size_t count, uint64_t sum)
{
    printf("%s: %zu, %016llx\n", what, count, (unsigned long long)sum);
}

static void print_links(const game *g)
{
    uint64_t sum = 0;
    size_t count = 0;
    for (int i = 0; i < DECOR; i++) {
        epi_decor_desc desc;
        if (epi_read_decor(g->world, &g->decor[i], 1, EPI_SPACE_BODY, &desc, sizeof desc) != EPI_OK)
            continue;
        ADD(desc.id), ADD(desc.body), ADD(desc.parent), ADD(desc.transform.position), ADD(desc.transform.basis);
        ADD(desc.phase), ADD(desc.rank);
        count++;
    }
    print("links", count, sum);
}

static void print_events(const game *g)
{
    uint64_t sum = 0;
    size_t count;
    const epi_event *events = epi_events(g->world, &count);
    for (const epi_event *at = events; at != events + count; at++)
        ADD(at->type), ADD(at->decor), ADD(at->to), ADD(at->transform.position), ADD(at->velocity);
    print("events", count, sum);
}

static void print_plants(const game *g)
{
    static epi_plant plants[MOST_PLANTS];
    epi_query query = EPI_QUERY_DEFAULTS;
    query.radius = 25;
    size_t count;
    uint64_t sum = 0;
    check(epi_find_plants(g->world, &query, plants, MOST_PLANTS, sizeof *plants, &count));
    for (const epi_plant *at = plants; at != plants + count; at++)
        ADD(at->body), ADD(at->tile), ADD(at->place), ADD(at->kind), ADD(at->transform.position),
            ADD(at->transform.basis);
    print("plants", count, sum);
}

static void print_grown_records(const game *g)
{
    epi_growth growth = EPI_GROWTH_DEFAULTS;
    growth.viewers = (const double[]){0, 2, 0};
    growth.viewer_count = 1;
    growth.budget = UINT32_MAX;
    check(epi_grow_cover(g->world, &growth, NULL));
    epi_stats stats;
    epi_read_stats(g->world, &stats, sizeof stats);
    uint64_t sum = 0;
    for (uint32_t i = 0; i < stats.records; i++) {
        epi_record record;
        check(epi_read_records(g->world, (epi_range){i, 1}, &record));
        ADD(record);
    }
    print("records", stats.records, sum);
}

static void print_saved_cover(const game *g)
{
    static epi_cover covers[BODIES * (PIECES + 1) + 1];
    static uint8_t bytes[1 << 20];
    size_t count = epi_list_covers(g->world, (epi_body){0}, covers, sizeof covers / sizeof *covers), total = 0;
    uint64_t sum = 0;
    for (size_t i = 0, size; i < count; i++, total += size) {
        check(epi_save_cover(g->world, covers[i], false, bytes, sizeof bytes, &size));
        sum = add_bytes(sum, bytes, size);
    }
    print("saved cover", total, sum);
}

int main(void)
{
    static const char *const names[] = {"portable", "SSE2", "AVX2"};
    for (int simd = EPI_SIMD_PORTABLE; simd <= EPI_SIMD_AVX2; simd++) {
        static game g;
        g = (game){.seed = 1};
        epi_world_desc desc = EPI_WORLD_DEFAULTS;
        desc.simd = (epi_simd)simd;
        check(epi_create_world(&desc, &g.world));
        epi_stats stats;
        epi_read_stats(g.world, &stats, sizeof stats);
        if (stats.simd == desc.simd) {
            printf("With %s\n", names[simd]);
            populate(&g);
            print_links(&g);
            print_plants(&g);
            wreck(&g);
            print_events(&g);
            print_links(&g);
            print_plants(&g);
            print_grown_records(&g);
            print_saved_cover(&g);
        }
        epi_destroy_world(g.world);
    }
    return 0;
}
