// The edits that turn a level's document into its wreck.
#ifndef EPI_SIM_WRECK_H
#define EPI_SIM_WRECK_H

#include "gltf/change.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "sim/state.h"

typedef struct sim_wreck {
    const sim *s;
    const sim_site *site; // that is being written
    GHashTable *unpacked; // for a copy: the document's node for each of its prefab's. NULL for the sim's own level
    uint32_t home;        // for a copy: the home of its node
    epi_document *document;
    uint32_t *nodes; // of each body, by its id
    GArray *doomed;  // nodes to delete once all that lives has been moved out of them
    epi_error *error;
    uint32_t *share_nodes; // of each share of a divided decor, by its kind's index
} sim_wreck;

// The document's node for one of the site's level. Nodes are the document's below, but for sim_wreck_home's argument.
static inline uint32_t sim_wreck_node(const sim_wreck *wreck, uint32_t node)
{
    const uint32_t *own = wreck->unpacked ? g_hash_table_lookup(wreck->unpacked, &node) : &node;
    return own ? *own : wreck->home;
}

// The node's nearest ancestor that lies in no body and no rider, and so links nothing; EPI_NONE for the scene.
uint32_t sim_wreck_home(const sim_wreck *wreck, uint32_t node);

// Gives a node this parent and place, and fails only where the parent is scaled flat.
bool sim_wreck_place(sim_wreck *wreck, uint32_t node, uint32_t parent, const epi_transform *world);

// Gives a node the extras that it lacks of another's, and of that one's mesh.
void sim_wreck_copy_keys(sim_wreck *wreck, uint32_t from, uint32_t to);

// A new node with another's name, settings and levels of detail.
uint32_t sim_wreck_add_twin(sim_wreck *wreck, uint32_t original, uint32_t mesh, uint32_t parent);

// Its children may be riders that stay where they are, so a node that has any is only emptied.
void sim_wreck_retire(sim_wreck *wreck, uint32_t node);

// Writes the site's bodies, joints and riders.
bool sim_wreck_site(sim_wreck *wreck);

// First of all: takes copies from beneath what has moved or broken, and writes each damaged one as nodes of its own.
bool sim_wreck_copies(sim_wreck *wreck);

// Once the bodies' nodes are in place.
bool sim_wreck_riders(sim_wreck *wreck);
bool sim_wreck_cover(sim_wreck *wreck);

#endif
