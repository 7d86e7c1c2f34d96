// epiphyte-editor: reads the command line and opens the window.
#include "files/files.h"
#include "files/recovery.h"
#include "view/view.h"

#include <glib-unix.h>
#include <locale.h>

enum { EXIT_USAGE = 2 };

typedef struct arguments {
    char **levels;
    epi_level_desc desc;
    epi_quality quality;
    gboolean version;
} arguments;

static int fail(int status, const char *message)
{
    g_autofree char *printable = epi_printable(message);
    g_printerr("epiphyte-editor: %s\n", printable);
    return status;
}

static bool parse_arguments(int argc, char **argv, arguments *parsed, epi_error *error)
{
    g_autofree char *quality = NULL;
    gboolean allow_outside = FALSE;
    const GOptionEntry entries[] = {
        {"quality", 0, 0, G_OPTION_ARG_STRING, &quality,
         "How well to draw (default: high, or low without a graphics card)", "low|medium|high"},
        {"allow-outside", 0, 0, G_OPTION_ARG_NONE, &allow_outside,
         "Read buffers and images from outside a file's own folder too", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &parsed->version, "Show the version", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &parsed->levels, NULL, "[LEVEL]"},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Places, links and paints decor in a .gltf or .glb level, or in a new one.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &problem))
        return EPI_FAIL(error, "%s; see --help", problem->message);
    if (parsed->levels && g_strv_length(parsed->levels) > 1)
        return EPI_FAIL(error, "give one level at most; see --help");
    parsed->desc.allow_outside = allow_outside;
    for (epi_quality each = EPI_QUALITY_LOW; quality && each <= EPI_QUALITY_HIGH; each++) {
        if (g_ascii_strcasecmp(quality, view_quality_name(each)) == 0)
            parsed->quality = each;
    }
    return !quality || parsed->quality != EPI_QUALITY_AUTO ||
           EPI_FAIL(error, "--quality is \"%s\"; use low, medium or high", quality);
}

static gboolean on_signal(void *win)
{
    files_quit_keeping_work(win);
    return G_SOURCE_CONTINUE;
}

static void run(editor *e, const arguments *parsed)
{
    editor_window *win = window_new(e, parsed->quality);
    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
    g_signal_connect_swapped(win->window, "unrealize", G_CALLBACK(g_main_loop_quit), loop);
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        g_unix_signal_add(signals[i], on_signal, win);
    gtk_window_present(win->window);
    recovery_offer(win);
    g_main_loop_run(loop);
}

// From 4.14, GTK prefers GLES, with which not every driver can share the viewport's desktop context.
static void ask_for_desktop_gl(void)
{
    g_autofree char *flags = g_strjoin(",", "gl-prefer-gl", g_getenv("GDK_DEBUG"), NULL);
    g_setenv("GDK_DEBUG", flags, TRUE);
}

int main(int argc, char **argv)
{
    // Numbers in fields and messages are written as they are in levels, whatever the language.
    setlocale(LC_ALL, "");
    setlocale(LC_NUMERIC, "C");
    gtk_disable_setlocale();
    g_set_prgname("epiphyte-editor");
    g_set_application_name("Epiphyte Editor");

    arguments parsed = {.desc = EPI_LEVEL_DEFAULTS, .quality = EPI_QUALITY_AUTO};
    epi_error error;
    bool understood = parse_arguments(argc, argv, &parsed, &error);
    g_auto(GStrv) levels = parsed.levels;
    if (!understood)
        return fail(EXIT_USAGE, error.message);
    if (parsed.version) {
        g_print("epiphyte-editor %s\n", EPI_VERSION);
        return EXIT_SUCCESS;
    }
    g_autoptr(editor) e = edit_open(levels ? levels[0] : NULL, &parsed.desc, &error);
    if (!e)
        return fail(EXIT_FAILURE, error.message);
    if (!gtk_check_version(4, 14, 0))
        ask_for_desktop_gl();
    if (!gtk_init_check())
        return fail(EXIT_FAILURE, "cannot open a display; run it in a desktop session, or set DISPLAY");
    run(g_steal_pointer(&e), &parsed);
    return EXIT_SUCCESS;
}
