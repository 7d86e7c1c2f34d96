// The kernels for processors with AVX2 and FMA. Only these functions are compiled for them.
#include "core/space/kernels.h"

#ifdef EPI_X86_KERNELS

#include <immintrin.h>

// clang-cl may declare only the instruction sets that the whole file is compiled for. Each needs those
// above it.
#ifdef _MSC_VER
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <fmaintrin.h>
#endif

#define TARGET __attribute__((target("avx2,fma")))

// Of four pairs of rotations, summed in the order that the portable code uses. Lane i of each half is for that half of
// pair i.
TARGET static inline __m256 norms_of(const __m256 pairs[4])
{
    return _mm256_hadd_ps(_mm256_hadd_ps(_mm256_mul_ps(pairs[0], pairs[0]), _mm256_mul_ps(pairs[1], pairs[1])),
                          _mm256_hadd_ps(_mm256_mul_ps(pairs[2], pairs[2]), _mm256_mul_ps(pairs[3], pairs[3])));
}

// Whether eight poses all pass is_pose.
TARGET static inline bool are_sound(const epi_move *moves)
{
    // A move's first 32 bytes are its id and position. The mask clears the id and the signs.
    const __m256d magnitude = _mm256_castsi256_pd(_mm256_setr_epi64x(0, INT64_MAX, INT64_MAX, INT64_MAX));
    __m256d in_range = _mm256_castsi256_pd(_mm256_set1_epi32(-1));
    __m256 pairs[4];
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        __m256d position = _mm256_and_pd(_mm256_loadu_pd((const double *)&moves[i]), magnitude);
        in_range = _mm256_and_pd(in_range, _mm256_cmp_pd(position, _mm256_set1_pd(MAX_POSITION), _CMP_LE_OQ));
        if (i % 2 == 0)
            pairs[i / 2] = _mm256_loadu2_m128(moves[i + 1].pose.rotation, moves[i].pose.rotation);
    }
    __m256 norms = norms_of(pairs);
    __m256 unit = _mm256_and_ps(_mm256_cmp_ps(norms, _mm256_set1_ps(MIN_ROTATION_NORM), _CMP_GE_OQ),
                                _mm256_cmp_ps(norms, _mm256_set1_ps(MAX_ROTATION_NORM), _CMP_LE_OQ));
    return _mm256_movemask_ps(_mm256_and_ps(unit, _mm256_castpd_ps(in_range))) == 255;
}

// The ids of four moves.
TARGET static inline __m256i ids_of(const epi_move *moves)
{
    __m256i low = _mm256_unpacklo_epi64(_mm256_loadu_si256((const __m256i *)&moves[0]),
                                        _mm256_loadu_si256((const __m256i *)&moves[1]));
    __m256i high = _mm256_unpacklo_epi64(_mm256_loadu_si256((const __m256i *)&moves[2]),
                                         _mm256_loadu_si256((const __m256i *)&moves[3]));
    return _mm256_permute2x128_si256(low, high, 0x20);
}

// The states of four bodies with these ids and one stamp.
TARGET static inline __m256i states_of(__m256i ids, uint32_t stamp)
{
    return _mm256_blend_epi32(_mm256_srli_epi64(ids, 32), _mm256_set1_epi32((int)stamp), 0xaa);
}

// Bodies that were made together and move together are reported in a row, and have the same stamp.
// This is make_first_move for eight such, and does nothing for any others.
TARGET static inline bool move_row(const move_table *to, const epi_move *moves, uint32_t *old_stamps)
{
    const uint64_t first = moves->body.index; // so that adding 7 cannot wrap where size_t has 32 bits
    if (moves[7].body.index != first + 7 || first + 7 >= to->length || is_on_its_side(to, to->states[first].stamp))
        return false;
    uint32_t stamp = to->states[first].stamp;
    __m256i *states = (__m256i *)&to->states[first], ids[2] = {ids_of(moves), ids_of(moves + 4)};
    __m256i wrong = _mm256_setzero_si256();
    for (int half = 0; half < 2; half++) {
        // Of each id, its index and whether its generation is odd.
        int at = 4 * half;
        __m256i seen = _mm256_and_si256(ids[half], _mm256_set1_epi64x(0x1ffffffff));
        __m256i wanted = _mm256_add_epi64(_mm256_set1_epi64x((int64_t)first + 0x100000000),
                                          _mm256_setr_epi64x(at, at + 1, at + 2, at + 3));
        wrong = _mm256_or_si256(wrong, _mm256_xor_si256(seen, wanted));
        wrong =
            _mm256_or_si256(wrong, _mm256_xor_si256(states_of(ids[half], stamp), _mm256_loadu_si256(states + half)));
    }
    if (!_mm256_testz_si256(wrong, wrong))
        return false;

    _mm256_storeu_si256((__m256i *)old_stamps, _mm256_set1_epi32((int)stamp));
    for (int half = 0; half < 2; half++)
        _mm256_storeu_si256(states + half, states_of(ids[half], to->stamp));
    epi_pose *poses = &to->now[first];
    prefetch_lines_ahead(poses, 8 * sizeof *poses);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        _mm256_storeu_si256((__m256i *)&poses[i], _mm256_loadu_si256((const __m256i *)&moves[i].pose));
        memcpy(&poses[i].rotation[2], &moves[i].pose.rotation[2], 2 * sizeof(float));
    }
    return true;
}

