// Finds the carriers in view: by their boxes where they are resting or in convoy, and then each by a sphere.
#include "core/space/cull.h"

#include "core/description.h"
#include "core/failure.h"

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
    if (view->plane_count > EPI_MAX_PLANES || view->part >= view->parts)
        return EPI_BAD_ARGUMENT;
    bool valid = is_frame(&view->frame) && vec_within(vec_of_floats(view->eye), MAX_POSITION) &&
                 is_length(view->lod_scale) && is_fraction(view->lod_fade) && is_length(view->distance_scale) &&
                 is_length(view->bend);
    for (uint32_t i = 0; i < 4 * view->plane_count; i++)
        valid = valid && isfinite(view->planes[i / 4][i % 4]);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

// A plane with no normal, such as an infinitely far one, is left out.
static lens lens_of(const epi_view *view)
{
    lens made = {.frame = view->frame,
                 .eye = {view->eye[0], view->eye[1], view->eye[2]},
                 .bend = view->bend,
                 .compact = view->is_strict ? 0 : COMPACT,
                 .is_strict = view->is_strict != 0,
                 .distance_factor = view->distance_scale > 0 ? 1 / max_float(view->distance_scale, 1e-15f) : 0,
                 .detail_factor = view->lod_scale > 0 ? 1 / max_float(view->lod_scale, 1e-9f) : 0};
    for (uint32_t i = 0; i < view->plane_count; i++) {
        const float *plane = view->planes[i];
        double length = vec_length(vec_of_floats(plane));
        if (length > fabsf(plane[3]) * 1e-30) {
            float *unit = made.planes[made.plane_count++];
            vec_store_floats(vec_scale(vec_of_floats(plane), 1 / length), unit);
            double distance = plane[3] / length;
            unit[3] = (float)(distance + fabs(distance) * ROUNDING);
        }
    }
    for (uint32_t i = 0; i < EPI_MAX_PLANES; i++) {
        for (int k = 0; k < 4; k++) {
            made.columns[k][i] = i >= made.plane_count && k == 3 ? INFINITY : made.planes[i][k];
            for (int lane = 0; lane < MOST_LANES; lane++)
                made.wide_planes[i][k][lane] = made.planes[i][k];
        }
    }
    return made;
}

// A box of carriers, as a view has it.
typedef struct box_sighting {
    bool is_seen, is_inside;
    float nearest, furthest; // from the eye
} box_sighting;

// The box is relative to the frame's origin, and all that its carriers have is within the load's radius of it, before
// sway. With three times the spheres' margin for rounding, it never rules out what they would not.
static inline box_sighting sight_box(const lens *view, const float center[3], const float half[3], const cargo *load)
{
    float size = load->radius, nearest = 0, furthest = 0;
    for (int axis = 0; axis < 3; axis++) {
        float away = fabsf(center[axis] - view->eye[axis]), gap = max_float(away - half[axis], 0);
        size += fabsf(center[axis]) + half[axis] + away;
        nearest += gap * gap;
        furthest += (away + half[axis]) * (away + half[axis]);
    }
    const float reach = load->radius + 3 * ROUNDING * size, swept = reach + view->bend * load->sway;
    uint32_t misses = 0, crossings = 0;
    for (int i = 0; i < EPI_MAX_PLANES; i++) {
        const float x = view->columns[0][i], y = view->columns[1][i], z = view->columns[2][i];
        float depth = (x * center[0] + y * center[1]) + (z * center[2] + view->columns[3][i]);
        float spread = (fabsf(x) * half[0] + fabsf(y) * half[1]) + (fabsf(z) * half[2] + swept);
        misses |= depth < -spread ? UINT32_MAX : 0;
        crossings |= depth < spread ? UINT32_MAX : 0;
    }
    nearest = max_float(sqrtf(nearest) - reach, 0);
    return (box_sighting){!misses && nearest * view->distance_factor <= load->view_distance, !crossings, nearest,
                          sqrtf(furthest)};
}

// Origins go in straight lines. It is quicker to take in all the poses of a side than to choose each carrier's.
static epi_box bound_origins(const epi_world *world, const epi_frame *frame, size_t first, uint32_t count)
{
    const pose_state *states = &world->pose_states.at[first];
    for (size_t i = 0; i < count; i += 64 / sizeof *states)
        prefetch_ahead(&states[i]);
    uint64_t differences = 0;
    for (size_t i = 0; i < count; i++)
        differences |= state_bits(states[i]) ^ state_bits(*states);
    const uint32_t side = side_now(*states);
    epi_box box, other;
    world->kernels->bound_positions(&world->poses[side].at[first], count, frame, &box);
    if (frame->alpha == 1 && !(differences & stamp_bits(STAMP_SIDE)))
        return box;
    world->kernels->bound_positions(&world->poses[!side].at[first], count, frame, &other);
    box_add_box(&box, &other);
    return box;
}

