// Writes the spans of carriers that have been judged. One that is small for its distance gets them all from that
// distance and its summaries, with no look at a tree or a record.
#include "core/space/cull_run.h"

_Static_assert(offsetof(summary, root) == offsetof(epi_span, count), "a summary begins as its span does");

// Starts to fetch one more carrier's summaries. Returns how far past `at` the rest of them are, for prefetch_beyond.
static inline ptrdiff_t fetch_next(const summary *summaries, const verdicts *next, uint64_t *unfetched,
                                   const summary *at)
{
    if (!*unfetched)
        return 0;
    const summary *first = &summaries[next->first[lowest_bit(*unfetched)]];
    *unfetched &= *unfetched - 1;
    prefetch(first);
    return (const char *)&first->kept[BANDS] - (const char *)at;
}

// Writes a summary's span at its kind's last level, whether or not it has any decor.
static inline void write_span(epi_span *span, const summary *of, const kind_view *kind, uint8_t count)
{
    const uint8_t *tail = kind->last_tails[of->flags & GROUP_MIRRORED];
    memcpy(span, of, sizeof *span);
    memcpy((char *)span + offsetof(epi_span, count), tail, sizeof *kind->last_tails);
    span->count = count;
}

// For summaries that are all at their last levels. There must be room for them. Which keep any decor is hard to predict
// where they are thinned, so there is no branch on that.
static inline epi_span *write_coarse_spans(const kind_view *kinds, const summary *at, const summary *end, bool thins,
                                           float nearest, ptrdiff_t lead, epi_span *next)
{
    do {
        const kind_view *kind = &kinds[at->kind];
        const uint8_t count = at->kept[thins ? bands_seen(kind, nearest) : BANDS];
        prefetch_beyond(at, lead);
        prefetch_ahead(next);
        write_span(next, at, kind, count);
        next = count > 0 ? next + 1 : next;
    } while (++at < end);
    return next;
}

// Most of any view is far enough away to have no choice of detail. Returns the carriers that the list has no room for.
static inline uint64_t cull_coarse(culling *cull, pipeline *line, uint64_t carriers, bool thins)
{
    if (cull->count >= cull->capacity)
        return carriers;
    const summary *summaries = cull->world->summaries.at;
    const kind_view *kinds = cull->world->kind_views.at;
    const verdicts *judged = line->current, *coming = line->next;
    epi_span *next = cull->spans + cull->count, *const limit = cull->spans + cull->capacity;
    uint64_t unfetched = line->unfetched;
    for (; carriers && judged->count[lowest_bit(carriers)] <= (size_t)(limit - next); carriers &= carriers - 1) {
        uint32_t lane = lowest_bit(carriers);
        const summary *first = &summaries[judged->first[lane]];
        next = write_coarse_spans(kinds, first, first + judged->count[lane], thins, judged->nearest[lane],
                                  fetch_next(summaries, coming, &unfetched, first), next);
    }
    line->unfetched = unfetched;
    cull->count = (size_t)(next - cull->spans);
    return carriers;
}

// A carrier in view.
typedef struct sighting {
    float distance, nearest; // as in `verdicts`
    float least_radius;      // of a group that is compact enough to go by those
    bool is_whole;
    ptrdiff_t lead; // from fetch_next
} sighting;

// Writes the spans of summaries from `at` on, and returns the first that needs its tree, or `end`. There must be room
// for two spans each.
static inline const summary *write_spans(const culling *cull, sighting seen, const summary *at, const summary *end,
                                         epi_span **spans)
{
    const kind_view *kinds = cull->world->kind_views.at;
    const detail_rule choice = cull->detail;
    const float scaled = seen.distance * cull->view.detail_factor;
    epi_span *next = *spans;
    for (; at < end && !(at->flags & SUMMARY_TREE) && at->radius >= seen.least_radius; at++) {
        const kind_view *kind = &kinds[at->kind];
        prefetch_beyond(at, seen.lead);
        const uint8_t count = at->kept[seen.is_whole ? BANDS : bands_seen(kind, seen.nearest)];
        const detail chosen = choose_detail(&choice, kind, scaled / at->radius);
        prefetch_ahead(next);
        write_span(next, at, kind, count);
        next->lod = chosen.lod;
        if (chosen.fade > 0) {
            next->fade = chosen.fade;
            next[1] = fading_in(*next);
            next += count > 0;
        }
        next += count > 0;
    }
    *spans = next;
    return at;
}

// Looking at this many decor costs less than finding out from their box whether that is needed.
#define FEW_DECOR (2 * MOST_LANES)

static bool is_small_group(const summary *at, const summary *end)
{
    return !(at->flags & SUMMARY_TREE) && at->kept[BANDS] <= FEW_DECOR &&
           (at + 1 == end || !(at[1].flags & SUMMARY_FURTHER));
}

static inline void prefetch_group(const epi_world *world, const summary *of)
{
    prefetch_lines(&world->matrices.at[of->first], min_count(of->kept[BANDS], FEW_DECOR) * sizeof(matrix));
}

