// The views lie on a grid over an octahedral map of the whole sphere. Each is fitted to the model's box, so a slim
// tree gets narrow texels. Drawing blends the three nearest, each shifted by its depth.
#include "mesh/detail/impostor.h"

#include "mesh/detail/shells.h"
#include "mesh/detail/swatch.h"

#include <string.h>

enum { WIDEST_FRAME = 48, FIRST_RUNG = 7 };

// The views along a side of the atlas, and the texels along a view's. Each grade is for one rung further down.
static const struct {
    int views, frame;
} grades[EPI_IMPOSTOR_GRADES] = {{15, WIDEST_FRAME}, {11, 32}, {11, 24}, {11, 16}, {9, 12}, {7, 8}};

// A frame is this much wider than the model, so that filtering finds a clear rim.
static const double margin = 1.05;

// A view is shifted by this fraction of its depth. The whole would wear away the rim of a loose crown.
static const double parallax = 0.85;

// Where the depth that a ray arrives at would send it elsewhere, it has slid off an edge, and the other views know
// better. A view's weight is halved for a slip of this much of its half-width.
static const double slip = 0.0225;

float epi_impostor_largest_size(int grade)
{
    return epi_rung_size(FIRST_RUNG + grade);
}

uint32_t epi_impostor_side(int grade)
{
    return (uint32_t)(grades[grade].views * grades[grade].frame);
}

static int frame_of(const epi_impostor *impostor)
{
    return (int)(impostor->color.width / impostor->views);
}

// The poles are along Y. The map folds the lower half over its corners.
static void fold(double *x, double *z)
{
    double folded = copysign(1 - fabs(*z), *x);
    *z = copysign(1 - fabs(*x), *z);
    *x = folded;
}

// The map is Clarberg's, of equal areas: a diamond about the pole is a circle of latitude.
static vec direction_at(double x, double z)
{
    double side = fabs(x) + fabs(z) > 1 ? -1 : 1;
    if (side < 0)
        fold(&x, &z);
    double ring = fabs(x) + fabs(z), angle = G_PI_2 * fabs(z) / (ring + 1e-9), width = ring * sqrt(2 - ring * ring);
    return (vec){copysign(width * cos(angle), x), side * (1 - ring * ring), copysign(width * sin(angle), z)};
}

static void place_on_map(vec direction, double *x, double *z)
{
    double ring = sqrt(fmax(1 - fabs(direction.y), 0)), round = atan2(fabs(direction.z), fabs(direction.x)) / G_PI_2;
    *x = copysign(ring * (1 - round), direction.x);
    *z = copysign(ring * round, direction.z);
    if (direction.y < 0)
        fold(x, z);
}

// The map is stretched as the box is, so views crowd where a small turn shows most that is new: along a trunk, and at
// the edge of a flat crown.
static vec stretch_of(const epi_impostor *impostor)
{
    return vec_step(vec_of_floats(impostor->half), (vec){1, 1, 1}, impostor->radius / 2);
}

static epi_lens lens_of_view(const epi_impostor *impostor, int column, int row)
{
    const double last = impostor->views - 1;
    vec back = direction_at(2 * column / last - 1, 2 * row / last - 1), stretch = stretch_of(impostor);
    epi_lens lens = {.center = vec_of_floats(impostor->center),
                     .back = vec_unit((vec){back.x * stretch.x, back.y * stretch.y, back.z * stretch.z}),
                     .width = frame_of(impostor),
                     .height = frame_of(impostor)};
    lens.right = fabs(lens.back.y) > 0.9999 ? (vec){1, 0, 0} : vec_unit((vec){lens.back.z, 0, -lens.back.x});
    lens.up = vec_cross(lens.back, lens.right);
    lens.half_width = margin * fmin(impostor->radius, vec_dot(vec_abs(lens.right), vec_of_floats(impostor->half)));
    lens.half_height = margin * fmin(impostor->radius, vec_dot(vec_abs(lens.up), vec_of_floats(impostor->half)));
    return lens;
}

// --- Baking ---

