// Saves a level's document, with the export fix-ups that its keys call for.
#ifndef EPI_AUTHOR_SAVE_H
#define EPI_AUTHOR_SAVE_H

#include "gltf/document.h"

// As epi_document_write_file and epi_document_write_bytes.
bool epi_document_save(const epi_document *document, const char *path, epi_error *error);
GBytes *epi_document_encode(const epi_document *document, bool binary, epi_error *error);

#endif
