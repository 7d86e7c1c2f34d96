// Raising, lowering, smoothing and flattening ground. What stands on it follows when the stroke ends.
#ifndef EPI_EDIT_GROUND_SCULPT_H
#define EPI_EDIT_GROUND_SCULPT_H

#include "edit/pick.h"

typedef enum edit_sculpt_mode { EDIT_RAISE, EDIT_LOWER, EDIT_SMOOTH, EDIT_FLATTEN } edit_sculpt_mode;

// A stroke is one step.
typedef struct edit_sculpting edit_sculpting;

// At a hit on a body's surface, whose height is the one that it flattens to. `strength` is up to 1. NULL on failure.
edit_sculpting *edit_begin_sculpting(editor *e, const edit_hit *hit, edit_sculpt_mode mode, float radius,
                                     float strength, epi_error *error);

// Sweeps the brush to where a ray meets the ground as it now is, which `point` receives. False if it misses.
bool edit_sculpt_to(edit_sculpting *stroke, edit_ray ray, vec *point);

bool edit_end_sculpting(edit_sculpting *stroke, bool keep, epi_error *error);

#endif
