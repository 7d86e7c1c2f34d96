// The kernels for processors with AVX2 and FMA. Only these functions are compiled for them.
#include "kernels.h"

#ifdef EPI_X86_KERNELS

#include "vector.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))

// For a loop that takes this many bytes at a turn.
__attribute__((always_inline)) static inline void prefetch_lines_ahead(const void *address, size_t bytes)
{
#pragma GCC unroll 8
    for (size_t offset = 0; offset < bytes; offset += 64)
        prefetch_ahead((const char *)address + offset);
}

// Of two pairs of rotations, each in its four lanes, and summed in the order that the portable code uses.
AVX2 static __m256 dots_of(__m256 a, __m256 b)
{
    __m256 products = _mm256_mul_ps(a, b);
    __m256 pairs = _mm256_add_ps(products, _mm256_permute_ps(products, _MM_SHUFFLE(2, 3, 0, 1)));
    return _mm256_add_ps(pairs, _mm256_permute_ps(pairs, _MM_SHUFFLE(1, 0, 3, 2)));
}

// Of four pairs, summed in that order too. Lane i of each half is for that half of pair i.
AVX2 static inline __m256 norms_of(const __m256 pairs[4])
{
    return _mm256_hadd_ps(_mm256_hadd_ps(_mm256_mul_ps(pairs[0], pairs[0]), _mm256_mul_ps(pairs[1], pairs[1])),
                          _mm256_hadd_ps(_mm256_mul_ps(pairs[2], pairs[2]), _mm256_mul_ps(pairs[3], pairs[3])));
}

// Whether eight poses all pass is_pose.
AVX2 static inline bool are_sound(const epi_move *moves)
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
AVX2 static inline __m256i ids_of(const epi_move *moves)
{
    __m256i low = _mm256_unpacklo_epi64(_mm256_loadu_si256((const __m256i *)&moves[0]),
                                        _mm256_loadu_si256((const __m256i *)&moves[1]));
    __m256i high = _mm256_unpacklo_epi64(_mm256_loadu_si256((const __m256i *)&moves[2]),
                                         _mm256_loadu_si256((const __m256i *)&moves[3]));
    return _mm256_permute2x128_si256(low, high, 0x20);
}

// The states of four bodies with these ids and one stamp.
AVX2 static inline __m256i states_of(__m256i ids, uint32_t stamp)
{
    return _mm256_blend_epi32(_mm256_srli_epi64(ids, 32), _mm256_set1_epi32((int)stamp), 0xaa);
}

// Bodies that were made together and move together are reported in a row, and have the same stamp.
// This is make_first_move for eight such, and does nothing for any others.
AVX2 static inline bool move_row(const move_table *to, const epi_move *moves)
{
    size_t first = moves->body.index;
    if (moves[7].body.index != first + 7 || first + 7 >= to->length || !is_unmoved(to, to->states[first].stamp))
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

    _mm256_storeu_si256((__m256i *)&to->old_stamps[first], _mm256_set1_epi32((int)stamp));
    for (int half = 0; half < 2; half++)
        _mm256_storeu_si256(states + half, states_of(ids[half], stamp_after(to, stamp)));
    epi_pose *poses = &to->sides[~stamp & STAMP_SIDE][first];
    prefetch_lines_ahead(poses, 8 * sizeof *poses);
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++) {
        _mm256_storeu_si256((__m256i *)&poses[i], _mm256_loadu_si256((const __m256i *)&moves[i].pose));
        memcpy(&poses[i].rotation[2], &moves[i].pose.rotation[2], 2 * sizeof(float));
    }
    return true;
}

AVX2 static size_t make_first_moves(move_table to, const epi_move *moves, size_t count)
{
    size_t made = 0;
    for (; count - made >= 8 && are_sound(moves); made += 8, moves += 8) {
        prefetch_lines_ahead(moves, 8 * sizeof *moves);
        if (move_row(&to, moves))
            continue;
        for (size_t i = 0; i < 8; i++) {
            if (!make_first_move(&to, &moves[i]))
                return made + i;
        }
    }
    return made;
}

// One core of these writes around the cache more slowly than through it.
static bool is_skylake_server(void)
{
    return __builtin_cpu_is("skylake-avx512") || __builtin_cpu_is("cascadelake");
}