static void cull_small_group(culling *cull, const carrier_view *placed, const summary *of, extent bounds,
                             uint32_t count, float nearest)
{
    const epi_world *world = cull->world;
    const group_view seen = view_of_group(cull, placed, of->carrier, of->kind, of->flags & GROUP_MIRRORED);
    bounds.radius = of->radius;
    const run_view run = {&bounds, &world->matrices.at[of->first], &world->ranks.at[of->first], of->first, count};
    const detail last = {(uint8_t)seen.ranges->last_lod, 0};
    const bool is_coarse = nearest * cull->view.detail_factor >= last_lod_distance(seen.ranges) * of->radius;
    epi_cull_each(&seen, run, placed->crossing, is_coarse ? &last : NULL);
}

// For what is left: groups that need their trees, and the end of the host's list.
NOT_INLINED static void cull_closely(culling *cull, sighting seen, bool is_inside, const summary *at,
                                     const summary *end)
{
    carrier_view placed;
    prefetch_group(cull->world, at);
    const cargo *load = &cull->world->cargoes.at[at->carrier];
    const extent whole = {carrier_box(cull->world, at->carrier), load->radius, load->sway};
    if (!epi_place_view(cull, at->carrier, carrier_center(cull->world, at->carrier), &whole, is_inside, &placed))
        return;
    const float nearest = distance_to_box(&whole.box, placed.eye) - placed.margin;
    if (placed.crossing && seen.least_radius > 0)
        seen.least_radius = INFINITY;
    for (; at < end; at++) {
        epi_span spans[2], *next = spans;
        if (at + 1 < end)
            prefetch_group(cull->world, at + 1);
        if (write_spans(cull, seen, at, at + 1, &next) > at) {
            for (const epi_span *span = spans; span < next; span++)
                add_span(cull, *span);
        } else if (is_drawn(at) && !(at->flags & SUMMARY_FURTHER)) {
            const size_t bands = bands_seen(&cull->world->kind_views.at[at->kind], seen.nearest);
            if (is_small_group(at, end))
                cull_small_group(cull, &placed, at, whole, at->kept[bands], nearest);
            else if (bands > 0)
                epi_cull_tree(cull, &placed, at);
        }
    }
}

NOT_INLINED static void cull_carrier(culling *cull, pipeline *line, uint32_t lane)
{
    const verdicts *judged = line->current;
    const summary *summaries = cull->world->summaries.at;
    const summary *at = &summaries[judged->first[lane]], *end = at + judged->count[lane];
    // A coarse one comes here when the list is full, and must then count as many spans as it would have written.
    const float radius = judged->coarse >> lane & 1 ? 0 : cull->world->cargoes.at[at->carrier].radius;
    const sighting seen = {judged->distance[lane], judged->nearest[lane],
                           radius - cull->view.compact * judged->distance[lane], judged->whole >> lane & 1,
                           fetch_next(summaries, line->next, &line->unfetched, at)};
    const bool is_inside = judged->inside >> lane & 1;
    if (is_inside && cull->count + 2 * (size_t)judged->count[lane] <= cull->capacity) {
        epi_span *next = cull->spans + cull->count;
        at = write_spans(cull, seen, at, end, &next);
        cull->count = (size_t)(next - cull->spans);
    }
    if (at < end)
        cull_closely(cull, seen, is_inside, at, end);
}

void epi_advance_pipeline(culling *cull, pipeline *line, uint32_t lanes)
{
    verdicts *judged = line->current, *next = line->next;
    line->unfetched = next->seen &= lanes > 0 ? UINT64_MAX >> (PAGE_ROWS - lanes) : 0;
    uint64_t coarse = judged->seen & judged->coarse, rest = judged->seen & ~coarse;
    rest |= cull_coarse(cull, line, coarse & judged->whole, false);
    rest |= cull_coarse(cull, line, coarse & ~judged->whole, true);
    for (; rest; rest &= rest - 1)
        cull_carrier(cull, line, lowest_bit(rest));

    for (uint64_t left = line->unfetched; left; left &= left - 1) {
        const summary *first = &cull->world->summaries.at[next->first[lowest_bit(left)]];
        for (uint32_t i = 0; i <= min_count(next->count[lowest_bit(left)], 32); i += 2)
            prefetch(&first[i]);
    }
    *line = (pipeline){.current = next, .next = judged};
}

void epi_write_convoy(culling *cull, const cargo *load)
{
    const kind_view *kinds = cull->world->kind_views.at;
    const summary *at = &cull->world->summaries.at[load->first];
    epi_span *span = cull->spans + cull->count;
    cull->count += load->count;
    for (const summary *end = at + load->count; at < end; at++, span++) {
        prefetch_ahead(at);
        prefetch_ahead(span);
        write_span(span, at, &kinds[at->kind], at->kept[BANDS]);
    }
}
