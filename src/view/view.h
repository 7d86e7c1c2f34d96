// Draws a level, at rest or running, with its overlays. Every call needs the view's GL context current.
#ifndef EPI_VIEW_VIEW_H
#define EPI_VIEW_VIEW_H

#include "view/bounds.h"
#include "view/camera.h"
#include "view/sketch.h"

#include <epiphyte/gl.h>

struct epi_stage;
struct sim;

typedef struct view view;

// From medium up it is anti-aliased, whatever framebuffer it draws into.
view *view_create(epi_quality quality, epi_error *error);
void view_destroy(view *v);

// Never EPI_QUALITY_AUTO.
epi_quality view_quality(const view *v);

const char *view_quality_name(epi_quality quality);

// Chooses what is drawn from now on; NULL leaves the sky alone. Kinds that come and go in it are picked
// up at each draw. The stage or sim that was shown before may already be destroyed.
void view_show_stage(view *v, struct epi_stage *stage);
void view_show_sim(view *v, struct sim *s);

// Call after each sim_step, or at least before each draw: takes the sim's jolts, blasts and rolling
// bodies, and lets what they bent recover by the sim's clock. `feet` is where the player stands, or NULL.
void view_follow_sim(view *v, const double feet[3]);

enum {
    VIEW_COLLIDERS = 1,
    VIEW_LINKS = 2, // a line from each nearby decor to its body
    VIEW_BOUNDS = 4 // of the spans that culling kept
};

typedef struct view_frame {
    camera camera;
    int width, height; // in pixels
    float alpha;       // 0: the previous step's poses, 1: the current ones
    double seconds;    // the wind's clock
    unsigned overlays;
    bool is_calm;      // nothing bends in the wind, so it is drawn where it is picked
    bool bakes;        // impostors as they are needed, in the background, and shows how far that has come
    bool supersamples; // from medium up, for a picture that need not be quick: 16 samples a pixel, if it is not large
} view_frame;

// A draw does this too. Only plants that are grown when their ground breaks can fall.
void view_grow_cover(view *v, const double eye[3]);

// Starts baking the impostors that a frame needs, if none are being baked, and waits up to this long. Returns how much
// is done, from 0 to 1. Until then, meshes are drawn in their place.
float view_bake(view *v, const view_frame *frame, double seconds);

// Whether another draw would show more of that.
bool view_is_baking(const view *v);

// Fills the bound framebuffer, which needs a depth buffer and no multisampling, with alpha 1. Then draws
// the view's sketch over it, and empties that.
bool view_draw(view *v, const view_frame *frame, epi_error *error);

// Where to put gizmos and text for the next view_draw.
sketch *view_sketch(view *v);

// Of the last view_draw, without overlays and the sketch.
epi_draw_stats view_read_stats(const view *v);

#endif
