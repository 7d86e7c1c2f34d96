// cmocka with the headers that it needs first, and a comparison of doubles.
#ifndef EPI_TESTS_TEST_H
#define EPI_TESTS_TEST_H

#include <math.h>
#ifndef __wasm__ // which has none. Only the real cmocka needs it
#include <setjmp.h>
#endif
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

// Declares a test that has no fixture.
#define TEST(name) static void name(void **state __attribute__((unused)))

// Unlike cmocka's own assertions, this tells the static analyser that a failure ends the test.
#define require(condition)              \
    do {                                \
        if (!(condition)) {             \
            fail_msg("%s", #condition); \
            abort();                    \
        }                               \
    } while (0)

#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *text, const char *file,
                              int line)
{
    if (actual != expected && !(fabs(actual - expected) <= tolerance)) {
        print_error("%s is %.9g, not within %g of %.9g\n", text, actual, tolerance, expected);
        _fail(file, line);
    }
}

#endif
