// Makes the decor of a body sway with its surface. Only decor hands sway on, so until the body breaks, small things
// ride the surface's decor, and the other parts of the plant take a kind that bends from its foot.
#include "stage/stage_data.h"

// All the decor of the stage that a body carries, other than surfaces and markers.
static GArray *list_decor(const epi_stage *stage, uint32_t body)
{
    size_t count = epi_list_decor(stage->world, stage->bodies[body], NULL, 0);
    g_autofree epi_decor *ids = g_new(epi_decor, count + 1);
    epi_list_decor(stage->world, stage->bodies[body], ids, count);
    GArray *list = g_array_new(FALSE, FALSE, sizeof(epi_decor_desc));
    for (size_t i = 0; i < count; i++) {
        epi_decor_desc desc;
        epi_read_decor(stage->world, &ids[i], 1, EPI_SPACE_BODY, &desc, sizeof desc);
        const epi_stage_kind *kind = epi_stage_kind_at(stage, desc.kind.index);
        if (kind && kind->role == EPI_ROLE_DECOR)
            g_array_append_val(list, desc);
    }
    return list;
}

// Null unless the body is there and has one.
static epi_decor swaying_surface(const epi_stage *stage, uint32_t body)
{
    epi_decor surface = epi_stage_decor(stage, epi_body_data_at(stage->level, body)->swaying_surface, 0);
    return !EPI_IS_NULL(surface) && epi_has_decor(stage->world, surface) &&
                   epi_has_body(stage->world, stage->bodies[body])
               ? surface
               : (epi_decor){0};
}

// The placed rider of a decor that is a part of its body's plant, or NULL.
static epi_placed_rider *find_part(const epi_stage *stage, const epi_decor_desc *desc)
{
    const epi_level_node *node = epi_level_node_at(stage->level, EPI_USER_NODE(desc->user));
    return node && node->rider != EPI_NONE && epi_rider_data_at(stage->level, node->rider)->kind_on_surface
               ? &stage->riders[node->rider]
               : NULL;
}

static bool join(epi_stage *stage, const epi_decor_desc *desc, epi_decor surface, epi_error *error)
{
    epi_placed_rider *part = find_part(stage, desc);
    if (!part)
        return epi_stage_check(stage, epi_attach_to_decor(stage->world, desc->id, surface), error);
    epi_kind former = part->kind_on_surface;
    GBytes *key = epi_rider_data_at(stage->level, (uint32_t)(part - stage->riders))->kind_on_surface;
    if (!epi_stage_take_kind(stage, key, &part->kind_on_surface, error))
        return false;
    epi_status status = epi_set_decor_kinds(stage->world, &desc->id, &part->kind_on_surface, 1);
    epi_stage_release_kind(stage, former);
    return epi_stage_check(stage, status, error);
}

bool epi_join_surfaces(epi_stage *stage, epi_range bodies, epi_error *error)
{
    for (uint32_t body = bodies.first; body < bodies.first + bodies.count; body++) {
        epi_decor surface = swaying_surface(stage, body);
        g_autoptr(GArray) list = EPI_IS_NULL(surface) ? NULL : list_decor(stage, body);
        for (unsigned i = 0; list && i < list->len; i++) {
            const epi_decor_desc *desc = &g_array_index(list, epi_decor_desc, i);
            if (EPI_IS_NULL(desc->parent) && !join(stage, desc, surface, error))
                return false;
        }
    }
    return true;
}

bool epi_leave_surface(epi_stage *stage, uint32_t body, epi_error *error)
{
    epi_decor surface = swaying_surface(stage, body);
    g_autoptr(GArray) list = EPI_IS_NULL(surface) ? NULL : list_decor(stage, body);
    epi_status status = EPI_OK;
    for (unsigned i = 0; list && i < list->len && status == EPI_OK; i++) {
        const epi_decor_desc *desc = &g_array_index(list, epi_decor_desc, i);
        const epi_placed_rider *part = find_part(stage, desc);
        if (EPI_SAME(desc->parent, surface))
            status = epi_attach(stage->world, &desc->id, 1, stage->bodies[body]);
        else if (part && EPI_SAME(desc->kind, part->kind_on_surface))
            status = epi_set_decor_kinds(stage->world, &desc->id, &part->kind, 1);
    }
    return epi_stage_check(stage, status, error);
}
