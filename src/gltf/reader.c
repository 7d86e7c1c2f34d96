// Checked reading of a document's JSON, with messages that name the place.
#include "gltf/reader.h"

#include "gltf/document_data.h"
#include "gltf/limit.h"

#include <math.h>

static void clear_warning(void *warning)
{
    g_free((char *)((epi_level_warning *)warning)->message);
}

void epi_warnings_init(epi_warnings *warnings)
{
    warnings->list = g_array_new(FALSE, FALSE, sizeof(epi_level_warning));
    g_array_set_clear_func(warnings->list, clear_warning);
    warnings->topics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void epi_warnings_clear(epi_warnings *warnings)
{
    g_array_unref(warnings->list);
    g_hash_table_unref(warnings->topics);
}

static void add_warning(epi_warnings *warnings, const char *message, uint32_t node)
{
    if (warnings->list->len > EPI_MAX_WARNINGS)
        return;
    epi_level_warning warning = {NULL, node};
    if (warnings->list->len == EPI_MAX_WARNINGS)
        warning = (epi_level_warning){g_strdup("there are more warnings; mend these to see them"), EPI_NONE};
    else
        warning.message = epi_printable(message);
    g_array_append_val(warnings->list, warning);
}

epi_reader epi_reader_of(epi_document *document, epi_outcome *outcome)
{
    return (epi_reader){document, outcome, &document->warnings, EPI_LIST_COUNT, 0, document->root};
}

epi_reader epi_reader_at(const epi_reader *reader, epi_list list, uint32_t index)
{
    epi_reader result = *reader;
    result.list = list;
    result.index = index;
    result.item = epi_document_item(reader->document, list, index);
    return result;
}

epi_excerpt epi_excerpt_of(const json_t *value)
{
    epi_excerpt excerpt = {"missing"};
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    if (text && g_strlcpy(excerpt.text, text, sizeof excerpt.text) >= sizeof excerpt.text)
        g_strlcpy(g_utf8_find_prev_char(excerpt.text, excerpt.text + sizeof excerpt.text - 4), "...", 4);
    free(text);
    return excerpt;
}

static G_GNUC_PRINTF(2, 0) char *describe(const epi_reader *reader, const char *format, va_list arguments)
{
    GString *text = g_string_new(reader->document->name);
    if (reader->list != EPI_LIST_COUNT) {
        g_string_append_printf(text, ": %s %u", epi_lists[reader->list].noun, reader->index);
        const json_t *name = json_object_get(reader->item, "name");
        if (json_string_length(name))
            g_string_append_printf(text, " %s", epi_excerpt_of(name).text);
    }
    g_string_append(text, ": ");
    g_string_append_vprintf(text, format, arguments);
    return g_string_free(text, FALSE);
}

void epi_reader_fail(const epi_reader *reader, const char *format, ...)
{
    if (reader->outcome->failed)
        return;
    reader->outcome->failed = true;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = describe(reader, format, arguments);
    va_end(arguments);
    epi_set_error(reader->outcome->error, "%s", message);
}

void epi_reader_warn(const epi_reader *reader, const char *topic, const char *format, ...)
{
    epi_warnings *warnings = reader->warnings;
    if (!warnings || warnings->list->len > EPI_MAX_WARNINGS ||
        (topic && !g_hash_table_add(warnings->topics, g_strdup(topic))))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = describe(reader, format, arguments);
    va_end(arguments);
    add_warning(warnings, message, reader->list == EPI_LIST_NODES ? reader->index : EPI_NONE);
}

static const json_t *field_of_type(const epi_reader *reader, const json_t *object, const char *key, json_type type)
{
    const json_t *value = json_object_get(object, key);
    if (!value || json_typeof(value) == type)
        return value;
    epi_reader_fail(reader, "%s is %s; it must be %s", key, epi_excerpt_of(value).text,
                    type == JSON_OBJECT ? "an object" : "an array");
    return NULL;
}

const json_t *epi_field_object(const epi_reader *reader, const json_t *object, const char *key)
{
    return field_of_type(reader, object, key, JSON_OBJECT);
}

const json_t *epi_field_array(const epi_reader *reader, const json_t *object, const char *key)
{
    return field_of_type(reader, object, key, JSON_ARRAY);
}

bool epi_field_boolean(const epi_reader *reader, const json_t *object, const char *key, bool fallback)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_boolean(value))
        return json_is_true(value);
    if (value)
        epi_reader_fail(reader, "%s is %s; use true or false", key, epi_excerpt_of(value).text);
    return fallback;
}

