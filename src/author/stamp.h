// A stamp is a model that has been imported to be placed many times, with its rig, levels of detail and keys.
#ifndef EPI_AUTHOR_STAMP_H
#define EPI_AUTHOR_STAMP_H

#include "level/keys.h"

// --- Edits of a model's own document, before it is imported ---

// A new array of documents: one for each root node that draws something, moved to the origin and called after that
// node. A lone root that only holds others is passed over. NULL on failure.
GPtrArray *epi_document_split_variants(epi_document *model, epi_error *error);

// If the origin lies well outside what it draws, brings its foot there: the middle of its lowest part.
bool epi_document_stand_on_foot(epi_document *model, epi_error *error);

// Makes a node a rooted body that can be cut, of all the meshes at and beneath it that are not instanced.
void epi_document_make_fellable(epi_document *document, uint32_t node);

// --- Stamps ---

typedef struct epi_stamp epi_stamp;

// A model with bodies becomes a prefab. Any other becomes one mesh, or one for each set of parts whose keys agree.
// `settings`, where given, override the model's keys for its decor. NULL on failure.
epi_stamp *epi_document_import_stamp(epi_document *document, epi_document *model, const char *name,
                                     const epi_key_value settings[EPI_KEY_COUNT], epi_error *error);
void epi_stamp_free(epi_stamp *stamp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_stamp, epi_stamp_free)

// Gives the model to a node that has instances. Returns how many nodes that takes, with any new ones beside it; 0 on
// failure.
uint32_t epi_document_stamp(epi_document *document, epi_stamp *stamp, uint32_t node, epi_error *error);

#endif
