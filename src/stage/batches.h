// Deals the instances that `nearest` has linked into batches, each with all those of some bodies. The core
// packs them as well batch by batch as all at once, and a batch stays in the cache.
#ifndef EPI_STAGE_BATCHES_H
#define EPI_STAGE_BATCHES_H

#include "stage/stage_data.h"

// An instance: its job's place among the jobs, and its own in that job.
typedef struct epi_pick {
    uint32_t job, index;
} epi_pick;

// Within a batch the picks keep the jobs' order, so that their memory is read from front to back.
typedef struct epi_batches {
    epi_pick *picks;
    size_t *ends; // of each batch
    uint32_t count;
} epi_batches;

// Marks the jobs that it deals. False if there is no memory. `batches` must be cleared either way.
bool epi_deal_batches(const epi_stage *stage, GArray *jobs, epi_batches *batches);

void epi_clear_batches(epi_batches *batches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_batches, epi_clear_batches)

#endif
