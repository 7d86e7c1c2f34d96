// Art like that which people download, none of it made to be broken. Each stands on y = 0.
#ifndef EPI_TESTS_SIM_MODELS_H
#define EPI_TESTS_SIM_MODELS_H

#include "math/vector.h"
#include "mesh/mesh.h"

#define LEAVES_ON_A_PRONG 40
#define HOUSE_PARTS 6

// A trunk 2 m high, a crossbar, and at x = -1 and x = 1 two prongs that end at y = 5. All are 0.2 m thick.
epi_mesh *forked_trunk(void);
// Cut-out cards of two triangles each, evenly from y = 3 to y = 5 beside each prong.
epi_mesh *fork_leaves(void);
epi_mesh *forked_tree(void);

// Four walls with no top or bottom, which run into each other at the corners, then two sheets of roof. It is 6 m
// square. The walls are 3 m high and 0.2 m thick.
epi_mesh *house_part(int index);
epi_mesh *kit_house(void);

epi_mesh *box_between(vec min, vec max);

#endif
