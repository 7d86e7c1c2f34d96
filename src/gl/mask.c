// Preparing an alpha-tested image and its mipmaps for filtering.
#include "gl/mask.h"

#include <glib.h>
#include <math.h>

static size_t texel_count(const epi_image *image)
{
    return (size_t)image->width * image->height;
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

double epi_gl_measure_coverage(const epi_image *image, int threshold)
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

void epi_gl_restore_coverage(epi_image *image, int threshold, double coverage)
{
    size_t histogram[256] = {0}, wanted = (size_t)ceil(coverage * (double)texel_count(image));
    count_filtered_alpha(image, histogram);
    int least = 255;
    for (size_t kept = histogram[least]; least > 1 && kept < wanted;)
        kept += histogram[--least];
    // Where the texels that count are all but solid, scaling would only bring them to the brink.
    least = MIN(least, MAX(threshold, 192));
    for (size_t i = 0; least != threshold && i < texel_count(image); i++)
        image->rgba[4 * i + 3] = (uint8_t)MIN(255, image->rgba[4 * i + 3] * (threshold + 1) / least);
}
