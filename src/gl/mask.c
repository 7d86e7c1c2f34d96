// Preparing an alpha-tested image and its mipmaps for filtering.
#include "gl/mask.h"

#include <glib.h>
#include <math.h>

enum { NARROWEST_TILE = 4 }; // in texels

static size_t texel_count(const epi_image *image)
{
    return (size_t)image->width * image->height;
}

gl_vertex_alpha epi_gl_find_vertex_alpha(const epi_mesh *mesh, const epi_section *section)
{
    float least = INFINITY, most = 1e-6f;
    for (uint32_t i = 0; i < section->index_count && section->material->alpha_cutoff > 0; i++) {
        const float alpha = mesh->vertices[mesh->indices[section->first_index + i]].color[3];
        least = fminf(least, alpha);
        most = fmaxf(most, alpha);
    }
    // One that varies counts in eighths, so that a mesh, its levels and its pieces mostly share a texture.
    return least < most ? (gl_vertex_alpha){fmaxf(ceilf(8 * most - 0.01f), 1) / 8, true}
                        : (gl_vertex_alpha){most, false};
}

int epi_gl_alpha_threshold(const epi_material *material, gl_vertex_alpha alpha)
{
    if (!(material->alpha_cutoff > 0))
        return 0;
    const float solid = material->color[3] * alpha.solid;
    if (material->alpha_cutoff > solid)
        return 256;
    return (int)fmaxf(1, fminf(255, ceilf(255 * material->alpha_cutoff / solid)));
}

typedef struct mean {
    uint64_t sums[3], count;
} mean;

static void add_if_kept(mean *to, const uint8_t *texel, int threshold)
{
    if (texel[3] < threshold)
        return;
    for (int i = 0; i < 3; i++)
        to->sums[i] += texel[i];
    to->count++;
}

static void store_mean(const mean *from, uint8_t *texel)
{
    for (int i = 0; i < 3 && from->count > 0; i++)
        texel[i] = (uint8_t)(from->sums[i] / from->count);
}

void epi_gl_bleed_colors(epi_image *image, int threshold, bool everywhere)
{
    size_t width = image->width, height = image->height;
    mean whole = {0};
    for (size_t i = 0; everywhere && i < texel_count(image); i++)
        add_if_kept(&whole, image->rgba + 4 * i, threshold);
    uint8_t usual[3] = {0};
    store_mean(&whole, usual);
    for (size_t y = 0; y < height; y++) {
        const uint8_t *rows[3] = {image->rgba + 4 * width * (y ? y - 1 : 0), image->rgba + 4 * width * y,
                                  image->rgba + 4 * width * MIN(y + 1, height - 1)};
        for (size_t x = 0; x < width; x++) {
            uint8_t *texel = image->rgba + 4 * (width * y + x);
            if (texel[3] >= threshold)
                continue;
            const size_t columns[3] = {x ? x - 1 : 0, x, MIN(x + 1, width - 1)};
            mean around = {0};
            for (int k = 0; k < 9; k++)
                add_if_kept(&around, rows[k / 3] + 4 * columns[k % 3], threshold);
            for (int i = 0; i < 3 && whole.count > 0; i++)
                texel[i] = usual[i];
            store_mean(&around, texel);
        }
    }
}

// A rectangle of texels, up to but without its second corner.
typedef struct tile {
    size_t x[2], y[2];
} tile;

static tile tile_at(const epi_image *image, size_t column, size_t columns, size_t row, size_t rows)
{
    return (tile){{column * image->width / columns, (column + 1) * image->width / columns},
                  {row * image->height / rows, (row + 1) * image->height / rows}};
}

static uint8_t *alpha_at(const epi_image *image, size_t x, size_t y)
{
    return image->rgba + 4 * (y * image->width + x) + 3;
}

void epi_gl_measure_coverage(const epi_image *image, int threshold, gl_coverage *coverage)
{
    for (size_t i = 0; i < MASK_TILES * MASK_TILES; i++) {
        const tile own = tile_at(image, i % MASK_TILES, MASK_TILES, i / MASK_TILES, MASK_TILES);
        // In a small image, tiles share a texel.
        const size_t right = MAX(own.x[1], own.x[0] + 1), end = MAX(own.y[1], own.y[0] + 1);
        size_t kept = 0;
        for (size_t y = own.y[0]; y < end; y++)
            for (size_t x = own.x[0]; x < right; x++)
                kept += *alpha_at(image, x, y) >= threshold;
        coverage->tiles[i / MASK_TILES][i % MASK_TILES] = (float)kept / (float)((right - own.x[0]) * (end - own.y[0]));
    }
}

bool epi_gl_find_uv_range(const epi_mesh *mesh, const epi_section *section, const float row[3], float range[2])
{
    range[0] = 1;
    range[1] = 0;
    for (uint32_t i = 0; i < section->index_count; i++) {
        const float *uv = mesh->vertices[mesh->indices[section->first_index + i]].uv;
        const float at = row[0] * uv[0] + row[1] * uv[1] + row[2];
        if (fabsf(at - 0.5f) > 0.51f)
            return false;
        range[0] = fminf(range[0], at);
        range[1] = fmaxf(range[1], at);
    }
    return true;
}

// All of the image in a direction in which the section tiles it.
static tile find_used_part(const epi_mesh *mesh, const epi_section *section)
{
    const epi_image *image = section->material->image;
    const float unmoved[2][3] = {{1, 0, 0}, {0, 1, 0}};
    size_t ends[2][2];
    for (int k = 0; k < 2; k++) {
        float range[2];
        const bool is_tiled = !epi_gl_find_uv_range(mesh, section, unmoved[k], range);
        const size_t side = k ? image->height : image->width;
        ends[k][0] = is_tiled ? 0 : (size_t)(fmaxf(range[0], 0) * (float)side);
        ends[k][1] = is_tiled ? side : MIN((size_t)(range[1] * (float)side) + 1, side);
    }
    return (tile){{ends[0][0], ends[0][1]}, {ends[1][0], ends[1][1]}};
}

