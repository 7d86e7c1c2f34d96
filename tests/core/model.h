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
    float pivot[3];
} model_body;

typedef struct model_decor {
    bool alive, hidden, falling;
    epi_decor id;
    int kind, body, parent;
    float age; // of its fall
    float phase, rank, value;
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

// Likewise for a chip, which leaves the body this shape.
void model_chip(model *m, const epi_world *world, int body, const compound *remains, const epi_chip *chip,
                const int *pieces);

// Compares all decor, and then takes the world's placements, so that rounding does not add up.
void model_compare(model *m, const epi_world *world);

#endif
