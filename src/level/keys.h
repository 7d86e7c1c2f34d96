// The epi_ keys of a node's or a scene's extras: what each means, and reading and writing them.
#ifndef EPI_LEVEL_KEYS_H
#define EPI_LEVEL_KEYS_H

#include "level/level.h"

typedef enum epi_key {
    EPI_KEY_ATTACH,
    EPI_KEY_ANCHOR,
    EPI_KEY_REACH,
    EPI_KEY_ORPHAN,
    EPI_KEY_SWAY,
    EPI_KEY_VIEW_DISTANCE,
    EPI_KEY_LOD,
    EPI_KEY_VERTEX_COLORS,
    EPI_KEY_SURFACE,
    EPI_KEY_DIVIDE,
    EPI_KEY_TINT,
    EPI_KEY_PHASE,
    EPI_KEY_RANK,
    EPI_KEY_COVER,
    EPI_KEY_SEED,
    EPI_KEY_SLOPE,
    EPI_KEY_HEIGHT,
    EPI_KEY_SCALE,
    EPI_KEY_ALIGN,
    EPI_KEY_MASK,
    EPI_KEY_CLUMPING,
    EPI_KEY_CLUMP_SIZE,
    EPI_KEY_COVER_STATE,
    EPI_KEY_SOIL,
    EPI_KEY_KEEP_OUT,
    EPI_KEY_WIDTH,
    EPI_KEY_BREAK,
    EPI_KEY_STRENGTH,
    EPI_KEY_IMPACT_SPEED,
    EPI_KEY_DENSITY,
    EPI_KEY_CELLS,
    EPI_KEY_INTERIOR,
    EPI_KEY_ASLEEP,
    EPI_KEY_PIECE,
    EPI_KEY_PREFAB,
    EPI_KEY_COPY,
    EPI_KEY_IGNORE,
    EPI_KEY_SHEAR,
    EPI_KEY_BODY,
    EPI_KEY_COLLIDER,
    EPI_KEY_MASS,
    EPI_KEY_JOINT,
    EPI_KEY_STIFFNESS,
    EPI_KEY_DAMPING,
    EPI_KEY_WIND_DIRECTION,
    EPI_KEY_WIND_STRENGTH,
    EPI_KEY_WIND_GUSTS,
    EPI_KEY_WIND_GUST_SPEED,
    EPI_KEY_WIND_GUST_SIZE,
    EPI_KEY_SUN_HEIGHT,
    EPI_KEY_SUN_BEARING,
    EPI_KEY_SUN_STRENGTH,
    EPI_KEY_HAZE,
    EPI_KEY_COUNT
} epi_key;

typedef enum epi_key_type {
    EPI_KEY_TYPE_BOOLEAN,
    EPI_KEY_TYPE_NUMBER,
    EPI_KEY_TYPE_COUNT,
    EPI_KEY_TYPE_CHOICE,
    EPI_KEY_TYPE_VECTOR,
    EPI_KEY_TYPE_RANGE, // the first two of a vector
    EPI_KEY_TYPE_NAME
} epi_key_type;

// What a node is, as far as keys care.
typedef enum epi_subject {
    EPI_ON_DECOR = 1 << 0,
    EPI_ON_MARKER = 1 << 1,
    EPI_ON_SURFACE = 1 << 2,
    EPI_ON_BODY = 1 << 3,
    EPI_ON_KINEMATIC = 1 << 4,
    EPI_ON_COLLIDER = 1 << 5,
    EPI_ON_JOINT = 1 << 6,
    EPI_ON_BODY_CHILD = 1 << 7,
    EPI_ON_MESH = 1 << 8,
    EPI_ON_EMPTY = 1 << 9,
    EPI_ON_NODE = 1 << 10,
    EPI_ON_SCENE = 1 << 11,
    EPI_ON_COVER = 1 << 12,
    EPI_ON_KEEP_OUT = 1 << 13,
    EPI_ON_COPY = 1 << 14
} epi_subject;

typedef struct epi_key_info {
    const char *name;  // "epi_reach"
    const char *label; // "Reach"
    const char *help;  // one sentence
    const char *unit;  // or empty
    epi_key_type type;
    unsigned subjects;          // it applies to a node that is any of these
    const char *const *choices; // ends with NULL. Orphan, break and body choices are in their enums' order
    double min, max;            // of a number, a count or a vector's components
    double fallback;            // the default, if it is a plain value
    const char *otherwise;      // or else NULL; the default in words: "unlimited"
} epi_key_info;

const epi_key_info *epi_key_about(epi_key key);

// Whether a member of a node's extras belongs to another program, however it is spelt.
bool epi_is_foreign_key(const char *name);

// How many numbers of a value's vector it uses.
static inline int epi_key_components(const epi_key_info *info)
{
    return info->type == EPI_KEY_TYPE_VECTOR ? 3 : info->type == EPI_KEY_TYPE_RANGE ? 2 : 0;
}

typedef struct epi_key_value {
    bool given;
    double number; // 0 or 1 for a boolean, the index of a choice; the fallback if it is not given
    float vector[3];
    const char *name; // which lasts until the document is next edited
} epi_key_value;

// From the node's extras, or else its mesh's. A node of EPI_NONE is the scene, here and below.
bool epi_document_key(const epi_document *document, uint32_t node, epi_key key, epi_key_value *value, epi_error *error);

// A new reference to a value as it is written.
json_t *epi_key_json(epi_key key, const epi_key_value *value);

// A value that is NULL or not given takes the key away.
void epi_document_set_key(epi_document *document, uint32_t node, epi_key key, const epi_key_value *value);
void epi_document_set_number(epi_document *document, uint32_t node, epi_key key, double number);
void epi_document_set_choice(epi_document *document, uint32_t node, epi_key key, const char *choice);
void epi_document_set_vector(epi_document *document, uint32_t node, epi_key key, const float vector[3]);
// White takes the key away.
void epi_document_set_tint(epi_document *document, uint32_t node, const uint8_t tint[3]);

// Writes on each plain child the keys that it has from its parent, so that it can be edited or moved by itself.
void epi_level_spell_out(const epi_level *level);

// Its parent, passing over any that only holds shear.
uint32_t epi_level_link_parent(const epi_level *level, uint32_t node);

// The epi_subject bits of a node, or of the scene.
unsigned epi_level_subjects(const epi_level *level, uint32_t node);

#endif
