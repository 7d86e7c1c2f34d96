// The inside of a stage, for the files that make it up.
#ifndef EPI_STAGE_STAGE_DATA_H
#define EPI_STAGE_STAGE_DATA_H

#include "level/prefabs.h"
#include "stage/stage.h"

typedef struct epi_placed_rider {
    epi_kind kind;            // null while it is not placed
    epi_kind kind_on_surface; // as in epi_rider_data; null until it has been needed
    epi_decor *decor;
    uint32_t count, capacity;
    uint32_t seen; // how much of its set's `touched` it reflects
} epi_placed_rider;

typedef struct epi_kind_entry {
    epi_stage_kind kind;
    GBytes *key; // NULL for a kind made at run time, whose model is the one below
    epi_model *model;
    unsigned users;
    epi_division division;
    uint32_t shell_count; // of its finest mesh; 0 until that is asked for
    GPtrArray *meshes;    // of a share of a divided decor, which it owns; NULL for any other kind
    epi_decor share;
} epi_kind_entry;

// Takes what lay in one pose to where it would be in another.
typedef struct epi_shift {
    epi_pose from;
    epi_transform to;
} epi_shift;

struct epi_stage {
    epi_stage *root;    // itself, unless it is a copy's, which shares the kinds of that
    epi_copy_look look; // of all that is on it
    const epi_level *level;
    epi_world *world;
    const epi_shift *shift; // from the level's frame to the world: NULL, or the root's `placing`
    epi_shift placing;
    epi_pose pose;            // the same
    guint *sibling_count;     // of the roots that share the kinds, itself included; a GRcBox. NULL on a copy's stage
    epi_body *bodies;         // by the level's index
    epi_placed_rider *riders; // likewise
    uint32_t rider_count;
    GPtrArray *kinds;         // by the index of their ids
    GHashTable *kinds_by_key; // those of the level's riders, by their epi_kind_data
    uint64_t kind_revision;
    GArray *shares; // of epi_kind; some may be gone
    guint next_share;
    GHashTable *covers;        // see cover.c; NULL until they are placed
    struct epi_copies *copies; // see copies.h; likewise, and on a copy's stage
};

// A stage for a copy, in the world of `root`. With no look it is for a prefab, and stays in that one's frame. NULL on
// failure.
epi_stage *epi_create_inner_stage(epi_stage *root, const epi_level *level, const epi_copy_look *look, epi_error *error);

// Takes its bodies and decor out of the world. The second call frees it, and gives up its kinds if it still has a root.
void epi_empty_stage(epi_stage *stage);
void epi_free_inner_stage(epi_stage *stage);
void epi_release_rider_kinds(epi_stage *stage);

// Stands for a decor that is earlier in the same batch, by a number that no other there has.
static inline epi_decor epi_stand_in(uint32_t number)
{
    return (epi_decor){number, UINT32_MAX};
}

// To the last bit, without the padding.
static inline bool epi_is_same_transform(const epi_transform *a, const epi_transform *b)
{
    return memcmp(a, b, offsetof(epi_transform, basis) + sizeof a->basis) == 0;
}

// Removes from the world those that are still in it, and overwrites the array.
void epi_remove_living_decor(epi_world *world, epi_decor *decor, size_t count);

// Instances of one rider that have no decor yet.
typedef struct epi_job {
    uint32_t rider;
    GArray *instances; // NULL: all
    epi_body *bodies;  // what `nearest` chose for each, or NULL
    bool is_dealt;     // see batches.h
} epi_job;

// An array of epi_job that frees what they hold.
GArray *epi_new_jobs(void);

// True if the core succeeded; otherwise it fills the error.
bool epi_stage_check(const epi_stage *stage, epi_status status, epi_error *error);

// Each kind is counted, and removed with its last user.
bool epi_stage_take_kind(epi_stage *stage, GBytes *key, epi_kind *kind, epi_error *error);
void epi_stage_release_kind(epi_stage *stage, epi_kind kind);
// One with a single user, which takes the model, even if it fails.
epi_kind_entry *epi_stage_add_own_kind(epi_stage *stage, const epi_kind_data *data, epi_model *model, epi_error *error);
// NULL unless it is one of the stage's kinds.
epi_kind_entry *epi_stage_entry(const epi_stage *stage, epi_kind kind);

bool epi_stage_reserve(epi_stage *stage, epi_placed_rider *placed, uint32_t count, epi_error *error);
void epi_stage_remove_rider_decor(epi_stage *stage, epi_placed_rider *placed);

// Adds the bodies of a range that belong to the piece and have no id. `shift` may be NULL, here and below.
bool epi_place_bodies(epi_stage *stage, epi_range range, uint32_t piece, const epi_shift *shift, epi_error *error);

// Jobs are in the level's order.
bool epi_place_riders(epi_stage *stage, GArray *jobs, const epi_shift *shift, epi_error *error);

// Makes the decor of these bodies sway with their surfaces, where those sway. Leaving undoes that for one body, which
// must come before its surface goes or it breaks.
bool epi_join_surfaces(epi_stage *stage, epi_range bodies, epi_error *error);
bool epi_leave_surface(epi_stage *stage, uint32_t body, epi_error *error);

// Adds the cover of a piece's bodies. With EPI_NONE it is the level's own, and replaces what the stage had.
bool epi_place_covers(epi_stage *stage, uint32_t piece, epi_error *error);
void epi_remove_covers(epi_stage *stage);

epi_transform epi_shifted(const epi_shift *shift, const epi_transform *transform);
epi_pose epi_shifted_pose(const epi_shift *shift, const epi_pose *pose);

static inline uint32_t epi_job_size(const epi_stage *stage, const epi_job *job)
{
    return job->instances ? job->instances->len : stage->riders[job->rider].count;
}

static inline uint32_t epi_job_instance(const epi_job *job, uint32_t index)
{
    return job->instances ? g_array_index(job->instances, uint32_t, index) : index;
}

// Fills the `bodies` of the jobs that are linked by `nearest`, but for riders that may carry a body.
bool epi_choose_bodies(epi_stage *stage, GArray *jobs, const epi_shift *shift, epi_error *error);

// Links those riders, once all are placed, each to a body that it does not carry.
bool epi_link_carriers(epi_stage *stage, const GArray *jobs, epi_error *error);

#endif
