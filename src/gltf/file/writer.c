// Writes a document as the bytes of one .glb or .gltf file. Every step works on a copy.
#include "gltf/file/writer.h"

#include "gltf/accessor.h"
#include "gltf/decode/assets.h"
#include "gltf/file/container.h"
#include "gltf/limit.h"
#include "gltf/references.h"

#include <stdlib.h>

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

// An image that could not be read keeps its URI.
static void embed_images(epi_document *copy)
{
    for (uint32_t i = 0; i < epi_document_count(copy, EPI_LIST_IMAGES); i++) {
        GBytes *bytes = epi_document_slot(copy, EPI_LIST_IMAGES, i)->bytes;
        json_t *image = (json_t *)epi_document_item(copy, EPI_LIST_IMAGES, i);
        if (!bytes || g_bytes_get_size(bytes) == 0)
            continue;
        const char *type = epi_image_mime_type(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        if (type || !json_object_get(image, "mimeType"))
            json_object_set_new(image, "mimeType", json_string(type ? type : "application/octet-stream"));
        json_object_del(image, "uri");
        json_object_set_new(image, "bufferView", json_integer(epi_document_add_view(copy, g_bytes_ref(bytes), 0)));
    }
}

// --- Leaving out what is unused ---

static void number_survivors(epi_document *copy, epi_numbering *numbering)
{
    // A skin cannot do without one of its joints.
    for (uint32_t i = 0; i < numbering->count[EPI_LIST_SKINS]; i++) {
        json_auto_t *skin = json_deep_copy(epi_document_item(copy, EPI_LIST_SKINS, i));
        if (!epi_renumber(skin, EPI_LIST_SKINS, numbering))
            numbering->of[EPI_LIST_SKINS][i] = EPI_NONE;
    }
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++) {
        // An unknown extension may hold the index of anything that the file had, so those keep their places.
        // A lost skin can leave nothing in its place, since none is valid without joints.
        uint32_t fixed = copy->has_unknown_extension && list != EPI_LIST_SKINS ? copy->pinned[list]->len : 0;
        uint32_t next = fixed;
        for (uint32_t i = 0; i < numbering->count[list]; i++)
            if (numbering->of[list][i] != EPI_NONE)
                numbering->of[list][i] = i < fixed ? i : next++;
    }
}

static json_t *renumbered(const epi_document *copy, epi_list list, const epi_numbering *numbering)
{
    json_t *items = json_array();
    for (uint32_t i = 0; i < numbering->count[list]; i++) {
        uint32_t number = numbering->of[list][i];
        json_t *item = (json_t *)epi_document_item(copy, list, i);
        if (number == EPI_NONE && list == EPI_LIST_NODES && copy->has_unknown_extension && i < copy->pinned[list]->len)
            json_array_append_new(items, json_object());
        if (number == EPI_NONE)
            continue;
        epi_renumber(item, list, numbering);
        if (list == EPI_LIST_ANIMATIONS && json_array_size(json_object_get(item, "channels")) == 0)
            continue;
        epi_json_drop_empty(item, list == EPI_LIST_SCENES ? "nodes" : "children");
        json_array_append(items, item);
    }
    return items;
}

// --- Binary data ---

typedef struct chunk {
    const uint8_t *data;
    size_t offset, size;
} chunk;

typedef struct layout {
    GArray *chunks;
    size_t size;
    size_t decompressed_size; // of the buffer, with no data, that compressed views stand in
} layout;

static void set_range(json_t *range, int buffer, size_t offset)
{
    json_object_set_new(range, "buffer", json_integer(buffer));
    json_object_set_new(range, "byteOffset", json_integer((json_int_t)offset));
}

static bool lay_out(const epi_reader *reader, const epi_numbering *numbering, layout *binary)
{
    for (uint32_t i = 0; i < numbering->count[EPI_LIST_VIEWS]; i++) {
        epi_reader view = epi_reader_at(reader, EPI_LIST_VIEWS, i);
        json_t *item = (json_t *)view.item, *compression = epi_json_extension(item, EPI_MESHOPT);
        chunk next = {.offset = binary->size};
        if (numbering->of[EPI_LIST_VIEWS][i] == EPI_NONE)
            continue;
        if (!epi_view_range(&view, compression ? compression : item, &next.data, &next.size))
            return false;
        g_array_append_val(binary->chunks, next);
        binary->size += padded(next.size);
        set_range(compression ? compression : item, 0, next.offset);
        if (compression) {
            set_range(item, 1, binary->decompressed_size);
            binary->decompressed_size += padded(epi_field_whole(&view, item, "byteLength", 0));
        }
    }
    return true;
}

static void fill(const layout *binary, uint8_t *data)
{
    for (unsigned i = 0; i < binary->chunks->len; i++) {
        const chunk *next = &g_array_index(binary->chunks, chunk, i);
        memcpy(data + next->offset, next->data, next->size);
    }
}

