// Reporting a failure to the caller.
#include "gl/failure.h"

bool epi_gl_fail(epi_error *error, const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        g_vsnprintf(error->message, sizeof error->message, format, arguments);
        va_end(arguments);
    }
    return false;
}
