// A best-fit allocator that keeps its books in the free records themselves: both ends of a hole have
// HOLE and its size as their owner, and its first user value links it to the holes of that size.
#include "records.h"

#define HOLE 0x80000000u

// Below this, a table is too small for its holes to matter.
#define SMALL_TABLE 4096

static uint32_t list_for(uint32_t size)
{
    return min_count(size, RUN_SIZE) - 1;
}

static uint32_t previous_hole(const epi_world *world, uint32_t hole)
{
    return (uint32_t)(world->users.at[hole] >> 32);
}

static uint32_t next_hole(const epi_world *world, uint32_t hole)
{
    return (uint32_t)world->users.at[hole];
}

static void set_neighbours(epi_world *world, uint32_t hole, uint32_t previous, uint32_t next)
{
    world->users.at[hole] = (uint64_t)previous << 32 | next;
}

static void add_hole(epi_world *world, uint32_t first, uint32_t size)
{
    uint32_t list = list_for(size), next = world->state.holes[list];
    world->owners.at[first] = world->owners.at[first + size - 1] = HOLE | size;
    set_neighbours(world, first, NONE, next);
    if (next != NONE)
        set_neighbours(world, next, first, next_hole(world, next));
    world->state.holes[list] = first;
    world->state.hole_sizes |= (uint64_t)1 << list;
}

// Returns the hole's size.
static uint32_t remove_hole(epi_world *world, uint32_t first)
{
    uint32_t size = world->owners.at[first] & ~HOLE, list = list_for(size);
    uint32_t previous = previous_hole(world, first), next = next_hole(world, first);
    if (next != NONE)
        set_neighbours(world, next, previous, next_hole(world, next));
    if (previous != NONE)
        set_neighbours(world, previous, previous_hole(world, previous), next);
    else
        world->state.holes[list] = next;
    if (world->state.holes[list] == NONE)
        world->state.hole_sizes &= ~((uint64_t)1 << list);
    return size;
}

void epi_forget_holes(epi_world *world)
{
    for (uint32_t list = 0; list < RUN_SIZE; list++)
        world->state.holes[list] = NONE;
    world->state.hole_sizes = 0;
}

static void move_run(epi_world *world, node *run, uint32_t to)
{
    memmove(&world->matrices.at[to], &world->matrices.at[run->first], run->count * sizeof(matrix));
    memmove(&world->styles.at[to], &world->styles.at[run->first], run->count * sizeof(style));
    memmove(&world->users.at[to], &world->users.at[run->first], run->count * sizeof(uint64_t));
    memmove(&world->owners.at[to], &world->owners.at[run->first], run->count * sizeof(uint32_t));
    epi_mark_records(world, to, run->count);
    run->first = to;
    if (run->parent == NONE)
        world->summaries.at[run->group].first = to;
}

// Slides every run down, and takes back its spare records.
static void compact(epi_world *world)
{
    table *records = &world->state.tables[TABLE_RECORDS];
    uint32_t packed = 0;
    for (uint32_t record = 0; record < records->length;) {
        uint32_t owner = world->owners.at[record];
        if (owner & HOLE) {
            record += owner & ~HOLE;
            continue;
        }
        node *run = &world->nodes.at[run_of(world, owner)];
        record += run->capacity;
        if (run->first != packed)
            move_run(world, run, packed);
        run->capacity = run->count;
        packed += run->count;
    }
    records->length = packed;
    epi_forget_holes(world);
}

void epi_tidy_records(epi_world *world)
{
    if (table_length(world, TABLE_RECORDS) > 2 * (size_t)table_live(world, TABLE_SLOTS) + SMALL_TABLE)
        compact(world);
}

uint32_t epi_take_records(epi_world *world, uint32_t count)
{
    table *records = &world->state.tables[TABLE_RECORDS];
    uint64_t large_enough = world->state.hole_sizes & UINT64_MAX << list_for(count);
    uint32_t first;
    if (large_enough) {
        first = world->state.holes[lowest_bit(large_enough)];
        uint32_t size = remove_hole(world, first);
        if (size > count)
            add_hole(world, first + count, size - count);
    } else {
        if (world->state.record_room - records->length < count)
            compact(world);
        first = records->length;
        records->length += count;
    }
    for (uint32_t i = 0; i < count; i++)
        world->owners.at[first + i] = NO_OWNER;
    return first;
}

void epi_free_records(epi_world *world, uint32_t first, uint32_t count)
{
    table *records = &world->state.tables[TABLE_RECORDS];
    uint32_t end = first + count;
    if (first > 0 && world->owners.at[first - 1] & HOLE) {
        first -= world->owners.at[first - 1] & ~HOLE;
        remove_hole(world, first);
    }
    if (end == records->length) {
        records->length = first;
        return;
    }
    if (world->owners.at[end] & HOLE)
        end += remove_hole(world, end);
    add_hole(world, first, end - first);
}

void epi_mark_records(epi_world *world, uint32_t first, uint32_t count)
{
    uint32_t end = first + count;
    world->changes.first_record = min_count(world->changes.first_record, first);
    if (end > world->changes.end_record)
        world->changes.end_record = end;
    while (first < end) {
        uint32_t in_word = min_count(end - first, 64 - first % 64);
        world->changed_records.at[first / 64] |= UINT64_MAX >> (64 - in_word) << first % 64;
        first += in_word;
    }
}
