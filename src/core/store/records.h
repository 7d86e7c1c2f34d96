// Deals out the record table among runs.
#ifndef EPI_CORE_STORE_RECORDS_H
#define EPI_CORE_STORE_RECORDS_H

#include "core/store/decor.h"

// The owner of a record that its run is not using yet. Those of holes are higher.
#define NO_OWNER 0x7fffffffu

// With room for this many, some stretch of the table always has a run's worth free, which can be gathered there.
static inline size_t least_record_room(size_t decor)
{
    return decor + decor / 7 + 10 * (size_t)RUN_SIZE;
}

// With a little more, that is seldom needed.
static inline size_t reserved_records(const epi_capacity *capacity)
{
    return least_record_room(capacity->decor) + capacity->decor / 16;
}

// Makes room for a batch with so many new decor, so many that move, and so many of both that join existing runs.
epi_status epi_make_room_for_records(epi_world *world, size_t added, size_t moved, size_t inserted);

// Whether a run's worth of records can be taken by a call that has made no room.
static inline bool can_take_records(const epi_world *world)
{
    return world->state.record_room - table_length(world, TABLE_RECORDS) >= RUN_SIZE ||
           world->state.record_room >= least_record_room(table_live(world, TABLE_SLOTS));
}

// Finds up to RUN_SIZE records in a row, for the caller to fill at once. It cannot fail, but may move a few runs.
uint32_t epi_take_records(epi_world *world, uint32_t count);
void epi_free_records(epi_world *world, uint32_t first, uint32_t count);

// If most of the table is holes, moves about `budget` records from its end into them.
void epi_tidy_records(epi_world *world, size_t budget);

// Closes every hole.
void epi_pack_records(epi_world *world);

// The slot of the decor in a record, or NONE.
static inline uint32_t slot_in(const epi_world *world, uint32_t record)
{
    return world->owners.at[record] < NO_OWNER ? world->owners.at[record] : NONE;
}

static inline const uint32_t *owners_of(const epi_world *world, uint32_t run)
{
    return &world->owners.at[world->nodes.at[run].first];
}

static inline float value_in(const epi_world *world, uint32_t record)
{
    return world->values.at ? world->values.at[record] : 0;
}

#endif
