// `epiphyte demo`: writes the demo level.
#include "demo/demo.h"
#include "commands.h"
#include "options.h"
#include "output.h"

#include "author/save.h"
#include "author/scatter.h"

int demo_command(int argc, char **argv)
{
    const char *output = NULL;
    uint32_t tufts = DEMO_TUFTS;
    uint64_t seed = DEMO_SEED;
    bool json = false;
    const cli_option options[] = {
        OUTPUT_OPTION(&output, "Write the level to FILE, a .glb or .gltf"),
        {"decor", "N", "How many tufts of grass (200000)", .count = &tufts, .max = EPI_MAX_SCATTER},
        {"seed", "S", "Chooses where all but the first view's things stand (1)", .seed = &seed},
        JSON_OPTION(&json),
        {0}};
    const cli_usage usage = {.summary =
                                 "Writes the grove that `epiphyte play` opens. The same options give the same file.",
                             .options = options};
    int status;
    if (!read_arguments(&usage, argc, argv, &status))
        return status;

    g_autoptr(epi_document) document = demo_document(tufts, seed);
    epi_error error;
    if (!epi_document_save(document, output, &error))
        return failure("%s", error.message);
    if (json)
        return print_json(json_pack("{s:I}", "tufts", (json_int_t)tufts));
    print_line("Wrote %s, with %u tufts of grass.", output, tufts);
    return EXIT_DONE;
}
