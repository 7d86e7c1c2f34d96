// Drives a program's real window with xdotool, on an X server (Xvfb) of the test's own.
#include "support/window.h"

#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 120, POLL_MICROSECONDS = 50000 };

struct test_window {
    GPid program; // 0 once it has ended
    int status;
    char id[24];
    const char *log;
    size_t log_position;
};

static GPid server;
static test_window *current;

static void die_with_the_test(void *signal)
{
    prctl(PR_SET_PDEATHSIG, GPOINTER_TO_INT(signal));
}

static GPid spawn(const char *const *arguments, int out, int err, int last_signal)
{
    g_autoptr(GError) error = NULL;
    GPid child = 0;
    if (!g_spawn_async_with_fds(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                die_with_the_test, GINT_TO_POINTER(last_signal), &child, -1, out, err, &error))
        fail_msg("%s", error->message);
    return child;
}

static void stop_server(void)
{
    if (current)
        close_window(current);
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

static void set_environment(const char *display)
{
    g_setenv("DISPLAY", display, TRUE);
    g_unsetenv("WAYLAND_DISPLAY");
    g_setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
    g_setenv("SDL_VIDEODRIVER", "x11", TRUE);
    g_setenv("GDK_BACKEND", "x11", TRUE);
    g_setenv("GTK_A11Y", "none", TRUE);
    g_setenv("GSETTINGS_BACKEND", "memory", TRUE);
    const char *folders[] = {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        g_setenv(folders[i], scratch_path(folders[i]), TRUE);
}

// Xvfb picks a free display, and writes its number once it is ready. Keys do not repeat (-r), or a slow
// machine would type more than it was asked to.
static void start_server(void)
{
    int ends[2];
    require(pipe(ends) == 0);
    const char *arguments[] = {"Xvfb",      "-displayfd", "1",        "-screen", "0", "1600x1000x24",
                               "-nolisten", "tcp",        "-noreset", "-r",      NULL};
    server = spawn(arguments, ends[1], -1, SIGTERM);
    close(ends[1]);
    FILE *stream = fdopen(ends[0], "r");
    char display[16] = ":";
    require(stream && fgets(display + 1, sizeof display - 1, stream));
    fclose(stream);
    set_environment(g_strchomp(display));
    atexit(stop_server);
}

void repeat_keys(bool on)
{
    g_auto(test_run) run = RUN("xset", "r", on ? "on" : "off");
    assert_exit(run, 0);
}

static bool has_ended(test_window *window, void *data G_GNUC_UNUSED)
{
    int wait_status;
    if (window->program && waitpid(window->program, &wait_status, WNOHANG) == window->program) {
        window->program = 0;
        window->status = exit_status_of(wait_status);
    }
    return !window->program;
}

void wait_until(test_window *window, const char *what, bool (*holds)(test_window *window, void *data), void *data)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)PATIENCE_SECONDS * G_USEC_PER_SEC;
    for (;;) {
        bool ended = has_ended(window, NULL);
        if (holds(window, data))
            return;
        if (ended || g_get_monotonic_time() > deadline)
            break;
        g_usleep(POLL_MICROSECONDS);
    }
    g_autofree char *output = window_output(window), *title = window_title(window);
    fprintf(stderr, "The title is \"%s\", and the program wrote:\n%s", title, output);
    if (window->program)
        fail_msg("gave up waiting for %s", what);
    fail_msg("the program ended with status %d before %s", window->status, what);
}

// Gives the id of the last visible window with the title, for g_free, or NULL.
static char *find_window(const char *title)
{
    g_auto(test_run) search = RUN("xdotool", "search", "--onlyvisible", "--name", title);
    if (search.status != 0)
        return NULL;
    const char *last = strrchr(g_strchomp(search.out), '\n');
    return g_strdup(last ? last + 1 : search.out);
}

static bool takes_focus(test_window *window, void *title)
{
    g_autofree char *id = find_window(title);
    if (!id)
        return false;
    g_auto(test_run) focus = RUN("xdotool", "windowfocus", "--sync", id);
    if (focus.status == 0 && !window->id[0])
        g_strlcpy(window->id, id, sizeof window->id);
    return focus.status == 0;
}

void focus_window(test_window *window, const char *title)
{
    wait_until(window, title, takes_focus, (void *)title);
}

static bool lacks_window(test_window *window G_GNUC_UNUSED, void *title)
{
    g_autofree char *id = find_window(title);
    return !id;
}

void wait_for_no_window(test_window *window, const char *title)
{
    wait_until(window, "a window to close", lacks_window, (void *)title);
}

test_window *open_window(const char *title, const char *const *arguments)
{
    if (!server)
        start_server();
    if (current)
        close_window(current);
    current = g_new0(test_window, 1);
    current->log = scratch_path("window.log");
    int log = open(current->log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    require(log >= 0);
    current->program = spawn(arguments, log, log, SIGKILL);
    close(log);
    focus_window(current, title);
    return current;
}

void close_window(test_window *window)
{
    if (window->program) {
        kill(window->program, SIGKILL);
        waitpid(window->program, NULL, 0);
    }
    g_free(window);
    current = NULL;
}

void xdotool(test_window *window, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *words = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *command = g_strconcat("xdotool ", words, NULL);
    g_auto(GStrv) arguments = NULL;
    require(g_shell_parse_argv(command, NULL, &arguments, NULL));
    for (char **argument = arguments; *argument; argument++) {
        if (strcmp(*argument, "WINDOW") == 0) {
            g_free(*argument);
            *argument = g_strdup(window->id);
        }
    }
    g_auto(test_run) input = run_program((const char *const *)arguments);
    assert_exit(input, 0);
}

char *window_title(test_window *window)
{
    g_auto(test_run) name = RUN("xdotool", "getwindowname", window->id);
    return g_strdup(g_strchomp(name.out));
}

char *window_output(test_window *window)
{
    g_autoptr(GBytes) log = read_bytes(window->log);
    return g_strndup(g_bytes_get_data(log, NULL), g_bytes_get_size(log));
}

static bool title_contains(test_window *window, void *text)
{
    g_autofree char *title = window_title(window);
    return strstr(title, text) != NULL;
}

void wait_for_title(test_window *window, const char *text)
{
    wait_until(window, text, title_contains, (void *)text);
}

static bool output_contains(test_window *window, void *text)
{
    g_autofree char *output = window_output(window);
    const char *match = strstr(output + window->log_position, text);
    if (match)
        window->log_position = match - output + strlen(text);
    return match != NULL;
}

void wait_for_output(test_window *window, const char *text)
{
    wait_until(window, text, output_contains, (void *)text);
}

static bool file_exists(test_window *window G_GNUC_UNUSED, void *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void wait_for_file(test_window *window, const char *path)
{
    wait_until(window, path, file_exists, (void *)path);
}

int wait_for_exit(test_window *window)
{
    wait_until(window, "the program to end", has_ended, NULL);
    if (window->status != 0) {
        g_autofree char *output = window_output(window);
        fputs(output, stderr);
    }
    return window->status;
}

test_picture take_screenshot(test_window *window G_GNUC_UNUSED, const char *name)
{
    g_autofree char *file = g_strconcat(name, ".png", NULL);
    g_auto(test_run) capture = RUN("import", "-silent", "-window", "root", "-quality", "10", scratch_path(file));
    assert_exit(capture, 0);
    return read_picture(scratch_path(file));
}
