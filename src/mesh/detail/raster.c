// Triangles are scan-converted into a visibility buffer, and only what stays visible is shaded.
#include "mesh/detail/raster.h"

#include "mesh/detail/texel.h"
#include "mesh/triangle.h"

#include <string.h>

typedef struct sample {
    float depth, u, v; // u and v are the weights of the second and third corners
    uint32_t face;     // counted from 1
} sample;

// A triangle that some sample has hit.
typedef struct face {
    const uint32_t *corners;
    const epi_material *material;
    const epi_pbr *pbr;
    float normal[3]; // of its plane, on the viewer's side
    bool has_images;
} face;

typedef struct raster {
    const epi_mesh *mesh;
    const epi_foliage_vertex *foliage;
    const epi_lens *lens;
    int width, height; // in samples
    float (*points)[3];
    int *rows_under; // for each row of samples and one more, how many before it are drawn
    sample *samples;
    face *faces;
    uint32_t face_count;
    const float *linear;
    epi_slopes *slopes;
    float sun[3], right[3], up[3];
} raster;

#define BLEND(a, b, c, field, at) \
    ((a)->field + (at)->u * ((b)->field - (a)->field) + (at)->v * ((c)->field - (a)->field))

// Samples are at whole numbers.
static void project(raster *r)
{
    const epi_lens *lens = r->lens;
    vec right = vec_scale(lens->right, r->width / (2 * lens->half_width));
    vec up = vec_scale(lens->up, r->height / (2 * lens->half_height));
    for (uint32_t i = 0; i < r->mesh->vertex_count; i++) {
        vec offset = vec_sub(vec_of_floats(r->mesh->vertices[i].position), lens->center);
        vec_store_floats((vec){clamp(vec_dot(offset, right), -1e6, 1e6) + (r->width - 1) / 2.0,
                               clamp(vec_dot(offset, up), -1e6, 1e6) + (r->height - 1) / 2.0,
                               vec_dot(offset, lens->back)},
                         r->points[i]);
    }
}

// The samples from one coordinate to another. False if there are none.
static bool find_range(float low, float high, int count, int range[2])
{
    low = max_float(low, 0);
    high = min_float(high, (float)count - 1);
    range[0] = (int)low + ((float)(int)low < low);
    range[1] = (int)(high + 1) - 1;
    return range[0] <= range[1];
}

// Narrows a row's range to where a weight, which is `start` at 0 and changes by `slope`, is not negative.
static void clip_row(float start, float slope, float inverse_slope, float range[2])
{
    float crossing = -(start + 1e-5f) * inverse_slope;
    range[0] = slope > 0 ? max_float(range[0], crossing) : range[0];
    range[1] = slope < 0 ? min_float(range[1], crossing) : slope == 0 && start < -1e-5f ? -2 : range[1];
}

static bool draw_row(raster *r, const face *f, sample *row, const int xs[2], sample at, const sample *step)
{
    const epi_vertex *all = r->mesh->vertices, *a = all + f->corners[0], *b = all + f->corners[1],
                     *c = all + f->corners[2];
    bool is_masked = f->material->alpha_cutoff > 0, hit = false;
    for (int x = xs[0]; x <= xs[1]; x++, at.depth += step->depth, at.u += step->u, at.v += step->v) {
        if ((!row[x].face || at.depth > row[x].depth) &&
            (!is_masked || epi_is_kept(f->material, (float[]){BLEND(a, b, c, uv[0], &at), BLEND(a, b, c, uv[1], &at)},
                                       BLEND(a, b, c, color[3], &at)))) {
            row[x] = at;
            hit = true;
        }
    }
    return hit;
}

