// Takes a .glb or .gltf file apart into its JSON and its binary chunk.
#include "gltf/file/container.h"

#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <errno.h>

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_LE(word);
}

// Narrows `text` from the whole file to its JSON chunk.
static bool split_glb(GBytes *bytes, const char *name, const uint8_t **text, size_t *size, GBytes **binary,
                      epi_error *error)
{
    const uint8_t *file = *text;
    if (*size < EPI_GLB_HEADER + EPI_GLB_CHUNK_HEADER)
        return EPI_FAIL(error, "%s: the file is truncated within its header, at %zu bytes", name, *size);
    if (word_at(file + 4) != 2)
        return EPI_FAIL(error, "%s: it is a version %u .glb; export it as glTF 2.0", name, word_at(file + 4));
    size_t length = word_at(file + 8), at = EPI_GLB_HEADER;
    if (length > *size)
        return EPI_FAIL(error, "%s: the file is truncated: its header says %zu bytes, and it has %zu", name, length,
                        *size);
    if (word_at(file + at + 4) != EPI_GLB_JSON || length < at + EPI_GLB_CHUNK_HEADER)
        return EPI_FAIL(error, "%s: the file is damaged: its first chunk is not JSON", name);
    for (unsigned chunk = 0; at + EPI_GLB_CHUNK_HEADER <= length; chunk++) {
        size_t chunk_size = word_at(file + at), start = at + EPI_GLB_CHUNK_HEADER;
        if (chunk_size > length - start)
            return EPI_FAIL(error, "%s: the file is truncated: chunk %u says %zu bytes, and %zu are left", name, chunk,
                            chunk_size, length - start);
        if (chunk == 0) {
            *text = file + start;
            *size = chunk_size;
        } else if (word_at(file + at + 4) == EPI_GLB_BINARY) {
            *binary = g_bytes_new_from_bytes(bytes, start, chunk_size);
            break;
        }
        at = start + chunk_size;
    }
    return true;
}

// From a string's opening quote to its closing one, or past the end of the text.
static size_t skip_string(const uint8_t *text, size_t size, size_t at)
{
    for (at++; at < size && text[at] != '"'; at++)
        at += text[at] == '\\';
    return at;
}

// Counts before the tree is built, which would take many times the time and memory.
static bool check_counts(const uint8_t *text, size_t size, const char *name, epi_error *error)
{
    static const uint8_t weights[256] = {[','] = 1, [':'] = 2, ['['] = 2, ['{'] = 6}; // as jansson's memory goes
    size_t values = 0, nodes = 0, depth = 0;
    bool in_nodes = false;
    for (size_t i = 0; i < size && values <= EPI_MAX_JSON_VALUES; i++) {
        values += weights[text[i]];
        if (text[i] == '"') {
            if (depth == 1)
                in_nodes = size - i >= 7 && memcmp(text + i, "\"nodes\"", 7) == 0;
            i = skip_string(text, size, i);
        } else if (text[i] == '{' || text[i] == '[') {
            nodes += in_nodes && depth == 2;
            depth++;
        } else if (text[i] == '}' || text[i] == ']') {
            depth--;
        }
    }
    if (values > EPI_MAX_JSON_VALUES)
        return EPI_FAIL(error, "%s: its JSON is over the limit of %u values; store repeated decor as instances", name,
                        EPI_MAX_JSON_VALUES);
    return epi_check_node_count(nodes, name, error);
}

// jansson refuses an integer beyond 64 signed bits, such as an id in some extras. In a copy of the text, this makes
// each of those a real number, by putting "e2" for its last two digits, which a double could not hold anyway.
static char *round_large_integers(const uint8_t *text, size_t size)
{
    char *copy = g_try_malloc0(size + 1);
    if (!copy)
        return NULL;
    memcpy(copy, text, size);
    for (size_t i = 0; i < size; i++) {
        size_t length = strspn(copy + i, "+-.0123456789eE");
        if (copy[i] == '"')
            i = skip_string(text, size, i);
        if (length == 0)
            continue;
        char *end = NULL;
        errno = 0;
        g_ascii_strtoll(copy + i, &end, 10);
        if (errno == ERANGE && end == copy + i + length) {
            end[-2] = 'e';
            end[-1] = '2';
        }
        i += length - 1;
    }
    return copy;
}

static json_t *parse_json(const uint8_t *text, size_t size, const char *name, epi_error *error)
{
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    while (size > 0 && text[size - 1] == '\0') // some writers pad the chunk with zeros, not spaces
        size--;
    if (!check_counts(text, size, name, error))
        return NULL;
    json_error_t problem;
    json_t *root = json_loadb((const char *)text, size, JSON_ALLOW_NUL, &problem);
    if (!root && json_error_code(&problem) == json_error_numeric_overflow) {
        g_autofree char *rounded = round_large_integers(text, size);
        root = rounded ? json_loadb(rounded, size, JSON_ALLOW_NUL, &problem) : NULL;
    }
    if (!root && !problem.text[0])
        epi_set_error(error, "%s: there is not enough memory for its JSON", name);
    else if (!root)
        epi_set_error(error, "%s: line %d, column %d: %s: %s", name, problem.line, problem.column,
                      json_error_code(&problem) == json_error_premature_end_of_input ? "the file is truncated"
                                                                                     : "not valid glTF JSON",
                      problem.text);
    return root;
}

static bool check_version(const json_t *root, const char *name, epi_error *error)
{
    const json_t *version = json_object_get(json_object_get(root, "asset"), "version");
    if (!json_is_string(version))
        return EPI_FAIL(error, "%s: it has no asset.version, so it is not a glTF file", name);
    if (json_string_value(version)[0] != '2')
        return EPI_FAIL(error, "%s: asset.version is %s; export it as glTF 2.0", name, epi_excerpt_of(version).text);
    const json_t *least = json_object_get(json_object_get(root, "asset"), "minVersion");
    if (json_is_string(least) && g_ascii_strtod(json_string_value(least), NULL) > 2)
        return EPI_FAIL(error, "%s: asset.minVersion is %s, and only 2.0 is read; export it as glTF 2.0", name,
                        epi_excerpt_of(least).text);
    return true;
}

static bool find_json(GBytes *bytes, const char *name, const uint8_t **text, size_t *size, GBytes **binary,
                      epi_error *error)
{
    *text = g_bytes_get_data(bytes, size);
    if (*size == 0)
        return EPI_FAIL(error, "%s: the file is empty", name);
    if (*size > EPI_MAX_FILE_BYTES)
        return EPI_FAIL(error, "%s: it is over the limit of %zu MiB", name, EPI_MAX_FILE_BYTES / EPI_MEBIBYTE);
    if (*size >= 2 && (memcmp(*text, "\xff\xfe", 2) == 0 || memcmp(*text, "\xfe\xff", 2) == 0))
        return EPI_FAIL(error, "%s: it is UTF-16 text; save it as UTF-8", name);
    return *size < 4 || word_at(*text) != EPI_GLB_MAGIC || split_glb(bytes, name, text, size, binary, error);
}

json_t *epi_read_container(GBytes *bytes, const char *name, GBytes **binary, epi_error *error)
{
    const uint8_t *text = NULL;
    size_t size = 0;
    if (!find_json(bytes, name, &text, &size, binary, error))
        return NULL;
    json_auto_t *root = parse_json(text, size, name, error);
    return root && check_version(root, name, error) ? json_incref(root) : NULL;
}
