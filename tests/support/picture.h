// Reads a PNG file, and measures properties of the picture.
#ifndef EPI_TESTS_PICTURE_H
#define EPI_TESTS_PICTURE_H

#include <glib.h>
#include <stdint.h>

// RGBA, top row first.
typedef struct test_picture {
    int width, height;
    uint8_t *rgba;
} test_picture;

// Fails the test if the file is not a picture.
test_picture read_picture(const char *path);
void clear_picture(test_picture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(test_picture, clear_picture)

const uint8_t *pixel_at(const test_picture *picture, int x, int y);

// The fraction of pixels, from 0 to 1, in which a channel differs by more than `tolerance`.
double changed_fraction(const test_picture *before, const test_picture *after, int tolerance);

#endif
