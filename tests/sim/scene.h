// Builds small levels for the simulation's tests, runs them, and reads what happened.
#ifndef EPI_TESTS_SIM_SCENE_H
#define EPI_TESTS_SIM_SCENE_H

#include "gltf/nodes.h"
#include "level/keys.h"
#include "sim/pose.h"
#include "sim/script.h"
#include "support/test.h"

#include <epiphyte/mesh.h>

typedef struct scene {
    epi_document *document;
    epi_level *level;
    sim *sim;
    sim_options options;
} scene;

scene new_scene(void);
scene open_scene(const char *path);
void clear_scene(scene *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene, clear_scene)

// Places are in the world. `motion` is a value of epi_body, or NULL for decor. add_mesh frees the mesh.
uint32_t add_mesh(scene *s, uint32_t parent, const char *name, const char *motion, vec at, epi_mesh *mesh);
uint32_t add_box(scene *s, uint32_t parent, const char *name, const char *motion, vec at, vec size);
uint32_t add_tuft(scene *s, uint32_t parent, const char *name, vec at);
// Its top is at y = 0.
uint32_t add_ground(scene *s);

#define CHOOSE(s, node, key, choice) epi_document_set_choice((s)->document, node, EPI_KEY_##key, choice)
#define SET(s, node, key, number) epi_document_set_number((s)->document, node, EPI_KEY_##key, number)

// Makes the level and the sim, anew if they exist.
void start(scene *s);
void run(scene *s, int steps);

// Runs one action now. It is the inside of a JSON object, less its step, with ' for ".
void act(scene *s, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool has_body(const scene *s, const char *name);
sim_body_info body_named(const scene *s, const char *name);

// Its id is null if it is gone.
epi_decor_desc decor_named(const scene *s, const char *name, uint32_t instance);
// The name of the body that carries it, "static" or "gone".
const char *carrier_of(const scene *s, const char *name, uint32_t instance);

// The volume that a body's drawn surfaces enclose.
double surface_volume(const scene *s, sim_id id);

// All that is drawn on a body, surface and decor, as one mesh in its frame.
epi_mesh *drawn_mesh(const scene *s, sim_id id);

// How far apart the two ends of any joint are, in metres.
double widest_joint(const scene *s);

// Of the dynamic bodies.
typedef struct energy {
    double kinetic, potential; // joules, with heights from y = 0
    double awake_mass;
} energy;

energy measure_energy(const scene *s);

// The cosine of how far its Y axis leans.
static inline double uprightness(sim_body_info body)
{
    return vec_rotate(body.pose.rotation, (vec){0, 1, 0}).y;
}

#endif
