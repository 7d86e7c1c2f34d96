// A break costs a bed for each piece, whatever the number of plants. Those are judged when they are next grown.
#include "core/cover/lineage.h"

#include "core/cover/marks.h"
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/shape/nearest.h"
#include "core/store/table.h"

// --- Lives ---

epi_status epi_make_room_for_beds(epi_world *world, size_t count)
{
    TRY(CHECK_CAPACITY(world, covers, table_live(world, TABLE_BEDS), count));
    return epi_make_room(world, TABLE_BEDS, count);
}

uint32_t epi_take_bed(epi_world *world, uint32_t rule_index, uint32_t body, const epi_pose *pose, const epi_box *region)
{
    const uint32_t generation = NEXT_GENERATION(world, TABLE_BEDS, beds) + 1, index = epi_take_row(world, TABLE_BEDS);
    *edit_bed(world, index) =
        (bed){.rule = rule_index,
              .generation = generation,
              .body = body,
              .next_on_body = world->carriers.at[body].first_bed,
              .previous_of_rule = NONE,
              .next_of_rule = world->rules.at[rule_index].first_bed,
              .parent = NONE,
              .first_heir = NONE,
              .next_heir = NONE,
              .piece_shape = NONE,
              .broken_shape = NONE,
              .first_mark = NONE,
              .is_placed = !vec_within(vec_of(pose->position), 0) || !vec_within(vec_of_floats(pose->rotation), 0),
              .serial = ++world->beds_ever_made,
              .pose = *pose,
              .frame = affine_of_pose(pose),
              .region = *region};
    if (world->rules.at[rule_index].first_bed != NONE)
        edit_bed(world, world->rules.at[rule_index].first_bed)->previous_of_rule = index;
    edit_carrier(world, body)->first_bed = edit_rule(world, rule_index)->first_bed = index;
    world->bed_caches.edit[index] = (bed_cache){0};
    return index;
}

static void free_bed(epi_world *world, uint32_t index)
{
    epi_drop_shape(world, world->beds.at[index].piece_shape);
    epi_free_row(world, TABLE_BEDS, index);
}

// An heir that is no longer needed still takes its plants from the others, so a bed's heirs are freed together.
static void release_bed(epi_world *world, uint32_t index)
{
    for (uint32_t parent; index != NONE && world->beds.at[index].needed_heirs == 0; index = parent) {
        epi_free_marks(world, index);
        epi_drop_shape(world, world->beds.at[index].broken_shape);
        for (uint32_t heir = world->beds.at[index].first_heir; heir != NONE; heir = world->beds.at[heir].next_heir)
            free_bed(world, heir);
        parent = world->beds.at[index].parent;
        if (parent == NONE)
            free_bed(world, index);
        else
            edit_bed(world, parent)->needed_heirs--;
    }
}

uint32_t epi_take_rule(epi_world *world, const rule *made)
{
    const uint32_t index = epi_take_row(world, TABLE_RULES), next = world->shapes.at[made->surface].first_rule;
    rule *taken = edit_rule(world, index);
    *taken = *made;
    taken->previous_on_surface = NONE;
    taken->next_on_surface = next;
    if (next != NONE)
        edit_rule(world, next)->previous_on_surface = index;
    edit_shape(world, made->surface)->first_rule = index;
    epi_use_shape(world, made->surface);
    epi_use_shape(world, made->keep_out);
    for (uint32_t i = 0; i < made->desc.kind_count; i++)
        edit_kind(world, made->kinds[i].kind)->rule_count++;
    return index;
}

static void free_rule(epi_world *world, uint32_t index)
{
    rule *freed = edit_rule(world, index);
    const uint32_t previous = freed->previous_on_surface, next = freed->next_on_surface;
    if (next != NONE)
        edit_rule(world, next)->previous_on_surface = previous;
    *(previous != NONE ? &edit_rule(world, previous)->next_on_surface
                       : &edit_shape(world, freed->surface)->first_rule) = next;
    epi_free_marks(world, index | OF_RULE);
    for (uint32_t i = 0; i < freed->desc.kind_count; i++)
        edit_kind(world, freed->kinds[i].kind)->rule_count--;
    epi_drop_shape(world, freed->surface);
    epi_drop_shape(world, freed->keep_out);
    freed->surface = NONE;
    epi_free_row(world, TABLE_RULES, index);
}

