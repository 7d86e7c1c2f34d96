// What the files that break bodies share, with each other and with those that strike bodies.
#ifndef EPI_SIM_BREAK_BREAK_H
#define EPI_SIM_BREAK_BREAK_H

#include "mesh/bvh.h"
#include "sim/state.h"

typedef enum sim_cause { SIM_ASKED, SIM_SHOT, SIM_BLAST, SIM_COLLISION } sim_cause;

// What breaks a body, in world space. An action that asks for a break has only `at`, and a collision no direction.
typedef struct sim_blow {
    sim_cause cause;
    vec at, direction;
    vec source; // of a blast
    double impulse;
} sim_blow;

// --- break.c ---

// These return the ids of the pieces, or NULL if the body stays whole. They warn of the budget, and if the break
// was asked for, of any other reason. The first breaks a body by its own mode.
GArray *sim_break_by(sim *s, sim_body *body, const sim_blow *blow);
GArray *sim_shatter(sim *s, sim_body *body, const sim_blow *blow, uint32_t cells);
GArray *sim_refuse(sim *s, const sim_body *body, bool asked, const char *reason);

// Whether so many bodies may take its place. Idle copies go dormant to make room.
bool sim_fits_budget(sim *s, sim_body *body, guint arrivals, bool asked);

void sim_load_matter(sim_body *body);

// Takes the solids, and returns a dynamic sim_body for each that is in the core world and is drawn. NULL on failure.
GPtrArray *sim_make_pieces(sim *s, sim_body *parent, sim_solid *solids, guint count);
void sim_show_surface(sim *s, sim_body *body);
// By their volumes. `volume` is that of what else shares in it.
void sim_share_mass(const sim_body *parent, const GPtrArray *pieces, double volume);

// --- chip.c ---

GArray *sim_chip(sim *s, sim_body *body, const sim_blow *blow);

// --- aim.c ---

// The direction in the world of its longest axis, towards the upper end. A tree's is up, however wide its crown.
vec sim_long_axis(const sim_body *body);
#define SIM_UPRIGHT 0.5 // a body stands if that axis has more Y than this

epi_plane sim_plane_at(vec normal, double offset);
// Across that axis and through a point of the world, in the body's frame.
epi_plane sim_aim_cut(sim *s, const sim_body *body, vec at);

// --- support.c ---

// Whether a solid in a body's place touches ground: another static body that is unbreakable or only chips.
bool sim_is_grounded(sim *s, const sim_body *body, const sim_solid *solid);
// Whether it touches ground that is wide enough to hold it. A terrain does not hang from a post that stands on it.
// It wakes the copies beneath the body.
bool sim_rests_on_ground(sim *s, const sim_body *body);

// Makes static those of a static body's pieces that stay where they are. Those at `hit` do not, unless it is NULL.
void sim_root_pieces(sim *s, const sim_body *parent, const GPtrArray *pieces, const vec *hit);

// Before a body breaks, the ids of the static bodies that may owe their support to it, or NULL for none.
// With `near`, only those whose bounds meet that box of the world are looked at.
GArray *sim_list_dependants(sim *s, const sim_body *body, const epi_bounds *near);
// Afterwards, makes dynamic those of them that no longer reach the ground, and all that they hold. Takes the list.
void sim_drop_unsupported(sim *s, GArray *dependants);
void sim_loosen(sim *s, sim_body *body);

// --- replace.c ---

// Replaces a body by pieces that are in the core world, and frees it. `arrivals` are the pieces, then
// any bodies that come with them. Returns the pieces' ids.
GArray *sim_replace(sim *s, sim_body *body, const GPtrArray *arrivals, guint piece_count);

// The same for a body that lives on as `remains`, which it takes. `chip` lacks only its pieces.
GArray *sim_replace_part(sim *s, sim_body *body, sim_solid *remains, const GPtrArray *pieces, epi_chip chip);

// --- burst.c ---

// Gives a shot's or a blast's impulse to a body, and breaks it if that reaches its strength.
void sim_deliver(sim *s, sim_body *body, const sim_blow *blow);

void sim_push_body(sim *s, const sim_body *body, vec impulse, vec at);
vec sim_center_of(const sim_body *body);
// The direction of a blast at a point of a body.
vec sim_away_from(vec source, vec at, const sim_body *body);

#endif