float epi_field_number(const epi_reader *reader, const json_t *object, const char *key, double min, double max,
                       float fallback)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (json_is_number(value) && number >= min && number <= max)
        return (float)number;
    if (value)
        epi_reader_fail(reader, "%s is %s; use a number from %g to %g", key, epi_excerpt_of(value).text, min, max);
    return fallback;
}

uint32_t epi_field_whole(const epi_reader *reader, const json_t *object, const char *key, uint32_t fallback)
{
    const json_t *value = json_object_get(object, key);
    uint32_t number = value ? epi_json_whole(value) : fallback;
    if (number != EPI_NONE)
        return number;
    epi_reader_fail(reader, "%s is %s; it must be a whole number from 0 to %u", key, epi_excerpt_of(value).text,
                    EPI_NONE - 1);
    return 0;
}

char *epi_list_choices(const char *const *choices)
{
    GString *text = g_string_new(choices[0]);
    for (size_t i = 1; choices[i]; i++)
        g_string_append_printf(text, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
    return g_string_free(text, FALSE);
}

uint32_t epi_field_choice(const epi_reader *reader, const json_t *object, const char *key, const char *const *choices,
                          uint32_t fallback)
{
    const json_t *value = json_object_get(object, key);
    if (!value && fallback != EPI_NONE)
        return fallback;
    for (uint32_t i = 0; choices[i]; i++)
        if (epi_json_is(value, choices[i]))
            return i;
    g_autofree char *right = epi_list_choices(choices);
    epi_reader_fail(reader, "%s is %s; use %s", key, epi_excerpt_of(value).text, right);
    return 0;
}

bool epi_field_doubles(const epi_reader *reader, const json_t *object, const char *key, double *values, size_t count)
{
    const json_t *array = json_object_get(object, key);
    if (!array)
        return false;
    bool right = json_array_size(array) == count;
    for (size_t i = 0; right && i < count; i++) {
        const json_t *value = json_array_get(array, i);
        right = json_is_number(value) && fabs(json_number_value(value)) <= EPI_MAX_NUMBER;
    }
    if (!right)
        return EPI_REFUSE(reader, "%s is %s; it must be %zu numbers, none beyond %g", key, epi_excerpt_of(array).text,
                          count, EPI_MAX_NUMBER);
    for (size_t i = 0; i < count; i++)
        values[i] = json_number_value(json_array_get(array, i));
    return true;
}

bool epi_field_floats(const epi_reader *reader, const json_t *object, const char *key, float *values, size_t count)
{
    double precise[4] = {0};
    if (count > G_N_ELEMENTS(precise) || !epi_field_doubles(reader, object, key, precise, count))
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)precise[i];
    return true;
}

double epi_normalize_rotation(float rotation[4])
{
    double square = 0;
    for (int i = 0; i < 4; i++)
        square += (double)rotation[i] * rotation[i];
    if (!(square > 1e-12 && isfinite(square)))
        return 0;
    double length = sqrt(square);
    for (int i = 0; i < 4 && fabs(length - 1) > 1e-6; i++)
        rotation[i] = (float)(rotation[i] / length);
    return length;
}

bool epi_field_rotation(const epi_reader *reader, const json_t *object, const char *key, float rotation[4])
{
    float given[4];
    if (!epi_field_floats(reader, object, key, given, 4))
        return false;
    double length = epi_normalize_rotation(given);
    if (length == 0)
        return EPI_REFUSE(reader, "%s is zero; no turn at all is [0, 0, 0, 1]", key);
    if (fabs(length - 1) > EPI_ROTATION_SLACK)
        epi_reader_warn(reader, "rotation", "%s has length %g, not 1; it is normalised, as are any others", key,
                        length);
    memcpy(rotation, given, sizeof given);
    return true;
}

bool epi_check_index(const epi_reader *reader, const json_t *value, const char *key, epi_list list)
{
    uint32_t count = epi_document_count(reader->document, list);
    if (epi_json_whole(value) < count)
        return true;
    if (count == 0)
        return EPI_REFUSE(reader, "%s is %s, but the file has no %s", key, epi_excerpt_of(value).text,
                          epi_lists[list].key);
    return EPI_REFUSE(reader, "%s is %s, but the file's %s are numbered 0 to %u", key, epi_excerpt_of(value).text,
                      epi_lists[list].key, count - 1);
}

uint32_t epi_field_needed_index(const epi_reader *reader, const json_t *object, const char *key, epi_list list)
{
    const json_t *value = json_object_get(object, key);
    return epi_check_index(reader, value, key, list) ? epi_json_whole(value) : EPI_NONE;
}

uint32_t epi_field_index(const epi_reader *reader, const json_t *object, const char *key, epi_list list)
{
    return json_object_get(object, key) ? epi_field_needed_index(reader, object, key, list) : EPI_NONE;
}
