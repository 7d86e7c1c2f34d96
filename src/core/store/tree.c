// Siblings have no order, so one rotation restores the balance of any node.
#include "core/store/tree.h"

#include "core/store/group.h"
#include "core/store/table.h"

static void refit(epi_world *world, uint32_t index)
{
    node *branch = edit_node(world, index);
    const node *first = &world->nodes.at[branch->children[0]], *second = &world->nodes.at[branch->children[1]];
    branch->extent = first->extent;
    extent_add(&branch->extent, &second->extent);
    branch->height = 1 + max_count(first->height, second->height);
}

static int taller_child(const node *nodes, uint32_t index)
{
    return nodes[nodes[index].children[1]].height > nodes[nodes[index].children[0]].height;
}

static void set_child(epi_world *world, uint32_t parent, int side, uint32_t child)
{
    edit_node(world, parent)->children[side] = child;
    edit_node(world, child)->parent = parent;
}

// Swaps the short child with the tall child's taller one.
static void balance(epi_world *world, uint32_t index)
{
    const node *nodes = world->nodes.at;
    int side = taller_child(nodes, index);
    uint32_t tall = nodes[index].children[side], low = nodes[index].children[!side];
    if (nodes[tall].height <= nodes[low].height + 1)
        return;
    int high_side = taller_child(nodes, tall);
    set_child(world, index, !side, nodes[tall].children[high_side]);
    set_child(world, tall, high_side, low);
    refit(world, tall);
}

void epi_refit_above(epi_world *world, uint32_t index)
{
    while ((index = world->nodes.at[index].parent) != NONE) {
        balance(world, index);
        refit(world, index);
    }
}

// Here and in epi_free_tree, the recursion is as deep as the tree.
void epi_refit_tree(epi_world *world, uint32_t root)
{
    if (world->nodes.at[root].height == 0)
        return;
    epi_refit_tree(world, world->nodes.at[root].children[0]);
    epi_refit_tree(world, world->nodes.at[root].children[1]);
    refit(world, root);
}

void epi_widen(epi_world *world, uint32_t index, const extent *added)
{
    for (; index != NONE; index = world->nodes.at[index].parent)
        extent_add(&edit_node(world, index)->extent, added);
}

uint32_t epi_take_run(epi_world *world, group of)
{
    uint32_t run = epi_take_row(world, TABLE_NODES);
    *edit_node(world, run) = (node){.parent = NONE, .group = of};
    world->state.runs++;
    return run;
}

uint32_t epi_join_nodes(epi_world *world, uint32_t first, uint32_t second)
{
    uint32_t index = epi_take_row(world, TABLE_NODES);
    *edit_node(world, index) = (node){.parent = NONE, .group = world->nodes.at[first].group};
    set_child(world, index, 0, first);
    set_child(world, index, 1, second);
    refit(world, index);
    return index;
}

static void replace_child(epi_world *world, uint32_t parent, uint32_t child, uint32_t replacement)
{
    if (parent == NONE) {
        epi_touch_group(world, world->nodes.at[replacement].group)->root = replacement;
        edit_node(world, replacement)->parent = NONE;
    } else {
        set_child(world, parent, world->nodes.at[parent].children[1] == child, replacement);
        epi_refit_above(world, replacement);
    }
}

void epi_add_sibling(epi_world *world, uint32_t run, uint32_t sibling)
{
    uint32_t parent = world->nodes.at[run].parent;
    replace_child(world, parent, run, epi_join_nodes(world, run, sibling));
}

void epi_remove_run(epi_world *world, uint32_t run)
{
    const node *nodes = world->nodes.at;
    uint32_t parent = nodes[run].parent;
    if (parent == NONE) {
        epi_touch_group(world, nodes[run].group)->root = NONE;
    } else {
        replace_child(world, nodes[parent].parent, parent, sibling_of(world, run));
        epi_free_row(world, TABLE_NODES, parent);
    }
    epi_free_tree(world, run);
}

void epi_free_tree(epi_world *world, uint32_t root)
{
    const node *freed = &world->nodes.at[root];
    for (int side = 0; side < 2 && freed->height > 0; side++)
        epi_free_tree(world, freed->children[side]);
    world->state.runs -= freed->height == 0;
    epi_free_row(world, TABLE_NODES, root);
}

// The centre counts a little, to choose between boxes that both hold the point.
static double remoteness(const epi_box *box, vec point)
{
    vec from_center = vec_sub(point, box_center(box));
    return box_distance_squared(box, point) + 1e-4 * vec_dot(from_center, from_center);
}

uint32_t epi_nearest_run(const epi_world *world, uint32_t root, vec point)
{
    const node *nodes = world->nodes.at, *at = &nodes[root];
    while (at->height > 0) {
        const node *first = &nodes[at->children[0]], *second = &nodes[at->children[1]];
        at = remoteness(&second->extent.box, point) < remoteness(&first->extent.box, point) ? second : first;
    }
    return (uint32_t)(at - nodes);
}

uint32_t epi_first_run(const epi_world *world, uint32_t root)
{
    while (root != NONE && world->nodes.at[root].height > 0)
        root = world->nodes.at[root].children[0];
    return root;
}

uint32_t epi_next_run(const epi_world *world, uint32_t run)
{
    const node *nodes = world->nodes.at;
    while (nodes[run].parent != NONE && nodes[nodes[run].parent].children[1] == run)
        run = nodes[run].parent;
    return epi_first_run(world, sibling_of(world, run));
}
