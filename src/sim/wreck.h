// The edits that turn a level's document into its wreck.
#ifndef EPI_SIM_WRECK_H
#define EPI_SIM_WRECK_H

#include "gltf/change.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "sim/state.h"

typedef struct sim_wreck {
    const sim *s;
    epi_document *document;
    uint32_t *nodes; // of each body, by its id
    GArray *doomed;  // nodes to delete once all that lives has been moved out of them
    epi_error *error;
    uint32_t *share_nodes; // while riders are written: of each share of a divided decor, by its kind's index
} sim_wreck;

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

// Once the bodies' nodes are in place.
bool sim_wreck_riders(sim_wreck *wreck);
bool sim_wreck_cover(sim_wreck *wreck);

#endif
