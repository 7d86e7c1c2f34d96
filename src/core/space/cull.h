// Culling is in three steps: cull.c judges each carrier, cull_spans.c writes the spans that follow from that, and
// cull_tree.c looks inside the groups that it does not settle. Then cull_cover.c adds what is grown of cover.
#ifndef EPI_CORE_SPACE_CULL_H
#define EPI_CORE_SPACE_CULL_H

#include "core/space/kernels.h"
#include "core/store/group.h"

// How a view chooses levels of detail.
typedef struct detail_rule {
    float fade_start; // as a fraction of the distance at which a level ends
    uint32_t bias;
} detail_rule;

typedef struct detail {
    uint8_t lod, fade;
} detail;

// `radii` is the distance in bounding radii, times the lens's detail factor. Most kinds have few levels, and which of
// them is wanted is hard to predict, so the first three are compared with no branch.
static inline detail choose_detail(const detail_rule *choice, const kind_view *kind, float radii)
{
    const float *ends = kind->lod_distances;
    radii = min_float(radii, ENDLESS);
    uint32_t lod = (uint32_t)(radii >= ends[0]) + (radii >= ends[1]) + (radii >= ends[2]);
    while (radii >= ends[lod])
        lod++;
    uint32_t biased = min_count(lod + choice->bias, kind->last_lod);
    float start = ends[lod] * choice->fade_start;
    if (radii > start && biased < kind->last_lod)
        return (detail){(uint8_t)biased, (uint8_t)min_float(256 * (radii - start) / (ends[lod] - start), 255)};
    return (detail){(uint8_t)biased, 0};
}

// The twin of a span that is fading out.
static inline epi_span fading_in(epi_span span)
{
    span.lod++;
    span.flags |= EPI_SPAN_FADING_IN;
    return span;
}

typedef struct culling {
    const epi_world *world;
    lens view;
    detail_rule detail;
    epi_span *spans;
    size_t capacity, count;
} culling;

static inline void add_span(culling *cull, epi_span span)
{
    if (cull->count < cull->capacity)
        cull->spans[cull->count] = span;
    cull->count++;
}

// Carriers are judged a page at a time, and their spans are written a page later. Meanwhile the next page's summaries
// are fetched, at the same pace, since a processor drops the prefetches of a burst.
typedef struct pipeline {
    verdicts *current, *next;
    uint64_t unfetched; // of the next
} pipeline;

// Writes the current page's spans, and moves on to the next, of which only so many lanes count.
void epi_advance_pipeline(culling *cull, pipeline *line, uint32_t lanes);

// Writes all of a convoy's summaries whole, at their last levels. There must be room for them.
void epi_write_convoy(culling *cull, const cargo *load);

// A view in one carrier's frame.
typedef struct carrier_view {
    float planes[EPI_MAX_PLANES][4];
    uint32_t crossing; // a bit for each plane that the carrier's box is not wholly inside
    float eye[3];
    float margin; // for rounding
} carrier_view;

// False if the box is out of view. All that matters of it is within its `radius` of `center`, which sets the margin.
bool epi_place_view(const culling *cull, uint32_t carrier_index, vec center, const extent *whole, bool is_inside,
                    carrier_view *placed);

void epi_cull_tree(culling *cull, const carrier_view *placed, const summary *of);

void epi_cull_cover(culling *cull, const epi_view *view);

#endif
