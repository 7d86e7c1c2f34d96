// The classic design, as a model of the core: each decor has a world placement, a body that moves
// moves each of its decor, and every question is answered by looking at everything.
#ifndef EPI_TESTS_CORE_MODEL_H
#define EPI_TESTS_CORE_MODEL_H

#include "fixture.h"

#define MODEL_KINDS 5
#define MODEL_SHAPES 12
#define MODEL_BODIES 8
#define MODEL_DECOR 320

// Bodies and decor are named by their place in the model's arrays, and this is neither.
#define NOTHING (-1)

typedef struct model_body {
    bool alive;
    epi_body id; // kept after its death, as a stale id
    const compound *shape;
    epi_pose pose;
} model_body;

typedef struct model_decor {
    bool alive, hidden, falling;
    epi_decor id;
    int kind, body, parent;
    float age; // of its fall
    float phase;
    uint8_t tint[3];
    uint64_t user;
    placement place;
} model_decor;

// Plain data, so that a copy is its snapshot.
typedef struct model {
    epi_kind kinds[MODEL_KINDS];
    epi_kind_desc kind_descs[MODEL_KINDS];
    model_body bodies[MODEL_BODIES];
    model_decor decor[MODEL_DECOR];
} model;

bool model_rides(const model *m, int decor, int root);
point model_anchor(const model *m, int decor);
double model_gap(const model *m, int body, point from);

// Gives every rider its root's body and fall, and removes those whose root is gone.
void model_follow_roots(model *m);

void model_move_body(model *m, int body, epi_pose pose);
void model_move_decor(model *m, int decor, placement place);

// Checks that `chosen` is the nearest of the bodies, but for rounding, and returns its place.
int model_check_nearest(const model *m, int decor, const int *bodies, size_t count, epi_body chosen);

// Applies the break rule, and checks the world's events against it.
void model_break(model *m, const epi_world *world, int body, const int *pieces, size_t count);

// Compares all decor, and then takes the world's placements, so that rounding does not add up.
void model_compare(model *m, const epi_world *world);

// A renderer's copies of the tables, kept up by changed ranges alone.
typedef struct mirror {
    epi_record records[8192];
    epi_draw_pose poses[1024];
} mirror;

// Checks that drawing from the mirror shows each visible decor once, in its place.
void model_compare_drawing(const model *m, epi_world *world, mirror *copies);

#endif
