// The loops that run over every body or record in a frame, once for each instruction set. None of
// them decides a link.
#ifndef EPI_CORE_SPACE_KERNELS_H
#define EPI_CORE_SPACE_KERNELS_H

#include "core/space/index.h"
#include "core/space/moves.h"

#include <float.h>

#if defined(HAS_GNU_EXTENSIONS) && defined(__SSE2__)
#define EPI_X86_KERNELS 1
#endif

// The most lanes that any kernel has.
#define MOST_LANES 8

// A view, as the kernels read it.
typedef struct lens {
    epi_frame frame;
    float planes[EPI_MAX_PLANES][4];                  // with normals of unit length
    float wide_planes[EPI_MAX_PLANES][4][MOST_LANES]; // the same, with each number in every lane
    float columns[4][EPI_MAX_PLANES];                 // the same, filled up with planes that hold everything
    uint32_t plane_count;
    float eye[3];
    float bend;
    float distance_factor; // 1 over the view's distance_scale, or 0
    float detail_factor;   // 1 over its lod_scale, or 0
    float compact;         // COMPACT, or in a strict view 0
    bool is_strict;
} lens;

// A group is judged by its carrier's distance, unless its decor may be further than this fraction of that from the
// carrier's centre, or the view is strict. A carrier so compact that has no trees is not cut by planes either.
#define COMPACT 0.125f

// A run is judged as one, unless its decor is spread over more than this fraction of the distance that matters. Then,
// or in a strict view, each decor is judged by itself.
#define LOOSE 0.25f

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

// Of up to a span's worth of a run's decor, likewise.
typedef struct decor_verdicts {
    uint64_t seen;    // its sphere is in view
    uint64_t thinned; // it is far enough away for its rank to matter
    float distance[EPI_MAX_SPAN];
    // Only where levels are chosen decor by decor:
    uint64_t differs;                // from the one before, in detail
    float details[1 + EPI_MAX_SPAN]; // 256 times the level, plus the fade. They start at 1
} decor_verdicts;

struct group_view;
struct run_view;

typedef struct kernels {
    epi_simd simd;

    // Makes moves and returns their number. It stops at or shortly before the first that fails is_pose or
    // make_first_move, or the end.
    size_t (*make_first_moves)(move_table to, const epi_move *moves, size_t count);

    // Multiplies 3x4 matrices by `pose`. With `stream`, `out` is aligned to 16 bytes and the writes
    // may go around the cache, until `finish_streaming`. With `reads_ahead`, what follows `matrices` is wanted next.
    void (*transform)(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream,
                      bool reads_ahead);
    void (*finish_streaming)(void);

    // Writes poses as they are in a frame, normalised and fully opaque.
    void (*draw_poses)(const pose_table *poses, const epi_frame *frame, epi_range range, epi_draw_pose *out);

    // The box around positions, less the frame's origin. The count is a multiple of MOST_LANES.
    void (*bound_positions)(const epi_pose *poses, uint32_t count, const epi_frame *frame, epi_box *box);

    // Of the carriers of a page that have a bit, in order. Returns how many they are.
    uint32_t (*judge_awake)(const lens *view, const epi_world *world, uint32_t page, uint64_t bits, verdicts *out);
    void (*judge_resting)(const lens *view, const resting *const *entries, uint32_t count, verdicts *out);

    // Against the planes that have a bit. The run has from 1 to EPI_MAX_SPAN decor.
    void (*judge_decor)(const struct group_view *seen, const struct run_view *run, uint32_t planes, bool chooses_detail,
                        decor_verdicts *out);
} kernels;

extern const kernels epi_portable_kernels, epi_sse2_kernels, epi_avx2_kernels, epi_wasm_kernels;

const kernels *epi_choose_kernels(epi_simd most);

#endif