static void draw_triangle(raster *r, face *f)
{
    const float *a = r->points[f->corners[0]], *b = r->points[f->corners[1]], *c = r->points[f->corners[2]];
    int xs[2], ys[2];
    if (!find_range(min_float(min_float(a[0], b[0]), c[0]), max_float(max_float(a[0], b[0]), c[0]), r->width, xs) ||
        !find_range(min_float(min_float(a[1], b[1]), c[1]), max_float(max_float(a[1], b[1]), c[1]), r->height, ys) ||
        r->rows_under[ys[0]] == r->rows_under[ys[1] + 1])
        return;
    float area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    if (!((f->material->double_sided ? fabsf(area) : area) > 1e-9f))
        return;
    const float ux = (c[1] - a[1]) / area, uy = (a[0] - c[0]) / area, vx = (a[1] - b[1]) / area,
                vy = (b[0] - a[0]) / area;
    const float inverses[3] = {1 / ux, 1 / vx, -1 / (ux + vx)};
    const sample step = {ux * (b[2] - a[2]) + vx * (c[2] - a[2]), ux, vx, 0};
    bool hit = false;
    for (int y = ys[0]; y <= ys[1]; y++) {
        if (r->rows_under[y] == r->rows_under[y + 1])
            continue;
        float u = ((float)y - a[1]) * uy, v = ((float)y - a[1]) * vy, range[2] = {-2e6f, 2e6f}; // level with `a`
        clip_row(u, ux, inverses[0], range);
        clip_row(v, vx, inverses[1], range);
        clip_row(1 - u - v, -(ux + vx), inverses[2], range);
        if (range[0] > range[1] || !find_range(a[0] + range[0], a[0] + range[1], r->width, xs))
            continue;
        u += ((float)xs[0] - a[0]) * ux;
        v += ((float)xs[0] - a[0]) * vx;
        const sample first = {a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2]), u, v, r->face_count + 1};
        hit |= draw_row(r, f, r->samples + (size_t)r->rows_under[y] * (size_t)r->width, xs, first, &step);
    }
    if (hit) {
        epi_triangle triangle = epi_mesh_triangle(r->mesh, (size_t)(f->corners - r->mesh->indices) / 3);
        vec_store_floats(vec_unit(vec_scale(epi_triangle_cross(&triangle), area)), f->normal);
        r->faces[r->face_count++] = *f;
    }
}

// --- Shading, which follows the renderer's ---

