// Colour is averaged in linear light over what the alpha test keeps. Alpha is dithered, which keeps its coverage.
#include "mesh/detail/swatch.h"

#include "mesh/detail/shells.h"
#include "mesh/detail/texel.h"
#include "mesh/triangle.h"

enum { PIXELS_ACROSS = 70, LARGEST_SIDE = 512, TAPS = 4 };

// Where vertex alpha varies, a faint leaf keeps only a few of the texels, and chance must not decide how many.
enum { SMALLEST_SIDE = 16, SMALLEST_UNEVEN_SIDE = 64 };

typedef struct swatch {
    union {
        epi_material material;
        epi_pbr pbr;
    };
    epi_image image;
    uint8_t texels[];
} swatch;

// Of all that has one material or one epi_pbr.
typedef struct usage {
    double area, uv_area;
    float least_alpha, most_alpha; // of its vertices
} usage;

static void add_usage(GHashTable *all, const void *look, const epi_mesh *mesh, const epi_section *section)
{
    usage *sums = g_hash_table_lookup(all, look);
    if (!sums)
        g_hash_table_insert(all, (void *)look, sums = g_memdup2(&(usage){.least_alpha = INFINITY}, sizeof(usage)));
    for (uint32_t t = section->first_index / 3; t < (section->first_index + section->index_count) / 3; t++) {
        const float *a = epi_mesh_corner(mesh, t, 0)->uv, *b = epi_mesh_corner(mesh, t, 1)->uv,
                    *c = epi_mesh_corner(mesh, t, 2)->uv;
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        sums->area += vec_length(epi_triangle_cross(&triangle));
        sums->uv_area += fabs((double)(b[0] - a[0]) * (c[1] - a[1]) - (double)(b[1] - a[1]) * (c[0] - a[0]));
        for (size_t k = 0; k < 3; k++) {
            sums->least_alpha = min_float(sums->least_alpha, epi_mesh_corner(mesh, t, k)->color[3]);
            sums->most_alpha = max_float(sums->most_alpha, epi_mesh_corner(mesh, t, k)->color[3]);
        }
    }
}

// Returns the fraction of it that is kept.
static float filter_texel(const epi_material *material, const epi_image *small, uint32_t x, uint32_t y, uint8_t *texel)
{
    const float *linear_of = epi_linear_table();
    // Each texel's taps are shifted by the R2 sequence, or they might keep step with a pattern.
    const uint32_t turn = y * small->width + x;
    const float shift[2] = {((float)(turn * 193 % 256) + 0.5f) / 256, ((float)(turn * 146 % 256) + 0.5f) / 256};
    float sums[3] = {0};
    uint8_t alphas[TAPS * TAPS] = {0};
    uint32_t kept = 0;
    for (int i = 0; i < TAPS * TAPS; i++) {
        const int column = i % TAPS, row = i / TAPS;
        const float uv[2] = {((float)x + ((float)column + shift[0]) / TAPS) / (float)small->width,
                             ((float)y + ((float)row + shift[1]) / TAPS) / (float)small->height};
        const uint8_t *tap = epi_texel(material->image, material->wrap, uv);
        if ((float)tap[3] * material->color[3] < 255 * material->alpha_cutoff)
            continue;
        for (int k = 0; k < 3; k++)
            sums[k] += linear_of[tap[k]];
        alphas[kept++] = tap[3];
    }
    for (int k = 0; k < 3 && kept > 0; k++) {
        float linear = sums[k] / (float)kept;
        texel[k] =
            (uint8_t)(255 * (linear < 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f) + 0.5f);
    }
    // One tap's, since with their mean a fainter vertex would keep all of a leaf or none.
    texel[3] = alphas[turn * 157 % 256 * kept / 256];
    return (float)kept / (TAPS * TAPS);
}

// By error diffusion along the rows.
static void fill_image(const epi_material *material, const epi_image *small)
{
    float owed = 0;
    for (uint32_t i = 0; i < small->width * small->height; i++) {
        uint8_t *texel = small->rgba + 4 * i;
        const float kept = filter_texel(material, small, i % small->width, i / small->width, texel);
        const bool is_kept = kept == 1 || (kept > 0 && kept + owed >= 0.5f);
        owed += kept - (is_kept ? 1.0f : 0.0f);
        texel[3] = is_kept ? texel[3] : 0;
    }
}

// NULL if the material's image will do as it is. `zoom` is what its texture coordinates are scaled by.
static swatch *shrink(const epi_mesh *mesh, const usage *used, const epi_material *material, double zoom)
{
    const epi_image *full = material->image;
    // How many of its texels lie along a pixel, on average.
    const double footprint =
        zoom * sqrt(used->uv_area * full->width * full->height / used->area) * epi_mesh_diagonal(mesh) / PIXELS_ACROSS;
    if (!(footprint >= 2) || MAX(full->width, full->height) / footprint > LARGEST_SIDE)
        return NULL;
    const bool is_uneven = material->alpha_cutoff > 0 && used->least_alpha < used->most_alpha;
    const double smallest = is_uneven ? SMALLEST_UNEVEN_SIDE : SMALLEST_SIDE;
    const uint32_t width = (uint32_t)fmax(full->width / footprint, smallest),
                   height = (uint32_t)fmax(full->height / footprint, smallest);
    swatch *made = g_malloc0(sizeof *made + (size_t)4 * width * height);
    made->image = (epi_image){width, height, made->texels};
    fill_image(material, &made->image);
    return made;
}

static swatch *shrink_emission(const epi_mesh *mesh, const usage *used, const void *look)
{
    const epi_pbr *pbr = look;
    const epi_texture *map = &pbr->emission_map;
    const float(*rows)[3] = map->uv_rows;
    const epi_material opaque = {.image = map->image, .wrap = {map->wrap[0], map->wrap[1]}};
    swatch *made = shrink(mesh, used, &opaque, sqrtf(fabsf(rows[0][0] * rows[1][1] - rows[0][1] * rows[1][0])));
    if (made) {
        made->pbr = *pbr;
        made->pbr.emission_map.image = &made->image;
    }
    return made;
}

static swatch *shrink_color(const epi_mesh *mesh, const usage *used, const void *look)
{
    const epi_material *material = look;
    epi_material at_most_solid = *material;
    at_most_solid.color[3] *= used->most_alpha;
    swatch *made = shrink(mesh, used, &at_most_solid, 1);
    if (made) {
        made->material = *material;
        made->material.image = &made->image;
    }
    return made;
}

static void add_swatches(GHashTable *swatches, const epi_mesh *mesh, GHashTable *usages,
                         swatch *make(const epi_mesh *, const usage *, const void *))
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, usages);
    for (void *look, *used; g_hash_table_iter_next(&each, &look, &used);) {
        swatch *made = make(mesh, used, look);
        if (made)
            g_hash_table_insert(swatches, look, made);
    }
}

GHashTable *epi_make_swatches(const epi_mesh *mesh, const epi_companion *companion)
{
    g_autoptr(GHashTable) painted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) glowing = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < mesh->section_count; i++) {
        const epi_section *section = &mesh->sections[i];
        const epi_pbr *pbr = companion->pbr ? companion->pbr[i] : NULL;
        if (section->material->image)
            add_usage(painted, section->material, mesh, section);
        if (pbr && pbr->emission_map.image)
            add_usage(glowing, pbr, mesh, section);
    }
    GHashTable *swatches = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    add_swatches(swatches, mesh, painted, shrink_color);
    add_swatches(swatches, mesh, glowing, shrink_emission);
    return swatches;
}
