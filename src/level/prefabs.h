// A level's prefabs, each a small level of its own, and the copies of them that it places.
#ifndef EPI_LEVEL_PREFABS_H
#define EPI_LEVEL_PREFABS_H

#include "level/level_data.h"
#include "mesh/bvh.h"

typedef struct epi_prefab {
    uint32_t node;
    epi_level *level;
    uint32_t body_count; // without the pieces that wait for a break
    bool is_rooted;      // a static body holds all that could move
    epi_bounds bounds;   // as in epi_level_copy, in its own frame
} epi_prefab;

// What makes one copy look unlike another. The phase and rank are added to those of its parts, in 256ths.
typedef struct epi_copy_look {
    uint8_t phase, rank, tint[3];
    bool hidden;
} epi_copy_look;

// The phase, rank, tint and hiding that a rider's instance has by itself, and then as a part of a copy.
void epi_describe_look(const epi_rider_data *data, const epi_instance *instance, epi_decor_desc *desc);
void epi_vary_look(const epi_copy_look *look, epi_decor_desc *desc);

// One channel of a tint, through another.
static inline uint8_t epi_multiply_tints(uint8_t a, uint8_t b)
{
    return (uint8_t)((a * b + 127) / 255);
}

// A node with epi_copy.
typedef struct epi_copy_group {
    uint32_t node, prefab;
    uint32_t first, count;       // among the level's copies
    epi_instance_set *instances; // NULL on a plain node
    epi_transform world;
    float phase, rank;
    uint8_t tint[3];
    bool hidden, is_rooted;
} epi_copy_group;

static inline const epi_prefab *epi_prefab_at(const epi_level *level, uint32_t index)
{
    return index < level->prefabs->len ? &g_array_index(level->prefabs, epi_prefab, index) : NULL;
}

static inline const epi_copy_group *epi_copy_group_at(const epi_level *level, uint32_t index)
{
    return index < level->copy_groups->len ? &g_array_index(level->copy_groups, epi_copy_group, index) : NULL;
}

// These take the index of a copy that exists.
const epi_copy_group *epi_group_of_copy(const epi_level *level, uint32_t copy);
const epi_prefab *epi_prefab_of_copy(const epi_level *level, uint32_t copy);
epi_transform epi_copy_transform(const epi_level *level, uint32_t copy);
epi_bounds epi_copy_bounds(const epi_level *level, uint32_t copy);
epi_copy_look epi_copy_look_of(const epi_level *level, uint32_t copy);

// All that the copy would be if its prefab's nodes stood in its place. It must not outlive `level`.
epi_level *epi_make_copy_level(const epi_level *level, uint32_t copy, epi_error *error);

// Around the colliders of a body in this frame.
epi_bounds epi_body_bounds(const epi_level *level, uint32_t body, const affine *frame);

// What names are compared by, without letter case or surrounding spaces. Free it with g_free.
char *epi_fold_prefab_name(const char *name);

// Brings the counts up to date with the instances.
void epi_number_copies(epi_level *level);
void epi_release_prefabs(epi_level *level);

#endif
