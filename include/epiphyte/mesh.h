// Meshes and materials as plain data: what the level reader gives and the renderer takes.
#ifndef EPIPHYTE_MESH_H
#define EPIPHYTE_MESH_H

#include <stdbool.h>
#include <stdint.h>

// 8-bit sRGB with straight alpha, top row first.
typedef struct epi_image {
    uint32_t width, height;
    uint8_t *rgba;
} epi_image;

typedef enum epi_wrap { EPI_WRAP_REPEAT, EPI_WRAP_CLAMP, EPI_WRAP_MIRROR } epi_wrap;

typedef struct epi_material {
    float color[4];         // linear
    float emission[3];      // linear
    float alpha_cutoff;     // 0: opaque. Otherwise pixels with less alpha are left out
    const epi_image *image; // multiplies the colour; NULL for none
    epi_wrap wrap[2];
    bool nearest; // magnify the image without filtering
    bool double_sided;
    bool unlit;
} epi_material;

typedef struct epi_vertex {
    float position[3];
    float normal[3];
    float uv[2];    // as the image is sampled: any texture transform is already applied
    float color[4]; // linear; multiplies the material's
} epi_vertex;

// The triangles of a mesh that share a material.
typedef struct epi_section {
    uint32_t first_index, index_count;
    const epi_material *material; // never NULL; it outlives the mesh
} epi_section;

// Indexed triangles, counter-clockwise from outside.
typedef struct epi_mesh {
    epi_vertex *vertices;
    uint32_t *indices;
    epi_section *sections;
    uint32_t vertex_count, index_count, section_count;
    float min[3], max[3];
} epi_mesh;

// --- Companions: what those structs have no room for ---
//
// The three that start with a size may gain fields at the end. In one of your own, set it to sizeof the struct.

// Two rows take a vertex's (u, v, 1) to where the image is sampled.
typedef struct epi_texture {
    const epi_image *image; // NULL for none
    epi_wrap wrap[2];
    float uv_rows[2][3];
} epi_texture;

// The rest of a material, as glTF defines it. Nothing is metallic.
typedef struct epi_pbr {
    uint32_t size;
    float roughness; // times the green of its map
    float specular;  // 0: no highlights, 1: those of a usual dielectric
    float normal_scale, occlusion_strength;
    float emission[3]; // linear; times its map, and added to the material's
    // Only emission is sRGB. Occlusion is red. A normal map has +X to the right of the image, and +Y up it.
    epi_texture normal_map, roughness_map, occlusion_map, emission_map;
} epi_pbr;

// A vertex's place in a plant.
typedef struct epi_foliage_vertex {
    // The light that gets through the leaves to a surface with the normal n, from 0 to 1 once it is clamped, is
    // openness / 255 + dot(n, opening) / 127.
    int8_t opening[3];
    uint8_t openness;
    float reach;   // how far out along its leaf it is, in the mesh's units. 0 on wood and at a leaf's stalk
    uint8_t phase; // of its leaf's flutter, in 256ths of a turn
    uint8_t leaf;  // 255 on a leaf, 0 on wood
    uint8_t padding[2];
} epi_foliage_vertex;

// Goes with one mesh.
typedef struct epi_companion {
    uint32_t size;
    const epi_pbr *const *pbr;         // one for each section, which is NULL where it is matte. Or NULL
    const epi_foliage_vertex *foliage; // one for each vertex, or NULL
} epi_companion;

// Pictures of a model from all round it, which stand in for it in the distance: an octahedral impostor.
// epiphyte-impostor.glsl draws it.
typedef struct epi_impostor {
    uint32_t size;
    uint32_t lod;                     // the level of detail that it is; the model's meshes serve for those before
    float lod_size;                   // at which the level before gives way to it, as in epi_kind_desc
    uint32_t views;                   // along each side of the atlas
    float center[3], half[3], radius; // the box, and the sphere about its centre, that the model lies in
    // Square, and of one size. Plain averaging gives the right mipmaps, of which up to EPI_IMPOSTOR_MIPS are used.
    epi_image color;   // the square root of the linear colour, and coverage. Premultiplied
    epi_image normal;  // the mean normal in the mesh's frame, from -1 to 1, and openness. Premultiplied
    epi_image surface; // depth, the fraction that is leaf, gloss, and the fraction of its colour that needs no light
} epi_impostor;

#define EPI_IMPOSTOR_MIPS 5

#endif