TARGET static size_t make_first_moves(move_table to, const epi_move *moves, size_t count)
{
    size_t made = 0;
    for (; count - made >= 8 && are_sound(&moves[made]); made += 8) {
        prefetch_lines_ahead(&moves[made], 8 * sizeof *moves);
        if (move_row(&to, &moves[made], &to.old_stamps[made]))
            continue;
        const epi_move *row = &moves[made], *later = &moves[min_size(made + LOOK_AHEAD, count - 8)];
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            prefetch_move(&to, &later[i]);
            if (!make_first_move(&to, &row[i], &to.old_stamps[made + i]))
                return made + i;
        }
    }
    return made;
}

// --- Matrices ---

#define KERNEL TARGET __attribute__((always_inline)) static inline

// A pose's axes, as each of the three registers of a product needs them.
typedef struct spread_pose {
    __m256 axes[3][3], position;
} spread_pose;

// As in SSE2, with a matrix in each half of the registers, so that no shuffle crosses the halves, which is slow on
// some processors. Gives the first, second and third quarters of both products.
KERNEL void transform_pair(const spread_pose *pose, const float *low, const float *high, __m256 thirds[3])
{
    thirds[0] = thirds[1] = _mm256_setzero_ps();
    thirds[2] = pose->position;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        __m256 first = _mm256_loadu2_m128(high + k, low + k), last = _mm256_loadu2_m128(high + 6 + k, low + 6 + k);
        thirds[0] =
            _mm256_fmadd_ps(pose->axes[0][k], _mm256_shuffle_ps(first, first, _MM_SHUFFLE(3, 0, 0, 0)), thirds[0]);
        thirds[1] =
            _mm256_fmadd_ps(pose->axes[1][k], _mm256_shuffle_ps(first, last, _MM_SHUFFLE(0, 0, 3, 3)), thirds[1]);
        thirds[2] =
            _mm256_fmadd_ps(pose->axes[2][k], _mm256_shuffle_ps(last, last, _MM_SHUFFLE(3, 3, 3, 0)), thirds[2]);
    }
}

KERNEL void transform_one(const spread_pose *pose, const float *matrix, float *out, bool stream)
{
    __m256 thirds[3];
    transform_pair(pose, matrix, matrix, thirds);
    for (size_t i = 0; i < 3; i++) {
        if (stream)
            _mm_stream_ps(out + 4 * i, _mm256_castps256_ps128(thirds[i]));
        else
            _mm_storeu_ps(out + 4 * i, _mm256_castps256_ps128(thirds[i]));
    }
}

typedef enum writing { CACHED, STREAMED, STREAMED_BACKWARDS } writing;

KERNEL void transform_pairs(const spread_pose *pose, const float *matrices, size_t pairs, float *out, writing way,
                            bool reads_ahead)
{
    for (size_t done = 0; done < 24 * pairs; done += 24) {
        const size_t at = way == STREAMED_BACKWARDS ? 24 * (pairs - 1) - done : done;
        if (reads_ahead)
            prefetch_pages_ahead(matrices + done);
        __m256 thirds[3];
        transform_pair(pose, matrices + at, matrices + at + 12, thirds);
        const __m256 in_order[3] = {_mm256_insertf128_ps(thirds[0], _mm256_castps256_ps128(thirds[1]), 1),
                                    _mm256_blend_ps(thirds[2], thirds[0], 0xf0),
                                    _mm256_permute2f128_ps(thirds[1], thirds[2], 0x31)};
        if (way == CACHED)
            prefetch_lines_ahead(out + at, 24 * sizeof(float));
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++) {
            const size_t third = way == STREAMED_BACKWARDS ? 2 - i : i;
            if (way == CACHED)
                _mm256_storeu_ps(out + at + 8 * third, in_order[third]);
            else
                _mm256_stream_ps(out + at + 8 * third, in_order[third]);
        }
    }
}

// A load may have to wait for a recent streaming store to the same place in another page. Two large allocations often
// lie so that every load would, which takes three times as long. Going backwards, none does.
static bool would_load_after_stores(const void *from, const void *to)
{
    return ((uintptr_t)to - (uintptr_t)from - 1) % PAGE_BYTES < 256;
}

