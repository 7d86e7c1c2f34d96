// Errors for people, with text from a file made safe to print.
#ifndef EPI_GLTF_MESSAGE_H
#define EPI_GLTF_MESSAGE_H

#include <epiphyte/error.h>
#include <glib.h>
#include <stdbool.h>

// A copy that is valid UTF-8 on one line, with control characters spelled as \u001b. Free with g_free.
char *epi_printable(const char *text);

// Fills the error, which may be NULL, with the printable form of the message.
void epi_set_error(epi_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The same as an expression that is false.
#define EPI_FAIL(...) (epi_set_error(__VA_ARGS__), false)

#endif
