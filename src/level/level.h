// The checked level that is made from a document, beyond its public calls.
#ifndef EPI_LEVEL_LEVEL_H
#define EPI_LEVEL_LEVEL_H

#include "gltf/document.h"

// The level keeps a reference to the document. It shares meshes and instances with it, so after an
// edit it may only be read for its plain data, given to epi_stage_update, or destroyed. Meshes,
// materials and images are decoded once, and keep their addresses for the document's life.
// If only instances were edited since a level that still lives, the result is that level again, with
// its counts brought up to date. Destroy it once for each time that it was returned.
epi_level *epi_document_level(epi_document *document, epi_error *error);
epi_document *epi_level_document(const epi_level *level);

// Of the copies that are not rooted, and so have them from the start.
uint32_t epi_count_unrooted_bodies(const epi_level *level);

// A static body with no colliders and every default, to start from.
epi_level_body epi_level_body_defaults(void);

// The default material and filter, with no part.
epi_level_collider epi_level_collider_defaults(void);

// A collider's part, in which a hull has its triangles too.
epi_part epi_level_full_part(const epi_level *level, uint32_t collider);

// Whether a mesh has an inside.
bool epi_part_is_closed(const epi_part *mesh);

// How a body's colliders follow its surfaces, and so how a piece's can follow its own. They are unfitted unless each
// surface is visible and has its own, all of one material.
typedef enum epi_fitting { EPI_UNFITTED, EPI_FITTED_HULL, EPI_FITTED_HULLS, EPI_FITTED_MESH } epi_fitting;

epi_fitting epi_level_fitting(const epi_level *level, uint32_t body);

// As epi_bake_impostor, for one that is not wanted above this size on screen, and so may have a smaller atlas.
epi_impostor *epi_bake_impostor_up_to(const epi_level_model *model, float largest, epi_progress *progress, void *user);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_level, epi_destroy_level)

#endif
