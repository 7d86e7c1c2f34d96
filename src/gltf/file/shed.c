// Lets go of the file's bytes for large sets of instances, which are decoded and can be written again from that. They
// would otherwise be held twice.
#include "gltf/accessor.h"
#include "gltf/references.h"

#define FEWEST_SHED 65536u
// So many that no undoing brings them to 0.
#define EDITS ((int64_t)1 << 40)

// Whether writing it again would give what the file has.
static bool is_decoded_whole(const epi_reader *node, json_t *attributes)
{
    static const char *const PLAIN[] = {"TRANSLATION", "ROTATION", "SCALE", "_PHASE", "_RANK", NULL};
    const char *name;
    json_t *index;
    json_object_foreach(attributes, name, index)
    {
        epi_accessor accessor;
        const bool is_own_tint = g_str_equal(name, "_COLOR_0") && epi_document_is_from(node->document, "Epiphyte");
        if (!epi_open_accessor(node, epi_json_whole(index), &accessor) ||
            !(is_own_tint || (g_strv_contains(PLAIN, name) && accessor.component == EPI_COMPONENT_FLOAT)))
            return false;
    }
    return true;
}

static bool detach_sets(const epi_reader *reader)
{
    bool any = false;
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_NODES); i++) {
        const epi_reader node = epi_reader_at(reader, EPI_LIST_NODES, i);
        epi_instance_set *set = epi_document_slot(reader->document, EPI_LIST_NODES, i)->instances;
        json_t *attributes = json_object_get(epi_json_extension(node.item, EPI_INSTANCING), "attributes");
        if (!set || set->count < FEWEST_SHED || !is_decoded_whole(&node, attributes))
            continue;
        epi_pin_unused(reader->document);
        json_object_clear(attributes);
        set->edits = EDITS;
        any = true;
    }
    return any;
}

// Packing would copy the bytes that views share, which a hostile file could make many.
static bool has_overlaps(const epi_document *document)
{
    double total = 0;
    for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_VIEWS); i++)
        total += json_number_value(json_object_get(epi_document_item(document, EPI_LIST_VIEWS, i), "byteLength"));
    return total > json_number_value(json_object_get(epi_document_item(document, EPI_LIST_BUFFERS, 0), "byteLength"));
}

// The views that are still needed are packed into a new buffer.
void epi_shed_instances(const epi_reader *reader)
{
    epi_document *document = reader->document;
    const uint32_t view_count = epi_document_count(document, EPI_LIST_VIEWS);
    const uint32_t buffer_count = epi_document_count(document, EPI_LIST_BUFFERS);
    for (uint32_t i = 0; i < view_count; i++)
        if (epi_json_extension(epi_document_item(document, EPI_LIST_VIEWS, i), EPI_MESHOPT))
            return;
    if (document->has_unknown_extension || buffer_count != 1 || has_overlaps(document) || !detach_sets(reader))
        return;
    g_auto(epi_numbering) used = epi_numbering_new(document);
    epi_mark_saved(document, &used);
    GByteArray *kept = g_byte_array_new();
    for (uint32_t i = 0; i < view_count; i++) {
        const epi_reader view = epi_reader_at(reader, EPI_LIST_VIEWS, i);
        const uint8_t *data;
        size_t size;
        if (used.of[EPI_LIST_VIEWS][i] == EPI_NONE || !epi_view_range(&view, view.item, &data, &size))
            continue;
        g_byte_array_append(kept, (const guint8[3]){0}, -kept->len % 4);
        json_object_set_new((json_t *)view.item, "byteOffset", json_integer(kept->len));
        g_byte_array_append(kept, data, (guint)size);
    }
    for (epi_list list = EPI_LIST_ACCESSORS; list <= EPI_LIST_VIEWS; list++)
        for (uint32_t i = 0; i < used.count[list]; i++)
            if (used.of[list][i] == EPI_NONE)
                epi_document_erase(document, list, i);
    json_object_set_new((json_t *)epi_document_item(document, EPI_LIST_BUFFERS, 0), "byteLength",
                        json_integer(kept->len));
    epi_slot *slot = epi_document_slot(document, EPI_LIST_BUFFERS, 0);
    g_bytes_unref(slot->bytes);
    slot->bytes = g_bytes_new_take(g_memdup2(kept->data, kept->len), kept->len);
    g_byte_array_unref(kept);
}
