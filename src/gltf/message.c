// Errors for people, with text from a file made safe to print.
#include "gltf/message.h"

#include <string.h>

// Besides the controls, line separators and the marks that reorder text can make a message lie.
static bool needs_escape(gunichar letter)
{
    return g_unichar_iscntrl(letter) || (letter >= 0x2028 && letter <= 0x202e) ||
           (letter >= 0x2066 && letter <= 0x2069);
}

char *epi_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (needs_escape(letter))
            g_string_append_printf(result, "\\u%04x", letter);
        else
            g_string_append_unichar(result, letter);
    }
    return g_string_free(result, FALSE);
}

void epi_set_error(epi_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = epi_printable(raw);
    const char *end = NULL;
    g_utf8_validate(text, (gssize)MIN(strlen(text), sizeof error->message - 1), &end);
    g_strlcpy(error->message, text, (size_t)(end - text) + 1);
}
