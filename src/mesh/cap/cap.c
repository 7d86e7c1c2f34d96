// The faces that close a cut: which loops are holes in which, and what a cap looks like.
#include "mesh/cap/cap.h"

#include "mesh/cap/polygon.h"

#include <string.h>

// Steps of care for one side of a cut: enough for loops of some ten thousand edges, and a fraction of a second.
#define EFFORT 100000000

typedef struct loop {
    const GArray *edges;
    epi_ring ring;
    double area; // negative for a hole
    epi_point2 min, max;
    struct loop *next_hole; // of an outer loop, its first hole
    bool is_hole;
} loop;

typedef struct cross_section {
    GArray *points;    // epi_point2, in the plane
    GArray *positions; // vec, of the same points
    int64_t effort;
    const epi_material *interior;
    epi_mesh *caps; // with a vertex for each point
} cross_section;

// The surface in the middle of a rim edge.
typedef struct swatch {
    epi_vertex vertex;
    const epi_material *material;
    double length, brightness;
} swatch;

static uint32_t wrap_texel(float coordinate, epi_wrap wrap, uint32_t size)
{
    double fraction = coordinate;
    if (wrap == EPI_WRAP_REPEAT)
        fraction -= floor(fraction);
    else if (wrap == EPI_WRAP_MIRROR)
        fraction = fabs(remainder(fraction, 2));
    return (uint32_t)fmin(fmax(fraction * size, 0), size - 1);
}

static swatch take_swatch(const epi_rim_edge *edge)
{
    const epi_vertex *a = &edge->ends[0], *b = &edge->ends[1];
    const epi_material *material = edge->material;
    swatch result = {*a, material, vec_distance(vec_of_floats(a->position), vec_of_floats(b->position)), 0};
    for (int i = 0; i < 2; i++)
        result.vertex.uv[i] = a->uv[i] / 2 + b->uv[i] / 2;

    static const uint8_t white[4] = {255, 255, 255, 255};
    const uint8_t *texel = white;
    const epi_image *image = material->image;
    if (image && image->width && image->height) {
        size_t x = wrap_texel(result.vertex.uv[0], material->wrap[0], image->width);
        size_t y = wrap_texel(result.vertex.uv[1], material->wrap[1], image->height);
        texel = &image->rgba[4 * (y * image->width + x)];
    }
    for (int i = 0; i < 3; i++)
        result.brightness += (double)material->color[i] * a->color[i] * texel[i] * texel[i];
    // A cap that took a cut-out texel would be a hole.
    if (material->color[3] * a->color[3] * (float)texel[3] < material->alpha_cutoff * 255)
        result.length = 0;
    return result;
}

static int darkest_first(const void *left, const void *right)
{
    const swatch *a = left, *b = right;
    return (a->brightness > b->brightness) - (a->brightness < b->brightness);
}

// The material of most of the rim, if there is one: a running vote by length.
static const epi_material *leading_material(const GArray *swatches)
{
    const epi_material *leader = NULL;
    double lead = 0;
    for (uint32_t i = 0; i < swatches->len; i++) {
        const swatch *next = &g_array_index(swatches, swatch, i);
        lead += next->material == leader ? next->length : -next->length;
        if (lead < 0 || !leader) {
            leader = next->material;
            lead = fabs(lead);
        }
    }
    return leader;
}

// Fresh wood and stone are paler than their outside. What is pale already stays, however often it is cut.
static void make_pale(float color[3])
{
    float brightest = fmaxf(color[0], fmaxf(color[1], color[2])), pale = 0.55f;
    if (!(brightest > 0 && brightest < pale))
        return;
    float power = fmaxf(logf(pale) / logf(brightest), 0.45f);
    for (int i = 0; i < 3; i++)
        color[i] = powf(fmaxf(color[i], 0), power);
}

// A cap is plain, in one of its rim's lighter colours. Stretching the rim's texture over it would smear bark into
// streaks, and on a palette texture would sweep through the colours of other things.
static swatch choose_look(const GArray *edges)
{
    g_autoptr(GArray) swatches = g_array_sized_new(FALSE, FALSE, sizeof(swatch), edges->len);
    for (uint32_t i = 0; i < edges->len; i++) {
        swatch next = take_swatch(&g_array_index(edges, epi_rim_edge, i));
        g_array_append_val(swatches, next);
    }
    g_array_sort(swatches, darkest_first);
    const swatch *sorted = (const swatch *)swatches->data;
    const epi_material *material = leading_material(swatches);

    double rest = 0;
    for (uint32_t i = 0; i < swatches->len; i++)
        rest += sorted[i].material == material ? 0.8 * sorted[i].length : 0;
    swatch look = sorted[0];
    for (uint32_t i = 0; i < swatches->len && rest > 0; i++) {
        if (sorted[i].material == material) {
            look = sorted[i];
            rest -= look.length;
        }
    }
    make_pale(look.vertex.color);
    return look;
}

