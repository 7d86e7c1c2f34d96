// Makes prefabs, and places and unpacks their copies.
//
// A node with epi_copy is moved, and its instances are edited, as any decor's are. Its mesh is a picture of the whole
// prefab, which only other programs draw.
#ifndef EPI_AUTHOR_PREFAB_H
#define EPI_AUTHOR_PREFAB_H

#include "gltf/document.h"

// Marks a node and all beneath it as a prefab, and gives it a name that no other prefab has. It leaves the level, and
// goes to the root of the scene. Its frame is the node's own: a copy with the node's transform looks as the node did.
bool epi_document_make_prefab(epi_document *document, uint32_t node, epi_error *error);

// Imports the other document's scene as a prefab, and returns its node. One that was imported under that name since the
// document was opened, and has not been changed, is used again. EPI_NONE means failure.
uint32_t epi_document_import_prefab(epi_document *document, epi_document *other, const char *name, epi_error *error);

// Makes a node a copy of a prefab, or with instances, several. Give it its instances first.
bool epi_document_set_copy(epi_document *document, uint32_t node, uint32_t prefab, epi_error *error);

// Puts a node in the place of a prefab, which is deleted, for all its copies. With the call below, this edits a prefab.
bool epi_document_replace_prefab(epi_document *document, uint32_t prefab, uint32_t node, epi_error *error);

// Adds nodes beneath `parent` that are what one of the level's copies is, with its look, and returns the top one, or
// EPI_NONE on failure. The copy itself is the caller's to remove.
uint32_t epi_document_unpack_copy(const epi_level *level, uint32_t copy, uint32_t parent, epi_error *error);

#endif
