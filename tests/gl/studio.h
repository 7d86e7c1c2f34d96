// A world, a renderer and a camera, with which a test composes a picture and measures it.
//
// The camera starts at (0, 0, 10) and looks at the origin. The air is still and clear, and with no sky the
// background is black, so an unlit card shows exactly its tint.
#ifndef EPI_TESTS_STUDIO_H
#define EPI_TESTS_STUDIO_H

#include "mesh/mesh.h"
#include "support/test.h"
#include "view/camera.h"
#include "view/offscreen.h"

#include <epiphyte/gl.h>

enum { STUDIO_SIZE = 160 };

typedef struct studio {
    epi_world *world;
    epi_renderer *renderer;
    camera camera;
    epi_scene scene; // its matrices come from the camera
    canvas canvas;
    int size, samples; // of the canvas, which is square
    GPtrArray *meshes;
    epi_image picture;    // the last one taken
    epi_draw_stats stats; // of that
} studio;

extern const epi_material unlit_white, lit_white;

// For cmocka_run_group_tests: they make and destroy the GL context.
int open_context(void **state);
int close_context(void **state);

studio open_studio(epi_quality quality);
void close_studio(studio *s);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(studio, close_studio)

// The studio frees it.
const epi_mesh *keep(studio *s, epi_mesh *mesh);

// A rectangle that faces +Z, centred on the origin, with its whole image on it.
const epi_mesh *card(studio *s, float width, float height, const epi_material *material);

// A kind that is drawn as the mesh. The description may be NULL, and its bounds are filled in.
epi_kind add_kind(studio *s, const epi_mesh *mesh, const epi_kind_desc *given);

// One with two levels of detail, which change at this size on screen. Its bounds are the coarse one's.
epi_kind add_two_levels(studio *s, const epi_mesh *fine, const epi_mesh *coarse, float size);

epi_body add_body(studio *s, double x, double y, double z);
void move_body(studio *s, epi_body body, double x, double y, double z);

// In the body's frame, or static with a null one.
epi_decor_desc decor_at(epi_kind kind, epi_body body, double x, double y, double z);
epi_decor add_decor(studio *s, epi_decor_desc desc);
#define NO_BODY ((epi_body){0})

void look_from(studio *s, double x, double y, double z);

// Binds and clears the canvas and sets the scene's matrices, for a test that calls epi_draw itself.
void prepare(studio *s);
void take_picture(studio *s);

// The pixel that shows a point of the world.
const uint8_t *pixel_of(const studio *s, double x, double y, double z);

// How many pixels have more than half of this channel: 0 red, 1 green, 2 blue.
int count_pixels(const studio *s, int channel);

#endif
