// The loops that run over every body or record in a frame, once for each instruction set. None of
// them decides a link.
#ifndef EPI_CORE_KERNELS_H
#define EPI_CORE_KERNELS_H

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

#define SPHERE_BLOCK 64

// Entries past the count hold numbers too, so that a kernel may run over them.
typedef struct sphere_block {
    float x[SPHERE_BLOCK], y[SPHERE_BLOCK], z[SPHERE_BLOCK], radius[SPHERE_BLOCK];
} sphere_block;

// A bit for each sphere.
typedef struct sphere_verdicts {
    uint64_t touching, inside;
} sphere_verdicts;

typedef struct kernels {
    epi_simd simd;

    // True if every id is alive and every pose passes is_pose.
    bool (*check_moves)(const epi_move *moves, size_t count, const pose_state *states, uint32_t state_count);

    // Multiplies 3x4 matrices by `pose`. With `stream`, `out` is aligned to 16 bytes and the writes
    // may go around the cache, until `finish_streaming`.
    void (*transform)(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream);
    void (*finish_streaming)(void);

    // Writes the current poses of carriers from `first` on, normalised and fully opaque.
    void (*draw_poses)(const epi_pose *const sides[2], const pose_state *states, epi_range range,
                       const double origin[3], epi_draw_pose *out);

    sphere_verdicts (*test_spheres)(const sphere_block *spheres, const float (*planes)[4], uint32_t plane_count);
} kernels;

extern const kernels epi_portable_kernels, epi_sse2_kernels, epi_avx2_kernels;

const kernels *epi_choose_kernels(epi_simd most);

#endif
