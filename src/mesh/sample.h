// Random points on triangles, even by area.
#ifndef EPI_MESH_SAMPLE_H
#define EPI_MESH_SAMPLE_H

#include "mesh/random.h"

#include <glib.h>

typedef struct epi_sampler epi_sampler;

typedef struct epi_sample {
    double position[3];
    float normal[3];
    uint32_t tag; // its triangle's
} epi_sample;

epi_sampler *epi_sampler_new(void);
void epi_sampler_free(epi_sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_sampler, epi_sampler_free)

// The corners go counter-clockwise. A triangle with no area is left out.
void epi_sampler_add(epi_sampler *sampler, const double a[3], const double b[3], const double c[3], uint32_t tag);
double epi_sampler_area(const epi_sampler *sampler);

// The sampler's area must not be zero.
epi_sample epi_sampler_draw(const epi_sampler *sampler, epi_random *random);

#endif
