// Levels of detail that are nodes named NAME_LOD0, NAME_LOD1 and so on.
#ifndef EPI_AUTHOR_NAMED_LEVELS_H
#define EPI_AUTHOR_NAMED_LEVELS_H

#include "gltf/document.h"

// Turns each set of such siblings into the first, with the others as its MSFT_lod.
bool epi_document_fold_levels(epi_document *document, epi_error *error);

// After folding: false if a node is named as a coarser level, and is still drawn along with finer meshes.
bool epi_check_named_levels(const epi_level *level, epi_error *warning);

#endif
