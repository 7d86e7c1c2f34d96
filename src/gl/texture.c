// Images on the GPU, with their mipmaps.
#include "gl/texture.h"

#include "gl/mask.h"

#include <stb/stb_image_resize.h>
#include <string.h>

static guint hash_texture(gconstpointer key)
{
    return g_direct_hash(((const gl_texture *)key)->image);
}

static gboolean same_texture(gconstpointer left, gconstpointer right)
{
    const gl_texture *a = left, *b = right;
    return a->image == b->image && a->digest == b->digest && a->use == b->use && a->threshold == b->threshold;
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
    glDeleteSamplers(sizeof textures->samplers / sizeof(GLuint), &textures->samplers[0][0][0][0]);
}

static size_t texel_count(const epi_image *image)
{
    return (size_t)image->width * image->height;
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
    gl_coverage coverage = {0};
    if (threshold)
        epi_gl_measure_coverage(image, threshold, &coverage);
    epi_image current = *image;
    g_autofree uint8_t *owned = NULL;
    if (threshold && (current.rgba = owned = g_try_malloc_n(texel_count(image), 4))) {
        memcpy(owned, image->rgba, 4 * texel_count(image));
        epi_gl_bleed_colors(&current, threshold, true);
    }
    while (current.rgba) {
        bool fits = MAX(current.width, current.height) <= (uint32_t)largest;
        if (fits && !threshold) {
            upload_level(&current, 0, format, uploaded);
            glGenerateMipmap(GL_TEXTURE_2D);
            return true;
        }
        // The next level comes from this one's true alpha, so it is made first.
        epi_image half;
        halve(&current, threshold > 0, &half);
        if (fits && texel_count(&current) < texel_count(image)) {
            epi_gl_bleed_colors(&current, 1, false);
            epi_gl_restore_coverage(&current, threshold, &coverage);
        } else if (fits) {
            epi_gl_lower_alpha(&current, threshold);
        }
        if (fits)
            upload_level(&current, level++, format, uploaded);
        g_free(owned);
        owned = half.rgba;
        if (fits && MAX(current.width, current.height) <= SMALLEST_ATLAS) {
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, level - 1);
            return true;
        }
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

gl_texture *epi_gl_acquire_texture(gl_textures *textures, const epi_image *image, uint64_t digest, gl_texture_use use,
                                   int threshold, uint64_t *uploaded)
{
    gl_texture key = {.image = image, .digest = digest, .use = use, .threshold = threshold};
    gl_texture *texture = g_hash_table_lookup(textures->all, &key);
    if (!texture) {
        texture = g_memdup2(&key, sizeof key);
        glGenTextures(1, &texture->name);
        glActiveTexture(GL_TEXTURE0);
        glBindTexture(GL_TEXTURE_2D, texture->name);
        reset_unpacking();
        if (use == TEXTURE_ATLAS)
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, EPI_IMPOSTOR_MIPS - 1);
        bool made = upload_levels(image, threshold, textures->srgb && use == TEXTURE_COLOR ? GL_SRGB8_ALPHA8 : GL_RGBA8,
                                  uploaded);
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

GLuint epi_gl_sampler(gl_textures *textures, const epi_wrap wrap[2], bool nearest, int last_mip)
{
    static const GLint wraps[] = {GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT};
    GLuint *sampler = &textures->samplers[wrap[0]][wrap[1]][nearest][last_mip];
    if (!*sampler) {
        glGenSamplers(1, sampler);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_S, wraps[wrap[0]]);
        glSamplerParameteri(*sampler, GL_TEXTURE_WRAP_T, wraps[wrap[1]]);
        glSamplerParameterf(*sampler, GL_TEXTURE_MAX_LOD, (float)last_mip);
        glSamplerParameteri(*sampler, GL_TEXTURE_MAG_FILTER, nearest ? GL_NEAREST : GL_LINEAR);
        glSamplerParameteri(*sampler, GL_TEXTURE_MIN_FILTER,
                            textures->trilinear ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR_MIPMAP_NEAREST);
    }
    return *sampler;
}
