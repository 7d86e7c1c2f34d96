// The loops that run over every body or record in a frame, once for each instruction set. None of
// them decides a link.
#ifndef EPI_CORE_KERNELS_H
#define EPI_CORE_KERNELS_H

#include "bits.h"

#include <epiphyte/epiphyte.h>

#if defined(__GNUC__) && defined(__SSE2__)
#define EPI_X86_KERNELS 1
#endif

// A carrier has two poses, and a move overwrites the older one, so no pose is ever copied.
enum { STAMP_SIDE = 1, STAMP_CHANGED = 2, STAMP_STEP_SHIFT = 2 };

typedef struct pose_state {
    uint32_t generation; // odd only for a living body
    uint32_t stamp;      // the step of its last move, whether the host lacks it, and which pose is current
} pose_state;

typedef struct pose_table {
    const epi_pose *sides[2];
    const pose_state *states;
    uint32_t step;
} pose_table;

// A body's first move in a step overwrites a pose that nothing reads, so its old stamp undoes it.
typedef struct move_table {
    epi_pose *sides[2];
    pose_state *states;
    uint32_t *old_stamps;
    uint32_t length, step;
} move_table;

enum {
    GROUP_MIRRORED = EPI_SPAN_MIRRORED,
    GROUP_HIDDEN = 2,
    GROUP_MARKER = 4,
    GROUP_FREE = 8,
    GROUP_DETAILED = 16, // its kind has levels of detail or a view distance
    GROUP_BRANCHED = 32  // it has more than one run
};

// All that culling reads of a group that is wholly in or out of view. With no flag but
// GROUP_MIRRORED, it begins with the very span that draws it.
typedef struct group_summary {
    uint32_t first, carrier, kind;
    uint8_t count, zero[2], flags;
    float radius; // around the carrier's origin
    float sway;
} group_summary;

// Bounds are widened by this share of the numbers involved, for the rounding of floats here and in
// the host's shaders.
#define ROUNDING 2e-6f

#define SPHERE_BLOCK 64

// A centre and a radius each. Those past the count hold numbers too, so that a kernel may run over them.
typedef struct sphere_block {
    _Alignas(32) float spheres[SPHERE_BLOCK][4];
} sphere_block;

// A bit for each sphere.
typedef struct sphere_verdicts {
    uint64_t touching, inside;
} sphere_verdicts;

// What is known of some groups without placing each.
typedef struct block_bounds {
    double min[3], max[3]; // of their carriers' positions, in world space
    float radius, sway;    // the largest of each
    uint8_t flags;         // the highest
} block_bounds;

typedef struct kernels {
    epi_simd simd;

    // Makes moves and returns their number. It stops at or shortly before the first that fails is_pose or
    // make_first_move, or the end.
    size_t (*make_first_moves)(move_table to, const epi_move *moves, size_t count);

    // Multiplies 3x4 matrices by `pose`. With `stream`, `out` is aligned to 16 bytes and the writes
    // may go around the cache, until `finish_streaming`.
    void (*transform)(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream);
    void (*finish_streaming)(void);

    // Writes poses as they are in a frame, normalised and fully opaque.
    void (*draw_poses)(pose_table poses, const epi_frame *frame, epi_range range, epi_draw_pose *out);

    // Bounds SPHERE_BLOCK groups now, or with `since_last_step` all the way from their previous poses.
    block_bounds (*bound_block)(pose_table poses, const group_summary *groups, bool since_last_step);

    // Writes the groups' spheres as they are in a view, with their sway.
    void (*place_spheres)(pose_table poses, const epi_view *view, const group_summary *groups, uint32_t count,
                          sphere_block *block);

    sphere_verdicts (*test_spheres)(const sphere_block *block, const float (*planes)[4], uint32_t plane_count);
} kernels;

static inline uint32_t step_of(pose_state state)
{
    return state.stamp >> STAMP_STEP_SHIFT;
}

static inline const epi_pose *pose_now(const pose_table *poses, size_t index)
{
    return &poses->sides[poses->states[index].stamp & STAMP_SIDE][index];
}

static inline const epi_pose *pose_before(const pose_table *poses, size_t index)
{
    pose_state state = poses->states[index];
    return &poses->sides[(state.stamp & STAMP_SIDE) ^ (step_of(state) == poses->step)][index];
}

// The processor's own prefetching stops at each page. The address need not exist.
static inline void prefetch_ahead(const void *address)
{
    prefetch((const void *)((uintptr_t)address + 2048)); // NOLINT(performance-no-int-to-ptr): see above
}

static inline bool is_unmoved(const move_table *to, uint32_t stamp)
{
    return stamp < to->step << STAMP_STEP_SHIFT;
}

static inline uint32_t stamp_after(const move_table *to, uint32_t stamp)
{
    return to->step << STAMP_STEP_SHIFT | STAMP_CHANGED | (~stamp & STAMP_SIDE);
}

// False, with nothing done, unless it is a living body's first move in this step. The pose must be sound.
static inline bool make_first_move(const move_table *to, const epi_move *move)
{
    epi_body body = move->body;
    if (body.index >= to->length)
        return false;
    pose_state state = to->states[body.index];
    if (!is_alive(state.generation, body.generation) || !is_unmoved(to, state.stamp))
        return false;
    to->old_stamps[body.index] = state.stamp;
    to->states[body.index].stamp = stamp_after(to, state.stamp);
    epi_pose *pose = &to->sides[~state.stamp & STAMP_SIDE][body.index];
    prefetch_ahead(pose);
    *pose = move->pose;
    return true;
}

extern const kernels epi_portable_kernels, epi_sse2_kernels, epi_avx2_kernels;

const kernels *epi_choose_kernels(epi_simd most);

#endif
