// Painting and erasing instances. What is painted rides the body or decor under the brush.
#ifndef EPI_EDIT_PAINT_STROKE_H
#define EPI_EDIT_PAINT_STROKE_H

#include "edit/paint/sow.h"
#include "edit/pick.h"

// A stroke is one step.
typedef struct edit_stroke edit_stroke;

// `mix` is an array of edit_species that is not empty, which it keeps a reference to. An eraser's may have no model.
edit_stroke *edit_begin_stroke(editor *e, GArray *mix, bool erasing);

// Where the brush meets a surface along a ray. `stroke` may be NULL, before one has begun.
bool edit_aim_brush(const editor *e, const edit_stroke *stroke, edit_ray ray, edit_hit *hit);

// Sweeps the brush from where it was to there. After a failure, end the stroke without keeping it.
bool edit_stroke_to(edit_stroke *stroke, edit_ray ray, epi_error *error);

// How many instances it has painted or erased.
size_t edit_stroke_count(const edit_stroke *stroke);

bool edit_end_stroke(edit_stroke *stroke, bool keep, epi_error *error);

// Paints all of a surface that is not inside another body. `count` receives how many that added.
bool edit_fill(editor *e, const GArray *mix, uint32_t surface, size_t *count, epi_error *error);

enum { EDIT_MOST_DABS = 16 };

// Spaces dabs at most a step apart up to a point, and returns how many: none until the brush has moved a little. A
// sweep that needs more than the most has jumped, as over a horizon, and is one dab.
int edit_plan_dabs(vec from, vec to, double step, vec centers[EDIT_MOST_DABS]);

#endif
