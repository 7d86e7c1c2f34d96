// Judges each carrier once, by a sphere. One that is small for its distance then gets all its spans from that distance
// and its summaries, with no look at a tree or a record.
#include "core/space/cull.h"

#include "core/description.h"
#include "core/failure.h"

_Static_assert(offsetof(summary, root) == offsetof(epi_span, count), "a summary begins as its span does");

// A group is judged by its carrier's distance, unless its decor may be further than this fraction of that from the
// carrier's centre.
#define COMPACT 0.125f

// A carrier in view.
typedef struct sighting {
    const cargo *cargo;
    float distance, nearest; // as in `verdicts`
    bool is_inside;
} sighting;

// Sightings wait here, so that their summaries can be fetched a few carriers ahead.
typedef struct sightings {
    uint32_t count;
    sighting at[4 * PAGE_ROWS];
} sightings;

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
                 .distance_factor = view->distance_scale > 0 ? 1 / max_float(view->distance_scale, 1e-15f) : 0};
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
    return made;
}

// --- From carriers to spans ---

// Writes the spans of summaries from `at` on, and returns the first that needs a closer look, or `end`. There must be
// room for two spans each. Which summaries keep any decor is hard to predict, so there is no branch on that.
static inline const summary *write_spans(const culling *cull, const sighting *seen, float least_radius,
                                         const summary *at, const summary *end, epi_span **spans)
{
    const kind_view *kinds = cull->world->kind_views.at;
    const detail_rule rule = cull->detail;
    const float nearest = seen->nearest, scaled = seen->distance * rule.distance_factor;
    epi_span *next = *spans;
    for (; at < end && !(at->flags & (GROUP_HIDDEN | SUMMARY_MARKER | SUMMARY_TREE)) && at->radius >= least_radius;
         at++) {
        const kind_view *kind = &kinds[at->kind];
        uint8_t count = at->kept[bands_seen(kind, nearest)], flags = at->flags & GROUP_MIRRORED;
        detail chosen = choose_detail(&rule, kind, scaled / at->radius);
        memcpy(next, at, sizeof *next);
        next->count = count;
        next->lod = chosen.lod;
        next->fade = chosen.fade;
        next->flags = flags;
        if (chosen.fade > 0) {
            next[1] = fading_in(*next);
            next += count > 0;
        }
        next += count > 0;
    }
    *spans = next;
    return at;
}

// For what write_spans leaves: groups that need their trees, and the end of the host's list.
static void cull_closely(culling *cull, const sighting *seen, const summary *at, const summary *end)
{
    carrier_view placed;
    if (!epi_place_view(cull, at->carrier, seen->is_inside, &placed))
        return;
    bool is_cut = placed.crossing && seen->cargo->radius > COMPACT * seen->distance;
    float least_radius = is_cut ? INFINITY : seen->cargo->radius - COMPACT * seen->distance;
    for (; at < end; at++) {
        epi_span spans[2], *next = spans;
        if (write_spans(cull, seen, least_radius, at, at + 1, &next) > at) {
            for (const epi_span *span = spans; span < next; span++)
                add_span(cull, *span);
        } else if (!(at->flags & (GROUP_HIDDEN | SUMMARY_MARKER | SUMMARY_FURTHER)) &&
                   bands_seen(&cull->world->kind_views.at[at->kind], seen->nearest) > 0) {
            epi_cull_tree(cull, &placed, at);
        }
    }
}

static void prefetch_summaries(const summary *summaries, const cargo *load)
{
    const summary *first = &summaries[load->first];
    for (uint32_t i = 0; i < min_count(load->count, 32); i += 2)
        prefetch(&first[i]);
    prefetch(&first[load->count - 1].kept[BANDS]);
}

#define SIGHTINGS_AHEAD 8

// Leaves the last few waiting, unless it is to finish.
static void cull_sightings(culling *cull, sightings *waiting, bool finishes)
{
    const summary *summaries = cull->world->summaries.at;
    uint32_t count = finishes ? waiting->count : waiting->count - SIGHTINGS_AHEAD;
    for (uint32_t i = 0; i < count; i++) {
        if (i + SIGHTINGS_AHEAD < waiting->count)
            prefetch_summaries(summaries, waiting->at[i + SIGHTINGS_AHEAD].cargo);
        const sighting *seen = &waiting->at[i];
        const summary *at = &summaries[seen->cargo->first], *end = at + seen->cargo->count;
        if (seen->is_inside && cull->count + 2 * (size_t)seen->cargo->count <= cull->capacity) {
            epi_span *next = cull->spans + cull->count;
            prefetch_ahead(next);
            at = write_spans(cull, seen, seen->cargo->radius - COMPACT * seen->distance, at, end, &next);
            cull->count = (size_t)(next - cull->spans);
        }
        if (at < end)
            cull_closely(cull, seen, at, end);
    }
    waiting->count -= count;
    memmove(waiting->at, waiting->at + count, waiting->count * sizeof *waiting->at);
}

// --- Finding the carriers in view ---

