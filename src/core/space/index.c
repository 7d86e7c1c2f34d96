// A binary radix tree over Morton codes, with a box at each node (a linear BVH) and up to 16 carriers in a leaf. Its
// shape comes from where carriers are, not from the order that they came in, so it needs no balancing. Large carriers
// branch off first, so that they do not bloat the boxes of the small.
#include "core/space/index.h"

#include "core/store/table.h"
#include "math/box.h"

// A key's bits, from the lowest: the carrier's, the coordinates' in turn, and the size's.
enum { FIRST_CELL_BIT = 32, FIRST_SIZE_BIT = FIRST_CELL_BIT + 3 * 32 };

// Puts the world's origin a third of the way across a cell of every size, so that level ground is not split in two.
#define ORIGIN 0x55555555u

static index_key key_of(const resting *entry)
{
    float radius = entry->cargo.radius;
    index_key key = {.size = (uint32_t)((radius > 12) + (radius > 100) + (radius > 800)), .carrier = entry->carrier};
    for (int axis = 0; axis < 3; axis++)
        key.cell[axis] = (uint32_t)clamp(entry->center[axis] + ORIGIN, 0, UINT32_MAX);
    return key;
}

// The highest bit in which two keys differ, or 0.
static uint32_t highest_difference(const index_key *a, const index_key *b)
{
    if (a->size != b->size)
        return FIRST_SIZE_BIT + highest_bit(a->size ^ b->size);
    uint32_t bit = highest_bit((a->carrier ^ b->carrier) | 1);
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (a->cell[axis] != b->cell[axis])
            bit = max_count(bit, FIRST_CELL_BIT + 3 * highest_bit(a->cell[axis] ^ b->cell[axis]) + axis);
    }
    return bit;
}

static uint32_t bit_of(const index_key *key, uint32_t bit)
{
    if (bit >= FIRST_SIZE_BIT)
        return key->size >> (bit - FIRST_SIZE_BIT) & 1;
    if (bit >= FIRST_CELL_BIT)
        return key->cell[(bit - FIRST_CELL_BIT) % 3] >> (bit - FIRST_CELL_BIT) / 3 & 1;
    return key->carrier >> bit & 1;
}

static index_node *edit_index_node(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_INDEX_NODES, index);
    return &world->index_nodes.edit[index];
}

static index_leaf *edit_leaf(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_INDEX_LEAVES, index);
    return &world->index_leaves.edit[index];
}

// --- Boxes ---

static void widen(index_node *around, const epi_box *box, float radius, float sway, float view_distance)
{
    box_add_box(&around->box, box);
    around->radius = max_float(around->radius, radius);
    around->sway = max_float(around->sway, sway);
    around->view_distance = max_float(around->view_distance, view_distance);
}

static void widen_by_entry(index_node *around, const resting *entry)
{
    double radius = entry->cargo.radius;
    epi_box box = box_around(vec_of(entry->center), (vec){radius, radius, radius});
    widen(around, &box, entry->cargo.radius, entry->cargo.sway, entry->cargo.view_distance);
}

// Measures a node afresh, and all above it.
static void refit(epi_world *world, uint32_t index)
{
    for (; index != NONE; index = world->index_nodes.at[index].parent) {
        index_node *at = edit_index_node(world, index);
        at->box = EMPTY_BOX;
        at->radius = at->sway = 0;
        at->view_distance = -1;
        const index_leaf *leaf = is_index_leaf(at) ? &world->index_leaves.at[at->children[0]] : NULL;
        for (uint32_t i = 0; leaf && i < leaf->count; i++)
            widen_by_entry(at, &leaf->entries[i]);
        for (int side = 0; !leaf && side < 2; side++) {
            const index_node *child = &world->index_nodes.at[at->children[side]];
            widen(at, &child->box, child->radius, child->sway, child->view_distance);
        }
    }
}

// --- Leaves ---

static uint32_t take_leaf(epi_world *world)
{
    uint32_t node = epi_take_row(world, TABLE_INDEX_NODES), leaf = epi_take_row(world, TABLE_INDEX_LEAVES);
    *edit_index_node(world, node) = (index_node){.parent = NONE, .children = {leaf, NONE}};
    *edit_leaf(world, leaf) = (index_leaf){.node = node};
    return leaf;
}

