// Deals the instances that `nearest` has linked into shares, each with all those of some bodies. The core
// packs them as well share by share as all at once, and a share stays in the cache.
#ifndef EPI_STAGE_SHARES_H
#define EPI_STAGE_SHARES_H

#include "stage/stage_data.h"

// An instance: its job's place among the jobs, and its own in that job.
typedef struct epi_pick {
    uint32_t job, index;
} epi_pick;

// Within a share the picks keep the jobs' order, so that their memory is read from front to back.
typedef struct epi_shares {
    epi_pick *picks;
    size_t *ends; // of each share
    uint32_t count;
} epi_shares;

// Marks the jobs that it deals. False if there is no memory. `shares` must be cleared either way.
bool epi_deal_shares(const epi_stage *stage, GArray *jobs, epi_shares *shares);

void epi_clear_shares(epi_shares *shares);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_shares, epi_clear_shares)

#endif