// As in SSE2, but with a matrix's first eight floats in one register.
AVX2 static void transform(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream)
{
    const __m256i rows = _mm256_setr_epi32(0, 1, 2, 0, 1, 2, 0, 1), vectors = _mm256_setr_epi32(0, 0, 0, 3, 3, 3, 6, 6);
    __m256 first[3];
    __m128 last[3];
    for (size_t k = 0; k < 3; k++) {
        __m128 axis = _mm_loadu_ps(pose + 3 * k);
        first[k] = _mm256_permutevar8x32_ps(_mm256_castps128_ps256(axis), rows);
        last[k] = _mm_permute_ps(axis, _MM_SHUFFLE(2, 1, 0, 2));
    }
    const __m128 position = _mm_setr_ps(0, pose[9], pose[10], pose[11]);
    stream = stream && !is_skylake_server();
    for (uint32_t i = 0; i < count; i++, matrices += 12, out += 12) {
        prefetch_ahead(matrices);
        __m256 eight = _mm256_setzero_ps();
        __m128 four = position;
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            eight = _mm256_fmadd_ps(first[k], _mm256_permutevar8x32_ps(_mm256_loadu_ps(matrices + k), vectors), eight);
            four = _mm_fmadd_ps(last[k], _mm_permute_ps(_mm_loadu_ps(matrices + 6 + k), _MM_SHUFFLE(3, 3, 3, 0)), four);
        }
        if (stream) {
            _mm_stream_ps(out, _mm256_castps256_ps128(eight));
            _mm_stream_ps(out + 4, _mm256_extractf128_ps(eight, 1));
            _mm_stream_ps(out + 8, four);
        } else {
            prefetch_ahead(out);
            _mm256_storeu_ps(out, eight);
            _mm_storeu_ps(out + 8, four);
        }
    }
}

static void finish_streaming(void)
{
    _mm_sfence();
}

// The last lane is zero, in place of half a rotation.
AVX2 static __m256d position_of(const epi_pose *pose)
{
    return _mm256_and_pd(_mm256_castsi256_pd(_mm256_setr_epi64x(-1, -1, -1, 0)), _mm256_loadu_pd((const double *)pose));
}

// What a frame takes from a position, which also leaves 1 in the last lane.
AVX2 static __m256d origin_of(const epi_frame *frame)
{
    return _mm256_setr_pd(frame->origin[0], frame->origin[1], frame->origin[2], -1);
}

AVX2 static inline __m128 position_in(const pose_table *poses, size_t index, __m256d origin, float back)
{
    __m256d position = position_of(pose_now(poses, index));
    if (back > 0)
        position =
            _mm256_add_pd(position, _mm256_mul_pd(_mm256_sub_pd(position_of(pose_before(poses, index)), position),
                                                  _mm256_set1_pd(back)));
    return _mm256_cvtpd_ps(_mm256_sub_pd(position, origin));
}

// Normalises and writes eight rotations, which share one square root and one division, since those are slow.
AVX2 static inline void finish_rotations(const __m256 pairs[4], epi_draw_pose *out)
{
    __m256 scales = _mm256_div_ps(_mm256_set1_ps(1), _mm256_sqrt_ps(norms_of(pairs)));
    _mm256_storeu2_m128(out[1].rotation, out[0].rotation, _mm256_mul_ps(pairs[0], _mm256_permute_ps(scales, 0x00)));
    _mm256_storeu2_m128(out[3].rotation, out[2].rotation, _mm256_mul_ps(pairs[1], _mm256_permute_ps(scales, 0x55)));
    _mm256_storeu2_m128(out[5].rotation, out[4].rotation, _mm256_mul_ps(pairs[2], _mm256_permute_ps(scales, 0xaa)));
    _mm256_storeu2_m128(out[7].rotation, out[6].rotation, _mm256_mul_ps(pairs[3], _mm256_permute_ps(scales, 0xff)));
}

// Writes the positions of the table's pose `index` and the next, and returns their rotations, not normalised.
AVX2 static inline __m256 draw_pair(const pose_table *poses, size_t index, __m256d origin, float back,
                                    epi_draw_pose *out)
{
    const epi_pose *a = pose_now(poses, index), *b = pose_now(poses, index + 1);
    __m256 now = _mm256_loadu2_m128(b->rotation, a->rotation);
    __m128 first = position_in(poses, index, origin, back), second = position_in(poses, index + 1, origin, back);
    if (back > 0) {
        __m256 before =
            _mm256_loadu2_m128(pose_before(poses, index + 1)->rotation, pose_before(poses, index)->rotation);
        __m256 opposed = _mm256_cmp_ps(dots_of(before, now), _mm256_setzero_ps(), _CMP_LT_OQ);
        __m256 turn = _mm256_sub_ps(_mm256_xor_ps(before, _mm256_and_ps(opposed, _mm256_set1_ps(-0.0f))), now);
        now = _mm256_add_ps(now, _mm256_mul_ps(turn, _mm256_set1_ps(back)));
    }
    _mm_storeu_ps((float *)&out[0], first);
    _mm_storeu_ps((float *)&out[1], second);
    return now;
}

AVX2 __attribute__((always_inline)) static inline void draw_eights(pose_table poses, size_t first, size_t end,
                                                                   __m256d origin, float back, epi_draw_pose *out)
{
    for (size_t index = first; index < end; index += 8, out += 8) {
        prefetch_lines_ahead(pose_now(&poses, index), 8 * sizeof(epi_pose));
        prefetch_lines_ahead(out, 8 * sizeof *out);
        __m256 pairs[4];
#pragma GCC unroll 4
        for (size_t i = 0; i < 8; i += 2)
            pairs[i / 2] = draw_pair(&poses, index + i, origin, back, out + i);
        finish_rotations(pairs, out);
    }
}