static json_t *describe_buffers(const epi_document *copy, const layout *binary)
{
    json_t *buffers = json_array();
    if (binary->size == 0)
        return buffers;
    const json_t *first = epi_document_item(copy, EPI_LIST_BUFFERS, 0);
    json_t *buffer = first ? json_deep_copy(first) : json_object();
    epi_json_drop_extension(buffer, EPI_MESHOPT);
    json_object_del(buffer, "uri");
    json_object_set_new(buffer, "byteLength", json_integer((json_int_t)binary->size));
    json_array_append_new(buffers, buffer);
    if (binary->decompressed_size)
        json_array_append_new(buffers, json_pack("{sIs{s{sb}}}", "byteLength", (json_int_t)binary->decompressed_size,
                                                 "extensions", EPI_MESHOPT, "fallback", true));
    return buffers;
}

// --- The tree ---

typedef struct survey {
    json_t *extensions; // as the keys of an object
    int digits;         // enough for every number so far
} survey;

// Recurses as deep as the JSON, which its parser limits.
static void look_through(json_t *value, bool in_extras, survey *found)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (json_is_real(value) && found->digits == 15 &&
        g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.15g", json_real_value(value)), NULL) !=
            json_real_value(value))
        found->digits = 17;
    for (size_t i = 0; i < json_array_size(value); i++)
        look_through(json_array_get(value, i), in_extras, found);
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        if (!in_extras && strcmp(key, "extensions") == 0)
            json_object_update_missing(found->extensions, member);
        look_through(member, in_extras || strcmp(key, "extras") == 0, found);
    }
}

// Adds the names that are listed and still needed. Some extensions leave no trace but their name.
static void keep_declared(json_t *names, const json_t *listed, const json_t *present)
{
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *name = json_string_value(json_array_get(listed, i));
        if (name && (json_object_get(present, name) || !epi_is_known_extension(name) ||
                     strcmp(name, "KHR_mesh_quantization") == 0 || strcmp(name, "GODOT_single_root") == 0))
            json_object_set_new(names, name, json_true());
    }
}

static void declare(json_t *root, const char *key, json_t *names)
{
    json_t *listed = json_array();
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        json_array_append_new(listed, json_string(json_object_iter_key(at)));
    json_object_set_new(root, key, listed);
    epi_json_drop_empty(root, key);
}

static void declare_extensions(json_t *root, json_t *present)
{
    json_auto_t *used = json_object();
    json_auto_t *required = json_object();
    keep_declared(used, json_object_get(root, "extensionsUsed"), present);
    keep_declared(required, json_object_get(root, "extensionsRequired"), present);
    if (json_object_get(present, EPI_MESHOPT))
        json_object_set_new(required, EPI_MESHOPT, json_true());
    json_object_update(used, present);
    json_object_update(used, required);

    // Godot takes this as a promise that the scene is node 0 and nothing else.
    const json_t *roots = json_object_get(json_array_get(json_object_get(root, "scenes"), 0), "nodes");
    if (json_array_size(roots) != 1 || epi_json_whole(json_array_get(roots, 0)) != 0) {
        json_object_del(used, "GODOT_single_root");
        json_object_del(required, "GODOT_single_root");
    }
    declare(root, "extensionsUsed", used);
    declare(root, "extensionsRequired", required);
}

static void set_list(json_t *root, epi_list list, json_t *items)
{
    const epi_list_info *info = &epi_lists[list];
    json_t *holder = info->extension ? epi_json_extension(root, info->extension) : root;
    json_object_set_new(holder, info->key, items);
    epi_json_drop_empty(holder, info->key);
    if (info->extension && holder && json_object_size(holder) == 0)
        epi_json_drop_extension(root, info->extension);
}

// Afterwards only the copy's root makes sense, and its buffers, which the layout points into.
static bool compose(const epi_reader *reader, epi_fix_ups *fix_up, layout *binary, int *digits)
{
    epi_document *copy = reader->document;
    epi_pin_unused(copy);
    if (!epi_write_instances(reader) || !epi_fix_up_export(reader))
        return false;
    fix_up(reader);
    if (!epi_reader_ok(reader))
        return false;
    embed_images(copy);
    epi_attach_lists(copy);
    g_auto(epi_numbering) numbering = epi_numbering_new(copy);
    epi_mark_saved(copy, &numbering);
    number_survivors(copy, &numbering);
    if (!lay_out(reader, &numbering, binary))
        return false;
    for (epi_list list = 0; list < EPI_LIST_COUNT; list++)
        if (list != EPI_LIST_VIEWS && list != EPI_LIST_BUFFERS)
            set_list(copy->root, list, renumbered(copy, list, &numbering));
    json_t *views = json_array();
    for (uint32_t i = 0; i < numbering.count[EPI_LIST_VIEWS]; i++)
        if (numbering.of[EPI_LIST_VIEWS][i] != EPI_NONE)
            json_array_append(views, json_array_get(copy->lists[EPI_LIST_VIEWS], i));
    set_list(copy->root, EPI_LIST_VIEWS, views);
    set_list(copy->root, EPI_LIST_BUFFERS, describe_buffers(copy, binary));

    json_auto_t *present = json_object();
    survey found = {present, 15};
    look_through(copy->root, false, &found);
    declare_extensions(copy->root, present);
    *digits = found.digits;
    return true;
}

