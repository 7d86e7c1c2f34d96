// The layout of a .glb file: a header of magic, version and length, then chunks of length, type and data.
#ifndef EPI_GLTF_FILE_CONTAINER_H
#define EPI_GLTF_FILE_CONTAINER_H

#define EPI_GLB_MAGIC 0x46546c67u  // "glTF"
#define EPI_GLB_JSON 0x4e4f534au   // "JSON"
#define EPI_GLB_BINARY 0x004e4942u // "BIN"
#define EPI_GLB_HEADER 12u
#define EPI_GLB_CHUNK_HEADER 8u

#endif
