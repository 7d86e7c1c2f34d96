// A model: a mesh with its levels of detail, and their companions.
#ifndef EPI_GLTF_DECODE_MODEL_H
#define EPI_GLTF_DECODE_MODEL_H

#include "mesh/detail/look.h"

#include <epiphyte/level.h>

// In the order of epi_lod's choices.
typedef enum epi_lod_mode { EPI_LOD_AUTO, EPI_LOD_MESH, EPI_LOD_NONE } epi_lod_mode;

// Every epi_level_model that a level or a stage gives out is the start of one of these.
typedef struct epi_model {
    epi_level_model shown;
    epi_look look;
    bool owns_crown, owns_coarser_meshes;
} epi_model;

static inline const epi_model *epi_model_of(const epi_level_model *shown)
{
    return (const epi_model *)shown;
}

// Takes the meshes and sizes of `levels`, which must outlive it, and a reference to `pbr`, which is as in epi_look.
epi_model *epi_model_new(const epi_level_model *levels, GHashTable *pbr, bool with_foliage);
void epi_model_free(epi_model *model);

// For meshes that were cut or taken from the levels of `whole`: they keep the shading and sizes that they had there.
// The first model that they came from must outlive it. `frame` takes its coordinates to theirs, or is NULL if they are
// the same.
epi_model *epi_model_of_part(const epi_level_model *whole, const epi_mesh *const *lods, uint32_t count,
                             const affine *frame);

// Notes in a model that it was cut or taken from `whole`, and so wants an impostor if that did. It may have come from
// several. `frame` is as above.
void epi_model_descend_from(epi_level_model *part, const epi_level_model *whole, const affine *frame);

// Gives a model of one level its coarser ones. `mode` is not EPI_LOD_NONE.
void epi_model_simplify(epi_model *model, epi_lod_mode mode);

// The peak of memory that doing so takes.
size_t epi_model_work_bytes(const epi_model *model);

// How many of a model's levels begin above this size on screen.
uint32_t epi_model_levels_above(const epi_level_model *model, float size);

// Whether an impostor that took over at this size would save enough triangles to pay for its pixels.
bool epi_model_gains_by_impostor(const epi_level_model *model, float size);

// The largest size on screen at which it may be an impostor.
float epi_model_impostor_limit(const epi_level_model *model);

// The size on screen of a model's own mesh by which it should be an impostor. A piece's is less, since it is small on
// screen when the whole would be.
float epi_model_impostor_size(const epi_level_model *model);

// The grade to try first, for an impostor that will not be shown above this size.
int epi_model_impostor_grade(const epi_level_model *model, float largest);

#endif