// --- The file ---

static uint8_t *put_words(uint8_t *at, size_t first, size_t second)
{
    const uint32_t words[2] = {GUINT32_TO_LE((uint32_t)first), GUINT32_TO_LE((uint32_t)second)};
    memcpy(at, words, sizeof words);
    return at + sizeof words;
}

static GBytes *encode_glb(const json_t *root, const layout *binary, size_t flags)
{
    g_autofree char *text = json_dumps(root, flags | JSON_COMPACT);
    size_t length = text ? strlen(text) : 0;
    size_t size = EPI_GLB_HEADER + EPI_GLB_CHUNK_HEADER + padded(length) +
                  (binary->size ? EPI_GLB_CHUNK_HEADER + binary->size : 0);
    uint8_t *file = text ? g_try_malloc0(size) : NULL;
    if (!file)
        return NULL;
    put_words(file, EPI_GLB_MAGIC, 2);
    put_words(file + 4, 2, size);
    uint8_t *at = put_words(file + EPI_GLB_HEADER, padded(length), EPI_GLB_JSON);
    memset(at, ' ', padded(length));
    memcpy(at, text, length); // NOLINT(bugprone-not-null-terminated-result): a chunk has a length, not an end
    if (binary->size)
        fill(binary, put_words(at + padded(length), binary->size, EPI_GLB_BINARY));
    return g_bytes_new_take(file, size);
}

static GBytes *encode_gltf(json_t *root, const layout *binary, size_t flags)
{
    if (binary->size) {
        static const char prefix[] = "data:application/octet-stream;base64,";
        g_autofree uint8_t *data = g_try_malloc0(binary->size);
        g_autofree char *uri = g_try_malloc(sizeof prefix + binary->size / 3 * 4 + 8);
        if (!data || !uri)
            return NULL;
        fill(binary, data);
        int state = 0, saved = 0;
        size_t length = g_strlcpy(uri, prefix, sizeof prefix);
        length += g_base64_encode_step(data, binary->size, FALSE, uri + length, &state, &saved);
        length += g_base64_encode_close(FALSE, uri + length, &state, &saved);
        json_t *buffer = json_array_get(json_object_get(root, "buffers"), 0);
        if (json_object_set_new(buffer, "uri", json_stringn_nocheck(uri, length)) != 0)
            return NULL;
    }
    char *text = json_dumps(root, flags | JSON_INDENT(1));
    if (!text)
        return NULL;
    size_t length = strlen(text);
    text[length] = '\n';
    return g_bytes_new_take(text, length + 1);
}

// What writing needs besides the JSON: a copy of the instances, and their accessors.
static size_t working_bytes(const epi_document *document)
{
    size_t bytes = 0;
    for (uint32_t node = 0, count = 0; node < epi_document_count(document, EPI_LIST_NODES); node++) {
        epi_document_instances(document, node, &count);
        bytes += 128 + sizeof(epi_instance[3]) * count;
    }
    return bytes;
}

static GBytes *encode(const epi_document *document, bool binary, epi_fix_ups *fix_up, epi_error *error)
{
    g_autoptr(epi_document) copy = epi_has_memory(working_bytes(document)) ? epi_document_copy(document) : NULL;
    if (!copy) {
        epi_set_error(error, "%s: there is not enough memory to write it", document->name);
        return NULL;
    }
    epi_outcome outcome = {.error = error};
    epi_reader reader = epi_reader_of(copy, &outcome);
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(chunk));
    layout data = {.chunks = chunks};
    int digits = 0;
    if (!compose(&reader, fix_up, &data, &digits))
        return NULL;
    size_t flags = (size_t)JSON_REAL_PRECISION(digits);
    g_autoptr(GBytes) bytes = NULL;
    if (data.size <= EPI_MAX_FILE_BYTES)
        bytes = binary ? encode_glb(copy->root, &data, flags) : encode_gltf(copy->root, &data, flags);
    if (data.size > EPI_MAX_FILE_BYTES || (bytes && g_bytes_get_size(bytes) > EPI_MAX_FILE_BYTES))
        epi_reader_fail(&reader, "as a file it would be over the limit of %zu MiB", EPI_MAX_FILE_BYTES / EPI_MEBIBYTE);
    else if (!bytes)
        epi_reader_fail(&reader, "there is not enough memory to write it");
    return outcome.failed ? NULL : g_steal_pointer(&bytes);
}

// The reader is the one judge of the limits, so it is shown the bytes.
GBytes *epi_document_write_bytes(const epi_document *document, bool binary, epi_fix_ups *fix_up, epi_error *error)
{
    g_autoptr(GBytes) bytes = encode(document, binary, fix_up, error);
    if (!bytes)
        return NULL;
    g_autofree char *name = g_strconcat(document->name, ": not saved, since it could not be loaded again", NULL);
    epi_level_desc options = document->options;
    options.name = name;
    g_autoptr(epi_document) again = epi_document_parse(bytes, &options, error);
    return again ? g_steal_pointer(&bytes) : NULL;
}
