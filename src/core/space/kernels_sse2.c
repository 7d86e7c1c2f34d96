// The kernels for any x86-64 processor.
#include "core/space/kernels.h"

#ifdef EPI_X86_KERNELS

#include <emmintrin.h>

#define SWIZZLE(v, a, b, c, d) _mm_shuffle_ps(v, v, _MM_SHUFFLE(d, c, b, a))

// In every lane, and summed in the order that the portable code uses.
static __m128 dot_of(__m128 a, __m128 b)
{
    __m128 products = _mm_mul_ps(a, b);
    __m128 pairs = _mm_add_ps(products, SWIZZLE(products, 1, 0, 3, 2));
    return _mm_add_ps(pairs, SWIZZLE(pairs, 2, 3, 0, 1));
}

static bool is_sound(const epi_pose *pose)
{
    const __m128d sign = _mm_set1_pd(-0.0), most = _mm_set1_pd(MAX_POSITION);
    __m128d xy = _mm_cmple_pd(_mm_andnot_pd(sign, _mm_loadu_pd(pose->position)), most);
    __m128d yz = _mm_cmple_pd(_mm_andnot_pd(sign, _mm_loadu_pd(pose->position + 1)), most);
    __m128 rotation = _mm_loadu_ps(pose->rotation), norm = dot_of(rotation, rotation);
    __m128 unit = _mm_and_ps(_mm_cmpge_ps(norm, _mm_set1_ps(MIN_ROTATION_NORM)),
                             _mm_cmple_ps(norm, _mm_set1_ps(MAX_ROTATION_NORM)));
    return _mm_movemask_ps(_mm_and_ps(unit, _mm_castpd_ps(_mm_and_pd(xy, yz)))) == 15;
}

static size_t make_first_moves(move_table to, const epi_move *moves, size_t count)
{
    size_t made = 0;
    while (made < count && is_sound(&moves[made].pose) && make_first_move(&to, &moves[made], &to.old_stamps[made]))
        prefetch_move(&to, &moves[min_size(++made + LOOK_AHEAD, count - 1)]);
    return made;
}

// A matrix is four vectors of three floats, which three registers hold as 0001, 1122 and 2333. Each
// lane needs the x, y and z of its own vector, and loads one float apart bring those to the same lanes.
static void transform(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream,
                      bool reads_ahead)
{
    __m128 first[3], second[3], third[3];
    for (size_t k = 0; k < 3; k++) {
        __m128 axis = _mm_loadu_ps(pose + 3 * k);
        first[k] = SWIZZLE(axis, 0, 1, 2, 0);
        second[k] = SWIZZLE(axis, 1, 2, 0, 1);
        third[k] = SWIZZLE(axis, 2, 0, 1, 2);
    }
    const __m128 position = _mm_setr_ps(0, pose[9], pose[10], pose[11]);
    for (uint32_t i = 0; i < count; i++, matrices += 12, out += 12) {
        if (reads_ahead)
            prefetch_pages_ahead(matrices);
        __m128 a = _mm_setzero_ps(), b = a, c = position;
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            __m128 low = _mm_loadu_ps(matrices + k), middle = _mm_loadu_ps(matrices + 3 + k);
            __m128 high = _mm_loadu_ps(matrices + 6 + k);
            a = _mm_add_ps(a, _mm_mul_ps(first[k], SWIZZLE(low, 0, 0, 0, 3)));
            b = _mm_add_ps(b, _mm_mul_ps(second[k], SWIZZLE(middle, 0, 0, 3, 3)));
            c = _mm_add_ps(c, _mm_mul_ps(third[k], SWIZZLE(high, 0, 3, 3, 3)));
        }
        if (stream) {
            _mm_stream_ps(out, a);
            _mm_stream_ps(out + 4, b);
            _mm_stream_ps(out + 8, c);
        } else {
            prefetch_ahead(out);
            _mm_storeu_ps(out, a);
            _mm_storeu_ps(out + 4, b);
            _mm_storeu_ps(out + 8, c);
        }
    }
}

static void finish_streaming(void)
{
    _mm_sfence();
}

// --- Four lanes ---

#define LANES 4
#define TARGET
#define KERNEL __attribute__((always_inline)) static inline

typedef __m128 lanes, quad, mask;

#define splat _mm_set1_ps
#define lanes_abs(value) _mm_andnot_ps(splat(-0.0f), value)
#define lanes_min _mm_min_ps
#define lanes_max _mm_max_ps
#define lanes_sqrt _mm_sqrt_ps
#define negate_where_negative(value, test) _mm_xor_ps(value, _mm_and_ps(_mm_cmplt_ps(test, splat(0)), splat(-0.0f)))
#define at_least _mm_cmpge_ps
#define both _mm_and_ps
#define either _mm_or_ps
#define choose(test, a, b) _mm_or_ps(_mm_and_ps(test, a), _mm_andnot_ps(test, b))
#define bits_of(test) ((unsigned)_mm_movemask_ps(test))
#define quad_min _mm_min_ps
#define quad_max _mm_max_ps
#define load_quad(floats) _mm_loadu_ps((const float *)(floats))

KERNEL quad position_between(const void *now, const void *before, float back, const double origin[3])
{
    const double *to = now, *from = before;
    __m128d xy = _mm_loadu_pd(to), z = _mm_load_sd(to + 2);
    if (back > 0) {
        xy += (_mm_loadu_pd(from) - xy) * _mm_set1_pd(back);
        z += (_mm_load_sd(from + 2) - z) * _mm_set1_pd(back);
    }
    return _mm_movelh_ps(_mm_cvtpd_ps(xy - _mm_loadu_pd(origin)), _mm_cvtpd_ps(z - _mm_load_sd(origin + 2)));
}

KERNEL void to_lanes(const quad rows[LANES], lanes columns[4])
{
    lanes a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    _MM_TRANSPOSE4_PS(a, b, c, d);
    columns[0] = a;
    columns[1] = b;
    columns[2] = c;
    columns[3] = d;
}

#define from_lanes to_lanes

KERNEL void store_position(quad position, epi_draw_pose *out)
{
    _mm_storeu_ps((float *)out, _mm_or_ps(position, _mm_setr_ps(0, 0, 0, 1)));
}

#include "core/space/lanes.h"

const kernels epi_sse2_kernels = {EPI_SIMD_SSE2,   make_first_moves, transform,     finish_streaming, draw_poses,
                                  bound_positions, judge_awake,      judge_resting, judge_decor};

#endif
