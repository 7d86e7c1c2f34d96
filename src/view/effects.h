// Remembers a sim's jolts, blasts and footprints for as long as they move decor.
#ifndef EPI_VIEW_EFFECTS_H
#define EPI_VIEW_EFFECTS_H

#include "sim/sim.h"

#include <epiphyte/gl.h>

typedef struct effects effects;

effects *effects_create(void);
void effects_destroy(effects *e);

// `now` is the sim's clock, and `feet` may be NULL.
void effects_add(effects *e, const sim_effects *news, const double feet[3], double now);

// Points the scene at the pushers and jolts that show most from the eye, until the next call.
void effects_show(effects *e, const double eye[3], double now, epi_scene *scene);

#endif
