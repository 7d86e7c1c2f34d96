// Removing, moving, hiding and tinting decor.
#include "batch.h"
#include "chain.h"
#include "decor.h"
#include "group.h"

epi_status epi_remove_decor(epi_world *world, const epi_decor *decor, size_t count)
{
    TRY(epi_check_decor(world, decor, count));
    for (size_t i = 0; i < count; i++) {
        if (has_decor(world, decor[i])) // it may have gone with its parent, or be listed twice
            epi_erase_with_riders(world, decor[i].index);
    }
    epi_settle_groups(world);
    return EPI_OK;
}

// Stages a decor for `transform`, which is in its carrier's frame, or in world space if it is static.
static epi_status stage_move(epi_world *world, uint32_t slot_index, const affine *transform)
{
    if (!is_transform(transform))
        return EPI_BAD_NUMBER;
    destination to = epi_destination_of(world, slot_index);
    to.carrier = carrier_for_riders(world, summary_of(world, slot_index));
    to.is_local = to.carrier != STATIC;
    to.transform = *transform;
    staged item = epi_copy_decor(world, slot_index);
    return epi_stage(world, &item, &to);
}

static epi_status move(epi_world *world, uint32_t root, affine target, epi_space space)
{
    uint32_t carrier_index = carrier_for_riders(world, summary_of(world, root));
    if (carrier_index != STATIC && !(space == EPI_SPACE_BODY && is_body(world, carrier_index))) {
        affine frame = carrier_transform(world, carrier_index);
        target = rigid_local(&frame, &target);
    }
    TRY(stage_move(world, root, &target));

    // A flattened parent has no frame to keep its riders in, so they only shift with it.
    affine (*transform_of)(const epi_world *, uint32_t) = carrier_index == STATIC ? world_transform : local_transform;
    affine before = transform_of(world, root), inverse;
    bool has_frame = affine_invert(&before, &inverse);
    for (uint32_t at = epi_next_rider(world, root, root); at != NONE; at = epi_next_rider(world, root, at)) {
        affine rider = transform_of(world, at);
        if (has_frame) {
            affine relative = affine_multiply(&inverse, &rider);
            rider = affine_multiply(&target, &relative);
        } else {
            rider.position = vec_add(rider.position, vec_sub(target.position, before.position));
        }
        TRY(stage_move(world, at, &rider));
    }
    TRY(epi_commit_batch(world));
    epi_share_sway(world, root);
    return EPI_OK;
}

epi_status epi_move_decor(epi_world *world, epi_decor decor, const epi_transform *transform, epi_space space)
{
    if (!transform || (unsigned)space > EPI_SPACE_BODY)
        return EPI_BAD_ARGUMENT;
    TRY(epi_check_decor(world, &decor, 1));
    return epi_end_batch(world, move(world, decor.index, affine_of_transform(transform), space));
}

static epi_status hide(epi_world *world, const epi_decor *decor, size_t count, bool hidden)
{
    for (size_t i = 0; i < count; i++) {
        destination to = epi_destination_of(world, decor[i].index);
        if (to.hidden == hidden || is_staged(world, decor[i].index))
            continue;
        to.hidden = hidden;
        staged item = epi_copy_decor(world, decor[i].index);
        TRY(epi_stage(world, &item, &to));
    }
    return epi_commit_batch(world);
}

epi_status epi_hide_decor(epi_world *world, const epi_decor *decor, size_t count, bool hidden)
{
    TRY(epi_check_decor(world, decor, count));
    return epi_end_batch(world, hide(world, decor, count, hidden));
}

epi_status epi_tint_decor(epi_world *world, const epi_decor *decor, size_t count, const uint8_t tint[3])
{
    if (!tint)
        return EPI_BAD_ARGUMENT;
    TRY(epi_check_decor(world, decor, count));
    for (size_t i = 0; i < count; i++) {
        uint32_t record = record_of(world, decor[i].index);
        memcpy(world->styles.at[record].tint, tint, 3);
        epi_mark_records(world, record, 1);
    }
    return EPI_OK;
}
