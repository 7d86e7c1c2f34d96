// Siblings have no order, so one rotation restores the balance of any node.
#include "tree.h"

#include "extent.h"
#include "table.h"

static void refit(node *nodes, uint32_t index)
{
    const node *first = &nodes[nodes[index].children[0]], *second = &nodes[nodes[index].children[1]];
    nodes[index].extent = first->extent;
    extent_add(&nodes[index].extent, &second->extent);
    nodes[index].height = (uint8_t)(1 + (first->height > second->height ? first->height : second->height));
}

static int taller_child(const node *nodes, uint32_t index)
{
    return nodes[nodes[index].children[1]].height > nodes[nodes[index].children[0]].height;
}

// Swaps the short child with the tall child's taller one.
static void balance(node *nodes, uint32_t index)
{
    int side = taller_child(nodes, index);
    uint32_t tall = nodes[index].children[side], *low = &nodes[index].children[!side];
    if (nodes[tall].height <= nodes[*low].height + 1)
        return;
    uint32_t *high = &nodes[tall].children[taller_child(nodes, tall)], lowered = *low;
    *low = *high;
    *high = lowered;
    nodes[*low].parent = index;
    nodes[*high].parent = tall;
    refit(nodes, tall);
}

void epi_refit_above(epi_world *world, uint32_t index)
{
    node *nodes = world->nodes.at;
    while ((index = nodes[index].parent) != NONE) {
        balance(nodes, index);
        refit(nodes, index);
    }
}

void epi_widen(epi_world *world, uint32_t index, const extent *added)
{
    for (; index != NONE; index = world->nodes.at[index].parent)
        extent_add(&world->nodes.at[index].extent, added);
}

uint32_t epi_take_run(epi_world *world, uint32_t group_index)
{
    uint32_t run = epi_take_entry(world, TABLE_NODES);
    world->nodes.at[run] = (node){.parent = NONE, .group = group_index};
    world->state.run_count++;
    return run;
}

uint32_t epi_join_nodes(epi_world *world, uint32_t first, uint32_t second)
{
    node *nodes = world->nodes.at;
    uint32_t index = epi_take_entry(world, TABLE_NODES);
    nodes[index] = (node){.parent = NONE, .group = nodes[first].group, .children = {first, second}};
    nodes[first].parent = nodes[second].parent = index;
    refit(nodes, index);
    return index;
}

static void replace_child(epi_world *world, uint32_t parent, uint32_t child, uint32_t replacement)
{
    node *nodes = world->nodes.at;
    if (parent == NONE)
        world->groups.at[nodes[replacement].group].root = replacement;
    else
        nodes[parent].children[nodes[parent].children[1] == child] = replacement;
    nodes[replacement].parent = parent;
    epi_refit_above(world, replacement);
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
        world->groups.at[nodes[run].group].root = NONE;
    } else {
        replace_child(world, nodes[parent].parent, parent, sibling_of(world, run));
        epi_free_entry(world, TABLE_NODES, parent);
    }
    epi_free_entry(world, TABLE_NODES, run);
    world->state.run_count--;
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
