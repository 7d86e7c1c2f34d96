// Finds the item of a list that equals a new one, so that materials, shapes and imports are stored once.
#include "gltf/document_data.h"

typedef struct entry {
    json_t *item; // stands only while this very object is at the index
    uint32_t index;
} entry;

static void free_entry(void *memory)
{
    json_decref(((entry *)memory)->item);
    g_free(memory);
}

static char *key_of(epi_list list, const json_t *item, GBytes *bytes)
{
    char *text = json_dumps(item, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    char *key = g_strdup_printf("%d %u %s", list, bytes ? g_bytes_hash(bytes) : 0, text);
    free(text);
    return key;
}

// A view's bytes are only a cache.
static GBytes *bytes_at(const epi_document *document, epi_list list, uint32_t index)
{
    return list == EPI_LIST_VIEWS ? NULL : epi_document_slot(document, list, index)->bytes;
}

static void index_new_items(epi_document *document, epi_list list)
{
    if (!document->interned)
        document->interned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry);
    for (uint32_t i = document->indexed[list]; i < epi_document_count(document, list); i++) {
        entry seen = {json_incref(json_array_get(document->lists[list], i)), i};
        g_hash_table_insert(document->interned, key_of(list, seen.item, bytes_at(document, list, i)),
                            g_memdup2(&seen, sizeof seen));
    }
    document->indexed[list] = epi_document_count(document, list);
}

uint32_t epi_document_intern(epi_document *document, epi_list list, json_t *item, GBytes *bytes)
{
    index_new_items(document, list);
    g_autofree char *key = key_of(list, item, bytes);
    const entry *found = g_hash_table_lookup(document->interned, key);
    if (found && epi_document_item(document, list, found->index) == found->item) {
        GBytes *held = bytes_at(document, list, found->index);
        if (held == bytes || (held && bytes && g_bytes_equal(held, bytes))) {
            json_decref(item);
            g_bytes_unref(bytes);
            return found->index;
        }
    }
    uint32_t index = epi_document_append_slot(document, list, item, (epi_slot){.bytes = bytes, .parent = EPI_NONE});
    index_new_items(document, list);
    return index;
}
