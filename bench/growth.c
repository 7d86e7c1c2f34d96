// How time and memory grow with the size of the work.
#include "meadow.h"
#include "rock.h"

#include "author/rig.h"
#include "author/save.h"
#include "gltf/art.h"
#include "gltf/instances.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "mesh/primitives.h"

#include <math.h>

#define DECOR_EACH 64

// Decor lies this far from a body on each axis, and so is nearer to that body than to any other.
#define STREWN 1.9f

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
        double x = near.position[0] + epi_random_between(&random, -STREWN, STREWN);
        descs[i] = random_tuft(&random, kind, x, 0.5, near.position[2] + epi_random_between(&random, -STREWN, STREWN));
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
    // Or else the small size would fit in memory that the allocator has kept, and only the large fault pages in.
    give_back_free_memory();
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
    epi_error error = {""};
    y->loaded = new_world();
    y->level = epi_load_level_memory(g_bytes_get_data(y->file, NULL), g_bytes_get_size(y->file), NULL, &error);
    expect(y->level, error.message);
    y->stage = epi_create_stage(y->level, y->loaded, &error);
    expect(y->stage, error.message);
}

static void unlink_yard(void *context)
{
    yard *y = context;
    expect_ok(epi_restore_snapshot(y->world, y->unlinked));
    give_back_free_memory();
}

static void link_yard(void *context)
{
    yard *y = context;
    expect_ok(epi_attach_nearest(y->world, y->decor, y->decor_count, y->bodies, y->body_count));
}

static void expect_linked(const yard *y, const epi_world *world)
{
    g_autofree epi_decor *all = g_new(epi_decor, y->decor_count);
    expect(epi_list_decor(world, (epi_body){0}, all, y->decor_count) == y->decor_count, "decor was lost");
    for (uint32_t i = 0; i < y->decor_count; i++) {
        epi_decor_desc tuft;
        expect_ok(epi_read_decor(world, &all[i], 1, EPI_SPACE_BODY, &tuft, sizeof tuft));
        double furthest = fmax(fabs(tuft.transform.position[0]), fabs(tuft.transform.position[2]));
        expect(!EPI_IS_NULL(tuft.body) && furthest < BODY_SPACING / 2, "decor does not ride the nearest body");
    }
}

static void report_time(const char *name, const char *work, runner small, void *large_context)
{
    runner large = small;
    large.context = large_context;
    double seconds[2];
    race_tenfold(small, large, seconds);
    char key[64];
    report_growth(join_key(key, name, "time_growth"), seconds[0], seconds[1], work);
}

static void report_memory(const char *name, double small, double large)
{
    char key[64];
    report(join_key(key, name, "memory_growth"), large / small, "a peak of %.1f MB, and of %.1f MB", small / 1e6,
           large / 1e6);
}

static void grow_yards(void)
{
    yard small = new_yard(1600), large = new_yard(16000);
    double small_peak = process_peak(load_yard, &small);
    report_memory("load", small_peak, process_peak(load_yard, &large));
    report_time("load", "a .glb of 102,400 decor nearest to 1,600 bodies",
                (runner){load_yard, unload_yard, &small, false}, &large);
    expect_linked(&small, small.loaded);
    expect_linked(&large, large.loaded);

    report_memory("nearest", core_peak(small.world, link_yard, &small), core_peak(large.world, link_yard, &large));
    report_time("nearest", "linking those in the core", (runner){link_yard, unlink_yard, &small, false}, &large);
    expect_linked(&small, small.world);
    expect_linked(&large, large.world);
    free_yard(&small);
    free_yard(&large);
}

// The view grows with the meadow, so that ten times as much is in it.
static void grow_meadows(void)
{
    g_autoptr(meadow) small = new_meadow(1000000, 300 / sqrtf(10)), large = new_meadow(10000000, 300);
    report_memory("cull", core_peak(small->world, cull_meadow, small), core_peak(large->world, cull_meadow, large));
    report_time("cull", "a million, seen to 95 m", (runner){cull_meadow, NULL, small, false}, large);
}

static void grow_rocks(void)
{
    g_autoptr(rock) small = new_rock(10000, 50), large = new_rock(100000, 500);
    report_memory("break", core_peak(small->world, break_rock, small), core_peak(large->world, break_rock, large));
    report_time("break", "10,000 decor onto 50 pieces", (runner){break_rock, mend_rock, small, false}, large);
    report_time("break_first", "as a world's first break", (runner){break_rock, rebuild_rock, small, false}, large);
    expect_nearest_pieces(large, 100);
}

void bench_growth(void)
{
    grow_yards();
    grow_meadows();
    grow_rocks();
}
