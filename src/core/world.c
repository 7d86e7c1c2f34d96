// Creating, sizing and destroying a world.
#include "records.h"
#include "shape.h"
#include "table.h"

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
    if (!world || (desc && !IS_DESCRIPTION(desc)))
        return EPI_BAD_ARGUMENT;
    epi_world_desc settings = desc ? *desc : EPI_WORLD_DEFAULTS;
    if (!settings.allocator.resize != !settings.allocator.release)
        return EPI_BAD_ARGUMENT;
    if (!is_offset(settings.gravity) || !is_length(settings.fall_seconds))
        return EPI_BAD_NUMBER;
    if (!settings.allocator.resize)
        settings.allocator = (epi_allocator){resize_with_libc, release_with_libc, NULL};

    epi_world *made = settings.allocator.resize(settings.allocator.user, NULL, 0, sizeof *made);
    if (!made)
        return EPI_NO_MEMORY;
    *made = (epi_world){.state.step = 1,
                        .desc = settings,
                        .kernels = epi_choose_kernels(settings.simd),
                        .changes = {.first_record = NONE, .frame.alpha = 1},
                        .first_touched = NONE};
    for (int name = 0; name < TABLE_COUNT; name++)
        made->state.tables[name].first_free = NONE;
    epi_forget_holes(made);
    *world = made;
    return EPI_OK;
}

void epi_destroy_world(epi_world *world)
{
    if (!world)
        return;
    epi_release_shapes(world->shapes.at, &world->state);
    epi_allocator allocator = world->desc.allocator;
    for (table_name name = 0; name < TABLE_COUNT; name++)
        epi_free_table(world, name);
    for (int name = 0; name < MAP_COUNT; name++)
        epi_map_free(&world->maps[name], &allocator);
    allocator.release(allocator.user, world, sizeof *world);
}

static void work_out(uint32_t *capacity, uint64_t automatic)
{
    if (*capacity == EPI_AUTO)
        *capacity = automatic < INT32_MAX ? (uint32_t)automatic : INT32_MAX;
}

epi_status epi_reserve(epi_world *world, const epi_capacity *capacity)
{
    if (!world || !IS_DESCRIPTION(capacity))
        return EPI_BAD_ARGUMENT;
    epi_capacity wanted = *capacity;
    work_out(&wanted.chained, wanted.decor / 8 + 64);
    work_out(&wanted.batch, wanted.decor);
    work_out(&wanted.events, wanted.batch);
    work_out(&wanted.cells, 1024);
    work_out(&wanted.runs, wanted.decor / 16 + 4 * ((uint64_t)wanted.bodies + wanted.cells));
    if ((wanted.kinds | wanted.shapes | wanted.bodies | wanted.decor | wanted.chained | wanted.batch | wanted.events |
         wanted.cells | wanted.runs) > INT32_MAX)
        return EPI_BAD_NUMBER;

    const size_t rows[TABLE_COUNT] = {
        [TABLE_KINDS] = wanted.kinds,
        [TABLE_SHAPES] = wanted.shapes,
        [TABLE_CARRIERS] = (size_t)wanted.bodies + wanted.cells,
        [TABLE_CLOUDS] = wanted.cells,
        [TABLE_GROUPS] = wanted.runs,
        [TABLE_NODES] = 2 * (size_t)wanted.runs,
        [TABLE_SLOTS] = wanted.decor,
        [TABLE_RECORDS] = reserved_records(&wanted),
        [TABLE_CHAINS] = wanted.chained,
        [TABLE_EVENTS] = wanted.events,
        [TABLE_BATCH] = wanted.batch,
        [TABLE_CANDIDATES] = wanted.bodies,
        [TABLE_LESSONS] = min_count(wanted.bodies, MOST_LESSONS),
    };
    const size_t keys[MAP_COUNT] = {[MAP_CELLS] = wanted.cells,
                                    [MAP_GROUPS] = wanted.runs,
                                    [MAP_CHAINS] = wanted.chained,
                                    [MAP_PARENTS] = wanted.chained};
    for (table_name name = 0; name < TABLE_COUNT; name++)
        TRY(epi_reserve_table(world, name, rows[name]));
    for (int name = 0; name < MAP_COUNT; name++)
        TRY(epi_map_reserve(&world->maps[name], &world->desc.allocator, keys[name]));
    world->reserved = wanted;
    return EPI_OK;
}

void epi_read_stats(const epi_world *world, epi_stats *stats, size_t size)
{
    if (!world || !stats)
        return;
    const world_state *state = &world->state;
    epi_stats ours = {.kinds = table_live(world, TABLE_KINDS),
                      .shapes = table_live(world, TABLE_SHAPES),
                      .bodies = state->body_count,
                      .decor = table_live(world, TABLE_SLOTS),
                      .chained = table_live(world, TABLE_CHAINS),
                      .cells = table_live(world, TABLE_CARRIERS) - state->body_count,
                      .runs = state->run_count,
                      .records = table_length(world, TABLE_RECORDS),
                      .poses = table_length(world, TABLE_CARRIERS),
                      .simd = world->kernels->simd,
                      .bytes = sizeof *world + epi_table_bytes(world) + state->shape_bytes};
    for (int name = 0; name < MAP_COUNT; name++)
        ours.bytes += world->maps[name].capacity * sizeof(map_entry);
    write_struct(stats, size, &ours, sizeof ours);
}
