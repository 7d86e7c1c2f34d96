// A subcommand's arguments, described by a table and read strictly.
#include "options.h"

#include "output.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool read_whole(const cli_option *option, const char *text, uint32_t *value)
{
    guint64 whole = 0, max = option->max != 0 ? (guint64)option->max : UINT32_MAX;
    bool valid = g_ascii_string_to_unsigned(text, 10, (guint64)option->min, max, &whole, NULL);
    *value = (uint32_t)whole;
    return valid;
}

// Past this, a product of two numbers would not fit a float.
static const double largest_real = 1e15;

static bool read_real(const cli_option *option, const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    bool any = option->min == 0 && option->max == 0;
    return end != text && *end == '\0' && fabs(*value) <= largest_real && (any || *value >= option->min) &&
           (option->max == 0 || *value <= option->max);
}

static bool read_reals(const cli_option *option, const char *text, double *values, unsigned count)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    bool valid = g_strv_length(parts) == count;
    for (unsigned i = 0; valid && i < count; i++)
        valid = read_real(option, g_strstrip(parts[i]), &values[i]);
    return valid;
}

static bool read_range(const cli_option *option, const char *text, double range[2])
{
    if (!read_real(option, text, &range[0]))
        return read_reals(option, text, range, 2) && range[0] <= range[1];
    range[1] = range[0];
    return true;
}

static bool read_size(const cli_option *option, const char *text, uint32_t size[2])
{
    g_auto(GStrv) parts = g_strsplit_set(text, "xX", -1);
    return g_strv_length(parts) == 2 && read_whole(option, parts[0], &size[0]) &&
           read_whole(option, parts[1], &size[1]);
}

static bool read_choice(const cli_option *option, const char *text, int *choice)
{
    g_auto(GStrv) words = g_strsplit(option->placeholder, "|", -1);
    for (*choice = 0; words[*choice]; ++*choice)
        if (g_ascii_strcasecmp(words[*choice], text) == 0)
            return true;
    return false;
}

static bool read_choices(const cli_option *option, const char *text, unsigned *choices)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    *choices = 0;
    for (char **part = parts; *part; part++) {
        int choice;
        if (!read_choice(option, g_strstrip(*part), &choice))
            return false;
        *choices |= 1u << choice;
    }
    return *choices != 0;
}

static bool read_value(const cli_option *option, const char *text)
{
    if (option->count)
        return read_whole(option, text, option->count);
    if (option->seed)
        return g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, option->seed, NULL);
    if (option->number)
        return read_real(option, text, option->number);
    if (option->range)
        return read_range(option, text, option->range);
    if (option->vector)
        return read_reals(option, text, option->vector, 3);
    if (option->sphere)
        return read_reals(option, text, option->sphere, 4) && option->sphere[3] >= 0;
    if (option->size)
        return read_size(option, text, option->size);
    if (option->choice)
        return read_choice(option, text, option->choice);
    if (option->choices)
        return read_choices(option, text, option->choices);
    if (option->text)
        *option->text = g_intern_string(text);
    return *text != '\0';
}

static char *describe_value(const cli_option *option)
{
    if (option->choice || option->choices)
        return g_strdup_printf("%s of %s", option->choice ? "one" : "a list, with commas, of any", option->placeholder);
    if (option->text)
        return g_strdup_printf("a %s", option->placeholder);
    if (option->seed)
        return g_strdup("a whole number from 0 up");

    const char *form = option->count    ? "a whole number"
                       : option->size   ? "WIDTHxHEIGHT, each a whole number"
                       : option->range  ? "LOW,HIGH in that order, each a number"
                       : option->sphere ? "X,Y,Z,R with R not negative, each a number"
                       : option->vector ? "X,Y,Z, each a number"
                                        : "a number";
    bool whole = option->count || option->size, any = !whole && option->min == 0 && option->max == 0;
    double max = option->max != 0 ? option->max : whole ? UINT32_MAX : largest_real;
    return g_strdup_printf("%s from %.10g to %.10g", form, any ? -max : option->min, max);
}

