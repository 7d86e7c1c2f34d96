// Meshes and impostors on the GPU, shared between the kinds that use them.
#ifndef EPI_GL_MESH_H
#define EPI_GL_MESH_H

#include "gl/source.h"
#include "gl/texture.h"

enum { GROUP_ATTRIBUTE = 4 };

// Normal, roughness, occlusion and emission. An impostor has its normal and surface images as the first two.
enum { MAP_EMISSION = 3, MAP_COUNT };

typedef struct gl_binding {
    GLuint name, sampler; // 0 for no texture, and for the texture's own parameters
    gl_texture *texture;  // NULL if it is the host's
    bool recoded;         // its colours are sampled as sRGB where the shader wants them linear, or the other way round
} gl_binding;

typedef struct gl_section {
    uint32_t first_index, index_count;
    epi_material material; // its image is not to be read, nor are those of `pbr`
    epi_pbr pbr;           // zeroed if it is matte
    gl_binding image, maps[MAP_COUNT];
    float map_rows[MAP_COUNT][2][3];
    float uneven[4]; // zeroed unless it is a cut-out whose vertex alpha varies: see decor_fragment.glsl
    bool has_faces;  // its vertices have the normals of their triangles too, to tell which side is seen
    bool glows;      // it is lit at vertices, and emits light
} gl_section;

typedef struct gl_mesh {
    const void *source, *companion; // with the digest, only to know it by
    uint64_t digest;
    uint32_t users;
    GLuint vertex_array, buffers[4];
    bool has_foliage, is_impostor; // an impostor is one quad
    float impostor_sphere[4], impostor_box[4];
    uint32_t section_count;
    gl_section sections[];
} gl_mesh;

typedef struct gl_meshes {
    GHashTable *all; // a set of gl_mesh
    gl_textures textures;
    bool lit_at_pixels; // otherwise maps are left out
    uint32_t maps_used; // no section has ever had one from this on
    uint64_t uploaded;  // bytes since the last draw
} gl_meshes;

void epi_gl_init_meshes(gl_meshes *meshes, bool srgb, bool lit_at_pixels);
void epi_gl_free_meshes(gl_meshes *meshes);

// `companion` may be NULL.
gl_mesh *epi_gl_acquire_mesh(gl_meshes *meshes, gl_source *from, const epi_mesh *source, const epi_companion *companion,
                             epi_error *error);
gl_mesh *epi_gl_acquire_impostor(gl_meshes *meshes, gl_source *from, const epi_impostor *source, epi_error *error);
void epi_gl_release_mesh(gl_meshes *meshes, gl_mesh *mesh);

#endif
