// Reaches every rule, bed, mark and patch from the living beds, and compares the counts with their tables'.
#include "core/cover/validate.h"

#include "core/cover/marks.h"
#include "core/cover/patch.h"
#include "core/cover/pool.h"

typedef struct cover_tally {
    uint32_t rules, beds, marks, patches, plants, shape_users, kind_users;
} cover_tally;

static const char *check_marks(const epi_world *world, uint32_t owner, cover_tally *sum)
{
    for (uint32_t before = NONE, row = first_mark_of(world, owner); row != NONE; row = world->marks.at[row].next) {
        const marks *at = &world->marks.at[row];
        HOLDS(at->previous == before && has_places(&at->places) &&
              epi_find_marks(world, owner, at->tile) == &at->places);
        before = row;
        sum->marks++;
    }
    return NULL;
}

static const char *check_patch(const epi_world *world, uint32_t index, uint32_t bed_index, cover_tally *sum)
{
    const patch *at = &world->patches.at[index];
    HOLDS(at->bed == bed_index && (at->flags & PATCH_OPEN || (at->count == 0 && at->first_child == NONE)));
    HOLDS(at->count == 0 || at->ends[rule_of(world, bed_index)->desc.kind_count - 1] == at->count);
    for (uint32_t i = at->first; i < at->first + at->count; i++) {
        HOLDS(epi_patch_of_record(world, world->pool.base + i) == index);
        HOLDS(box_depth(&at->origins, vec_of_floats(&world->plant_matrices.at[i].m[9])) >= 0);
    }
    for (uint32_t child = at->first_child; child != NONE; child = world->patches.at[child].next) {
        const uint8_t flags = world->patches.at[child].flags;
        HOLDS(!(at->flags & PATCH_WHOLE) || flags == (PATCH_OPEN | PATCH_WHOLE) || flags == (PATCH_OPEN | PATCH_TILE));
        PASS_ON(check_patch(world, child, bed_index, sum));
    }
    sum->patches++;
    sum->plants += at->count;
    return NULL;
}

// With all its heirs.
static const char *check_bed(const epi_world *world, uint32_t index, cover_tally *sum)
{
    const bed *at = &world->beds.at[index];
    const bool is_needed = is_living_bed(world, index) || at->needed_heirs > 0;
    sum->beds++;
    sum->shape_users += (uint32_t)(at->piece_shape != NONE) + (is_needed && at->broken_shape != NONE);
    PASS_ON(check_marks(world, index, sum));
    uint32_t needed = 0;
    for (uint32_t heir = is_needed ? at->first_heir : NONE; heir != NONE; heir = world->beds.at[heir].next_heir) {
        HOLDS(world->beds.at[heir].parent == index && world->beds.at[heir].rule == at->rule);
        needed += is_living_bed(world, heir) || world->beds.at[heir].needed_heirs > 0;
        PASS_ON(check_bed(world, heir, sum));
    }
    HOLDS(needed == at->needed_heirs);
    return NULL;
}

static const char *check_rule(const epi_world *world, uint32_t index, cover_tally *sum)
{
    const rule *of = &world->rules.at[index];
    const uint32_t previous = of->previous_on_surface, next = of->next_on_surface;
    HOLDS(of->first_bed != NONE);
    HOLDS(index ==
          (previous == NONE ? world->shapes.at[of->surface].first_rule : world->rules.at[previous].next_on_surface));
    HOLDS(next == NONE ||
          (world->rules.at[next].previous_on_surface == index && world->rules.at[next].surface == of->surface));
    for (uint32_t before = NONE, at = of->first_bed; at != NONE; before = at, at = world->beds.at[at].next_of_rule) {
        const bed *one = &world->beds.at[at];
        HOLDS(is_living_bed(world, at) && one->rule == index && one->previous_of_rule == before);
        uint32_t on_body = world->carriers.at[one->body].first_bed;
        while (on_body != NONE && on_body != at)
            on_body = world->beds.at[on_body].next_on_body;
        HOLDS(is_body(world, one->body) && on_body == at);
    }
    sum->rules++;
    sum->shape_users += 1u + (of->keep_out != NONE);
    sum->kind_users += of->desc.kind_count;
    return check_marks(world, index | OF_RULE, sum);
}

const char *epi_validate_cover(const epi_world *world, uint32_t *shape_users)
{
    cover_tally sum = {0};
    for (uint32_t i = 0; i < table_length(world, TABLE_RULES); i++)
        PASS_ON(world->rules.at[i].surface == NONE ? NULL : check_rule(world, i, &sum));
    for (uint32_t i = 0; i < table_length(world, TABLE_BEDS); i++) {
        const bool is_needed = is_living_bed(world, i) || world->beds.at[i].needed_heirs > 0;
        PASS_ON(is_needed && world->beds.at[i].parent == NONE ? check_bed(world, i, &sum) : NULL);
        const bed_cache *cache = &world->bed_caches.at[i];
        HOLDS(!cache->has_root || is_living_bed(world, i));
        PASS_ON(cache->has_root ? check_patch(world, cache->root, i, &sum) : NULL);
    }
    for (uint32_t i = 0; i < table_length(world, TABLE_KINDS); i++)
        sum.kind_users -= world->kinds.at[i].rule_count;
    HOLDS(sum.rules == table_live(world, TABLE_RULES) && sum.beds == table_live(world, TABLE_BEDS));
    HOLDS(sum.marks == table_live(world, TABLE_MARKS) && sum.kind_users == 0);
    HOLDS(sum.patches == table_live(world, TABLE_PATCHES) && sum.plants == table_live(world, TABLE_PLANTS));
    HOLDS(table_length(world, TABLE_PLANTS) == 0 || world->pool.base >= table_length(world, TABLE_RECORDS));
    *shape_users += sum.shape_users;
    return NULL;
}
