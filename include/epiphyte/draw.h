// What a renderer of your own needs beside the tables: draws from spans, and sway. It is part of the core, and knows no
// graphics API. The shader code that reads both is installed beside it, as epiphyte.glsl and its translations.
#ifndef EPIPHYTE_DRAW_H
#define EPIPHYTE_DRAW_H

#include "epiphyte.h"

#ifdef __cplusplus
extern "C" {
#endif

// --- From spans to draws ---

// One instanced draw: all that is in view of one kind, level of detail and handedness.
typedef struct epi_batch {
    uint32_t kind; // the index of the kind's id
    uint8_t lod;
    bool mirrored; // it needs the other winding
    bool fades;    // some of it is between two levels of detail
    uint8_t padding;
    epi_range spans;     // among the sorted spans
    epi_range instances; // among what epi_read_instances or epi_read_matrices writes for those
} epi_batch;

// Sorts a cull's spans, where they are, by kind, level of detail and handedness, and lists their batches in that order.
// There are never more batches than spans. `instance_count` receives the sum of their instances, and may be NULL.
// Never allocates.
EPI_API size_t epi_batch_spans(epi_span *spans, size_t count, epi_batch *batches, size_t capacity,
                               size_t *instance_count);

// Which decor an instance is, as one attribute of two unsigned integers. A shader passes it to epi_unpack_instance.
typedef struct epi_draw_instance {
    uint32_t record;
    uint32_t pose_and_fade; // the pose in 24 bits, then a bit for fading in, then the span's fade in 128ths
} epi_draw_instance;

// Writes an instance for each record of the spans, in order. `instances` may be mapped GPU memory. Refuses a pose that
// does not fit in 24 bits.
EPI_API epi_status epi_read_instances(const epi_span *spans, size_t count, epi_draw_instance *instances);

// --- Sway ---

typedef struct epi_wind {
    float direction[3]; // where it blows to, of any length
    float strength;     // 0: still, 0.25: a light breeze, 1: a gale. More is allowed
    float gusts;        // 0: steady, 1: dies away between gusts
    float gust_speed;   // m/s at which gusts travel downwind
    float gust_size;    // metres from one gust to the next
} epi_wind;

// A sphere that bends swaying decor away from its centre. Fade its strength to let decor recover.
typedef struct epi_pusher {
    double position[3];
    float radius;
    float strength; // 1 lays grass flat
} epi_pusher;

// A sudden change in a body's velocity, which its swaying decor lags behind and then shakes off.
typedef struct epi_jolt {
    epi_body body;
    float velocity_change[3];
    float age; // seconds since; it has died away by EPI_JOLT_SECONDS
} epi_jolt;

#define EPI_JOLT_SECONDS 2.5f
#define EPI_MAX_PUSHERS 16
#define EPI_MAX_JOLTS 16

// All that decides how decor sways in a frame.
typedef struct epi_sway_desc {
    uint32_t size;
    float up[3];      // of any length
    double origin[3]; // the frame's
    double seconds;   // the wind's clock
    epi_wind wind;
    // Most important first: those past EPI_MAX_PUSHERS and EPI_MAX_JOLTS are ignored.
    const epi_pusher *pushers;
    const epi_jolt *jolts;
    uint32_t pusher_count, jolt_count;
} epi_sway_desc;

// A light breeze, with Y up.
static inline epi_sway_desc epi_sway_defaults(void)
{
    const epi_wind breeze = {{1, 0, 0.4f}, 0.25f, 0.6f, 6, 30};
    epi_sway_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.up[1] = 1;
    desc.wind = breeze;
    return desc;
}
#define EPI_SWAY_DEFAULTS epi_sway_defaults()
EPI_API void epi_init_sway_desc(epi_sway_desc *desc, size_t size);

#define EPI_SWAY_VECTORS 41

// What the shader code needs for a frame.
typedef struct epi_sway {
    float vectors[EPI_SWAY_VECTORS][4]; // the value of its uniform `epi_sway`
    float bend;                         // for epi_view.bend: the shader moves nothing further
} epi_sway;

// A wind, pusher or jolt whose numbers make no sense is left out. So are the jolts of bodies that `world` no longer
// has, unless it is NULL.
EPI_API epi_status epi_read_sway(const epi_world *world, const epi_sway_desc *desc, epi_sway *sway);

#ifdef __cplusplus
}
#endif

#endif
