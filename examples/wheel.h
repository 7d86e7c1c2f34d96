// Stands in for the game that a drawing example is part of: a small scene, its physics and its camera.
#ifndef EXAMPLES_WHEEL_H
#define EXAMPLES_WHEEL_H

#include <epiphyte/epiphyte.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { WINDOW_SIZE = 400, FRAME_COUNT = 120, WHEEL_DECOR = 500 };

static inline void insist(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static inline void check(epi_status status)
{
    insist(status == EPI_OK, epi_status_text(status));
}

static const float leaf_corners[9] = {-0.02f, 0, 0, 0.02f, 0, 0, 0, 0.05f, 0};

// A body with a spiral of leaves, of which every third is mirrored.
static inline epi_body add_wheel(epi_world *world)
{
    epi_kind_desc leaf = EPI_KIND_DEFAULTS;
    leaf.bounds = (epi_box){{-0.02f, 0, 0}, {0.02f, 0.05f, 0}};
    leaf.sway = 1;
    epi_body_desc wheel = EPI_BODY_DEFAULTS;
    epi_decor_desc decor = EPI_DECOR_DEFAULTS;
    check(epi_add_kind(world, &leaf, &decor.kind));
    check(epi_add_body(world, &wheel, &decor.body));
    for (int i = 0; i < WHEEL_DECOR; i++) {
        decor.transform.position[0] = 0.8 * i / WHEEL_DECOR * cos(0.05 * i);
        decor.transform.position[1] = 0.8 * i / WHEEL_DECOR * sin(0.05 * i);
        decor.transform.basis[0] = i % 3 ? 1 : -1;
        check(epi_add_decor(world, &decor, 1, NULL));
    }
    return decor.body;
}

// The host's physics: the wheel rolls half out of the window.
static inline void roll_wheel(epi_world *world, epi_body wheel, int frame)
{
    float rolled = (float)frame / FRAME_COUNT;
    check(epi_begin_step(world, 1.0f / 60));
    check(epi_move_bodies(world, &(epi_move){wheel, {{rolled, 0, 0}, {0, 0, -sinf(rolled), cosf(rolled)}}}, 1));
}

// The camera sees from -1 to 1 on each axis, so its view-projection matrix is the identity.
static inline epi_view camera_view(void)
{
    epi_view view = EPI_VIEW_DEFAULTS;
    epi_set_view_planes(&view, (float[16]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, -1);
    return view;
}

// Says how much the last frame drew, and where, from its pixels with the bottom row first. If the variable PICTURE
// names a file, the frame is saved there as a PPM.
static inline void report_picture(const uint8_t *rgba)
{
    int count = 0, x = 0, y = 0;
    for (int i = 0; i < WINDOW_SIZE * WINDOW_SIZE; i++) {
        if (rgba[4 * i + 1] > 0) {
            count++;
            x += i % WINDOW_SIZE;
            y += i / WINDOW_SIZE;
        }
    }
    insist(count > 0, "Nothing was drawn");
    printf("The last frame covers %d pixels, centred on %d, %d\n", count, x / count, y / count);

    const char *path = getenv("PICTURE");
    if (!path)
        return;
    FILE *file = fopen(path, "wb");
    insist(file, "Cannot write the picture");
    fprintf(file, "P6 %d %d 255\n", WINDOW_SIZE, WINDOW_SIZE);
    for (int row = WINDOW_SIZE - 1; row >= 0; row--)
        for (int column = 0; column < WINDOW_SIZE; column++)
            fwrite(&rgba[4 * (row * WINDOW_SIZE + column)], 1, 3, file);
    insist(fclose(file) == 0, "Cannot write the picture");
}

#endif
