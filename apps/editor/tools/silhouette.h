// The line around a mesh's picture, for meshes such as leaf cards whose own edges would fill it in.
#ifndef EPI_EDITOR_SILHOUETTE_H
#define EPI_EDITOR_SILHOUETTE_H

#include "workbench.h"

// Leaves out what a cut-out texture does, and holes in the picture.
void draw_silhouette(const workbench *w, sketch *s, const epi_mesh *mesh, const epi_transform *world,
                     sketch_color color);

#endif
