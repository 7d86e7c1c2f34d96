// Snapshots. A world holds indices and no pointers but to its shapes, so copying the pages that were written is enough.
#include "core/store/snapshot.h"

#include "core/cover/patch.h"
#include "core/cover/pool.h"
#include "core/shape/shape.h"
#include "core/store/chain.h"
#include "core/store/changes.h"
#include "core/store/records.h"

// One table on its way from a world to a snapshot, or back.
typedef struct copying {
    epi_snapshot *snapshot;
    table_name name;
    bool restores;
    uint32_t length, old_length; // of the source and of the target
} copying;

// The first page from `page` on that may differ between the two, or NONE.
static uint32_t next_differing_page(const copying *copy, uint32_t page)
{
    const uint64_t *chapters = copy->snapshot->world->chapter_stamps[copy->name].at;
    const uint32_t chapter_pages = CHAPTER_ROWS / PAGE_ROWS, pages = (copy->length + PAGE_ROWS - 1) / PAGE_ROWS;
    const uint32_t first_new = copy->length > copy->old_length ? copy->old_length / PAGE_ROWS : pages;
    while (page < first_new && !is_page_written(copy->snapshot, copy->name, page)) {
        bool is_chapter_written = chapters[page / chapter_pages] > copy->snapshot->matched_at;
        page = is_chapter_written ? page + 1 : min_count((page / chapter_pages + 1) * chapter_pages, first_new);
    }
    return page < pages ? page : NONE;
}

static void copy_rows(const copying *copy, uint32_t first, uint32_t end)
{
    for (size_t i = 0; i < epi_column_count; i++) {
        const column_layout *layout = &epi_columns[i];
        if (layout->table != copy->name || layout->flags & COLUMN_UNSAVED)
            continue;
        char *ours = column_of(copy->snapshot->world, layout).memory, *saved = copy->snapshot->columns[i].memory;
        char *to = copy->restores ? ours : saved, *from = copy->restores ? saved : ours;
        size_t offset = column_bytes(layout, first), bytes = column_bytes(layout, end) - offset;
        if (to && from)
            memcpy(to + offset, from + offset, bytes);
        else if (to) // an optional column, which only one of the two has
            memset(to + offset, 0, bytes);
    }
}

static const void *saved_rows(const epi_snapshot *snapshot, size_t offset)
{
    size_t i = 0;
    while (epi_columns[i].offset != offset)
        i++;
    return snapshot->columns[i].memory;
}

#define SAVED(snapshot, field) saved_rows(snapshot, offsetof(epi_world, field))

// --- What some tables need beside their bytes ---

// A world and each of its snapshots hold the geometry of every shape in their table.
static void release_shapes(const copying *copy, uint32_t first, uint32_t end)
{
    const shape_entry *target = copy->restores ? copy->snapshot->world->shapes.at : SAVED(copy->snapshot, shapes);
    epi_release_shapes(target, first, min_count(end, copy->old_length));
}

static void copy_shapes(const copying *copy, uint32_t first, uint32_t end)
{
    epi_hold_shapes(copy->restores ? SAVED(copy->snapshot, shapes) : copy->snapshot->world->shapes.at, first, end);
    release_shapes(copy, first, end);
    copy_rows(copy, first, end);
}

static bool have_same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

