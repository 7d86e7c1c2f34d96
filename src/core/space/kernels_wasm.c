// The kernels for WebAssembly's vectors, which are as wide as SSE2's and go by its name.
#include "core/space/kernels.h"

#ifdef __wasm_simd128__

#include "core/space/kernels_plain.h"

#include <wasm_simd128.h>

#define LANES 4
#define TARGET
#define KERNEL __attribute__((always_inline)) static inline

typedef float lanes __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(16)));
typedef lanes quad;
typedef v128_t mask;

#define splat(value) ((lanes)wasm_f32x4_splat(value))
#define lanes_abs(value) ((lanes)wasm_f32x4_abs((v128_t)(value)))
#define lanes_min(a, b) ((lanes)wasm_f32x4_pmin((v128_t)(b), (v128_t)(a)))
#define lanes_max(a, b) ((lanes)wasm_f32x4_pmax((v128_t)(b), (v128_t)(a)))
#define lanes_sqrt(value) ((lanes)wasm_f32x4_sqrt((v128_t)(value)))
#define negate_where_negative(value, test) choose((mask)((test) < splat(0)), -(value), value)
#define at_least(a, b) ((mask)((a) >= (b)))
#define both wasm_v128_and
#define either wasm_v128_or
#define choose(test, a, b) ((lanes)wasm_v128_bitselect((v128_t)(a), (v128_t)(b), test))
#define bits_of(test) ((unsigned)wasm_i32x4_bitmask(test))
#define quad_min lanes_min
#define quad_max lanes_max
#define load_quad(floats) ((quad)wasm_v128_load(floats))
#define load_two(at) ((doubles)wasm_v128_load(at))
#define load_one(at) ((doubles)wasm_v128_load64_zero(at))
#define narrow(pair) ((quad)wasm_f32x4_demote_f64x2_zero((v128_t)(pair)))
#define shuffle __builtin_shufflevector

KERNEL quad position_between(const void *now, const void *before, float back, const double origin[3])
{
    const double *to = now, *from = before;
    doubles xy = load_two(to), z = load_one(to + 2);
    if (back > 0) {
        xy += (load_two(from) - xy) * (double)back;
        z += (load_one(from + 2) - z) * (double)back;
    }
    return shuffle(narrow(xy - load_two(origin)), narrow(z - load_one(origin + 2)), 0, 1, 4, 5);
}

KERNEL void to_lanes(const quad rows[LANES], lanes columns[4])
{
    const lanes a = shuffle(rows[0], rows[1], 0, 4, 1, 5), b = shuffle(rows[2], rows[3], 0, 4, 1, 5);
    const lanes c = shuffle(rows[0], rows[1], 2, 6, 3, 7), d = shuffle(rows[2], rows[3], 2, 6, 3, 7);
    columns[0] = shuffle(a, b, 0, 1, 4, 5);
    columns[1] = shuffle(a, b, 2, 3, 6, 7);
    columns[2] = shuffle(c, d, 0, 1, 4, 5);
    columns[3] = shuffle(c, d, 2, 3, 6, 7);
}

#define from_lanes to_lanes

KERNEL void store_position(quad position, epi_draw_pose *out)
{
    position[3] = 1;
    wasm_v128_store(out, (v128_t)position);
}

#include "core/space/lanes.h"

const kernels epi_wasm_kernels = {EPI_SIMD_SSE2,   make_first_moves, transform,     finish_streaming, draw_poses,
                                  bound_positions, judge_awake,      judge_resting, judge_decor};

#endif
