// Moving, hiding and tinting decor, and changing its kind and its value.
#include "core/change/batch.h"
#include "core/store/chain.h"
#include "core/store/changes.h"
#include "core/store/table.h"

// --- Moving ---

// Transforms here are in the frame of the decor's carrier, or in world space if it is static.

static bool is_static(const epi_world *world, uint32_t slot_index)
{
    return carrier_for_riders(world, group_of(world, slot_index).carrier) == STATIC;
}

static affine transform_now(const epi_world *world, uint32_t slot_index)
{
    return is_static(world, slot_index) ? world_transform(world, slot_index) : local_transform(world, slot_index);
}

static affine transform_asked(const epi_world *world, uint32_t slot_index, const epi_transform *given, epi_space space)
{
    affine target = affine_of_transform(given);
    uint32_t carrier_index = group_of(world, slot_index).carrier;
    if (is_static(world, slot_index) || (space == EPI_SPACE_BODY && is_body(world, carrier_index)))
        return target;
    affine frame = carrier_transform(world, carrier_index);
    return rigid_local(&frame, &target);
}

// Does nothing more than check, for a decor that is pending already.
static epi_status queue_move(epi_world *world, uint32_t slot_index, const affine *transform)
{
    if (!is_transform(transform))
        return EPI_BAD_NUMBER;
    if (is_pending(world, slot_index))
        return EPI_OK;
    destination to = epi_destination_of(world, slot_index);
    to.carrier = carrier_for_riders(world, to.carrier);
    to.is_local = to.carrier != STATIC;
    to.transform = *transform;
    pending item = epi_copy_decor(world, slot_index);
    return epi_queue(world, &item, &to);
}

// Brings along what rides `root`, but for those that are pending already, which bring their own riders.
static epi_status queue_riders(epi_world *world, uint32_t root, const affine *target)
{
    // A flattened parent has no frame to keep its riders in, so they only shift with it.
    affine before = transform_now(world, root), inverse = AFFINE_IDENTITY;
    bool has_frame = affine_invert(&before, &inverse);
    for (uint32_t at = epi_next_rider(world, root, root); at != NONE;) {
        if (is_pending(world, at)) {
            at = epi_next_after_riders(world, root, at);
            continue;
        }
        affine rider = transform_now(world, at);
        if (has_frame) {
            affine relative = affine_multiply(&inverse, &rider);
            rider = affine_multiply(target, &relative);
        } else {
            rider.position = vec_add(rider.position, vec_sub(target->position, before.position));
        }
        TRY(queue_move(world, at, &rider));
        at = epi_next_rider(world, root, at);
    }
    return EPI_OK;
}

static epi_status commit_and_share_sway(epi_world *world, const epi_decor *decor, size_t count)
{
    TRY(epi_commit_batch(world));
    for (size_t i = 0; i < count; i++)
        epi_outdate_sway(world, decor[i].index);
    for (size_t i = 0; i < count; i++)
        epi_share_sway(world, decor[i].index);
    return EPI_OK;
}

// Here and in change_kinds, the list is taken from its end, so that the last entry for a decor counts.
static epi_status move(epi_world *world, const epi_decor *decor, const epi_transform *transforms, size_t count,
                       epi_space space)
{
    for (size_t i = 0; i < count; i++) {
        affine target = transform_asked(world, decor[i].index, &transforms[i], space);
        if (!is_transform(&target))
            return blame(world, "transforms", i, EPI_BAD_NUMBER);
    }
    for (size_t i = count; i-- > 0;) {
        affine target = transform_asked(world, decor[i].index, &transforms[i], space);
        TRY(blame(world, "transforms", i, queue_move(world, decor[i].index, &target)));
    }
    for (size_t i = count; i-- > 0;) {
        if (first_rider_of(world, decor[i].index) == NONE)
            continue;
        affine target = transform_asked(world, decor[i].index, &transforms[i], space);
        TRY(blame(world, "transforms", i, queue_riders(world, decor[i].index, &target)));
    }
    return commit_and_share_sway(world, decor, count);
}

