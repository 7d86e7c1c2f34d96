// The part of cmocka's interface that the core's tests use, for platforms that it is not packaged for.
#ifndef EPI_TESTS_BARE_CMOCKA_H
#define EPI_TESTS_BARE_CMOCKA_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
};

// A failure ends the program. A skip only returns from the function that it is in.
int bare_run_tests(const struct CMUnitTest *tests, size_t count);
void bare_check(bool holds, const char *text, const char *file, int line);
void bare_check_range(uint64_t value, uint64_t low, uint64_t high, const char *text, const char *file, int line);
void bare_skip(void);

#define cmocka_unit_test(test) ((struct CMUnitTest){#test, test})
#define cmocka_run_group_tests(tests, setup, teardown) bare_run_tests(tests, sizeof(tests) / sizeof *(tests))

#define print_message printf
#define print_error printf
#define _fail(file, line) bare_check(false, "failed", file, line) // NOLINT(bugprone-reserved-identifier): cmocka's name
#define fail_msg(...) (printf(__VA_ARGS__), puts(""), _fail(__FILE__, __LINE__))
#define skip()       \
    do {             \
        bare_skip(); \
        return;      \
    } while (0)

#define assert_true(condition) bare_check(condition, #condition, __FILE__, __LINE__)
#define assert_false(condition) assert_true(!(condition))
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_in_range(value, low, high) \
    bare_check_range((uint64_t)(value), (uint64_t)(low), (uint64_t)(high), #value, __FILE__, __LINE__)
#define assert_int_equal(a, b) bare_check_range((uint64_t)(a) - (uint64_t)(b), 0, 0, #a " - " #b, __FILE__, __LINE__)

#endif
