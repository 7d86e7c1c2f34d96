// epiphyte-bench: times Epiphyte against its rivals in one run.
#include "bench.h"

#include <locale.h>
#include <stdio.h>

typedef enum inclusion { HEADLINE, EXTRA, BY_NAME } inclusion;

static const struct section {
    const char *name, *heading;
    void (*run)(void);
    inclusion included;
} sections[] = {
    {"frame", "A game's frame: a million decor of 8 kinds on 16,000 moving bodies", bench_frame, HEADLINE},
    {"follow", "Following, in the first scene: 16,000 moving bodies with 64 decor each", bench_follow, HEADLINE},
    {"export", "World matrices of that scene", bench_export, HEADLINE},
    {"cull", "Culling: 10 million static decor on 2 x 2 km, seen to 300 m", bench_cull, HEADLINE},
    {"break", "Breaking: 10,000 decor onto 50 convex pieces", bench_break, HEADLINE},
    {"chip", "Chipping: a crater of 2 m in a height field", bench_chip, HEADLINE},
    {"cover", "Cover: 16 plants to a square metre, on hills with a mask and a slope limit", bench_cover, HEADLINE},
    {"forest", "A forest: dormant trees 6 m apart, any of which can be felled", bench_forest, HEADLINE},
    {"submit", "A whole frame of the first scene, with a driver that draws nothing", bench_submit, HEADLINE},
    {"frames", "Other such frames", bench_frames, EXTRA},
    {"rivals", "Other designs, following in the first scene", bench_rivals, EXTRA},
    {"awkward", "Awkward shapes of work", bench_awkward, EXTRA},
    {"churn", "Removing and adding 10,000 decor in each frame", bench_churn, EXTRA},
    {"growth", "Ten times the size, over one", bench_growth, EXTRA},
    {"travel", "An hour at 30 m/s over 8 x 8 km of that cover, seen to 100 m", bench_travel, EXTRA},
    {"physics", "Why decor stays out of physics", bench_physics, EXTRA},
    {"fracture", "Cutting and shattering a tree, with each collider", bench_fracture, EXTRA},
    {"draw", "A whole frame of the first scene, really drawn", bench_draw, BY_NAME},
};

static char *list_sections(void)
{
    GString *text = g_string_new("One section:");
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        g_string_append_printf(text, sections[i].included == BY_NAME ? " or %s," : " %s,", sections[i].name);
    return g_string_free(g_string_append(text, " which is for a GPU and runs only when named"), false);
}

static int wrong_usage(const char *cause)
{
    fprintf(stderr, "epiphyte-bench: %s; see --help\n", cause);
    return 2;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    gboolean quick = FALSE, json = FALSE, version = FALSE;
    g_autofree char *only = NULL, *only_help = list_sections();
    const GOptionEntry entries[] = {
        {"quick", 0, 0, G_OPTION_ARG_NONE, &quick, "The headline figures alone, with fewer repeats", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print one JSON object", NULL},
        {"only", 0, 0, G_OPTION_ARG_STRING, &only, only_help, "SECTION"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) options = g_option_context_new(NULL);
    g_option_context_set_summary(options,
                                 "Times Epiphyte against its rivals, and checks that they give the same answers.");
    g_option_context_add_main_entries(options, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(options, &argc, &argv, &error))
        return wrong_usage(error->message);
    if (argc > 1)
        return wrong_usage("it takes only options");
    if (version)
        return puts("epiphyte-bench " EPI_VERSION) < 0;
#ifdef __x86_64__
    expect(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"),
           "the rivals need a processor with AVX2 and FMA");
#endif

    timing_rounds = quick ? 6 : timing_rounds;
    start_report(json);
    bool ran = false;
    for (const struct section *section = sections; section < sections + G_N_ELEMENTS(sections); section++) {
        if (only ? g_str_equal(only, section->name) : section->included <= (quick ? HEADLINE : EXTRA)) {
            report_heading(section->heading);
            section->run();
            ran = true;
        }
    }
    if (!ran)
        return wrong_usage("--only names no section");
    end_report();
    return 0;
}
