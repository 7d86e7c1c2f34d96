// The models that `epiphyte scatter` is given, read and made ready to import.
#ifndef EPI_CLI_SCATTER_MODELS_H
#define EPI_CLI_SCATTER_MODELS_H

#include "author/stamp.h"

typedef struct model_request {
    char **paths;
    const char *weights, *name;
    bool variants, fellable;
} model_request;

typedef struct scatter_model {
    epi_document *document;
    char *name;
    double weight;
} scatter_model;

// Returns the exit status, having printed why if it is not EXIT_DONE. `models` receives an array of scatter_model.
int read_models(const model_request *request, const epi_level_desc *reading, GArray **models);

#endif
