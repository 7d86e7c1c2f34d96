// Painting the masks of cover, which are channels of its ground's vertex colours.
#ifndef EPI_EDIT_GROUND_MASK_H
#define EPI_EDIT_GROUND_MASK_H

#include "edit/ground/draft.h"
#include "edit/pick.h"

// A stroke is one step. The cover follows when it ends.
typedef struct edit_masking {
    edit_draft draft;
    GArray *covers; // their nodes
    float radius, softness;
    float target; // the fraction of their density that it paints
    float *doses; // for each vertex, how far it goes towards that
    vec last;
} edit_masking;

// At a hit on a body's surface. It is for the selected cover of that body, or if none is selected, for all. Cover that
// has no mask gets one. A radius of INFINITY paints everywhere. NULL on failure.
edit_masking *edit_begin_masking(editor *e, const edit_hit *hit, float radius, float softness, float target,
                                 epi_error *error);
void edit_mask_to(edit_masking *stroke, vec point);
bool edit_end_masking(edit_masking *stroke, bool keep, epi_error *error);

#endif
