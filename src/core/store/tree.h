// A group's tree of boxes (a BVH), whose leaves are runs. It is kept balanced by height, as an AVL tree is.
#ifndef EPI_CORE_STORE_TREE_H
#define EPI_CORE_STORE_TREE_H

#include "core/store/extent.h"

// Room for any path from a root to a run.
#define MAX_TREE_HEIGHT 48

// The decor on one carrier that is of one kind and draws alike.
typedef struct group {
    uint32_t carrier;
    uint32_t key; // the kind's index, above GROUP_MIRRORED and GROUP_HIDDEN
} group;

enum { GROUP_MIRRORED = EPI_SPAN_MIRRORED, GROUP_HIDDEN = 2, GROUP_KIND_SHIFT = 2 };

typedef struct node {
    uint32_t parent;
    group group;
    extent extent;
    union {
        uint32_t children[2];
        struct {
            uint32_t first;
            uint8_t count, capacity;
        }; // of a run
    };
    uint32_t height; // 0 for a run
} node;

static inline uint32_t kind_index_of(group of)
{
    return of.key >> GROUP_KIND_SHIFT;
}

static inline const kind_entry *kind_of_group(const epi_world *world, group of)
{
    return &world->kinds.at[kind_index_of(of)];
}

static inline bool is_same_group(group a, group b)
{
    return a.carrier == b.carrier && a.key == b.key;
}

static inline node *edit_node(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_NODES, index);
    return &world->nodes.edit[index];
}

// A tree has a node for each run, and one fewer above them. Runs in a tree have 8 decor or more, on average.
static inline size_t reserved_nodes(const epi_capacity *capacity)
{
    return (size_t)capacity->runs + min_count(capacity->runs, capacity->decor / 8 + 4 * RUN_SIZE);
}

// A run with no records, in no tree yet.
uint32_t epi_take_run(epi_world *world, group of);

// A new node over two others, in no tree yet.
uint32_t epi_join_nodes(epi_world *world, uint32_t first, uint32_t second);

// Puts a new run into the tree beside one that is there.
void epi_add_sibling(epi_world *world, uint32_t run, uint32_t sibling);

// Takes a run out of its tree and frees it. Its records must be freed already.
void epi_remove_run(epi_world *world, uint32_t run);

// Frees every node of a tree, likewise.
void epi_free_tree(epi_world *world, uint32_t root);

// Brings the nodes above one up to date after its extent changed.
void epi_refit_above(epi_world *world, uint32_t index);

// The same for a whole tree, after all its runs changed. Its shape stays.
void epi_refit_tree(epi_world *world, uint32_t root);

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
