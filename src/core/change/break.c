// The break rule, for a body that is replaced and for one that is chipped, and the events that tell of it.
#include "core/change/batch.h"
#include "core/change/cloud.h"
#include "core/cover/inherit.h"
#include "core/description.h"
#include "core/shape/nearest.h"
#include "core/shape/shape.h"
#include "core/space/query.h"
#include "core/store/chain.h"
#include "core/store/table.h"

#ifndef NDEBUG
#include <stdio.h>
#endif

// In place of a carrier: the decor is deleted.
#define DELETED (STATIC - 1)

// One call. Its events are written past the world's, which they join if all goes well.
typedef struct breaking {
    epi_world *world;
    uint32_t first_cloud; // its orphans may share those from this one on
    uint32_t event_count;
    bool deletes;
    uint64_t last_serial;
    cover_needs needs;

    // The body that is being gone through.
    epi_body body;
    affine frame, previous_frame;
    const geometry *remains; // its shape after a chip, or NULL
    nearest_search *pieces;  // NULL for none
    epi_status status;
} breaking;

typedef struct fate {
    epi_event_type type;
    epi_orphan_policy policy;
    uint32_t carrier; // or STATIC, or DELETED
} fate;

// A decor on the breaking body.
typedef struct rider {
    pending item;
    const kind_entry *kind;
    affine local;
    vec local_anchor, anchor, velocity;
} rider;

static breaking start_breaking(epi_world *world)
{
    return (breaking){
        .world = world, .first_cloud = epi_first_shared_cloud(world), .last_serial = world->beds_ever_made};
}

static parting parting_of(const breaking *whole, epi_body body, const epi_body *pieces, size_t count)
{
    return (parting){body.index, pieces, count, .first_cloud = whole->first_cloud, .last_serial = whole->last_serial};
}

static epi_status turn_to_body(breaking *whole, epi_body body, const epi_body *pieces, size_t count,
                               nearest_search *search)
{
    whole->body = body;
    whole->frame = carrier_transform(whole->world, body.index);
    whole->previous_frame = affine_of_pose(previous_pose(whole->world, body.index));
    whole->pieces = count > 0 ? search : NULL;
    return count > 0 ? epi_start_search(whole->world, pieces, count, search) : EPI_OK;
}

static void read_rider(const breaking *whole, uint32_t slot_index, rider *one)
{
    float seconds = whole->world->state.step_seconds;
    one->item = epi_copy_decor(whole->world, slot_index);
    one->kind = kind_of_group(whole->world, one->item.group);
    one->local = affine_of_matrix(one->item.matrix.m);
    one->local_anchor = affine_point(&one->local, vec_of_floats(one->kind->desc.anchor));
    one->anchor = affine_point(&whole->frame, one->local_anchor);
    vec moved = vec_sub(one->anchor, affine_point(&whole->previous_frame, one->local_anchor));
    one->velocity = vec_scale(moved, seconds > 1 / MAX_LENGTH ? 1.0 / seconds : 0);
}

// --- Deciding ---

static double gap_to(const geometry *shape, const rider *one)
{
    vec unused;
    return shape ? epi_geometry_gap(shape, one->local_anchor, INFINITY, NULL, &unused) : INFINITY;
}

static bool is_in_reach(const breaking *whole, const rider *one, double gap)
{
    // Most decor is within reach whatever its old gap was, which then need not be measured.
    double reach = one->kind->desc.reach + GAP_TOLERANCE;
    return gap <= reach || gap <= gap_to(geometry_of(whole->world, whole->body.index), one) + reach;
}

