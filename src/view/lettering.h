// Text as textures of coverage, kept for as long as it is asked for in every frame.
#ifndef EPI_VIEW_LETTERING_H
#define EPI_VIEW_LETTERING_H

#include <stdbool.h>

typedef struct lettering lettering;

typedef struct inscription {
    unsigned texture; // top row first
    int width, height;
    bool wanted;
} inscription;

lettering *lettering_create(void);
void lettering_destroy(lettering *l);

// `size` and `wrap` are as in sketch_label. Valid until lettering_end_frame.
const inscription *lettering_find(lettering *l, const char *text, float size, float wrap);

// Frees what was not asked for since the last call.
void lettering_end_frame(lettering *l);

// A texture of one byte a texel, with rows that are a multiple of four bytes long.
unsigned lettering_texture(const unsigned char *coverage, int width, int height);

#endif