epi_status epi_set_decor_transforms(epi_world *world, const epi_decor *decor, const epi_transform *transforms,
                                    size_t count, epi_space space)
{
    TRY(enter_with_decor(world, decor, count, (count == 0 || transforms) && (unsigned)space <= EPI_SPACE_BODY));
    return epi_end_batch(world, move(world, decor, transforms, count, space));
}

epi_status epi_move_decor(epi_world *world, epi_decor decor, const epi_transform *transform, epi_space space)
{
    return epi_set_decor_transforms(world, &decor, transform, 1, space);
}

// --- Changing group ---

static epi_status hide(epi_world *world, const epi_decor *decor, size_t count, bool hidden)
{
    for (size_t i = 0; i < count; i++) {
        destination to = epi_destination_of(world, decor[i].index);
        if (to.hidden == hidden || is_pending(world, decor[i].index))
            continue;
        to.hidden = hidden;
        pending item = epi_copy_decor(world, decor[i].index);
        TRY(epi_queue(world, &item, &to));
    }
    return epi_commit_batch(world);
}

epi_status epi_hide_decor(epi_world *world, const epi_decor *decor, size_t count, bool hidden)
{
    TRY(enter_with_decor(world, decor, count, true));
    return epi_end_batch(world, hide(world, decor, count, hidden));
}

static epi_status change_kinds(epi_world *world, const epi_decor *decor, const epi_kind *kinds, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!has_kind(world, kinds[i]))
            return blame(world, "kinds", i, EPI_STALE_ID);
    }
    for (size_t i = count; i-- > 0;) {
        if (is_pending(world, decor[i].index))
            continue;
        destination to = epi_destination_of(world, decor[i].index);
        to.kind = kinds[i].index;
        pending item = epi_copy_decor(world, decor[i].index);
        TRY(epi_queue(world, &item, &to));
    }
    return commit_and_share_sway(world, decor, count);
}

epi_status epi_set_decor_kinds(epi_world *world, const epi_decor *decor, const epi_kind *kinds, size_t count)
{
    TRY(enter_with_decor(world, decor, count, count == 0 || kinds));
    return epi_end_batch(world, change_kinds(world, decor, kinds, count));
}

// --- Changing a record where it is ---

static uint32_t mark_decor(epi_world *world, epi_decor decor)
{
    uint32_t record = record_of(world, decor.index);
    epi_mark_records(world, record, 1);
    return record;
}

static epi_status set_tints(epi_world *world, const epi_decor *decor, size_t count, const uint8_t *tints, size_t stride)
{
    TRY(enter_with_decor(world, decor, count, tints || (count == 0 && stride > 0)));
    for (size_t i = 0; i < count; i++)
        memcpy(world->styles.edit[mark_decor(world, decor[i])].tint, &tints[i * stride], 3);
    return EPI_OK;
}

epi_status epi_tint_decor(epi_world *world, const epi_decor *decor, size_t count, const uint8_t tint[3])
{
    return set_tints(world, decor, count, tint, 0);
}

epi_status epi_set_decor_tints(epi_world *world, const epi_decor *decor, const uint8_t *tints, size_t count)
{
    return set_tints(world, decor, count, tints, 3);
}

epi_status epi_set_decor_values(epi_world *world, const epi_decor *decor, const float *values, size_t count)
{
    TRY(enter_with_decor(world, decor, count, count == 0 || values));
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            return blame(world, "values", i, EPI_BAD_NUMBER);
        has_any |= values[i] != 0;
    }
    if (has_any)
        TRY(make_room_for_values(world));
    for (size_t i = 0; i < count && world->values.at; i++)
        world->values.edit[mark_decor(world, decor[i])] = values[i];
    return EPI_OK;
}
