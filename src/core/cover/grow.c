// Opens the patches that viewers have come near, nearest first, and closes those that they have left. A patch that is
// whole and well within range is passed over, so a call costs the rim of what is grown.
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/pool.h"
#include "core/cover/walk.h"
#include "core/description.h"
#include "core/store/table.h"

// What dividing a plot, a tile with few plants, and marching a tile's lines up to convex parts count as in the budget.
#define PLOT_COST 32
#define LEAST_TILE_COST 64
#define MARCHING_COST 4096

typedef struct growing {
    epi_world *world;
    epi_growth asked;
    int64_t budget;
    float horizon; // past which there is no room for plants
    uint32_t wish_count, sowing_count;
    wish sowing[TILES_IN_A_ROUND];
    float lacking; // the least distance of a patch that there was no room for

    // The bed that is being looked at.
    uint32_t bed;
    float viewers[EPI_MAX_VIEWERS][3]; // in its body's frame
    float wanted, kept;                // distances, of a patch's box
} growing;

static void turn_to_bed(growing *all, uint32_t index)
{
    if (all->bed == index)
        return;
    all->bed = index;
    const affine frame = carrier_transform(all->world, all->world->beds.at[index].body);
    for (size_t i = 0; i < all->asked.viewer_count; i++)
        vec_store_floats(rigid_local_point(&frame, vec_of(&all->asked.viewers[3 * i])), all->viewers[i]);
    const rule *of = rule_of(all->world, index);
    const plant_limits limits = epi_limits_of_plants(all->world, of);
    all->wanted = min_float(limits.view_distance, 1e15f) * all->asked.distance_scale + limits.radius + all->asked.lead;
    // A viewer that goes to and fro a little grows nothing again.
    all->kept = min_float(all->wanted + (float)of->cell_size, all->horizon);
    all->wanted = min_float(all->wanted, all->horizon);
}

// From the nearest viewer to the box; or with a `side` of 1, to its furthest corner.
static float distance_to(const growing *all, const epi_box *box, float side)
{
    float least = INFINITY;
    for (size_t i = 0; i < all->asked.viewer_count; i++) {
        float sum = 0;
        for (int axis = 0; axis < 3; axis++) {
            const float below = box->min[axis] - all->viewers[i][axis], above = all->viewers[i][axis] - box->max[axis];
            const float gap = max_float(max_float(-side * below, -side * above), 0);
            sum += gap * gap;
        }
        least = min_float(least, sum);
    }
    return sqrtf(least);
}

// --- Wishes, as a binary heap ---

