// The break rule, and the events that tell of it.
#include "batch.h"
#include "chain.h"
#include "decor.h"
#include "group.h"
#include "nearest.h"
#include "shape.h"
#include "table.h"

// In place of a carrier: the decor is deleted.
#define DELETED (STATIC - 1)

typedef struct breaking {
    epi_body body;
    affine frame, previous_frame;
    double steps_per_second; // 0 before the first step
    nearest_search *pieces;  // NULL for none
    uint32_t first_cloud;    // those from here on were made by this break
    uint32_t event_count;    // written past the world's events, which they join if all goes well
    bool deletes;
} breaking;

typedef struct fate {
    epi_event_type type;
    epi_orphan_policy policy;
    uint32_t carrier; // or STATIC, or DELETED
} fate;

// A decor on the breaking body.
typedef struct rider {
    staged item;
    const kind_entry *kind;
    affine local;
    vec local_anchor, anchor, velocity;
} rider;

static void read_rider(const epi_world *world, const breaking *whole, uint32_t slot_index, rider *one)
{
    one->item = epi_copy_decor(world, slot_index);
    one->kind = kind_of_group(world, one->item.group);
    one->local = affine_of_matrix(one->item.matrix.m);
    one->local_anchor = affine_point(&one->local, vec_of_floats(one->kind->desc.anchor));
    one->anchor = affine_point(&whole->frame, one->local_anchor);
    vec moved = vec_sub(one->anchor, affine_point(&whole->previous_frame, one->local_anchor));
    one->velocity = vec_scale(moved, whole->steps_per_second);
}

static bool is_in_reach(const epi_world *world, const breaking *whole, const rider *one, double gap)
{
    // Most decor is within reach whatever its old gap was, which then need not be measured.
    double reach = one->kind->desc.reach + GAP_TOLERANCE;
    const geometry *shape = geometry_of(world, whole->body.index);
    vec unused;
    return gap <= reach || !shape || gap <= epi_geometry_gap(shape, one->local_anchor, INFINITY, NULL, &unused) + reach;
}

// Orphans of about the same velocity fall together. The more clouds a break has made, the looser
// "about" becomes, so a spinning lawn makes dozens and not thousands.
static epi_status find_cloud(epi_world *world, const breaking *whole, const rider *one, uint32_t *carrier_index)
{
    uint32_t end = table_length(world, TABLE_CLOUDS);
    double crowding = 1 + (end - whole->first_cloud) / 8.0, tolerance = 0.01 * crowding * crowding;
    *carrier_index = NONE;
    for (uint32_t i = whole->first_cloud; i < end && tolerance > 0; i++) {
        double difference = vec_length(vec_sub(world->clouds.at[i].velocity, one->velocity));
        if (difference <= tolerance) {
            tolerance = difference;
            *carrier_index = world->clouds.at[i].carrier;
        }
    }
    return *carrier_index != NONE ? EPI_OK : epi_add_cloud(world, one->anchor, one->velocity, carrier_index);
}

static epi_status decide(epi_world *world, const breaking *whole, const rider *one, fate *decided)
{
    epi_orphan_policy policy = one->kind->desc.orphan;
    if (whole->pieces) {
        epi_gap gap = epi_search_nearest(whole->pieces, one->anchor);
        *decided = (fate){EPI_EVENT_REATTACHED, policy, gap.body.index};
        if (is_in_reach(world, whole, one, gap.distance))
            return EPI_OK;
    }
    *decided = (fate){EPI_EVENT_ORPHANED, policy, policy == EPI_ORPHAN_STAY ? STATIC : DELETED};
    return policy == EPI_ORPHAN_FALL ? find_cloud(world, whole, one, &decided->carrier) : EPI_OK;
}

static bool have_one_pose(const epi_world *world, uint32_t first, uint32_t second)
{
    const epi_pose *a = current_pose(world, first), *b = current_pose(world, second);
    return a->position[0] == b->position[0] && a->position[1] == b->position[1] && a->position[2] == b->position[2] &&
           a->rotation[0] == b->rotation[0] && a->rotation[1] == b->rotation[1] && a->rotation[2] == b->rotation[2] &&
           a->rotation[3] == b->rotation[3];
}

static epi_status stage_fate(epi_world *world, breaking *whole, const rider *one, const fate *decided)
{
    const group_summary *summary = &world->summaries.at[one->item.group];
    affine transform = affine_multiply(&whole->frame, &one->local);
    epi_event *event = &world->events.at[table_length(world, TABLE_EVENTS) + whole->event_count++];
    prefetch_ahead(event);
    prefetch_ahead(&event->transform.basis);
    memset(event, 0, sizeof *event); // the padding too, so that hosts can compare and hash events
    event->type = decided->type;
    event->policy = decided->policy;
    event->decor = decor_id(world, one->item.slot);
    event->kind = kind_id(world, summary->kind);
    event->from = whole->body;
    event->to = body_id(world, decided->type == EPI_EVENT_REATTACHED ? decided->carrier : STATIC);
    event->user = one->item.user;
    affine_store_transform(&transform, &event->transform);
    vec_store_floats(one->velocity, event->velocity);
    if (decided->carrier == DELETED) {
        whole->deletes = true;
        return EPI_OK;
    }
    destination to = {decided->carrier, summary->kind, summary->flags & GROUP_HIDDEN, false, transform};
    if (decided->type == EPI_EVENT_REATTACHED && whole->pieces->found) {
        // A piece often starts in its parent's frame, and then the record is kept to the bit.
        transform.position = vec_sub(transform.position, whole->pieces->origin);
        to.is_local = true;
        to.transform = have_one_pose(world, decided->carrier, whole->body.index)
                           ? one->local
                           : rigid_local(&whole->pieces->found->frame, &transform);
    }
    return epi_stage(world, &one->item, &to);
}

