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

typedef enum verdict { OUT_OF_VIEW, PARTLY_IN_VIEW, IN_VIEW } verdict;

// With twice the spheres' margin for rounding, so that it never decides what they would not.
static verdict judge_block(const culling *cull, const block_bounds *bounds)
{
    vec half = vec_scale(vec_sub(vec_of(bounds->max), vec_of(bounds->min)), 0.5);
    vec center = vec_sub(vec_add(vec_of(bounds->min), half), vec_of(cull->view->frame.origin));
    vec furthest = vec_add(vec_abs(center), half);
    double radius = bounds->radius + (double)cull->view->bend * bounds->sway;
    radius += 2 * ROUNDING * (furthest.x + furthest.y + furthest.z + radius);
    verdict found = IN_VIEW;
    for (uint32_t i = 0; i < cull->plane_count; i++) {
        vec normal = vec_of_floats(cull->planes[i]);
        double depth = vec_dot(normal, center) + cull->planes[i][3], reach = vec_dot(vec_abs(normal), half) + radius;
        if (depth < -reach)
            return OUT_OF_VIEW;
        found = depth < reach ? PARTLY_IN_VIEW : found;
    }
    return found;
}

static void copy_whole_block(culling *cull, const group_summary *groups)
{
    epi_span *spans = cull->spans + cull->count;
#pragma GCC unroll 8
    for (int i = 0; i < SPHERE_BLOCK; i++) {
        if (i % 4 == 0)
            prefetch_ahead(&spans[i]);
        memcpy(&spans[i], &groups[i], sizeof *spans);
    }
    cull->count += SPHERE_BLOCK;
}

// Copies out the plain runs among the chosen groups, with no branch to mispredict, and returns a bit for each.
static uint64_t copy_plain_runs(culling *cull, const group_summary *groups, uint64_t chosen)
{
    epi_span *next = cull->spans + cull->count;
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

static void emit_groups(culling *cull, uint32_t first, sphere_verdicts verdicts)
{
    uint64_t unsettled = verdicts.touching;
    if (cull->count + SPHERE_BLOCK <= cull->capacity)
        unsettled ^= copy_plain_runs(cull, &cull->world->summaries.at[first], unsettled & verdicts.inside);
    for (; unsettled; unsettled &= unsettled - 1)
        epi_cull_group(cull, first + lowest_bit(unsettled));
}

// Each of these two returns whether the block was wholly in or wholly out of view.

static bool cull_by_box(culling *cull, uint32_t first)
{
    const group_summary *groups = &cull->world->summaries.at[first];
    block_bounds bounds = cull->world->kernels->bound_block(poses_of(cull->world), groups, cull->view->frame.alpha < 1);
    verdict found = judge_block(cull, &bounds);
    if (found == IN_VIEW && bounds.flags <= GROUP_MIRRORED && cull->count + SPHERE_BLOCK <= cull->capacity)
        copy_whole_block(cull, groups);
    else if (found == IN_VIEW)
        emit_groups(cull, first, (sphere_verdicts){UINT64_MAX, UINT64_MAX});
    return found != PARTLY_IN_VIEW;
}

static bool cull_by_spheres(culling *cull, uint32_t first, uint32_t count, sphere_block *block)
{
    const kernels *simd = cull->world->kernels;
    simd->place_spheres(poses_of(cull->world), cull->view, &cull->world->summaries.at[first], count, block);
    sphere_verdicts verdicts = simd->test_spheres(block, (const float(*)[4])cull->planes, cull->plane_count);
    verdicts.touching &= UINT64_MAX >> (SPHERE_BLOCK - count);
    emit_groups(cull, first, verdicts);
    return verdicts.touching == 0 || verdicts.inside == UINT64_MAX;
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
    bool was_whole = false;
    for (uint64_t first = (uint64_t)view->part * SPHERE_BLOCK; first < length;
         first += (uint64_t)view->parts * SPHERE_BLOCK) {
        // One box is quicker than the spheres, but is only worth trying where blocks are not cut by the view.
        uint32_t in_block = min_count(length - (uint32_t)first, SPHERE_BLOCK);
        if (!was_whole || in_block < SPHERE_BLOCK || !cull_by_box(&cull, (uint32_t)first))
            was_whole = cull_by_spheres(&cull, (uint32_t)first, in_block, &spheres);
    }
    *count = cull.count;
    return EPI_OK;
}
