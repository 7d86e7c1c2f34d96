// A glTF document: its JSON tree and its binary data, with all that is not understood kept.
//
// A node keeps its index for as long as the document is open. A deleted node leaves a hole, and only
// the file that is written is renumbered.
#ifndef EPI_GLTF_DOCUMENT_H
#define EPI_GLTF_DOCUMENT_H

#include "gltf/message.h"
#include "gltf/transform.h"

#include <epiphyte/level.h>
#include <glib.h>
#include <jansson.h>

typedef struct epi_document epi_document;

// `desc` may be NULL. A new document has one empty scene. Opening checks the container, the hierarchy
// and the binary data; making a level of it checks the rest.
epi_document *epi_document_new(const epi_level_desc *desc);
epi_document *epi_document_open(const char *path, const epi_level_desc *desc, epi_error *error);
epi_document *epi_document_parse(GBytes *bytes, const epi_level_desc *desc, epi_error *error);
epi_document *epi_document_ref(epi_document *document);
void epi_document_unref(epi_document *document);

// NULL if it does not fit in memory.
epi_document *epi_document_copy(const epi_document *document);

// What messages call it.
void epi_document_set_name(epi_document *document, const char *name);

// Whether the name of the program that wrote it starts so.
bool epi_document_is_from(const epi_document *document, const char *program);

// The paths of the other files that it read, ending with NULL.
const char *const *epi_document_files(const epi_document *document);

// One glTF mesh, whether or not a node uses it.
const epi_level_model *epi_document_model(epi_document *document, uint32_t mesh, epi_error *error);

// The same without levels of detail, which take far longer to make.
const epi_mesh *epi_document_mesh(epi_document *document, uint32_t mesh, epi_error *error);

// Has levels that are made from now on hide what these nodes themselves draw, as an editor does for a while. It is no
// edit, and is never saved. Takes a set of nodes, or NULL for none.
void epi_document_conceal(epi_document *document, GHashTable *nodes);
bool epi_document_is_concealed(const epi_document *document, uint32_t node);

// --- The tree ---

typedef enum epi_list {
    EPI_LIST_SCENES,
    EPI_LIST_NODES,
    EPI_LIST_MESHES,
    EPI_LIST_MATERIALS,
    EPI_LIST_TEXTURES,
    EPI_LIST_IMAGES,
    EPI_LIST_SAMPLERS,
    EPI_LIST_CAMERAS,
    EPI_LIST_SKINS,
    EPI_LIST_ANIMATIONS,
    EPI_LIST_ACCESSORS,
    EPI_LIST_VIEWS,
    EPI_LIST_BUFFERS,
    EPI_LIST_REQUIRED, // the names of extensions
    EPI_LIST_LIGHTS,
    EPI_LIST_SHAPES,
    EPI_LIST_PHYSICS_MATERIALS,
    EPI_LIST_FILTERS,
    EPI_LIST_JOINTS,
    EPI_LIST_OMI_SHAPES,
    EPI_LIST_OMI_MATERIALS,
    EPI_LIST_OMI_FILTERS,
    EPI_LIST_OMI_JOINTS,
    EPI_LIST_COUNT
} epi_list;

// For reading only. An item is NULL if it was deleted or the index is past the count.
uint32_t epi_document_count(const epi_document *document, epi_list list);
const json_t *epi_document_item(const epi_document *document, epi_list list, uint32_t index);

// The default scene, or EPI_NONE if there are none and every root is in the level.
uint32_t epi_document_scene(const epi_document *document);

uint32_t epi_document_parent(const epi_document *document, uint32_t node);
const char *epi_document_node_name(const epi_document *document, uint32_t node);

// New arrays of uint32_t. The children of EPI_NONE are the scene's roots. A subtree is depth first,
// from the node itself; that of EPI_NONE is the whole scene.
GArray *epi_document_children(const epi_document *document, uint32_t node);
GArray *epi_document_subtree(const epi_document *document, uint32_t node);

epi_transform epi_document_local(const epi_document *document, uint32_t node);

// The identity for EPI_NONE.
epi_transform epi_document_world(const epi_document *document, uint32_t node);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_document, epi_document_unref)

#endif
