// A counting sort.
#include "stage/batches.h"

// A batch ends with the body that brings it to this many.
#define BATCH_SIZE 8192u

// Such instances have no parent and no riders, so they may be added in any order.
static bool is_strewn(const epi_stage *stage, const epi_job *job)
{
    return job->bodies && epi_rider_data_at(stage->level, job->rider)->instances;
}

// The core packs only the first decor of a kind that a body gets, so a kind that also reaches bodies in
// some other way is left to one large batch. False if no job is dealt.
static bool choose_jobs(const epi_stage *stage, epi_job *jobs, uint32_t count)
{
    g_autofree bool *is_mixed = g_new0(bool, epi_stage_kind_limit(stage));
    for (uint32_t i = 0; i < count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(stage->level, jobs[i].rider);
        if (!is_strewn(stage, &jobs[i]) && (jobs[i].bodies || rider->body != EPI_NONE || rider->rider != EPI_NONE))
            is_mixed[stage->riders[jobs[i].rider].kind.index] = true;
    }
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        jobs[i].is_dealt = is_strewn(stage, &jobs[i]) && !is_mixed[stage->riders[jobs[i].rider].kind.index];
        any |= jobs[i].is_dealt;
    }
    return any;
}

static uint32_t dealt_count(const epi_stage *stage, const epi_job *job)
{
    return job->is_dealt ? epi_job_size(stage, job) : 0;
}

// Turns each body's number of instances into its batch, and leaves each batch's start in `ends`.
// Returns the number of all instances.
static size_t assign_bodies(uint32_t *by_body, uint32_t body_count, epi_batches *batches)
{
    size_t total = 0;
    for (uint32_t body = 0; body < body_count; body++) {
        uint32_t instances = by_body[body];
        if (instances == 0)
            continue;
        if (batches->count == 0 || total - batches->ends[batches->count - 1] >= BATCH_SIZE)
            batches->ends[batches->count++] = total;
        by_body[body] = batches->count - 1;
        total += instances;
    }
    return total;
}

bool epi_deal_batches(const epi_stage *stage, GArray *jobs, epi_batches *batches)
{
    epi_job *all = (epi_job *)jobs->data;
    *batches = (epi_batches){0};
    if (!choose_jobs(stage, all, jobs->len))
        return true;
    epi_stats world;
    epi_read_stats(stage->world, &world, sizeof world);
    g_autofree uint32_t *by_body = g_new0(uint32_t, world.poses); // by the index of its id
    for (uint32_t job = 0; job < jobs->len; job++)
        for (uint32_t index = 0, count = dealt_count(stage, &all[job]); index < count; index++)
            by_body[all[job].bodies[index].index]++;

    batches->ends = g_new(size_t, world.poses);
    batches->picks = g_try_new(epi_pick, assign_bodies(by_body, world.poses, batches) + 1);
    for (uint32_t job = 0; batches->picks && job < jobs->len; job++)
        for (uint32_t index = 0, count = dealt_count(stage, &all[job]); index < count; index++)
            batches->picks[batches->ends[by_body[all[job].bodies[index].index]]++] = (epi_pick){job, index};
    return batches->picks != NULL;
}

void epi_clear_batches(epi_batches *batches)
{
    g_free(batches->picks);
    g_free(batches->ends);
}