static inline void add_sighting(sightings *waiting, const verdicts *judged, uint32_t lane, const cargo *load)
{
    waiting->at[waiting->count++] =
        (sighting){load, judged->distance[lane], judged->nearest[lane], judged->inside >> lane & 1};
}

static void make_room_for_a_page(culling *cull, sightings *waiting)
{
    if (waiting->count > sizeof waiting->at / sizeof *waiting->at - PAGE_ROWS)
        cull_sightings(cull, waiting, false);
}

// Parts take pages in turn, since neighbours in the table tend to be in view together.
static void cull_awake(culling *cull, const epi_view *view, sightings *waiting)
{
    const epi_world *world = cull->world;
    const pose_table poses = poses_of(world);
    for (uint32_t page = 0; (page = next_awake_page(world, page)) != NONE; page++) {
        uint64_t awake = page % view->parts == view->part ? awake_in_page(world, page) : 0;
        uint32_t indices[PAGE_ROWS], count = 0;
        if (awake == UINT64_MAX) {
            for (; count < PAGE_ROWS; count++)
                indices[count] = page * PAGE_ROWS + count;
        } else {
            for (; awake; awake &= awake - 1)
                indices[count++] = page * PAGE_ROWS + lowest_bit(awake);
            for (uint32_t i = count; i % MOST_LANES != 0; i++)
                indices[i] = indices[0];
        }
        if (count == 0)
            continue;
        verdicts judged;
        world->kernels->judge_awake(&cull->view, &poses, world->bounds.at, indices, count, &judged);
        make_room_for_a_page(cull, waiting);
        for (uint64_t seen = judged.seen & UINT64_MAX >> (PAGE_ROWS - count); seen; seen &= seen - 1)
            add_sighting(waiting, &judged, lowest_bit(seen), &world->bounds.at[indices[lowest_bit(seen)]].cargo);
    }
}

// With twice the spheres' margin for rounding, so that it never rules out what they would not.
static bool may_be_seen(const lens *view, const index_node *at)
{
    vec center = vec_sub(box_center(&at->box), vec_of(view->frame.origin)), half = box_half(&at->box);
    vec furthest = vec_add(vec_abs(center), half), eye = vec_of_floats(view->eye);
    double margin = 2 * ROUNDING * (furthest.x + furthest.y + furthest.z),
           swept = margin + (double)view->bend * at->sway;
    double distance = vec_length(vec_max(vec_sub(vec_abs(vec_sub(center, eye)), half), (vec){0, 0, 0}));
    bool is_seen = at->view_distance >= 0 && (distance - margin) * view->distance_factor <= at->view_distance;
    for (uint32_t i = 0; is_seen && i < view->plane_count; i++) {
        vec normal = vec_of_floats(view->planes[i]);
        is_seen = vec_dot(normal, center) + view->planes[i][3] + vec_dot(vec_abs(normal), half) >= -swept;
    }
    return is_seen;
}

// Parts take carriers in turn, since a leaf of cells can be most of the view.
static void cull_resting(culling *cull, const epi_view *view, sightings *waiting)
{
    const epi_world *world = cull->world;
    index_walk walk;
    start_index_walk(world, &walk);
    for (const index_node *at; (at = next_index_node(world, &walk));) {
        const index_leaf *leaf = may_be_seen(&cull->view, at) ? open_index_node(world, &walk, at) : NULL;
        if (!leaf)
            continue;
        verdicts judged;
        world->kernels->judge_resting(&cull->view, leaf->entries, leaf->count, &judged);
        make_room_for_a_page(cull, waiting);
        for (uint64_t seen = judged.seen & ((1u << leaf->count) - 1); seen; seen &= seen - 1) {
            const resting *entry = &leaf->entries[lowest_bit(seen)];
            if (view->parts == 1 || entry->carrier % view->parts == view->part)
                add_sighting(waiting, &judged, lowest_bit(seen), &entry->cargo);
        }
    }
}

epi_status epi_cull(const epi_world *world, const epi_view *view, epi_span *spans, size_t capacity, size_t *count)
{
    if (!world || !count || (capacity > 0 && !spans) || !is_description(view))
        return EPI_BAD_ARGUMENT;
    epi_view ours = EPI_VIEW_DEFAULTS;
    read_description(&ours, sizeof ours, view, 0);
    TRY(check_view(&ours));
    culling cull = {.world = world, .view = lens_of(&ours), .spans = spans, .capacity = capacity};
    if (ours.lod_scale > 0)
        cull.detail = (detail_rule){1 / max_float(ours.lod_scale, 1e-9f), 1 - ours.lod_fade,
                                    min_count(ours.lod_bias, EPI_MAX_LODS)};
    else
        cull.detail = (detail_rule){0, 1, 0};

    sightings waiting;
    waiting.count = 0;
    cull_awake(&cull, &ours, &waiting);
    cull_resting(&cull, &ours, &waiting);
    cull_sightings(&cull, &waiting, true);
    *count = cull.count;
    return EPI_OK;
}
