// A subcommand's arguments, described by a table and read strictly.
//
//     const char *path = NULL, *output = NULL;
//     uint32_t count = 100;
//     const cli_option options[] = {
//         OUTPUT_OPTION(&output, "Write the level to FILE"),
//         {"count", "N", "How many (100)", .count = &count, .min = 1},
//         {0}};
//     int status;
//     if (!read_arguments(&(cli_usage){"Does this.", options, .level = &path}, argc, argv, &status))
//         return status;
#ifndef EPI_CLI_OPTIONS_H
#define EPI_CLI_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

// Exactly one of the targets is set. It keeps its value unless the option is given.
typedef struct cli_option {
    const char *name, *placeholder, *help;

    bool *flag;
    const char **text; // as typed, in whatever encoding; lasts as long as the program
    char ***texts;     // for one that may be given many times. Free them with g_strfreev
    uint32_t *count;   // a whole number
    uint64_t *seed;    // any whole number of 64 bits
    double *number;
    double *range;     // two: "LOW,HIGH", or one number for both
    double *vector;    // three: "X,Y,Z"
    double *sphere;    // four: "X,Y,Z,R"
    uint32_t *size;    // two: "WxH"
    int *choice;       // an index into the placeholder, which reads "low|medium|high"
    unsigned *choices; // any of the placeholder's words, with commas between, as bits in their order

    double min, max; // of each number. A max of 0 is no limit, and with a min of 0 too a real may be negative
    bool *given;     // if not NULL, set when the option is given
    bool required;
    char letter; // the short form
} cli_option;

#define JSON_OPTION(target)                                     \
    {                                                           \
        "json", NULL, "Print one JSON object", .flag = (target) \
    }
#define OUTPUT_OPTION(target, help)                                               \
    {                                                                             \
        "output", "FILE", help, .text = (target), .required = true, .letter = 'o' \
    }

typedef struct cli_usage {
    const char *summary;
    const cli_option *options; // ends with {0}
    const char **level;        // receives the LEVEL operand; NULL if the command has none
    bool level_is_optional;
} cli_usage;

// True if the command should go on. Otherwise it has printed the help, the version or what is wrong, and
// `status` is the exit status.
bool read_arguments(const cli_usage *usage, int argc, char **argv, int *status);

#endif
