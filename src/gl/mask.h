// Preparing an alpha-tested image and its mipmaps for filtering.
#ifndef EPI_GL_MASK_H
#define EPI_GL_MASK_H

#include <epiphyte/mesh.h>

// The alpha of a section's most solid vertex, which its mipmaps are made for.
typedef struct gl_vertex_alpha {
    float solid;
    bool varies;
} gl_vertex_alpha;

gl_vertex_alpha epi_gl_find_vertex_alpha(const epi_mesh *mesh, const epi_section *section);

// The alpha, of 255, from which a texel is kept at that vertex. 0 if the material is opaque, and 256 if none is kept.
int epi_gl_alpha_threshold(const epi_material *material, gl_vertex_alpha alpha);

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

// The least and most of one of a section's texture coordinates, after a row of a transform. False if the image is
// tiled.
bool epi_gl_find_uv_range(const epi_mesh *mesh, const epi_section *section, const float row[3], float range[2]);

// How alpha rises from clear in a section's part of its image.
typedef struct gl_rims {
    float peak;  // from 0 to 1
    float width; // in texels, on average and with filtering
} gl_rims;

gl_rims epi_gl_measure_rims(const epi_mesh *mesh, const epi_section *section);

// Where the threshold is high, filtering would wear away what is kept, since no alpha could be far enough above it to
// make up for a clear neighbour. So such an image's alpha is stored lower, and is to be multiplied by this.
float epi_gl_alpha_gain(int threshold);

// Gives the first level its alpha as it is stored.
void epi_gl_lower_alpha(epi_image *image, int threshold);

// Averaging moves alpha across the threshold, which strips distant foliage bare or closes its gaps. This scales it
// until, with the gain, the same fraction of each tile is kept.
void epi_gl_restore_coverage(epi_image *image, int threshold, const gl_coverage *coverage);

#endif
