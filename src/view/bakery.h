// Bakes impostors on other threads, as models come to be seen from far enough to need them.
#ifndef EPI_VIEW_BAKERY_H
#define EPI_VIEW_BAKERY_H

#include "gltf/document.h"

#include <epiphyte/gl.h>

typedef struct bakery bakery;

// For the models of one document, which it keeps alive. Destroying it stops the baking, and frees the impostors.
bakery *bakery_create(epi_document *document, epi_quality quality);
void bakery_destroy(bakery *b);

bool bakery_serves(const bakery *b, const epi_document *document);

// Whether the kind wants an impostor that has not been ordered.
bool bakery_awaits(const bakery *b, const epi_stage_kind *kind);

// Orders those that would save the stage's decor enough in this scene.
void bakery_order(bakery *b, const epi_stage *stage, const epi_scene *scene, const double eye[3]);

// NULL until it is baked, and if none suits the model.
const epi_impostor *bakery_find(const bakery *b, const epi_stage_kind *kind);

// Frees the impostors of broken pieces that the stage no longer has, or with NULL of all pieces.
void bakery_drop_pieces(bakery *b, const epi_stage *stage);

// How many bakes have ended.
unsigned bakery_count(const bakery *b);

// How much of what was ordered since it was last idle is done, from 0 to 1.
float bakery_progress(const bakery *b);

// Returns when a bake ends, or after this long, or at once if it is idle.
void bakery_wait(bakery *b, double seconds);

#endif
