// Reporting a failure to the caller.
#ifndef EPI_GL_FAILURE_H
#define EPI_GL_FAILURE_H

#include <epiphyte/error.h>

#include <glib.h>
#include <stdbool.h>

// Fills `error` unless it is NULL, and returns false.
bool epi_gl_fail(epi_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
