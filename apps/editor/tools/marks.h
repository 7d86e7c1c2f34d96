// What the editor draws over a level, whatever the tool.
#ifndef EPI_EDITOR_MARKS_H
#define EPI_EDITOR_MARKS_H

#include "edit/link.h"
#include "workbench.h"

#define COLOR_SELECTED 0xffa033ffu
#define COLOR_TARGET 0x5fd8ffffu
#define COLOR_CHOSEN 0xf2ff66ffu
#define COLOR_REFUSED 0xff5544ffu

// The markers, paths, areas and start point, and a grid where there is no ground yet.
void mark_level(workbench *w, sketch *s);

// The selection's outlines and joints, and the bodies that it rides.
void mark_selection(workbench *w, sketch *s);

// Outlines what a node draws; for a body, its surfaces.
void mark_node(workbench *w, sketch *s, uint32_t node, sketch_color color);

// A line from each selected decor to the body that it rides, or would with a target.
void mark_rides(workbench *w, sketch *s, const edit_target *target);

void mark_dot(const workbench *w, sketch *s, vec point, sketch_color color, float pixels);

void mark_player(sketch *s, vec feet, vec3s forward);

// A translucent copy of a mesh.
void mark_mesh(sketch *s, const epi_mesh *mesh, const epi_transform *world, sketch_pen pen);

// A translucent copy of the palette's model, as it would stand at a point.
void mark_ghost(const workbench *w, sketch *s, vec point);

// A label beside the pointer.
void mark_pointer(const workbench *w, sketch *s, sketch_color color, const char *format, ...) G_GNUC_PRINTF(4, 5);

#endif
