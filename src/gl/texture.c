// Images on the GPU, with mipmaps in which alpha-tested foliage keeps its coverage.
#include "gl/texture.h"

#include <math.h>
#include <stb/stb_image_resize.h>

static guint hash_texture(gconstpointer key)
{
    return g_direct_hash(((const gl_texture *)key)->image);
}

static gboolean same_texture(gconstpointer left, gconstpointer right)
{
    const gl_texture *a = left, *b = right;
    return a->image == b->image && a->threshold == b->threshold;
}

static void free_texture(gpointer texture)
{
    glDeleteTextures(1, &((gl_texture *)texture)->name);
    g_free(texture);
}

void epi_gl_init_textures(gl_textures *textures, bool srgb, bool trilinear)
{
    *textures = (gl_textures){
        .all = g_hash_table_new_full(hash_texture, same_texture, free_texture, NULL),
        .srgb = srgb,
        .trilinear = trilinear,
    };
}

void epi_gl_free_textures(gl_textures *textures)
{
    g_hash_table_unref(textures->all);
    glDeleteSamplers(sizeof textures->samplers / sizeof(GLuint), &textures->samplers[0][0][0]);
}

static size_t texel_count(const epi_image *image)
{
    return (size_t)image->width * image->height;
}

static double measure_coverage(const epi_image *image, int threshold)
{
    size_t kept = 0;
    for (size_t i = 0; i < texel_count(image); i++)
        kept += image->rgba[4 * i + 3] >= threshold;
    return (double)kept / (double)texel_count(image);
}

// Alpha as bilinear filtering gives it, a quarter of a texel from each centre.
static void count_filtered_alpha(const epi_image *image, size_t histogram[256])
{
    for (size_t y = 0; y < image->height; y++) {
        const uint8_t *row = image->rgba + 4 * y * image->width + 3;
        const uint8_t *below = y + 1 < image->height ? row + 4 * (size_t)image->width : row;
        for (size_t x = 0; x < image->width; x++) {
            size_t here = 4 * x, next = x + 1 < image->width ? here + 4 : here;
            histogram[(9 * row[here] + 3 * row[next] + 3 * below[here] + below[next]) / 16]++;
        }
    }
}

// Averaging pulls alpha below the threshold, which would strip distant foliage bare. This raises it until
// the same fraction of the image passes.
static void restore_coverage(epi_image *image, int threshold, double coverage)
{
    size_t histogram[256] = {0}, wanted = (size_t)ceil(coverage * (double)texel_count(image));
    count_filtered_alpha(image, histogram);
    int least = 255;
    for (size_t kept = histogram[least]; least > 1 && kept < wanted;)
        kept += histogram[--least];
    for (size_t i = 0; least < threshold && i < texel_count(image); i++)
        image->rgba[4 * i + 3] = (uint8_t)MIN(255, image->rgba[4 * i + 3] * (threshold + 1) / least);
}

// `half->rgba` is NULL on failure.
static void halve(const epi_image *image, bool weigh_by_alpha, epi_image *half)
{
    *half = (epi_image){MAX(image->width / 2, 1), MAX(image->height / 2, 1), NULL};
    half->rgba = g_try_malloc_n(texel_count(half), 4);
    if (half->rgba &&
        !stbir_resize_uint8_generic(image->rgba, (int)image->width, (int)image->height, 0, half->rgba, (int)half->width,
                                    (int)half->height, 0, 4, 3, weigh_by_alpha ? 0 : STBIR_FLAG_ALPHA_PREMULTIPLIED,
                                    STBIR_EDGE_CLAMP, STBIR_FILTER_BOX, STBIR_COLORSPACE_SRGB, NULL))
        g_clear_pointer(&half->rgba, g_free);
}

static void upload_level(const epi_image *image, GLint level, GLint format, uint64_t *uploaded)
{
    glTexImage2D(GL_TEXTURE_2D, level, format, (GLsizei)image->width, (GLsizei)image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, image->rgba);
    *uploaded += 4 * texel_count(image);
}

// Levels too large for the driver are passed over. An opaque image leaves its smaller levels to GL.
static bool upload_levels(const epi_image *image, int threshold, GLint format, uint64_t *uploaded)
{
    GLint largest = 0, level = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
    double coverage = threshold ? measure_coverage(image, threshold) : 1;
    g_autofree uint8_t *owned = NULL;
    for (epi_image current = *image; current.rgba;) {
        bool fits = MAX(current.width, current.height) <= (uint32_t)largest;
        if (fits && !threshold) {
            upload_level(&current, 0, format, uploaded);
            glGenerateMipmap(GL_TEXTURE_2D);
            return true;
        }
        // The next level comes from this one's true alpha, so it is made first.
        epi_image half;
        halve(&current, threshold > 0, &half);
        if (fits && owned)
            restore_coverage(&current, threshold, coverage);
        if (fits)
            upload_level(&current, level++, format, uploaded);
        g_free(owned);
        owned = half.rgba;
        if (texel_count(&current) == 1)
            return true;
        current = half;
    }
    return false;
}

static void reset_unpacking(void)
{
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glPixelStorei(GL_UNPACK_SKIP_ROWS, 0);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 0);
}

gl_texture *epi_gl_acquire_texture(gl_textures *textures, const epi_material *material, uint64_t *uploaded)
{
    gl_texture key = {.image = material->image};
    if (material->alpha_cutoff > 0)
        key.threshold = (int)fmaxf(1, fminf(255, ceilf(255 * material->alpha_cutoff / material->color[3])));
    gl_texture *texture = g_hash_table_lookup(textures->all, &key);
    if (!texture) {
        texture = g_memdup2(&key, sizeof key);
        glGenTextures(1, &texture->name);
        glActiveTexture(GL_TEXTURE0);
        glBindTexture(GL_TEXTURE_2D, texture->name);
        reset_unpacking();
        bool made = upload_levels(key.image, key.threshold, textures->srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8, uploaded);
        glBindTexture(GL_TEXTURE_2D, 0);
        if (!made) {
            free_texture(texture);
            return NULL;
        }
        g_hash_table_add(textures->all, texture);
    }
    texture->users++;
    return texture;
}

void epi_gl_release_texture(gl_textures *textures, gl_texture *texture)
{
    if (texture && --texture->users == 0)
        g_hash_table_remove(textures->all, texture);
}

GLuint epi_gl_sampler(gl_textures *textures, const epi_material *material)
{
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    GLuint *sampler = &textures->samplers[material->wrap[0]][material->wrap[1]][material->nearest];
    if (!*sampler) {
        glGenSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[material->wrap[0]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[material->wrap[1]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, material->nearest ? GL_NEAREST : GL_LINEAR);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER,
                            textures->trilinear ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_NEAREST);
    }
    return *sampler;
}
