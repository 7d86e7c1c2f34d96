// A carrier's groups, as summaries that lie side by side in the order of their keys.
#ifndef EPI_CORE_STORE_GROUP_H
#define EPI_CORE_STORE_GROUP_H

#include "core/store/carrier.h"
#include "core/store/tree.h"

// Beside GROUP_MIRRORED and GROUP_HIDDEN.
enum {
    SUMMARY_MARKER = 4,
    SUMMARY_TREE = 8,     // it stands for several runs, and keeps nothing itself
    SUMMARY_FURTHER = 16, // it is for a further run of the group before it
    SUMMARY_TOUCHED = 32, // it is out of date until its carrier is settled
    SUMMARY_HOLE = 64
};

// A group with no more runs than this has a summary for each, if its carrier has room. Any other has one.
#define MOST_SUMMARISED_RUNS 8u

// Stands for a bounding radius of 0, so that a distance can be divided by it.
#define LEAST_RADIUS 1e-12f

// Enough to make a run's span from one distance, with no look at its node or its records.
typedef struct summary {
    uint32_t first, carrier, kind; // as a span begins
    uint32_t root;                 // of the group's tree. NONE while it is touched, if it has no decor
    float radius;                  // the group's largest bounding radius, and never 0
    uint8_t flags;
    uint8_t kept[BANDS + 1]; // how many records are in the first so many bands
} summary;

// A group that is not has one summary, which keeps nothing, so a cull needs no test for it.
static inline bool is_drawn(const summary *of)
{
    return !(of->flags & (GROUP_HIDDEN | SUMMARY_MARKER));
}

static inline group group_of_summary(const summary *of)
{
    return (group){of->carrier, of->kind << GROUP_KIND_SHIFT | (of->flags & (GROUP_MIRRORED | GROUP_HIDDEN))};
}

static inline const summary *first_summary(const epi_world *world, uint32_t carrier_index)
{
    const cargo *load = &world->cargoes.at[carrier_index];
    return load->count > 0 ? &world->summaries.at[load->first] : NULL;
}

// The first summary of the carrier's next group, or NULL.
static inline const summary *next_group(const epi_world *world, const summary *at)
{
    const cargo *load = &world->cargoes.at[at->carrier];
    while (++at < &world->summaries.at[load->first + load->count]) {
        if (!(at->flags & SUMMARY_FURTHER))
            return at;
    }
    return NULL;
}

// Its first summary, or NULL if there is no such group.
const summary *epi_find_group(const epi_world *world, group of);

// The first summary of a group that exists, which is then out of date until its carrier is settled.
summary *epi_touch_group(epi_world *world, group of);

// Adds a group with no decor. Its carrier must just have been widened for it.
void epi_add_group(epi_world *world, group of);

// Brings a carrier's touched summaries up to date, and drops those of empty groups. Returns how many groups were
// touched, and widens `grown` by them.
uint32_t epi_settle_summaries(epi_world *world, uint32_t carrier_index, extent *grown);

// For a page that is_convoy.
cargo epi_cargo_of_convoy(const epi_world *world, uint32_t page);

#endif
