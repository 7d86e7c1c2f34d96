// How time and memory grow with the size of the work.
#include "meadow.h"
#include "rock.h"

#include "level/art.h"
#include "level/instances.h"
#include "level/keys.h"
#include "level/nodes.h"
#include "level/rig.h"
#include "mesh/primitives.h"

#include <malloc.h>
#include <math.h>

#define DECOR_EACH 64

// Bodies on a grid, with decor strewn among them that is to ride the nearest.
typedef struct yard {
    uint32_t body_count, decor_count;
    GBytes *file; // the same, as a .glb
    epi_world *world;
    epi_snapshot *unlinked;
    epi_body *bodies;
    epi_decor *decor;
    epi_world *loaded; // from the file
    epi_level *level;
    epi_stage *stage;
    double loaded_bytes;
} yard;

static epi_part crate_part(void)
{
    epi_part part = EPI_PART_DEFAULTS;
    part.type = EPI_PART_BOX;
    part.half_extents[0] = part.half_extents[1] = part.half_extents[2] = 0.5f;
    return part;
}

static void add_bodies(yard *y, epi_document *document)
{
    epi_level_collider collider = epi_level_collider_defaults();
    epi_part crate = crate_part();
    collider.part = &crate;
    epi_level_body moving = epi_level_body_defaults();
    moving.motion = EPI_MOTION_DYNAMIC;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    expect_ok(epi_add_shape(y->world, &crate, 1, &desc.shape));
    for (uint32_t i = 0; i < y->body_count; i++) {
        desc.pose = grid_pose(i, y->body_count);
        expect_ok(epi_add_body(y->world, &desc, &y->bodies[i]));
        epi_trs place = EPI_TRS_IDENTITY;
        memcpy(place.translation, desc.pose.position, sizeof place.translation);
        uint32_t node = epi_document_add_node(document, EPI_NONE, NULL);
        epi_document_set_trs(document, node, &place);
        epi_document_set_body(document, node, &moving);
        epi_document_add_collider(document, node, &collider);
    }
}

static void add_decor(yard *y, epi_document *document)
{
    epi_kind_desc tuft = tuft_desc();
    epi_kind kind;
    expect_ok(epi_add_kind(y->world, &tuft, &kind));
    g_autofree epi_decor_desc *descs = g_new(epi_decor_desc, y->decor_count);
    g_autofree epi_instance *instances = g_new(epi_instance, y->decor_count);
    epi_random random = {4};
    for (uint32_t i = 0; i < y->decor_count; i++) {
        epi_pose near = grid_pose(epi_random_below(&random, y->body_count), y->body_count);
        double x = near.position[0] + epi_random_between(&random, -1.9f, 1.9f);
        descs[i] = random_tuft(&random, kind, x, 0.5, near.position[2] + epi_random_between(&random, -1.9f, 1.9f));
        instances[i] = EPI_INSTANCE_DEFAULTS;
        epi_instance_place(&instances[i], &descs[i].transform);
    }
    expect_ok(epi_add_decor(y->world, descs, y->decor_count, y->decor));

    g_autoptr(epi_mesh) mesh = epi_mesh_box(tuft.bounds.max, NULL);
    uint32_t node = epi_document_add_node(document, EPI_NONE, "Tufts");
    epi_document_set_mesh(document, node, epi_document_add_mesh(document, mesh, NULL));
    epi_document_set_choice(document, node, EPI_KEY_ATTACH, "nearest");
    epi_document_add_instances(document, node, instances, y->decor_count);
}

static yard new_yard(uint32_t body_count)
{
    yard y = {.body_count = body_count,
              .decor_count = body_count * DECOR_EACH,
              .world = new_world(),
              .bodies = g_new(epi_body, body_count),
              .decor = g_new(epi_decor, body_count * DECOR_EACH)};
    g_autoptr(epi_document) document = epi_document_new(NULL);
    add_bodies(&y, document);
    add_decor(&y, document);
    epi_error error = {""};
    y.file = epi_document_encode(document, true, &error);
    expect(y.file, error.message);
    expect_ok(epi_take_snapshot(y.world, &y.unlinked));
    return y;
}

