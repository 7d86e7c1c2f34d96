// Choosing places for a mix of models on a surface, and storing them as instances that ride it.
#ifndef EPI_EDIT_PAINT_SOW_H
#define EPI_EDIT_PAINT_SOW_H

#include "author/solids.h"
#include "edit/palette/palette.h"

typedef struct edit_species {
    const edit_model *model;
    edit_brush brush;
} edit_species;

// A new array of them: the chosen model and, if that is in the mix, the others that are. The first one's brush gives a
// stroke its size and its edge.
GArray *edit_chosen_mix(const editor *e);

// The fraction of a mix that one of its species is.
float edit_share_of(const GArray *mix, guint index);

// How densely that one is painted: their numbers go by their weights, and each takes the room that it would alone.
float edit_density_of(const GArray *mix, guint index);

// How much of its effect a brush has at this distance from its centre: from 1 down to 0 at its rim.
double edit_falloff(float radius, float softness, double distance);

// A number from 0 up to 1 that a place always has.
double edit_luck_at(vec point, uint64_t salt);

// --- Within a step ---

// Fills the brush's sphere at each centre up to the density, or with none the whole surface. Adds to `count`.
// `solids` are those of the level's bodies, and it finds the copies that it must stay out of too.
bool edit_sow(editor *e, const GArray *mix, uint32_t surface, epi_solids *solids, const vec *centers, int center_count,
              size_t *count, epi_error *error);

// A new array of the instances that stand within a sphere. `model` may be NULL, for any. Unless `surface` is EPI_NONE,
// it leaves out those that ride some other body than that node does.
typedef struct edit_plant {
    edit_item item;
    vec foot;
} edit_plant;

GArray *edit_find_plants(const editor *e, const edit_model *model, uint32_t surface, vec center, float radius);

// An instance of the model, for a set whose world transform is `frame`. False if that is flat.
bool edit_make_instance(const edit_model *model, const epi_transform *frame, const epi_placement *placement,
                        epi_instance *instance);

// The note on a set that holds its density when it was last painted.
#define EDIT_PAINTED_DENSITY "editor_density"

#endif
