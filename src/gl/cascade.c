// The sun's shadow map: a view from the sun for each of several slices of the camera's.
#include "gl/cascade.h"

// Room around a slice for the shader's filter and lift, and for its blend with the slice before, which must fit in it.
static const float margin_texels = 6, overlap = 0.92f;

// The corners of the camera's frustum at a depth, in its own frame. They do not depend on how depth is projected.
static void find_corners(const float p[16], float depth, vec3 corners[4])
{
    const float z = -depth, w = p[11] * z + p[15];
    mat2 inverse;
    glm_mat2_inv((mat2){{p[0], p[1]}, {p[4], p[5]}}, inverse);
    for (int i = 0; i < 4; i++) {
        glm_mat2_mulv(inverse, (vec2){(i & 1 ? w : -w) - p[8] * z - p[12], (i & 2 ? w : -w) - p[9] * z - p[13]},
                      corners[i]);
        corners[i][2] = z;
    }
}

static float depth_at(const float p[16], float clip_z)
{
    const float depth = (clip_z * p[15] - p[14]) / (clip_z * p[11] - p[10]);
    return p[11] == 0 || depth > 0 ? depth : INFINITY;
}

// The map covers a sphere around the slice, in steps of whole texels of the world, so that shadows do
// not shimmer as the camera turns or moves. Returns the width of a texel.
static float fit_map(gl_cascades *cascades, int i, vec3 corners[8], const double origin[3], int size)
{
    vec3 center = {0}, *axes = cascades->axes;
    float radius = 0;
    for (int k = 0; k < 8; k++)
        glm_vec3_muladds(corners[k], 1.0f / 8, center);
    for (int k = 0; k < 8; k++)
        radius = fmaxf(radius, glm_vec3_distance(center, corners[k]));
    radius = exp2f(ceilf(8 * log2f(radius * (1 + 2 * margin_texels / (float)size))) / 8);
    double texel = 2.0 * radius / size;
    cascades->places[i][3] = 0.5f / radius;

    glm_mat4_identity(cascades->to_clip[i]);
    for (int row = 0; row < 3; row++) {
        double shift = axes[row][0] * origin[0] + axes[row][1] * origin[1] + axes[row][2] * origin[2];
        double middle = round((glm_vec3_dot(axes[row], center) + shift) / texel) * texel - shift;
        for (int column = 0; column < 3; column++)
            cascades->to_clip[i][column][row] = axes[row][column] / radius;
        cascades->to_clip[i][3][row] = (float)(-middle / radius);
        cascades->places[i][row] = (float)(0.5 - 0.5 * middle / radius);
    }
    return (float)texel;
}

// Culling can use the slice's own box, which is much smaller than the sphere's.
static void fit_planes(float planes[5][4], vec3 axes[3], vec3 corners[8], float margin)
{
    for (int p = 0; p < 5; p++) {
        glm_vec3_scale(axes[p / 2], p % 2 ? 1 : -1, planes[p]);
        planes[p][3] = -INFINITY;
        for (int k = 0; k < 8; k++)
            planes[p][3] = fmaxf(planes[p][3], margin - glm_vec3_dot(planes[p], corners[k]));
    }
}

void epi_gl_fit_cascades(const epi_scene *scene, float min_depth, int count, int size, gl_cascades *cascades)
{
    *cascades = (gl_cascades){0};
    mat4 to_world;
    memcpy(to_world, scene->view, sizeof to_world);
    glm_inv_tr(to_world);
    // A near plane that lies along a mirror is at no one depth.
    const float *p = scene->projection, low = depth_at(p, min_depth), high = depth_at(p, 1);
    const bool is_oblique = p[2] != 0 || p[6] != 0;
    float near = is_oblique ? 0 : fmaxf(fminf(low, high), 0);
    float far = fminf(is_oblique ? INFINITY : fmaxf(low, high), scene->daylight.shadow_distance);

    // The first axis follows the horizon, as slices mostly do.
    vec3 *axes = cascades->axes;
    glm_vec3_negate_to((float *)scene->daylight.to_sun, axes[2]);
    glm_vec3_normalize(axes[2]);
    if (count == 0 || !(far > near && isfinite(far)) || !(glm_vec3_norm2(axes[2]) > 0))
        return;
    glm_vec3_cross((float *)scene->daylight.up, axes[2], axes[0]);
    if (!(glm_vec3_norm2(axes[0]) > 1e-6f))
        glm_vec3_cross(fabsf(axes[2][0]) < 0.9f ? GLM_XUP : GLM_YUP, axes[2], axes[0]);
    glm_vec3_normalize(axes[0]);
    glm_vec3_cross(axes[0], axes[2], axes[1]);

    cascades->count = count;
    cascades->ends[3] = far;
    for (int i = 0; i < count; i++) {
        float fraction = (float)(i + 1) / (float)count;
        cascades->ends[i] = near + (far - near) * powf(fraction, 2.3f);
        vec3 corners[8];
        find_corners(p, i ? overlap * cascades->ends[i - 1] : near, corners);
        find_corners(p, cascades->ends[i], corners + 4);
        for (int k = 0; k < 8; k++)
            glm_mat4_mulv3(to_world, corners[k], 1, corners[k]);
        float texel = fit_map(cascades, i, corners, scene->frame.origin, size);
        fit_planes(cascades->planes[i], axes, corners, margin_texels * texel);
    }
}

void epi_gl_init_shadow_map(gl_shadow_map *map, int count, int size)
{
    glGenFramebuffers(1, &map->framebuffer);
    glGenTextures(1, &map->texture);
    glActiveTexture(GL_TEXTURE0);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glBindTexture(GL_TEXTURE_2D_ARRAY, map->texture);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT16, size, size, count, 0, GL_DEPTH_COMPONENT,
                 GL_UNSIGNED_SHORT, NULL);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindTexture(GL_TEXTURE_2D_ARRAY, 0);
}

void epi_gl_free_shadow_map(gl_shadow_map *map)
{
    glDeleteFramebuffers(1, &map->framebuffer);
    glDeleteTextures(1, &map->texture);
}

void epi_gl_begin_cascade(const gl_shadow_map *map, int cascade, int size)
{
    // Before GL 4.1, a framebuffer with no colour is complete only if it neither draws nor reads any.
    glBindFramebuffer(GL_FRAMEBUFFER, map->framebuffer);
    glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, map->texture, 0, cascade);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glViewport(0, 0, size, size);
    glClearBufferfv(GL_DEPTH, 0, &(GLfloat){1});
}
