// Preparing an alpha-tested image and its mipmaps for filtering.
#ifndef EPI_GL_MASK_H
#define EPI_GL_MASK_H

#include <epiphyte/mesh.h>

// How a section's alpha test falls on its image. All are of 255, and 0 if it is opaque.
typedef struct gl_cutout {
    int threshold; // a texel is kept from this alpha, at the most solid vertex
    // What the threshold becomes in the texture. Filtering would wear away what is kept at a high one, since no alpha
    // could be far enough above it to make up for a clear neighbour.
    int stored;
} gl_cutout;

// The alpha of a section's most solid vertex, which its mipmaps are made for.
typedef struct gl_vertex_alpha {
    float solid;
    bool varies;
} gl_vertex_alpha;

gl_vertex_alpha epi_gl_find_vertex_alpha(const epi_mesh *mesh, const epi_section *section);
gl_cutout epi_gl_find_cutout(const epi_material *material, gl_vertex_alpha alpha);

// A mask of fewer texels each way cannot hold the coverage and colour of the leaves in an atlas, nor any image keep its
// parts apart.
enum { SMALLEST_ATLAS = 32 };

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

// How alpha rises from clear in a section's part of its image.
typedef struct gl_rims {
    float peak;  // from 0 to 1
    float width; // in texels, on average and with filtering
} gl_rims;

gl_rims epi_gl_measure_rims(const epi_mesh *mesh, const epi_section *section);

// What the texture's alpha is to be multiplied by.
float epi_gl_alpha_gain(gl_cutout cutout);

// Gives the first level its alpha as it is stored.
void epi_gl_lower_alpha(epi_image *image, gl_cutout cutout);

// Averaging moves alpha across the threshold, which strips distant foliage bare or closes its gaps. This scales it
// until, with the gain, the same fraction of each tile is kept.
void epi_gl_restore_coverage(epi_image *image, gl_cutout cutout, const gl_coverage *coverage);

#endif
