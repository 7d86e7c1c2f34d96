// Small levels for tests, written as JSON with ' for ".
#ifndef EPI_TESTS_LEVEL_FIXTURE_H
#define EPI_TESTS_LEVEL_FIXTURE_H

#include "gltf/document.h"
#include "support/files.h"
#include "support/program.h"
#include "support/test.h"

#define KHR(members) "'extensions':{'KHR_physics_rigid_bodies':{" members "}}"
#define SHAPE(index) "'collider':{'geometry':{'shape':" #index "}}"
#define SHAPES(list) "'extensions':{'KHR_implicit_shapes':{'shapes':[" list "]}}"

// A whole file from some members of its root. Unless they say otherwise, mesh 0 is a unit cube about the
// origin, with its corners in accessor 0 and its indices in accessor 1.
char *level_text(const char *members);

epi_level *try_level(const char *members, epi_error *error);

// These fail the test if the level does not load.
epi_level *make_level(const char *members);
epi_level *open_level(const char *path);
epi_level *level_of(epi_document *document);

// Through the bytes of a .glb.
epi_level *reloaded(const epi_document *document);

// The JSON of the .gltf that the document would be saved as.
json_t *saved_json(const epi_document *document);

// By a path such as "nodes/2/name"; NULL if there is nothing there.
json_t *json_at(const json_t *root, const char *path);

uint32_t node_named(const epi_level *level, const char *name);
const epi_level_body *body_named(const epi_level *level, const char *name);
const epi_level_rider *rider_named(const epi_level *level, const char *name);

// How many of its warnings hold the text.
unsigned warnings_with(const epi_level *level, const char *text);

typedef struct scene {
    epi_level *level;
    epi_world *world;
    epi_stage *stage;
} scene;

// Takes the level.
scene stage_level(epi_level *level);
void clear_scene(scene *cleared);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(scene, clear_scene)

epi_decor_desc decor_of(const scene *in, uint32_t rider, uint32_t instance);
epi_decor_desc decor_named(const scene *in, const char *name, uint32_t instance);

// The node of the body that carries the decor, or EPI_NONE.
uint32_t carrier_node(const scene *in, const epi_decor_desc *decor);

// That node's name, or "static".
const char *carrier_name(const scene *in, const char *name, uint32_t instance);

#define assert_vector(actual, x, y, z)     \
    do {                                   \
        assert_near((actual)[0], x, 1e-4); \
        assert_near((actual)[1], y, 1e-4); \
        assert_near((actual)[2], z, 1e-4); \
    } while (0)

void assert_same_transform(const epi_transform *actual, const epi_transform *expected, double tolerance);

#endif
