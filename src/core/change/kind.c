// Adding, updating and removing kinds.
#include "core/change/carrier.h"
#include "core/cover/patch.h"
#include "core/description.h"
#include "core/store/chain.h"
#include "core/store/run.h"
#include "core/store/table.h"

static epi_kind_desc read_kind(const epi_kind_desc *descs, size_t index)
{
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    read_description(&desc, sizeof desc, descs, index);
    return desc;
}

static epi_status check_kind(const epi_kind_desc *desc)
{
    if ((unsigned)desc->orphan > EPI_ORPHAN_FALL)
        return EPI_BAD_ARGUMENT;
    bool valid = is_offset(desc->bounds.min) && is_offset(desc->bounds.max) && is_offset(desc->anchor) &&
                 desc->reach >= 0 && is_fraction(desc->sway) && desc->view_distance >= 0 &&
                 is_fraction(desc->thinning) && desc->lod_count >= 1 && desc->lod_count <= EPI_MAX_LODS;
    for (int axis = 0; axis < 3; axis++)
        valid = valid && desc->bounds.min[axis] <= desc->bounds.max[axis];
    for (uint32_t i = 0; valid && i + 1 < desc->lod_count; i++)
        valid = desc->lod_sizes[i] > 0 && desc->lod_sizes[i] <= (i > 0 ? desc->lod_sizes[i - 1] : MAX_LENGTH);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

static void describe_kind(epi_world *world, uint32_t index, const epi_kind_desc *desc)
{
    kind_entry *entry = edit_kind(world, index);
    entry->desc = *desc;
    if (!desc->has_anchor)
        vec_store_floats(box_closest(&desc->bounds, (vec){0, 0, 0}), entry->desc.anchor);
    vec center = box_center(&desc->bounds), half = box_half(&desc->bounds);
    vec_store_floats(center, entry->center);
    vec_store_floats(half, entry->half);
    vec_store_floats(vec_add(vec_abs(vec_sub(center, vec_of_floats(entry->desc.anchor))), half), entry->anchor_extents);

    kind_view *view = &world->kind_views.edit[index];
    *view = (kind_view){ENDLESS, ENDLESS, .bands_per_metre = -1, .last_lod = desc->lod_count - 1};
    if (has_view_distance(entry)) {
        view->view_distance = desc->view_distance;
        // Bands are never so narrow that rounding could take the end past the middle of the one after the last.
        float band = max_float(desc->view_distance * max_float(desc->thinning, 1e-3f) / BANDS, 1 / ENDLESS);
        view->thinning_start = desc->view_distance * (1 - desc->thinning);
        view->thinning_length = (BANDS + 0.5f) * band;
        view->bands_per_metre = -1 / band;
    }
    for (uint8_t flags = 0; flags <= EPI_SPAN_MIRRORED; flags++) {
        const epi_span span = {.lod = (uint8_t)view->last_lod, .flags = flags};
        memcpy(view->last_tails[flags], (const char *)&span + offsetof(epi_span, count), sizeof *view->last_tails);
    }
    for (uint32_t lod = 0; lod < EPI_MAX_LODS; lod++)
        view->lod_distances[lod] =
            lod < view->last_lod ? 1 / max_float(desc->lod_sizes[lod], 1 / MAX_LENGTH) : INFINITY;
}

epi_status epi_add_kind(epi_world *world, const epi_kind_desc *desc, epi_kind *kind)
{
    TRY(enter(world, is_description(desc) && kind));
    epi_kind_desc ours = read_kind(desc, 0);
    TRY(check_kind(&ours));
    TRY(CHECK_CAPACITY(world, kinds, table_live(world, TABLE_KINDS), 1));
    TRY(epi_make_room(world, TABLE_KINDS, 1));

    uint32_t generation = NEXT_GENERATION(world, TABLE_KINDS, kinds) + 1, index = epi_take_row(world, TABLE_KINDS);
    *edit_kind(world, index) = (kind_entry){.generation = generation};
    describe_kind(world, index, &ours);
    *kind = kind_id(world, index);
    return EPI_OK;
}

enum { OUTDATED_SUMMARIES = 1, OUTDATED_RECORDS = 2 };

static uint8_t outdated_by(const epi_kind_desc *a, const epi_kind_desc *b)
{
    bool same_summaries = a->marker == b->marker && a->lod_count == b->lod_count &&
                          (a->lod_count == 1 || a->lod_sizes[a->lod_count - 2] == b->lod_sizes[a->lod_count - 2]);
    return (give_same_records(a, b) ? 0 : OUTDATED_RECORDS) | (same_summaries ? 0 : OUTDATED_SUMMARIES);
}

// Does this to every group of the kinds that are outdated, of which there are `left`.
static void for_outdated_groups(epi_world *world, uint32_t left, void (*visit)(epi_world *world, group of))
{
    for (uint32_t index = 0; left > 0; index++) {
        for (const summary *at = first_summary(world, index); at; at = next_group(world, at)) {
            if (world->kinds.at[at->kind].outdated) {
                visit(world, group_of_summary(at));
                left--;
            }
        }
    }
}

static void update_group(epi_world *world, group of)
{
    if (kind_of_group(world, of)->outdated & OUTDATED_RECORDS)
        epi_refresh_group(world, of);
    else
        epi_touch_group(world, of);
}

static void for_decor_of(epi_world *world, group of, void (*visit)(epi_world *world, uint32_t slot_index))
{
    for (uint32_t run = epi_first_run(world, epi_find_group(world, of)->root); run != NONE;
         run = epi_next_run(world, run)) {
        for (uint32_t i = 0; i < world->nodes.at[run].count; i++)
            visit(world, owners_of(world, run)[i]);
    }
}

static void outdate_sway_of_group(epi_world *world, group of)
{
    for_decor_of(world, of, epi_outdate_sway);
}

static void share_sway_of_group(epi_world *world, group of)
{
    for_decor_of(world, of, epi_share_sway);
}

epi_status epi_update_kinds(epi_world *world, const epi_kind *kinds, const epi_kind_desc *descs, size_t count)
{
    TRY(enter(world, count == 0 || (kinds && is_description(descs))));
    for (size_t i = 0; i < count; i++) {
        if (!has_kind(world, kinds[i]))
            return blame(world, "kinds", i, EPI_STALE_ID);
        epi_kind_desc desc = read_kind(descs, i);
        TRY(blame(world, "descs", i, check_kind(&desc)));
    }
    uint32_t outdated_groups = 0;
    for (size_t i = 0; i < count; i++) {
        kind_entry *entry = edit_kind(world, kinds[i].index);
        epi_kind_desc was = entry->desc, desc = read_kind(descs, i);
        describe_kind(world, kinds[i].index, &desc);
        uint8_t outdated = outdated_by(&was, &entry->desc);
        outdated_groups += outdated && !entry->outdated ? entry->group_count : 0;
        entry->outdated |= outdated;
        if (outdated & OUTDATED_RECORDS)
            epi_outdate_kind(world, kinds[i].index);
    }
    for_outdated_groups(world, outdated_groups, update_group);
    if (table_live(world, TABLE_CHAINS) > 0) {
        for_outdated_groups(world, outdated_groups, outdate_sway_of_group);
        for_outdated_groups(world, outdated_groups, share_sway_of_group);
    }
    for (size_t i = 0; i < count; i++)
        edit_kind(world, kinds[i].index)->outdated = 0;
    epi_settle(world);
    return EPI_OK;
}

epi_status epi_remove_kind(epi_world *world, epi_kind kind)
{
    TRY(enter(world, true));
    if (!has_kind(world, kind))
        return EPI_STALE_ID;
    if (world->kinds.at[kind.index].group_count > 0 || world->kinds.at[kind.index].rule_count > 0)
        return EPI_IN_USE;
    edit_kind(world, kind.index)->generation++;
    epi_free_row(world, TABLE_KINDS, kind.index);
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
