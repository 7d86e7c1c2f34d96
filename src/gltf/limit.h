// How large a level may be. docs/level-format.md lists these for users.
#ifndef EPI_GLTF_LIMIT_H
#define EPI_GLTF_LIMIT_H

#include <epiphyte/mesh.h>
#include <glib.h>

#define EPI_MEBIBYTE ((size_t)1 << 20)

#define EPI_MAX_FILE_BYTES (1024 * EPI_MEBIBYTE) // the level and its other files together, and again decompressed
#define EPI_MAX_JSON_VALUES 24000000u            // an object counts as 6, and a member's name as 2
#define EPI_MAX_NODES 1000000u
#define EPI_MAX_DEPTH 10000u
#define EPI_MAX_INSTANCES 20000000u
#define EPI_MAX_MESH_BYTES (512 * EPI_MEBIBYTE)     // decoded, all together
#define EPI_MAX_COLLIDER_BYTES (512 * EPI_MEBIBYTE) // meshes with a scale baked in
#define EPI_MAX_IMAGE_SIDE 16384u
#define EPI_MAX_IMAGE_BYTES (2048 * EPI_MEBIBYTE) // decoded, all together
#define EPI_MAX_UNSTORED 1000000u                 // elements of an accessor that has no data
#define EPI_MAX_SEARCH 50000000u                  // bodies, nodes and triangles looked through to resolve links
#define EPI_MAX_WARNINGS 1000u
#define EPI_MAX_NUMBER 1e9 // any coordinate, size or scale

// GLib's growing arrays abort when memory runs out, as it can within the limits on a small machine. So
// large work first asks whether its peak could be had.
static inline bool epi_has_memory(size_t bytes)
{
    g_autofree void *trial = bytes < EPI_MEBIBYTE ? NULL : g_try_malloc(bytes);
    return bytes < EPI_MEBIBYTE || trial;
}

// The peak of merging, simplifying or wrapping a mesh.
static inline size_t epi_mesh_work_bytes(const epi_mesh *mesh)
{
    return 4 * (mesh->vertex_count * sizeof(epi_vertex) + mesh->index_count * sizeof(uint32_t[4]));
}

#endif
