// A growing set of points that counts how many lie near a place, in constant time.
#ifndef EPI_AUTHOR_SPACING_H
#define EPI_AUTHOR_SPACING_H

#include "math/vector.h"

#include <glib.h>
#include <stdint.h>

typedef struct epi_spacing epi_spacing;

// `expected` is roughly how many points will be added.
epi_spacing *epi_spacing_new(double radius, size_t expected);
void epi_spacing_free(epi_spacing *spacing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_spacing, epi_spacing_free)

void epi_spacing_add(epi_spacing *spacing, vec point);

// How many points are nearer than the radius, counting no further than `enough`.
uint32_t epi_spacing_count(const epi_spacing *spacing, vec point, uint32_t enough);

#endif
