// Sketches what a picture does not show: colliders, links and culling bounds.
#ifndef EPI_VIEW_OVERLAY_H
#define EPI_VIEW_OVERLAY_H

#include "view/view.h"

// `running` is NULL for a stage at rest. Only what is within `reach` of the eye is sketched.
void overlay_sketch(sketch *s, const struct epi_stage *stage, const struct sim *running, const view_frame *frame,
                    const epi_scene *scene, double reach);

#endif
