// Lines, translucent triangles and text, gathered anew for each frame and drawn over the level.
#ifndef EPI_VIEW_SKETCH_H
#define EPI_VIEW_SKETCH_H

#include "view/camera.h"

#include <epiphyte/epiphyte.h>
#include <epiphyte/error.h>

typedef struct sketch sketch;

// sRGB and opacity, as 0xRRGGBBAA.
typedef uint32_t sketch_color;

// --- In the world ---

typedef enum sketch_depth {
    SKETCH_TESTED, // hidden by what is in front
    SKETCH_ON_TOP,
    SKETCH_XRAY // faint where it is hidden
} sketch_depth;

typedef struct sketch_pen {
    sketch_color color;
    sketch_depth depth;
    float width; // of lines, in pixels. 0: a thin line
} sketch_pen;

void sketch_line(sketch *s, sketch_pen pen, const double a[3], const double b[3]);
void sketch_triangle(sketch *s, sketch_pen pen, const double a[3], const double b[3], const double c[3]);

// The edges of a box that a transform places.
void sketch_box(sketch *s, sketch_pen pen, const epi_box *box, const epi_transform *transform);
void sketch_circle(sketch *s, sketch_pen pen, const double center[3], const float normal[3], float radius);

// The wireframe of a collider on a body at this pose.
void sketch_part(sketch *s, sketch_pen pen, const epi_part *part, const epi_pose *pose);

// --- On the screen ---
// In pixels from the top left corner, over all that is in the world. Text goes over rectangles.

void sketch_rectangle(sketch *s, sketch_color color, float x, float y, float width, float height);

typedef struct sketch_label {
    float x, y;
    float align[2];     // which point of the text's box is at x, y: {0, 0} its top left, {1, 1} its bottom right
    float size;         // of the monospaced font, in pixels. 0: 13
    float wrap;         // the width at which lines wrap. 0: they do not
    sketch_color color; // 0: white
    sketch_color panel; // of a padded box behind it. 0: none
} sketch_label;

// Plain UTF-8, which may have several lines. Text that repeats from frame to frame is laid out once.
void sketch_text(sketch *s, sketch_label label, const char *text);

// --- For the view, which owns one ---

sketch *sketch_create(epi_error *error);
void sketch_destroy(sketch *s);

// Each draws its part into the bound framebuffer, keeping its alpha, and forgets it.
void sketch_draw_world(sketch *s, const camera *c, int width, int height);
void sketch_draw_screen(sketch *s, int width, int height);

#endif
