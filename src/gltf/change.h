// Records edits of a document so that they can be taken back, at the cost of what they touched.
#ifndef EPI_GLTF_CHANGE_H
#define EPI_GLTF_CHANGE_H

#include "gltf/document.h"

typedef struct epi_change epi_change;

// Every edit between the two calls becomes one change, which is NULL if there was none.
void epi_document_begin_change(epi_document *document);
epi_change *epi_document_end_change(epi_document *document);

// Undoes a change that is done, and redoes one that is undone, in the order of an undo stack.
void epi_document_toggle_change(epi_document *document, epi_change *change);
void epi_change_free(epi_change *change);

// An item that may be altered until the next call on the document. The hierarchy and instancing have
// their own calls, and must be left alone.
json_t *epi_document_edit(epi_document *document, epi_list list, uint32_t index);

// Takes the reference to the item, and returns its index.
uint32_t epi_document_append(epi_document *document, epi_list list, json_t *item);

#endif
