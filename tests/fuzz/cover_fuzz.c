// Reads saved cover. Each input is tried as it is, and then with a checksum that fits it, so that its entries are read.
#include "target.h"

#include "core/cover/places.h"
#include "core/store/validate.h"

#include <glib.h>

static void try_bytes(const uint8_t *data, size_t size)
{
    epi_world *world;
    epi_part ball = EPI_PART_DEFAULTS;
    ball.radius = 1;
    epi_body_desc body = EPI_BODY_DEFAULTS;
    epi_cover_desc desc = EPI_COVER_DEFAULTS;
    g_assert(epi_create_world(NULL, &world) == EPI_OK && epi_add_shape(world, &ball, 1, &body.shape) == EPI_OK &&
             epi_add_body(world, &body, &desc.body) == EPI_OK &&
             epi_add_kind(world, (epi_kind_desc[]){EPI_KIND_DEFAULTS}, desc.kinds) == EPI_OK);
    desc.surface = body.shape;
    desc.density = 16;
    desc.saved = data;
    desc.saved_size = size;
    epi_cover cover;
    if (epi_add_cover(world, &desc, &cover) == EPI_OK) {
        const epi_growth growth = {sizeof growth, 1, (double[]){0, 0, 0}, 1, .budget = UINT32_MAX};
        g_assert(epi_grow_cover(world, &growth, NULL) == EPI_OK);
        g_autofree uint8_t *again = g_malloc(size);
        g_assert(epi_save_cover(world, cover, true, again, size, &desc.saved_size) == EPI_OK &&
                 desc.saved_size <= size);
        desc.saved = again;
        g_assert(epi_add_cover(world, &desc, &cover) == EPI_OK);
    }
    g_assert(!epi_validate_world(world));
    epi_destroy_world(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_bytes(data, size);
    if (size < 4)
        return 0;
    g_autofree uint8_t *sealed = g_memdup2(data, size);
    uint32_t checksum = 0;
    for (size_t i = 0; i < size - 4; i++)
        checksum = stir(checksum + 1) ^ data[i];
    for (size_t i = 0; i < 4; i++)
        sealed[size - 4 + i] = (uint8_t)(checksum >> 8 * i);
    try_bytes(sealed, size);
    return 0;
}
