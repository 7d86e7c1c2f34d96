// The `epiphyte` program: finds the subcommand and runs it.
#include "commands.h"
#include "output.h"
#include "physics/physics.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

typedef struct command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} command;

static const command commands[] = {
    {"play", "walk about in a level, hit things and shoot them", play_command},
    {"edit", "start the level editor", edit_command},
    {"demo", "write the demo level", demo_command},
    {"check", "load a level, resolve its links, and print counts and warnings", check_command},
    {"sim", "run a level with no graphics", sim_command},
    {"render", "run a level and draw it to a PNG file, with no display", render_command},
    {"scatter", "scatter a model over a level's surfaces", scatter_command},
    {"convert", "read a level and write it as .gltf or .glb", convert_command},
};

static void print_help(FILE *stream)
{
    fputs("Usage:\n  epiphyte COMMAND [OPTION...]\n\n"
          "Instanced decor that rides rigid bodies and survives their destruction.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n  -h, --help     Show this help\n  --version      Show the version\n\n"
          "`epiphyte COMMAND --help` lists a command's options.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        print_version();
        return EXIT_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            g_autofree char *program = g_strconcat("epiphyte ", name, NULL);
            g_set_prgname(program);
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return wrong_usage("there is no command \"%s\"", name);
}

static _Noreturn void end_for_lack_of_memory(void)
{
    fputs("epiphyte: there is not enough memory; use a smaller level, or give it more\n", stderr);
    _Exit(EXIT_FAILED);
}

// Given NULL, jansson would leave a value out and go on.
static void *allocate_json(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        end_for_lack_of_memory();
    return memory;
}

static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *unused)
{
    if (!message || strstr(message, "failed to allocate"))
        end_for_lack_of_memory();
    g_log_default_handler(domain, level, message, unused);
}

int main(int argc, char **argv)
{
    // A closed pipe or a limit on file size then fails the write, which is reported like any other failure.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    physics_on_no_memory(end_for_lack_of_memory);
    json_set_alloc_funcs(allocate_json, free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    g_set_prgname("epiphyte");
    return finish_output(dispatch(argc, argv));
}
