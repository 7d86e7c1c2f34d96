// Preparing an alpha-tested image and its mipmaps for filtering.
#ifndef EPI_GL_MASK_H
#define EPI_GL_MASK_H

#include <epiphyte/mesh.h>

// A texel is kept if its alpha is at least `threshold`.

// Colours the texels that are not kept like those that are, since filtering blends the two. An image's own colours
// there are often black or white. `everywhere` is for the first level; in the rest only the rims need it.
void epi_gl_bleed_colors(epi_image *image, int threshold, bool everywhere);

// The fraction of each tile of an image that passes the test. An atlas needs that tile by tile: over the whole, its
// sparse parts would give up their coverage to its dense ones.
enum { MASK_TILES = 16 };
typedef struct gl_coverage {
    float tiles[MASK_TILES][MASK_TILES];
} gl_coverage;

void epi_gl_measure_coverage(const epi_image *image, int threshold, gl_coverage *coverage);

// Where the threshold is high, filtering would wear away what is kept, since no alpha could be far enough above it to
// make up for a clear neighbour. So such an image's alpha is stored lower, and is to be multiplied by this.
float epi_gl_alpha_gain(int threshold);

// Gives the first level its alpha as it is stored.
void epi_gl_lower_alpha(epi_image *image, int threshold);

// Averaging moves alpha across the threshold, which strips distant foliage bare or closes its gaps. This scales it
// until, with the gain, the same fraction of each tile is kept.
void epi_gl_restore_coverage(epi_image *image, int threshold, const gl_coverage *coverage);

#endif
