// A mesh's outline as the camera sees it.
#ifndef EPI_EDITOR_OUTLINE_H
#define EPI_EDITOR_OUTLINE_H

#include "workbench.h"

// Draws the open edges, and those between a triangle that faces the eye and one that does not. Where those
// would be a tangle, as in a crown, it draws the silhouette.
void draw_outline(workbench *w, sketch *s, const epi_mesh *mesh, const epi_transform *world, sketch_color color);

#endif
