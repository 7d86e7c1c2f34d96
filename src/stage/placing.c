// Adds a level's riders to a world, in batches.
#include "stage/batches.h"

// The core packs neighbours within one call, so each call takes as many as memory comfortably allows.
#define MOST_PENDING (1u << 20)
#define FETCHED_TOGETHER 64

epi_transform epi_shifted(const epi_shift *shift, const epi_transform *transform)
{
    if (!shift)
        return *transform;
    epi_transform local = epi_transform_in_pose(&shift->from, transform);
    return epi_transform_multiply(&shift->to, &local);
}

epi_pose epi_shifted_pose(const epi_shift *shift, const epi_pose *pose)
{
    if (!shift)
        return *pose;
    const epi_transform frame = epi_transform_of_pose(pose), shifted = epi_shifted(shift, &frame);
    return epi_transform_to_pose(&shifted);
}

static void clear_job(void *memory)
{
    epi_job *job = memory;
    g_clear_pointer(&job->instances, g_array_unref);
    g_free(job->bodies);
}

GArray *epi_new_jobs(void)
{
    GArray *jobs = g_array_new(FALSE, FALSE, sizeof(epi_job));
    g_array_set_clear_func(jobs, clear_job);
    return jobs;
}

bool epi_stage_reserve(epi_stage *stage, epi_placed_rider *placed, uint32_t count, epi_error *error)
{
    if (count > placed->capacity) {
        uint32_t capacity = MAX(count, placed->capacity + placed->capacity / 2);
        epi_decor *decor = g_try_renew(epi_decor, placed->decor, capacity);
        if (!decor)
            return epi_stage_check(stage, EPI_NO_MEMORY, error);
        placed->decor = decor;
        placed->capacity = capacity;
    }
    for (uint32_t i = placed->count; i < count; i++)
        placed->decor[i] = (epi_decor){0};
    placed->count = count;
    return true;
}

typedef struct pending_decor {
    epi_stage *stage;
    epi_decor_desc *descs;
    epi_decor *ids, **targets;
    size_t count, capacity;
} pending_decor;

static bool flush(pending_decor *pending, epi_error *error)
{
    epi_stage *stage = pending->stage;
    if (pending->count > 0 &&
        !epi_stage_check(stage, epi_add_decor(stage->world, pending->descs, pending->count, pending->ids), error))
        return false;
    for (size_t i = 0; i < pending->count; i++)
        *pending->targets[i] = pending->ids[i];
    pending->count = 0;
    return true;
}

// What the instances of a job have in common.
typedef struct decor_template {
    const epi_job *job;
    const epi_rider_data *data;
    epi_decor_desc desc;
    epi_transform node;
} decor_template;

static decor_template template_of(const epi_stage *stage, const epi_job *job, const epi_shift *shift)
{
    const epi_rider_data *data = epi_rider_data_at(stage->level, job->rider);
    const epi_level_rider *rider = &data->rider;
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    desc.kind = stage->riders[job->rider].kind;
    desc.id = data->is_ridden ? epi_stand_in(job->rider) : desc.id;
    if (job->bodies || rider->body == EPI_NONE)
        return (decor_template){job, data, desc, epi_shifted(shift, &data->world)};
    desc.space = EPI_SPACE_BODY;
    desc.body = stage->bodies[rider->body];
    return (decor_template){job, data, desc, rider->transform};
}

// What is particular to one of them.
typedef struct member {
    uint32_t number;
    epi_body body;         // that `nearest` chose, if it did
    epi_instance instance; // unused for a plain node
} member;

static void fetch_member(const epi_stage *stage, const epi_job *job, uint32_t index, member *one)
{
    const epi_instance_set *set = epi_rider_data_at(stage->level, job->rider)->instances;
    one->number = epi_job_instance(job, index);
    one->body = job->bodies ? job->bodies[index] : (epi_body){0};
    if (set)
        one->instance = set->items[one->number];
}

