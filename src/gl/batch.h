// What one pass draws: its spans, sorted into one batch for each kind, level of detail and handedness.
//
// The GPU gets 32-bit entries. An entry holds a record's index less its instance's number, in 25 bits, so
// that one serves a whole span; then whether the span is fading in; then its fade, in 6 bits.
//
// A batch has an entry for each span, and for each 32 instances a group: the index of the last entry that
// starts before them, and a mask of those at which one starts. The shader counts bits to find its entry.
// Where spans are so short that this would be larger, the batch is listed instead, with an entry for each
// instance. So no instance costs more than 4 bytes.
#ifndef EPI_GL_BATCH_H
#define EPI_GL_BATCH_H

#include "gl/table.h"

enum { ENTRY_RECORDS = 1 << 25, GROUP_INSTANCES = 32 };

typedef struct gl_batch {
    uint32_t kind;
    uint8_t lod;
    bool mirrored, listed;
    bool fades; // some of it is between two levels
    uint32_t instances;
    uint32_t repeats; // instances that another batch has too, while they fade from its level to this one
    uint32_t first_entry, first_group;
} gl_batch;

typedef struct gl_spans {
    epi_span *items;
    size_t count, capacity;
} gl_spans;

typedef struct gl_batches {
    GArray *list;   // of gl_batch, finest levels first
    gl_table table; // groups, then entries
    gl_spans spans; // that the list was made from
    uint32_t kinds; // the limit that it was made with
} gl_batches;

// Working memory, which all passes share. Start from a zeroed one.
typedef struct gl_sorter {
    gl_spans spans;
    struct gl_bucket *buckets; // all zero between calls
    size_t bucket_capacity;
    size_t max_texels;
} gl_sorter;

void epi_gl_init_batches(gl_batches *batches);
void epi_gl_free_batches(gl_batches *batches);
void epi_gl_free_sorter(gl_sorter *sorter);

// Culls, leaving out kinds from the index `kinds` up. Uploads nothing if the spans are as they were.
bool epi_gl_cull_batches(gl_batches *batches, gl_sorter *sorter, const epi_world *world, const epi_view *view,
                         uint32_t kinds, uint64_t *uploaded, epi_error *error);

#endif