static epi_status decide(const breaking *whole, const rider *one, fate *decided)
{
    epi_orphan_policy policy = one->kind->desc.orphan;
    epi_gap gap = {whole->body, gap_to(whole->remains, one), {0}};
    if (whole->pieces && gap.distance > GAP_TOLERANCE) {
        epi_gap to_piece = epi_search_nearest(whole->pieces, one->anchor);
        gap = !whole->remains || to_piece.distance + GAP_TOLERANCE < gap.distance ? to_piece : gap;
    }
    *decided = (fate){EPI_EVENT_REATTACHED, policy, gap.body.index};
    if ((whole->pieces || whole->remains) && is_in_reach(whole, one, gap.distance))
        return EPI_OK;
    *decided = (fate){EPI_EVENT_ORPHANED, policy, policy == EPI_ORPHAN_STAY ? STATIC : DELETED};
    return policy == EPI_ORPHAN_FALL
               ? epi_find_cloud(whole->world, whole->first_cloud, one->anchor, one->velocity, &decided->carrier)
               : EPI_OK;
}

// --- Queueing ---

static epi_status make_room_for_events(epi_world *world, size_t count)
{
    TRY(CHECK_CAPACITY(world, events, table_live(world, TABLE_EVENTS), count));
    return epi_make_room(world, TABLE_EVENTS, count);
}

static void write_event(breaking *whole, const rider *one, const fate *decided, const affine *transform)
{
    epi_world *world = whole->world;
    uint32_t row = table_length(world, TABLE_EVENTS) + whole->event_count++;
    stamp_row(world, TABLE_EVENTS, row);
    epi_event *event = &world->events.edit[row];
    prefetch_ahead(event);
    prefetch_ahead(&event->transform.basis);
    memset(event, 0, sizeof *event); // the padding too, so that hosts can compare and hash events
    event->type = decided->type;
    event->policy = decided->policy;
    event->decor = decor_id(world, one->item.slot);
    event->kind = kind_id(world, kind_index_of(one->item.group));
    event->from = whole->body;
    event->to = body_id(world, decided->type == EPI_EVENT_REATTACHED ? decided->carrier : STATIC);
    event->user = one->item.user;
    affine_store_transform(transform, &event->transform);
    vec_store_floats(one->velocity, event->velocity);
}

static epi_status queue_fate(breaking *whole, const rider *one, const fate *decided)
{
    if (whole->remains) // how many a chip takes is not known beforehand
        TRY(make_room_for_events(whole->world, (size_t)whole->event_count + 1));
    affine transform = affine_multiply(&whole->frame, &one->local);
    write_event(whole, one, decided, &transform);
    if (decided->carrier == DELETED) {
        edit_slot(whole->world, one->item.slot)->place |= PLACE_PENDING; // so that another chip passes it over
        whole->deletes = true;
        return EPI_OK;
    }
    group of = one->item.group;
    destination to = {decided->carrier, kind_index_of(of), of.key & GROUP_HIDDEN, false, transform};
    if (decided->type == EPI_EVENT_REATTACHED && whole->pieces && whole->pieces->found) {
        // A piece often starts in its parent's frame, and then the record is kept to the bit.
        transform.position = vec_sub(transform.position, whole->pieces->origin);
        to.is_local = true;
        to.transform = have_one_pose(whole->world, decided->carrier, whole->body.index)
                           ? one->local
                           : rigid_local(&whole->pieces->found->frame, &transform);
    }
    return epi_queue(whole->world, &one->item, &to);
}

// Decides for a decor that rides the body directly, and for its riders with it.
static epi_status judge(breaking *whole, uint32_t root)
{
    if (parent_of(whole->world, root) != NONE || is_pending(whole->world, root))
        return EPI_OK;
    fate decided = {0};
    for (uint32_t at = root; at != NONE; at = epi_next_rider(whole->world, root, at)) {
        rider one;
        read_rider(whole, at, &one);
        if (at == root)
            TRY(decide(whole, &one, &decided));
        if (decided.carrier == whole->body.index)
            break;
        TRY(queue_fate(whole, &one, &decided));
    }
    return EPI_OK;
}

// --- Committing ---