// What is urgent comes first, and is free. Its distance is mapped below 0 in a way that keeps its order.
static void add_wish(growing *all, uint32_t index, float distance)
{
    const bool is_urgent =
        all->world->patches.at[index].flags & PATCH_OUTDATED || all->world->bed_caches.at[all->bed].is_urgent;
    const wish added = {is_urgent ? -1 / (1 + distance) : distance, index};
    wish *heap = all->world->wishes.edit;
    uint32_t at = all->wish_count++;
    for (; at > 0 && added.distance < heap[(at - 1) / 2].distance; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = added;
}

static wish take_wish(growing *all)
{
    wish *heap = all->world->wishes.edit;
    const wish first = heap[0], last = heap[--all->wish_count];
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < all->wish_count; at = child) {
        child += child + 1 < all->wish_count && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= last.distance)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static float distance_of(wish one)
{
    return one.distance < 0 ? -1 / one.distance - 1 : one.distance;
}

// --- Looking around ---

// Closes what is out of range, and wishes for what is missing. Returns whether the patch is whole.
static bool review(growing *all, uint32_t index)
{
    patch *at = &all->world->patches.edit[index];
    const float distance = distance_to(all, &at->box, -1);
    if (distance > all->kept) {
        epi_close_patch(all->world, index);
        return false;
    }
    if (!(at->flags & PATCH_OPEN) || at->flags & PATCH_OUTDATED) {
        if (distance <= all->wanted || at->flags & PATCH_OUTDATED)
            add_wish(all, index, distance);
        return false;
    }
    if (at->flags & PATCH_TILE || (at->flags & PATCH_WHOLE && distance_to(all, &at->box, 1) <= all->kept))
        return true;
    bool is_whole = true;
    for (uint32_t child = at->first_child; child != NONE; child = all->world->patches.at[child].next)
        is_whole &= review(all, child);
    at->flags = is_whole ? PATCH_OPEN | PATCH_WHOLE : PATCH_OPEN;
    return is_whole;
}

static bool has_room_for_patches(growing *all, size_t count, float distance)
{
    if (epi_has_cache_room(all->world, TABLE_PATCHES, table_live(all->world, TABLE_PATCHES) + count))
        return true;
    all->lacking = min_float(all->lacking, distance);
    return false;
}

static uint32_t add_patch(growing *all, patch added)
{
    const uint32_t index = epi_take_row(all->world, TABLE_PATCHES);
    added.first_child = NONE;
    added.bed = all->bed;
    all->world->patches.edit[index] = added;
    review(all, index);
    return index;
}

static void review_bed(growing *all, uint32_t index)
{
    epi_world *world = all->world;
    turn_to_bed(all, index);
    const epi_box region = epi_box_of_bed(world, index), box = box_transformed(&region, &world->beds.at[index].frame);
    const float distance = distance_to(all, &box, -1);
    bed_cache *cache = &world->bed_caches.edit[index];
    if (is_empty_box(&region) || distance > all->kept) {
        epi_drop_patches(world, index);
    } else if (cache->has_root) {
        review(all, cache->root);
    } else if (has_room_for_patches(all, 1, distance)) {
        const plot cells = epi_plot_around(world, rule_of(world, index), &region);
        cache->root = add_patch(all, (patch){.next = NONE, .box = box, .cells = cells});
        cache->has_root = true;
    }
}

// --- Opening ---

static void open_plot(growing *all, wish wanted)
{
    epi_world *world = all->world;
    surveyed_plot parts[8];
    turn_to_bed(all, world->patches.at[wanted.patch].bed);
    const uint32_t count = epi_divide_plot(world, all->bed, world->patches.at[wanted.patch].cells, parts);
    if (!has_room_for_patches(all, (size_t)count * FACINGS, distance_of(wanted)))
        return;
    uint32_t first = NONE;
    for (const surveyed_plot *part = parts; part < parts + count; part++) {
        const bool is_tile = is_one_cell(part->cells);
        for (uint32_t facings = is_tile ? part->facings : 1; facings; facings &= facings - 1)
            first = add_patch(all, (patch){.next = first,
                                           .flags = is_tile ? PATCH_TILE : 0,
                                           .facing = (uint8_t)lowest_bit(facings),
                                           .box = box_transformed(&part->box, &world->beds.at[all->bed].frame),
                                           .cells = part->cells});
    }
    world->patches.edit[wanted.patch].first_child = first;
    world->patches.edit[wanted.patch].flags = PATCH_OPEN;
}

static void sow(void *context, size_t index)
{
    const growing *all = context;
    const patch *leaf = &all->world->patches.at[all->sowing[index].patch];
    epi_sow_tile(all->world, leaf->bed, tile_of_patch(leaf), &all->world->seedlings.edit[index]);
}

// A further sheet follows its tile among the children.
static bool add_sheet(growing *all, wish wanted)
{
    patch further = all->world->patches.at[wanted.patch];
    if (further.next != NONE && all->world->patches.at[further.next].sheet > further.sheet)
        return true;
    if (!has_room_for_patches(all, 1, distance_of(wanted)))
        return false;
    further.sheet++;
    turn_to_bed(all, further.bed);
    const uint32_t added = add_patch(all, further);
    all->world->patches.edit[wanted.patch].next = added;
    return true;
}

static void plant_out(growing *all, wish wanted, const seedlings *sown)
{
    epi_world *world = all->world;
    epi_close_patch(world, wanted.patch);
    if (sown->has_more && !add_sheet(all, wanted))
        return;
    const uint32_t first = sown->count > 0 ? epi_take_plants(world, wanted.patch, sown->count) : 0;
    if (first == NONE) {
        all->lacking = min_float(all->lacking, distance_of(wanted));
        return;
    }
    patch *leaf = &world->patches.edit[wanted.patch];
    leaf->flags |= PATCH_OPEN;
    leaf->first = first;
    leaf->count = sown->count;
    leaf->origins = sown->origins;
    memcpy(leaf->ends, sown->ends, rule_of(world, leaf->bed)->desc.kind_count * sizeof *leaf->ends);
    if (sown->count > 0) {
        memcpy(&world->plant_matrices.edit[first], sown->matrices, sown->count * sizeof *sown->matrices);
        memcpy(&world->plant_styles.edit[first], sown->styles, sown->count * sizeof *sown->styles);
        memcpy(&world->plant_ranks.edit[first], sown->ranks, sown->count);
    }
}

// Each tile was charged as if it were full.
static void grow_round(growing *all)
{
    if (all->sowing_count > 1)
        all->asked.run_jobs(all->asked.user, all->sowing_count, sow, all);
    else if (all->sowing_count == 1)
        sow(all, 0);
    for (uint32_t i = 0; i < all->sowing_count; i++) {
        const seedlings *sown = &all->world->seedlings.at[i];
        plant_out(all, all->sowing[i], sown);
        all->budget += all->sowing[i].distance < 0 ? 0 : TILE_PLACES - max_count(sown->count, LEAST_TILE_COST);
    }
    all->sowing_count = 0;
}

static bool can_go_on(const growing *all)
{
    return all->wish_count > 0 && all->lacking == INFINITY &&
           (all->budget >= TILE_PLACES || all->world->wishes.at->distance < 0);
}

static void grant_wishes(growing *all, uint32_t round)
{
    while (can_go_on(all)) {
        const wish wanted = take_wish(all);
        const bool is_tile = all->world->patches.at[wanted.patch].flags & PATCH_TILE;
        const bool marches = rule_of(all->world, all->world->patches.at[wanted.patch].bed)->has_convex_parts;
        all->budget -= wanted.distance < 0 ? 0 : !is_tile ? PLOT_COST : TILE_PLACES + (marches ? MARCHING_COST : 0);
        if (is_tile)
            all->sowing[all->sowing_count++] = wanted;
        else
            open_plot(all, wanted);
        if (all->sowing_count == round || !can_go_on(all))
            grow_round(all);
    }
}

static void grow_to_horizon(growing *all)
{
    epi_world *world = all->world;
    all->wish_count = 0;
    all->lacking = INFINITY;
    all->bed = NONE;
    for (uint32_t index = 0; index < table_length(world, TABLE_BEDS); index++) {
        if (is_living_bed(world, index))
            review_bed(all, index);
    }
    const uint32_t round = all->asked.run_jobs ? TILES_IN_A_ROUND : 1;
    if (all->wish_count > 0 && epi_has_cache_room(world, TABLE_SEEDLINGS, round))
        grant_wishes(all, round);
}

static epi_status check_growth(epi_world *world, const epi_growth *growth)
{
    if (growth->viewer_count > EPI_MAX_VIEWERS || (growth->viewer_count > 0 && !growth->viewers))
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < growth->viewer_count; i++) {
        if (!is_position(&growth->viewers[3 * i]))
            return blame(world, "viewers", i, EPI_BAD_NUMBER);
    }
    return growth->distance_scale > 0 && is_length(growth->distance_scale) && is_length(growth->lead) ? EPI_OK
                                                                                                      : EPI_BAD_NUMBER;
}

epi_status epi_grow_cover(epi_world *world, const epi_growth *growth, float *grown_to)
{
    TRY(enter(world, is_description(growth)));
    growing all = {.world = world, .asked = EPI_GROWTH_DEFAULTS, .horizon = INFINITY};
    read_description(&all.asked, sizeof all.asked, growth, 0);
    TRY(check_growth(world, &all.asked));
    all.budget = all.asked.budget > 0 ? max_count(all.asked.budget, TILE_PLACES) : 0;
    grow_to_horizon(&all);
    if (all.lacking < INFINITY) {
        all.horizon = all.lacking;
        grow_to_horizon(&all);
    }

    float missing = min_float(all.horizon, all.lacking);
    for (uint32_t i = 0; i < all.wish_count; i++) {
        const wish left = world->wishes.at[i];
        missing = min_float(missing, distance_of(left));
        if (world->patches.at[left.patch].flags & PATCH_OUTDATED)
            epi_close_patch(world, left.patch);
    }
    for (uint32_t index = 0; index < table_length(world, TABLE_BEDS); index++)
        world->bed_caches.edit[index].is_urgent = false;
    if (grown_to)
        *grown_to = missing;
    return EPI_OK;
}
