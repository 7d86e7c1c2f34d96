// The kernels for processors with AVX2 and FMA. Only these functions are compiled for them.
#include "kernels.h"

#ifdef EPI_X86_KERNELS

#include "vector.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))

// The squared lengths of two rotations, each in its four lanes, summed as rotation_norm does.
AVX2 static __m256 norms_of(__m256 rotations)
{
    __m256 squares = _mm256_mul_ps(rotations, rotations);
    __m256 pairs = _mm256_add_ps(squares, _mm256_permute_ps(squares, _MM_SHUFFLE(2, 3, 0, 1)));
    return _mm256_add_ps(pairs, _mm256_permute_ps(pairs, _MM_SHUFFLE(1, 0, 3, 2)));
}

AVX2 static bool check_moves(const epi_move *moves, size_t count, const pose_state *states, uint32_t state_count)
{
    // A move's first 32 bytes are its id and position. The mask clears the id and the signs.
    const __m256d magnitude = _mm256_castsi256_pd(_mm256_setr_epi64x(0, INT64_MAX, INT64_MAX, INT64_MAX));
    const __m256d most = _mm256_set1_pd(MAX_POSITION);
    __m256 valid = _mm256_castsi256_ps(_mm256_set1_epi32(-1));
    uint32_t wrong = 0, odd = 1;
    for (; count >= 2; count -= 2, moves += 2) {
        epi_body a = moves[0].body, b = moves[1].body;
        if (a.index >= state_count || b.index >= state_count)
            return false;
        wrong |= (states[a.index].generation ^ a.generation) | (states[b.index].generation ^ b.generation);
        odd &= a.generation & b.generation;
        __m256d first = _mm256_and_pd(_mm256_loadu_pd((const double *)&moves[0]), magnitude);
        __m256d second = _mm256_and_pd(_mm256_loadu_pd((const double *)&moves[1]), magnitude);
        __m256d in_range =
            _mm256_and_pd(_mm256_cmp_pd(first, most, _CMP_LE_OQ), _mm256_cmp_pd(second, most, _CMP_LE_OQ));
        __m256 norms = norms_of(_mm256_loadu2_m128(moves[1].pose.rotation, moves[0].pose.rotation));
        __m256 unit = _mm256_and_ps(_mm256_cmp_ps(norms, _mm256_set1_ps(MIN_ROTATION_NORM), _CMP_GE_OQ),
                                    _mm256_cmp_ps(norms, _mm256_set1_ps(MAX_ROTATION_NORM), _CMP_LE_OQ));
        valid = _mm256_and_ps(valid, _mm256_and_ps(unit, _mm256_castpd_ps(in_range)));
    }
    return wrong == 0 && odd && _mm256_movemask_ps(valid) == 255 &&
           epi_sse2_kernels.check_moves(moves, count, states, state_count);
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
    for (uint32_t i = 0; i < count; i++, matrices += 12, out += 12) {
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
            _mm256_storeu_ps(out, eight);
            _mm_storeu_ps(out + 8, four);
        }
    }
}

static void finish_streaming(void)
{
    _mm_sfence();
}

AVX2 static __m128 position_and_opacity(const epi_pose *pose, __m256d origin)
{
    __m256d position = _mm256_blend_pd(_mm256_loadu_pd((const double *)pose), _mm256_setzero_pd(), 8);
    return _mm256_cvtpd_ps(_mm256_sub_pd(position, origin));
}

AVX2 static void draw_poses(const epi_pose *const sides[2], const pose_state *states, epi_range range,
                            const double origin[3], epi_draw_pose *out)
{
    const __m256d offset = _mm256_setr_pd(origin[0], origin[1], origin[2], -1);
    for (; range.count >= 2; range.first += 2, range.count -= 2, out += 2) {
        const epi_pose *a = &sides[states[range.first].stamp & STAMP_SIDE][range.first];
        const epi_pose *b = &sides[states[range.first + 1].stamp & STAMP_SIDE][range.first + 1];
        __m256 rotations = _mm256_loadu2_m128(b->rotation, a->rotation);
        rotations = _mm256_div_ps(rotations, _mm256_sqrt_ps(norms_of(rotations)));
        _mm_storeu_ps((float *)&out[0], position_and_opacity(a, offset));
        _mm_storeu_ps(out[0].rotation, _mm256_castps256_ps128(rotations));
        _mm_storeu_ps((float *)&out[1], position_and_opacity(b, offset));
        _mm_storeu_ps(out[1].rotation, _mm256_extractf128_ps(rotations, 1));
    }
    epi_sse2_kernels.draw_poses(sides, states, range, origin, out);
}

AVX2 static sphere_verdicts test_spheres(const sphere_block *spheres, const float (*planes)[4], uint32_t plane_count)
{
    sphere_verdicts verdicts = {0, 0};
    for (int i = 0; i < SPHERE_BLOCK; i += 8) {
        __m256 x = _mm256_loadu_ps(spheres->x + i), y = _mm256_loadu_ps(spheres->y + i);
        __m256 z = _mm256_loadu_ps(spheres->z + i), radius = _mm256_loadu_ps(spheres->radius + i);
        __m256 depth = _mm256_set1_ps(INFINITY);
        for (uint32_t p = 0; p < plane_count; p++) {
            __m256 along = _mm256_fmadd_ps(z, _mm256_set1_ps(planes[p][2]), _mm256_set1_ps(planes[p][3]));
            along = _mm256_fmadd_ps(y, _mm256_set1_ps(planes[p][1]), along);
            depth = _mm256_min_ps(depth, _mm256_fmadd_ps(x, _mm256_set1_ps(planes[p][0]), along));
        }
        __m256 touching = _mm256_cmp_ps(depth, _mm256_sub_ps(_mm256_setzero_ps(), radius), _CMP_GE_OQ);
        verdicts.touching |= (uint64_t)_mm256_movemask_ps(touching) << i;
        verdicts.inside |= (uint64_t)_mm256_movemask_ps(_mm256_cmp_ps(depth, radius, _CMP_GE_OQ)) << i;
    }
    return verdicts;
}

const kernels epi_avx2_kernels = {EPI_SIMD_AVX2, check_moves, transform, finish_streaming, draw_poses, test_spheres};

#endif
