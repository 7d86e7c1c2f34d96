// A stage's copies of prefabs. copies.c places them as static decor, and waking.c finds them and gives them bodies.
#ifndef EPI_STAGE_COPIES_H
#define EPI_STAGE_COPIES_H

#include "stage/stage_data.h"

// What a prefab is while it lies dormant: the decor that it has when it is placed, made static.
typedef struct epi_likeness {
    epi_stage *stage; // emptied, and kept so that waking a copy adds no kind
    GArray *parts;    // of epi_decor_desc, in the prefab's frame. An id's index is a place in this array
    GArray *sources;  // of epi_part_source
} epi_likeness;

typedef struct epi_part_source {
    uint32_t rider, instance;
} epi_part_source;

typedef struct epi_id_list {
    uint32_t instance;
    epi_decor ids[];
} epi_id_list;

typedef struct epi_placed_group {
    epi_copy_group source; // as it was placed
    // Of epi_decor: each copy's first part, or null while it is awake. The others' ids follow on from that, as new ones
    // do, but for the copies in `apart`: a set of epi_id_list.
    GArray *firsts;
    GHashTable *apart;
    uint32_t seen; // as in epi_placed_rider
} epi_placed_group;

typedef struct epi_awake_copy {
    uint32_t copy;
    epi_level *level;
    epi_stage *stage;
} epi_awake_copy;

typedef struct epi_rest {
    uint32_t copy;
    epi_pose poses[];
} epi_rest;

typedef struct epi_copies {
    GArray *likenesses, *groups; // as the level has its prefabs and its groups
    epi_box_index *index;        // empty from an edit until it is next needed
    GHashTable *awake, *rests;   // sets of epi_awake_copy and epi_rest, by the copy's index
} epi_copies;

// Places those of the stage's level, and keeps the decor of any group that an earlier level had alike.
bool epi_place_copies(epi_stage *stage, epi_error *error);
// After edits of instances alone.
bool epi_catch_up_copies(epi_stage *stage, epi_error *error);

// Takes the dormant ones out of the world.
void epi_remove_copies(epi_stage *stage);
// Takes NULL, and leaves the world as it is.
void epi_free_copies(epi_copies *copies);

const epi_likeness *epi_likeness_of_copy(const epi_stage *stage, uint32_t copy);
const epi_box_index *epi_index_of_copies(const epi_stage *stage);

// Notes the ids of a dormant copy's parts, and takes those parts out of the world.
void epi_keep_parts(epi_stage *stage, uint32_t copy, const epi_decor *ids);
void epi_remove_parts(epi_stage *stage, uint32_t copy);

// Writes a dormant copy's parts. `first` is their place in the batch that they will be added in.
void epi_describe_copy(const epi_stage *stage, uint32_t copy, uint32_t first, epi_decor_desc *parts);

#endif
