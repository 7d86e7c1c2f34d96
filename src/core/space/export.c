// Copying out for drawing: world matrices, or body-relative records and poses.
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/pool.h"
#include "core/space/kernels.h"
#include "core/store/chain.h"
#include "core/store/records.h"

// More output than this will not stay in the cache, so it is faster to write around it.
#define STREAMED_MATRICES 32768
// With this many matrices in a row, on average, what follows them in memory is worth fetching.
#define LONG_STRETCH 1024

_Static_assert(sizeof(epi_record) == 64 && sizeof(epi_draw_pose) == 32, "hosts upload these as texels");

static bool is_within(const epi_world *world, table_name name, uint32_t first, uint32_t count)
{
    return (uint64_t)first + count <= table_length(world, name);
}

static bool are_records(const epi_world *world, epi_range range)
{
    return (uint64_t)range.first + range.count <= record_count(world);
}

// NULL unless the span lies among decor, or among plants.
static const matrix *matrices_of(const epi_world *world, const epi_span *span)
{
    if (is_within(world, TABLE_RECORDS, span->first, span->count))
        return &world->matrices.at[span->first];
    const uint32_t plant = span->first - world->pool.base;
    return is_within(world, TABLE_PLANTS, plant, span->count) ? &world->plant_matrices.at[plant] : NULL;
}

// `total` is of their matrices, and `stretches` counts the spans that do not start where the one before ends.
static void write_matrices(const epi_world *world, const epi_frame *frame, const epi_span *spans, size_t count,
                           size_t total, size_t stretches, float *out)
{
    const bool stream = total >= STREAMED_MATRICES && (uintptr_t)out % 16 == 0;
    const bool are_in_order = total / stretches >= LONG_STRETCH;
    const size_t lead = 2 + EPI_MAX_SPAN * count / total; // spans that hold enough to hide the wait for one
    float pose[12];
    for (size_t i = 0; i < count; out += 12 * (size_t)spans[i++].count) {
        if (!are_in_order && i + lead < count)
            prefetch_lines(matrices_of(world, &spans[i + lead]), spans[i + lead].count * sizeof(matrix));
        if (i == 0 || spans[i].pose != spans[i - 1].pose) {
            affine transform = frame_transform(world, spans[i].pose, frame);
            affine_store_matrix(&transform, pose);
        }
        world->kernels->transform(pose, (const float *)matrices_of(world, &spans[i]), spans[i].count, out, stream,
                                  are_in_order);
    }
    if (stream)
        world->kernels->finish_streaming();
}

epi_status epi_read_matrices(const epi_world *world, const epi_frame *frame, const epi_span *spans, size_t count,
                             float *matrices)
{
    if (!world || !frame || (count > 0 && (!spans || !matrices)))
        return EPI_BAD_ARGUMENT;
    if (!is_frame_or_earlier(frame))
        return EPI_BAD_NUMBER;
    size_t total = 0, stretches = 0;
    for (size_t i = 0; i < count; i++) {
        if ((spans[i].count > 0 && !matrices_of(world, &spans[i])) ||
            !is_within(world, TABLE_CARRIERS, spans[i].pose, 1))
            return EPI_BAD_NUMBER;
        total += spans[i].count;
        stretches += i == 0 || spans[i].first != spans[i - 1].first + spans[i - 1].count;
    }
    if (total > 0)
        write_matrices(world, frame, spans, count, total, stretches, matrices);
    return EPI_OK;
}

static uint32_t decor_in(const epi_world *world, uint32_t record)
{
    return record < table_length(world, TABLE_RECORDS) ? slot_in(world, record) : NONE;
}

// The run that holds a record, or NULL. `last` held the record before, and saves looking most up.
static const node *run_holding(const epi_world *world, uint32_t record, const node *last)
{
    if (last && record - last->first < last->count)
        return last;
    uint32_t slot_index = decor_in(world, record);
    return slot_index == NONE ? NULL : &world->nodes.at[run_of(world, slot_index)];
}

static inline epi_record make_record(const kind_entry *kind, const matrix *transform, style look, uint8_t rank)
{
    epi_record record = {.phase = look.phase};
    memcpy(record.x_axis, transform->m, sizeof record.x_axis);
    memcpy(record.y_axis, transform->m + 3, sizeof record.y_axis);
    memcpy(record.z_axis, transform->m + 6, sizeof record.z_axis);
    memcpy(record.position, transform->m + 9, sizeof record.position);
    memcpy(record.tint, look.tint, sizeof record.tint);
    float length = sway_length(kind, transform);
    record.sway = length > 0 ? kind->desc.sway / length : 0;
    record.view_distance = has_view_distance(kind) ? view_distance_at(kind, rank) : 0;
    return record;
}

