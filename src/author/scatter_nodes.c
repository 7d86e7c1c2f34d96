// Scattering over the nodes of a document.
#include "author/scatter_nodes.h"

#include "author/tree.h"
#include "level/level.h"
#include "math/vector.h"

#include <string.h>

static void add_target(epi_scatter_targets *targets, const epi_level *level, const epi_level_rider *rider)
{
    const epi_transform *world = &epi_level_node_at(level, rider->node)->world;
    epi_scatter_surface surface = {rider->model->lods[0], affine_of_transform(world)};
    uint32_t carrier = EPI_NONE;
    if (rider->nearest || rider->rider != EPI_NONE)
        carrier = rider->node;
    else if (rider->body != EPI_NONE)
        carrier = epi_level_body_at(level, rider->body)->node;
    g_array_append_val(targets->surfaces, surface);
    g_array_append_val(targets->carriers, carrier);
}

static bool shapes_a_body(const epi_level *level, const epi_level_rider *rider)
{
    const epi_level_body *body = epi_level_body_at(level, rider->body);
    return rider->role == EPI_ROLE_SURFACE || (body && body->surface_count == 0);
}

epi_scatter_targets epi_find_scatter_targets(const epi_level *level, uint32_t node)
{
    const epi_document *document = epi_level_document(level);
    epi_scatter_targets targets = {g_array_new(FALSE, FALSE, sizeof(epi_scatter_surface)),
                                   g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_autoptr(GArray) subtree = epi_document_subtree(document, node);
    for (int any_decor = 0; any_decor < 2 && targets.surfaces->len == 0; any_decor++) {
        for (uint32_t i = 0; i < subtree->len; i++) {
            uint32_t below = g_array_index(subtree, uint32_t, i);
            const epi_level_node *about = epi_level_node_at(level, below);
            const epi_level_rider *rider = about->used ? epi_level_rider_at(level, about->rider) : NULL;
            if (!rider || !rider->model || epi_document_is_instanced(document, below))
                continue;
            bool shown = !rider->hidden && rider->piece == EPI_NONE;
            if (below == node || (shown && (any_decor || shapes_a_body(level, rider))))
                add_target(&targets, level, rider);
        }
    }
    return targets;
}

void epi_clear_scatter_targets(epi_scatter_targets *targets)
{
    g_array_unref(targets->surfaces);
    g_array_unref(targets->carriers);
}

// The new node for one carrier. It has no scale in the world, so instances keep their shape however the carrier is
// stretched or mirrored.
typedef struct holder {
    uint32_t carrier;
    epi_pose pose;
    GArray *instances;
} holder;

static void free_holder(void *pointer)
{
    holder *held = pointer;
    g_array_unref(held->instances);
    g_free(held);
}

static epi_instance relative_instance(const epi_pose *frame, const epi_placement *placement)
{
    epi_pose pose;
    memcpy(pose.position, placement->position, sizeof pose.position);
    memcpy(pose.rotation, placement->rotation, sizeof pose.rotation);
    epi_transform world = epi_transform_of_pose(&pose), local = epi_transform_in_pose(frame, &world);

    epi_instance instance = EPI_INSTANCE_DEFAULTS;
    epi_instance_place(&instance, &local);
    instance.scale[0] = instance.scale[1] = instance.scale[2] = placement->scale;
    memcpy(instance.tint, placement->tint, sizeof instance.tint);
    return instance;
}

// In the order that their carriers are first landed on.
static GPtrArray *fill_holders(const epi_document *document, const GArray *placements, const uint32_t *carriers)
{
    GPtrArray *holders = g_ptr_array_new_with_free_func(free_holder);
    g_autoptr(GHashTable) by_carrier = g_hash_table_new(g_int_hash, g_int_equal);
    for (uint32_t i = 0; i < placements->len; i++) {
        const epi_placement *placement = &g_array_index(placements, epi_placement, i);
        holder *held = g_hash_table_lookup(by_carrier, &carriers[placement->surface]);
        if (!held) {
            held = g_new(holder, 1);
            held->carrier = carriers[placement->surface];
            epi_transform world = epi_document_world(document, held->carrier);
            held->pose = epi_transform_to_pose(&world);
            // Instances are floats, which are too coarse when the carrier's origin is far from its mesh.
            vec origin = {world.position[0], world.position[1], world.position[2]};
            if (vec_distance(origin, (vec){placement->position[0], placement->position[1], placement->position[2]}) >
                1000)
                memcpy(held->pose.position, placement->position, sizeof held->pose.position);
            held->instances = g_array_new(FALSE, FALSE, sizeof(epi_instance));
            g_ptr_array_add(holders, held);
            g_hash_table_insert(by_carrier, &held->carrier, held);
        }
        epi_instance instance = relative_instance(&held->pose, placement);
        g_array_append_val(held->instances, instance);
    }
    return holders;
}

GArray *epi_document_add_placements(epi_document *document, const GArray *placements, const uint32_t *carriers,
                                    uint32_t mesh, const char *name, epi_error *error)
{
    g_autoptr(GPtrArray) holders = fill_holders(document, placements, carriers);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < holders->len; i++) {
        const holder *held = holders->pdata[i];
        uint32_t node = epi_document_add_node(document, held->carrier, name);
        epi_transform world = epi_transform_of_pose(&held->pose);
        if (!epi_document_set_world(document, node, &world, error))
            return NULL;
        epi_document_set_mesh(document, node, mesh);
        epi_document_add_instances(document, node, (const epi_instance *)held->instances->data, held->instances->len);
        g_array_append_val(nodes, node);
    }
    return g_steal_pointer(&nodes);
}
