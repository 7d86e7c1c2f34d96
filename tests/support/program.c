// Runs a program to its end and captures what it did.
#include "support/program.h"

#include "support/test.h"

#include <string.h>
#include <sys/wait.h>

int exit_status_of(int wait_status)
{
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

test_run run_program(const char *const *arguments)
{
    test_run outcome = {0};
    g_autoptr(GError) error = NULL;
    int wait_status = 0;
    if (!g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &outcome.out, &outcome.err,
                      &wait_status, &error))
        fail_msg("%s", error->message);
    outcome.status = exit_status_of(wait_status);
    outcome.json = outcome.out[0] == '{' ? json_loads(outcome.out, JSON_ALLOW_NUL, NULL) : NULL;
    return outcome;
}

void clear_run(test_run *outcome)
{
    g_clear_pointer(&outcome->out, g_free);
    g_clear_pointer(&outcome->err, g_free);
    g_clear_pointer(&outcome->json, json_decref);
}

void check_exit(const test_run *outcome, int status, const char *file, int line)
{
    if (outcome->status != status) {
        print_error("The exit status is %d, not %d. Standard error:\n", outcome->status, status);
        fputs(outcome->err, stderr);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part)) {
        fprintf(stderr, "\"%s\" is not in:\n%s\n", part, text ? text : "(nothing)");
        _fail(file, line);
    }
}
