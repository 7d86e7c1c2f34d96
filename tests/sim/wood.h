// Prefabs and their copies, for the simulation's tests.
#ifndef EPI_TESTS_SIM_WOOD_H
#define EPI_TESTS_SIM_WOOD_H

#include "author/prefab.h"
#include "gltf/instances.h"
#include "sim/scene.h"

// A trunk 0.4 m thick and 6 m high that stands on its origin, with a crown, moss, and a nest on the crown.
static inline uint32_t add_tree(scene *s)
{
    const uint32_t tree = epi_document_add_node(s->document, EPI_NONE, "Tree");
    const uint32_t trunk = add_box(s, tree, "Trunk", "static", (vec){0, 3, 0}, (vec){0.4, 6, 0.4});
    CHOOSE(s, trunk, BREAK, "cut");
    const uint32_t crown = add_box(s, trunk, "Crown", NULL, (vec){0, 6, 0}, (vec){2, 2, 2});
    SET(s, crown, SWAY, 0.2);
    add_tuft(s, crown, "Nest", (vec){0, 7, 0});
    add_tuft(s, trunk, "Moss", (vec){0.2, 0.3, 0});
    return tree;
}

static inline epi_instance standing_at(double x, double z, double turn, float scale)
{
    epi_instance instance = EPI_INSTANCE_DEFAULTS;
    vec_store_floats((vec){x, 0, z}, instance.translation);
    instance.rotation[1] = (float)sin(turn / 2);
    instance.rotation[3] = (float)cos(turn / 2);
    instance.scale[0] = instance.scale[1] = instance.scale[2] = scale;
    return instance;
}

// Makes the node a prefab, and returns a new one with these copies of it.
static inline uint32_t plant(scene *s, uint32_t prefab, uint32_t parent, const epi_instance *copies, uint32_t count)
{
    const uint32_t node = epi_document_add_node(s->document, parent, "Wood");
    epi_document_add_instances(s->document, node, copies, count);
    epi_error error;
    require(epi_document_make_prefab(s->document, prefab, &error) &&
            epi_document_set_copy(s->document, node, prefab, &error));
    return node;
}

// `side` by `side` of them, 4 m apart, from the origin.
static inline uint32_t plant_grid(scene *s, uint32_t prefab, uint32_t side)
{
    g_autofree epi_instance *copies = g_new(epi_instance, (size_t)side * side);
    for (uint32_t x = 0; x < side; x++)
        for (uint32_t z = 0; z < side; z++)
            copies[x * side + z] = standing_at(4.0 * x, 4.0 * z, x + 0.3 * z, 0.8f + 0.1f * (float)((x + z) % 5));
    return plant(s, prefab, EPI_NONE, copies, side * side);
}

static inline uint32_t dormant(const scene *s)
{
    return sim_read_stats(s->sim).dormant;
}

#endif
