// What a world keeps of its cover: rules, beds and marks. These are its state, and snapshots hold them. What is grown
// from them is a cache; see patch.h.
//
// The space of a rule's surface is cut into cubic cells. A tile is a grid of 16 x 16 jittered lines through a cell,
// along one axis, and the places where those meet the surface that faces most nearly along it. So places depend on the
// surface alone, and not on its triangles.
#ifndef EPI_CORE_COVER_COVER_H
#define EPI_CORE_COVER_COVER_H

#include "core/shape/shape.h"
#include "core/store/extent.h"

#include <epiphyte/cover.h>

#define TILE_SIDE 16u
#define TILE_PLACES (TILE_SIDE * TILE_SIDE)

// A surface can be this many times as large as it looks along the nearest axis, so a rule has so many lines to a plant.
#define STEEPEST 1.7320508f

// The most tiles that one call goes through, each of which holds 148 plants on level ground.
#define MOST_TILES (EPI_MAX_PLANTS / 148)

#define CELL_BITS_OF_KEY 19
#define LAST_TILE_CELL ((1u << CELL_BITS_OF_KEY) - 1)

// The cell that holds the surface's origin, and how far into it that is. No round number lies on a cell's side.
#define ORIGIN_CELL ((1 << (CELL_BITS_OF_KEY - 1)) + 0.381966)

#define FACINGS 6u
#define FACING_UP 2u
#define MOST_SHEETS 16u

typedef struct tile {
    uint32_t cell[3];
    uint8_t facing; // twice its axis, and 1 more if it faces the low end
    uint8_t sheet;  // how many other surfaces each of its lines has met in the cell before
} tile;

static inline uint64_t key_of_tile(tile of)
{
    uint64_t key = of.sheet * 8u + of.facing;
    for (int axis = 0; axis < 3; axis++)
        key = key << CELL_BITS_OF_KEY | of.cell[axis];
    return key;
}

static inline tile tile_of_key(uint64_t key)
{
    tile of;
    for (int axis = 3; axis-- > 0; key >>= CELL_BITS_OF_KEY)
        of.cell[axis] = (uint32_t)key & LAST_TILE_CELL;
    of.facing = (uint8_t)(key % 8);
    of.sheet = (uint8_t)(key / 8);
    return of;
}

static inline bool is_tile_key(uint64_t key)
{
    return tile_of_key(key).facing < FACINGS && tile_of_key(key).sheet < MOST_SHEETS;
}

// A bit for each place of a tile.
typedef struct place_set {
    uint64_t words[TILE_PLACES / 64];
} place_set;

static inline bool has_places(const place_set *set)
{
    return (set->words[0] | set->words[1] | set->words[2] | set->words[3]) != 0;
}

typedef struct rule_kind {
    uint32_t kind;
    uint32_t share_end; // of 65,536, with those of the kinds before it
    float anchor[3], reach;
} rule_kind;

// It never changes, and lives as long as any of its beds.
typedef struct rule {
    uint32_t first_bed;         // the living ones are a list
    uint32_t surface, keep_out; // shapes, which it is a user of. The first is NONE in a free row, and the second may be
    uint32_t previous_on_surface, next_on_surface;
    uint32_t first_mark; // of what is cleared
    epi_cover_desc desc; // with `up` of unit length
    rule_kind kinds[EPI_MAX_COVER_KINDS];
    double cell_size;
    float upness[2];       // the cosines of its slopes, the lower first
    float stretch, offset; // the most that a plant's matrix lengthens anything, and moves its origin off its place
    bool has_stance, has_convex_parts;
    float break_reach; // the most that a plant's reach and its anchor's offset can add to a gap
    uint8_t facings;   // a bit for each that its slopes allow
} rule;

// A rule on one body: an epi_cover. When the body breaks, its pieces get heirs of the bed, and it stays as their
// ancestor. A plant's bed is then worked out whenever it is grown, by the break rule.
typedef struct bed {
    uint32_t rule;
    uint32_t generation; // odd while it is on a body
    uint32_t body, next_on_body, previous_of_rule, next_of_rule;
    uint32_t parent, first_heir, next_heir;
    uint32_t needed_heirs; // that are living, or have heirs that are
    uint32_t piece_shape;  // that its body had as a piece, or NONE
    uint32_t broken_shape; // and when it broke
    uint32_t first_mark;   // of the places that it has lost; or with `is_sparse`, of all that it has
    bool is_sparse;
    bool is_placed;            // the surface's frame is not its body's
    uint64_t serial;           // which no other bed has had, even in a past that was rolled back
    epi_pose pose;             // of the surface, in its body's frame
    affine frame;              // the same
    float piece_point[3];      // any point of its piece's shape, in the surface's frame
    epi_box piece_box, region; // in the surface's frame: around its piece's shape, and around all of its places
} bed;

static inline rule *edit_rule(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_RULES, index);
    return &world->rules.edit[index];
}

static inline bed *edit_bed(epi_world *world, uint32_t index)
{
    stamp_row(world, TABLE_BEDS, index);
    return &world->beds.edit[index];
}

static inline bool is_living_bed(const epi_world *world, uint32_t index)
{
    return index < table_length(world, TABLE_BEDS) && world->beds.at[index].generation % 2 == 1;
}

static inline bool has_cover(const epi_world *world, epi_cover id)
{
    return is_living_bed(world, id.index) && world->beds.at[id.index].generation == id.generation;
}

static inline epi_cover cover_id(const epi_world *world, uint32_t index)
{
    return (epi_cover){index, world->beds.at[index].generation};
}

static inline const rule *rule_of(const epi_world *world, uint32_t bed_index)
{
    return &world->rules.at[world->beds.at[bed_index].rule];
}

static inline const geometry *surface_of(const epi_world *world, const rule *of)
{
    return world->shapes.at[of->surface].geometry;
}

// From the surface's frame to the world's.
static inline affine surface_frame(const epi_world *world, uint32_t bed_index)
{
    const bed *one = &world->beds.at[bed_index];
    affine body = carrier_transform(world, one->body);
    return affine_multiply(&body, &one->frame);
}

#endif