// Keeps the flags of the poses that the host lacks, and sets those of the ones that differ. A cloud has an opacity
// too, so it always counts as one.
static void restore_carriers(const copying *copy, uint32_t first, uint32_t end)
{
    epi_world *world = copy->snapshot->world;
    const pose_state *states = SAVED(copy->snapshot, pose_states);
    const epi_pose *poses[2] = {SAVED(copy->snapshot, poses[0]), SAVED(copy->snapshot, poses[1])};
    const local_point *pivots = SAVED(copy->snapshot, pivots);
    const carrier *carriers = SAVED(copy->snapshot, carriers);
    uint64_t changed = 0;
    for (uint32_t i = first; i < end; i++) {
        bool is_same = i < copy->old_length && world->carriers.at[i].type != CARRIER_CLOUD &&
                       carriers[i].type != CARRIER_CLOUD &&
                       world->pose_states.at[i].generation == states[i].generation &&
                       world->pose_states.at[i].stamp == (states[i].stamp & ~(uint32_t)STAMP_CHANGED) &&
                       have_same_bytes(&world->pivots.at[i], &pivots[i], sizeof *pivots);
        const uint32_t sides[2] = {side_now(states[i]), side_before(states[i], copy->snapshot->state.step)};
        for (int k = 0; k < 2 && is_same; k++)
            is_same = have_same_bytes(&world->poses[sides[k]].at[i], &poses[sides[k]][i], sizeof(epi_pose));
        changed |= (uint64_t)!is_same << (i - first);
    }
    copy_rows(copy, first, end);
    for (uint32_t i = first; i < end; i++) {
        world->pose_states.edit[i].stamp &= ~(uint32_t)STAMP_CHANGED;
        if (changed >> (i - first) & 1)
            mark_pose(world, i);
    }
    set_bit(world->awake_pages.edit, first / PAGE_ROWS);
}

// Whether a renderer has the same of a record in both: what is stored in it, and what it gets from its group and chain.
static bool is_same_record(const epi_world *a, const epi_world *b, uint32_t record)
{
    uint32_t slot_index = slot_in(a, record);
    if (slot_index == NONE || slot_index != slot_in(b, record))
        return slot_index == slot_in(b, record);
    if (!have_same_bytes(&a->matrices.at[record], &b->matrices.at[record], sizeof(matrix)) ||
        !have_same_bytes(&a->styles.at[record], &b->styles.at[record], sizeof(style)) ||
        a->ranks.at[record] != b->ranks.at[record] || value_in(a, record) != value_in(b, record))
        return false;
    const group of = group_of(a, slot_index), other = group_of(b, slot_index);
    const chain none = {0}, *link = chain_of(a, slot_index), *other_link = chain_of(b, slot_index);
    link = link ? link : &none;
    other_link = other_link ? other_link : &none;
    return of.carrier == other.carrier && of.key == other.key && link->carried_sway == other_link->carried_sway &&
           link->carried_phase == other_link->carried_phase &&
           give_same_records(&kind_of_group(a, of)->desc, &kind_of_group(b, of)->desc);
}

static void compare_row(epi_world *world, const epi_world *saved, table_name name, uint32_t row)
{
    if (name != TABLE_RECORDS)
        epi_outdate_for_restore(world, saved, name, row);
    else if (row >= table_length(world, name) || !is_same_record(world, saved, row))
        epi_mark_records(world, row, 1);
}

// Before anything is restored, marks the records that differ, and outdates the plants that do.
static void find_differences(epi_snapshot *snapshot)
{
    epi_world *world = snapshot->world, saved = {.state = snapshot->state};
    for (size_t i = 0; i < epi_column_count; i++)
        memcpy((char *)&saved + epi_columns[i].offset, &snapshot->columns[i], sizeof(column_memory));
    static const table_name names[] = {TABLE_RECORDS, TABLE_KINDS, TABLE_MARKS, TABLE_BEDS};
    for (const table_name *name = names; name < names + sizeof names / sizeof *names; name++) {
        const copying copy = {snapshot, *name, true, table_length(&saved, *name), table_length(world, *name)};
        for (uint32_t page = 0; (page = next_differing_page(&copy, page)) != NONE; page++) {
            for (uint32_t row = page * PAGE_ROWS; row < min_count((page + 1) * PAGE_ROWS, copy.length); row++)
                compare_row(world, &saved, *name, row);
        }
        for (uint32_t row = copy.length; *name != TABLE_RECORDS && row < copy.old_length; row++)
            compare_row(world, &saved, *name, row);
    }
}

// --- Copying ---

static void copy_table(const copying *copy)
{
    epi_world *world = copy->snapshot->world;
    // Where the rows need nothing else, pages in a row are copied at once.
    bool is_by_page = copy->name == TABLE_SHAPES || (copy->name == TABLE_CARRIERS && copy->restores);
    for (uint32_t page = next_differing_page(copy, 0), next; page != NONE; page = next) {
        uint32_t first = page * PAGE_ROWS;
        while ((next = next_differing_page(copy, page + 1)) == page + 1 && !is_by_page)
            page = next;
        uint32_t end = min_count((page + 1) * PAGE_ROWS, copy->length);
        (!is_by_page ? copy_rows : copy->name == TABLE_SHAPES ? copy_shapes : restore_carriers)(copy, first, end);
        if (copy->restores)
            stamp_rows(world, copy->name, first, end - first);
    }
    if (copy->name == TABLE_SHAPES)
        release_shapes(copy, copy->length, copy->old_length);
}

