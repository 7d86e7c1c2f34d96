// Loading a level, as every subcommand does it.
#include "load.h"

#include "output.h"

epi_document *open_document(const char *path, const epi_level_desc *desc)
{
    epi_error error;
    epi_document *document = epi_document_open(path, desc, &error);
    if (!document)
        failure("%s", error.message);
    return document;
}

epi_level *load_level(const char *path, const epi_level_desc *desc)
{
    epi_error error;
    epi_level *level = epi_load_level(path, desc, &error);
    if (level)
        print_level_warnings(level);
    else
        failure("%s", error.message);
    return level;
}

void print_level_warnings(const epi_level *level)
{
    for (uint32_t i = 0; i < epi_level_about(level)->warning_count; i++)
        print_warning("%s", epi_level_warning_at(level, i)->message);
}
