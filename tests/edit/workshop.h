// Models and levels for the editor's tests.
#ifndef EPI_TESTS_WORKSHOP_H
#define EPI_TESTS_WORKSHOP_H

#include "edit/drag.h"
#include "edit/ground/terrain.h"
#include "edit/paint/stroke.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/saving.h"
#include "edit/selection.h"
#include "support/files.h"
#include "support/test.h"

extern epi_error why;

// A command must succeed, or be refused with this in its reason and leave the history as it was.
#define must(command)                    \
    do {                                 \
        if (!(command)) {                \
            fail_msg("%s", why.message); \
            abort();                     \
        }                                \
    } while (0)
#define refused(e, command, reason)                    \
    do {                                               \
        guint steps_before = (e)->done;                \
        assert_false(command);                         \
        assert_int_equal((e)->done, steps_before);     \
        if (!strstr(why.message, reason))              \
            fail_msg("refused with: %s", why.message); \
    } while (0)

// A file like those of asset packs: one mesh, turned and scaled by 100 inside a wrapper. Its trunk is 0.4 m thick and
// 4 m tall, and four leaves reach 2 m along +X, +Z, -X and -Z from its top. The materials are Wood and Leaf.
const char *palm_path(void);

// A cube of 20 cm that stands on its origin.
const char *berry_path(void);

// A file of one box that stands on its origin.
const char *box_path(const char *name, float width, float height, float depth);

const edit_model *import(editor *e, const char *path);
editor *open_level(const char *path);

// "Ground", and "Palm" at the origin, split into the static "Wood", which can be cut, and "Leaf" to "Leaf.3" on
// springs.
editor *rigged_palm(void);

uint32_t node_named(const editor *e, const char *name);
void select_named(editor *e, const char *name);

// Places the model, and returns its node.
uint32_t place(editor *e, const edit_model *model, double x, double y, double z);

edit_ray ray_down(double x, double z);

// One stroke along straight rays, which returns how many instances it changed.
size_t sweep(editor *e, const edit_brush *brush, const edit_model *model, bool erasing, edit_ray from, edit_ray to);
size_t sweep_mix(editor *e, GArray *mix, bool erasing, edit_ray from, edit_ray to);

// A new array of one edit_species.
GArray *mix_of(const edit_model *model, const edit_brush *brush);

// A new array of vec: where each instance of a node is in the world.
GArray *places_of(const editor *e, const char *name);

// The name of the body that carries an item, or "" for none.
const char *carrier_of(const editor *e, edit_item item);

GBytes *encoded(const editor *e);
void assert_same_place(epi_transform actual, epi_transform expected);

#endif
