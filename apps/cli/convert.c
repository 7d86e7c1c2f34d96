// `epiphyte convert`: reads a level and writes it, as the editor's Save does.
#include "author/save.h"
#include "commands.h"
#include "gltf/json.h"
#include "level/level.h"
#include "load.h"
#include "options.h"
#include "output.h"

int convert_command(int argc, char **argv)
{
    const char *path = NULL, *output = NULL;
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.load_images = desc.make_lods = false;
    bool as_json = false;
    const cli_option options[] = {OUTPUT_OPTION(&output, "Write the level to FILE, which ends in .glb or .gltf"),
                                  LOAD_OPTIONS(&desc),
                                  JSON_OPTION(&as_json),
                                  {0}};
    const cli_usage usage = {"Writes a level as one .glb or .gltf file that holds all its buffers and images.", options,
                             .level = &path};
    int status;
    if (!read_arguments(&usage, argc, argv, &status))
        return status;

    g_autoptr(epi_level) level = load_level(path, &desc);
    if (!level)
        return EXIT_FAILED;
    epi_error error;
    if (!epi_document_save(epi_level_document(level), output, &error))
        return failure("%s", error.message);
    if (as_json)
        return print_json(json_pack("{so}", "file", epi_json_text(output)));
    print_line("wrote %s", output);
    return EXIT_DONE;
}
