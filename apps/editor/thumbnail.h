// Small pictures of models. Every call needs one GL context current.
#ifndef EPI_EDITOR_THUMBNAIL_H
#define EPI_EDITOR_THUMBNAIL_H

#include "edit/palette/palette.h"

typedef struct studio studio;

// NULL on failure.
studio *studio_create(void);
void studio_destroy(studio *s);

// Free the picture's `rgba` with free().
bool studio_shoot(studio *s, const edit_model *model, int pixels, epi_image *picture);

#endif
