// Reads the buffers and images that a document's URIs name, and nothing that it should not.
#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct source {
    epi_document *document;
    char *folder;      // with links resolved; NULL if there is none
    size_t allowance;  // bytes left of the limit
    GHashTable *files; // real path to GBytes
} source;

static GBytes *read_open_file(int file, size_t limit, char **why)
{
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        *why = g_strdup("it is not a regular file");
        return NULL;
    }
    if ((uint64_t)status.st_size > limit) {
        *why = g_strdup_printf("at %" G_GUINT64_FORMAT " bytes, it takes the level over the limit of %zu MiB",
                               (uint64_t)status.st_size, EPI_MAX_FILE_BYTES / EPI_MEBIBYTE);
        return NULL;
    }
    size_t size = (size_t)status.st_size, done = 0;
    g_autofree uint8_t *data = g_try_malloc(size + 1);
    for (ssize_t count = 1; count != 0 && done < size;) {
        count = data ? read(file, data + done, size - done) : -1;
        if (count < 0 && (!data || errno != EINTR)) {
            *why = g_strdup(g_strerror(data ? errno : ENOMEM));
            return NULL;
        }
        done += (size_t)MAX(count, 0);
    }
    return g_bytes_new_take(g_steal_pointer(&data), done);
}

// g_file_get_contents would wait on a pipe for ever, and has no limit.
GBytes *epi_read_regular_file(const char *path, size_t limit, char **why)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        *why = g_strdup("it is not a regular file");
        return NULL;
    }
    int file = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (file < 0) {
        *why = g_strdup(g_strerror(errno));
        return NULL;
    }
    GBytes *bytes = read_open_file(file, limit, why);
    close(file);
    return bytes;
}

static GBytes *read_data_uri(const char *uri, char **why)
{
    const char *comma = strchr(uri, ',');
    GBytes *bytes = NULL;
    if (comma && comma - uri >= 7 && g_ascii_strncasecmp(comma - 7, ";base64", 7) == 0) {
        size_t length = strlen(comma + 1);
        uint8_t *data = g_try_malloc(length / 4 * 3 + 6);
        int state = 0;
        unsigned saved = 0;
        if (data) {
            size_t size = g_base64_decode_step(comma + 1, length, data, &state, &saved);
            if (state > 0) // the padding was left off
                size += g_base64_decode_step("===", (size_t)(4 - state), data + size, &state, &saved);
            bytes = g_bytes_new_take(data, size);
        }
    } else if (comma) {
        bytes = g_uri_unescape_bytes(comma + 1, -1, NULL, NULL);
    }
    if (!bytes)
        *why = g_strdup("it is not a data URI that can be decoded");
    return bytes;
}

static bool is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (length == 1 || path[length] == '/' || path[length] == '\0');
}

// The real path of a file that the level may read.
static char *resolve(const source *from, const char *name, char **why)
{
    g_autofree char *path = g_canonicalize_filename(name, from->folder);
    bool anywhere = from->document->options.allow_outside;
    if (anywhere || is_within(path, from->folder)) {
        g_autofree char *real = realpath(path, NULL);
        if (!real) {
            *why = g_strdup(g_strerror(errno));
            return NULL;
        }
        if (anywhere || is_within(real, from->folder))
            return g_steal_pointer(&real);
    }
    *why = g_strdup("it is outside the level's folder; move it there, or pass --allow-outside");
    return NULL;
}

static GBytes *read_named_file(source *from, const char *name, char **why)
{
    g_autofree char *path = resolve(from, name, why);
    if (!path)
        return NULL;
    GBytes *bytes = g_hash_table_lookup(from->files, path);
    if (!bytes) {
        bytes = epi_read_regular_file(path, from->allowance, why);
        if (!bytes)
            return NULL;
        from->allowance -= g_bytes_get_size(bytes);
        g_ptr_array_add(from->document->files, g_strdup(path));
        g_hash_table_insert(from->files, g_steal_pointer(&path), bytes);
    }
    return g_bytes_ref(bytes);
}