// If all is well, the batch is then empty for cover's plants, and end_breaking must follow.
static epi_status commit_breaking(const breaking *whole, epi_status status)
{
    epi_world *world = whole->world;
    status = status == EPI_OK ? epi_commit_batch(world) : status;
    table *events = &world->state.tables[TABLE_EVENTS];
    for (uint32_t i = 0; whole->deletes && i < whole->event_count; i++) {
        const epi_event *event = &world->events.at[events->length + i];
        if (event->type != EPI_EVENT_ORPHANED || event->policy != EPI_ORPHAN_DELETE || !has_decor(world, event->decor))
            continue;
        if (status == EPI_OK)
            epi_erase_with_riders(world, event->decor.index);
        else
            edit_slot(world, event->decor.index)->place &= ~PLACE_PENDING;
    }
    if (status != EPI_OK)
        return epi_end_batch(world, status);
    events->live = events->length += whole->event_count;
    clear_table(world, TABLE_BATCH);
    epi_settle(world);
    return EPI_OK;
}

// Plants that there is no room for are lost, as if they had not been grown.
static void end_breaking(epi_world *world)
{
    epi_end_batch(world, table_length(world, TABLE_BATCH) > 0 ? epi_add_queued(world) : EPI_OK);
    enter(world, true);
}

// Gives a piece the previous pose that it had as a part of the body.
static void inherit_motion(epi_world *world, uint32_t body, uint32_t piece)
{
    if (!has_moved(world, body) || has_moved(world, piece))
        return;
    const float *now = current_pose(world, body)->rotation;
    epi_pose current = *current_pose(world, piece), previous;
    float turn_back[4];
    multiply_rotations(previous_pose(world, body)->rotation, (float[]){-now[0], -now[1], -now[2], now[3]}, turn_back);
    multiply_rotations(turn_back, current.rotation, previous.rotation);
    affine frame = carrier_transform(world, body), previous_frame = affine_of_pose(previous_pose(world, body));
    vec_store(affine_point(&previous_frame, rigid_local_point(&frame, vec_of(current.position))), previous.position);
    epi_set_poses(world, piece, previous, current);
}

static void send_off_pieces(epi_world *world, epi_body body, const epi_body *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        inherit_motion(world, body.index, pieces[i].index);
#ifndef NDEBUG
        if (!geometry_of(world, pieces[i].index) && !world->has_warned) {
            fprintf(stderr, "epiphyte: piece %zu of body %u has no shape, so no decor can go to it; give it one\n", i,
                    (unsigned)body.index);
            world->has_warned = true;
        }
#endif
    }
}

static epi_status check_pieces(epi_world *world, epi_body body, const epi_body *pieces, size_t count)
{
    if (!has_body(world, body))
        return EPI_STALE_ID;
    TRY(epi_check_bodies(world, "pieces", pieces, count));
    for (size_t i = 0; i < count; i++) {
        if (EPI_SAME(pieces[i], body))
            return blame(world, "pieces", i, EPI_BAD_ARGUMENT);
    }
    return EPI_OK;
}

// --- Breaks ---

static epi_status judge_all(breaking *whole)
{
    epi_world *world = whole->world;
    uint32_t count = world->carriers.at[whole->body.index].decor_count;
    TRY(make_room_for_events(world, count));
    TRY(epi_expect_batch(world, count));
    for (uint32_t run = epi_first_run_on(world, whole->body.index); run != NONE; run = epi_next_run_on(world, run)) {
        const uint32_t *owners = owners_of(world, run), first = world->nodes.at[run].first;
        count = world->nodes.at[run].count;
        if (whole->pieces)
            epi_focus_on_run(whole->pieces, world, run, count);
        // Runs that follow each other in a tree tend to in the table too, but their slots are anywhere.
        for (uint32_t i = 0; i < count; i++) {
            prefetch(&world->slots.at[owners[i]]);
            prefetch(&world->users.at[first + i]);
            prefetch(&world->styles.at[first + i]);
        }
        for (uint32_t i = 0; i < count; i++) {
            prefetch_ahead(&world->matrices.at[first + i]);
            TRY(judge(whole, owners[i]));
        }
    }
    return EPI_OK;
}

