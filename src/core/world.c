// Creating, sizing and destroying a world.
#include "core/change/pack.h"
#include "core/cover/patch.h"
#include "core/cover/pool.h"
#include "core/description.h"
#include "core/shape/nearest.h"
#include "core/shape/shape.h"
#include "core/space/index.h"
#include "core/space/kernels.h"
#include "core/store/records.h"
#include "core/store/snapshot.h"
#include "core/store/stretch.h"

#include <stdlib.h>

static void *resize_with_libc(void *user, void *memory, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    return realloc(memory, new_size);
}

static void release_with_libc(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

epi_status epi_create_world(const epi_world_desc *desc, epi_world **world)
{
    if (!world || (desc && !is_description(desc)))
        return EPI_BAD_ARGUMENT;
    epi_world_desc settings = EPI_WORLD_DEFAULTS;
    if (desc)
        read_description(&settings, sizeof settings, desc, 0);
    if (!settings.allocator.resize != !settings.allocator.release)
        return EPI_BAD_ARGUMENT;
    if (!is_offset(settings.gravity) || !is_length(settings.fall_seconds))
        return EPI_BAD_NUMBER;
    if (!settings.allocator.resize)
        settings.allocator = (epi_allocator){resize_with_libc, release_with_libc, NULL};

    epi_world *made = settings.allocator.resize(settings.allocator.user, NULL, 0, sizeof *made);
    if (!made)
        return EPI_NO_MEMORY;
    *made = (epi_world){.state = {.next_to_slide = NONE, .index_root = NONE, .step = 1},
                        .desc = settings,
                        .kernels = epi_choose_kernels(settings.simd),
                        .first_touched = NONE,
                        .drawn_frame.alpha = 1,
                        .clock = 1};
    for (table_name name = 0; name < TABLE_COUNT; name++)
        clear_table(made, name);
    memset(made->state.record_holes, 0xff, sizeof made->state.record_holes); // NONE in each
    memset(made->state.summary_holes, 0xff, sizeof made->state.summary_holes);
    *world = made;
    return enter(made, true);
}

void epi_destroy_world(epi_world *world)
{
    if (!world)
        return;
    for (epi_snapshot *snapshot = world->first_snapshot; snapshot; snapshot = snapshot->next)
        snapshot->world = NULL;
    epi_release_shapes(world->shapes.at, 0, table_length(world, TABLE_SHAPES));
    for (table_name name = 0; name < TABLE_COUNT; name++)
        epi_shrink_table(world, name, 0);
    epi_allocator allocator = world->desc.allocator;
    allocator.release(allocator.user, world, sizeof *world);
}

void epi_read_failure(const epi_world *world, epi_failure *failure, size_t size)
{
    if (failure)
        write_struct(failure, size, world ? &world->failure : &(const epi_failure){"", 0, ""}, sizeof *failure);
}

// --- Capacity ---

static size_t reserved_rows(const epi_capacity *capacity, table_name name)
{
    const size_t rows[TABLE_COUNT] = {
        [TABLE_KINDS] = capacity->kinds,
        [TABLE_SHAPES] = capacity->shapes,
        [TABLE_CARRIERS] = reserved_carriers(capacity),
        [TABLE_CLOUDS] = capacity->cells,
        [TABLE_CELLS] = capacity->cells,
        [TABLE_SUMMARIES] = reserved_summaries(capacity),
        [TABLE_NODES] = reserved_nodes(capacity),
        [TABLE_SLOTS] = capacity->decor,
        [TABLE_RECORDS] = capacity->size > 0 ? reserved_records(capacity) : 0,
        [TABLE_CHAINS] = capacity->chained,
        [TABLE_INDEX_NODES] = 2 * likely_leaves(reserved_carriers(capacity)),
        [TABLE_INDEX_LEAVES] = likely_leaves(reserved_carriers(capacity)),
        [TABLE_EVENTS] = capacity->events,
        [TABLE_RULES] = capacity->covers,
        [TABLE_BEDS] = capacity->covers,
        [TABLE_MARKS] = capacity->clearings,
        [TABLE_PATCHES] = reserved_patches(capacity),
        [TABLE_PLANTS] = reserved_plants(capacity),
        [TABLE_SEEDLINGS] = capacity->plants > 0 ? TILES_IN_A_ROUND : 0,
        [TABLE_BATCH] = capacity->batch,
        [TABLE_PARENTS] = capacity->chained,
        [TABLE_CANDIDATES] = capacity->bodies,
        [TABLE_GJK_CACHES] = min_count(capacity->bodies, MOST_GJK_CACHES),
    };
    return rows[name];
}

static void work_out(uint32_t *capacity, uint64_t automatic)
{
    if (*capacity == EPI_AUTO)
        *capacity = automatic < INT32_MAX ? (uint32_t)automatic : INT32_MAX;
}

epi_status epi_reserve(epi_world *world, const epi_capacity *capacity)
{
    TRY(enter(world, is_description(capacity)));
    epi_capacity wanted = EPI_CAPACITY_DEFAULTS;
    read_description(&wanted, sizeof wanted, capacity, 0);
    work_out(&wanted.chained, wanted.decor / 8 + 64);
    work_out(&wanted.batch, wanted.decor);
    work_out(&wanted.events, wanted.batch);
    work_out(&wanted.cells, 1024);
    work_out(&wanted.runs, wanted.decor / 4 + 4 * ((uint64_t)wanted.bodies + wanted.cells));
    if ((wanted.kinds | wanted.shapes | wanted.bodies | wanted.decor | wanted.chained | wanted.batch | wanted.events |
         wanted.cells | wanted.runs | wanted.covers | wanted.clearings) > INT32_MAX ||
        wanted.plants > EPI_MAX_PLANTS)
        return EPI_BAD_NUMBER;

    for (table_name name = 0; name < TABLE_COUNT; name++)
        TRY(epi_reserve_table(world, name, reserved_rows(&wanted, name)));
    if (wanted.values)
        TRY(epi_reserve_values(world));
    world->reserved = wanted;
    return EPI_OK;
}

void epi_trim(epi_world *world)
{
    if (!world)
        return;
    epi_pack_world(world);
    for (table_name name = 0; name < TABLE_COUNT; name++) {
        size_t rows = max_size(rows_needed(&world->state, name), reserved_rows(&world->reserved, name));
        for (const epi_snapshot *snapshot = world->first_snapshot; snapshot; snapshot = snapshot->next)
            rows = max_size(rows, rows_needed(&snapshot->state, name));
        epi_shrink_table(world, name, rows);
    }
}

void epi_read_stats(const epi_world *world, epi_stats *stats, size_t size)
{
    if (!world || !stats)
        return;
    const world_state *state = &world->state;
    epi_stats ours = {.kinds = table_live(world, TABLE_KINDS),
                      .shapes = table_live(world, TABLE_SHAPES),
                      .bodies = state->bodies,
                      .decor = table_live(world, TABLE_SLOTS),
                      .chained = table_live(world, TABLE_CHAINS),
                      .cells = table_live(world, TABLE_CARRIERS) - state->bodies,
                      .runs = state->runs,
                      .records = record_count(world),
                      .poses = table_length(world, TABLE_CARRIERS),
                      .simd = world->kernels->simd,
                      .bytes = sizeof *world + epi_table_bytes(world) + state->shape_bytes,
                      .covers = table_live(world, TABLE_BEDS),
                      .plants = table_live(world, TABLE_PLANTS),
                      .clearings = table_live(world, TABLE_MARKS)};
    write_struct(stats, size, &ours, sizeof ours);
}