// Across a ramp, the sum of a × (1 - a) is a sixth of its width, and that of the slope is 1.
gl_rims epi_gl_measure_rims(const epi_mesh *mesh, const epi_section *section)
{
    const epi_image *image = section->material->image;
    const tile used = find_used_part(mesh, section);
    int peak = 0;
    for (size_t y = used.y[0]; y < used.y[1] && peak < 255; y++)
        for (size_t x = used.x[0]; x < used.x[1]; x++)
            peak = MAX(peak, *alpha_at(image, x, y));
    double softness = 0, slope = 0;
    for (size_t y = used.y[0]; y < used.y[1] && peak > 0; y += 1 + (used.y[1] - used.y[0]) / 256 * 2) {
        for (size_t x = used.x[0]; x < used.x[1]; x++) {
            const int own = *alpha_at(image, x, y), across = *alpha_at(image, MIN(x + 1, image->width - 1), y) - own,
                      down = *alpha_at(image, x, MIN(y + 1, image->height - 1)) - own;
            softness += (double)(own * (peak - own)) / peak;
            slope += sqrt(across * across + down * down);
        }
    }
    return (gl_rims){(float)peak / 255, (float)hypot(1, 6 * softness / (slope + 1))};
}

// Alpha as bilinear filtering gives it, a quarter of a texel from each centre in each of two opposite directions.
static void count_filtered_alpha(const epi_image *image, const tile *within, size_t histogram[256])
{
    for (size_t y = within->y[0]; y < within->y[1]; y++) {
        const size_t rows[2] = {y ? y - 1 : 0, MIN(y + 1, image->height - 1)};
        for (size_t x = within->x[0]; x < within->x[1]; x++) {
            const size_t columns[2] = {x ? x - 1 : 0, MIN(x + 1, image->width - 1)};
            for (int k = 0; k < 2; k++)
                histogram[(9 * *alpha_at(image, x, y) + 3 * *alpha_at(image, columns[k], y) +
                           3 * *alpha_at(image, x, rows[k]) + *alpha_at(image, columns[k], rows[k])) /
                          16]++;
        }
    }
}

// The alpha from which a tile would have this coverage.
static int find_cutoff(const epi_image *image, const tile *own, int threshold, double coverage)
{
    size_t histogram[256] = {0};
    count_filtered_alpha(image, own, histogram);
    const size_t wanted = (size_t)lround(2 * coverage * (double)((own->x[1] - own->x[0]) * (own->y[1] - own->y[0])));
    size_t kept_now = 0;
    for (int alpha = threshold; alpha < 256; alpha++)
        kept_now += histogram[alpha];
    if (wanted == 0 || kept_now == wanted)
        return threshold;
    int least = 255;
    for (size_t kept = histogram[least]; least > 1 && kept < wanted;)
        kept += histogram[--least];
    return MIN(least, MAX(threshold, 192)); // so that solid texels pass by a third
}

// What it becomes in the texture. One that no texel reaches must stay so.
static int stored_threshold(int threshold)
{
    return threshold > 255 ? threshold : MIN(threshold, 128);
}

float epi_gl_alpha_gain(int threshold)
{
    const int stored = stored_threshold(threshold);
    return stored < threshold ? ((float)threshold + 0.5f) / (float)stored : 1;
}

// So that an alpha of `cutoff` just passes.
static void scale_alpha(epi_image *image, const tile *own, int cutoff, int threshold)
{
    const int passing = stored_threshold(threshold) + (cutoff != threshold);
    for (size_t y = own->y[0]; y < own->y[1] && passing != cutoff; y++)
        for (size_t x = own->x[0]; x < own->x[1]; x++)
            *alpha_at(image, x, y) = (uint8_t)MIN(255, *alpha_at(image, x, y) * passing / cutoff);
}

void epi_gl_lower_alpha(epi_image *image, int threshold)
{
    scale_alpha(image, &(tile){{0, image->width}, {0, image->height}}, threshold, threshold);
}

// A power of two, so that each is made of whole ones of the full image's.
static size_t count_tiles(uint32_t texels)
{
    size_t count = MASK_TILES;
    while (count > 1 && count * NARROWEST_TILE > texels)
        count /= 2;
    return count;
}

void epi_gl_restore_coverage(epi_image *image, int threshold, const gl_coverage *coverage)
{
    const size_t columns = count_tiles(image->width), rows = count_tiles(image->height);
    double wanted[MASK_TILES * MASK_TILES] = {0};
    for (size_t y = 0; y < MASK_TILES; y++)
        for (size_t x = 0; x < MASK_TILES; x++)
            wanted[y * rows / MASK_TILES * columns + x * columns / MASK_TILES] +=
                coverage->tiles[y][x] * (double)(rows * columns) / (MASK_TILES * MASK_TILES);
    // All are found before any is changed, since filtering reads across their borders.
    int cutoffs[MASK_TILES * MASK_TILES];
    for (size_t i = 0; i < rows * columns; i++) {
        const tile own = tile_at(image, i % columns, columns, i / columns, rows);
        cutoffs[i] = find_cutoff(image, &own, threshold, wanted[i]);
    }
    for (size_t i = 0; i < rows * columns; i++) {
        const tile own = tile_at(image, i % columns, columns, i / columns, rows);
        scale_alpha(image, &own, cutoffs[i], threshold);
    }
}
