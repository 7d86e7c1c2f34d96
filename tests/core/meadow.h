// Worlds with cover, and ways to list its plants.
#ifndef EPI_TESTS_CORE_MEADOW_H
#define EPI_TESTS_CORE_MEADOW_H

#include "fixture.h"

#include <epiphyte/cover.h>

enum { HILL_POINTS = 129 };

// Hills on a square of 128 m about the origin, with a tuft that is seen to 20 m. It must not be copied.
typedef struct meadow {
    epi_world *world;
    float heights[HILL_POINTS * HILL_POINTS];
    epi_shape ground;
    epi_cover_desc desc; // of the cover, which the test adds
} meadow;

// It takes the world.
meadow *new_meadow(epi_world *world, float hill_height);
void free_meadow(meadow *field);

// For a tuft that is seen to 20 m.
epi_cover_desc cover_desc(epi_world *world, epi_body body, float density);
epi_cover add_cover(epi_world *world, const epi_cover_desc *desc);

// Returns how far all is grown.
float grow_at(epi_world *world, double x, double y, double z, uint32_t budget);

typedef struct plants {
    epi_plant *at; // for the caller to free
    size_t count;
} plants;

// Those whose anchors are within this distance, in the order of their names.
plants find_plants(const epi_world *world, double x, double y, double z, float radius);
size_t count_plants(const epi_world *world, double x, double y, double z, float radius);

// A number that stands for the kinds and transforms of the plants near the origin, to the bit, in any order.
uint64_t digest_of_plants(const epi_world *world, float radius);

// The same for the records that a cull of everything lists, within `radius` of a point of their body's frame.
uint64_t digest_of_drawn(const epi_world *world, double x, double z, float radius, size_t *count);

void clear_sphere(epi_world *world, double x, double y, double z, float radius, bool undo);

#endif