static bool add_member(pending_decor *pending, const decor_template *from, const member *one, epi_error *error)
{
    if (pending->count == pending->capacity && !flush(pending, error))
        return false;
    epi_stage *stage = pending->stage;
    const epi_level_rider *rider = &from->data->rider;
    const epi_instance *instance = from->data->instances ? &one->instance : NULL;
    pending->targets[pending->count] = &stage->riders[from->job->rider].decor[one->number];
    epi_decor_desc *desc = &pending->descs[pending->count++];
    *desc = from->desc;
    desc->transform = epi_place_instance(&from->node, instance);
    if (!epi_is_in_range(&desc->transform))
        return EPI_FAIL(error, "%s: node %u \"%.80s\": the position or scale of instance %u is beyond the limit of %g",
                        stage->level->info.name, rider->node, epi_level_node_at(stage->level, rider->node)->name,
                        one->number, EPI_MAX_NUMBER);
    epi_describe_look(from->data, instance, desc);
    epi_vary_look(&stage->look, desc);
    desc->user = (uint64_t)one->number << 32 | rider->node;
    if (from->job->bodies) {
        desc->body = one->body;
    } else if (rider->rider != EPI_NONE) {
        epi_decor parent = epi_stage_decor(stage, rider->rider, 0);
        desc->parent = EPI_IS_NULL(parent) ? epi_stand_in(rider->rider) : parent;
    }
    return true;
}

static bool add_in_order(pending_decor *pending, const GArray *jobs, const epi_shift *shift, epi_error *error)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        const epi_job *job = &g_array_index(jobs, epi_job, i);
        if (job->is_dealt)
            continue;
        decor_template from = template_of(pending->stage, job, shift);
        for (uint32_t index = 0; index < epi_job_size(pending->stage, job); index++) {
            member one;
            fetch_member(pending->stage, job, index, &one);
            if (!add_member(pending, &from, &one, error))
                return false;
        }
    }
    return true;
}

static bool add_batch(pending_decor *pending, const epi_job *jobs, const epi_pick *picks, size_t count,
                      const epi_shift *shift, epi_error *error)
{
    decor_template from = {0};
    member members[FETCHED_TOGETHER];
    for (size_t i = 0; i < count; i++) {
        // They lie far apart in memory, and fetching many in a row lets the waits overlap.
        for (size_t k = 0; i % FETCHED_TOGETHER == 0 && k < MIN(count - i, FETCHED_TOGETHER); k++)
            fetch_member(pending->stage, &jobs[picks[i + k].job], picks[i + k].index, &members[k]);
        if (from.job != &jobs[picks[i].job])
            from = template_of(pending->stage, &jobs[picks[i].job], shift);
        if (!add_member(pending, &from, &members[i % FETCHED_TOGETHER], error))
            return false;
    }
    return flush(pending, error);
}

static bool add_all(pending_decor *pending, GArray *jobs, const epi_shift *shift, epi_error *error)
{
    g_auto(epi_batches) batches = {0};
    if (!epi_deal_batches(pending->stage, jobs, &batches))
        return epi_stage_check(pending->stage, EPI_NO_MEMORY, error);
    if (!add_in_order(pending, jobs, shift, error))
        return false;
    for (size_t i = 0, start = 0; i < batches.count; start = batches.ends[i++])
        if (!add_batch(pending, (const epi_job *)jobs->data, batches.picks + start, batches.ends[i] - start, shift,
                       error))
            return false;
    return flush(pending, error);
}

static bool prepare(epi_stage *stage, const epi_job *job, epi_error *error)
{
    const epi_rider_data *data = epi_rider_data_at(stage->level, job->rider);
    epi_placed_rider *placed = &stage->riders[job->rider];
    if (job->instances)
        return true;
    placed->seen = data->instances ? data->instances->touched->len : 0;
    uint32_t count = data->instances ? data->instances->count : 1;
    return epi_stage_take_kind(stage, data->kind, &placed->kind, error) &&
           epi_stage_reserve(stage, placed, count, error);
}

bool epi_place_riders(epi_stage *stage, GArray *jobs, const epi_shift *shift, epi_error *error)
{
    size_t total = 1;
    for (unsigned i = 0; i < jobs->len; i++) {
        if (!prepare(stage, &g_array_index(jobs, epi_job, i), error))
            return false;
        total += epi_job_size(stage, &g_array_index(jobs, epi_job, i));
    }
    if (!epi_choose_bodies(stage, jobs, shift, error))
        return false;
    size_t capacity = MIN(total, MOST_PENDING);
    g_autofree epi_decor_desc *descs = g_try_new(epi_decor_desc, capacity);
    g_autofree epi_decor *ids = g_try_new(epi_decor, capacity);
    g_autofree epi_decor **targets = g_try_new(epi_decor *, capacity);
    if (!descs || !ids || !targets)
        return epi_stage_check(stage, EPI_NO_MEMORY, error);
    pending_decor pending = {stage, descs, ids, targets, 0, capacity};
    return add_all(&pending, jobs, shift, error) && epi_link_carriers(stage, jobs, error);
}
