// Walks every table, and counts again what the world keeps count of.
#include "core/store/validate.h"

#include "core/cover/validate.h"
#include "core/shape/shape.h"
#include "core/space/index.h"
#include "core/store/chain.h"
#include "core/store/records.h"
#include "core/store/snapshot.h"

typedef struct tally {
    uint32_t bodies, resting_bodies, indexed, cells, clouds, shaped;
    uint32_t summaries, groups, nodes, runs, decor, chains;
    size_t run_records, index_nodes, index_entries;
} tally;

// Allows for the rounding of floats of this size.
static bool holds_box(const epi_box *outer, const epi_box *inner)
{
    double size = vec_length(box_center(outer)) + vec_length(box_half(outer));
    return box_depth(outer, vec_of_floats(inner->min)) >= -ROUNDING * size &&
           box_depth(outer, vec_of_floats(inner->max)) >= -ROUNDING * size;
}

static bool holds_extent(const extent *outer, const extent *inner)
{
    return holds_box(&outer->box, &inner->box) && outer->radius >= inner->radius && outer->sway >= inner->sway;
}

// --- Decor ---

static const char *check_chain(const epi_world *world, uint32_t slot_index, const chain *link)
{
    HOLDS(link->parent != NONE || (link->first_rider != NONE && link->carried_sway == 0));
    HOLDS(!link->is_outdated);
    HOLDS(link->first_rider == NONE || parent_of(world, link->first_rider) == slot_index);
    if (link->parent == NONE)
        return NULL;
    const chain *before = link->previous == NONE ? NULL : chain_of(world, link->previous);
    HOLDS(before ? before->next == slot_index && before->parent == link->parent
                 : first_rider_of(world, link->parent) == slot_index);
    HOLDS(carrier_for_riders(world, group_of(world, link->parent).carrier) ==
          carrier_for_riders(world, group_of(world, slot_index).carrier));
    return NULL;
}

static const char *check_run(const epi_world *world, uint32_t index, tally *sum)
{
    const node *run = &world->nodes.at[index];
    const kind_entry *kind = kind_of_group(world, run->group);
    HOLDS(run->count > 0 && run->count <= run->capacity && run->capacity <= RUN_SIZE);
    HOLDS(run->first + run->capacity <= table_length(world, TABLE_RECORDS));
    extent whole = EMPTY_EXTENT;
    for (uint32_t i = 0, record = run->first; i < run->count; i++, record++) {
        uint32_t slot_index = slot_in(world, record);
        HOLDS(slot_index < table_length(world, TABLE_SLOTS) && world->slots.at[slot_index].generation % 2 == 1);
        HOLDS(world->slots.at[slot_index].place == index * RUN_SIZE + i);
        HOLDS(i == 0 || !has_view_distance(kind) ||
              band_of(world->ranks.at[record - 1]) <= band_of(world->ranks.at[record]));
        const chain *link = chain_of(world, slot_index);
        PASS_ON(link ? check_chain(world, slot_index, link) : NULL);
        extent_add_decor(&whole, kind, &world->matrices.at[record], link ? link->carried_sway : 0);
        sum->chains += link != NULL;
    }
    for (uint32_t i = run->count; i < run->capacity; i++)
        HOLDS(world->owners.at[run->first + i] == NO_OWNER);
    HOLDS(holds_extent(&run->extent, &whole));
    sum->runs++;
    sum->decor += run->count;
    sum->run_records += run->capacity;
    return NULL;
}

static const char *check_tree(const epi_world *world, uint32_t index, uint32_t parent, group of, tally *sum)
{
    HOLDS(index < table_length(world, TABLE_NODES));
    const node *at = &world->nodes.at[index];
    HOLDS(at->parent == parent && is_same_group(at->group, of) && at->height < MAX_TREE_HEIGHT);
    sum->nodes++;
    if (at->height == 0)
        return check_run(world, index, sum);
    for (int side = 0; side < 2; side++) {
        PASS_ON(check_tree(world, at->children[side], index, of, sum));
        HOLDS(holds_extent(&at->extent, &world->nodes.at[at->children[side]].extent));
    }
    HOLDS(at->height ==
          1 + max_count(world->nodes.at[at->children[0]].height, world->nodes.at[at->children[1]].height));
    return NULL;
}

static const char *check_summary(const epi_world *world, const summary *at, const node *run)
{
    HOLDS(at->first == run->first && at->radius >= run->extent.radius &&
          is_same_group(group_of_summary(at), run->group));
    for (uint32_t bands = 1; bands <= BANDS; bands++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < run->count; i++)
            kept += !has_view_distance(&world->kinds.at[at->kind]) || band_of(world->ranks.at[run->first + i]) < bands;
        HOLDS(at->kept[bands] == kept);
    }
    return NULL;
}

