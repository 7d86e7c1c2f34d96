// The portable kernels, which are the reference for the others, and the choice among them.
#include "core/space/kernels.h"

#include "core/space/kernels_plain.h"

#ifdef EPI_X86_KERNELS
#include <cpuid.h>
#endif

// --- One lane ---

#define LANES 1
#define TARGET
#define KERNEL static inline

typedef float lanes;
typedef struct quad {
    float at[4];
} quad;

#define splat(value) ((float)(value))
#define lanes_abs fabsf
#define lanes_min min_float
#define lanes_max max_float
#define lanes_sqrt sqrtf
#define negate_where_negative(value, test) ((test) < 0 ? -(value) : (value))

typedef unsigned mask;

#define at_least(a, b) ((mask)((a) >= (b)))
#define both(a, b) ((a) & (b))
#define either(a, b) ((a) | (b))
#define choose(test, a, b) ((test) ? (a) : (b))
#define bits_of(test) (test)

KERNEL quad load_quad(const void *floats)
{
    quad row;
    memcpy(&row, floats, sizeof row);
    return row;
}

KERNEL quad quad_min(quad a, quad b)
{
    return (quad){{min_float(a.at[0], b.at[0]), min_float(a.at[1], b.at[1]), min_float(a.at[2], b.at[2])}};
}

KERNEL quad quad_max(quad a, quad b)
{
    return (quad){{max_float(a.at[0], b.at[0]), max_float(a.at[1], b.at[1]), max_float(a.at[2], b.at[2])}};
}

KERNEL quad position_between(const void *now, const void *before, float back, const double origin[3])
{
    vec position = vec_of(now);
    if (back > 0)
        position = vec_add(position, vec_scale(vec_sub(vec_of(before), position), back));
    quad row = {{0}};
    vec_store_floats(vec_sub(position, vec_of(origin)), row.at);
    return row;
}

KERNEL void to_lanes(const quad rows[LANES], lanes columns[4])
{
    memcpy(columns, rows, sizeof *rows);
}

KERNEL void from_lanes(const lanes columns[4], quad rows[LANES])
{
    *rows = load_quad(columns);
}

KERNEL void store_position(quad position, epi_draw_pose *out)
{
    memcpy(out->position, &position, sizeof out->position);
    out->opacity = 1;
}

#include "core/space/lanes.h"

const kernels epi_portable_kernels = {EPI_SIMD_PORTABLE, make_first_moves, transform,     finish_streaming, draw_poses,
                                      bound_positions,   judge_awake,      judge_resting, judge_decor};

#ifdef EPI_X86_KERNELS
// __builtin_cpu_supports would need a runtime library that clang-cl does not link.
static bool has_avx2_and_fma(void)
{
    const unsigned needed = bit_FMA | bit_AVX | bit_OSXSAVE, sse_and_avx_registers = 6;
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & needed) != needed)
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0)); // which registers the operating system saves
    return (a & sse_and_avx_registers) == sse_and_avx_registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) &&
           b & bit_AVX2;
}
#endif

const kernels *epi_choose_kernels(epi_simd most)
{
#ifdef EPI_X86_KERNELS
    if (most >= EPI_SIMD_AVX2 && has_avx2_and_fma())
        return &epi_avx2_kernels;
    if (most >= EPI_SIMD_SSE2)
        return &epi_sse2_kernels;
#elif defined(__wasm_simd128__)
    if (most >= EPI_SIMD_SSE2)
        return &epi_wasm_kernels;
#endif
    (void)most;
    return &epi_portable_kernels;
}
