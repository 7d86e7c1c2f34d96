// Which places have plants, and what those look like.
#ifndef EPI_CORE_COVER_PLANTS_H
#define EPI_CORE_COVER_PLANTS_H

#include "core/cover/places.h"
#include "core/store/decor.h"

// A tile's plants, in their body's frame, in order of kind and then of band.
typedef struct seedlings {
    uint32_t count;
    bool has_more;                      // as in `places`
    uint16_t ends[EPI_MAX_COVER_KINDS]; // of each of the rule's kinds
    epi_box origins;
    matrix matrices[TILE_PLACES];
    style styles[TILE_PLACES];
    uint8_t ranks[TILE_PLACES], places[TILE_PLACES];
} seedlings;

// By the `ends` of its tile.
static inline uint32_t kind_of_plant(const uint16_t *ends, uint32_t plant)
{
    uint32_t kind = 0;
    while (ends[kind] <= plant)
        kind++;
    return kind;
}

// All that is in a bed's tile now.
void epi_sow_tile(const epi_world *world, uint32_t bed_index, tile wanted, seedlings *sown);

// Which of the rule's kinds a place has, or would have.
const rule_kind *epi_kind_of_place(const rule *of, const places *found, uint32_t place);

// In the surface's frame.
vec epi_anchor_of_place(const rule *of, const places *found, uint32_t place);

// Takes the places that are inside the rule's keep-out shape off the list.
void epi_keep_out(const epi_world *world, const rule *of, places *found);

// The same for those that are in a set, or are not. NULL is the empty set.
void epi_sift_places(places *found, const place_set *set, bool keeps_members);

place_set epi_set_of_places(const places *found);

// The same on every machine, which libm's need not be. `turns` is from -1 to 1.
static inline float sine_of_turns(float turns)
{
    const float within = turns - (float)(int32_t)(turns + copysignf(0.5f, turns));
    const float x = 6.2831853f * copysignf(0.25f - fabsf(0.25f - fabsf(within)), within), square = x * x;
    return x * (1 + square * (-1 / 6.0f + square * (1 / 120.0f + square * (-1 / 5040.0f + square * 2.7183e-6f))));
}

#endif
