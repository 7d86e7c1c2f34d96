// Snapshots. A world holds indices and no pointers but to its shapes, so copying its tables is enough.
#include "records.h"
#include "shape.h"
#include "table.h"

struct epi_snapshot {
    const epi_world *world;
    epi_allocator allocator;
    world_state state;
    size_t map_capacities[MAP_COUNT];
    char *memory; // the maps, and then the columns
    size_t bytes;
    const shape_entry *shapes; // within that
};

// Keeps each part of the snapshot's memory aligned.
static size_t padded(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

// Neither what the host's copies lack nor working memory is a part of the world's state.
static size_t kept_bytes(const world_state *state, const column_layout *layout)
{
    bool is_kept =
        layout->offset != offsetof(epi_world, changed_records) && layout->offset != offsetof(epi_world, old_stamps);
    return is_kept ? epi_column_bytes(layout, state->tables[layout->table].length) : 0;
}

static size_t kept_entries(const map *keys)
{
    return keys->count > 0 ? keys->capacity : 0;
}

static void copy(void *to, const void *from, size_t bytes)
{
    if (bytes > 0)
        memcpy(to, from, bytes);
}

static size_t bytes_needed(const epi_world *world)
{
    size_t bytes = 1;
    for (int name = 0; name < MAP_COUNT; name++)
        bytes += kept_entries(&world->maps[name]) * sizeof(map_entry);
    for (size_t i = 0; i < epi_column_count; i++)
        bytes += padded(kept_bytes(&world->state, &epi_columns[i]));
    return bytes;
}

static void fill(epi_snapshot *snapshot, epi_world *world)
{
    char *at = snapshot->memory;
    snapshot->state = world->state;
    for (int name = 0; name < MAP_COUNT; name++) {
        snapshot->map_capacities[name] = kept_entries(&world->maps[name]);
        copy(at, world->maps[name].entries, snapshot->map_capacities[name] * sizeof(map_entry));
        at += snapshot->map_capacities[name] * sizeof(map_entry);
    }
    for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
        if (layout->table == TABLE_SHAPES)
            snapshot->shapes = (const shape_entry *)(void *)at;
        copy(at, epi_column(world, layout)->memory, kept_bytes(&world->state, layout));
        at += padded(kept_bytes(&world->state, layout));
    }
    epi_hold_shapes(world->shapes.at, &world->state);
}

epi_status epi_take_snapshot(epi_world *world, epi_snapshot **snapshot)
{
    if (!world || !snapshot || (*snapshot && (*snapshot)->world != world))
        return EPI_BAD_ARGUMENT;
    const epi_allocator *allocator = &world->desc.allocator;
    epi_snapshot *taken = *snapshot;
    if (!taken) {
        taken = allocator->resize(allocator->user, NULL, 0, sizeof *taken);
        if (!taken)
            return EPI_NO_MEMORY;
        *taken = (epi_snapshot){.world = world, .allocator = *allocator};
    }
    size_t bytes = bytes_needed(world);
    char *memory = bytes > taken->bytes ? allocator->resize(allocator->user, NULL, 0, bytes) : taken->memory;
    if (!memory) {
        if (!*snapshot)
            epi_destroy_snapshot(taken);
        return EPI_NO_MEMORY;
    }
    epi_release_shapes(taken->shapes, &taken->state);
    if (memory != taken->memory) {
        if (taken->memory)
            allocator->release(allocator->user, taken->memory, taken->bytes);
        taken->memory = memory;
        taken->bytes = bytes;
    }
    fill(taken, world);
    *snapshot = taken;
    return EPI_OK;
}

// Capacities never fall, so this fails only for a new world at the address of a destroyed one.
static bool fits(const epi_world *world, const epi_snapshot *snapshot)
{
    bool is_ours = snapshot->world == world && snapshot->state.record_room <= world->capacities[TABLE_RECORDS];
    for (int name = 0; name < TABLE_COUNT; name++)
        is_ours = is_ours && snapshot->state.tables[name].length <= world->capacities[name];
    for (int name = 0; name < MAP_COUNT; name++)
        is_ours = is_ours && snapshot->map_capacities[name] <= world->maps[name].capacity;
    return is_ours;
}

epi_status epi_restore_snapshot(epi_world *world, const epi_snapshot *snapshot)
{
    if (!world || !snapshot || !fits(world, snapshot))
        return EPI_BAD_ARGUMENT;
    epi_hold_shapes(snapshot->shapes, &snapshot->state);
    epi_release_shapes(world->shapes.at, &world->state);

    const char *at = snapshot->memory;
    world->state = snapshot->state;
    for (int name = 0; name < MAP_COUNT; name++) {
        epi_map_fill(&world->maps[name], (const map_entry *)(const void *)at, snapshot->map_capacities[name]);
        at += snapshot->map_capacities[name] * sizeof(map_entry);
    }
    for (const column_layout *layout = epi_columns; layout < epi_columns + epi_column_count; layout++) {
        copy(epi_column(world, layout)->memory, at, kept_bytes(&world->state, layout));
        at += padded(kept_bytes(&world->state, layout));
    }

    epi_mark_records(world, 0, table_length(world, TABLE_RECORDS));
    for (uint32_t i = 0; i < table_length(world, TABLE_CARRIERS); i++)
        world->pose_states.at[i].stamp |= STAMP_CHANGED;
    world->changes.any_pose = true;
    return EPI_OK;
}

void epi_destroy_snapshot(epi_snapshot *snapshot)
{
    if (!snapshot)
        return;
    epi_allocator allocator = snapshot->allocator;
    epi_release_shapes(snapshot->shapes, &snapshot->state);
    if (snapshot->memory)
        allocator.release(allocator.user, snapshot->memory, snapshot->bytes);
    allocator.release(allocator.user, snapshot, sizeof *snapshot);
}
