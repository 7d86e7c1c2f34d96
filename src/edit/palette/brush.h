// How a model of the palette is placed and painted.
#ifndef EPI_EDIT_PALETTE_BRUSH_H
#define EPI_EDIT_PALETTE_BRUSH_H

#include "author/scatter.h"

#include <jansson.h>

#define EDIT_SMALLEST_BRUSH 0.02f
#define EDIT_LARGEST_BRUSH 100.0f

typedef struct edit_brush {
    float radius;                 // metres
    float softness;               // the outer fraction of the radius, over which the density falls to nothing
    epi_scatter_settings scatter; // by density. Its seed and scales are not used
    float scale;
    float variation;     // the fraction by which a painted one's scale may differ, either way
    float sway;          // its epi_sway
    float view_distance; // its epi_view_distance, or INFINITY
    float weight;        // in the mix
    bool in_mix;
    bool one_surface; // a stroke keeps to the surface that it began on
    bool erase_any;   // erasing takes every model, not only those that would be painted
} edit_brush;

edit_brush edit_default_brush(void);

// One that suits a mesh, by its size and by whether it is a plant. `upright` stands it up.
edit_brush edit_suit_brush(const epi_mesh *mesh, const affine *upright);

json_t *edit_write_brush(const edit_brush *brush);

// What is missing, or is no number, has its default. A number is brought within its limits.
edit_brush edit_read_brush(const json_t *object);

#endif
