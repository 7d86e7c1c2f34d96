// What the program prints: results on standard output, and messages on standard error.
#include "output.h"

#include "gltf/message.h"

#include <epiphyte/epiphyte.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

G_GNUC_PRINTF(3, 0) static void write_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *line = epi_printable(text);
    fprintf(stream, "%s%s\n", prefix, line);
}

#define WRITE_LINE(stream, prefix, format)             \
    do {                                               \
        va_list arguments;                             \
        va_start(arguments, format);                   \
        write_line(stream, prefix, format, arguments); \
        va_end(arguments);                             \
    } while (0)

void print_line(const char *format, ...)
{
    WRITE_LINE(stdout, "", format);
}

void print_version(void)
{
    print_line("epiphyte %s", EPI_VERSION);
}

int print_json(json_t *object)
{
    if (!object)
        return failure("out of memory");
    int result = json_dumpf(object, stdout, JSON_ENSURE_ASCII);
    json_decref(object);
    putchar('\n');
    return result == 0 || ferror(stdout) ? EXIT_DONE : failure("out of memory");
}

void print_note(const char *format, ...)
{
    WRITE_LINE(stderr, "", format);
}

void print_warning(const char *format, ...)
{
    WRITE_LINE(stderr, "epiphyte: warning: ", format);
}

void print_progress(const char *job, double fraction)
{
    static gint64 due;
    static bool shown;
    gint64 now = g_get_monotonic_time();
    bool terminal = isatty(STDERR_FILENO), done = fraction >= 1;
    if (due == 0)
        due = now + G_USEC_PER_SEC;
    if (done ? shown : now >= due) {
        fprintf(stderr, "%s: %.0f%%%c", job, 100 * fraction, terminal && !done ? '\r' : '\n');
        due = now + G_USEC_PER_SEC / (terminal ? 10 : 1);
        shown = true;
    }
    if (done) {
        due = 0;
        shown = false;
    }
}

int failure(const char *format, ...)
{
    WRITE_LINE(stderr, "epiphyte: ", format);
    return EXIT_FAILED;
}

int wrong_usage(const char *format, ...)
{
    WRITE_LINE(stderr, "epiphyte: ", format);
    print_note("Try `%s --help`.", g_get_prgname());
    return EXIT_USAGE;
}

int finish_output(int status)
{
    bool failed_earlier = ferror(stdout);
    if (fflush(stdout) != 0)
        return failure("cannot write to standard output: %s", g_strerror(errno));
    return failed_earlier ? failure("cannot write to standard output") : status;
}
