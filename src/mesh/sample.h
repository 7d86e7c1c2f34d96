// Random points on triangles, even by area.
#ifndef EPI_MESH_SAMPLE_H
#define EPI_MESH_SAMPLE_H

#include "mesh/random.h"
#include "mesh/triangle.h"

typedef struct epi_sampler epi_sampler;

typedef struct epi_sample {
    vec position, normal;
    uint32_t tag; // its triangle's
} epi_sample;

epi_sampler *epi_sampler_new(void);
void epi_sampler_free(epi_sampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_sampler, epi_sampler_free)

// A triangle with no area is left out.
void epi_sampler_add(epi_sampler *sampler, const epi_triangle *triangle, uint32_t tag);
double epi_sampler_area(const epi_sampler *sampler);

// The sampler's area must not be zero.
epi_sample epi_sampler_draw(const epi_sampler *sampler, epi_random *random);

#endif
