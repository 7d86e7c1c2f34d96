// Both are drawn from several sides at the size in question, lit alike, and compared pixel by pixel.
#include "mesh/detail/gauge.h"

#include "mesh/detail/glint.h"
#include "mesh/detail/shells.h"
#include "mesh/detail/swatch.h"
#include "mesh/triangle.h"

enum { LINES = 1080, SIDES = 14 };

static const float most_coverage_error = 0.1f, most_color_error = 4.5f / 255;
static const float most_glint_error = 8.0f / 255; // which needs no margin, since it is for the worst sun
// A pixel is wrong if it is this far outside the range of the other picture's 3 × 3 around it.
static const float wrong_coverage = 0.5f, wrong_color = 0.2f;
static const float most_wrong_outline = 0.012f, most_wrong_paint = 0.04f;

// Near the three axes, along which things are modelled, and four diagonals between them. Then others, opposite.
static const vec sides[SIDES] = {{0.08, 0.11, 1},   {-1, 0.07, 0.12},  {0.1, 1, -0.06},  {0.9, 0.5, -1},
                                 {-1, -0.7, -0.85}, {0.85, -0.9, 0.7}, {-0.8, 0.9, 0.9}, {-0.3, -0.04, -1},
                                 {1, 0.25, 0.4},    {-0.2, -1, 0.15},  {-0.6, -0.35, 1}, {0.6, 0.9, 0.8},
                                 {-1, 0.4, -0.6},   {0.5, -1, -0.7}};

typedef struct shaded {
    float color[3], coverage; // premultiplied
} shaded;

typedef struct photo {
    shaded *pixels;
    epi_slopes *slopes; // only of a glossy mesh
} photo;

struct epi_gauge {
    epi_subject_mesh full;
    double outline_area; // on average, if it hid none of itself
    float slack;
    photo photos[EPI_RUNGS][SIDES];
};

float epi_rung_size(int rung)
{
    return ldexpf(rung % 2 ? 0.566f : 0.8f, -(rung / 2));
}

double epi_rung_pixel(const epi_mesh *mesh, int rung)
{
    return epi_mesh_diagonal(mesh) / (LINES * (double)epi_rung_size(rung));
}

epi_gauge *epi_gauge_new(const epi_mesh *mesh, const epi_companion *companion, float slack)
{
    epi_gauge *gauge = g_new0(epi_gauge, 1);
    gauge->slack = slack;
    for (uint32_t t = 0; t < mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(mesh, t);
        gauge->outline_area += vec_length(epi_triangle_cross(&triangle)) / 8;
    }
    gauge->full = (epi_subject_mesh){mesh, companion, epi_make_swatches(mesh, companion)};
    return gauge;
}

static void clear_photo(photo *taken)
{
    g_free(taken->pixels);
    g_free(taken->slopes);
}

void epi_gauge_free(epi_gauge *gauge)
{
    for (int i = 0; i < EPI_RUNGS * SIDES; i++)
        clear_photo(&gauge->photos[i / SIDES][i % SIDES]);
    g_hash_table_unref(gauge->full.swatches);
    g_free(gauge);
}

// It has a clear border of a pixel or more. Small pictures get more samples, or chance would decide, and of large
// ones a few bands tell as much as the whole.
static epi_lens aim_lens(const epi_gauge *gauge, int least_grid, int rung, int side)
{
    const epi_mesh *mesh = gauge->full.mesh;
    epi_box box = epi_mesh_bounds(mesh);
    double pixel = epi_rung_pixel(mesh, rung), across = LINES * epi_rung_size(rung);
    epi_lens lens = {.center = box_center(&box), .back = vec_unit(sides[side])};
    lens.right = vec_unit(vec_cross((vec){0.05, 1, 0}, lens.back));
    lens.up = vec_cross(lens.back, lens.right);
    // Over the viewer's shoulder, or for some sides behind the model, where it lights only what is seen edge on.
    lens.sun =
        vec_unit(side % 4 == 1 ? vec_step(lens.up, lens.back, -1) : vec_add(vec_add(lens.back, lens.up), lens.right));
    lens.width = (int)(2 * vec_dot(vec_abs(lens.right), box_half(&box)) / pixel) + 4;
    lens.height = (int)(2 * vec_dot(vec_abs(lens.up), box_half(&box)) / pixel) + 4;
    lens.half_width = lens.width * pixel / 2;
    lens.half_height = lens.height * pixel / 2;
    lens.grid = across > 130 ? 1 : (int)fmax(least_grid, ceil(60 / across));
    lens.skipped_bands = MAX((int)fmin(lens.height / 70.0, sqrt(gauge->outline_area) / pixel / 35) - 1, 0);
    return lens;
}

static void shade_row(void *picture, const epi_lens *lens, int y, const epi_pixel *row)
{
    shaded *to = (shaded *)picture + y * lens->width;
    for (const epi_pixel *at = row; at != row + lens->width; at++)
        *to++ = (shaded){{at->shown[0], at->shown[1], at->shown[2]}, at->coverage};
}

static void paint_mesh(const void *subject, const epi_lens *lens, epi_film film)
{
    epi_rasterize(subject, lens, film);
}

