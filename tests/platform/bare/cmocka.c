// Runs tests one after another, until one fails.
#include "cmocka.h"

#include <stdlib.h>

static size_t skipped;

int bare_run_tests(const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        puts(tests[i].name);
        fflush(stdout);
        tests[i].run(NULL);
    }
    printf("%zu passed, 0 failed, %zu skipped\n", count - skipped, skipped);
    return 0;
}

void bare_check(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        printf("%s:%d: %s\n", file, line, text);
        exit(1);
    }
}

void bare_check_range(uint64_t value, uint64_t low, uint64_t high, const char *text, const char *file, int line)
{
    if (value < low || value > high) {
        printf("%s:%d: %s is %lld, not from %lld to %lld\n", file, line, text, (long long)value, (long long)low,
               (long long)high);
        exit(1);
    }
}

void bare_skip(void)
{
    skipped++;
}