// `end` is past the group's last summary.
static const char *check_group(const epi_world *world, const summary *first, const summary *end, tally *sum)
{
    const cargo *load = &world->cargoes.at[first->carrier];
    HOLDS(first->kind < table_length(world, TABLE_KINDS) && world->kinds.at[first->kind].generation % 2 == 1);
    HOLDS(!(first->flags & (SUMMARY_FURTHER | SUMMARY_TOUCHED | SUMMARY_HOLE)));
    HOLDS(!(first->flags & SUMMARY_MARKER) == !world->kinds.at[first->kind].desc.marker);
    HOLDS(!(first->flags & SUMMARY_MARKER) || world->carriers.at[first->carrier].has_markers);
    HOLDS(epi_find_group(world, group_of_summary(first)) == first);
    PASS_ON(check_tree(world, first->root, NONE, group_of_summary(first), sum));
    const extent *whole = &world->nodes.at[first->root].extent;
    HOLDS(holds_extent(&(extent){carrier_box(world, first->carrier), INFINITY, load->sway}, whole));

    const kind_view *kind = &world->kind_views.at[first->kind];
    if (is_drawn(first)) {
        HOLDS(load->view_distance >= kind->view_distance && load->whole_distance <= whole_distance(kind));
        HOLDS(load->coarse_distance >=
              (first->flags & SUMMARY_TREE ? INFINITY : whole->radius * last_lod_distance(kind)));
    }

    bool lists_runs = is_drawn(first) && !(first->flags & SUMMARY_TREE);
    const summary *at = first;
    for (uint32_t run = epi_first_run(world, first->root); lists_runs && run != NONE; run = epi_next_run(world, run)) {
        HOLDS(at < end);
        PASS_ON(check_summary(world, at++, &world->nodes.at[run]));
    }
    HOLDS(lists_runs ? end == at : end == first + 1 && first->kept[BANDS] == 0);
    sum->groups++;
    return NULL;
}

// --- Carriers ---

static const char *check_place_in_index(const epi_world *world, uint32_t index, tally *sum)
{
    const cargo *load = &world->cargoes.at[index];
    bool is_indexed = world->carriers.at[index].leaf != NONE;
    HOLDS(is_indexed == (!is_awake(world, index) && load->count > 0));
    HOLDS(is_awake(world, index) ? has_bit(world->awake_pages.at, index / PAGE_ROWS) : !has_moved(world, index));
    if (is_indexed) {
        const resting *entry = entry_of(world, index);
        affine frame = carrier_transform(world, index);
        HOLDS(vec_distance(vec_of(entry->center), affine_point(&frame, carrier_center(world, index))) == 0);
        HOLDS(memcmp((const char *)&entry->cargo, (const char *)load, sizeof(cargo)) == 0);
    }
    sum->indexed += is_indexed;
    sum->resting_bodies += is_body(world, index) && !is_awake(world, index);
    return NULL;
}

static const char *check_carrier(const epi_world *world, uint32_t index, tally *sum)
{
    const carrier *owner = &world->carriers.at[index];
    const cargo *load = &world->cargoes.at[index];
    HOLDS(world->pose_states.at[index].generation % 2 == (owner->type == CARRIER_BODY));
    HOLDS(!(world->pose_states.at[index].stamp & STAMP_CHANGED) ||
          has_bit(world->changed_pose_pages.at, index / PAGE_ROWS));
    HOLDS(!has_moved(world, index) || side_now(world->pose_states.at[index]) == side_of_step(world->state.step));
    if (owner->type == CARRIER_FREE) {
        HOLDS(!is_awake(world, index) && load->count == 0);
        return NULL;
    }
    HOLDS(owner->next_touched == NONE && load->count <= owner->summary_capacity);
    HOLDS(load->count > 0 ? load->first + owner->summary_capacity <= table_length(world, TABLE_SUMMARIES)
                          : owner->type == CARRIER_BODY && owner->summary_capacity == 0 && load->view_distance < 0);
    HOLDS(load->radius >= vec_length(vec_of_floats(owner->half)) * (1 - ROUNDING));
    HOLDS(load->offset == offset_of_center(world, index));
    if (index % PAGE_ROWS == 0 && is_convoy(world, index / PAGE_ROWS) &&
        world->convoys.at[index / PAGE_ROWS].is_measured) {
        const cargo all = epi_cargo_of_convoy(world, index / PAGE_ROWS);
        HOLDS(memcmp((const char *)&all, (const char *)&world->convoys.at[index / PAGE_ROWS].cargo, sizeof all) == 0);
    }
    uint32_t decor_before = sum->decor;
    for (const summary *at = first_summary(world, index), *next; at; at = next) {
        next = next_group(world, at);
        HOLDS(at->carrier == index && (!next || group_of_summary(at).key < group_of_summary(next).key));
        PASS_ON(check_group(world, at, next ? next : first_summary(world, index) + load->count, sum));
    }
    HOLDS(sum->decor - decor_before == owner->decor_count);
    sum->summaries += load->count;

    if (owner->type == CARRIER_BODY) {
        HOLDS(owner->shape == NONE || geometry_of(world, index));
        sum->bodies++;
        sum->shaped += owner->shape != NONE;
    } else if (owner->type == CARRIER_CELL) {
        uint32_t row = epi_map_find(world, TABLE_CELLS, owner->cell_key);
        HOLDS(row != NONE && world->map_entries[TABLE_CELLS].at[row].value == index);
        sum->cells++;
    } else {
        HOLDS(owner->cloud < table_length(world, TABLE_CLOUDS) && world->clouds.at[owner->cloud].carrier == index);
        sum->clouds++;
    }
    return check_place_in_index(world, index, sum);
}

