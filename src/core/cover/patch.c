// Closing patches, and outdating them when the state that they were grown from changes.
#include "core/cover/patch.h"

#include "core/cover/marks.h"
#include "core/cover/pool.h"
#include "core/store/map.h"
#include "core/store/table.h"

#define EVERY_CELL ((plot){{0, 0, 0}, {NONE, NONE, NONE}})

plant_limits epi_limits_of_plants(const epi_world *world, const rule *of)
{
    plant_limits most = {0, 0};
    for (uint32_t i = 0; i < of->desc.kind_count; i++) {
        most.view_distance = max_float(most.view_distance, world->kind_views.at[of->kinds[i].kind].view_distance);
        most.radius = max_float(most.radius, plant_radius(of, &world->kinds.at[of->kinds[i].kind]));
    }
    return most;
}

void epi_close_patch(epi_world *world, uint32_t index)
{
    patch *closed = &world->patches.edit[index];
    for (uint32_t child = closed->first_child, next; child != NONE; child = next) {
        next = world->patches.at[child].next;
        epi_close_patch(world, child);
        epi_free_row(world, TABLE_PATCHES, child);
    }
    epi_free_plants(world, closed->first, closed->count);
    closed->first_child = NONE;
    closed->count = 0;
    closed->flags &= PATCH_TILE;
}

void epi_drop_patches(epi_world *world, uint32_t bed_index)
{
    bed_cache *cache = &world->bed_caches.edit[bed_index];
    if (cache->has_root) {
        epi_close_patch(world, cache->root);
        epi_free_row(world, TABLE_PATCHES, cache->root);
    }
    *cache = (bed_cache){0};
}

static bool overlap(const plot *a, const plot *b)
{
    bool overlaps = true;
    for (int axis = 0; axis < 3; axis++)
        overlaps = overlaps && a->first[axis] < b->end[axis] && b->first[axis] < a->end[axis];
    return overlaps;
}

static void outdate(epi_world *world, uint32_t index, const plot *cells, bool has_moved)
{
    patch *at = &world->patches.edit[index];
    if (!overlap(&at->cells, cells))
        return;
    if (has_moved) {
        epi_survey_plot(world, rule_of(world, at->bed), at->cells, &at->box);
        at->box = box_transformed(&at->box, &world->beds.at[at->bed].frame);
    }
    at->flags &= (uint8_t)~PATCH_WHOLE;
    if (at->flags == (PATCH_TILE | PATCH_OPEN))
        at->flags |= PATCH_OUTDATED;
    for (uint32_t child = at->first_child; child != NONE; child = world->patches.at[child].next)
        outdate(world, child, cells, has_moved);
}

void epi_outdate_plot(epi_world *world, uint32_t bed_index, plot cells, bool has_moved)
{
    if (world->bed_caches.at[bed_index].has_root)
        outdate(world, world->bed_caches.at[bed_index].root, &cells, has_moved);
}

void epi_outdate_kind(epi_world *world, uint32_t kind)
{
    for (uint32_t index = 0; world->kinds.at[kind].rule_count > 0 && index < table_length(world, TABLE_BEDS); index++) {
        for (uint32_t i = 0; is_living_bed(world, index) && i < rule_of(world, index)->desc.kind_count; i++) {
            if (rule_of(world, index)->kinds[i].kind == kind)
                epi_outdate_plot(world, index, EVERY_CELL, false);
        }
    }
}

bool epi_is_grown(const epi_world *world, uint32_t bed_index, tile wanted)
{
    const bed_cache *cache = &world->bed_caches.at[bed_index];
    const plot cell = plot_of_tile(wanted);
    for (uint32_t index = cache->has_root ? cache->root : NONE; index != NONE;) {
        const patch *at = &world->patches.at[index];
        if (at->flags & PATCH_TILE && key_of_tile(tile_of_patch(at)) == key_of_tile(wanted))
            return at->flags & PATCH_OPEN;
        index = !(at->flags & PATCH_TILE) && overlap(&at->cells, &cell) ? at->first_child : at->next;
    }
    return false;
}

// --- Rollback ---

// A free row of marks still names the tile that it had, which is outdated for nothing.
static void outdate_marks(epi_world *world, const epi_world *source, uint32_t row)
{
    if (row >= table_length(source, TABLE_MARKS))
        return;
    const uint32_t owner = source->map_entries[TABLE_MARKS].at[row].value, rule_index = owner & ~OF_RULE;
    const plot cell = plot_of_tile(tile_of_key(source->marks.at[row].tile));
    if (is_living_bed(world, owner))
        epi_outdate_plot(world, owner, cell, false);
    if (!(owner & OF_RULE) || rule_index >= table_length(world, TABLE_RULES) ||
        world->rules.at[rule_index].surface == NONE)
        return;
    for (uint32_t at = world->rules.at[rule_index].first_bed; at != NONE; at = world->beds.at[at].next_of_rule)
        epi_outdate_plot(world, at, cell, false);
}

// A row that is freed has no marks left, so it differs from any that is in use.
static bool have_same_marks(const epi_world *a, const epi_world *b, uint32_t row)
{
    return a->map_entries[TABLE_MARKS].at[row].value == b->map_entries[TABLE_MARKS].at[row].value &&
           a->marks.at[row].tile == b->marks.at[row].tile &&
           memcmp(&a->marks.at[row].places, &b->marks.at[row].places, sizeof(place_set)) == 0;
}

void epi_outdate_for_restore(epi_world *world, const epi_world *saved, table_name name, uint32_t row)
{
    const bool is_in_both = row < table_length(world, name) && row < table_length(saved, name);
    if (name == TABLE_MARKS && !(is_in_both && have_same_marks(world, saved, row))) {
        outdate_marks(world, world, row);
        outdate_marks(world, saved, row);
    } else if (name == TABLE_BEDS && !(is_living_bed(world, row) && is_living_bed(saved, row) &&
                                       world->beds.at[row].serial == saved->beds.at[row].serial)) {
        epi_drop_patches(world, row);
        world->bed_caches.edit[row].is_urgent = is_living_bed(saved, row);
    } else if (name == TABLE_KINDS && is_in_both &&
               !give_same_records(&world->kinds.at[row].desc, &saved->kinds.at[row].desc)) {
        epi_outdate_kind(world, row);
    }
}
