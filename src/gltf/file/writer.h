// Writes a document as one file that holds every buffer and image. Data that edits left unused is dropped.
#ifndef EPI_GLTF_FILE_WRITER_H
#define EPI_GLTF_FILE_WRITER_H

#include "gltf/reader.h"

// The caller's own export fix-ups. They edit the copy that is written, and fail through the reader.
typedef void epi_fix_ups(const epi_reader *copy);

// Writes .glb or .gltf by the name. The old file stays whole until the new one is on disk.
bool epi_document_write_file(const epi_document *document, const char *path, epi_fix_ups *fix_up, epi_error *error);

// The bytes of that file. Equal documents give equal bytes.
GBytes *epi_document_write_bytes(const epi_document *document, bool binary, epi_fix_ups *fix_up, epi_error *error);

#endif
