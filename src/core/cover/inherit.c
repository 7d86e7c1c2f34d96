// A break gives each piece an heir, and judges no plant but the orphans that may fall. A chip judges every place near
// it at once and marks those that leave, so that ground with a thousand craters grows as fast as with none.
#include "core/cover/inherit.h"

#include "core/change/batch.h"
#include "core/change/cloud.h"
#include "core/cover/lineage.h"
#include "core/cover/marks.h"
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/walk.h"

// One bed's part in it.
typedef struct handover {
    tile_walk walk;
    epi_world *world;
    const parting *part;
    estate offered;
    vec center; // of a chip, in the surface's frame
    size_t tiles;
} handover;

static double chip_reach(const handover *given)
{
    return given->part->chip->radius + rule_of(given->world, given->walk.bed)->break_reach;
}

static bool is_near_chip(const tile_walk *walk, const epi_box *box)
{
    const handover *given = (const handover *)walk;
    return sqrt(box_distance_squared(box, given->center)) <= chip_reach(given);
}

static handover start_handover(epi_world *world, const parting *part, uint32_t bed_index)
{
    const affine surface = surface_frame(world, bed_index);
    return (handover){{world, bed_index, is_near_chip, NULL},
                      world,
                      part,
                      {&world->beds.at[bed_index], geometry_of(world, part->body), part->remains, NONE, NULL},
                      .center = part->chip ? rigid_local_point(&surface, vec_of(part->chip->center)) : (vec){0, 0, 0}};
}

static double gap_from_chip(const handover *given, uint32_t body, const geometry *shape)
{
    const affine frame = carrier_transform(given->world, body);
    vec unused;
    return epi_geometry_gap(shape, rigid_local_point(&frame, vec_of(given->part->chip->center)), INFINITY, NULL,
                            &unused);
}

// A piece of a chip gets plants only where it is nearer than what remains.
static bool may_inherit(const handover *given, uint32_t piece)
{
    const geometry *shape = geometry_of(given->world, piece);
    const parting *part = given->part;
    return shape && (!part->chip || gap_from_chip(given, piece, shape) <=
                                        gap_from_chip(given, part->body, part->remains) + 2 * chip_reach(given));
}

// --- Room ---

static bool count_tile(tile_walk *walk, tile wanted)
{
    places found;
    epi_find_places(walk->world, rule_of(walk->world, walk->bed), wanted, &found);
    ((handover *)walk)->tiles += found.count > 0;
    return found.has_more;
}

epi_status epi_prepare_parting(epi_world *world, const parting *part, cover_needs *needs)
{
    for (uint32_t at = world->carriers.at[part->body].first_bed; at != NONE; at = world->beds.at[at].next_on_body) {
        handover given = start_handover(world, part, at);
        size_t heirs = 0;
        for (size_t i = 0; i < part->piece_count; i++)
            heirs += may_inherit(&given, part->pieces[i].index);
        needs->beds += heirs;
        if (!part->chip)
            continue;
        given.walk.visit = count_tile;
        if (!epi_is_short_walk(&given.walk, &needs->tiles))
            return EPI_BAD_NUMBER;
        epi_walk_tiles(&given.walk);
        needs->marks += given.tiles * (1 + min_size(heirs, TILE_PLACES));
    }
    TRY(epi_make_room_for_beds(world, needs->beds));
    return epi_make_room_for_marks(world, needs->marks);
}

// --- Heirs ---

// A piece often starts in its parent's frame, and then the plants are kept to the bit.
static epi_pose pose_on_piece(const epi_world *world, uint32_t bed_index, uint32_t piece)
{
    const bed *old = &world->beds.at[bed_index];
    if (have_one_pose(world, old->body, piece))
        return old->pose;
    const affine frame = carrier_transform(world, piece);
    const float *turn = current_pose(world, piece)->rotation;
    epi_pose pose;
    float in_world[4];
    vec_store(rigid_local_point(&frame, surface_frame(world, bed_index).position), pose.position);
    multiply_rotations(current_pose(world, old->body)->rotation, old->pose.rotation, in_world);
    multiply_rotations((float[]){-turn[0], -turn[1], -turn[2], turn[3]}, in_world, pose.rotation);
    return pose;
}