void epi_retire_bed(epi_world *world, uint32_t index)
{
    epi_drop_patches(world, index);
    bed *gone = edit_bed(world, index);
    gone->generation++;
    uint32_t *link = &edit_carrier(world, gone->body)->first_bed;
    while (*link != index)
        link = &edit_bed(world, *link)->next_on_body;
    *link = gone->next_on_body;

    const uint32_t rule_index = gone->rule, previous = gone->previous_of_rule, next = gone->next_of_rule;
    if (next != NONE)
        edit_bed(world, next)->previous_of_rule = previous;
    *(previous != NONE ? &edit_bed(world, previous)->next_of_rule : &edit_rule(world, rule_index)->first_bed) = next;
    release_bed(world, index);
    if (world->rules.at[rule_index].first_bed == NONE)
        free_rule(world, rule_index);
}

// --- The break rule ---

static const geometry *geometry_at(const epi_world *world, uint32_t shape)
{
    return shape == NONE ? NULL : world->shapes.at[shape].geometry;
}

// To a shape of the bed's body. Infinite if it is over `limit`.
static double gap_from(const bed *on, const geometry *shape, vec point, double limit)
{
    vec unused;
    return shape ? epi_geometry_gap(shape, affine_point(&on->frame, point), limit, NULL, &unused) : INFINITY;
}

static double gap_to_heir(const epi_world *world, uint32_t index, vec point, double limit)
{
    const bed *heir = &world->beds.at[index];
    return box_distance_squared(&heir->piece_box, point) > limit * limit
               ? INFINITY
               : gap_from(heir, geometry_at(world, heir->piece_shape), point, limit);
}

// Goes through the heirs that count. `at` starts as 0, and `heir` as anything.
static bool next_heir(const epi_world *world, const estate *offered, uint32_t *at, uint32_t *heir)
{
    *heir = offered->shortlist ? offered->shortlist[*at]
            : *at == 0         ? offered->first_heir
                               : world->beds.at[*heir].next_heir;
    ++*at;
    return *heir != NONE;
}

// Of all heirs but the one that is known.
static double least_gap(const epi_world *world, const estate *offered, uint32_t known, vec point, double limit)
{
    for (uint32_t at = 0, heir = NONE; limit > 0 && next_heir(world, offered, &at, &heir);)
        limit = heir == known ? limit : fmin(limit, gap_to_heir(world, heir, point, limit));
    return limit;
}

uint32_t epi_choose_heir(const epi_world *world, const estate *offered, vec anchor, double reach, uint32_t likely)
{
    double gap = gap_from(offered->old, offered->remains, anchor, INFINITY);
    uint32_t chosen = offered->remains ? STAYS : NONE;
    double least = likely == NONE ? gap : gap_to_heir(world, likely, anchor, INFINITY);
    const double likely_gap = least;
    least = least_gap(world, offered, likely, anchor, least);
    for (uint32_t at = 0, heir = NONE; least + GAP_TOLERANCE < gap && next_heir(world, offered, &at, &heir);) {
        const double to_heir = heir == likely ? likely_gap : gap_to_heir(world, heir, anchor, least + GAP_TOLERANCE);
        if (to_heir <= least + GAP_TOLERANCE) {
            gap = to_heir;
            chosen = heir;
        }
    }
    reach += GAP_TOLERANCE;
    return gap <= reach || gap <= gap_from(offered->old, offered->before, anchor, INFINITY) + reach ? chosen : NONE;
}

static estate estate_of(const epi_world *world, uint32_t broken)
{
    const bed *old = &world->beds.at[broken];
    return (estate){old, geometry_at(world, old->broken_shape), NULL, old->first_heir, NULL};
}

static bool has_nearer_point(const epi_world *world, uint32_t heir, vec anchor, double distance_squared)
{
    const vec offset = vec_sub(vec_of_floats(world->beds.at[heir].piece_point), anchor);
    return vec_dot(offset, offset) < distance_squared;
}

