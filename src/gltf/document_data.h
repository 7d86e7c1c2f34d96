// The inside of a document, for the files that make it up and the parts built on it.
#ifndef EPI_GLTF_DOCUMENT_DATA_H
#define EPI_GLTF_DOCUMENT_DATA_H

#include "gltf/change.h"
#include "gltf/instances.h"
#include "gltf/reader.h"

typedef struct epi_list_info {
    const char *key, *noun;
    const char *extension; // the root extension that holds it, or NULL
} epi_list_info;

extern const epi_list_info epi_lists[EPI_LIST_COUNT];

// Counted by GRcBox.
typedef struct epi_instance_set {
    epi_instance *items;
    uint32_t count, capacity;
    int64_t edits;   // done and not undone. At 0, the file's own accessors still hold it
    GArray *touched; // every index that was overwritten or cut off, in order, so that a stage can catch up
} epi_instance_set;

epi_instance_set *epi_instance_set_copy(const epi_instance_set *set);
void epi_instance_set_release(epi_instance_set *set);
void epi_instance_set_append(epi_instance_set *set, const epi_instance *instances, uint32_t count);

// What an item has besides its JSON.
typedef struct epi_slot {
    GBytes *bytes;               // of a buffer, of an image with a URI, or of a view once decompressed
    epi_instance_set *instances; // of a node
    uint32_t parent;             // of a node
} epi_slot;

#define EPI_EMPTY_SLOT ((epi_slot){.parent = EPI_NONE})

epi_slot epi_slot_copy(const epi_slot *slot);
void epi_slot_clear(void *slot);

typedef struct epi_assets epi_assets;

struct epi_document {
    char *name;
    epi_level_desc options; // without its strings
    json_t *root;
    json_t *lists[EPI_LIST_COUNT]; // an extension's list is in the root only if the file had it
    GArray *slots[EPI_LIST_COUNT];
    GPtrArray *files;
    epi_warnings warnings;
    bool has_unknown_extension;

    // What is saved even if nothing known refers to it. Worked out before the first edit.
    GByteArray *pinned[EPI_LIST_COUNT];
    epi_change *change; // being recorded

    GHashTable *interned;             // an item's text to its place
    uint32_t indexed[EPI_LIST_COUNT]; // how many of each list that table has seen
    epi_assets *assets;
    GHashTable *concealed; // a set of nodes, or NULL
    void *derived; // what a higher part made from the tree; any edit but of instances sets it to NULL. Not owned
};

static inline epi_slot *epi_document_slot(const epi_document *document, epi_list list, uint32_t index)
{
    return &g_array_index(document->slots[list], epi_slot, index);
}

// As epi_document_append, taking the slot's references too.
uint32_t epi_document_append_slot(epi_document *document, epi_list list, json_t *item, epi_slot slot);

// The same, but returns an equal item if there is one. Takes the reference to `bytes`, which may be NULL.
uint32_t epi_document_intern(epi_document *document, epi_list list, json_t *item, GBytes *bytes);

// Leaves a hole.
void epi_document_erase(epi_document *document, epi_list list, uint32_t index);

// Recorded edits of a set.
void epi_document_write_instance(epi_document *document, epi_instance_set *set, uint32_t index,
                                 const epi_instance *instance);
void epi_document_extend_set(epi_document *document, epi_instance_set *set, const epi_instance *instances,
                             uint32_t count);
void epi_document_shorten_set(epi_document *document, epi_instance_set *set, uint32_t count);

// A node that is listed nowhere, until it is hung.
uint32_t epi_document_add_loose_node(epi_document *document, const char *name);

// Lists a node that has no parent under one, or in the default scene.
void epi_document_hang(epi_document *document, uint32_t node, uint32_t parent);

// Takes a node out of its parent or the scenes. `replacement` takes its place, unless it is EPI_NONE.
void epi_document_unhang(epi_document *document, uint32_t node, uint32_t replacement);

// --- The steps of opening, in order ---

// Takes a .glb or .gltf apart. `binary` receives a .glb's own buffer, or NULL.
json_t *epi_read_container(GBytes *bytes, const char *name, GBytes **binary, epi_error *error);
bool epi_check_extensions(const epi_reader *reader);
bool epi_check_references(const epi_reader *reader);
bool epi_check_hierarchy(const epi_reader *reader);
bool epi_read_resources(const epi_reader *reader, const char *folder, size_t level_size, GBytes *binary);
bool epi_check_accessors(const epi_reader *reader);
bool epi_check_sizes(const epi_reader *reader);
bool epi_read_instances(const epi_reader *reader);
void epi_shed_instances(const epi_reader *reader);

bool epi_check_node_count(size_t count, const char *name, epi_error *error);

// A whole regular file of at most `limit` bytes. On failure, `why` receives a reason to free with g_free.
GBytes *epi_read_regular_file(const char *path, size_t limit, char **why);

epi_transform epi_read_node_transform(const epi_reader *node);
bool epi_is_known_extension(const char *name);

// --- Steps of writing, which work on a copy ---

bool epi_write_instances(const epi_reader *reader);

// Mends what is let through on reading, but that other programs misread or the Khronos validator refuses.
bool epi_fix_up_export(const epi_reader *reader);

// Puts the lists that extensions hold into the root.
void epi_attach_lists(epi_document *document);

#endif