static GBytes *read_uri(source *from, const char *uri, char **why)
{
    if (!uri) {
        *why = g_strdup("it is not text");
        return NULL;
    }
    const char *scheme = g_uri_peek_scheme(uri);
    if (g_strcmp0(scheme, "data") == 0)
        return read_data_uri(uri, why);
    if (scheme || g_str_has_prefix(uri, "//") || !from->folder) {
        *why = g_strdup(from->folder ? "a level never reads a URL; put the file beside it, and name it relatively"
                                     : "a level in memory has no folder; embed the data, or give it one");
        return NULL;
    }
    // Exporters on Windows write backslashes, and some leave a percent sign in a name as it is.
    g_autofree char *literal = g_strdelimit(g_strdup(uri), "\\", '/');
    g_autofree char *decoded = g_uri_unescape_string(literal, NULL);
    GBytes *bytes = read_named_file(from, decoded ? decoded : literal, why);
    g_autofree char *ignored = NULL;
    return bytes || !decoded ? bytes : read_named_file(from, literal, &ignored);
}

static bool read_buffer(const epi_reader *buffer, source *from, GBytes *binary)
{
    size_t length = epi_field_whole(buffer, buffer->item, "byteLength", EPI_NONE);
    const json_t *uri = json_object_get(buffer->item, "uri");
    if (json_is_true(json_object_get(epi_json_extension(buffer->item, EPI_MESHOPT), "fallback")))
        return epi_reader_ok(buffer);
    g_autofree char *why = NULL;
    g_autoptr(GBytes) bytes = NULL;
    if (uri)
        bytes = read_uri(from, json_string_value(uri), &why);
    else if (binary && buffer->index == 0)
        bytes = g_bytes_ref(binary);
    else
        return epi_reader_ok(buffer); // a view that needs it is refused
    if (!bytes)
        return EPI_REFUSE(buffer, "cannot read %s: %s", epi_excerpt_of(uri).text, why);
    if (g_bytes_get_size(bytes) < length)
        return EPI_REFUSE(buffer, "byteLength is %zu, but %s is truncated at %zu bytes", length,
                          uri ? epi_excerpt_of(uri).text : "the binary chunk", g_bytes_get_size(bytes));
    epi_document_slot(buffer->document, EPI_LIST_BUFFERS, buffer->index)->bytes =
        g_bytes_new_from_bytes(bytes, 0, length);
    json_object_del((json_t *)buffer->item, "uri");
    return epi_reader_ok(buffer);
}

static void read_image(const epi_reader *image, source *from)
{
    const json_t *uri = json_object_get(image->item, "uri");
    if (!uri)
        return;
    g_autofree char *why = NULL;
    GBytes *bytes = read_uri(from, json_string_value(uri), &why);
    if (!bytes)
        epi_reader_warn(image, NULL, "cannot read %s, so what uses it is drawn plain: %s", epi_excerpt_of(uri).text,
                        why);
    epi_document_slot(image->document, EPI_LIST_IMAGES, image->index)->bytes = bytes;
}

bool epi_read_resources(const epi_reader *reader, const char *folder, size_t level_size, GBytes *binary)
{
    g_autofree char *real_folder = folder ? realpath(folder, NULL) : NULL;
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    source from = {reader->document, real_folder, EPI_MAX_FILE_BYTES - level_size, files};
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_BUFFERS); i++) {
        epi_reader buffer = epi_reader_at(reader, EPI_LIST_BUFFERS, i);
        if (!read_buffer(&buffer, &from, binary))
            return false;
    }
    for (uint32_t i = 0; i < epi_document_count(reader->document, EPI_LIST_IMAGES); i++) {
        epi_reader image = epi_reader_at(reader, EPI_LIST_IMAGES, i);
        read_image(&image, &from);
    }
    return true;
}
