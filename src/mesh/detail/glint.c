// A collapse lets one face grow at the cost of others, which matte light hardly shows, but a highlight does. Each
// picture is lit anew from its histogram of normals, with the sun just where each common one would mirror it.
#include "mesh/detail/glint.h"

// Of the picture. A glint on less could not move its mean colour far.
static const float least_fraction = 0.015f;

// Sharper highlights would fall between the histogram's cells.
static const float least_roughness = 0.35f;

typedef struct slope {
    vec normal;
    float fraction, albedo[3], leaf, openness, glow, roughness;
} slope;

typedef struct relief {
    slope slopes[EPI_SLOPES * EPI_SLOPES];
    int count;
} relief;

bool epi_has_glints(const epi_mesh *mesh, const epi_companion *companion)
{
    for (uint32_t i = 0; companion->pbr && i < mesh->section_count; i++) {
        const epi_pbr *pbr = companion->pbr[i];
        if (pbr && pbr->specular > 0 && (pbr->roughness < 0.75f || pbr->roughness_map.image))
            return true;
    }
    return false;
}

static void read_relief(const epi_slopes *from, relief *to)
{
    float total = 0;
    to->count = 0;
    for (const epi_pixel *cell = from->cells; cell != from->cells + G_N_ELEMENTS(from->cells); cell++) {
        if (!(cell->coverage > 0))
            continue;
        const float each = 1 / cell->coverage;
        slope *own = &to->slopes[to->count++];
        *own = (slope){.normal = vec_unit(vec_of_floats(cell->normal)),
                       .fraction = cell->coverage,
                       .leaf = cell->leaf * each,
                       .openness = cell->openness * each,
                       .glow = cell->glow * each,
                       .roughness = max_float(1 - cell->gloss * each, least_roughness)};
        for (int i = 0; i < 3; i++)
            own->albedo[i] = cell->color[i] * each * cell->color[i] * each;
        total += cell->coverage;
    }
    for (int i = 0; i < to->count; i++)
        to->slopes[i].fraction /= total;
}

// The sun's part of `highlight` in pixel.glsl. `lit`, `seen` and `aligned` are the normal's cosines to the sun, the
// viewer and halfway between them.
static float highlight(const slope *at, float lit, float seen, float aligned, float fresnel)
{
    if (lit <= 0 || seen <= 0)
        return 0;
    const float width = at->roughness * at->roughness, peak = aligned * aligned * (width * width - 1) + 1;
    const float visible = 0.5f / ((1 - width) * 2 * lit * seen + width * (lit + seen) + 1e-4f);
    return min_float(3 * (1 - at->roughness), 1) * width * width / (peak * peak) * visible * lit * fresnel *
           min_float(seen * (20 - 17 * at->leaf), 1) * (0.35f + 0.65f * at->openness) * (1 - at->glow);
}

static void find_mean_color(const relief *picture, vec back, vec halfway, float color[3])
{
    const double cosine = vec_dot(halfway, back);
    const vec sun = vec_sub(vec_scale(halfway, 2 * cosine), back);
    const float fresnel = 0.04f + 0.2f * powf(1 - (float)cosine, 5);
    color[0] = color[1] = color[2] = 0;
    for (const slope *at = picture->slopes; at != picture->slopes + picture->count; at++) {
        const float lit = (float)vec_dot(at->normal, sun), light = epi_light(lit, at->leaf, at->openness, at->glow);
        const float shine =
            highlight(at, lit, (float)vec_dot(at->normal, back), (float)vec_dot(at->normal, halfway), fresnel);
        for (int i = 0; i < 3; i++)
            color[i] += at->fraction * sqrtf(min_float(at->albedo[i] * light * light + shine, 1));
    }
}

float epi_compare_glints(const epi_slopes *a, const epi_slopes *b, vec back)
{
    relief both[2];
    read_relief(a, &both[0]);
    read_relief(b, &both[1]);
    float most = 0;
    for (int k = 0; k < 2; k++) {
        for (const slope *at = both[k].slopes; at != both[k].slopes + both[k].count; at++) {
            if (at->fraction < least_fraction || vec_dot(at->normal, back) <= 0)
                continue;
            float colors[2][3];
            find_mean_color(&both[0], back, at->normal, colors[0]);
            find_mean_color(&both[1], back, at->normal, colors[1]);
            for (int i = 0; i < 3; i++)
                most = max_float(most, fabsf(colors[0][i] - colors[1][i]));
        }
    }
    return most;
}
