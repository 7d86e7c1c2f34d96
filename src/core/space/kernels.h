// The loops that run over every body or record in a frame, once for each instruction set. None of
// them decides a link.
#ifndef EPI_CORE_SPACE_KERNELS_H
#define EPI_CORE_SPACE_KERNELS_H

#include "core/space/index.h"

#if defined(HAS_GNU_EXTENSIONS) && defined(__SSE2__)
#define EPI_X86_KERNELS 1
#endif

// A body's first move in a step overwrites a pose that nothing reads, so its old stamp undoes it.
typedef struct move_table {
    epi_pose *sides[2];
    pose_state *states;
    uint32_t *old_stamps; // in the order of the moves
    uint32_t length, step;
} move_table;

// A view, as the kernels read it.
typedef struct lens {
    epi_frame frame;
    float planes[EPI_MAX_PLANES][4];  // with normals of unit length
    float columns[4][EPI_MAX_PLANES]; // the same, filled up with planes that hold everything
    uint32_t plane_count;
    float eye[3];
    float bend;
    float distance_factor; // 1 over the view's distance_scale, or 0
    float detail_factor;   // 1 over its lod_scale, or 0
} lens;

// The most lanes that any kernel has.
#define MOST_LANES 8

// A group is judged by its carrier's distance, unless its decor may be further than this fraction of that from the
// carrier's centre. A carrier so compact that has no trees is not cut by planes either.
#define COMPACT 0.125f

// A length under this fraction of its distance is not worth a closer look.
#define SLIGHT 0.03125f

// Of up to a page of carriers, with a bit for each. Past their count, it holds anything.
typedef struct verdicts {
    uint64_t seen;                               // its sphere is in view and in range
    uint64_t inside;                             // and is inside every plane, or too slight to be cut by one
    uint64_t coarse;                             // and all on it is at its last level
    uint64_t whole;                              // none of it is thinned
    float distance[PAGE_ROWS];                   // from the eye to its centre
    float nearest[PAGE_ROWS];                    // to its sphere, times the distance factor
    uint32_t first[PAGE_ROWS], count[PAGE_ROWS]; // its summaries
} verdicts;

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
    void (*draw_poses)(const pose_table *poses, const epi_frame *frame, epi_range range, epi_draw_pose *out);

    // The box around positions, less the frame's origin. The count is a multiple of MOST_LANES.
    void (*bound_positions)(const epi_pose *poses, uint32_t count, const epi_frame *frame, epi_box *box);

    // The carriers are of one page, in order. The list goes on with real carriers up to a multiple of MOST_LANES.
    void (*judge_awake)(const lens *view, const epi_world *world, const uint32_t *carriers, uint32_t count,
                        verdicts *out);
    void (*judge_resting)(const lens *view, const resting *const *entries, uint32_t count, verdicts *out);
} kernels;

static inline bool is_unmoved(const move_table *to, uint32_t stamp)
{
    return stamp < to->step << STAMP_STEP_SHIFT;
}

static inline uint32_t stamp_after(const move_table *to, uint32_t stamp)
{
    return to->step << STAMP_STEP_SHIFT | STAMP_CHANGED | (~stamp & STAMP_SIDE);
}

// Physics engines report bodies in no order, so the memory for later moves is asked for in two stages: first a body's
// state, and once that has come, the pose that it says will be overwritten.
static inline void prefetch_moves(const move_table *to, const epi_move *moves, size_t left)
{
    if (left <= 3 * LOOK_AHEAD)
        return;
    prefetch(&to->states[min_count(moves[3 * LOOK_AHEAD].body.index, to->length)]);
    uint32_t index = moves[LOOK_AHEAD].body.index;
    if (index < to->length) {
        const epi_pose *pose = &to->sides[!side_now(to->states[index])][index];
        prefetch(pose);
        prefetch(&pose->rotation[3]);
    }
}

// False, with nothing done, unless it is a living body's first move in this step. The pose must be sound.
static inline bool make_first_move(const move_table *to, const epi_move *moves, size_t at, size_t count)
{
    epi_body body = moves[at].body;
    if (body.index >= to->length)
        return false;
    prefetch_moves(to, &moves[at], count - at);
    pose_state state = to->states[body.index];
    if (!is_alive(state.generation, body.generation) || !is_unmoved(to, state.stamp))
        return false;
    to->old_stamps[at] = state.stamp;
    to->states[body.index].stamp = stamp_after(to, state.stamp);
    to->sides[!side_now(state)][body.index] = moves[at].pose;
    return true;
}

extern const kernels epi_portable_kernels, epi_sse2_kernels, epi_avx2_kernels, epi_wasm_kernels;

const kernels *epi_choose_kernels(epi_simd most);

#endif
