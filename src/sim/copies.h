// The copies of prefabs in a running level. Each wakes just before something reaches it, and goes dormant again if it
// is whole, at rest and left alone. One that the budget leaves dormant is still solid, as a part of the barrier.
#ifndef EPI_SIM_COPIES_H
#define EPI_SIM_COPIES_H

#include "level/prefabs.h"
#include "sim/state.h"

// Steps for which nothing must have been near a copy before it goes dormant.
#define SIM_IDLE_STEPS 120u

// --- copies.c ---

// Wakes those that are not rooted.
bool sim_start_copies(sim *s, epi_error *error);
void sim_free_copies(sim *s);

// NULL while it is dormant.
sim_site *sim_site_of(const sim *s, uint32_t copy);
// A new array of all the sites, in the order of their ids, and so with the sim's own first.
GPtrArray *sim_list_sites(const sim *s);

// Whether a copy is still what its prefab is: nothing broken, no loose part shifted, and none out of its bounds.
bool sim_is_whole(const sim *s, const sim_site *site);

// Waking or making room may lay any idle copy to rest, but for those that were reached in this step. Leaving one
// undoes that.
void sim_reach_site(sim *s, sim_site *site);
void sim_leave_site(sim *s, sim_site *site);

// Whether the budget has room for so many more bodies. If so, no waking takes that room until the next call.
bool sim_promise_room(sim *s, uint32_t bodies);

// Each of these reaches the copies that it finds awake. NULL if the budget refuses.
sim_site *sim_wake(sim *s, uint32_t copy);
// With `must_block`, those that the budget refuses join the barrier.
void sim_wake_within(sim *s, const epi_bounds *box, bool must_block);
// Only those that meet the box's floor and lie mostly below it: what it may stand on, and not what stands on it.
void sim_wake_beneath(sim *s, const epi_bounds *box);
// A new array of the indices of those whose bounds are within a sphere, nearest first.
GArray *sim_list_dormant(sim *s, vec center, float radius);
// physics_cast_ray, which wakes only the copy that it hits.
bool sim_trace(sim *s, vec from, vec to, physics_hit *hit);

// After the engine's step: wakes those in the way of what moved, and lays a few to rest.
void sim_follow_copies(sim *s, const physics_changes *changes);

// --- barrier.c ---

// One static body in the engine, with the user value SIM_NO_BODY, that has the colliders of any number of copies.
typedef struct sim_barrier sim_barrier;

sim_barrier *sim_create_barrier(void);
void sim_free_barrier(sim_barrier *barrier);

// The first two take effect at the third. A copy that has not been added again for SIM_IDLE_STEPS leaves by itself.
void sim_barrier_add(const sim *s, sim_barrier *barrier, uint32_t copy);
void sim_barrier_remove(sim_barrier *barrier, uint32_t copy);
void sim_barrier_update(sim *s, sim_barrier *barrier);

// Appends the colliders of the bodies that a level starts with, in its world. `poses` stand in for theirs, unless NULL.
void sim_gather_colliders(const epi_level *level, const epi_pose *poses, GArray *colliders);

#endif
