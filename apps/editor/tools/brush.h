// The palette's choice and its brush, as the tools and the panels use them.
#ifndef EPI_EDITOR_BRUSH_H
#define EPI_EDITOR_BRUSH_H

#include "edit/paint/sow.h"
#include "workbench.h"

// Chooses a model of the palette, and takes up a tool that uses it.
void brush_choose_model(workbench *w, const edit_model *model);

// The chosen model's, or with none the eraser's. `subject` is as in edit_set_brush.
const edit_brush *brush_in_hand(const workbench *w);
void brush_set(workbench *w, const edit_brush *brush, uint32_t subject);

// Multiplies the radius of whichever brush the tool in hand has.
void brush_resize(workbench *w, float factor);

// "Birch", or "Birch 75%, Maple 25%". For g_free.
char *brush_describe_mix(const editor *e);

// A circle for its rim, and one within that for where its soft edge begins.
void brush_draw_rings(sketch *s, vec center, vec3s normal, float radius, float softness, sketch_color color);

#endif
