// A copy of a model, for another thread to read while the model itself may go.
#ifndef EPI_VIEW_MODEL_COPY_H
#define EPI_VIEW_MODEL_COPY_H

#include <epiphyte/level.h>

// It has its own meshes, materials and companions. Images and each epi_pbr are still the document's.
epi_level_model *model_copy(const epi_level_model *model);
void model_copy_free(epi_level_model *model);

#endif