static void make_alike(epi_snapshot *snapshot, bool restores)
{
    epi_world *world = snapshot->world;
    const world_state *source = restores ? &snapshot->state : &world->state;
    world_state *target = restores ? &world->state : &snapshot->state;
    for (table_name name = 0; name < FIRST_UNSAVED_TABLE; name++)
        copy_table(&(copying){snapshot, name, restores, source->tables[name].length, target->tables[name].length});
    world_state copied = *source;
    for (table_name name = FIRST_UNSAVED_TABLE; name < TABLE_COUNT; name++)
        copied.tables[name] = target->tables[name];
    *target = copied;
    snapshot->matched_at = world->clock++;
}

static epi_status grow_snapshot(epi_snapshot *snapshot, const epi_world *world)
{
    for (size_t i = 0; i < epi_column_count; i++) {
        const column_layout *layout = &epi_columns[i];
        column_memory *saved = &snapshot->columns[i];
        bool is_unused = !column_of(world, layout).memory && !saved->memory;
        if (layout->table >= FIRST_UNSAVED_TABLE || layout->flags & COLUMN_UNSAVED || is_unused)
            continue;
        // It must hold what it held too, in case a later column fails to grow. One that grows again will go on so.
        size_t rows = max_count(table_length(world, layout->table), snapshot->state.tables[layout->table].length);
        if (column_bytes(layout, rows) > saved->bytes)
            TRY(epi_resize_column(&snapshot->allocator, layout, saved,
                                  column_bytes(layout, saved->bytes > 0 ? rows + rows / 8 : rows)));
    }
    return EPI_OK;
}

epi_status epi_take_snapshot(epi_world *world, epi_snapshot **snapshot)
{
    TRY(enter(world, snapshot && (!*snapshot || (*snapshot)->world == world)));
    const epi_allocator *allocator = &world->desc.allocator;
    epi_snapshot *taken = *snapshot;
    if (!taken) {
        taken = allocator->resize(allocator->user, NULL, 0, sizeof *taken);
        if (!taken)
            return EPI_NO_MEMORY;
        *taken = (epi_snapshot){.world = world, .next = world->first_snapshot, .allocator = *allocator};
        world->first_snapshot = taken;
    }
    epi_status status = grow_snapshot(taken, world);
    if (status == EPI_OK) {
        make_alike(taken, false);
        *snapshot = taken;
    } else if (!*snapshot) {
        epi_destroy_snapshot(taken);
    }
    return status;
}

// The world's own link to one of its snapshots.
static epi_snapshot **link_to(epi_world *world, const epi_snapshot *snapshot)
{
    epi_snapshot **link = &world->first_snapshot;
    while (*link != snapshot)
        link = &(*link)->next;
    return link;
}

epi_status epi_restore_snapshot(epi_world *world, const epi_snapshot *snapshot)
{
    TRY(enter(world, snapshot && snapshot->world == world));
    epi_forget_drawn_step(world);
    epi_snapshot *ours = *link_to(world, snapshot);
    find_differences(ours);
    make_alike(ours, true);
    epi_find_moving_poses(world);
    epi_place_pool(world, false);
    return EPI_OK;
}

void epi_destroy_snapshot(epi_snapshot *snapshot)
{
    if (!snapshot)
        return;
    if (snapshot->world)
        *link_to(snapshot->world, snapshot) = snapshot->next;
    epi_allocator allocator = snapshot->allocator;
    epi_release_shapes(SAVED(snapshot, shapes), 0, snapshot->state.tables[TABLE_SHAPES].length);
    for (size_t i = 0; i < epi_column_count; i++)
        epi_resize_column(&allocator, &epi_columns[i], &snapshot->columns[i], 0);
    allocator.release(allocator.user, snapshot, sizeof *snapshot);
}
