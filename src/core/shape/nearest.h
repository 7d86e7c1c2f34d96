// Which of a list of bodies is nearest to a point.
#ifndef EPI_CORE_SHAPE_NEAREST_H
#define EPI_CORE_SHAPE_NEAREST_H

#include "core/shape/geometry.h"
#include "core/store/carrier.h"

// Gaps closer than this are equal, so that rounding does not decide between two mirror images.
#define GAP_TOLERANCE 1e-6

// A body that a search may choose.
typedef struct candidate {
    affine frame; // relative to the search's origin
    const geometry *geometry;
    uint32_t listed; // its place in the host's list
    uint32_t cache;  // the GJK cache that it was last lent, which is still its own only if that says so; or NONE
} candidate;

// A search has GJK caches for this many hulls, and lends them out in turn.
#define MOST_GJK_CACHES 64u

typedef struct gjk_slot {
    uint32_t candidate;
    gjk_cache cache;
} gjk_slot;

// It lives in the world's working memory, so there is one at a time.
typedef struct nearest_search {
    const epi_body *bodies;
    candidate *candidates;
    gjk_slot *caches;
    uint32_t caches_lent;
    const candidate *found; // for the last point; NULL if no body has a shape
    const bvh_node *tree;   // NULL if no body has a shape
    vec origin;
    double radius;            // searched first, since the last few points found a body within it
    bvh_shortlist neighbours; // of the points in focus
} nearest_search;

// Checks the ids in the host's parameter named `list`.
epi_status epi_check_bodies(epi_world *world, const char *list, const epi_body *bodies, size_t count);

// There must be a body, all must be living, and the list must outlive the search.
epi_status epi_start_search(epi_world *world, const epi_body *bodies, size_t count, nearest_search *search);

// Says that the next `count` points are among the decor of this run. It changes only how fast they are found.
void epi_focus_on_run(nearest_search *search, const epi_world *world, uint32_t run, uint32_t count);

// Leaves the gap's point in the body's frame.
epi_gap epi_search_nearest(nearest_search *search, vec point);

#endif
