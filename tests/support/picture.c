// Reads a PNG file, and measures properties of the picture.
#include "support/picture.h"

#include "support/test.h"

#include <stb/stb_image.h>

test_picture read_picture(const char *path)
{
    test_picture picture = {0};
    picture.rgba = stbi_load(path, &picture.width, &picture.height, NULL, 4);
    if (!picture.rgba)
        fail_msg("cannot read %s: %s", path, stbi_failure_reason());
    return picture;
}

void clear_picture(test_picture *picture)
{
    g_clear_pointer(&picture->rgba, stbi_image_free);
}

const uint8_t *pixel_at(const test_picture *picture, int x, int y)
{
    require(x >= 0 && x < picture->width && y >= 0 && y < picture->height);
    return picture->rgba + 4 * ((size_t)y * picture->width + x);
}

double changed_fraction(const test_picture *before, const test_picture *after, int tolerance)
{
    require(before->width == after->width && before->height == after->height);
    size_t count = (size_t)before->width * before->height, changed = 0;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *a = before->rgba + 4 * i, *b = after->rgba + 4 * i;
        changed += abs(a[0] - b[0]) > tolerance || abs(a[1] - b[1]) > tolerance || abs(a[2] - b[2]) > tolerance;
    }
    return (double)changed / (double)count;
}