epi_status epi_break_body(epi_world *world, epi_body body, const epi_body *pieces, size_t piece_count)
{
    TRY(enter(world, true));
    TRY(check_pieces(world, body, pieces, piece_count));
    breaking whole = start_breaking(world);
    nearest_search search;
    TRY(turn_to_body(&whole, body, pieces, piece_count, &search));
    const parting part = parting_of(&whole, body, pieces, piece_count);
    TRY(epi_prepare_parting(world, &part, &whole.needs));
    TRY(commit_breaking(&whole, judge_all(&whole)));
    epi_part_cover(world, &part);
    end_breaking(world);
    send_off_pieces(world, body, pieces, piece_count);
    epi_free_carrier(world, body.index);
    return EPI_OK;
}

// --- Chips ---

static epi_chip read_chip(const epi_chip *chips, size_t index)
{
    epi_chip chip = EPI_CHIP_DEFAULTS;
    read_description(&chip, sizeof chip, chips, index);
    return chip;
}

static epi_status check_chip(epi_world *world, const epi_chip *chip)
{
    TRY(check_pieces(world, chip->body, chip->pieces, chip->piece_count));
    if (!has_shape(world, chip->shape))
        return EPI_STALE_ID;
    return is_position(chip->center) && chip->radius >= 0 ? EPI_OK : EPI_BAD_NUMBER;
}

static void judge_found(void *context, uint32_t record, double distance)
{
    (void)distance;
    breaking *whole = context;
    if (whole->status == EPI_OK)
        whole->status = judge(whole, slot_in(whole->world, record));
}

static epi_status judge_near(breaking *whole, const epi_chip *chip)
{
    const epi_world *world = whole->world;
    epi_query query = EPI_QUERY_DEFAULTS;
    memcpy(query.point, chip->center, sizeof query.point);
    for (const summary *at = first_summary(world, chip->body.index); at; at = next_group(world, at)) {
        query.radius = chip->radius + world->kinds.at[at->kind].desc.reach;
        epi_search_group(world, &query, at, judge_found, whole);
    }
    return whole->status;
}

// In a chip's link: an earlier chip has the same body. The rest is the next chip that has, or NO_CHIP.
#define FURTHER_CHIP 0x80000000u
#define NO_CHIP (FURTHER_CHIP - 1)

static epi_status link_chips(epi_world *world, const epi_chip *chips, size_t count)
{
    TRY(epi_expect_batch(world, count));
    for (size_t i = 0; i < count; i++)
        world->scratch.edit[read_chip(chips, i).body.index] = NO_CHIP;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        uint32_t *next = &world->scratch.edit[read_chip(chips, i).body.index];
        if (*next != NO_CHIP)
            world->chip_links.edit[*next] |= FURTHER_CHIP;
        world->chip_links.edit[i] = *next;
        *next = i;
    }
    return EPI_OK;
}

static uint32_t next_chip(const epi_world *world, uint32_t at)
{
    return world->chip_links.at[at] & ~FURTHER_CHIP;
}

// Puts the pieces of a body's chips in working memory, each once.
static epi_status gather_pieces(epi_world *world, const epi_chip *chips, uint32_t first, size_t *count)
{
    size_t most = 0;
    for (uint32_t at = first; at != NO_CHIP; at = next_chip(world, at)) {
        epi_chip chip = read_chip(chips, at);
        most += chip.piece_count;
        for (size_t i = 0; i < chip.piece_count; i++)
            world->scratch.edit[chip.pieces[i].index] = false;
    }
    TRY(epi_make_room(world, TABLE_CANDIDATES, min_size(most, world->state.bodies)));
    *count = 0;
    for (uint32_t at = first; at != NO_CHIP; at = next_chip(world, at)) {
        epi_chip chip = read_chip(chips, at);
        for (size_t i = 0; i < chip.piece_count; i++) {
            uint32_t *is_gathered = &world->scratch.edit[chip.pieces[i].index];
            if (!*is_gathered)
                world->pieces.edit[(*count)++] = chip.pieces[i];
            *is_gathered = true;
        }
    }
    return EPI_OK;
}

