// Adds a level's bodies and riders to a world, in large batches.
#include "level/stage_data.h"
#include "mesh/random.h"

#include <math.h>

// The core packs neighbours within one call, so a batch is as large as memory comfortably allows.
#define BATCH (1u << 20)

epi_transform epi_shifted(const epi_shift *shift, const epi_transform *transform)
{
    if (!shift)
        return *transform;
    epi_transform local = epi_transform_in_pose(&shift->from, transform);
    return epi_transform_multiply(&shift->to, &local);
}

// --- Bodies ---

// Bodies with equal parts share a shape.
static bool find_shape(epi_stage *stage, const epi_level_body *body, GHashTable *shapes, epi_shape *shape,
                       epi_error *error)
{
    if (body->collider_count == 0)
        return true;
    epi_part *parts = g_new(epi_part, body->collider_count);
    for (uint32_t i = 0; i < body->collider_count; i++)
        memcpy(&parts[i], epi_level_collider_at(stage->level, body->first_collider + i)->part, sizeof *parts);
    g_autoptr(GBytes) key = g_bytes_new_take(parts, body->collider_count * sizeof *parts);
    const epi_shape *known = g_hash_table_lookup(shapes, key);
    if (known) {
        *shape = *known;
        return true;
    }
    epi_status status = epi_add_shape(stage->world, parts, body->collider_count, shape);
    if (status != EPI_OK)
        return EPI_FAIL(error, "%s: node %u \"%.80s\": cannot place its colliders: %s", stage->level->info.name,
                        body->node, epi_level_node_at(stage->level, body->node)->name, epi_status_text(status));
    g_hash_table_insert(shapes, g_steal_pointer(&key), g_memdup2(shape, sizeof *shape));
    return true;
}

static void remove_shape(void *key G_GNUC_UNUSED, void *shape, void *world)
{
    epi_remove_shape(world, *(epi_shape *)shape);
}

bool epi_place_bodies(epi_stage *stage, epi_range range, uint32_t piece, const epi_shift *shift, epi_error *error)
{
    g_autoptr(GHashTable) shapes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    bool ok = true;
    for (uint32_t i = range.first; ok && i < range.first + range.count; i++) {
        const epi_level_body *body = epi_level_body_at(stage->level, i);
        if (body->piece != piece || !EPI_IS_NULL(stage->bodies[i]))
            continue;
        epi_body_desc desc = EPI_BODY_DEFAULTS;
        desc.user = body->node;
        desc.pose = body->pose;
        if (shift) {
            epi_transform frame = epi_transform_of_pose(&body->pose);
            frame = epi_shifted(shift, &frame);
            desc.pose = epi_transform_to_pose(&frame);
        }
        ok = find_shape(stage, body, shapes, &desc.shape, error) &&
             epi_stage_check(stage, epi_add_body(stage->world, &desc, &stage->bodies[i]), error);
    }
    g_hash_table_foreach(shapes, remove_shape, stage->world);
    return ok;
}

// --- Riders ---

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

typedef struct batch {
    epi_stage *stage;
    epi_decor_desc *descs;
    epi_decor *ids, **targets;
    size_t count, capacity;
} batch;

static bool flush(batch *pending, epi_error *error)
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

// Stands for a rider that is earlier in the same batch.
static epi_decor stand_in(uint32_t rider)
{
    return (epi_decor){rider, UINT32_MAX};
}

// From its own numbers, so that it stays the same when other instances come and go.
static float choose_phase(uint32_t node, const epi_instance *instance)
{
    uint32_t words[3] = {node};
    if (instance)
        memcpy(words, instance->translation, sizeof words);
    epi_random random = {((uint64_t)words[0] << 32 | words[2]) + words[1] * 0x9e3779b1u};
    return (float)epi_random_below(&random, 256) / 256;
}

static void describe_look(const epi_rider_data *data, uint32_t index, epi_decor_desc *desc)
{
    const epi_instance *instance = data->instances ? &data->instances->items[index] : NULL;
    float phase = instance && instance->phase >= 0 ? instance->phase : data->phase;
    desc->phase = phase >= 0 ? phase - floorf(phase) : choose_phase(data->rider.node, instance);
    for (int i = 0; i < 3; i++)
        desc->tint[i] = instance ? (uint8_t)((instance->tint[i] * data->tint[i] + 127) / 255) : data->tint[i];
    desc->hidden = data->rider.hidden;
    desc->user = (uint64_t)index << 32 | data->rider.node;
}

static bool add_job(batch *pending, const epi_job *job, const epi_shift *shift, epi_error *error)
{
    epi_stage *stage = pending->stage;
    const epi_rider_data *data = epi_rider_data_at(stage->level, job->rider);
    const epi_level_rider *rider = &data->rider;
    bool by_parent = !job->bodies;
    epi_decor_desc shared = EPI_DECOR_DEFAULTS;
    shared.kind = stage->riders[job->rider].kind;
    shared.id = data->is_ridden ? stand_in(job->rider) : shared.id;
    if (by_parent && rider->body != EPI_NONE) {
        shared.space = EPI_SPACE_BODY;
        shared.body = stage->bodies[rider->body];
    }
    epi_transform node = shared.space == EPI_SPACE_BODY ? rider->transform : epi_shifted(shift, &data->world);
    for (uint32_t i = 0; i < epi_job_size(stage, job); i++) {
        if (pending->count == pending->capacity && !flush(pending, error))
            return false;
        uint32_t instance = epi_job_instance(job, i);
        pending->targets[pending->count] = &stage->riders[job->rider].decor[instance];
        epi_decor_desc *desc = &pending->descs[pending->count++];
        *desc = shared;
        desc->transform = epi_place_instance(data, &node, instance);
        if (!epi_is_in_range(&desc->transform))
            return EPI_FAIL(error,
                            "%s: node %u \"%.80s\": the position or scale of instance %u is beyond the limit of %g",
                            stage->level->info.name, rider->node, epi_level_node_at(stage->level, rider->node)->name,
                            instance, EPI_MAX_NUMBER);
        describe_look(data, instance, desc);
        if (job->bodies)
            desc->body = job->bodies[i];
        if (by_parent && rider->rider != EPI_NONE) {
            epi_decor parent = epi_stage_decor(stage, rider->rider, 0);
            desc->parent = EPI_IS_NULL(parent) ? stand_in(rider->rider) : parent;
        }
    }
    return true;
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
    size_t capacity = MIN(total, BATCH);
    g_autofree epi_decor_desc *descs = g_try_new(epi_decor_desc, capacity);
    g_autofree epi_decor *ids = g_try_new(epi_decor, capacity);
    g_autofree epi_decor **targets = g_try_new(epi_decor *, capacity);
    if (!descs || !ids || !targets)
        return epi_stage_check(stage, EPI_NO_MEMORY, error);
    batch pending = {stage, descs, ids, targets, 0, capacity};
    for (unsigned i = 0; i < jobs->len; i++)
        if (!add_job(&pending, &g_array_index(jobs, epi_job, i), shift, error))
            return false;
    return flush(&pending, error) && epi_link_carriers(stage, jobs, error);
}