static const char *check_index(const epi_world *world, uint32_t index, uint32_t parent, tally *sum)
{
    const index_node *at = &world->index_nodes.at[index];
    HOLDS(index < table_length(world, TABLE_INDEX_NODES) && at->parent == parent);
    sum->index_nodes++;
    for (int side = 0; side < 2 && !is_index_leaf(at); side++) {
        const index_node *child = &world->index_nodes.at[at->children[side]];
        PASS_ON(check_index(world, at->children[side], index, sum));
        HOLDS(holds_box(&at->box, &child->box) && (is_index_leaf(child) || child->bit < at->bit));
        HOLDS(at->radius >= child->radius && at->sway >= child->sway && at->view_distance >= child->view_distance);
    }
    const index_leaf *leaf = is_index_leaf(at) ? &world->index_leaves.at[at->children[0]] : NULL;
    HOLDS(!leaf || (leaf->node == index && leaf->count > 0 && leaf->count <= LEAF_SIZE));
    for (uint32_t i = 0; leaf && i < leaf->count; i++, sum->index_entries++) {
        const cargo *load = &leaf->entries[i].cargo;
        HOLDS(world->carriers.at[leaf->entries[i].carrier].leaf == at->children[0]);
        HOLDS(box_depth(&at->box, vec_of(leaf->entries[i].center)) >= load->radius * (1 - ROUNDING));
        HOLDS(at->radius >= load->radius && at->sway >= load->sway && at->view_distance >= load->view_distance);
    }
    return NULL;
}

// --- Tables ---

static const char *check_free_list(const epi_world *world, table_name name)
{
    const table *rows = &world->state.tables[name];
    HOLDS(rows_needed(&world->state, name) <= world->capacities[name]);
    HOLDS(name < FIRST_WORKING_TABLE || rows->length == 0);
    uint32_t free_rows = 0;
    for (uint32_t row = rows->first_free; row != NONE; free_rows++) {
        HOLDS(row < rows->length && free_rows < rows->length);
        memcpy(&row, (const char *)column_of(world, &epi_columns[name]).memory + row * epi_columns[name].entry_size,
               sizeof row);
    }
    HOLDS(name == TABLE_RECORDS || name == TABLE_SUMMARIES || name == TABLE_PLANTS ||
          rows->live + free_rows == rows->length);
    return NULL;
}

static const char *check_record_holes(const epi_world *world, const tally *sum)
{
    const uint32_t *owners = world->owners.at, length = table_length(world, TABLE_RECORDS);
    size_t in_holes = 0;
    for (uint32_t list = 0; list < RUN_SIZE; list++) {
        HOLDS((world->state.record_holes[list] != NONE) == has_bit(&world->state.record_hole_sizes, list));
        for (uint32_t hole = world->state.record_holes[list]; hole != NONE; hole = (uint32_t)world->users.at[hole]) {
            uint32_t size = owners[hole] & NO_OWNER;
            HOLDS(min_count(size, RUN_SIZE) == list + 1 && hole + size < length && in_holes < length);
            HOLDS(owners[hole + size - 1] == owners[hole] && owners[hole + size] < NO_OWNER);
            for (uint32_t record = hole; record < hole + size; record++)
                HOLDS(owners[record] > NO_OWNER);
            in_holes += size;
        }
    }
    HOLDS(in_holes + sum->run_records == length && length <= world->state.record_room);
    return NULL;
}