static void add_entry(epi_world *world, uint32_t leaf, const resting *entry)
{
    index_leaf *target = edit_leaf(world, leaf);
    target->entries[target->count++] = *entry;
    edit_carrier(world, entry->carrier)->leaf = leaf;
}

static void replace_child(epi_world *world, uint32_t parent, uint32_t child, uint32_t replacement)
{
    edit_index_node(world, replacement)->parent = parent;
    if (parent == NONE)
        world->state.index_root = replacement;
    else
        edit_index_node(world, parent)->children[world->index_nodes.at[parent].children[1] == child] = replacement;
}

// Puts a branch on `bit` in the place of a node, with that node on one side and a new leaf on the side of `key`.
static uint32_t add_leaf_beside(epi_world *world, uint32_t node, const index_key *key, uint32_t bit)
{
    uint32_t leaf = take_leaf(world), added = world->index_leaves.at[leaf].node, side = bit_of(key, bit);
    uint32_t branch = epi_take_row(world, TABLE_INDEX_NODES);
    *edit_index_node(world, branch) = (index_node){.children = {side ? node : added, side ? added : node}, bit, *key};
    replace_child(world, world->index_nodes.at[node].parent, node, branch);
    edit_index_node(world, node)->parent = edit_index_node(world, added)->parent = branch;
    return leaf;
}

// Moves the entries that are on the side of `key` to a new leaf, which then has room for it.
static uint32_t split_leaf(epi_world *world, uint32_t leaf, const index_key *key)
{
    index_leaf *full = edit_leaf(world, leaf);
    index_key keys[LEAF_SIZE];
    uint32_t bit = 0;
    for (uint32_t i = 0; i < LEAF_SIZE; i++) {
        keys[i] = key_of(&full->entries[i]);
        bit = max_count(bit, highest_difference(key, &keys[i]));
    }
    uint32_t added = add_leaf_beside(world, full->node, key, bit);
    full->count = 0;
    for (uint32_t i = 0; i < LEAF_SIZE; i++) {
        resting entry = full->entries[i];
        add_entry(world, bit_of(&keys[i], bit) == bit_of(key, bit) ? added : leaf, &entry);
    }
    refit(world, full->node);
    return added;
}

// False if it needs a new leaf and there is no room for one.
static bool insert(epi_world *world, const resting *entry)
{
    const index_key key = key_of(entry);
    const index_node *nodes = world->index_nodes.at;
    uint32_t at = world->state.index_root, leaf;
    while (at != NONE && !is_index_leaf(&nodes[at]) && highest_difference(&key, &nodes[at].key) <= nodes[at].bit)
        at = nodes[at].children[bit_of(&key, nodes[at].bit)];
    bool is_at_leaf = at != NONE && is_index_leaf(&nodes[at]);
    if (is_at_leaf && world->index_leaves.at[nodes[at].children[0]].count < LEAF_SIZE) {
        add_entry(world, nodes[at].children[0], entry);
        for (; at != NONE; at = nodes[at].parent)
            widen_by_entry(edit_index_node(world, at), entry);
        return true;
    }
    if (table_live(world, TABLE_INDEX_LEAVES) == world->state.leaf_room)
        return false;
    if (at == NONE) {
        leaf = take_leaf(world);
        world->state.index_root = world->index_leaves.at[leaf].node;
    } else {
        leaf = is_at_leaf ? split_leaf(world, nodes[at].children[0], &key)
                          : add_leaf_beside(world, at, &key, highest_difference(&key, &nodes[at].key));
    }
    add_entry(world, leaf, entry);
    refit(world, world->index_leaves.at[leaf].node);
    return true;
}

