// The index of resting carriers: cells, and bodies that have not moved for a while. It is a cache. A carrier that is
// not in it is awake, and is looked at by every cull and query.
#ifndef EPI_CORE_SPACE_INDEX_H
#define EPI_CORE_SPACE_INDEX_H

#include "core/store/carrier.h"

// All that a cull reads of a resting carrier, so that it reads its neighbours in a row and no pose at all.
typedef struct resting {
    double center[3];
    cargo cargo;
    uint32_t carrier;
} resting;

#define LEAF_SIZE 16u

typedef struct index_leaf {
    uint32_t node, count;
    resting entries[LEAF_SIZE];
} index_leaf;

// Three coordinates, a class of size, and the carrier, which makes it unique.
typedef struct index_key {
    uint32_t cell[3], size, carrier;
} index_key;

typedef struct index_node {
    uint32_t parent;
    uint32_t children[2];              // or the leaf, and NONE
    uint32_t bit;                      // of a key, which chooses the child
    index_key key;                     // has the higher bits that all beneath it share
    epi_box box;                       // around their spheres, in world space
    float radius, sway, view_distance; // the largest of each
} index_node;

// Room for any path from the root: one for each bit of a key.
#define MAX_INDEX_DEPTH 132

// As many leaves as this hold so many carriers, unless they lie very oddly.
static inline size_t likely_leaves(size_t carriers)
{
    return (carriers + LEAF_SIZE / 4 - 1) / (LEAF_SIZE / 4);
}

// Makes room to index this many more, unless the host has reserved for all carriers.
epi_status epi_make_room_in_index(epi_world *world, size_t count);

// Lets a carrier rest, if the index has room. If it rests already, its entry is brought up to date.
void epi_rest_carrier(epi_world *world, uint32_t index);
void epi_wake_carrier(epi_world *world, uint32_t index);

// Makes a new carrier awake, and takes one that is freed out of both sets.
void epi_enrol_carrier(epi_world *world, uint32_t index);
void epi_withdraw_carrier(epi_world *world, uint32_t index);

// Builds it again, with no free rows and the tightest boxes.
void epi_pack_index(epi_world *world);

static inline bool is_index_leaf(const index_node *at)
{
    return at->children[1] == NONE;
}

// The entry of a carrier that has a leaf.
static inline const resting *entry_of(const epi_world *world, uint32_t index)
{
    const resting *entry = world->index_leaves.at[world->carriers.at[index].leaf].entries;
    while (entry->carrier != index)
        entry++;
    return entry;
}

// A walk over the leaves whose boxes the caller accepts:
//
//     for (const index_node *at; (at = next_index_node(world, &walk));)
//         if (is_wanted(at) && (leaf = open_index_node(world, &walk, at)))
typedef struct index_walk {
    uint32_t depth, waiting[MAX_INDEX_DEPTH];
} index_walk;

static inline void start_index_walk(const epi_world *world, index_walk *walk)
{
    walk->waiting[0] = world->state.index_root;
    walk->depth = world->state.index_root != NONE;
}

static inline const index_node *next_index_node(const epi_world *world, index_walk *walk)
{
    return walk->depth > 0 ? &world->index_nodes.at[walk->waiting[--walk->depth]] : NULL;
}

static inline const index_leaf *open_index_node(const epi_world *world, index_walk *walk, const index_node *at)
{
    if (is_index_leaf(at))
        return &world->index_leaves.at[at->children[0]];
    walk->waiting[walk->depth++] = at->children[1];
    walk->waiting[walk->depth++] = at->children[0];
    return NULL;
}

#endif
