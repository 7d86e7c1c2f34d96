// Runs a program to its end and captures what it did.
//
//     g_auto(test_run) check = EPIPHYTE("check", path, "--json");
//     assert_exit(check, 0);
//     assert_int_equal(json_integer_value(json_object_get(check.json, "bodies")), 9);
#ifndef EPI_TESTS_PROGRAM_H
#define EPI_TESTS_PROGRAM_H

#include <glib.h>
#include <jansson.h>

typedef struct test_run {
    int status;      // the exit status, or 128 plus the signal that ended it
    char *out, *err; // standard output and standard error
    json_t *json;    // standard output if that is one JSON object, or else NULL
} test_run;

// `arguments` ends with NULL. The first is a path, or a name to look up in PATH.
test_run run_program(const char *const *arguments);
void clear_run(test_run *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(test_run, clear_run)

#define EPIPHYTE_PATH (EPI_BINARY_DIR "/epiphyte")
#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL})
#define EPIPHYTE(...) RUN(EPIPHYTE_PATH, __VA_ARGS__)

// On failure these print the program's standard error, or the text.
#define assert_exit(outcome, status) check_exit(&(outcome), status, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_exit(const test_run *outcome, int status, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// A wait status as `outcome.status` has it.
int exit_status_of(int wait_status);

#endif
