// A software rasteriser, which sees a mesh as the renderer does, for measuring levels of detail and baking impostors.
#ifndef EPI_MESH_DETAIL_RASTER_H
#define EPI_MESH_DETAIL_RASTER_H

#include "math/vector.h"
#include "mesh/mesh.h"

enum { EPI_BAND = 8 }; // rows

// An orthographic view of a rectangle. Rows go along `up`.
typedef struct epi_lens {
    vec center, right, up, back; // `back` is towards the viewer
    vec sun;
    double half_width, half_height;
    int width, height; // in pixels
    int grid;          // a pixel has this many samples each way
    int skipped_bands; // that are left out after each band that is drawn
} epi_lens;

// How many of the rows under this one are drawn. A film gets only those, numbered in turn.
static inline int epi_rows_under(const epi_lens *lens, int y)
{
    const int period = EPI_BAND * (1 + lens->skipped_bands);
    return y / period * EPI_BAND + MIN(y % period, EPI_BAND);
}

// The means over a pixel's samples, where one that hits nothing counts as zero.
typedef struct epi_pixel {
    float coverage;
    float color[3];  // the square root of the linear colour, which averages much as a framebuffer's sRGB does
    float normal[3]; // on the viewer's side
    float facet[3];  // the normal of one of the samples that hit, each being as likely. It is not scaled by coverage
    float lot;       // which picks that one: from 0 to 1
    float openness, leaf, gloss, glow;
    float depth;    // from the lens's centre towards the viewer
    float shown[3]; // the colour in the lens's sun, as a square root too
} epi_pixel;

// A picture's samples, summed by which way their normals lean from the viewer.
enum { EPI_SLOPES = 12 };
typedef struct epi_slopes {
    epi_pixel cells[EPI_SLOPES * EPI_SLOPES];
} epi_slopes;

// The square root of the light on a surface, much as daylight.glsl shades it. `facing` is its cosine to the sun.
static inline float epi_light(float facing, float leaf, float openness, float glow)
{
    float sun = max_float((1 - 0.42f * leaf) * facing + 0.28f * leaf, 0) + 0.28f * leaf * max_float(-facing, 0);
    float light = 0.4f * openness + 0.9f * sun * (0.35f + 0.65f * openness);
    return sqrtf(max_float(light + (1 - light) * glow, 0));
}

typedef struct epi_subject_mesh {
    const epi_mesh *mesh;
    const epi_companion *companion;
    GHashTable *swatches; // from epi_make_swatches
} epi_subject_mesh;

// Is given a picture a row at a time, since a large one would not stay in the cache.
typedef struct epi_film {
    void (*take_row)(void *picture, const epi_lens *lens, int y, const epi_pixel *row);
    void *picture;
    epi_slopes *slopes; // which a mesh is added to, or NULL
} epi_film;

void epi_rasterize(const epi_subject_mesh *subject, const epi_lens *lens, epi_film film);

#endif
