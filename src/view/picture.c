// Pictures taken from a framebuffer, and PNG files of them.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): how POSIX asks for realpath

#include "view/picture.h"

#include "gl/failure.h"

#include <epoxy/gl.h>
#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool picture_capture(int width, int height, epi_image *picture, epi_error *error)
{
    size_t row = 4 * (size_t)width;
    *picture = (epi_image){(uint32_t)width, (uint32_t)height, malloc(row * (size_t)height)};
    if (!picture->rgba)
        return epi_gl_fail(error, "no memory for a picture of %dx%d; use a smaller one", width, height);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, picture->rgba);

    g_autofree uint8_t *spare = g_malloc(row);
    for (uint8_t *top = picture->rgba, *bottom = top + row * (picture->height - 1); top < bottom;
         top += row, bottom -= row) {
        memcpy(spare, top, row);
        memcpy(top, bottom, row);
        memcpy(bottom, spare, row);
    }
    return true;
}

static bool write_in_place(const char *bytes, size_t size, const char *path)
{
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return false;
    bool written = fwrite(bytes, 1, size, stream) == size;
    return fclose(stream) == 0 && written;
}

bool picture_write(const epi_image *picture, const char *path, epi_error *error)
{
    // The best compression would take longer than drawing does, for a fifth less.
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = picture->width,
                     .height = picture->height,
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    g_autofree char *bytes = g_try_malloc(size);
    if (!bytes || !png_image_write_to_memory(&png, bytes, &size, false, picture->rgba, 0, NULL))
        return epi_gl_fail(error, "%s: no memory to compress the picture; use a smaller one", path);

    // GLib renames a new file over the old, which would replace a device, a pipe or a link such as /dev/stdout.
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return write_in_place(bytes, size, path) ||
               epi_gl_fail(error, "%s: cannot write the picture: %s", path, g_strerror(errno));
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(real ? real : path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                    &cause) ||
           epi_gl_fail(error, "%s: cannot write the picture: %s", path, cause->message);
}

bool picture_save_framebuffer(int width, int height, const char *path, epi_error *error)
{
    epi_image picture;
    bool saved = picture_capture(width, height, &picture, error) && picture_write(&picture, path, error);
    free(picture.rgba);
    return saved;
}