AVX2 static void draw_poses(pose_table poses, const epi_frame *frame, epi_range range, epi_draw_pose *out)
{
    uint32_t rest = range.count % 8, end = range.first + range.count - rest;
    if (frame->alpha == 1) // so that the blending is compiled out
        draw_eights(poses, range.first, end, origin_of(frame), 0, out);
    else
        draw_eights(poses, range.first, end, origin_of(frame), 1 - frame->alpha, out);
    epi_sse2_kernels.draw_poses(poses, frame, (epi_range){end, rest}, out + (end - range.first));
}

AVX2 static block_bounds bound_block(pose_table poses, const group_summary *groups, bool since_last_step)
{
    // A summary ends in words that compare as integers do: one with its flags on top, and two floats with no sign.
    _Static_assert(sizeof *groups - offsetof(group_summary, kind) == sizeof(__m128i), "one register holds them");
    _Static_assert(offsetof(group_summary, flags) % 4 == 3, "the flags are a word's highest byte");
    __m128i most = _mm_setzero_si128();
    __m256d low = position_of(pose_now(&poses, groups->carrier)), high = low;
    for (const group_summary *eight = groups; eight < groups + SPHERE_BLOCK; eight += 8) {
        prefetch_lines_ahead(eight, 8 * sizeof *eight);
        prefetch_lines_ahead(pose_now(&poses, eight->carrier), 8 * sizeof(epi_pose));
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++) {
            most = _mm_max_epu32(most, _mm_loadu_si128((const __m128i *)&eight[i].kind));
            __m256d position = position_of(pose_now(&poses, eight[i].carrier));
            low = _mm256_min_pd(low, position);
            high = _mm256_max_pd(high, position);
        }
    }
    for (size_t i = 0; since_last_step && i < SPHERE_BLOCK; i++) {
        __m256d position = position_of(pose_before(&poses, groups[i].carrier));
        low = _mm256_min_pd(low, position);
        high = _mm256_max_pd(high, position);
    }
    group_summary largest;
    memcpy((char *)&largest + offsetof(group_summary, kind), &most, sizeof most);
    return (block_bounds){
        {low[0], low[1], low[2]}, {high[0], high[1], high[2]}, largest.radius, largest.sway, largest.flags};
}

AVX2 static void place_spheres(pose_table poses, const epi_view *view, const group_summary *groups, uint32_t count,
                               sphere_block *block)
{
    const __m256d origin = origin_of(&view->frame);
    const float back = 1 - view->frame.alpha, bend = view->bend;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        prefetch_ahead(&groups[i]);
        _mm_store_ps(block->spheres[i], position_in(&poses, groups[i].carrier, origin, back));
        block->spheres[i][3] = fmaf(bend, groups[i].sway, groups[i].radius);
    }
}

AVX2 static sphere_verdicts test_spheres(const sphere_block *block, const float (*planes)[4], uint32_t plane_count)
{
    const __m256 sign = _mm256_set1_ps(-0.0f);
    sphere_verdicts verdicts = {0, 0};
    for (int i = 0; i < SPHERE_BLOCK; i += 8) {
        const float(*s)[4] = &block->spheres[i];
        __m256 a = _mm256_loadu2_m128(s[4], s[0]), b = _mm256_loadu2_m128(s[5], s[1]);
        __m256 c = _mm256_loadu2_m128(s[6], s[2]), d = _mm256_loadu2_m128(s[7], s[3]);
        __m256 ab_xy = _mm256_unpacklo_ps(a, b), ab_zr = _mm256_unpackhi_ps(a, b);
        __m256 cd_xy = _mm256_unpacklo_ps(c, d), cd_zr = _mm256_unpackhi_ps(c, d);
        __m256 x = _mm256_shuffle_ps(ab_xy, cd_xy, 0x44), y = _mm256_shuffle_ps(ab_xy, cd_xy, 0xee);
        __m256 z = _mm256_shuffle_ps(ab_zr, cd_zr, 0x44), radius = _mm256_shuffle_ps(ab_zr, cd_zr, 0xee);

        __m256 size = _mm256_add_ps(_mm256_add_ps(_mm256_andnot_ps(sign, x), _mm256_andnot_ps(sign, y)),
                                    _mm256_add_ps(_mm256_andnot_ps(sign, z), radius));
        radius = _mm256_fmadd_ps(size, _mm256_set1_ps(ROUNDING), radius);
        __m256 depth = _mm256_set1_ps(INFINITY);
        for (uint32_t p = 0; p < plane_count; p++) {
            __m256 along = _mm256_fmadd_ps(z, _mm256_set1_ps(planes[p][2]), _mm256_set1_ps(planes[p][3]));
            along = _mm256_fmadd_ps(y, _mm256_set1_ps(planes[p][1]), along);
            depth = _mm256_min_ps(depth, _mm256_fmadd_ps(x, _mm256_set1_ps(planes[p][0]), along));
        }
        verdicts.touching |= (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(depth, _mm256_xor_ps(radius, sign), _CMP_GE_OQ))
                             << i;
        verdicts.inside |= (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(depth, radius, _CMP_GE_OQ)) << i;
    }
    return verdicts;
}

const kernels epi_avx2_kernels = {EPI_SIMD_AVX2, make_first_moves, transform,     finish_streaming,
                                  draw_poses,    bound_block,      place_spheres, test_spheres};

#endif
