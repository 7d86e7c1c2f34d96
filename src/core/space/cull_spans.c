// Writes the spans of carriers that have been judged. One that is small for its distance gets them all from that
// distance and its summaries, with no look at a tree or a record.
#include "core/space/cull.h"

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

// Returns where the next goes. Which summaries keep any decor is hard to predict, so there is no branch on that.
static inline epi_span *write_span(epi_span *span, const summary *of, uint32_t bands, detail chosen)
{
    uint8_t count = of->kept[bands], flags = of->flags & GROUP_MIRRORED;
    prefetch_ahead(span);
    memcpy(span, of, sizeof *span);
    span->count = count;
    span->lod = chosen.lod;
    span->fade = chosen.fade;
    span->flags = flags;
    if (chosen.fade > 0) {
        span[1] = fading_in(*span);
        span += count > 0;
    }
    return span + (count > 0);
}

// For summaries that are all at their last levels. There must be room for them.
static inline epi_span *write_coarse_spans(const kind_view *kinds, const summary *at, const summary *end, bool thins,
                                           float nearest, ptrdiff_t lead, epi_span *next)
{
    do {
        const kind_view *kind = &kinds[at->kind];
        prefetch_beyond(at, lead);
        next = write_span(next, at, thins ? bands_seen(kind, nearest) : BANDS, (detail){(uint8_t)kind->last_lod, 0});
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
    ptrdiff_t lead;          // from fetch_next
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
        next = write_span(next, at, bands_seen(kind, seen.nearest), choose_detail(&choice, kind, scaled / at->radius));
    }
    *spans = next;
    return at;
}

// For what is left: groups that need their trees, and the end of the host's list.
static void cull_closely(culling *cull, sighting seen, bool is_inside, const summary *at, const summary *end)
{
    carrier_view placed;
    const cargo *load = &cull->world->cargoes.at[at->carrier];
    const extent whole = {carrier_box(cull->world, at->carrier), load->radius, load->sway};
    if (!epi_place_view(cull, at->carrier, carrier_center(cull->world, at->carrier), &whole, is_inside, &placed))
        return;
    if (placed.crossing && seen.least_radius > 0)
        seen.least_radius = INFINITY;
    for (; at < end; at++) {
        epi_span spans[2], *next = spans;
        if (write_spans(cull, seen, at, at + 1, &next) > at) {
            for (const epi_span *span = spans; span < next; span++)
                add_span(cull, *span);
        } else if (is_drawn(at) && !(at->flags & SUMMARY_FURTHER) &&
                   bands_seen(&cull->world->kind_views.at[at->kind], seen.nearest) > 0) {
            epi_cull_tree(cull, &placed, at);
        }
    }
}

static void cull_carrier(culling *cull, pipeline *line, uint32_t lane)
{
    const verdicts *judged = line->current;
    const summary *summaries = cull->world->summaries.at;
    const summary *at = &summaries[judged->first[lane]], *end = at + judged->count[lane];
    // A coarse one comes here when the list is full, and must then count as many spans as it would have written.
    const float radius = judged->coarse >> lane & 1 ? 0 : cull->world->cargoes.at[at->carrier].radius;
    const sighting seen = {judged->distance[lane], judged->nearest[lane], radius - COMPACT * judged->distance[lane],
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
        write_span(span, at, BANDS, (detail){(uint8_t)kinds[at->kind].last_lod, 0});
    }
}