static epi_impostor *new_impostor(const epi_mesh *mesh, int grade)
{
    const uint32_t views = (uint32_t)grades[grade].views, side = epi_impostor_side(grade);
    const size_t layer = (size_t)4 * side * side;
    epi_impostor *impostor = g_try_malloc0(sizeof *impostor + 3 * layer);
    if (!impostor)
        return NULL;
    uint8_t *texels = (uint8_t *)(impostor + 1);
    *impostor = (epi_impostor){.size = sizeof *impostor,
                               .views = views,
                               .color = {side, side, texels},
                               .normal = {side, side, texels + layer},
                               .surface = {side, side, texels + 2 * layer}};
    epi_box box = epi_mesh_bounds(mesh);
    double radius = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        radius = fmax(radius, vec_distance(vec_of_floats(mesh->vertices[i].position), box_center(&box)));
    impostor->radius = (float)radius;
    vec_store_floats(box_center(&box), impostor->center);
    vec_store_floats(vec_max(box_half(&box), vec_scale((vec){1, 1, 1}, radius / 50)), impostor->half);
    return impostor;
}

void epi_impostor_free(epi_impostor *impostor)
{
    g_free(impostor);
}

static void store(uint8_t *texel, const float values[4])
{
    for (int i = 0; i < 4; i++)
        texel[i] = (uint8_t)(255 * min_float(max_float(values[i], 0), 1) + 0.5f);
}

// Gives each clear texel the surface of the nearest that is covered, by a flood from all of those at once. A ray that
// first lands beside a branch then finds the branch's depth.
static void dilate(uint8_t *surface, int side, int frame, const epi_pixel *pixels)
{
    int queue[WIDEST_FRAME * WIDEST_FRAME], end = 0;
    bool is_filled[WIDEST_FRAME * WIDEST_FRAME] = {0};
    for (int i = 0; i < frame * frame; i++)
        if ((is_filled[i] = pixels[i].coverage > 0))
            queue[end++] = i;
    for (int next = 0; next < end; next++) {
        int x = queue[next] % frame, y = queue[next] / frame;
        const int neighbours[4][2] = {
            {MAX(x - 1, 0), y}, {MIN(x + 1, frame - 1), y}, {x, MAX(y - 1, 0)}, {x, MIN(y + 1, frame - 1)}};
        for (int k = 0; k < 4; k++) {
            const int *to = neighbours[k];
            if (is_filled[to[1] * frame + to[0]])
                continue;
            is_filled[queue[end++] = to[1] * frame + to[0]] = true;
            memcpy(surface + 4 * (to[1] * side + to[0]), surface + 4 * (y * side + x), 4);
        }
    }
}

static void store_view(epi_impostor *impostor, int column, int row, const epi_pixel *pixels)
{
    const int side = (int)impostor->color.width, frame = frame_of(impostor);
    size_t first = (size_t)4 * (size_t)(frame * (row * side + column));
    for (int i = 0; i < frame * frame; i++) {
        const epi_pixel *p = &pixels[i];
        size_t at = first + (size_t)4 * (size_t)(i / frame * side + i % frame);
        float c = p->coverage;
        if (c == 0)
            continue;
        store(impostor->color.rgba + at, (float[]){p->color[0], p->color[1], p->color[2], c});
        // A mean would blunt glints. But a small frame has too few texels for one sample each to get its light right.
        float normal[4] = {[3] = p->openness};
        for (int k = 0; k < 3; k++)
            normal[k] = (c + (frame >= WIDEST_FRAME / 2 ? c * p->facet[k] : p->normal[k])) / 2;
        store(impostor->normal.rgba + at, normal);
        store(impostor->surface.rgba + at,
              (float[]){(1 + p->depth / c / impostor->radius) / 2, p->leaf / c, p->gloss / c, p->glow / c});
    }
    dilate(impostor->surface.rgba + first, side, frame, pixels);
}

static void keep_row(void *pixels, const epi_lens *lens, int y, const epi_pixel *row)
{
    memcpy((epi_pixel *)pixels + y * lens->width, row, (size_t)lens->width * sizeof *row);
}

