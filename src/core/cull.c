// Tests every group by a sphere around its carrier's origin. That sphere does not turn or move with
// the carrier, so reporting a pose has no bounds to update and no tree to repair.
#include "cull.h"

#include "pose.h"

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

// Returns a bit for each group that is drawn at all.
static uint64_t gather_spheres(const culling *cull, const group_summary *summaries, uint32_t count,
                               sphere_block *spheres)
{
    const epi_world *world = cull->world;
    const vec origin = vec_of(cull->view->frame.origin);
    const float alpha = cull->view->frame.alpha, bend = cull->view->bend;
    uint64_t drawn = 0;
    for (uint32_t i = 0; i < count; i++) {
        const group_summary *summary = &summaries[i];
        vec position = alpha == 1 ? vec_of(current_pose(world, summary->carrier)->position)
                                  : position_at(world, summary->carrier, alpha);
        spheres->x[i] = (float)(position.x - origin.x);
        spheres->y[i] = (float)(position.y - origin.y);
        spheres->z[i] = (float)(position.z - origin.z);
        spheres->radius[i] = summary->radius + bend * summary->sway;
        drawn |= (uint64_t) !(summary->flags & (GROUP_HIDDEN | GROUP_MARKER | GROUP_FREE)) << i;
    }
    for (int i = 0; i < SPHERE_BLOCK; i++)
        spheres->radius[i] +=
            ROUNDING * (spheres->radius[i] + fabsf(spheres->x[i]) + fabsf(spheres->y[i]) + fabsf(spheres->z[i]));
    return drawn;
}

static void cull_block(culling *cull, uint32_t first, uint32_t count, sphere_block *spheres)
{
    const group_summary *summaries = &cull->world->summaries.at[first];
    uint64_t drawn = gather_spheres(cull, summaries, count, spheres);
    sphere_verdicts verdicts =
        cull->world->kernels->test_spheres(spheres, (const float(*)[4])cull->planes, cull->plane_count);
    for (uint64_t left = drawn & verdicts.touching; left; left &= left - 1) {
        uint32_t i = lowest_bit(left);
        const group_summary *summary = &summaries[i];
        if (verdicts.inside >> i & 1 && summary->count > 0 && !(summary->flags & GROUP_DETAILED)) {
            add_span(cull, (epi_span){.first = summary->first,
                                      .pose = summary->carrier,
                                      .kind = summary->kind,
                                      .count = (uint8_t)summary->count,
                                      .flags = (uint8_t)summary->flags});
        } else {
            epi_cull_group(cull, first + i, spheres->radius[i]);
        }
    }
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
