// Drawing with no window: a GL context that needs no display, and framebuffers to draw into.
#ifndef EPI_VIEW_OFFSCREEN_H
#define EPI_VIEW_OFFSCREEN_H

#include <epiphyte/error.h>

#include <stdbool.h>

typedef struct offscreen offscreen;

// Makes an OpenGL 3.3 core context current, with a canvas of this size bound.
offscreen *offscreen_create(int width, int height, epi_error *error);
void offscreen_destroy(offscreen *o);

// A framebuffer with 8-bit colour and depth, in the current context. Start from a zeroed one.
typedef struct canvas {
    unsigned framebuffer, color, depth;
    int width, height, samples;
} canvas;

// Binds it and sets the viewport, making it anew if the size or the samples (0 for none) differ. It has no
// more samples than the driver allows.
bool canvas_bind(canvas *c, int width, int height, int samples, epi_error *error);
void canvas_free(canvas *c);

#endif
