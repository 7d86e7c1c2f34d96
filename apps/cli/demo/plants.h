// Models of the small plants. Each stands on its origin.
#ifndef EPI_CLI_DEMO_PLANTS_H
#define EPI_CLI_DEMO_PLANTS_H

#include "sculpt.h"

#define TUFT_LEVELS 3

// These are pale, and take their colour from each instance's tint. Every level of a tuft has the same blades, as far
// as it goes, when it is given the same random numbers.
epi_mesh *model_tuft(int level, epi_random random);
epi_mesh *model_moss(epi_random *random);
epi_mesh *model_bush(epi_random *random);
epi_mesh *model_fern(epi_random *random);
epi_mesh *model_pebble(epi_random *random);

epi_mesh *model_flower(vec petals, vec heart, epi_random *random);
epi_mesh *model_lupin(epi_random *random);
epi_mesh *model_reeds(epi_random *random);
epi_mesh *model_lily(epi_random *random);

#endif