// What GLib found for one option. Values are taken as file names, the one type that it does not convert from the
// locale's encoding.
typedef struct finding {
    gboolean flag;
    char *text, **texts;
} finding;

static void clear_found(void *element)
{
    g_free(((finding *)element)->text);
    g_strfreev(((finding *)element)->texts);
}

static int store_option(const cli_option *option, finding *found)
{
    bool given = found->flag || found->text || found->texts;
    if (option->given)
        *option->given = given;
    if (!given)
        return option->required ? wrong_usage("--%s %s is missing", option->name, option->placeholder) : EXIT_DONE;
    if (option->flag) {
        *option->flag = true;
    } else if (option->texts) {
        *option->texts = g_steal_pointer(&found->texts);
        if (g_strv_contains((const char *const *)*option->texts, ""))
            return wrong_usage("--%s is \"\"; use a %s", option->name, option->placeholder);
    } else if (found->text && !read_value(option, found->text)) {
        g_autofree char *expected = describe_value(option);
        return wrong_usage("--%s is \"%s\"; use %s", option->name, found->text, expected);
    }
    return EXIT_DONE;
}

static int store_operands(const cli_usage *usage, char **operands)
{
    unsigned count = operands ? g_strv_length(operands) : 0, most = usage->level ? 1 : 0;
    if (count > most)
        return wrong_usage("unexpected argument \"%s\"", operands[most]);
    if (count < most && !usage->level_is_optional)
        return wrong_usage("LEVEL is missing");
    if (count == 1)
        *usage->level = g_intern_string(operands[0]);
    return EXIT_DONE;
}

static void add_option(GOptionContext *context, const cli_option *option, finding *found)
{
    GOptionEntry entries[2] = {
        {option->name, option->letter, 0, G_OPTION_ARG_FILENAME, &found->text, option->help, option->placeholder}};
    if (option->flag) {
        entries[0].arg = G_OPTION_ARG_NONE;
        entries[0].arg_data = &found->flag;
    } else if (option->texts) {
        entries[0].arg = G_OPTION_ARG_FILENAME_ARRAY;
        entries[0].arg_data = &found->texts;
    }
    g_option_context_add_main_entries(context, entries, NULL);
}

bool read_arguments(const cli_usage *usage, int argc, char **argv, int *status)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, usage->summary);
    // GLib's own --help would exit without seeing whether the text could be written.
    g_option_context_set_help_enabled(context, FALSE);

    unsigned count = 0;
    while (usage->options[count].name)
        count++;
    g_autoptr(GArray) values = g_array_new(FALSE, TRUE, sizeof(finding));
    g_array_set_clear_func(values, clear_found);
    g_array_set_size(values, count);
    for (unsigned i = 0; i < count; i++)
        add_option(context, &usage->options[i], &g_array_index(values, finding, i));

    gboolean help = FALSE, version = FALSE;
    g_auto(GStrv) operands = NULL;
    const char *operand = !usage->level ? NULL : usage->level_is_optional ? "[LEVEL]" : "LEVEL";
    const GOptionEntry common[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help", NULL},
                                   {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL},
                                   {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, operand},
                                   {0}};
    g_option_context_add_main_entries(context, common, NULL);

    g_autoptr(GError) error = NULL;
    *status = EXIT_DONE;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        *status = wrong_usage("%s", error->message);
    } else if (help) {
        g_autofree char *text = g_option_context_get_help(context, TRUE, NULL);
        puts(g_strchomp(text));
    } else if (version) {
        print_version();
    } else {
        *status = store_operands(usage, operands);
        for (unsigned i = 0; i < count && *status == EXIT_DONE; i++)
            *status = store_option(&usage->options[i], &g_array_index(values, finding, i));
        return *status == EXIT_DONE;
    }
    return false;
}
