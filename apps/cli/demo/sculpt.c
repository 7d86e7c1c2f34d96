// Modelling faceted, vertex-coloured shapes.
#include "sculpt.h"

#include "mesh/hull.h"
#include "mesh/parts.h"

#define GOLDEN_ANGLE 2.399963229728653

const epi_material solid_material = {.color = {1, 1, 1, 1}};
const epi_material foliage_material = {.color = {1, 1, 1, 1}, .double_sided = true};

static double decode_srgb(uint32_t byte)
{
    double value = (byte & 255) / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static uint8_t encode_srgb(double linear)
{
    double value = linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * CLAMP(value, 0, 1));
}

vec rgb(uint32_t code)
{
    return (vec){decode_srgb(code >> 16), decode_srgb(code >> 8), decode_srgb(code)};
}

void store_srgb(vec color, uint8_t bytes[3])
{
    bytes[0] = encode_srgb(color.x);
    bytes[1] = encode_srgb(color.y);
    bytes[2] = encode_srgb(color.z);
}

vec around(double angle, double radius, double height)
{
    return (vec){radius * cos(angle), height, -radius * sin(angle)};
}

sculpt begin_sculpt(const epi_material *material, epi_random *random)
{
    return (sculpt){epi_builder_new(), material, random};
}

epi_mesh *end_sculpt(sculpt *work)
{
    return epi_builder_finish(g_steal_pointer(&work->builder));
}

epi_mesh *end_soft_sculpt(sculpt *work)
{
    g_autoptr(epi_mesh) mesh = end_sculpt(work);
    g_autofree uint32_t *welded = epi_mesh_weld(mesh);
    for (uint32_t i = 0; i < mesh->index_count; i++)
        mesh->indices[i] = welded[mesh->indices[i]];
    epi_mesh_smooth_normals(mesh);
    // Merging leaves out the vertices that are now unused.
    return epi_mesh_merge((const epi_mesh *const[]){mesh}, NULL, 1);
}

double vary(sculpt *work, double low, double high)
{
    return low + (high - low) * epi_random_unit(work->random);
}

static epi_vertex colored_vertex(vec position, vec color)
{
    epi_vertex vertex = {.normal = {0, 1, 0}, .color[3] = 1};
    vec_store_canonical(position, vertex.position);
    vec_store_canonical(vec_min(color, (vec){1, 1, 1}), vertex.color);
    return vertex;
}

static void add_even_face(sculpt *work, vec a, vec b, vec c, vec color)
{
    if (vec_length(vec_cross(vec_sub(b, a), vec_sub(c, a))) == 0)
        return;
    epi_vertex corners[3] = {colored_vertex(a, color), colored_vertex(b, color), colored_vertex(c, color)};
    epi_builder_add_flat(work->builder, work->material, &corners[0], &corners[1], &corners[2]);
}

void add_face(sculpt *work, vec a, vec b, vec c, vec color)
{
    add_even_face(work, a, b, c, vec_scale(color, vary(work, 0.94, 1.06)));
}

void add_quad(sculpt *work, vec a, vec b, vec c, vec d, vec color)
{
    color = vec_scale(color, vary(work, 0.94, 1.06));
    add_even_face(work, a, b, c, color);
    add_even_face(work, a, c, d, color);
}

void add_blade(sculpt *work, const vec corners[3], const vec colors[3])
{
    epi_vertex vertices[3];
    for (int i = 0; i < 3; i++)
        vertices[i] = colored_vertex(corners[i], colors[i]);
    epi_builder_add(work->builder, work->material, &vertices[0], &vertices[1], &vertices[2]);
}

void add_tube(sculpt *work, const tube_ring *rings, int count, int sides, double roughness)
{
    vec axis = vec_unit(vec_sub(rings[count - 1].center, rings[0].center));
    vec right = vec_across(axis), front = vec_cross(axis, right);
    g_autofree vec *points = g_new0(vec, (size_t)count * (size_t)sides);
    for (int i = 0; i < count * sides; i++) {
        const tube_ring *ring = &rings[i / sides];
        double angle = 2 * G_PI * (i % sides) / sides, radius = ring->radius * vary(work, 1 - roughness, 1 + roughness);
        points[i] = vec_step(vec_step(ring->center, right, radius * cos(angle)), front, radius * sin(angle));
    }
    for (int side = 0; side < sides; side++) {
        int next = (side + 1) % sides;
        const vec *low = points;
        add_even_face(work, rings[0].center, low[next], low[side], rings[0].color);
        for (int i = 0; i + 1 < count; i++, low += sides)
            add_quad(work, low[side], low[next], low[sides + next], low[sides + side], rings[i].color);
        add_even_face(work, rings[count - 1].center, low[side], low[next], rings[count - 1].color);
    }
}

void add_beam(sculpt *work, vec from, vec to, vec across, double width, double depth, vec color)
{
    static const double square[4][2] = {{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}};
    vec right = vec_unit(across), front = vec_unit(vec_cross(vec_sub(to, from), right)), low[4], high[4];
    for (int i = 0; i < 4; i++) {
        vec offset = vec_step(vec_scale(right, width * square[i][0]), front, depth * square[i][1]);
        low[i] = vec_add(from, offset);
        high[i] = vec_add(to, offset);
    }
    for (int i = 0; i < 4; i++)
        add_quad(work, low[i], low[(i + 1) % 4], high[(i + 1) % 4], high[i], color);
    add_quad(work, low[3], low[2], low[1], low[0], color);
    add_quad(work, high[0], high[1], high[2], high[3], color);
}

void add_lump(sculpt *work, vec center, vec radii, int corners, vec under, vec top)
{
    // Points along a spiral cover a sphere evenly.
    g_autofree float *points = g_new(float, 3 * (size_t)corners);
    double start = vary(work, 0, 2 * G_PI), jitter = 1 / sqrt(corners);
    for (int i = 0; i < corners; i++) {
        double height = 1 - (2 * i + 1.0) / corners, angle = start + i * GOLDEN_ANGLE + vary(work, -jitter, jitter);
        vec unit = vec_scale(around(angle, sqrt(1 - height * height), height), vary(work, 0.9, 1.08));
        vec_store_canonical(vec_add(center, (vec){unit.x * radii.x, unit.y * radii.y, unit.z * radii.z}),
                            &points[3 * i]);
    }
    g_autoptr(epi_hull) hull = epi_hull_new(points, (size_t)corners, sizeof(float[3]), 0);
    for (size_t t = 0; t < hull->triangle_count; t++) {
        vec c[3];
        for (size_t i = 0; i < 3; i++)
            c[i] = vec_of_floats(&hull->points[3 * hull->indices[3 * t + i]]);
        double height = ((c[0].y + c[1].y + c[2].y) / 3 - center.y) / radii.y;
        add_face(work, c[0], c[1], c[2], vec_mix(under, top, CLAMP(0.5 + 0.6 * height, 0, 1)));
    }
}
