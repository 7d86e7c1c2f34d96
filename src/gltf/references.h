// Where glTF and the extensions that are known keep indices, for checking, pruning and renumbering.
#ifndef EPI_GLTF_REFERENCES_H
#define EPI_GLTF_REFERENCES_H

#include "gltf/document_data.h"

// For each list, a flag or a new index for each item.
typedef struct epi_numbering {
    uint32_t *of[EPI_LIST_COUNT];
    uint32_t count[EPI_LIST_COUNT];
} epi_numbering;

// Starts with EPI_NONE, which means unused, for every item.
epi_numbering epi_numbering_new(const epi_document *document);
void epi_numbering_clear(epi_numbering *numbering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(epi_numbering, epi_numbering_clear)

// Sets the number of the item, and of all that it needs, to 0.
void epi_mark_used(const epi_document *document, epi_numbering *used, epi_list list, uint32_t index);

// The same for all that a saved file must hold.
void epi_mark_saved(const epi_document *document, epi_numbering *used);

// Notes what the file held that nothing known refers to, so that it is not taken for the leavings of an edit.
void epi_pin_unused(epi_document *document);

// Rewrites the indices within an item, and takes out the parts that refer to what has no number. False
// if the item itself cannot do without one.
bool epi_renumber(json_t *item, epi_list list, const epi_numbering *numbering);

#endif
