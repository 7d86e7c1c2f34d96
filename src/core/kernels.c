// The portable kernels, which are the reference for the others, and the choice among them.
#include "kernels.h"

#include "pose.h"

static bool check_moves(const epi_move *moves, size_t count, const pose_state *states, uint32_t state_count)
{
    for (const epi_move *move = moves; move < moves + count; move++) {
        if (move->body.index >= state_count || !is_alive(states[move->body.index].generation, move->body.generation) ||
            !is_pose(&move->pose))
            return false;
    }
    return true;
}

static void transform(const float pose[12], const float *matrices, uint32_t count, float *out, bool stream)
{
    (void)stream;
    for (uint32_t axis = 0; axis < 4 * count; axis++, matrices += 3, out += 3) {
        for (int row = 0; row < 3; row++) {
            float turned = pose[row] * matrices[0] + pose[3 + row] * matrices[1] + pose[6 + row] * matrices[2];
            out[row] = axis % 4 == 3 ? turned + pose[9 + row] : turned;
        }
    }
}

static void finish_streaming(void)
{
}

static void draw_poses(const epi_pose *const sides[2], const pose_state *states, epi_range range,
                       const double origin[3], epi_draw_pose *out)
{
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        *out++ = draw_pose_of(&sides[states[i].stamp & STAMP_SIDE][i], origin);
}

static sphere_verdicts test_spheres(const sphere_block *spheres, const float (*planes)[4], uint32_t plane_count)
{
    sphere_verdicts verdicts = {0, 0};
    for (int i = 0; i < SPHERE_BLOCK; i++) {
        float depth = INFINITY;
        for (uint32_t p = 0; p < plane_count; p++) {
            const float *plane = planes[p];
            depth = min_float(depth, plane[0] * spheres->x[i] + plane[1] * spheres->y[i] + plane[2] * spheres->z[i] +
                                         plane[3]);
        }
        verdicts.touching |= (uint64_t)(depth >= -spheres->radius[i]) << i;
        verdicts.inside |= (uint64_t)(depth >= spheres->radius[i]) << i;
    }
    return verdicts;
}

const kernels epi_portable_kernels = {EPI_SIMD_PORTABLE, check_moves, transform,
                                      finish_streaming,  draw_poses,  test_spheres};

const kernels *epi_choose_kernels(epi_simd most)
{
#ifdef EPI_X86_KERNELS
    if (most >= EPI_SIMD_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &epi_avx2_kernels;
    if (most >= EPI_SIMD_SSE2)
        return &epi_sse2_kernels;
#endif
    (void)most;
    return &epi_portable_kernels;
}
