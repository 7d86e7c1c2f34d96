// What stands in the grove. Each call claims the ground that it takes, so the meadow comes last.
#ifndef EPI_CLI_DEMO_CONTENTS_H
#define EPI_CLI_DEMO_CONTENTS_H

#include "grove.h"

// The chosen ones come first, and then others wherever there is room.
void add_palms(grove *g, const spot *chosen, int count);
void add_trees(grove *g, const spot *chosen, int count); // with the woods of the valley and the hills
void add_crates(grove *g, const spot *chosen, int count);
void add_pots(grove *g, const spot *chosen, int count);
void add_columns(grove *g, const spot *chosen, int count);
void add_boulders(grove *g, const spot *chosen, int count);

// Grass, flowers, bushes, reeds and pebbles: all that is only decor on the ground.
void add_meadow(grove *g, uint32_t tufts);

#endif
