// The paths and areas that cover keeps out of, as seen from above: each node with epi_keep_out.
#ifndef EPI_LEVEL_KEEP_OUT_H
#define EPI_LEVEL_KEEP_OUT_H

#include "level/level.h"
#include "math/vector.h"

#define EPI_MAX_AREA_CORNERS 256

typedef struct epi_keep_out {
    uint32_t node;
    bool is_area;
    float width;    // of a path
    GArray *points; // of vec: where its children are in the world
} epi_keep_out;

// A new array of them, which frees their points.
GArray *epi_list_keep_outs(const epi_level *level);

bool epi_is_kept_out(const GArray *keep_outs, vec point);

// A convex piece of one, which reaches a kilometre up and down. A hull's points are `corners`, and are not set in the
// part, so that it can be copied.
typedef struct epi_keep_out_part {
    epi_part part;
    epi_pose pose;
    float corners[8][3];
} epi_keep_out_part;

// A new array of the pieces of them all.
GArray *epi_keep_out_parts(const GArray *keep_outs);

#endif
