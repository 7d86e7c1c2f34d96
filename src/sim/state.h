// What the files of the simulation share.
#ifndef EPI_SIM_STATE_H
#define EPI_SIM_STATE_H

#include "gltf/message.h"
#include "sim/sim.h"
#include "sim/solid.h"
#include "stage/divide.h"

// A level as it runs: the sim's own, or a copy's that is awake. Its bodies have ids in a row, in its order.
typedef struct sim_site {
    const epi_level *level;
    epi_stage *stage;
    sim_id first;
    GArray *pieces;           // of sim_id: all that have been cut from them, gone or not
    struct sim_joint *joints; // as in the level
    GHashTable *stand_ins;    // by the points of one of its colliders: an array of epi_hull

    uint32_t copy;    // EPI_NONE for the sim's own
    bool is_damaged;  // it is no longer what its prefab is, and stays awake
    uint32_t reached; // the last step in which something was near it
    GList turn;       // to go dormant. Its data is NULL if it never will
} sim_site;

typedef struct sim_body {
    sim_id id;
    sim_site *site;
    char *name;
    const epi_level_body *source; // its own, or that of the body that it was cut or shattered from
    sim_id cut_from;              // SIM_NO_BODY for one of the level's
    uint32_t born;                // the step
    uint32_t pieces_named;        // the number in the name of its next piece
    double fraction;              // of the mass of the level's body that it came from
    bool is_rubble;               // a chip, or a piece of one: no blast or collision breaks it
    epi_level_motion motion;
    sim_solid solid;
    physics_mass mass;
    double size[3]; // of its colliders, in its frame

    physics_body *physics; // NULL for an authored piece before its break
    epi_body core;
    epi_decor surface; // of a cut or shattered piece

    GPtrArray *joints; // of sim_joint; NULL for none
    GPtrArray *within; // of an authored piece: the other bodies that appear with it. NULL for none
    sim_id carrier;
    bool was_refused; // a break, by the budget
} sim_body;

typedef struct sim_joint {
    sim_site *site;
    const epi_level_joint *source;
    sim_id bodies[2]; // SIM_NO_BODY is the world
    epi_pose frames[2];
    physics_joint *physics; // NULL while there is nothing to simulate
    bool dropped;
    float least_stretch;     // that it has had, since a level may start it apart
    uint32_t strained_since; // the step from which it has been overstretched, or 0
} sim_joint;

typedef enum sim_event_type { SIM_BROKE, SIM_CHIPPED, SIM_REATTACHED, SIM_ORPHANED, SIM_SNAPPED } sim_event_type;

typedef struct sim_event {
    uint32_t step;
    sim_event_type type;
    sim_id body; // that broke, or that the decor went to
    union {
        struct {
            uint32_t node, instance; // a joint has only its node
        };
        struct {
            uint32_t first_piece, piece_count; // in `broken_pieces`
        };
    };
} sim_event;

typedef struct sim_effect_lists {
    GArray *jolts, *blasts;
} sim_effect_lists;

struct sim {
    const epi_level *level;
    epi_world *world;
    epi_stage *stage;
    physics *physics;
    sim_stats stats;
    double lost_below; // the height at which a falling piece is given up

    GPtrArray *bodies;       // of sim_body, by id; NULL once gone
    GHashTable *ids_by_name; // of GArrays of sim_id, gone or not, for the first `named_count` ids
    sim_id named_count;
    GArray *ids; // of sim_id, by the index of a core body
    sim_site own;
    struct sim_forest *forest; // see copies.c
    GArray *moves;             // of epi_move: the last step's

    GArray *history, *broken_pieces; // NULL unless they are kept
    GQueue warnings;
    char *taken_warning;
    char *first_refusal; // of the breaks and wakings that the budget has refused since that was last taken
    uint32_t refused_breaks, refused_wakings;

    sim_effect_lists effects, taken_effects;
    uint32_t effects_age;
    GArray *pushers;

    GArray *bombs;
    epi_mesh *bomb_mesh;
    sim_id held;
    physics_joint *grip;
};

// --- sim.c ---

char *sim_format_warning(const sim *s, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sim_warn(sim *s, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Makes the bodies of a stage, and then puts them and their joints in the physics engine.
void sim_open_site(sim *s, sim_site *site, epi_stage *stage, uint32_t copy);
void sim_place_site(sim *s, sim_site *site, bool asleep);
// Leaves its bodies alone.
void sim_clear_site(sim_site *site);

// One instance of one of a level's riders, in world space. False unless it exists now, and is undivided.
bool sim_read_instance(const sim_site *site, uint32_t rider, uint32_t instance, epi_decor_desc *decor);

// --- body.c ---

// NULL unless it exists now.
sim_body *sim_find(const sim *s, sim_id id);
// The id of one of a level's bodies, or with EPI_NONE, SIM_NO_BODY.
static inline sim_id sim_id_in(const sim_site *site, uint32_t body)
{
    return body == EPI_NONE ? SIM_NO_BODY : site->first + body;
}

// The ids of the bodies whose bounds may meet a box, in order, and so the same with every broadphase.
GArray *sim_find_in_box(const sim *s, vec min, vec max);
epi_pose sim_body_pose(const sim_body *body);
epi_level_break sim_break_mode(const sim_body *body);

// These give it the next id, and do not place it yet. A piece takes the solid, and has its mass at density 1.
sim_body *sim_new_level_body(sim *s, sim_site *site, uint32_t index);
sim_body *sim_new_piece(sim *s, sim_body *parent, sim_solid *solid);
// Takes the solid in place of the one that it had, and has its mass at density 1.
void sim_give_solid(sim_body *body, sim_solid *solid);
void sim_weigh(sim_body *body, double mass);

typedef struct sim_velocity {
    vec at, linear, spin; // `linear` is that of the point `at`
} sim_velocity;

// Puts a body that has its core body in the physics engine, where that one is.
void sim_place_body(sim *s, sim_body *body, const sim_velocity *velocity, bool asleep);

// Puts a body in the physics engine anew, at rest, once its colliders or its motion have changed.
void sim_renew_body(sim *s, sim_body *body);

// Has a carried body follow the body that its marker rides.
void sim_update_carrier(sim *s, sim_body *body);
epi_decor sim_carried_marker(const sim_body *body);

// Frees it, and leaves the worlds alone.
void sim_free_body(gpointer data);

// --- joint.c ---

void sim_create_joints(sim *s, sim_site *site);
// Simulates those of its joints whose bodies both exist.
void sim_connect_joints(sim *s, const sim_body *body);
// Once a level is placed. Jointed bodies that start inside each other, as the leaves at a palm's crown do,
// could never be pushed apart, and would never rest.
void sim_excuse_tangles(sim *s, const sim_site *site);
void sim_disconnect_joints(sim *s, const sim_body *body);
// The break rule, for a body that is still in the core world.
void sim_hand_on_joints(sim *s, const sim_body *body, const epi_body *pieces, size_t count);
// After a step: snaps those of its joints that have been pulled too far apart.
void sim_strain_joints(sim *s, const sim_body *body);

// --- effects.c ---

void sim_add_jolt(sim *s, const sim_body *body, vec impulse);
void sim_age_effects(sim *s);

// --- bomb.c ---

typedef struct sim_bomb {
    epi_body core;
    epi_decor ball;
    vec position, velocity;
    float radius, impulse;
    uint32_t fuse; // steps
} sim_bomb;

void sim_step_bombs(sim *s);

#endif
