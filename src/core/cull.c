// Tests every group by a sphere around its carrier's origin. That sphere does not turn or move with
// the carrier, so reporting a pose has no bounds to update and no tree to repair.
#include "cull.h"

#include "pose.h"

_Static_assert(offsetof(group_summary, flags) == offsetof(epi_span, flags), "a summary begins with its span");

void epi_set_view_planes(epi_view *view, const float *view_projection, float min_depth)
{
    if (!view || !view_projection)
        return;
    view->plane_count = 6;
    for (size_t i = 0; i < 4; i++) {
        const float *clip = &view_projection[4 * i];
        view->planes[0][i] = clip[3] + clip[0];
        view->planes[1][i] = clip[3] - clip[0];
        view->planes[2][i] = clip[3] + clip[1];
        view->planes[3][i] = clip[3] - clip[1];
        view->planes[4][i] = clip[2] - min_depth * clip[3];
        view->planes[5][i] = clip[3] - clip[2];
    }
}

static epi_status check_view(const epi_view *view)
{
    if (!IS_DESCRIPTION(view) || view->plane_count > EPI_MAX_PLANES || view->part >= view->parts)
        return EPI_BAD_ARGUMENT;
    bool valid = is_frame(&view->frame) && vec_within(vec_of_floats(view->eye), MAX_POSITION) &&
                 is_length(view->lod_scale) && is_share(view->lod_fade) && is_length(view->distance_scale) &&
                 is_length(view->bend);
    for (uint32_t i = 0; i < 4 * view->plane_count; i++)
        valid = valid && isfinite(view->planes[i / 4][i % 4]);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

// A plane with no normal, such as an infinitely far one, is left out.
static void normalise_planes(culling *cull)
{
    for (uint32_t i = 0; i < cull->view->plane_count; i++) {
        const float *plane = cull->view->planes[i];
        double length = vec_length(vec_of_floats(plane));
        if (length > fabsf(plane[3]) * 1e-30) {
            float *unit = cull->planes[cull->plane_count++];
            vec_store_floats(vec_scale(vec_of_floats(plane), 1 / length), unit);
            double distance = plane[3] / length;
            unit[3] = (float)(distance + fabs(distance) * ROUNDING);
        }
    }
}

// Copies out every group of a block as one span, and returns whether all were plain runs.
static bool copy_whole_block(const group_summary *groups, epi_span *spans)
{
    unsigned flags = 0;
#pragma GCC unroll 8
    for (int i = 0; i < SPHERE_BLOCK; i++) {
        if (i % 4 == 0)
            prefetch_ahead(&spans[i]);
        memcpy(&spans[i], &groups[i], sizeof *spans);
        flags |= groups[i].flags;
    }
    return flags <= GROUP_MIRRORED;
}

// Copies out the plain runs among the chosen groups, with no branch to mispredict, and returns a bit for each.
static uint64_t copy_plain_runs(culling *cull, const group_summary *groups, uint64_t chosen)
{
    epi_span *next = cull->spans + cull->count;
    if (chosen == UINT64_MAX && copy_whole_block(groups, next)) {
        cull->count += SPHERE_BLOCK;
        return chosen;
    }
    uint64_t copied = 0;
    for (; chosen; chosen &= chosen - 1) {
        const group_summary *summary = &groups[lowest_bit(chosen)];
        uint64_t is_plain = summary->flags <= GROUP_MIRRORED;
        memcpy(next, summary, sizeof *next);
        next += is_plain;
        copied |= chosen & -chosen & -is_plain;
    }
    cull->count = (size_t)(next - cull->spans);
    return copied;
}

static void cull_block(culling *cull, uint32_t first, uint32_t count, sphere_block *block)
{
    const kernels *simd = cull->world->kernels;
    const group_summary *groups = &cull->world->summaries.at[first];
    simd->place_spheres(poses_of(cull->world), cull->view, groups, count, block);
    sphere_verdicts verdicts = simd->test_spheres(block, (const float(*)[4])cull->planes, cull->plane_count);
    uint64_t unsettled = verdicts.touching & UINT64_MAX >> (SPHERE_BLOCK - count);
    if (cull->count + SPHERE_BLOCK <= cull->capacity)
        unsettled ^= copy_plain_runs(cull, groups, unsettled & verdicts.inside);
    for (; unsettled; unsettled &= unsettled - 1)
        epi_cull_group(cull, first + lowest_bit(unsettled));
}

epi_status epi_cull(const epi_world *world, const epi_view *view, epi_span *spans, size_t capacity, size_t *count)
{
    if (!world || !count || (capacity > 0 && !spans))
        return EPI_BAD_ARGUMENT;
    TRY(check_view(view));
    culling cull = {.world = world, .view = view, .spans = spans, .capacity = capacity};
    normalise_planes(&cull);

    // Parts take blocks in turn, since neighbours in the table tend to be in view together.
    sphere_block spheres = {0};
    uint32_t length = table_length(world, TABLE_GROUPS);
    for (uint64_t first = (uint64_t)view->part * SPHERE_BLOCK; first < length;
         first += (uint64_t)view->parts * SPHERE_BLOCK)
        cull_block(&cull, (uint32_t)first, min_count(length - (uint32_t)first, SPHERE_BLOCK), &spheres);
    *count = cull.count;
    return EPI_OK;
}
