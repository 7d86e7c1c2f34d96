// The kernels for any x86-64 processor.
#include "kernels.h"

#ifdef EPI_X86_KERNELS

#include "vector.h"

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
    while (made < count && is_sound(&moves[made].pose) && make_first_move(&to, &moves[made]))
        made++;
    return made;
}

// A matrix is four vectors of three floats, which three registers hold as 0001, 1122 and 2333. Each
// lane needs the x, y and z of its own vector, and loads one float apart bring those to the same lanes.
static void transform(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream)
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
        prefetch_ahead(matrices);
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

// A position in a frame, with 1 in the last lane.
static inline __m128 position_in(const pose_table *poses, uint32_t index, const epi_frame *frame)
{
    const double *now = pose_now(poses, index)->position;
    __m128d xy = _mm_loadu_pd(now), z = _mm_load_sd(now + 2);
    if (frame->alpha != 1) {
        const double *before = pose_before(poses, index)->position;
        __m128d back = _mm_set1_pd(1 - frame->alpha);
        xy = _mm_add_pd(xy, _mm_mul_pd(_mm_sub_pd(_mm_loadu_pd(before), xy), back));
        z = _mm_add_pd(z, _mm_mul_pd(_mm_sub_pd(_mm_load_sd(before + 2), z), back));
    }
    return _mm_movelh_ps(_mm_cvtpd_ps(_mm_sub_pd(xy, _mm_loadu_pd(frame->origin))),
                         _mm_cvtpd_ps(_mm_sub_pd(z, _mm_setr_pd(frame->origin[2], -1))));
}

static void draw_poses(pose_table poses, const epi_frame *host_frame, epi_range range, epi_draw_pose *out)
{
    const epi_frame frame = *host_frame; // a copy, which the stores cannot change
    for (uint32_t i = range.first; i < range.first + range.count; i++, out++) {
        __m128 rotation = _mm_loadu_ps(pose_now(&poses, i)->rotation);
        if (frame.alpha != 1) {
            __m128 before = _mm_loadu_ps(pose_before(&poses, i)->rotation);
            __m128 flip = _mm_and_ps(_mm_cmplt_ps(dot_of(before, rotation), _mm_setzero_ps()), _mm_set1_ps(-0.0f));
            __m128 turn = _mm_sub_ps(_mm_xor_ps(before, flip), rotation);
            rotation = _mm_add_ps(rotation, _mm_mul_ps(turn, _mm_set1_ps(1 - frame.alpha)));
        }
        _mm_storeu_ps((float *)out, position_in(&poses, i, &frame));
        _mm_storeu_ps(out->rotation,
                      _mm_mul_ps(rotation, _mm_div_ps(_mm_set1_ps(1), _mm_sqrt_ps(dot_of(rotation, rotation)))));
    }
}

static block_bounds bound_block(pose_table poses, const group_summary *groups, bool since_last_step)
{
    return epi_portable_kernels.bound_block(poses, groups, since_last_step);
}

static void place_spheres(pose_table poses, const epi_view *view, const group_summary *groups, uint32_t count,
                          sphere_block *block)
{
    const epi_frame frame = view->frame;
    const float bend = view->bend;
    for (uint32_t i = 0; i < count; i++) {
        _mm_store_ps(block->spheres[i], position_in(&poses, groups[i].carrier, &frame));
        block->spheres[i][3] = groups[i].radius + bend * groups[i].sway;
    }
}

static sphere_verdicts test_spheres(const sphere_block *block, const float (*planes)[4], uint32_t plane_count)
{
    const __m128 sign = _mm_set1_ps(-0.0f);
    sphere_verdicts verdicts = {0, 0};
    for (int i = 0; i < SPHERE_BLOCK; i += 4) {
        __m128 x = _mm_load_ps(block->spheres[i]), y = _mm_load_ps(block->spheres[i + 1]);
        __m128 z = _mm_load_ps(block->spheres[i + 2]), radius = _mm_load_ps(block->spheres[i + 3]);
        _MM_TRANSPOSE4_PS(x, y, z, radius);
        __m128 size = _mm_add_ps(_mm_add_ps(_mm_andnot_ps(sign, x), _mm_andnot_ps(sign, y)),
                                 _mm_add_ps(_mm_andnot_ps(sign, z), radius));
        radius = _mm_add_ps(radius, _mm_mul_ps(size, _mm_set1_ps(ROUNDING)));
        __m128 depth = _mm_set1_ps(INFINITY);
        for (uint32_t p = 0; p < plane_count; p++) {
            __m128 plane = _mm_loadu_ps(planes[p]);
            __m128 xy =
                _mm_add_ps(_mm_mul_ps(x, SWIZZLE(plane, 0, 0, 0, 0)), _mm_mul_ps(y, SWIZZLE(plane, 1, 1, 1, 1)));
            __m128 zw = _mm_add_ps(_mm_mul_ps(z, SWIZZLE(plane, 2, 2, 2, 2)), SWIZZLE(plane, 3, 3, 3, 3));
            depth = _mm_min_ps(depth, _mm_add_ps(xy, zw));
        }
        verdicts.touching |= (uint64_t)_mm_movemask_ps(_mm_cmpge_ps(depth, _mm_xor_ps(radius, sign))) << i;
        verdicts.inside |= (uint64_t)_mm_movemask_ps(_mm_cmpge_ps(depth, radius)) << i;
    }
    return verdicts;
}

const kernels epi_sse2_kernels = {EPI_SIMD_SSE2, make_first_moves, transform,     finish_streaming,
                                  draw_poses,    bound_block,      place_spheres, test_spheres};

#endif