static loop flatten(cross_section *section, const GArray *edges, vec outward)
{
    vec right = vec_across(outward), up = vec_cross(outward, right);
    loop flat = {.edges = edges,
                 .ring = {section->points->len, edges->len},
                 .min = {INFINITY, INFINITY},
                 .max = {-INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < edges->len; i++) {
        vec position = vec_of_floats(g_array_index(edges, epi_rim_edge, i).ends[0].position);
        epi_point2 point = {vec_dot(position, right), vec_dot(position, up)};
        g_array_append_val(section->positions, position);
        g_array_append_val(section->points, point);
        flat.min = (epi_point2){fmin(flat.min.x, point.x), fmin(flat.min.y, point.y)};
        flat.max = (epi_point2){fmax(flat.max.x, point.x), fmax(flat.max.y, point.y)};
    }
    flat.area = epi_ring_area((const epi_point2 *)section->points->data, flat.ring);
    return flat;
}

static bool surrounds(cross_section *section, const loop *outer, const loop *hole)
{
    section->effort--;
    if (outer->area <= 0 || outer->min.x > hole->min.x || outer->min.y > hole->min.y || outer->max.x < hole->max.x ||
        outer->max.y < hole->max.y)
        return false;
    section->effort -= outer->ring.count;
    // The middle of an edge, since a hole may touch its outer loop at a corner.
    const epi_point2 *points = (const epi_point2 *)section->points->data, *edge = &points[hole->ring.first];
    return epi_ring_contains(points, outer->ring,
                             (epi_point2){(edge[0].x + edge[1].x) / 2, (edge[0].y + edge[1].y) / 2});
}

static int smallest_first(const void *left, const void *right)
{
    double a = fabs(((const loop *)left)->area), b = fabs(((const loop *)right)->area);
    return (a > b) - (a < b);
}

// Gives each clockwise loop to the smallest counter-clockwise one around it.
static void nest(cross_section *section, loop *loops, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        loop *hole = &loops[i];
        for (uint32_t k = i + 1; k < count && hole->area < 0 && !hole->is_hole && section->effort > 0; k++) {
            if (surrounds(section, &loops[k], hole)) {
                hole->is_hole = true;
                hole->next_hole = loops[k].next_hole;
                loops[k].next_hole = hole;
            }
        }
    }
}

static void add_cap(cross_section *section, const loop *outer, vec outward)
{
    epi_point2 *points = (epi_point2 *)section->points->data;
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(epi_ring));
    for (const loop *next = outer; next; next = next->next_hole)
        g_array_append_vals(rings, &next->ring, 1);
    // A clockwise loop in nothing is a part that is inside out. Its cap is too, and is filled as seen from behind.
    bool inside_out = outer->area < 0;
    for (uint32_t i = 0; inside_out && i < outer->ring.count; i++)
        points[outer->ring.first + i].x *= -1;
    g_autoptr(GArray) triangles = epi_fill_polygon(points, (const epi_ring *)rings->data, rings->len, &section->effort);

    swatch look = {.vertex.color = {1, 1, 1, 1}, .material = section->interior};
    if (!section->interior)
        look = choose_look(outer->edges);
    vec_store_canonical(vec_scale(outward, inside_out ? -1 : 1), look.vertex.normal);
    epi_mesh *caps = section->caps;
    for (const loop *next = outer; next; next = next->next_hole) {
        for (uint32_t i = next->ring.first; i < next->ring.first + next->ring.count; i++) {
            caps->vertices[i] = look.vertex;
            vec_store_canonical(g_array_index(section->positions, vec, i), caps->vertices[i].position);
            if (section->interior)
                memcpy(caps->vertices[i].uv, (float[2]){(float)points[i].x, (float)points[i].y}, sizeof(float[2]));
        }
    }
    caps->sections[caps->section_count++] = (epi_section){caps->index_count, triangles->len, look.material};
    memcpy(caps->indices + caps->index_count, triangles->data, triangles->len * sizeof(uint32_t));
    caps->index_count += triangles->len;
}

epi_mesh *epi_make_caps(const epi_rim_edge *rim, uint32_t count, vec outward, const epi_material *interior)
{
    g_autoptr(GPtrArray) outline = epi_trace_outline(rim, count);
    if (outline->len == 0)
        return NULL;
    g_autoptr(GArray) points = g_array_sized_new(FALSE, FALSE, sizeof(epi_point2), count);
    g_autoptr(GArray) positions = g_array_sized_new(FALSE, FALSE, sizeof(vec), count);
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(loop));
    cross_section section = {points, positions, EFFORT, interior, NULL};
    for (uint32_t i = 0; i < outline->len; i++) {
        loop flat = flatten(&section, outline->pdata[i], outward);
        g_array_append_val(loops, flat);
    }
    g_array_sort(loops, smallest_first);
    nest(&section, (loop *)loops->data, loops->len);
    section.caps = epi_mesh_new(points->len, 3 * (points->len + 2 * loops->len), loops->len);
    if (!section.caps)
        return NULL;
    section.caps->index_count = section.caps->section_count = 0;
    for (uint32_t i = 0; i < loops->len; i++)
        if (!g_array_index(loops, loop, i).is_hole)
            add_cap(&section, &g_array_index(loops, loop, i), outward);
    epi_mesh_update_bounds(section.caps);
    return section.caps;
}
