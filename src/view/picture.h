// Pictures taken from a framebuffer, and PNG files of them. Free a picture's `rgba` with free().
#ifndef EPI_VIEW_PICTURE_H
#define EPI_VIEW_PICTURE_H

#include <epiphyte/error.h>
#include <epiphyte/mesh.h>

// Reads the bound framebuffer; in a window, before swapping.
bool picture_capture(int width, int height, epi_image *picture, epi_error *error);

// Replaces the file whole or not at all.
bool picture_write(const epi_image *picture, const char *path, epi_error *error);

// picture_capture, then picture_write.
bool picture_save_framebuffer(int width, int height, const char *path, epi_error *error);

#endif
