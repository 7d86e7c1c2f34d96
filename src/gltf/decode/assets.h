// The meshes, materials and images of a document, each decoded once and kept for its life.
#ifndef EPI_GLTF_DECODE_ASSETS_H
#define EPI_GLTF_DECODE_ASSETS_H

#include "gltf/decode/model.h"
#include "gltf/reader.h"

enum { EPI_MODE_TRIANGLES = 4, EPI_MODE_STRIP, EPI_MODE_FAN };
enum {
    EPI_FILTER_NEAREST = 9728,
    EPI_WRAP_CODE_CLAMP = 33071,
    EPI_WRAP_CODE_MIRROR = 33648,
    EPI_WRAP_CODE_REPEAT = 10497
};

typedef struct epi_assets epi_assets;

epi_assets *epi_assets_new(void);
void epi_assets_free(epi_assets *assets);

// The item was added or taken away, or with `altered` changed in place. What was decoded from it stays
// in memory, but is not given out again.
void epi_assets_forget(epi_assets *assets, epi_list list, uint32_t index, bool altered);

// A material, with how it wants a mesh's texture coordinates.
typedef struct epi_paint {
    epi_material material;
    epi_pbr pbr; // with a size of 0 if the material is matte, and has no maps
    uint32_t uv_set;
    float uv_rows[2][3];
} epi_paint;

// Each is NULL on failure. A paint of EPI_NONE is the default one, and a mesh may have no triangles.
const epi_paint *epi_asset_paint(const epi_reader *reader, uint32_t index);
const epi_mesh *epi_asset_mesh(const epi_reader *reader, uint32_t index);

// A mesh whose vertices have this attribute as it is in the file: a COLOR_n as their colours, or a TEXCOORD_n.
const epi_mesh *epi_asset_mesh_with(const epi_reader *reader, uint32_t index, const char *attribute);

typedef struct epi_model_options {
    epi_lod_mode lod_mode;
    bool ignores_vertex_colors;
} epi_model_options;

// The mesh of the node at the reader's place, with the levels of detail of its MSFT_lod if it has that.
// Levels that must be made are there only after epi_assets_finish_models, which makes those of many models at once.
const epi_level_model *epi_asset_model(const epi_reader *node, uint32_t mesh, epi_model_options options);
void epi_assets_finish_models(epi_assets *assets);

// A new model of any mesh, in which this document's materials have their maps. It has one level, and no foliage.
epi_model *epi_assets_plain_model(const epi_assets *assets, const epi_mesh *mesh);

// Whether its positions are stored as whole numbers.
bool epi_mesh_is_quantized(const epi_document *document, uint32_t mesh);

// NULL, with a warning, if it cannot be decoded.
const epi_image *epi_asset_image(const epi_reader *reader, uint32_t index);

// The index of a material that this document decoded, or EPI_NONE.
uint32_t epi_assets_find_material(const epi_assets *assets, const epi_material *material);

// Shared with the document's levels, which count their uses of each value.
GHashTable *epi_assets_geometry(const epi_assets *assets);

// --- The decoders, which cache nothing ---

bool epi_decode_paint(const epi_reader *material, epi_paint *paint);
epi_mesh *epi_decode_mesh(const epi_reader *mesh, const char *attribute); // which may be NULL

typedef enum epi_map {
    EPI_MAP_COLOR,
    EPI_MAP_NORMAL,
    EPI_MAP_ROUGHNESS,
    EPI_MAP_EMISSION,
    EPI_MAP_OCCLUSION,
    EPI_MAP_COUNT
} epi_map;

// The textureInfo whose coordinates a mesh's vertices get: the first that the material has, in that order. Or NULL.
json_t *epi_material_texture(const json_t *material);

// EPI_NONE if there is none that can be read.
uint32_t epi_material_image(const epi_document *document, uint32_t material, epi_map map);

// Free the pixels with free().
bool epi_decode_image(const epi_reader *image, epi_image *decoded);
bool epi_measure_image(const epi_reader *image, uint32_t *width, uint32_t *height);

// By its first bytes; NULL if they are not known.
const char *epi_image_mime_type(const uint8_t *data, size_t size);

#endif
