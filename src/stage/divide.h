// Sharing the loose parts of a decor, such as a crown's leaves, among the pieces of a break.
#ifndef EPI_STAGE_DIVIDE_H
#define EPI_STAGE_DIVIDE_H

#include "stage/stage.h"

// A break that is about to happen, in any world.
typedef struct epi_coming_break {
    epi_world *world;
    epi_body body;
    const epi_body *pieces;
    size_t piece_count;
} epi_coming_break;

// What the break would make of a decor of one of the stage's kinds, placed in the world: a mesh for each piece, then
// one for what is orphaned, of which any may be empty. NULL if the decor goes whole, by its anchor.
GPtrArray *epi_stage_foresee_shares(const epi_stage *stage, const epi_coming_break *coming, epi_kind kind,
                                    const epi_transform *placed);

// Whether it is the kind of one share of a divided decor.
bool epi_stage_is_share(const epi_stage *stage, epi_kind kind);

// A new array of the epi_decor_desc, in world space, of all the shares that exist.
GArray *epi_stage_list_shares(const epi_stage *stage);

#endif