static photo take_photo(epi_painter *paint, const void *subject, const epi_lens *lens, bool with_slopes)
{
    const photo taken = {g_new(shaded, (size_t)lens->width * (size_t)epi_rows_under(lens, lens->height)),
                         with_slopes ? g_new0(epi_slopes, 1) : NULL};
    paint(subject, lens, (epi_film){shade_row, taken.pixels, taken.slopes});
    return taken;
}

typedef struct tally {
    float coverage, color[3];
    float wrong_outline, wrong_paint;
} tally;

// Sums a picture, and counts the pixels of it that the other has nothing like within a pixel.
static tally survey(const shaded *picture, const shaded *other, const epi_lens *lens)
{
    const int width = lens->width, height = epi_rows_under(lens, lens->height);
    const float each = lens->skipped_bands > 0 ? EPI_BAND / (EPI_BAND - 2.0f) : 1;
    tally sums = {0};
    for (int at = width + 1; at < width * (height - 1) - 1; at++) {
        const shaded *own = &picture[at];
        sums.coverage += own->coverage;
        float difference = fabsf(own->coverage - other[at].coverage);
        for (int i = 0; i < 3; i++) {
            sums.color[i] += own->color[i];
            difference = max_float(difference, fabsf(own->color[i] - other[at].color[i]));
        }
        // A band's outer rows lack neighbours, so its inner ones speak for them.
        if (difference < wrong_color || (lens->skipped_bands > 0 && (at / width + 1) % EPI_BAND < 2))
            continue;
        shaded low = other[at], high = low;
        for (int k = 0; k < 9; k++) {
            const shaded *near = &other[at + (k / 3 - 1) * width + k % 3 - 1];
            low.coverage = min_float(low.coverage, near->coverage);
            high.coverage = max_float(high.coverage, near->coverage);
            for (int i = 0; i < 3; i++) {
                low.color[i] = min_float(low.color[i], near->color[i]);
                high.color[i] = max_float(high.color[i], near->color[i]);
            }
        }
        float off = 0;
        for (int i = 0; i < 3; i++)
            off = max_float(off, max_float(low.color[i] - own->color[i], own->color[i] - high.color[i]));
        float uncovered = max_float(max_float(low.coverage - own->coverage, own->coverage - high.coverage), 0);
        if (uncovered > wrong_coverage)
            sums.wrong_outline += each;
        else if (off > wrong_color + uncovered)
            sums.wrong_paint += each;
    }
    return sums;
}

static bool is_alike(const photo *truth, const photo *other, const epi_lens *lens, float tolerance, float slack)
{
    tally a = survey(truth->pixels, other->pixels, lens), b = survey(other->pixels, truth->pixels, lens);
    // A sheet that is seen edge on covers next to nothing, so a few samples must not decide.
    float samples = 4 / (float)(lens->grid * lens->grid);
    bool alike = fabsf(a.coverage - b.coverage) <= tolerance * most_coverage_error * a.coverage + samples + slack &&
                 a.wrong_outline + b.wrong_outline <= tolerance * most_wrong_outline * a.coverage + slack &&
                 a.wrong_paint + b.wrong_paint <= tolerance * most_wrong_paint * a.coverage + slack;
    if (min_float(a.coverage, b.coverage) <= 8 * samples)
        return alike;
    for (int i = 0; alike && i < 3; i++)
        alike = fabsf(a.color[i] / a.coverage - b.color[i] / b.coverage) <=
                tolerance * most_color_error + wrong_color * slack / a.coverage;
    return alike &&
           (!other->slopes || epi_compare_glints(truth->slopes, other->slopes, lens->back) <= most_glint_error);
}

static bool passes(epi_gauge *gauge, epi_painter *paint, const void *subject, epi_rigor rigor, int rung, int side)
{
    const epi_lens lens = aim_lens(gauge, rigor.least_grid, rung, side);
    photo *truth = &gauge->photos[rung][side];
    if (!truth->pixels)
        *truth = take_photo(paint_mesh, &gauge->full, &lens, rigor.minds_glints);
    photo other = take_photo(paint, subject, &lens, rigor.minds_glints);
    const bool alike = is_alike(truth, &other, &lens, rigor.tolerance, gauge->slack);
    clear_photo(&other);
    return alike;
}

int epi_gauge_find_rung(epi_gauge *gauge, epi_painter *paint, const void *subject, epi_rigor rigor, int first, int last)
{
    // The side that failed one rung is the likeliest to fail the next, so it goes first.
    for (int rung = first, side = 0; rung <= MIN(last, EPI_RUNGS - 1); rung++) {
        int passed = 0;
        for (; passed < rigor.sides && passes(gauge, paint, subject, rigor, rung, side); passed++)
            side = (side + 1) % rigor.sides;
        if (passed == rigor.sides)
            return rung;
    }
    return -1;
}

int epi_gauge_find_mesh_rung(epi_gauge *gauge, const epi_mesh *mesh, const epi_companion *companion, int first,
                             int last)
{
    return epi_gauge_find_rung(gauge, paint_mesh, &(epi_subject_mesh){mesh, companion, gauge->full.swatches},
                               (epi_rigor){7, 1, 2, epi_has_glints(gauge->full.mesh, gauge->full.companion)}, first,
                               last);
}