static epi_status stage_break(epi_world *world, breaking *whole)
{
    uint32_t count = world->carriers.at[whole->body.index].decor_count;
    TRY(epi_make_room(world, TABLE_EVENTS, count, world->reserved.events));
    TRY(epi_expect_batch(world, count));
    carrier_walk walk = start_carrier_walk(world, whole->body.index);
    for (uint32_t root; (root = epi_next_on_carrier(world, &walk)) != NONE;) {
        if (whole->pieces && walk.offset == 0)
            epi_focus_on_run(whole->pieces, world, walk.run, world->nodes.at[walk.run].count);
        if (parent_of(world, root) != NONE)
            continue;
        fate decided = {0};
        for (uint32_t at = root; at != NONE; at = epi_next_rider(world, root, at)) {
            rider one;
            read_rider(world, whole, at, &one);
            if (at == root)
                TRY(decide(world, whole, &one, &decided));
            TRY(stage_fate(world, whole, &one, &decided));
        }
    }
    return EPI_OK;
}

static void multiply_rotations(const float a[4], const float b[4], float product[4])
{
    vec u = vec_of_floats(a), v = vec_of_floats(b);
    vec axis = vec_add(vec_add(vec_scale(v, a[3]), vec_scale(u, b[3])), vec_cross(u, v));
    double w = (double)a[3] * b[3] - vec_dot(u, v), length = sqrt(vec_dot(axis, axis) + w * w);
    vec_store_floats(vec_scale(axis, 1 / length), product);
    product[3] = (float)(w / length);
}

// Gives a piece the previous pose that it had as a part of the body.
static void inherit_motion(epi_world *world, const breaking *whole, uint32_t piece)
{
    if (!has_moved(world, whole->body.index) || has_moved(world, piece))
        return;
    const float *now = current_pose(world, whole->body.index)->rotation;
    epi_pose current = *current_pose(world, piece), previous;
    float turn_back[4];
    multiply_rotations(previous_pose(world, whole->body.index)->rotation, (float[]){-now[0], -now[1], -now[2], now[3]},
                       turn_back);
    multiply_rotations(turn_back, current.rotation, previous.rotation);
    vec in_body = rigid_local_point(&whole->frame, vec_of(current.position));
    vec_store(affine_point(&whole->previous_frame, in_body), previous.position);
    set_poses(world, piece, previous, current);
}

static epi_status commit_break(epi_world *world, breaking *whole)
{
    TRY(stage_break(world, whole));
    TRY(epi_commit_batch(world));
    table *events = &world->state.tables[TABLE_EVENTS];
    for (uint32_t i = 0; whole->deletes && i < whole->event_count; i++) {
        const epi_event *event = &world->events.at[events->length + i];
        if (event->type == EPI_EVENT_ORPHANED && event->policy == EPI_ORPHAN_DELETE && has_decor(world, event->decor))
            epi_erase_with_riders(world, event->decor.index);
    }
    events->live = events->length += whole->event_count;
    return EPI_OK;
}

epi_status epi_break_body(epi_world *world, epi_body body, const epi_body *pieces, size_t piece_count)
{
    if (!world)
        return EPI_BAD_ARGUMENT;
    if (!has_body(world, body))
        return EPI_STALE_ID;
    nearest_search search;
    if (piece_count > 0)
        TRY(epi_start_search(world, pieces, piece_count, &search));
    for (size_t i = 0; i < piece_count; i++) {
        if (EPI_SAME(pieces[i], body))
            return EPI_BAD_ARGUMENT;
    }
    float seconds = world->state.step_seconds;
    breaking whole = {.body = body,
                      .frame = carrier_transform(world, body.index),
                      .previous_frame = affine_of_pose(previous_pose(world, body.index)),
                      .steps_per_second = seconds > 1 / MAX_LENGTH ? 1.0 / seconds : 0,
                      .pieces = piece_count > 0 ? &search : NULL,
                      .first_cloud = table_length(world, TABLE_CLOUDS)};
    TRY(epi_end_batch(world, commit_break(world, &whole)));
    for (size_t i = 0; i < piece_count; i++)
        inherit_motion(world, &whole, pieces[i].index);
    epi_free_carrier(world, body.index);
    return EPI_OK;
}

const epi_event *epi_events(const epi_world *world, size_t *count)
{
    if (count)
        *count = world ? table_length(world, TABLE_EVENTS) : 0;
    return world ? world->events.at : NULL;
}

void epi_clear_events(epi_world *world)
{
    if (world)
        world->state.tables[TABLE_EVENTS].live = world->state.tables[TABLE_EVENTS].length = 0;
}
