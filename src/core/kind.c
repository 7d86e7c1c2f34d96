// Kinds: what decor shares.
#include "table.h"

static epi_status check_kind(const epi_kind_desc *desc)
{
    if ((unsigned)desc->orphan > EPI_ORPHAN_FALL)
        return EPI_BAD_ARGUMENT;
    bool valid = is_offset(desc->bounds.min) && is_offset(desc->bounds.max) && is_offset(desc->anchor) &&
                 desc->reach >= 0 && is_share(desc->sway) && desc->view_distance >= 0 && is_share(desc->thinning) &&
                 desc->lod_count >= 1 && desc->lod_count <= EPI_MAX_LODS;
    for (int axis = 0; axis < 3; axis++)
        valid = valid && desc->bounds.min[axis] <= desc->bounds.max[axis];
    for (uint32_t i = 0; valid && i + 1 < desc->lod_count; i++)
        valid = desc->lod_sizes[i] > 0 && desc->lod_sizes[i] <= (i > 0 ? desc->lod_sizes[i - 1] : MAX_LENGTH);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

epi_status epi_add_kind(epi_world *world, const epi_kind_desc *desc, epi_kind *kind)
{
    if (!world || !IS_DESCRIPTION(desc) || !kind)
        return EPI_BAD_ARGUMENT;
    TRY(check_kind(desc));
    TRY(epi_make_room(world, TABLE_KINDS, 1, world->reserved.kinds));

    uint32_t index = epi_take_entry(world, TABLE_KINDS);
    kind_entry *entry = &world->kinds.at[index];
    *entry = (kind_entry){.generation = entry->generation + 1, .desc = *desc};
    if (!desc->has_anchor)
        vec_store_floats(box_closest(&desc->bounds, (vec){0, 0, 0}), entry->desc.anchor);
    vec center = box_center(&desc->bounds), half = box_half(&desc->bounds);
    vec_store_floats(center, entry->center);
    vec_store_floats(half, entry->half);
    vec_store_floats(vec_add(vec_abs(vec_sub(center, vec_of_floats(entry->desc.anchor))), half), entry->anchor_extents);
    for (uint32_t i = 0; i + 1 < desc->lod_count; i++)
        entry->lod_distances[i] = 1 / max_float(desc->lod_sizes[i], 1 / MAX_LENGTH);
    *kind = (epi_kind){index, entry->generation};
    return EPI_OK;
}

epi_status epi_remove_kind(epi_world *world, epi_kind kind)
{
    if (!world)
        return EPI_BAD_ARGUMENT;
    if (!has_kind(world, kind))
        return EPI_STALE_ID;
    if (world->kinds.at[kind.index].group_count > 0)
        return EPI_IN_USE;
    world->kinds.at[kind.index].generation++;
    epi_free_entry(world, TABLE_KINDS, kind.index);
    return EPI_OK;
}

epi_status epi_read_kind(const epi_world *world, epi_kind kind, epi_kind_desc *desc, size_t size)
{
    if (!world || !desc || size > UINT32_MAX)
        return EPI_BAD_ARGUMENT;
    if (!has_kind(world, kind))
        return EPI_STALE_ID;
    epi_kind_desc ours = world->kinds.at[kind.index].desc;
    ours.size = (uint32_t)size;
    write_struct(desc, size, &ours, sizeof ours);
    return EPI_OK;
}
