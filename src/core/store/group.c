// Finding, adding and settling a carrier's groups.
#include "core/store/group.h"

#include "core/store/stretch.h"

// Where the group's first summary is, or would go.
static uint32_t place_of(const epi_world *world, group of)
{
    const cargo *load = &world->cargoes.at[of.carrier];
    uint32_t low = load->first;
    for (uint32_t count = load->count; count > 0; count /= 2) {
        bool is_after = group_of_summary(&world->summaries.at[low + count / 2]).key < of.key;
        low += is_after ? count - count / 2 : 0;
    }
    return low;
}

const summary *epi_find_group(const epi_world *world, group of)
{
    const cargo *load = &world->cargoes.at[of.carrier];
    uint32_t at = place_of(world, of);
    bool is_there = at < load->first + load->count && group_of_summary(&world->summaries.at[at]).key == of.key;
    return is_there ? &world->summaries.at[at] : NULL;
}

summary *epi_touch_group(epi_world *world, group of)
{
    assert(epi_find_group(world, of));
    summary *touched = edit_summaries(world, place_of(world, of), 1);
    touched->flags |= SUMMARY_TOUCHED;
    touch_carrier(world, of.carrier);
    return touched;
}

// Makes the `old_count` summaries from `at` on into `new_count`, by moving those after them.
static void resize_group(epi_world *world, uint32_t carrier_index, uint32_t at, uint32_t old_count, uint32_t new_count)
{
    cargo *load = edit_cargo(world, carrier_index);
    move_summaries(world, at + new_count, at + old_count, load->first + load->count - (at + old_count));
    load->count += new_count - old_count;
    world->state.tables[TABLE_SUMMARIES].live += new_count - old_count;
    assert(load->count <= world->carriers.at[carrier_index].summary_capacity);
}

void epi_add_group(epi_world *world, group of)
{
    uint32_t at = place_of(world, of);
    resize_group(world, of.carrier, at, 0, 1);
    *edit_summaries(world, at, 1) = (summary){.carrier = of.carrier,
                                              .kind = kind_index_of(of),
                                              .root = NONE,
                                              .flags = of.key & (GROUP_MIRRORED | GROUP_HIDDEN)};
    edit_kind(world, kind_index_of(of))->group_count++;
}

// --- Settling ---

static void count_bands(const epi_world *world, const node *run, uint8_t kept[BANDS + 1])
{
    memset(kept, run->count, BANDS + 1);
    if (!has_view_distance(kind_of_group(world, run->group)))
        return;
    memset(kept, 0, BANDS + 1);
    for (uint32_t i = 0; i < run->count; i++)
        kept[band_of(world->ranks.at[run->first + i]) + 1] = (uint8_t)(i + 1);
    for (uint32_t band = 1; band <= BANDS; band++)
        kept[band] = kept[band] > kept[band - 1] ? kept[band] : kept[band - 1];
}

// Stops counting past MOST_SUMMARISED_RUNS.
static uint32_t count_runs(const epi_world *world, uint32_t root)
{
    if (world->nodes.at[root].height >= MOST_SUMMARISED_RUNS)
        return MOST_SUMMARISED_RUNS + 1;
    uint32_t count = 0;
    for (uint32_t run = epi_first_run(world, root); run != NONE && count <= MOST_SUMMARISED_RUNS; count++)
        run = epi_next_run(world, run);
    return count;
}

// Writes the summaries of a group that had `old_count`, and returns how many it has now.
static uint32_t summarise(epi_world *world, uint32_t at, uint32_t old_count)
{
    summary shared = world->summaries.at[at];
    shared.radius = max_float(world->nodes.at[shared.root].extent.radius, LEAST_RADIUS);
    shared.flags &= GROUP_MIRRORED | GROUP_HIDDEN;
    shared.flags |= world->kinds.at[shared.kind].desc.marker ? SUMMARY_MARKER : 0;
    memset(shared.kept, 0, sizeof shared.kept);

    uint32_t spare = world->carriers.at[shared.carrier].summary_capacity - world->cargoes.at[shared.carrier].count;
    uint32_t runs = is_drawn(&shared) ? count_runs(world, shared.root) : 0;
    uint32_t count = runs > 0 && runs <= min_count(MOST_SUMMARISED_RUNS, old_count + spare) ? runs : 1;
    resize_group(world, shared.carrier, at, old_count, count);
    shared.flags |= count < runs ? SUMMARY_TREE : 0;
    summary *written = edit_summaries(world, at, count);
    for (uint32_t i = 0, run = NONE; i < count; i++, shared.flags |= SUMMARY_FURTHER) {
        written[i] = shared;
        if (count == runs) {
            run = i == 0 ? epi_first_run(world, shared.root) : epi_next_run(world, run);
            written[i].first = world->nodes.at[run].first;
            count_bands(world, &world->nodes.at[run], written[i].kept);
        }
    }
    return count;
}

uint32_t epi_settle_summaries(epi_world *world, uint32_t carrier_index, extent *grown)
{
    const cargo *load = &world->cargoes.at[carrier_index];
    uint32_t touched = 0;
    for (uint32_t at = load->first, count; at < load->first + load->count; at += count) {
        const summary *first = &world->summaries.at[at];
        for (count = 1; at + count < load->first + load->count && first[count].flags & SUMMARY_FURTHER;)
            count++;
        if (!(first->flags & SUMMARY_TOUCHED))
            continue;
        touched++;
        if (first->root == NONE) {
            edit_kind(world, first->kind)->group_count--;
            resize_group(world, carrier_index, at, count, 0);
            count = 0;
        } else {
            extent_add(grown, &world->nodes.at[first->root].extent);
            count = summarise(world, at, count);
        }
    }
    if (load->count == 0)
        epi_free_summaries(world, carrier_index);
    return touched;
}

cargo epi_cargo_of_convoy(const epi_world *world, uint32_t page)
{
    const cargo *loads = &world->cargoes.at[(size_t)page * PAGE_ROWS];
    cargo all = {.view_distance = -1, .whole_distance = INFINITY, .first = loads->first};
    bool is_row = true;
    for (const cargo *load = loads; load < loads + PAGE_ROWS; load++) {
        all.radius = max_float(all.radius, load->radius + load->offset);
        all.sway = max_float(all.sway, load->sway);
        all.view_distance = max_float(all.view_distance, load->view_distance);
        if (load->count == 0)
            continue;
        all.coarse_distance = max_float(all.coarse_distance, load->coarse_distance);
        all.whole_distance = min_float(all.whole_distance, load->whole_distance);
        all.first = all.count == 0 ? load->first : all.first;
        is_row = is_row && load->first == all.first + all.count;
        all.count += load->count;
    }
    for (uint32_t i = 0; is_row && i < all.count; i++)
        is_row = is_drawn(&world->summaries.at[all.first + i]);
    all.count = is_row ? all.count : 0;
    return all;
}
