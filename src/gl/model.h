// What each kind looks like.
#ifndef EPI_GL_MODEL_H
#define EPI_GL_MODEL_H

#include "gl/mesh.h"

typedef struct gl_model {
    epi_kind kind;               // null if it has no model
    gl_mesh *lods[EPI_MAX_LODS]; // all are set
    float anchor[3], center[3];
    float root[3]; // the point of its bounds that is nearest the anchor
    float sway;
    float value_color[4], value_size; // the fourth is how far it blends
    bool shows_value;
    bool casts_shadow, surface;
    bool is_all_double_sided; // and has no foliage to tell its leaves by
} gl_model;

typedef struct gl_models {
    GArray *by_kind; // of gl_model, at the kind's index
    gl_meshes meshes;
    bool shows_values; // some model does, or once did
} gl_models;

void epi_gl_init_models(gl_models *models, bool srgb, bool lit_at_pixels);
void epi_gl_free_models(gl_models *models);

bool epi_gl_set_model(gl_models *models, const epi_world *world, epi_kind kind, const epi_model_desc *desc,
                      epi_error *error);
void epi_gl_remove_model(gl_models *models, epi_kind kind);
void epi_gl_remove_all_models(gl_models *models);

#endif