// Most of a tile is far from a small piece, and cheap bounds show that. `rival` is the heir that last showed it.
static bool is_inherited(const epi_world *world, const estate *offered, uint32_t heir, vec anchor, double reach,
                         uint32_t *rival)
{
    const double least = sqrt(box_distance_squared(&world->beds.at[heir].piece_box, anchor)) - 1e-3;
    if (least > 0) {
        if (has_nearer_point(world, *rival, anchor, least * least))
            return false;
        for (uint32_t at = 0, other = NONE; next_heir(world, offered, &at, &other);) {
            if (has_nearer_point(world, *rival = other, anchor, least * least))
                return false;
        }
        if (least > reach && gap_from(offered->old, offered->before, anchor, least - reach) < least - reach)
            return false;
    }
    return epi_choose_heir(world, offered, anchor, reach, heir) == heir;
}

// Leaves out the heirs whose boxes are further from all of a sphere than some heir's point is.
static const uint32_t *shortlist_heirs(const epi_world *world, const estate *offered, vec center, double radius,
                                       uint32_t list[MOST_SHORTLISTED + 1])
{
    double nearest = INFINITY;
    for (uint32_t at = 0, heir = NONE; next_heir(world, offered, &at, &heir);) {
        const vec offset = vec_sub(vec_of_floats(world->beds.at[heir].piece_point), center);
        nearest = vec_dot(offset, offset) < nearest ? vec_dot(offset, offset) : nearest;
    }
    const double limit = sqrt(nearest) + 2 * radius + 1e-2;
    uint32_t count = 0;
    for (uint32_t at = 0, heir = NONE; count < MOST_SHORTLISTED && next_heir(world, offered, &at, &heir);) {
        list[count] = heir;
        count += box_distance_squared(&world->beds.at[heir].piece_box, center) <= limit * limit;
    }
    list[count] = NONE;
    return count < MOST_SHORTLISTED ? list : NULL;
}

static void keep_inherited(const epi_world *world, uint32_t heir, places *found)
{
    const rule *of = rule_of(world, heir);
    vec anchors[TILE_PLACES], low = {INFINITY, INFINITY, INFINITY}, high = vec_scale(low, -1);
    for (uint32_t i = 0; i < found->count; i++) {
        anchors[i] = epi_anchor_of_place(of, found, found->list[i]);
        low = vec_min(low, anchors[i]);
        high = vec_max(high, anchors[i]);
    }
    estate offered = estate_of(world, world->beds.at[heir].parent);
    uint32_t shortlist[MOST_SHORTLISTED + 1], kept = 0, rival = heir;
    offered.shortlist =
        shortlist_heirs(world, &offered, vec_mix(low, high, 0.5), vec_distance(low, high) / 2, shortlist);
    for (uint32_t i = 0; i < found->count; i++) {
        const uint8_t place = found->list[kept] = found->list[i];
        kept += is_inherited(world, &offered, heir, anchors[i], epi_kind_of_place(of, found, place)->reach, &rival);
    }
    found->count = kept;
}

void epi_keep_owned(const epi_world *world, uint32_t bed_index, places *found)
{
    for (uint32_t at = bed_index; at != NONE; at = world->beds.at[at].parent)
        epi_sift_places(found, epi_find_marks(world, at, key_of_tile(found->tile)), world->beds.at[at].is_sparse);
    for (uint32_t at = bed_index; found->count > 0 && world->beds.at[at].parent != NONE; at = world->beds.at[at].parent)
        keep_inherited(world, at, found);
}

// No gap differs by more than the box's radius between its centre and a place in it.
bool epi_may_own(const epi_world *world, uint32_t bed_index, const epi_box *box)
{
    const vec center = box_center(box);
    const double slack = 2 * vec_length(box_half(box)) + rule_of(world, bed_index)->break_reach;
    for (uint32_t at = bed_index; world->beds.at[at].parent != NONE; at = world->beds.at[at].parent) {
        const estate offered = estate_of(world, world->beds.at[at].parent);
        const double least = gap_to_heir(world, at, center, INFINITY) - slack;
        for (uint32_t i = 0, other = NONE; least > 0 && next_heir(world, &offered, &i, &other);) {
            if (has_nearer_point(world, other, center, least * least))
                return false;
        }
        if (least > 0 && (gap_from(offered.old, offered.before, center, least) < least ||
                          least_gap(world, &offered, at, center, least) < least))
            return false;
    }
    return true;
}
