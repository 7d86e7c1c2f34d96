// Random points on triangles, even by area.
#include "mesh/sample.h"

typedef struct patch {
    epi_triangle triangle;
    uint32_t tag;
} patch;

struct epi_sampler {
    GArray *patches;
    GArray *totals; // the area of each patch and all before it
};

epi_sampler *epi_sampler_new(void)
{
    epi_sampler *sampler = g_new(epi_sampler, 1);
    sampler->patches = g_array_new(FALSE, FALSE, sizeof(patch));
    sampler->totals = g_array_new(FALSE, FALSE, sizeof(double));
    return sampler;
}

void epi_sampler_free(epi_sampler *sampler)
{
    g_array_unref(sampler->patches);
    g_array_unref(sampler->totals);
    g_free(sampler);
}

void epi_sampler_add(epi_sampler *sampler, const epi_triangle *triangle, uint32_t tag)
{
    double area = vec_length(epi_triangle_cross(triangle)) / 2, total = epi_sampler_area(sampler) + area;
    if (!(area > 0) || !isfinite(total))
        return;
    patch next = {*triangle, tag};
    g_array_append_val(sampler->patches, next);
    g_array_append_val(sampler->totals, total);
}

double epi_sampler_area(const epi_sampler *sampler)
{
    return sampler->totals->len ? g_array_index(sampler->totals, double, sampler->totals->len - 1) : 0;
}

epi_sample epi_sampler_draw(const epi_sampler *sampler, epi_random *random)
{
    size_t index = epi_random_weighted(random, (const double *)sampler->totals->data, sampler->totals->len);
    const patch *chosen = &g_array_index(sampler->patches, patch, index);
    const vec *corners = chosen->triangle.corners;
    vec on_edge = vec_mix(corners[1], corners[2], epi_random_unit(random));
    vec position = vec_mix(corners[0], on_edge, sqrt(epi_random_unit(random)));
    return (epi_sample){position, vec_unit(epi_triangle_cross(&chosen->triangle)), chosen->tag};
}
