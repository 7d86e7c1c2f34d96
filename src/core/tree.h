// A group's tree of boxes, whose leaves are runs. It is kept balanced by height.
#ifndef EPI_CORE_TREE_H
#define EPI_CORE_TREE_H

#include "world.h"

// Room for any path from a root to a run.
#define MAX_TREE_HEIGHT 48

// A run with no records, in no tree yet.
uint32_t epi_take_run(epi_world *world, uint32_t group_index);

// A new node over two others, in no tree yet.
uint32_t epi_join_nodes(epi_world *world, uint32_t first, uint32_t second);

// Puts a new run into the tree beside one that is there.
void epi_add_sibling(epi_world *world, uint32_t run, uint32_t sibling);

// Takes a run out of its tree and frees it. Its records must be freed already.
void epi_remove_run(epi_world *world, uint32_t run);

// Brings the nodes above one up to date after its extent changed.
void epi_refit_above(epi_world *world, uint32_t index);

// Widens a node and those above it to hold this too.
void epi_widen(epi_world *world, uint32_t index, const extent *added);

uint32_t epi_nearest_run(const epi_world *world, uint32_t root, vec point);

// Every run of a tree in turn, and then NONE.
uint32_t epi_first_run(const epi_world *world, uint32_t root);
uint32_t epi_next_run(const epi_world *world, uint32_t run);

// NONE for the root.
static inline uint32_t sibling_of(const epi_world *world, uint32_t index)
{
    uint32_t parent = world->nodes.at[index].parent;
    return parent == NONE ? NONE : world->nodes.at[parent].children[world->nodes.at[parent].children[0] == index];
}

#endif