// False unless the page's carriers, or the first few that are counted, are all out of view, or all in it with nothing
// to choose.
static bool judge_convoy(const culling *cull, uint32_t page, uint32_t count, bool *is_seen)
{
    const lens *view = &cull->view;
    const cargo *load = &cull->world->convoys.at[page].cargo;
    epi_box origins = bound_origins(cull->world, &view->frame, (size_t)page * PAGE_ROWS, count);
    float center[3], half[3];
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = (origins.max[axis] + origins.min[axis]) / 2;
        half[axis] = (origins.max[axis] - origins.min[axis]) / 2;
    }
    box_sighting box = sight_box(view, center, half, load);
    *is_seen = box.is_seen;
    return !box.is_seen || (box.is_inside && box.nearest * view->detail_factor >= load->coarse_distance &&
                            box.furthest * view->distance_factor <= load->whole_distance && load->count > 0 &&
                            cull->count + load->count <= cull->capacity);
}

// False if its carriers must be judged one by one. After a page for which that was so, a few are tried first.
static bool cull_convoy(culling *cull, uint32_t page, bool is_likely)
{
    const epi_world *world = cull->world;
    bool is_seen;
    if (!is_convoy(world, page) || !world->convoys.at[page].is_measured ||
        !(is_likely || judge_convoy(cull, page, MOST_LANES, &is_seen)) ||
        !judge_convoy(cull, page, PAGE_ROWS, &is_seen))
        return false;
    if (is_seen)
        epi_write_convoy(cull, &world->convoys.at[page].cargo);
    return true;
}

// After so many pages that were not settled as convoys, only one in as many is tried.
#define CONVOY_PATIENCE 8

// Parts take pages in turn, since neighbours in the table tend to be in view together.
static void cull_awake(culling *cull, const epi_view *view, pipeline *line)
{
    const epi_world *world = cull->world;
    uint32_t misses = 0; // pages since one was settled as a convoy
    for (uint32_t page = 0; (page = next_awake_page(world, page)) != NONE; page++) {
        if (page % view->parts != view->part)
            continue;
        const bool is_worth_trying = misses < CONVOY_PATIENCE || misses % CONVOY_PATIENCE == 0;
        misses = is_worth_trying && cull_convoy(cull, page, misses == 0) ? 0 : misses + 1;
        const uint64_t awake = misses > 0 ? awake_in_page(world, page) : 0;
        if (awake)
            epi_advance_pipeline(cull, line, world->kernels->judge_awake(&cull->view, world, page, awake, line->next));
    }
}

static void cull_entries(culling *cull, pipeline *line, const resting *const *entries, uint32_t count)
{
    cull->world->kernels->judge_resting(&cull->view, entries, count, line->next);
    epi_advance_pipeline(cull, line, count);
}

// Leaves in view are gathered into pages. Parts take carriers in turn, since a leaf of cells can be most of the view.
static void cull_resting(culling *cull, const epi_view *view, pipeline *line)
{
    const epi_world *world = cull->world;
    const resting *entries[PAGE_ROWS];
    uint32_t count = 0;
    index_walk walk;
    start_index_walk(world, &walk);
    for (const index_node *at; (at = next_index_node(world, &walk));) {
        float center[3], half[3];
        vec_store_floats(vec_sub(box_center(&at->box), vec_of(cull->view.frame.origin)), center);
        vec_store_floats(box_half(&at->box), half);
        const cargo load = {.sway = at->sway, .view_distance = at->view_distance};
        const index_leaf *leaf =
            sight_box(&cull->view, center, half, &load).is_seen ? open_index_node(world, &walk, at) : NULL;
        for (uint32_t i = 0; leaf && i < leaf->count; i++) {
            if (view->parts > 1 && leaf->entries[i].carrier % view->parts != view->part)
                continue;
            if (count == PAGE_ROWS) {
                cull_entries(cull, line, entries, count);
                count = 0;
            }
            prefetch(&leaf->entries[i]);
            entries[count++] = &leaf->entries[i];
        }
    }
    cull_entries(cull, line, entries, count);
}

epi_status epi_cull(const epi_world *world, const epi_view *view, epi_span *spans, size_t capacity, size_t *count)
{
    if (!world || !count || (capacity > 0 && !spans) || !is_description(view))
        return EPI_BAD_ARGUMENT;
    epi_view ours = EPI_VIEW_DEFAULTS;
    read_description(&ours, sizeof ours, view, 0);
    TRY(check_view(&ours));
    culling cull = {.world = world, .view = lens_of(&ours), .spans = spans, .capacity = capacity};
    cull.detail = (detail_rule){.fade_start = 1};
    if (ours.lod_scale > 0)
        cull.detail = (detail_rule){1 - ours.lod_fade, min_count(ours.lod_bias, EPI_MAX_LODS)};

    verdicts pages[2];
    for (int i = 0; i < 2; i++)
        pages[i].seen = pages[i].coarse = pages[i].whole = 0;
    pipeline line = {.current = &pages[0], .next = &pages[1]};
    cull_awake(&cull, &ours, &line);
    cull_resting(&cull, &ours, &line);
    epi_advance_pipeline(&cull, &line, 0);
    epi_cull_cover(&cull, &ours);
    *count = cull.count;
    return EPI_OK;
}
