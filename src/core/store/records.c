// A best-fit allocator that keeps its books in the free records themselves. Each record of a hole has HOLE as its
// owner, the two at its ends with its size, and its first user value links it to the holes of that size.
//
// Only epi_trim moves more than a few pages of records at once, since whatever moves must be uploaded again.
#include "core/store/records.h"

#include "core/store/changes.h"
#include "core/store/table.h"

#define HOLE 0x80000000u

// Below this, a table is too small for its holes to matter.
#define SMALL_TABLE 4096

// A hole is gathered from within a stretch of this length. least_record_room is worked out from it.
#define WINDOW (8 * RUN_SIZE)

epi_status epi_make_room_for_records(epi_world *world, size_t added, size_t moved, size_t inserted)
{
    size_t live = table_live(world, TABLE_SLOTS) + added, room = world->state.record_room;
    if (live <= world->reserved.decor) {
        room = max_size(room, reserved_records(&world->reserved));
    } else {
        // The table holds all if it can grow by the most that they could take, or if it has the least room. Between
        // those, a guess at what they will take saves gathering holes.
        uint64_t end = (uint64_t)table_length(world, TABLE_RECORDS) + added;
        uint64_t regrown = (uint64_t)inserted * 2 * RUN_SIZE, most = end + (moved + 1) * (uint64_t)RUN_SIZE + regrown;
        size_t least = least_record_room(live);
        uint64_t likely = end + min_size(moved, SMALL_TABLE) + (regrown < live / 2 ? regrown : live / 2);
        size_t wanted = likely < least + live / 3 ? (size_t)likely : least + live / 3;
        room = epi_grown_size(TABLE_RECORDS, room, max_size(wanted, most < least ? (size_t)most : least));
    }
    TRY(epi_reserve_table(world, TABLE_RECORDS, room));
    world->state.record_room = (uint32_t)room;
    return EPI_OK;
}

// --- Holes ---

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
    stamp_row(world, TABLE_RECORDS, hole);
    world->users.edit[hole] = (uint64_t)previous << 32 | next;
}

static void set_owners(epi_world *world, uint32_t first, uint32_t count, uint32_t owner)
{
    stamp_rows(world, TABLE_RECORDS, first, count);
    for (uint32_t *at = &world->owners.edit[first], *end = at + count; at < end; at++)
        *at = owner;
}

static void add_hole(epi_world *world, uint32_t first, uint32_t size)
{
    uint32_t list = list_for(size), next = world->state.record_holes[list];
    set_owners(world, first, 1, HOLE | size);
    set_owners(world, first + size - 1, 1, HOLE | size);
    set_neighbours(world, first, NONE, next);
    if (next != NONE)
        set_neighbours(world, next, first, next_hole(world, next));
    world->state.record_holes[list] = first;
    world->state.record_hole_sizes |= (uint64_t)1 << list;
}

// Returns the hole's size.
static uint32_t remove_hole(epi_world *world, uint32_t first)
{
    assert(world->owners.at[first] > HOLE);
    uint32_t size = world->owners.at[first] & ~HOLE, list = list_for(size);
    uint32_t previous = previous_hole(world, first), next = next_hole(world, first);
    if (next != NONE)
        set_neighbours(world, next, previous, next_hole(world, next));
    if (previous != NONE)
        set_neighbours(world, previous, previous_hole(world, previous), next);
    else
        world->state.record_holes[list] = next;
    if (world->state.record_holes[list] == NONE)
        world->state.record_hole_sizes &= ~((uint64_t)1 << list);
    return size;
}

// NONE if no hole is large enough.
static uint32_t take_from_hole(epi_world *world, uint32_t count)
{
    uint64_t large_enough = world->state.record_hole_sizes & UINT64_MAX << list_for(count);
    if (!large_enough)
        return NONE;
    uint32_t first = world->state.record_holes[lowest_bit(large_enough)], size = remove_hole(world, first);
    if (size > count)
        add_hole(world, first + count, size - count);
    return first;
}

