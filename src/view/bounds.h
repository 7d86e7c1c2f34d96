// Boxes around decor, in world space.
#ifndef EPI_VIEW_BOUNDS_H
#define EPI_VIEW_BOUNDS_H

#include <epiphyte/epiphyte.h>

#include <glib.h>

// The box around all the decor that is drawn in a world, at its current poses. False if there is nothing.
bool view_world_bounds(const epi_world *world, double min[3], double max[3]);

// An array of epi_span, which is empty if culling fails.
GArray *view_cull(const epi_world *world, const epi_view *what);

// The same without plants of cover, which the two calls below do not take.
GArray *view_cull_decor(const epi_world *world, const epi_view *what);

epi_kind_desc view_span_kind(const epi_world *world, const epi_span *span);

// Relative to the frame's origin, with room to sway by `bend`, as in epi_view.
epi_box view_span_bounds(const epi_world *world, const epi_frame *frame, const epi_span *span, float bend);

#endif