epi_impostor *epi_impostor_bake(const epi_mesh *mesh, const epi_companion *companion, int grade,
                                bool (*progress)(void *user, float fraction), void *user)
{
    const int views = grades[grade].views, frame = grades[grade].frame;
    g_autoptr(epi_impostor) impostor = new_impostor(mesh, grade);
    g_autoptr(GHashTable) swatches = epi_make_swatches(mesh, companion);
    g_autofree epi_pixel *pixels = g_new(epi_pixel, (size_t)frame * (size_t)frame);
    for (int view = 0; impostor && view < views * views; view++) {
        if (progress && !progress(user, (float)view / (float)(views * views)))
            return NULL;
        epi_lens lens = lens_of_view(impostor, view % views, view / views);
        lens.grid = MAX(2, WIDEST_FRAME / frame);
        epi_rasterize(&(epi_subject_mesh){mesh, companion, swatches}, &lens, (epi_film){keep_row, pixels, NULL});
        store_view(impostor, view % views, view / views, pixels);
    }
    return g_steal_pointer(&impostor);
}

// --- Drawing it as the shader does, to measure it ---

typedef struct blended_view {
    int column, row;
    float weight;
} blended_view;

static void choose_views(const epi_impostor *impostor, vec back, blended_view views[3])
{
    vec stretch = stretch_of(impostor);
    double x, z;
    place_on_map(vec_unit((vec){back.x / stretch.x, back.y / stretch.y, back.z / stretch.z}), &x, &z);
    // Counted outward on one axis and inward on the other, so that a cell is split along its shorter diagonal.
    const int middle = (int)impostor->views / 2, right = x < 0 ? -1 : 1, up = z < 0 ? -1 : 1;
    x = fabs(x) * middle;
    z = (1 - fabs(z)) * middle;
    int column = MIN((int)x, middle - 1), row = MIN((int)z, middle - 1);
    float u = (float)x - (float)column, v = (float)z - (float)row;
    views[0] = (blended_view){column, row, 1 - max_float(u, v)};
    views[1] = (blended_view){column + (u > v), row + !(u > v), fabsf(u - v)};
    views[2] = (blended_view){column + 1, row + 1, min_float(u, v)};
    for (int i = 0; i < 3; i++)
        views[i] =
            (blended_view){middle + right * views[i].column, middle + up * (middle - views[i].row), views[i].weight};
}

// Bilinear, at a place in one view from -1 to 1.
static void fetch(const epi_image *layer, int frame, const blended_view *view, double u, double v, float values[4])
{
    const int side = (int)layer->width;
    double x = clamp((u + 1) / 2 * frame - 0.5, 0, frame - 1.001),
           y = clamp((v + 1) / 2 * frame - 0.5, 0, frame - 1.001);
    float across = (float)(x - (int)x), up = (float)(y - (int)y);
    const uint8_t *low = layer->rgba + 4 * ((view->row * frame + (int)y) * side + view->column * frame + (int)x);
    const uint8_t *high = low + 4 * side;
    for (int i = 0; i < 4; i++)
        values[i] = ((1 - up) * ((1 - across) * (float)low[i] + across * (float)low[i + 4]) +
                     up * ((1 - across) * (float)high[i] + across * (float)high[i + 4])) /
                    255;
}

// Where a ray is in a view, from -1 to 1, at a depth that is stored as a texel's is.
static void follow_ray(const epi_impostor *impostor, const epi_lens *own, vec offset, vec back, float depth, double *u,
                       double *v)
{
    double along =
        (parallax * (2 * depth - 1) * impostor->radius - vec_dot(offset, own->back)) / vec_dot(back, own->back);
    *u = vec_dot(vec_step(offset, back, along), own->right) / own->half_width;
    *v = vec_dot(vec_step(offset, back, along), own->up) / own->half_height;
}

// What one view shows along a ray.
typedef struct glimpse {
    float color[4], normal[4], surface[4];
    float trust;
} glimpse;

// The ray goes through `offset`, from the centre, to a viewer at `back`.
static glimpse look_in_view(const epi_impostor *impostor, const blended_view *view, const epi_lens *own, vec offset,
                            vec back)
{
    glimpse seen = {0};
    double u, v, next_u, next_v;
    follow_ray(impostor, own, offset, back, 0.5f, &u, &v);
    fetch(&impostor->surface, own->width, view, u, v, seen.surface);
    follow_ray(impostor, own, offset, back, seen.surface[0], &u, &v);
    fetch(&impostor->surface, own->width, view, u, v, seen.surface);
    follow_ray(impostor, own, offset, back, seen.surface[0], &next_u, &next_v);
    const double across = (next_u - u) / slip, up = (next_v - v) / slip;
    seen.trust = view->weight / (float)(1 + across * across + up * up);
    if (fmax(fabs(u), fabs(v)) <= 1) {
        fetch(&impostor->color, own->width, view, u, v, seen.color);
        fetch(&impostor->normal, own->width, view, u, v, seen.normal);
    }
    return seen;
}

