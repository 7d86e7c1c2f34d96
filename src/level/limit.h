// How large a level may be. docs/level-format.md lists these for users.
#ifndef EPI_LEVEL_LIMIT_H
#define EPI_LEVEL_LIMIT_H

#define EPI_MEBIBYTE ((size_t)1 << 20)

#define EPI_MAX_FILE_BYTES (1024 * EPI_MEBIBYTE) // the level and its other files together, and again decompressed
#define EPI_MAX_JSON_VALUES 24000000u            // an object counts as 6, and a member's name as 2
#define EPI_MAX_NODES 1000000u
#define EPI_MAX_DEPTH 10000u
#define EPI_MAX_INSTANCES 20000000u
#define EPI_MAX_MESH_BYTES (1024 * EPI_MEBIBYTE)    // decoded, all together
#define EPI_MAX_COLLIDER_BYTES (512 * EPI_MEBIBYTE) // meshes with a scale baked in
#define EPI_MAX_IMAGE_SIDE 16384u
#define EPI_MAX_IMAGE_BYTES (2048 * EPI_MEBIBYTE) // decoded, all together
#define EPI_MAX_UNSTORED 1000000u                 // elements of an accessor that has no data
#define EPI_MAX_SEARCH 50000000u                  // bodies, nodes and triangles looked through to resolve links
#define EPI_MAX_WARNINGS 1000u
#define EPI_MAX_NUMBER 1e9 // any coordinate, size or scale

#endif
