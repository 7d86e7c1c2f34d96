// Shadow maps that the host drew, as host_shadows.glsl reads them.
#include "core/description.h"
#include "gl/failure.h"
#include "gl/state.h"

_Static_assert(EPI_MAX_SHADOW_MAPS == 4, "a number for each map is a vec4");

DEFINE_INIT(shadows, EPI_SHADOWS_DEFAULTS)

// False if it is not finite or has no size.
static bool read_map(const epi_shadows *desc, uint32_t i, gl_clipping clipping, gl_host_shadows *shadows)
{
    const epi_shadow_map *map = &desc->maps[i];
    const float depth_scale = 1 / (1 - clipping.min_depth), *m = map->view_projection;
    mat4 to_clip, from_clip = {{0.5f},
                               {0, clipping.flips_y ? -0.5f : 0.5f},
                               {0, 0, depth_scale},
                               {0.5f, 0.5f, -clipping.min_depth * depth_scale, 1}};
    memcpy(to_clip, m, sizeof to_clip);
    glm_mat4_mul(from_clip, to_clip, shadows->to_map[i]);
    memcpy(shadows->areas[i], map->area, sizeof map->area);
    shadows->layers[i] = (float)map->layer;
    shadows->lifts[i] = 2 * desc->lift / (glm_vec3_norm((vec3){m[0], m[4], m[8]}) * map->area[2]);

    float sum = shadows->lifts[i];
    for (int k = 0; k < 16; k++)
        sum += m[k] + map->area[k % 4];
    return isfinite(sum) && map->area[2] > 0 && map->area[3] > 0;
}

bool epi_gl_read_host_shadows(const epi_shadows *given, gl_clipping clipping, gl_host_shadows *shadows,
                              epi_error *error)
{
    epi_shadows desc = EPI_SHADOWS_DEFAULTS;
    if (!is_description(given))
        return epi_gl_fail(error, "a scene's shadows have no size; start them from EPI_SHADOWS_DEFAULTS");
    read_description(&desc, sizeof desc, given, 0);
    if (!glIsTexture(desc.texture) || desc.map_count < 1 || desc.map_count > EPI_MAX_SHADOW_MAPS)
        return epi_gl_fail(error, "a scene's shadows need a texture of this context, and 1 to %d maps",
                           EPI_MAX_SHADOW_MAPS);
    *shadows = (gl_host_shadows){.texture = desc.texture,
                                 .target = desc.is_array ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D,
                                 .reversed = desc.reversed_depth};
    for (uint32_t i = 0; i < desc.map_count; i++)
        if (!read_map(&desc, i, clipping, shadows))
            return epi_gl_fail(error, "shadow map %u needs a finite view_projection and lift, and an area", i);
    return true;
}

void epi_gl_bind_host_shadows(const gl_host_shadows *shadows, GLuint sampler)
{
    epi_gl_bind_unit(UNIT_HOST_SHADOWS, shadows->target, shadows->texture);
    glSamplerParameteri(sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glSamplerParameteri(sampler, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glSamplerParameteri(sampler, GL_TEXTURE_COMPARE_FUNC, shadows->reversed ? GL_GEQUAL : GL_LEQUAL);
    glBindSampler(UNIT_HOST_SHADOWS, sampler);
}