// Whatever was written with no stamp shows as a page that differs from a snapshot's.
static const char *check_stamps(const epi_snapshot *snapshot, size_t column_index)
{
    const column_layout *layout = &epi_columns[column_index];
    const char *ours = column_of(snapshot->world, layout).memory, *saved = snapshot->columns[column_index].memory;
    uint32_t length =
        min_count(table_length(snapshot->world, layout->table), snapshot->state.tables[layout->table].length);
    for (uint32_t first = 0; saved && first < length; first += PAGE_ROWS) {
        uint32_t end = min_count(first + PAGE_ROWS, length);
        if (is_page_written(snapshot, layout->table, first / PAGE_ROWS))
            continue;
        if (layout->offset == offsetof(epi_world, pose_states)) {
            const pose_state *a = (const void *)ours, *b = (const void *)saved;
            for (uint32_t i = first; i < end; i++)
                HOLDS(a[i].generation == b[i].generation &&
                      (a[i].stamp | STAMP_CHANGED) == (b[i].stamp | STAMP_CHANGED));
        } else {
            size_t offset = column_bytes(layout, first);
            HOLDS(memcmp(ours + offset, saved + offset, column_bytes(layout, end) - offset) == 0);
        }
    }
    return NULL;
}

// Stretches and holes fill the table of summaries, and each hole is in a list.
static const char *check_stretches(const epi_world *world)
{
    const summary *summaries = world->summaries.at;
    uint32_t at = 0, holes = 0;
    bool has_met_slide = world->state.next_to_slide == NONE;
    while (at < table_length(world, TABLE_SUMMARIES)) {
        bool is_hole = summaries[at].flags & SUMMARY_HOLE;
        HOLDS(is_hole || world->cargoes.at[summaries[at].carrier].first == at);
        has_met_slide |= at == world->state.next_to_slide;
        holes += is_hole;
        at += is_hole ? summaries[at].first : world->carriers.at[summaries[at].carrier].summary_capacity;
    }
    HOLDS(at == table_length(world, TABLE_SUMMARIES) && has_met_slide);
    for (uint32_t i = 0; i < SUMMARY_SIZE_CLASSES; i++) {
        for (uint32_t before = NONE, hole = world->state.summary_holes[i]; hole != NONE; hole = summaries[hole].root) {
            HOLDS(holes-- > 0 && summaries[hole].flags & SUMMARY_HOLE && summaries[hole].carrier == before);
            before = hole;
        }
    }
    HOLDS(holes == 0);
    return NULL;
}

static const char *check_counts(const epi_world *world, const tally *sum)
{
    uint32_t groups = 0, shape_users = 0;
    for (uint32_t i = 0; i < table_length(world, TABLE_KINDS); i++)
        groups += world->kinds.at[i].generation % 2 == 1 ? world->kinds.at[i].group_count : 0;
    for (const shape_entry *at = world->shapes.at; at && at < world->shapes.at + table_length(world, TABLE_SHAPES);
         at++)
        shape_users += at->geometry ? at->users - at->generation % 2 : 0;
    HOLDS(groups == sum->groups && shape_users == sum->shaped);
    HOLDS(sum->bodies == world->state.bodies && sum->resting_bodies == world->state.resting_bodies);
    HOLDS(sum->cells == table_live(world, TABLE_CELLS) && sum->clouds == table_live(world, TABLE_CLOUDS));
    HOLDS(sum->bodies + sum->cells + sum->clouds == table_live(world, TABLE_CARRIERS));
    HOLDS(sum->summaries == table_live(world, TABLE_SUMMARIES));
    PASS_ON(check_stretches(world));
    HOLDS(sum->nodes == table_live(world, TABLE_NODES) && sum->runs == world->state.runs);
    HOLDS(sum->decor == table_live(world, TABLE_SLOTS) && sum->chains == table_live(world, TABLE_CHAINS));
    HOLDS(sum->index_entries == sum->indexed && sum->index_nodes == table_live(world, TABLE_INDEX_NODES));
    HOLDS((sum->index_nodes + 1) / 2 == table_live(world, TABLE_INDEX_LEAVES));
    return NULL;
}

const char *epi_validate_world(const epi_world *world)
{
    HOLDS(world->first_touched == NONE && world->lifted == 0 && world->appended == 0);
    for (table_name name = 0; name < TABLE_COUNT; name++)
        PASS_ON(check_free_list(world, name));
    tally sum = {0};
    for (uint32_t index = 0; index < table_length(world, TABLE_CARRIERS); index++)
        PASS_ON(check_carrier(world, index, &sum));
    PASS_ON(world->state.index_root == NONE ? NULL : check_index(world, world->state.index_root, NONE, &sum));
    PASS_ON(check_record_holes(world, &sum));
    PASS_ON(epi_validate_cover(world, &sum.shaped));
    for (const epi_snapshot *snapshot = world->first_snapshot; snapshot; snapshot = snapshot->next) {
        for (size_t i = 0; i < epi_column_count; i++)
            PASS_ON(check_stamps(snapshot, i));
    }
    return check_counts(world, &sum);
}
