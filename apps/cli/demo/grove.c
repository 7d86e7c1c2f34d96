// What the parts of the demo level share.
#include "grove.h"

#include "terrain.h"

#include "author/scatter.h"
#include "gltf/art.h"
#include "gltf/nodes.h"

#include <string.h>

#define HULL_SIDES 8

uint32_t keep_mesh(grove *g, epi_mesh *mesh, const char *name)
{
    uint32_t index = epi_document_add_mesh(g->document, mesh, name);
    epi_mesh_free(mesh);
    return index;
}

static void store_turn(double angle, float rotation[4])
{
    vec_store_canonical((vec){0, sin(angle / 2), 0}, rotation);
    rotation[3] = (float)cos(angle / 2);
}

uint32_t add_part(grove *g, uint32_t parent, uint32_t mesh, vec position, double angle, const char *name_format, ...)
{
    va_list arguments;
    va_start(arguments, name_format);
    g_autofree char *name = g_strdup_vprintf(name_format, arguments);
    va_end(arguments);

    uint32_t node = epi_document_add_node(g->document, parent, name);
    epi_trs trs = {.translation = {position.x, position.y, position.z}, .scale = {1, 1, 1}};
    store_turn(angle, trs.rotation);
    epi_document_set_trs(g->document, node, &trs);
    if (mesh != EPI_NONE)
        epi_document_set_mesh(g->document, node, mesh);
    return node;
}

void add_instance(grove *g, uint32_t node, vec position, double angle, double scale)
{
    epi_instance instance = EPI_INSTANCE_DEFAULTS;
    vec_store_canonical(position, instance.translation);
    store_turn(angle, instance.rotation);
    vec_store_canonical((vec){scale, scale, scale}, instance.scale);
    epi_document_add_instances(g->document, node, &instance, 1);
}

void make_body(grove *g, uint32_t node, float mass, epi_level_break break_mode, float strength)
{
    epi_level_body body = epi_level_body_defaults();
    body.motion = mass > 0 ? EPI_MOTION_DYNAMIC : EPI_MOTION_STATIC;
    body.has_mass = mass > 0;
    body.mass = mass;
    body.break_mode = break_mode;
    body.strength = break_mode == EPI_BREAK_NONE ? body.strength : strength;
    epi_document_set_body(g->document, node, &body);
}

void add_collider(grove *g, uint32_t node, const epi_part *part)
{
    epi_level_collider collider = epi_level_collider_defaults();
    collider.part = part;
    epi_document_add_collider(g->document, node, &collider);
}

void add_own_hull(grove *g, uint32_t node)
{
    epi_part hull = EPI_PART_DEFAULTS;
    hull.type = EPI_PART_HULL;
    add_collider(g, node, &hull);
}

void add_ring_hull(grove *g, uint32_t node, const tube_ring *rings, int count)
{
    epi_part hull = EPI_PART_DEFAULTS;
    hull.type = EPI_PART_HULL;
    hull.point_count = (uint32_t)count * HULL_SIDES;
    g_autofree float *points = g_new(float, 3 * (size_t)hull.point_count);
    for (int i = 0; i < count * HULL_SIDES; i++) {
        const tube_ring *ring = &rings[i / HULL_SIDES];
        vec_store_canonical(vec_add(ring->center, around(2 * G_PI * (i % HULL_SIDES) / HULL_SIDES, ring->radius, 0)),
                            &points[3 * i]);
    }
    hull.points = points;
    add_collider(g, node, &hull);
}

void add_moss(grove *g, uint32_t node, const epi_mesh *mesh, uint32_t count, float max_height, float max_slope)
{
    epi_scatter_settings settings = epi_scatter_defaults();
    settings.seed = epi_random_bits(&g->random);
    settings.max_height = max_height;
    settings.max_slope = max_slope;
    settings.align = 1;
    settings.min_scale = 0.55f;
    settings.max_scale = 1.15f;
    store_srgb(rgb(0x70ae38), settings.tints[0]);
    store_srgb(rgb(0xa8d44a), settings.tints[1]);
    settings.count = 8 * count;
    epi_scatter_surface surface = {mesh, AFFINE_IDENTITY};
    g_autoptr(GArray) placements =
        epi_scatter(&settings, &(epi_scatter_job){.surfaces = &surface, .surface_count = 1}, NULL);

    uint32_t moss = add_part(g, node, g->moss, (vec){0}, 0, "Moss");
    epi_document_set_number(g->document, moss, EPI_KEY_VIEW_DISTANCE, 26);
    for (uint32_t i = 0; i < placements->len && count > 0; i++) {
        const epi_placement *place = &g_array_index(placements, epi_placement, i);
        const double *at = place->position;
        // Moss grows in patches.
        if (noise(moss, 3.5 * (at[0] + 0.6 * at[1]), 3.5 * (at[2] - 0.6 * at[1])) < 0.5 && i > 0)
            continue;
        epi_instance instance = EPI_INSTANCE_DEFAULTS;
        vec_store_canonical((vec){at[0], at[1], at[2]}, instance.translation);
        vec_store_canonical((vec){place->scale, place->scale, place->scale}, instance.scale);
        memcpy(instance.rotation, place->rotation, sizeof instance.rotation);
        memcpy(instance.tint, place->tint, sizeof instance.tint);
        epi_document_add_instances(g->document, moss, &instance, 1);
        count--;
    }
}

bool is_free(const grove *g, double x, double z, double radius)
{
    if (path_distance(x, z) < radius + 0.5 || shore_distance(x, z) < radius)
        return false;
    for (uint32_t i = 0; i < g->clearings->len; i++) {
        vec clearing = g_array_index(g->clearings, vec, i);
        if (vec_distance(clearing, (vec){x, clearing.y, z}) < clearing.y + radius)
            return false;
    }
    return true;
}

void claim(grove *g, double x, double z, double radius)
{
    vec clearing = {x, radius, z};
    g_array_append_val(g->clearings, clearing);
}

spot find_spot(grove *g, double nearest, double furthest, double radius)
{
    // Looking ever further out means that a crowded ring cannot stall the search.
    for (double beyond = 0;; beyond += 0.01) {
        double angle = 2 * G_PI * epi_random_unit(&g->random), fraction = sqrt(epi_random_unit(&g->random));
        vec at = around(angle, nearest + (furthest + beyond - nearest) * fraction, 0);
        if (is_free(g, at.x, at.z, radius)) {
            claim(g, at.x, at.z, radius);
            double turn = 2 * G_PI * epi_random_unit(&g->random);
            return (spot){at.x, at.z, turn, (int)epi_random_below(&g->random, 60)};
        }
    }
}
