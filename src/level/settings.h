// All the epi_ keys of one node or scene, read at once.
#ifndef EPI_LEVEL_SETTINGS_H
#define EPI_LEVEL_SETTINGS_H

#include "gltf/reader.h"
#include "level/keys.h"

// In the order of each key's choices.
enum { EPI_ATTACH_PARENT, EPI_ATTACH_NEAREST };
enum { EPI_FIT_HULL, EPI_FIT_MESH, EPI_FIT_BOX, EPI_FIT_SPHERE, EPI_FIT_CAPSULE, EPI_FIT_HULLS };
enum { EPI_JOIN_FIXED, EPI_JOIN_SPRING };

typedef struct epi_settings {
    epi_key_value of[EPI_KEY_COUNT];
} epi_settings;

void epi_default_settings(epi_settings *settings);

// Overwrites those that the extras of the reader's item give, and returns a bit for each.
uint64_t epi_read_settings(const epi_reader *reader, epi_settings *settings);

static inline float epi_setting(const epi_settings *settings, epi_key key)
{
    return (float)settings->of[key].number;
}

// A count, a boolean or the index of a choice.
static inline uint32_t epi_setting_whole(const epi_settings *settings, epi_key key)
{
    return (uint32_t)settings->of[key].number;
}

#endif
