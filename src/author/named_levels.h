// Levels of detail that are nodes named NAME_LOD0, NAME_LOD1 and so on.
#ifndef EPI_AUTHOR_NAMED_LEVELS_H
#define EPI_AUTHOR_NAMED_LEVELS_H

#include "gltf/document.h"

// Turns each set of such siblings into the first, with the others as its MSFT_lod.
bool epi_document_fold_levels(epi_document *document, epi_error *error);

// After folding: a node that is named as a coarser level, and is still drawn along with finer meshes. Or EPI_NONE.
uint32_t epi_find_stray_level(const epi_level *level);

#endif
