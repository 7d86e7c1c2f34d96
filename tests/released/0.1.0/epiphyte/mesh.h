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

#endif
