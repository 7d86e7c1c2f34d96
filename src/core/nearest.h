// Which of a list of bodies is nearest to a point.
#ifndef EPI_CORE_NEAREST_H
#define EPI_CORE_NEAREST_H

#include "world.h"

// Gaps closer than this are equal, so that rounding does not decide between two mirror images.
#define GAP_TOLERANCE 1e-6

// It lives in the world's working memory, so there is one at a time.
typedef struct nearest_search {
    const epi_body *bodies;
    candidate *candidates;
    lesson *lessons;
    uint32_t lessons_taken;
    const candidate *found; // for the last point; NULL if no body has a shape
    const bvh_node *tree;   // NULL if no body has a shape
    vec origin;
    double hope;              // a gap that the last few points were within
    bvh_shortlist neighbours; // of the points in focus
} nearest_search;

// There must be a body, and the list must outlive the search.
epi_status epi_start_search(epi_world *world, const epi_body *bodies, size_t count, nearest_search *search);

// Says that the next `count` points are among the decor of this run. It changes only how fast they are found.
void epi_focus_on_run(nearest_search *search, const epi_world *world, uint32_t run, uint32_t count);

// Leaves the gap's point in the body's frame.
epi_gap epi_search_nearest(nearest_search *search, vec point);

#endif
