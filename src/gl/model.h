// What each kind looks like: meshes on the GPU, shared between the kinds that use them.
#ifndef EPI_GL_MODEL_H
#define EPI_GL_MODEL_H

#include "gl/texture.h"

enum { GROUP_ATTRIBUTE = 4 };

typedef struct gl_section {
    uint32_t first_index, index_count;
    epi_material material; // without its image
    gl_texture *texture;   // or NULL
    GLuint sampler;
} gl_section;

typedef struct gl_mesh {
    const epi_mesh *source; // only to know it by
    uint32_t users;
    GLuint vertex_array, buffers[2];
    uint32_t section_count;
    gl_section sections[];
} gl_mesh;

typedef struct gl_model {
    epi_kind kind;               // null if it has no model
    gl_mesh *lods[EPI_MAX_LODS]; // all are set
    float anchor[3], center[3];
    float root[3]; // the point of its bounds that is nearest the anchor
    float sway;
    bool casts_shadow, surface;
} gl_model;

typedef struct gl_models {
    GArray *by_kind;    // of gl_model, at the kind's index
    GHashTable *meshes; // epi_mesh to gl_mesh
    gl_textures textures;
    uint64_t uploaded; // bytes since the last draw
} gl_models;

void epi_gl_init_models(gl_models *models, bool srgb, bool trilinear);
void epi_gl_free_models(gl_models *models);

bool epi_gl_set_model(gl_models *models, const epi_world *world, epi_kind kind, const epi_model_desc *desc,
                      epi_error *error);
void epi_gl_remove_model(gl_models *models, epi_kind kind);
void epi_gl_remove_all_models(gl_models *models);

#endif
