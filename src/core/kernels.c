// The portable kernels, which are the reference for the others, and the choice among them.
#include "kernels.h"

#include "pose.h"

static size_t make_first_moves(move_table to, const epi_move *moves, size_t count)
{
    size_t made = 0;
    while (made < count && is_pose(&moves[made].pose) && make_first_move(&to, &moves[made]))
        made++;
    return made;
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

static void draw_poses(pose_table poses, const epi_frame *frame, epi_range range, epi_draw_pose *out)
{
    for (uint32_t i = 0; i < range.count; i++) {
        epi_pose pose = pose_at(&poses, range.first + i, frame->alpha);
        vec_store_floats(vec_sub(vec_of(pose.position), vec_of(frame->origin)), out[i].position);
        out[i].opacity = 1;
        float scale = 1 / sqrtf(rotation_norm(pose.rotation));
        for (int k = 0; k < 4; k++)
            out[i].rotation[k] = pose.rotation[k] * scale;
    }
}

static block_bounds bound_block(pose_table poses, const group_summary *groups, bool since_last_step)
{
    block_bounds bounds = {0};
    vec low = vec_of(pose_now(&poses, groups->carrier)->position), high = low;
    for (const group_summary *at = groups; at < groups + SPHERE_BLOCK; at++) {
        vec now = vec_of(pose_now(&poses, at->carrier)->position);
        vec before = since_last_step ? vec_of(pose_before(&poses, at->carrier)->position) : now;
        low = vec_min(low, vec_min(now, before));
        high = vec_max(high, vec_max(now, before));
        bounds.radius = max_float(bounds.radius, at->radius);
        bounds.sway = max_float(bounds.sway, at->sway);
        bounds.flags = at->flags > bounds.flags ? at->flags : bounds.flags;
    }
    vec_store(low, bounds.min);
    vec_store(high, bounds.max);
    return bounds;
}

static void place_spheres(pose_table poses, const epi_view *view, const group_summary *groups, uint32_t count,
                          sphere_block *block)
{
    for (uint32_t i = 0; i < count; i++) {
        epi_pose pose = pose_at(&poses, groups[i].carrier, view->frame.alpha);
        vec_store_floats(vec_sub(vec_of(pose.position), vec_of(view->frame.origin)), block->spheres[i]);
        block->spheres[i][3] = groups[i].radius + view->bend * groups[i].sway;
    }
}

static sphere_verdicts test_spheres(const sphere_block *block, const float (*planes)[4], uint32_t plane_count)
{
    sphere_verdicts verdicts = {0, 0};
    for (int i = 0; i < SPHERE_BLOCK; i++) {
        const float *s = block->spheres[i];
        float depth = INFINITY, radius = s[3] + ROUNDING * (fabsf(s[0]) + fabsf(s[1]) + fabsf(s[2]) + s[3]);
        for (uint32_t p = 0; p < plane_count; p++)
            depth = min_float(depth, planes[p][0] * s[0] + planes[p][1] * s[1] + planes[p][2] * s[2] + planes[p][3]);
        verdicts.touching |= (uint64_t)(depth >= -radius) << i;
        verdicts.inside |= (uint64_t)(depth >= radius) << i;
    }
    return verdicts;
}

const kernels epi_portable_kernels = {EPI_SIMD_PORTABLE, make_first_moves, transform,     finish_streaming,
                                      draw_poses,        bound_block,      place_spheres, test_spheres};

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
