// Loading a level, as every subcommand does it.
#ifndef EPI_CLI_LOAD_H
#define EPI_CLI_LOAD_H

#include "gltf/document.h"

// Takes an epi_level_desc.
#define LOAD_OPTIONS(desc)                                                                                            \
    {                                                                                                                 \
        "allow-outside", NULL, "Let the level read files from outside its own folder", .flag = &(desc)->allow_outside \
    }

// These print the error and return NULL on failure.
epi_document *open_document(const char *path, const epi_level_desc *desc);
epi_level *load_level(const char *path, const epi_level_desc *desc);

// load_level calls this too.
void print_level_warnings(const epi_level *level);

#endif
