// The table, the JSON object, and the checks that stop a wrong answer from being timed.
#include "bench.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *figures; // NULL when printing a table

void expect(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "epiphyte-bench: %s\n", what);
        exit(1);
    }
}

void expect_ok(epi_status status)
{
    expect(status == EPI_OK, epi_status_text(status));
}

epi_stats stats_of(const epi_world *world)
{
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    return stats;
}

void start_report(bool as_json)
{
    figures = as_json ? json_object() : NULL;
}

void report_heading(const char *heading)
{
    fprintf(figures ? stderr : stdout, figures ? "%s\n" : "\n%s\n", heading);
}

const char *join_key(char key[static 64], const char *name, const char *suffix)
{
    g_snprintf(key, 64, "%s_%s", name, suffix);
    return key;
}

void report(const char *key, double value, const char *format, ...)
{
    if (figures) {
        json_object_set_new(figures, key, json_real(value));
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf("  %-36s %9.2f  %s\n", key, value, text);
    fflush(stdout);
}

static void add_time(const char *key, const char *whose, double seconds)
{
    g_autofree char *name = g_strdup_printf("%s_%s_ms", key, whose);
    if (figures)
        json_object_set_new(figures, name, json_real(seconds * 1e3));
}

void report_ratio(const char *key, double ours, double rival, const char *work, const char *rival_name)
{
    report(key, rival / ours, "%s: %.3f ms; %s: %.3f ms", work, ours * 1e3, rival_name, rival * 1e3);
    add_time(key, "ours", ours);
    add_time(key, "rival", rival);
}

void report_growth(const char *key, double small, double large, const char *work)
{
    report(key, large / small, "%s: %.3f ms; ten times that: %.3f ms", work, small * 1e3, large * 1e3);
    add_time(key, "small", small);
    add_time(key, "large", large);
}

void end_report(void)
{
    if (figures) {
        json_dumpf(figures, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(5));
        putchar('\n');
        json_decref(figures);
    }
    expect(fflush(stdout) == 0, "cannot write the results");
}
