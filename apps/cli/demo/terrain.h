// The lie of the land: a meadow with a path and a pond, in a ring of hills. It is the same for every seed.
#ifndef EPI_CLI_DEMO_TERRAIN_H
#define EPI_CLI_DEMO_TERRAIN_H

#include "grove.h"

#define WATER_LEVEL (-0.55)

// Smooth, from 0 to 1, with features about 1 apart. Each layer is another pattern.
double noise(uint32_t layer, double x, double z);

// 0 up to `from`, rising smoothly to 1 at `to`, which may be the lower.
double ramp(double from, double to, double value);

// Roughly metres: from the middle of the path, and from the water's edge, negative in the pond.
double path_distance(double x, double z);
double shore_distance(double x, double z);

// 1 along the gap in the hills and woods through which the mountain is seen from the start, and 0 away from it.
double valley(double x, double z);

// From 0 on sand and rock to 1 where grass is thickest.
double lushness(vec point);
vec meadow_color(double x, double z);

// Adds the ground and the water, and sets the grove's `ground` and `ground_mesh`.
void add_terrain(grove *g);

// The point of the ground's mesh there.
vec on_ground(const grove *g, double x, double z);

#endif