void epi_free_records(epi_world *world, uint32_t first, uint32_t count)
{
    if (count == 0)
        return;
    table *records = &world->state.tables[TABLE_RECORDS];
    uint32_t end = first + count;
    set_owners(world, first, count, HOLE);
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

// --- Closing them ---

// Takes back the run's spare records too. Those that it leaves are the caller's to free.
static void move_run(epi_world *world, uint32_t index, uint32_t to)
{
    node *run = edit_node(world, index);
    run->capacity = run->count;
    if (to == run->first)
        return;
#define MOVE(column) memmove(&(column).edit[to], &(column).at[run->first], run->count * sizeof *(column).at)
    MOVE(world->matrices);
    MOVE(world->styles);
    MOVE(world->ranks);
    MOVE(world->users);
    MOVE(world->owners);
    if (world->values.at)
        MOVE(world->values);
#undef MOVE
    epi_mark_records(world, to, run->count);
    run->first = to;
    epi_touch_group(world, run->group);
}

// Slides runs down from `first`, where a run or a hole starts, until `wanted` records are free in a row.
static void slide_runs(epi_world *world, uint32_t first, uint32_t wanted)
{
    uint32_t from = first, to = first;
    while (from - to < wanted && from < table_length(world, TABLE_RECORDS)) {
        if (world->owners.at[from] & HOLE) {
            from += remove_hole(world, from);
            continue;
        }
        uint32_t run = run_of(world, world->owners.at[from]);
        from += world->nodes.at[run].capacity;
        move_run(world, run, to);
        to += world->nodes.at[run].count;
    }
    epi_free_records(world, to, from - to);
}

// Where the run or hole starts that this record is in.
static uint32_t start_of(const epi_world *world, uint32_t record)
{
    const uint32_t *owners = world->owners.at;
    if (owners[record] & HOLE) {
        while (record > 0 && owners[record - 1] & HOLE)
            record--;
        return record;
    }
    while (owners[record] == NO_OWNER)
        record--;
    return world->nodes.at[run_of(world, owners[record])].first;
}

// Makes a hole for any run, or shortens the table by as much, in the next window that has so many free.
static void gather_hole(epi_world *world)
{
    uint32_t windows = table_length(world, TABLE_RECORDS) / WINDOW;
    for (uint32_t tried = 0; tried < windows; tried++) {
        uint32_t first = world->state.next_to_gather++ % windows * WINDOW, unused = 0;
        for (uint32_t i = 0; i < WINDOW; i++)
            unused += world->owners.at[first + i] >= NO_OWNER;
        if (unused >= RUN_SIZE) {
            slide_runs(world, start_of(world, first), RUN_SIZE);
            return;
        }
    }
    assert(false); // the table has its least room, so one window has enough
}

uint32_t epi_take_records(epi_world *world, uint32_t count)
{
    table *records = &world->state.tables[TABLE_RECORDS];
    uint32_t first = take_from_hole(world, count);
    if (first == NONE && world->state.record_room - records->length < count) {
        gather_hole(world);
        first = take_from_hole(world, count);
    }
    if (first == NONE) {
        first = records->length;
        records->length += count;
    }
    assert(records->length <= world->state.record_room);
    set_owners(world, first, count, NO_OWNER);
    return first;
}

void epi_tidy_records(epi_world *world, size_t budget)
{
    size_t tidy_length = 2 * (size_t)table_live(world, TABLE_SLOTS) + SMALL_TABLE;
    for (size_t spent = 0; spent < budget && table_length(world, TABLE_RECORDS) > tidy_length;) {
        uint32_t last = run_of(world, world->owners.at[start_of(world, table_length(world, TABLE_RECORDS) - 1)]);
        node was = world->nodes.at[last];
        uint32_t first = take_from_hole(world, was.count);
        if (first == NONE) {
            gather_hole(world);
        } else {
            move_run(world, last, first);
            epi_free_records(world, was.first, was.capacity);
        }
        spent += first == NONE ? RUN_SIZE : was.count;
    }
}

void epi_pack_records(epi_world *world)
{
    slide_runs(world, 0, NONE);
}