static void unload_yard(void *context)
{
    yard *y = context;
    g_clear_pointer(&y->stage, epi_destroy_stage);
    g_clear_pointer(&y->loaded, epi_destroy_world);
    g_clear_pointer(&y->level, epi_destroy_level);
}

static void free_yard(yard *y)
{
    unload_yard(y);
    g_bytes_unref(y->file);
    epi_destroy_snapshot(y->unlinked);
    epi_destroy_world(y->world);
    g_free(y->bodies);
    g_free(y->decor);
}

static void load_yard(void *context)
{
    yard *y = context;
    double before = heap_bytes();
    epi_error error = {""};
    y->loaded = new_world();
    y->level = epi_load_level_memory(g_bytes_get_data(y->file, NULL), g_bytes_get_size(y->file), NULL, &error);
    expect(y->level, error.message);
    y->stage = epi_create_stage(y->level, y->loaded, &error);
    expect(y->stage, error.message);
    y->loaded_bytes = heap_bytes() - before;
    epi_stats stats = stats_of(y->loaded);
    expect(stats.decor == y->decor_count && stats.cells == 0, "not all decor was linked at load");
}

static void unlink_yard(void *context)
{
    yard *y = context;
    expect_ok(epi_restore_snapshot(y->world, y->unlinked));
}

static void link_yard(void *context)
{
    yard *y = context;
    expect_ok(epi_attach_nearest(y->world, y->decor, y->decor_count, y->bodies, y->body_count));
}

static void report_time(const char *name, const char *work, runner small, void *large_context)
{
    runner large = small;
    large.context = large_context;
    double seconds[2];
    race((runner[]){small, large}, 2, seconds);
    g_autofree char *key = g_strconcat(name, "_time_growth", NULL);
    report_ratio(key, seconds[0], seconds[1], work, "ten times that");
}

static void report_memory(const char *name, double small, double large)
{
    g_autofree char *key = g_strconcat(name, "_memory_growth", NULL);
    report(key, large / small, "%.1f MB to %.1f MB", small / 1e6, large / 1e6);
}

static double bytes_of(const epi_world *world)
{
    return (double)stats_of(world).bytes;
}

static void grow_yards(void)
{
    yard small = new_yard(1600), large = new_yard(16000);
    report_time("load", "a .glb of 102,400 decor nearest to 1,600 bodies",
                (runner){load_yard, unload_yard, &small, false}, &large);
    report_memory("load", small.loaded_bytes, large.loaded_bytes);
    report_time("nearest", "linking those in the core", (runner){link_yard, unlink_yard, &small, false}, &large);
    report_memory("nearest", bytes_of(small.world), bytes_of(large.world));
    free_yard(&small);
    free_yard(&large);
}

void bench_growth(void)
{
    // Large blocks always come fresh from the system, as in a new process. Left alone, the allocator
    // would keep the small size's memory warm between runs, and not the large one's.
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    int rounds = timing_rounds;
    timing_rounds = 2; // a run takes seconds
    grow_yards();
    timing_rounds = rounds;

    // The view grows with the meadow, so that ten times as much is in it.
    g_autoptr(meadow) field = new_meadow(1000000, 300 / sqrtf(10)), prairie = new_meadow(10000000, 300);
    report_time("cull", "a million, seen to 95 m", (runner){cull_meadow, NULL, field, false}, prairie);
    report_memory("cull", bytes_of(field->world), bytes_of(prairie->world));

    g_autoptr(rock) stone = new_rock(10000, 50), boulder = new_rock(100000, 500);
    report_time("break", "10,000 decor onto 50 pieces", (runner){break_rock, mend_rock, stone, false}, boulder);
    report_memory("break", bytes_of(stone->world), bytes_of(boulder->world));
}