// Boxes shrink only when a leaf goes, so that waking a body repairs next to nothing.
static void remove_entry(epi_world *world, uint32_t index)
{
    uint32_t leaf = world->carriers.at[index].leaf;
    if (leaf == NONE)
        return;
    index_leaf *from = edit_leaf(world, leaf);
    size_t place = (size_t)(entry_of(world, index) - from->entries);
    from->entries[place] = from->entries[--from->count];
    edit_carrier(world, index)->leaf = NONE;

    const index_node *nodes = world->index_nodes.at;
    uint32_t node = from->node, parent = nodes[node].parent;
    uint32_t sibling = parent == NONE ? NONE : nodes[parent].children[nodes[parent].children[0] == node];
    bool merges = sibling != NONE && is_index_leaf(&nodes[sibling]) &&
                  from->count + world->index_leaves.at[nodes[sibling].children[0]].count <= LEAF_SIZE / 2;
    if (from->count > 0 && !merges)
        return;
    for (uint32_t i = 0; merges && i < from->count; i++)
        add_entry(world, nodes[sibling].children[0], &from->entries[i]);
    if (parent == NONE) {
        world->state.index_root = NONE;
    } else {
        replace_child(world, nodes[parent].parent, parent, sibling);
        epi_free_row(world, TABLE_INDEX_NODES, parent);
        refit(world, sibling);
    }
    epi_free_row(world, TABLE_INDEX_NODES, node);
    epi_free_row(world, TABLE_INDEX_LEAVES, leaf);
}

// --- Carriers ---

epi_status epi_make_room_in_index(epi_world *world, size_t count)
{
    size_t room = world->state.leaf_room, reserved = reserved_carriers(&world->reserved);
    room = table_live(world, TABLE_CARRIERS) <= reserved
               ? max_size(room, likely_leaves(reserved))
               : epi_grown_size(TABLE_INDEX_LEAVES, room, table_live(world, TABLE_INDEX_LEAVES) + count);
    TRY(epi_reserve_table(world, TABLE_INDEX_LEAVES, room));
    TRY(epi_reserve_table(world, TABLE_INDEX_NODES, 2 * room));
    world->state.leaf_room = (uint32_t)room;
    return EPI_OK;
}

static void set_awake(epi_world *world, uint32_t index, bool awake)
{
    stamp_row(world, TABLE_CARRIERS, index);
    (awake ? set_bit : clear_bit)(world->awake.edit, index);
    (world->awake.at[index / PAGE_ROWS] ? set_bit : clear_bit)(world->awake_pages.edit, index / PAGE_ROWS);
}

void epi_enrol_carrier(epi_world *world, uint32_t index)
{
    set_awake(world, index, true);
}

void epi_wake_carrier(epi_world *world, uint32_t index)
{
    if (is_awake(world, index))
        return;
    remove_entry(world, index);
    set_awake(world, index, true);
    world->state.resting_bodies -= is_body(world, index);
}

void epi_withdraw_carrier(epi_world *world, uint32_t index)
{
    epi_wake_carrier(world, index);
    set_awake(world, index, false);
}

// A carrier with no decor rests with no entry.
void epi_rest_carrier(epi_world *world, uint32_t index)
{
    affine frame = carrier_transform(world, index);
    resting entry = {.cargo = world->cargoes.at[index], .carrier = index};
    vec_store(affine_point(&frame, carrier_center(world, index)), entry.center);

    uint32_t leaf = world->carriers.at[index].leaf;
    const resting *was = leaf != NONE && entry.cargo.count > 0 ? entry_of(world, index) : NULL;
    if (was && vec_within(vec_sub(vec_of(was->center), vec_of(entry.center)), 0) &&
        was->cargo.radius == entry.cargo.radius && was->cargo.sway == entry.cargo.sway &&
        was->cargo.view_distance == entry.cargo.view_distance) {
        edit_leaf(world, leaf)->entries[was - world->index_leaves.at[leaf].entries] = entry;
        return;
    }
    epi_wake_carrier(world, index);
    if (entry.cargo.count == 0 || insert(world, &entry)) {
        set_awake(world, index, false);
        world->state.resting_bodies += is_body(world, index);
    }
}

void epi_pack_index(epi_world *world)
{
    clear_table(world, TABLE_INDEX_NODES);
    clear_table(world, TABLE_INDEX_LEAVES);
    world->state.index_root = NONE;
    for (uint32_t index = 0; index < table_length(world, TABLE_CARRIERS); index++) {
        if (world->carriers.at[index].type != CARRIER_FREE && world->carriers.at[index].leaf != NONE) {
            edit_carrier(world, index)->leaf = NONE;
            epi_rest_carrier(world, index);
        }
    }
    world->state.leaf_room = table_length(world, TABLE_INDEX_LEAVES);
}