// Streaming is by whole, aligned registers, as in memcpy.
TARGET static void transform(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream,
                             bool reads_ahead)
{
    spread_pose spread = {.position = _mm256_setr_ps(0, pose[9], pose[10], pose[11], 0, pose[9], pose[10], pose[11])};
    for (size_t k = 0; k < 3; k++) {
        __m256 axis = _mm256_loadu2_m128(pose + 3 * k, pose + 3 * k);
        spread.axes[0][k] = _mm256_permute_ps(axis, _MM_SHUFFLE(0, 2, 1, 0));
        spread.axes[1][k] = _mm256_permute_ps(axis, _MM_SHUFFLE(1, 0, 2, 1));
        spread.axes[2][k] = _mm256_permute_ps(axis, _MM_SHUFFLE(2, 1, 0, 2));
    }
    if (stream && (uintptr_t)out % 32 != 0 && count > 0) {
        transform_one(&spread, matrices, out, true);
        matrices += 12;
        out += 12;
        count--;
    }
    if (!stream)
        transform_pairs(&spread, matrices, count / 2, out, CACHED, reads_ahead);
    else if (would_load_after_stores(matrices, out))
        transform_pairs(&spread, matrices, count / 2, out, STREAMED_BACKWARDS, reads_ahead);
    else
        transform_pairs(&spread, matrices, count / 2, out, STREAMED, reads_ahead);
    if (count % 2)
        transform_one(&spread, matrices + 12 * (size_t)(count - 1), out + 12 * (size_t)(count - 1), stream);
}

static void finish_streaming(void)
{
    _mm_sfence();
}

// --- Eight lanes ---

#define LANES 8

typedef __m256 lanes, mask;
typedef __m128 quad;

#define splat _mm256_set1_ps
#define lanes_abs(value) _mm256_andnot_ps(splat(-0.0f), value)
#define lanes_min _mm256_min_ps
#define lanes_max _mm256_max_ps
#define lanes_sqrt _mm256_sqrt_ps
#define negate_where_negative(value, test) \
    _mm256_xor_ps(value, _mm256_and_ps(_mm256_cmp_ps(test, splat(0), _CMP_LT_OQ), splat(-0.0f)))
#define at_least(a, b) _mm256_cmp_ps(a, b, _CMP_GE_OQ)
#define both _mm256_and_ps
#define either _mm256_or_ps
#define choose(test, a, b) _mm256_blendv_ps(b, a, test)
#define bits_of(test) ((unsigned)_mm256_movemask_ps(test))
#define quad_min _mm_min_ps
#define quad_max _mm_max_ps
#define load_quad(floats) _mm_loadu_ps((const float *)(floats))

// The last lane is cleared, since what follows a position could be a denormal, which is slow.
KERNEL __m256d load_position(const void *position)
{
    return _mm256_and_pd(_mm256_loadu_pd(position), _mm256_castsi256_pd(_mm256_setr_epi64x(-1, -1, -1, 0)));
}

KERNEL quad position_between(const void *now, const void *before, float back, const double origin[3])
{
    __m256d position = load_position(now);
    if (back > 0)
        position += (load_position(before) - position) * _mm256_set1_pd(back);
    return _mm256_cvtpd_ps(position - load_position(origin));
}

// Transposes the low halves, and the high halves.
KERNEL void transpose_halves(lanes a, lanes b, lanes c, lanes d, lanes out[4])
{
    lanes ab_low = _mm256_unpacklo_ps(a, b), ab_high = _mm256_unpackhi_ps(a, b);
    lanes cd_low = _mm256_unpacklo_ps(c, d), cd_high = _mm256_unpackhi_ps(c, d);
    out[0] = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
    out[1] = _mm256_shuffle_ps(ab_low, cd_low, 0xee);
    out[2] = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
    out[3] = _mm256_shuffle_ps(ab_high, cd_high, 0xee);
}

KERNEL void to_lanes(const quad rows[LANES], lanes columns[4])
{
    transpose_halves(_mm256_set_m128(rows[4], rows[0]), _mm256_set_m128(rows[5], rows[1]),
                     _mm256_set_m128(rows[6], rows[2]), _mm256_set_m128(rows[7], rows[3]), columns);
}

KERNEL void from_lanes(const lanes columns[4], quad rows[LANES])
{
    lanes pairs[4];
    transpose_halves(columns[0], columns[1], columns[2], columns[3], pairs);
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_castps256_ps128(pairs[i]);
        rows[i + 4] = _mm256_extractf128_ps(pairs[i], 1);
    }
}

KERNEL void store_position(quad position, epi_draw_pose *out)
{
    _mm_storeu_ps((float *)out, _mm_blend_ps(position, _mm_set1_ps(1), 8));
}

#include "core/space/lanes.h"

const kernels epi_avx2_kernels = {EPI_SIMD_AVX2,   make_first_moves, transform,     finish_streaming, draw_poses,
                                  bound_positions, judge_awake,      judge_resting, judge_decor};

#endif
