// Checked reading of a document's JSON, with messages that name the place.
//
// The first failure is kept, and a read that fails gives its fallback. So a run of reads needs only
// one check, at its end.
#ifndef EPI_GLTF_READER_H
#define EPI_GLTF_READER_H

#include "gltf/document.h"
#include "gltf/json.h"

typedef struct epi_warnings {
    GArray *list;       // of epi_level_warning
    GHashTable *topics; // that have had their one warning
} epi_warnings;

void epi_warnings_init(epi_warnings *warnings);
void epi_warnings_clear(epi_warnings *warnings);

typedef struct epi_outcome {
    epi_error *error;
    bool failed;
} epi_outcome;

typedef struct epi_reader {
    epi_document *document;
    epi_outcome *outcome;
    epi_warnings *warnings; // NULL: none are wanted
    epi_list list;          // the place; EPI_LIST_COUNT is the whole file
    uint32_t index;
    const json_t *item; // what is at the place
} epi_reader;

// Its warnings go to the document.
epi_reader epi_reader_of(epi_document *document, epi_outcome *outcome);
epi_reader epi_reader_at(const epi_reader *reader, epi_list list, uint32_t index);

static inline bool epi_reader_ok(const epi_reader *reader)
{
    return !reader->outcome->failed;
}

void epi_reader_fail(const epi_reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define EPI_REFUSE(...) (epi_reader_fail(__VA_ARGS__), false)

// Only the first warning of a topic is given. `topic` may be NULL.
void epi_reader_warn(const epi_reader *reader, const char *topic, const char *format, ...) G_GNUC_PRINTF(3, 4);

// A value as JSON, cut short for a message.
typedef struct epi_excerpt {
    char text[96];
} epi_excerpt;

epi_excerpt epi_excerpt_of(const json_t *value);

// Each reads a member of `object`, which may be NULL. One that is absent gives NULL or the fallback.
const json_t *epi_field_object(const epi_reader *reader, const json_t *object, const char *key);
const json_t *epi_field_array(const epi_reader *reader, const json_t *object, const char *key);
bool epi_field_boolean(const epi_reader *reader, const json_t *object, const char *key, bool fallback);
float epi_field_number(const epi_reader *reader, const json_t *object, const char *key, double min, double max,
                       float fallback);

// With a fallback of EPI_NONE these two must be there. `choices` ends with NULL.
uint32_t epi_field_whole(const epi_reader *reader, const json_t *object, const char *key, uint32_t fallback);
uint32_t epi_field_choice(const epi_reader *reader, const json_t *object, const char *key, const char *const *choices,
                          uint32_t fallback);

// These leave `values` alone and return false if it is absent.
bool epi_field_doubles(const epi_reader *reader, const json_t *object, const char *key, double *values, size_t count);
bool epi_field_floats(const epi_reader *reader, const json_t *object, const char *key, float *values, size_t count);
bool epi_field_rotation(const epi_reader *reader, const json_t *object, const char *key, float rotation[4]);

// How far from 1 the length of a rotation may be without a warning.
#define EPI_ROTATION_SLACK 1e-3

// Makes a quaternion a unit one, and returns the length that it had; 0 if it is no rotation.
double epi_normalize_rotation(float rotation[4]);

// An index into a list, or EPI_NONE if it is absent.
uint32_t epi_field_index(const epi_reader *reader, const json_t *object, const char *key, epi_list list);
uint32_t epi_field_needed_index(const epi_reader *reader, const json_t *object, const char *key, epi_list list);
bool epi_check_index(const epi_reader *reader, const json_t *value, const char *key, epi_list list);

// "a, b or c". Free with g_free.
char *epi_list_choices(const char *const *choices);

#endif