static float dot_floats(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void find_normal(const face *f, const epi_vertex *const v[3], const sample *at, float normal[3])
{
    for (int i = 0; i < 3; i++)
        normal[i] = BLEND(v[0], v[1], v[2], normal[i], at);
    float behind = f->material->double_sided ? min_float(dot_floats(normal, f->normal), 0) : 0;
    float scale = 1 / sqrtf(dot_floats(normal, normal) + 1e-12f);
    for (int i = 0; i < 3; i++)
        normal[i] = (normal[i] - 2 * behind * f->normal[i]) * scale;
}

static float find_openness(const raster *r, const face *f, const sample *at, const float normal[3])
{
    const float weights[3] = {1 - at->u - at->v, at->u, at->v};
    float sum = 0;
    for (int i = 0; i < 3; i++) {
        const epi_foliage_vertex *vertex = &r->foliage[f->corners[i]];
        const float opening[3] = {vertex->opening[0], vertex->opening[1], vertex->opening[2]};
        sum += weights[i] * ((float)vertex->openness * (1.0f / 255) + dot_floats(opening, normal) * (1.0f / 127));
    }
    return min_float(max_float(sum, 0), 1);
}

// Sets how it is shown, its colour, and the fraction of that which needs no light. One fraction serves all three
// channels, so where emission has a hue of its own, the colour is the one that comes out right in the light that such a
// place usually gets. Its normal, leaf and openness must be set first.
static void find_color(const raster *r, const face *f, const epi_vertex *const v[3], const sample *at,
                       const float uv[2], epi_pixel *own)
{
    const epi_material *material = f->material;
    const uint8_t *texel = epi_texel(material->image, material->wrap, uv);
    const uint8_t *glow = f->pbr && f->pbr->emission_map.image ? epi_texture_texel(&f->pbr->emission_map, uv) : NULL;
    float albedo[3], emission[3], emitted = 0, total = 1e-9f;
    for (int i = 0; i < 3; i++) {
        albedo[i] = max_float(material->color[i] * BLEND(v[0], v[1], v[2], color[i], at) * r->linear[texel[i]], 0);
        emission[i] =
            max_float(material->emission[i] + (f->pbr ? f->pbr->emission[i] * (glow ? r->linear[glow[i]] : 1) : 0), 0);
        emitted += min_float(emission[i], 1);
        total += min_float(albedo[i] + emission[i], 1);
    }
    own->glow = material->unlit ? 1 : min_float(emitted / total, 1);
    const float light = material->unlit ? 1 : epi_light(dot_floats(own->normal, r->sun), own->leaf, own->openness, 0);
    const float usual = 0.08f + 0.65f * own->openness; // the linear light there, over all sides and suns
    for (int i = 0; i < 3; i++) {
        if (material->unlit || emitted == 0) {
            own->color[i] = sqrtf(min_float(albedo[i], 1));
            own->shown[i] = min_float(own->color[i] * light, 1);
        } else {
            own->color[i] = sqrtf(min_float((albedo[i] * usual + emission[i]) / (usual + (1 - usual) * own->glow), 1));
            own->shown[i] = sqrtf(min_float(albedo[i] * light * light + emission[i], 1));
        }
    }
}

static float read_map(const epi_texture *map, const float uv[2], int channel)
{
    return map->image ? (float)epi_texture_texel(map, uv)[channel] / 255 : 1;
}

// Reservoir sampling, where what is left of the lot serves for the next draw.
static void offer_facet(epi_pixel *pixel, const float normal[3], float chance)
{
    const bool wins = pixel->lot < chance;
    if (wins)
        memcpy(pixel->facet, normal, sizeof pixel->facet);
    pixel->lot = wins ? pixel->lot / chance : (pixel->lot - chance) / (1.0001f - chance);
}

static inline void add_to(epi_pixel *sum, const epi_pixel *own, float weight)
{
    for (int i = 0; i < 3; i++) {
        sum->color[i] += weight * own->color[i];
        sum->shown[i] += weight * own->shown[i];
        sum->normal[i] += weight * own->normal[i];
    }
    sum->coverage += weight;
    sum->openness += weight * own->openness;
    sum->leaf += weight * own->leaf;
    sum->gloss += weight * own->gloss;
    sum->glow += weight * own->glow;
    sum->depth += weight * own->depth;
}

static int find_slope(const float normal[3], const float axis[3])
{
    return (int)min_float(max_float((dot_floats(normal, axis) + 1) / 2 * EPI_SLOPES, 0), EPI_SLOPES - 1);
}

// `weight` is the fraction of the pixel that the sample stands for.
static void add_sample(const raster *r, const sample *at, float weight, epi_pixel *pixel)
{
    const face *f = &r->faces[at->face - 1];
    const epi_vertex *all = r->mesh->vertices, *v[3] = {all + f->corners[0], all + f->corners[1], all + f->corners[2]};
    const float uv[2] = {BLEND(v[0], v[1], v[2], uv[0], at), BLEND(v[0], v[1], v[2], uv[1], at)};
    epi_pixel own = {.depth = at->depth};
    find_normal(f, v, at, own.normal);
    own.openness = r->foliage ? find_openness(r, f, at, own.normal) : 1;
    const bool is_leaf =
        f->material->double_sided && (f->material->alpha_cutoff > 0 || (r->foliage && r->foliage[f->corners[0]].leaf));
    own.leaf = is_leaf ? 1.0f : 0.0f;
    if (f->pbr) {
        own.openness *= 1 + f->pbr->occlusion_strength * (read_map(&f->pbr->occlusion_map, uv, 0) - 1);
        own.gloss = f->pbr->specular * (1 - f->pbr->roughness * read_map(&f->pbr->roughness_map, uv, 1));
    }
    find_color(r, f, v, at, uv, &own);
    add_to(pixel, &own, weight);
    offer_facet(pixel, own.normal, weight / pixel->coverage);
    if (r->slopes)
        add_to(&r->slopes->cells[find_slope(own.normal, r->up) * EPI_SLOPES + find_slope(own.normal, r->right)], &own,
               weight);
}

// As in multisampling, a triangle is shaded once for a pixel, at the centroid of its samples. But images have no
// mipmaps here, so one that has any is shaded at each sample.
static void resolve_pixel(const raster *r, const sample *first, epi_pixel *pixel)
{
    enum { MOST_FACES = 8 };
    const int grid = r->lens->grid;
    const float each = 1 / (float)(grid * grid);
    sample sums[MOST_FACES];
    float counts[MOST_FACES];
    int used = 0;
    for (const sample *row = first; row != first + (size_t)grid * (size_t)r->width; row += r->width) {
        for (const sample *at = row; at != row + grid; at++) {
            if (!at->face)
                continue;
            int i = used;
            while (i > 0 && sums[i - 1].face != at->face)
                i--;
            if (i-- > 0) {
                sums[i] = (sample){sums[i].depth + at->depth, sums[i].u + at->u, sums[i].v + at->v, at->face};
                counts[i]++;
            } else if (used == MOST_FACES || r->faces[at->face - 1].has_images) {
                add_sample(r, at, each, pixel);
            } else {
                sums[used] = *at;
                counts[used++] = 1;
            }
        }
    }
    for (int i = 0; i < used; i++) {
        const float part = 1 / counts[i];
        const sample centroid = {sums[i].depth * part, sums[i].u * part, sums[i].v * part, sums[i].face};
        add_sample(r, &centroid, each * counts[i], pixel);
    }
}

static void resolve(const raster *r, epi_film film)
{
    const epi_lens *lens = r->lens;
    g_autofree epi_pixel *row = g_new(epi_pixel, (size_t)lens->width);
    for (int y = 0; y < r->rows_under[r->height] / lens->grid; y++) {
        const sample *at = r->samples + (size_t)y * (size_t)lens->grid * (size_t)r->width;
        for (int x = 0; x < lens->width; x++, at += lens->grid) {
            row[x] =
                (epi_pixel){.lot = (float)((uint32_t)(x * 193 + y * 146) % 256) / 256}; // well spread: the R2 sequence
            if (lens->grid > 1)
                resolve_pixel(r, at, &row[x]);
            else if (at->face)
                add_sample(r, at, 1, &row[x]);
        }
        film.take_row(film.picture, lens, y, row);
    }
}

static const void *swatch_or_own(const epi_subject_mesh *subject, const void *own)
{
    const void *swatch = g_hash_table_lookup(subject->swatches, own);
    return swatch ? swatch : own;
}

void epi_rasterize(const epi_subject_mesh *subject, const epi_lens *lens, epi_film film)
{
    const epi_mesh *mesh = subject->mesh;
    const epi_companion *companion = subject->companion;
    int width = lens->width * lens->grid, height = lens->height * lens->grid;
    g_autofree void *points = g_malloc_n(mesh->vertex_count + 1, sizeof(float[3]));
    g_autofree int *rows_under = g_new0(int, (size_t)height + 1);
    for (int y = 0; y < height; y++)
        rows_under[y + 1] =
            rows_under[y] + epi_rows_under(lens, y / lens->grid + 1) - epi_rows_under(lens, y / lens->grid);
    g_autofree sample *samples = g_new0(sample, (size_t)width * (size_t)rows_under[height]);
    g_autofree face *faces = g_new(face, mesh->index_count / 3 + 1);
    raster r = {mesh,
                companion->foliage,
                lens,
                width,
                height,
                points,
                rows_under,
                samples,
                faces,
                .linear = epi_linear_table(),
                .slopes = film.slopes};
    vec_store_floats(lens->right, r.right);
    vec_store_floats(lens->up, r.up);
    vec_store_floats(lens->sun, r.sun);
    project(&r);
    for (uint32_t s = 0; s < mesh->section_count; s++) {
        const epi_section *section = &mesh->sections[s];
        face f = {.material = swatch_or_own(subject, section->material),
                  .pbr = companion->pbr ? swatch_or_own(subject, companion->pbr[s]) : NULL};
        f.has_images =
            f.material->image ||
            (f.pbr && (f.pbr->emission_map.image || f.pbr->occlusion_map.image || f.pbr->roughness_map.image));
        for (uint32_t i = 0; i < section->index_count; i += 3) {
            f.corners = mesh->indices + section->first_index + i;
            draw_triangle(&r, &f);
        }
    }
    resolve(&r, film);
}
