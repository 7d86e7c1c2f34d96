// Reading images on the CPU, with no filtering.
#ifndef EPI_MESH_DETAIL_TEXEL_H
#define EPI_MESH_DETAIL_TEXEL_H

#include "math/vector.h"

#include <epiphyte/mesh.h>
#include <stddef.h>

static inline size_t epi_wrap_texel(float at, uint32_t size, epi_wrap wrap)
{
    if (!(at >= 0 && at < 1)) {
        at = fabsf(at) < 1e6f ? at : 0;
        at = wrap == EPI_WRAP_CLAMP    ? max_float(at, 0)
             : wrap == EPI_WRAP_REPEAT ? at - floorf(at)
                                       : fabsf(at - 2 * floorf(at / 2 + 0.5f));
    }
    uint32_t index = (uint32_t)(min_float(at, 1) * (float)size);
    return index < size ? index : size - 1;
}

// White if there is no image.
static inline const uint8_t *epi_texel(const epi_image *image, const epi_wrap wrap[2], const float uv[2])
{
    static const uint8_t white[4] = {255, 255, 255, 255};
    return !image ? white
                  : image->rgba + 4 * (epi_wrap_texel(uv[1], image->height, wrap[1]) * image->width +
                                       epi_wrap_texel(uv[0], image->width, wrap[0]));
}

static inline const uint8_t *epi_texture_texel(const epi_texture *texture, const float uv[2])
{
    const float(*rows)[3] = texture->uv_rows;
    const float at[2] = {rows[0][0] * uv[0] + rows[0][1] * uv[1] + rows[0][2],
                         rows[1][0] * uv[0] + rows[1][1] * uv[1] + rows[1][2]};
    return epi_texel(texture->image, texture->wrap, at);
}

// The linear value of each sRGB byte.
const float *epi_linear_table(void);

// Whether a material's alpha test keeps a point that has this vertex alpha.
static inline bool epi_is_kept(const epi_material *material, const float uv[2], float alpha)
{
    return (float)epi_texel(material->image, material->wrap, uv)[3] * alpha * material->color[3] >=
           255 * material->alpha_cutoff;
}

#endif
