// Painting and erasing instances. What is painted rides the body or decor under the brush.
#ifndef EPI_EDIT_BRUSH_H
#define EPI_EDIT_BRUSH_H

#include "author/scatter.h"
#include "edit/model.h"
#include "edit/pick.h"

typedef struct edit_brush {
    float radius;                 // metres
    epi_scatter_settings scatter; // by density. Each dab takes the next seed
    float sway;                   // the epi_sway of an imported model, where it is first painted
    bool one_surface;             // a stroke keeps to the surface that it began on
    bool erase_any;               // erasing takes every model, not only the chosen one
} edit_brush;

edit_brush edit_default_brush(void);

// A stroke is one step. The brush and the model must outlast it.
typedef struct edit_stroke edit_stroke;

// An eraser's model may be NULL, for any.
edit_stroke *edit_begin_stroke(editor *e, edit_brush *brush, const edit_model *model, bool erasing);

// Where the brush meets a surface along a ray. `stroke` may be NULL, before one has begun.
bool edit_aim_brush(const editor *e, const edit_stroke *stroke, edit_ray ray, edit_hit *hit);

// Sweeps the brush from where it was to there. After a failure, end the stroke without keeping it.
bool edit_stroke_to(edit_stroke *stroke, edit_ray ray, epi_error *error);

// How many instances it has painted or erased.
size_t edit_stroke_count(const edit_stroke *stroke);

bool edit_end_stroke(edit_stroke *stroke, bool keep, epi_error *error);

#endif