static void add_glimpse(const glimpse *seen, float weight, epi_pixel *pixel)
{
    const float covered = weight * seen->color[3];
    pixel->coverage += covered;
    pixel->openness += weight * seen->normal[3];
    pixel->leaf += covered * seen->surface[1];
    pixel->glow += covered * seen->surface[3];
    for (int i = 0; i < 3; i++) {
        pixel->color[i] += weight * seen->color[i];
        pixel->normal[i] += 2 * weight * seen->normal[i] - covered;
    }
}

// Two pairs of normals stand for the pixel's, as in impostor_fragment.glsl.
static void light_pixel(epi_pixel *pixel, vec sun)
{
    if (!(pixel->coverage > 0))
        return;
    float each = 1 / pixel->coverage, agreement = min_float((float)vec_length(vec_of_floats(pixel->normal)) * each, 1);
    float facing = (float)vec_dot(vec_unit(vec_of_floats(pixel->normal)), sun);
    for (int i = 0; i < 4; i++) {
        float rise = 1 - (i < 2 ? 0.307f : 1.693f) * (1 - agreement);
        float aside = sqrtf(max_float((1 - rise * rise) * (1 - facing * facing), 0)) * (i % 2 ? -0.6f : 0.6f);
        float light = epi_light(rise * facing + aside, pixel->leaf * each, pixel->openness * each, pixel->glow * each);
        for (int k = 0; k < 3; k++)
            pixel->shown[k] += min_float(pixel->color[k] * light, pixel->coverage) / 4;
    }
}

static void paint_impostor(const void *subject, const epi_lens *lens, epi_film film)
{
    const epi_impostor *impostor = subject;
    blended_view views[3];
    choose_views(impostor, lens->back, views);
    g_autofree epi_pixel *pixels = g_new0(epi_pixel, (size_t)lens->width * (size_t)lens->height);
    // Where a pixel is over a texel wide, more samples stand in for mipmaps.
    int grid = (int)clamp(frame_of(impostor) * lens->half_width / lens->width / impostor->radius + 0.5, 1, 8);
    int width = lens->width * grid, height = lens->height * grid;
    epi_lens own[3];
    for (int i = 0; i < 3; i++)
        own[i] = lens_of_view(impostor, views[i].column, views[i].row);
    for (int y = 0; y < height; y++) {
        vec row =
            vec_step(vec_sub(lens->center, own->center), lens->up, ((2.0 * y + 1) / height - 1) * lens->half_height);
        for (int x = 0; x < width; x++) {
            vec offset = vec_step(row, lens->right, ((2.0 * x + 1) / width - 1) * lens->half_width);
            glimpse seen[3];
            for (int i = 0; i < 3; i++)
                seen[i] = look_in_view(impostor, &views[i], &own[i], offset, lens->back);
            const float total = (seen[0].trust + seen[1].trust + seen[2].trust) * (float)(grid * grid);
            for (int i = 0; i < 3; i++)
                add_glimpse(&seen[i], seen[i].trust / total, &pixels[y / grid * lens->width + x / grid]);
        }
    }
    for (int i = 0; i < lens->width * lens->height; i++)
        light_pixel(&pixels[i], lens->sun);
    for (int y = 0; y < lens->height; y++)
        if (epi_rows_under(lens, y + 1) > epi_rows_under(lens, y))
            film.take_row(film.picture, lens, epi_rows_under(lens, y), pixels + y * lens->width);
}

float epi_impostor_measure(const epi_impostor *impostor, float largest, epi_gauge *gauge)
{
    // More sides than a mesh gets, so that less margin is needed, since a late impostor costs many triangles.
    // And more samples: with four, thin twigs fill some pixels by chance, which would count against a smooth atlas.
    const epi_rigor rigor = {.sides = 14, .tolerance = 1.4f, .least_grid = 3};
    int rung = 0;
    while (rung < EPI_RUNGS && epi_rung_size(rung) > largest)
        rung++;
    rung = epi_gauge_find_rung(gauge, paint_impostor, impostor, rigor, rung, EPI_RUNGS - 1);
    return rung < 0 ? 0 : epi_rung_size(rung);
}