static epi_record record_of_decor(const epi_world *world, const node *run, uint32_t index)
{
    epi_record record = make_record(kind_of_group(world, run->group), &world->matrices.at[index],
                                    world->styles.at[index], world->ranks.at[index]);
    const chain *link = chain_of(world, world->owners.at[index]);
    if (link && link->carried_sway > 0) {
        record.carried_sway = link->carried_sway;
        record.phase = link->carried_phase;
    }
    return record;
}

// Zeros for a hole.
static epi_record record_of_plant(const epi_world *world, uint32_t index)
{
    const uint32_t found = epi_patch_of_record(world, index), plant = index - world->pool.base;
    if (found == NONE)
        return (epi_record){0};
    const patch *leaf = &world->patches.at[found];
    const uint32_t kind = rule_of(world, leaf->bed)->kinds[kind_of_plant(leaf->ends, plant - leaf->first)].kind;
    return make_record(&world->kinds.at[kind], &world->plant_matrices.at[plant], world->plant_styles.at[plant],
                       world->plant_ranks.at[plant]);
}

epi_status epi_read_records(const epi_world *world, epi_range range, epi_record *records)
{
    if (!world || (range.count > 0 && !records))
        return EPI_BAD_ARGUMENT;
    if (!are_records(world, range))
        return EPI_BAD_NUMBER;
    const node *run = NULL;
    for (uint32_t i = 0; i < range.count; i++) {
        if (range.first + i < table_length(world, TABLE_RECORDS))
            prefetch(&world->matrices.at[range.first + i]); // while its run is looked up
        run = run_holding(world, range.first + i, run);
        records[i] = run ? record_of_decor(world, run, range.first + i) : record_of_plant(world, range.first + i);
    }
    return EPI_OK;
}

epi_status epi_read_record_poses(const epi_world *world, epi_range range, uint32_t *poses)
{
    if (!world || (range.count > 0 && !poses))
        return EPI_BAD_ARGUMENT;
    if (!are_records(world, range))
        return EPI_BAD_NUMBER;
    const node *run = NULL;
    for (uint32_t i = 0; i < range.count; i++) {
        run = run_holding(world, range.first + i, run);
        const uint32_t leaf = run ? NONE : epi_patch_of_record(world, range.first + i);
        poses[i] = run ? run->group.carrier : leaf != NONE ? world->beds.at[world->patches.at[leaf].bed].body : 0;
    }
    return EPI_OK;
}

epi_status epi_read_record_values(const epi_world *world, epi_range range, float *values)
{
    if (!world || (range.count > 0 && !values))
        return EPI_BAD_ARGUMENT;
    if (!are_records(world, range))
        return EPI_BAD_NUMBER;
    for (uint32_t i = 0; i < range.count; i++)
        values[i] = decor_in(world, range.first + i) == NONE ? 0 : value_in(world, range.first + i);
    return EPI_OK;
}

static float opacity_of(const epi_world *world, const cloud *falling, float alpha)
{
    float age = falling->age - (1 - alpha) * world->state.step_seconds;
    return age > 0 ? (float)clamp(1 - age / world->desc.fall_seconds, 0, 1) : 1;
}

epi_status epi_read_poses(const epi_world *world, const epi_frame *frame, epi_range range, epi_draw_pose *poses)
{
    if (!world || !frame || (range.count > 0 && !poses))
        return EPI_BAD_ARGUMENT;
    if (!is_frame_or_earlier(frame) || !is_within(world, TABLE_CARRIERS, range.first, range.count))
        return EPI_BAD_NUMBER;
    const pose_table all = poses_of(world);
    world->kernels->draw_poses(&all, frame, range, poses);

    // Clouds are found from whichever is shorter, their own table or the range.
    const uint32_t clouds = table_length(world, TABLE_CLOUDS);
    for (uint32_t i = 0; i < min_count(clouds, range.count); i++) {
        uint32_t index = clouds < range.count ? world->clouds.at[i].carrier : range.first + i;
        const carrier *owner = &world->carriers.at[index];
        if (index - range.first < range.count && owner->type == CARRIER_CLOUD)
            poses[index - range.first].opacity = opacity_of(world, &world->clouds.at[owner->cloud], frame->alpha);
    }
    return EPI_OK;
}
