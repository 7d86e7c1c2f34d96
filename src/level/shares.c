// A counting sort.
#include "level/shares.h"

// A share ends with the body that brings it to this many.
#define SHARE 8192u

static uint32_t dealt_count(const epi_stage *stage, const epi_job *job)
{
    return epi_is_dealt(stage, job) ? epi_job_size(stage, job) : 0;
}

// Turns each body's number of instances into its share, and leaves each share's start in `ends`.
// Returns the number of all instances.
static size_t assign_bodies(uint32_t *by_body, uint32_t body_count, epi_shares *shares)
{
    size_t total = 0;
    for (uint32_t body = 0; body < body_count; body++) {
        uint32_t instances = by_body[body];
        if (instances == 0)
            continue;
        if (shares->count == 0 || total - shares->ends[shares->count - 1] >= SHARE)
            shares->ends[shares->count++] = total;
        by_body[body] = shares->count - 1;
        total += instances;
    }
    return total;
}

bool epi_deal_shares(const epi_stage *stage, const GArray *jobs, epi_shares *shares)
{
    const epi_job *all = (const epi_job *)jobs->data;
    epi_stats world;
    epi_read_stats(stage->world, &world, sizeof world);
    g_autofree uint32_t *by_body = g_new0(uint32_t, world.poses); // by the index of its id
    for (uint32_t job = 0; job < jobs->len; job++)
        for (uint32_t index = 0, count = dealt_count(stage, &all[job]); index < count; index++)
            by_body[all[job].bodies[index].index]++;

    *shares = (epi_shares){.ends = g_new(size_t, world.poses)};
    shares->picks = g_try_new(epi_pick, assign_bodies(by_body, world.poses, shares) + 1);
    for (uint32_t job = 0; shares->picks && job < jobs->len; job++)
        for (uint32_t index = 0, count = dealt_count(stage, &all[job]); index < count; index++)
            shares->picks[shares->ends[by_body[all[job].bodies[index].index]]++] = (epi_pick){job, index};
    return shares->picks != NULL;
}

void epi_clear_shares(epi_shares *shares)
{
    g_free(shares->picks);
    g_free(shares->ends);
}