// They are listed in the pieces' order, which decides ties.
static void add_heirs(handover *given)
{
    epi_world *world = given->world;
    const bed *old = given->offered.old;
    epi_box region = old->region;
    if (given->part->chip) {
        const double reach = fmin(chip_reach(given), MAX_POSITION);
        const epi_box near = box_around(given->center, (vec){reach, reach, reach});
        region = box_overlap(&region, &near);
    }
    for (size_t i = given->part->piece_count; i-- > 0;) {
        const uint32_t piece = given->part->pieces[i].index;
        const geometry *shape = geometry_of(world, piece);
        if (!shape || !may_inherit(given, piece))
            continue;
        const epi_pose pose = pose_on_piece(world, given->walk.bed, piece);
        const uint32_t index = epi_take_bed(world, old->rule, piece, &pose, &region);
        bed *heir = edit_bed(world, index);
        const affine inverse = rigid_local(&heir->frame, &AFFINE_IDENTITY);
        heir->is_sparse = given->part->chip != NULL;
        heir->piece_shape = world->carriers.at[piece].shape;
        heir->piece_box = box_transformed(&shape->box, &inverse);
        vec inner;
        epi_geometry_gap(shape, box_center(&shape->box), INFINITY, NULL, &inner);
        vec_store_floats(affine_point(&inverse, inner), heir->piece_point);
        if (shape->parts->field) { // which may change, so nothing bounds it
            heir->piece_box = (epi_box){{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
            heir->piece_point[0] = FLT_MAX;
        }
        heir->next_heir = given->offered.first_heir;
        given->offered.first_heir = index;
        epi_use_shape(world, heir->piece_shape);
        const bed_cache *cache = &world->bed_caches.at[given->walk.bed];
        world->bed_caches.edit[index].is_urgent = cache->has_root || cache->is_urgent;
    }
}

// --- Plants that become decor ---

static bool falls(const epi_world *world, const rule_kind *kind)
{
    return world->kinds.at[kind->kind].desc.orphan == EPI_ORPHAN_FALL;
}

// Queues a plant for a body, or with NONE for a cloud.
static void shed(const handover *given, const seedlings *sown, uint32_t index, uint32_t carrier_index)
{
    epi_world *world = given->world;
    const rule *of = rule_of(world, given->walk.bed);
    const rule_kind *kind = &of->kinds[kind_of_plant(sown->ends, index)];
    const affine frame = carrier_transform(world, given->part->body), local = affine_of_matrix(sown->matrices[index].m);
    const vec anchor = affine_point(&local, vec_of_floats(kind->anchor));
    destination to = {carrier_index, kind->kind, .transform = affine_multiply(&frame, &local)};
    const pending item = {
        .user = of->desc.user, .style = sown->styles[index], .slot = NONE, .rank = sown->ranks[index]};
    if (carrier_index != NONE ||
        epi_find_cloud(world, given->part->first_cloud, affine_point(&frame, anchor),
                       epi_velocity_at(world, given->part->body, anchor), &to.carrier) == EPI_OK)
        (void)epi_queue_new(world, &item, &to);
}

static void shed_orphans(const handover *given, uint32_t patch_index)
{
    const epi_world *world = given->world;
    const patch *at = &world->patches.at[patch_index];
    for (uint32_t child = at->first_child; child != NONE; child = world->patches.at[child].next)
        shed_orphans(given, child);
    if (at->count == 0)
        return;
    seedlings sown;
    epi_sow_tile(world, at->bed, tile_of_patch(at), &sown);
    for (uint32_t i = 0; i < sown.count; i++) {
        const rule_kind *kind = &rule_of(world, at->bed)->kinds[kind_of_plant(sown.ends, i)];
        const affine local = affine_of_matrix(sown.matrices[i].m);
        const vec anchor =
            rigid_local_point(&given->offered.old->frame, affine_point(&local, vec_of_floats(kind->anchor)));
        if (falls(world, kind) && epi_choose_heir(world, &given->offered, anchor, kind->reach, NONE) == NONE)
            shed(given, &sown, i, NONE);
    }
}

// --- Breaks ---

static void break_bed(handover *given)
{
    epi_world *world = given->world;
    const rule *of = rule_of(world, given->walk.bed);
    bool any_falls = false;
    for (uint32_t i = 0; i < of->desc.kind_count; i++)
        any_falls = any_falls || falls(world, &of->kinds[i]);
    if (any_falls && world->bed_caches.at[given->walk.bed].has_root)
        shed_orphans(given, world->bed_caches.at[given->walk.bed].root);

    bed *old = edit_bed(world, given->walk.bed);
    old->first_heir = given->offered.first_heir;
    old->broken_shape = world->carriers.at[old->body].shape;
    epi_use_shape(world, old->broken_shape);
    for (uint32_t heir = old->first_heir; heir != NONE; heir = world->beds.at[heir].next_heir) {
        edit_bed(world, heir)->parent = given->walk.bed;
        old->needed_heirs++;
    }
    epi_retire_bed(world, given->walk.bed);
}

// --- Chips ---

// Gives each listed place its fate, and takes those that stay off the list.
static void judge_places(const handover *given, places *found, uint32_t fates[TILE_PLACES])
{
    const rule *of = rule_of(given->world, given->walk.bed);
    uint32_t leaving = 0;
    for (uint32_t place = 0; place < TILE_PLACES; place++)
        fates[place] = STAYS;
    for (uint32_t i = 0; i < found->count; i++) {
        const uint8_t place = found->list[leaving] = found->list[i];
        const vec anchor = epi_anchor_of_place(of, found, place);
        const float reach = epi_kind_of_place(of, found, place)->reach;
        if (vec_distance(anchor, given->center) <= given->part->chip->radius + reach)
            fates[place] = epi_choose_heir(given->world, &given->offered, anchor, reach, NONE);
        leaving += fates[place] != STAYS;
    }
    found->count = leaving;
}

// The host is about to change a height field where it is chipped, so there the pieces get decor, not cover.
static bool chip_tile(tile_walk *walk, tile wanted)
{
    const handover *given = (handover *)walk;
    epi_world *world = given->world;
    const rule *of = rule_of(world, walk->bed);
    places found;
    uint32_t fates[TILE_PLACES];
    epi_find_places(world, of, wanted, &found);
    epi_keep_owned(world, walk->bed, &found);
    judge_places(given, &found, fates);
    if (found.count == 0)
        return found.has_more;

    const bool gives_decor = is_on_heights(world, of), is_grown = epi_is_grown(world, walk->bed, wanted);
    seedlings sown;
    epi_sow_tile(world, walk->bed, wanted, &sown);
    for (uint32_t i = 0; i < sown.count; i++) {
        const uint32_t fate = fates[sown.places[i]];
        if (fate == NONE ? is_grown && falls(world, &of->kinds[kind_of_plant(sown.ends, i)])
                         : fate != STAYS && gives_decor)
            shed(given, &sown, i, fate == NONE ? NONE : world->beds.at[fate].body);
    }
    for (uint32_t i = 0; i < found.count && !gives_decor; i++) {
        place_set one = {{0}};
        set_bit(one.words, found.list[i]);
        if (fates[found.list[i]] != NONE)
            epi_set_marks(world, fates[found.list[i]], key_of_tile(wanted), &one, true);
    }
    const place_set left = epi_set_of_places(&found);
    epi_set_marks(world, walk->bed, key_of_tile(wanted), &left, !given->offered.old->is_sparse);
    epi_outdate_plot(world, walk->bed, plot_of_tile(wanted), false);
    return found.has_more;
}

static void chip_bed(handover *given)
{
    epi_world *world = given->world;
    given->walk.visit = chip_tile;
    epi_walk_tiles(&given->walk);
    for (uint32_t index = given->offered.first_heir, next; index != NONE; index = next) {
        bed *heir = edit_bed(world, index);
        next = heir->next_heir;
        epi_drop_shape(world, heir->piece_shape);
        heir->piece_shape = heir->next_heir = NONE;
        if (heir->first_mark == NONE)
            epi_retire_bed(world, index);
    }
}

void epi_part_cover(epi_world *world, const parting *part)
{
    for (uint32_t at = world->carriers.at[part->body].first_bed, next; at != NONE; at = next) {
        next = world->beds.at[at].next_on_body;
        if (world->beds.at[at].serial > part->last_serial)
            continue;
        handover given = start_handover(world, part, at);
        add_heirs(&given);
        (part->chip ? chip_bed : break_bed)(&given);
    }
}
