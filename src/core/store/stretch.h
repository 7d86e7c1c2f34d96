// Deals out the table of summaries among carriers, a stretch to each.
#ifndef EPI_CORE_STORE_STRETCH_H
#define EPI_CORE_STORE_STRETCH_H

#include "core/store/group.h"

static inline summary *edit_summaries(epi_world *world, uint32_t first, uint32_t count)
{
    stamp_rows(world, TABLE_SUMMARIES, first, count);
    return &world->summaries.edit[first];
}

static inline void move_summaries(epi_world *world, uint32_t to, uint32_t from, uint32_t count)
{
    if (count > 0 && to != from)
        memmove(edit_summaries(world, to, count), &world->summaries.at[from], count * sizeof(summary));
}

// What a batch will ask of the table. Start from a zeroed one.
typedef struct summary_needs {
    size_t added;   // summaries
    size_t moved;   // the sum of the new stretches of the carriers that outgrow theirs
    size_t largest; // of any carrier's stretch
} summary_needs;

void epi_plan_summaries(const epi_world *world, uint32_t carrier_index, uint32_t added, summary_needs *needs);
epi_status epi_make_room_for_summaries(epi_world *world, const summary_needs *needs);

// An eighth to spare makes packing rare, and the carrier with the most summaries must be able to move.
static inline size_t reserved_summaries(const epi_capacity *capacity)
{
    size_t largest = (size_t)min_count(capacity->runs, 4 * MOST_SUMMARISED_RUNS * min_count(capacity->kinds, 1 << 24));
    return capacity->runs + (capacity->runs + largest) / 8 + largest;
}

// Lets a carrier take `added` more, as was planned. It may move every carrier's summaries.
void epi_widen_summaries(epi_world *world, uint32_t carrier_index, uint32_t added);

// For a carrier that has none left.
void epi_free_summaries(epi_world *world, uint32_t carrier_index);

// If holes have taken half of the table's spare room, closes some, in proportion to what this call has appended.
void epi_tidy_summaries(epi_world *world);

// Closes every hole.
void epi_pack_summaries(epi_world *world);

#endif
