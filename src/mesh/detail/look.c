// Making a mesh's companion.
#include "mesh/detail/look.h"

epi_companion *epi_companion_new(const epi_look *look, const epi_mesh *mesh, const affine *frame)
{
    const epi_pbr **pbr = g_new0(const epi_pbr *, mesh->section_count + 1);
    for (uint32_t i = 0; i < mesh->section_count; i++)
        pbr[i] = g_hash_table_lookup(look->pbr, mesh->sections[i].material);
    epi_companion companion = {sizeof companion, pbr, look->crown ? epi_crown_foliage(look->crown, mesh, frame) : NULL};
    return g_memdup2(&companion, sizeof companion);
}

void epi_companion_free(epi_companion *companion)
{
    if (!companion)
        return;
    g_free((void *)companion->pbr);
    g_free((void *)companion->foliage);
    g_free(companion);
}
