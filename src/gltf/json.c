// Small conveniences for glTF's JSON, which check nothing.
#include "gltf/json.h"

#include <float.h>
#include <math.h>

json_t *epi_json_extension(const json_t *object, const char *name)
{
    json_t *extension = json_object_get(json_object_get(object, "extensions"), name);
    return json_is_object(extension) ? extension : NULL;
}

json_t *epi_json_open(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *epi_json_open_extension(json_t *object, const char *name)
{
    return epi_json_open(epi_json_open(object, "extensions"), name);
}

void epi_json_drop_extension(json_t *object, const char *name)
{
    if (json_object_del(json_object_get(object, "extensions"), name) == 0)
        epi_json_drop_empty(object, "extensions");
}

void epi_json_drop_empty(json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if ((json_is_array(value) || json_is_object(value)) && json_array_size(value) + json_object_size(value) == 0)
        json_object_del(object, key);
}

uint32_t epi_json_whole(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < EPI_NONE && number == floor(number) ? (uint32_t)number : EPI_NONE;
}

bool epi_json_is(const json_t *value, const char *text)
{
    return g_strcmp0(json_string_value(value), text) == 0;
}

json_t *epi_json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *epi_json_float(float value)
{
    value = isnan(value) ? 0 : CLAMP(value, -FLT_MAX, FLT_MAX);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    double number = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.7g", value), NULL);
    if ((float)number != value)
        number = g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.9g", value), NULL);
    return json_real(number);
}

json_t *epi_json_floats(const float *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, epi_json_float(values[i]));
    return array;
}
