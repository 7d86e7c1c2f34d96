// Adds a level's bodies to a world.
#include "stage/stage_data.h"

// Bodies with equal parts share a shape.
static bool find_shape(epi_stage *stage, const epi_level_body *body, GHashTable *shapes, epi_shape *shape,
                       epi_error *error)
{
    if (body->collider_count == 0)
        return true;
    epi_part *parts = g_new(epi_part, body->collider_count);
    for (uint32_t i = 0; i < body->collider_count; i++)
        memcpy(&parts[i], epi_level_collider_at(stage->level, body->first_collider + i)->part, sizeof *parts);
    g_autoptr(GBytes) key = g_bytes_new_take(parts, body->collider_count * sizeof *parts);
    const epi_shape *known = g_hash_table_lookup(shapes, key);
    if (known) {
        *shape = *known;
        return true;
    }
    epi_status status = epi_add_shape(stage->world, parts, body->collider_count, shape);
    if (status != EPI_OK)
        return EPI_FAIL(error, "%s: node %u \"%.80s\": cannot place its colliders: %s", stage->level->info.name,
                        body->node, epi_level_node_at(stage->level, body->node)->name, epi_status_text(status));
    g_hash_table_insert(shapes, g_steal_pointer(&key), g_memdup2(shape, sizeof *shape));
    return true;
}

static void remove_shape(void *key G_GNUC_UNUSED, void *shape, void *world)
{
    epi_remove_shape(world, *(epi_shape *)shape);
}

bool epi_place_bodies(epi_stage *stage, epi_range range, uint32_t piece, const epi_shift *shift, epi_error *error)
{
    g_autoptr(GHashTable) shapes =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    bool ok = true;
    for (uint32_t i = range.first; ok && i < range.first + range.count; i++) {
        const epi_level_body *body = epi_level_body_at(stage->level, i);
        if (body->piece != piece || !EPI_IS_NULL(stage->bodies[i]))
            continue;
        epi_body_desc desc = EPI_BODY_DEFAULTS;
        desc.user = body->node;
        desc.pose = epi_shifted_pose(shift, &body->pose);
        ok = find_shape(stage, body, shapes, &desc.shape, error) &&
             epi_stage_check(stage, epi_add_body(stage->world, &desc, &stage->bodies[i]), error);
    }
    g_hash_table_foreach(shapes, remove_shape, stage->world);
    return ok;
}
