// Shares out the record table among runs, and notes which records changed.
#ifndef EPI_CORE_RECORDS_H
#define EPI_CORE_RECORDS_H

#include "world.h"

// The table always has room for this many more records than there is decor, so compacting it makes
// room for any run.
#define SPARE_RECORDS (2 * (size_t)RUN_SIZE)

// The half to spare makes it rare that records must be compacted to find room.
static inline size_t reserved_records(const epi_capacity *capacity)
{
    return (size_t)capacity->decor + capacity->decor / 2 + SPARE_RECORDS;
}

// The owner of a record that its run is not using yet.
#define NO_OWNER 0x7fffffffu

// Finds up to RUN_SIZE records in a row. It cannot fail, but it may move every run.
uint32_t epi_take_records(epi_world *world, uint32_t count);
void epi_free_records(epi_world *world, uint32_t first, uint32_t count);

// Closes the holes, if most of the table is holes.
void epi_tidy_records(epi_world *world);
void epi_forget_holes(epi_world *world);

void epi_mark_records(epi_world *world, uint32_t first, uint32_t count);

static inline bool is_staged(const epi_world *world, uint32_t slot_index)
{
    return world->slots.at[slot_index].place & PLACE_STAGED;
}

static inline uint32_t run_of(const epi_world *world, uint32_t slot_index)
{
    return (world->slots.at[slot_index].place & ~PLACE_STAGED) / RUN_SIZE;
}

static inline uint32_t record_of(const epi_world *world, uint32_t slot_index)
{
    return world->nodes.at[run_of(world, slot_index)].first + world->slots.at[slot_index].place % RUN_SIZE;
}

// The slot of the decor in a record, or NONE for a hole, whose owner may be left over from earlier.
static inline uint32_t slot_in(const epi_world *world, uint32_t record)
{
    uint32_t owner = world->owners.at[record];
    bool is_used = owner < table_length(world, TABLE_SLOTS) && world->slots.at[owner].generation % 2 == 1 &&
                   record_of(world, owner) == record;
    return is_used ? owner : NONE;
}

#endif
