// Closed meshes of simple shapes.
#include "mesh/primitives.h"

#include "math/vector.h"
#include "mesh/builder.h"

// A point of a profile that is turned about the Y axis, and the elevation of its normal.
typedef struct ring {
    double radius, height, elevation;
} ring;

static epi_vertex white_vertex(vec position, vec normal, double u, double v)
{
    epi_vertex vertex = {.uv = {(float)u, (float)v}, .color = {1, 1, 1, 1}};
    vec_store_canonical(position, vertex.position);
    vec_store_canonical(normal, vertex.normal);
    return vertex;
}

epi_mesh *epi_mesh_box(const float half_extents[3], const epi_material *material)
{
    static const vec axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    static const double square[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    epi_builder *builder = epi_builder_new();
    for (int face = 0; face < 6; face++) {
        vec normal = vec_scale(axes[face / 2], face % 2 ? -1 : 1);
        vec right = axes[(face / 2 + 1) % 3], up = vec_cross(normal, right);
        epi_vertex corners[4];
        for (int i = 0; i < 4; i++) {
            vec unit = vec_step(vec_step(normal, right, square[i][0]), up, square[i][1]);
            vec position = {unit.x * half_extents[0], unit.y * half_extents[1], unit.z * half_extents[2]};
            corners[i] = white_vertex(position, normal, (1 + square[i][0]) / 2, (1 - square[i][1]) / 2);
        }
        epi_builder_add(builder, material, &corners[0], &corners[1], &corners[2]);
        epi_builder_add(builder, material, &corners[0], &corners[2], &corners[3]);
    }
    return epi_builder_finish(builder);
}

static epi_vertex ring_vertex(const ring *at, uint32_t segment, uint32_t segments, double v)
{
    double angle = 2 * G_PI * (segment % segments) / segments, level = cos(at->elevation);
    return white_vertex((vec){at->radius * sin(angle), at->height, at->radius * cos(angle)},
                        (vec){level * sin(angle), sin(at->elevation), level * cos(angle)}, (double)segment / segments,
                        v);
}

// The rings go from the bottom up. Two at the same place make a crease.
static epi_mesh *revolve(const ring *rings, uint32_t count, uint32_t segments, const epi_material *material)
{
    epi_builder *builder = epi_builder_new();
    for (uint32_t i = 0; i + 1 < count; i++) {
        const ring *low = &rings[i], *high = &rings[i + 1];
        if (low->radius == high->radius && low->height == high->height)
            continue;
        double low_v = 1 - i / (count - 1.0), high_v = 1 - (i + 1) / (count - 1.0);
        for (uint32_t s = 0; s < segments; s++) {
            epi_vertex a = ring_vertex(low, s, segments, low_v), b = ring_vertex(low, s + 1, segments, low_v);
            epi_vertex c = ring_vertex(high, s + 1, segments, high_v), d = ring_vertex(high, s, segments, high_v);
            if (low->radius > 0)
                epi_builder_add(builder, material, &a, &b, &c);
            if (high->radius > 0)
                epi_builder_add(builder, material, &a, &c, &d);
        }
    }
    return epi_builder_finish(builder);
}

epi_mesh *epi_mesh_sphere(float radius, uint32_t segments, const epi_material *material)
{
    return epi_mesh_capsule(radius, radius, 0, segments, material);
}

epi_mesh *epi_mesh_capsule(float bottom_radius, float top_radius, float half_height, uint32_t segments,
                           const epi_material *material)
{
    segments = MAX(segments, 3);
    uint32_t steps = (segments + 3) / 4;
    // The elevation at which the side touches both spheres.
    double lean = half_height > 0 ? ((double)bottom_radius - top_radius) / (2.0 * half_height) : 0;
    double seam = asin(CLAMP(lean, -0.999, 0.999));
    g_autofree ring *rings = g_new(ring, 2 * (steps + 1));
    for (uint32_t i = 0; i <= steps; i++) {
        double low = seam - (seam + G_PI_2) * i / steps, high = seam + (G_PI_2 - seam) * i / steps;
        double open = i < steps ? 1 : 0;
        rings[steps - i] = (ring){open * bottom_radius * cos(low), bottom_radius * sin(low) - half_height, low};
        rings[steps + 1 + i] = (ring){open * top_radius * cos(high), top_radius * sin(high) + half_height, high};
    }
    return revolve(rings, 2 * (steps + 1), segments, material);
}

epi_mesh *epi_mesh_cylinder(float bottom_radius, float top_radius, float half_height, uint32_t segments,
                            const epi_material *material)
{
    double side = atan2((double)bottom_radius - top_radius, 2.0 * half_height);
    ring rings[] = {{0, -half_height, -G_PI_2},          {bottom_radius, -half_height, -G_PI_2},
                    {bottom_radius, -half_height, side}, {top_radius, half_height, side},
                    {top_radius, half_height, G_PI_2},   {0, half_height, G_PI_2}};
    return revolve(rings, G_N_ELEMENTS(rings), MAX(segments, 3), material);
}