// Where two chips meet, decor near one may lie on a piece of the other, so a body's chips are judged as one.
static epi_status join_chips(const breaking *whole, const epi_chip *chips, uint32_t first, parting *joined)
{
    epi_world *world = whole->world;
    size_t piece_count;
    TRY(gather_pieces(world, chips, first, &piece_count));
    *joined = parting_of(whole, read_chip(chips, first).body, world->pieces.at, piece_count);
    for (uint32_t at = first; at != NO_CHIP; at = next_chip(world, at))
        joined->remains = world->shapes.at[read_chip(chips, at).shape.index].geometry;
    return EPI_OK;
}

static epi_status judge_chips(breaking *whole, const epi_chip *chips, uint32_t first)
{
    epi_world *world = whole->world;
    parting part;
    TRY(join_chips(whole, chips, first, &part));
    whole->remains = part.remains;
    nearest_search search;
    epi_status status = turn_to_body(whole, body_id(world, part.body), part.pieces, part.piece_count, &search);
    for (uint32_t at = first; at != NO_CHIP && status == EPI_OK; at = next_chip(world, at)) {
        const epi_chip chip = read_chip(chips, at);
        part.chip = &chip;
        status = blame(world, "chips", at, epi_prepare_parting(world, &part, &whole->needs));
        status = status == EPI_OK ? judge_near(whole, &chip) : status;
    }
    whole->pieces = NULL;
    return status;
}

// Gathering the pieces has found its room before.
static void chip_cover(const breaking *whole, const epi_chip *chips, uint32_t first)
{
    parting part;
    if (join_chips(whole, chips, first, &part) != EPI_OK)
        return;
    for (uint32_t at = first; at != NO_CHIP; at = next_chip(whole->world, at)) {
        const epi_chip chip = read_chip(chips, at);
        part.chip = &chip;
        epi_part_cover(whole->world, &part);
    }
}

epi_status epi_chip_bodies(epi_world *world, const epi_chip *chips, size_t count)
{
    TRY(enter(world, count == 0 || is_description(chips)));
    for (size_t i = 0; i < count; i++) {
        epi_chip chip = read_chip(chips, i);
        TRY(blame(world, "chips", i, check_chip(world, &chip)));
    }
    breaking whole = start_breaking(world);
    epi_status status = link_chips(world, chips, count);
    for (uint32_t i = 0; i < count && status == EPI_OK; i++) {
        if (!(world->chip_links.at[i] & FURTHER_CHIP))
            status = judge_chips(&whole, chips, i);
    }
    TRY(commit_breaking(&whole, status));
    for (uint32_t i = 0; i < count; i++) {
        if (!(world->chip_links.at[i] & FURTHER_CHIP))
            chip_cover(&whole, chips, i);
    }
    end_breaking(world);
    for (size_t i = 0; i < count; i++) {
        epi_chip chip = read_chip(chips, i);
        epi_give_shape(world, chip.body.index, chip.shape);
        send_off_pieces(world, chip.body, chip.pieces, chip.piece_count);
    }
    return EPI_OK;
}

// --- Events ---

const epi_event *epi_events(const epi_world *world, size_t *count)
{
    if (count)
        *count = world ? table_length(world, TABLE_EVENTS) : 0;
    return world ? world->events.at : NULL;
}

void epi_clear_events(epi_world *world)
{
    if (world)
        clear_table(world, TABLE_EVENTS);
}
