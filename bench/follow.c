// Following against flat arrays, in the first scene and in awkward ones.
#include "scene.h"

static void follow_and_cull(void *s)
{
    follow(s);
    cull_everything(s);
}

// Gives the seconds of following, of following and culling, and of the flat arrays.
static void race_flat(bench_scene *s, double seconds[3])
{
    race((runner[]){{follow, step_physics, s, false},
                    {follow_and_cull, step_physics, s, false},
                    {follow_flat, step_physics, s, false}},
         3, seconds);
    expect_same_matrices(s);
}

// The flat arrays are larger than any cache, so running them leaves nothing of ours there.
static void step_with_cold_caches(void *s)
{
    follow_flat(s);
    step_physics(s);
}

void bench_follow(void)
{
    double before = heap_bytes();
    g_autoptr(bench_scene) s = new_scene(FIRST_SCENE);
    double seconds[3], bytes = (double)stats_of(s->world).bytes;
    race_flat(s, seconds);
    report_ratio("follow_speedup", seconds[0], seconds[2], "poses in", "flat mat4 arrays");
    report_ratio("follow_cold_speedup", time_runner((runner){follow, step_with_cold_caches, s, false}), seconds[2],
                 "with cold caches", "flat mat4 arrays");
    report("bytes_per_decor", bytes / (double)s->decor_count, "%.1f MB in the core; flat arrays take 128 each",
           bytes / 1e6);

    double arrays = (double)(s->decor_count * (2 * sizeof(flat_matrix) + sizeof(epi_decor) + sizeof(epi_span)) +
                             s->move_count * sizeof(epi_move));
    double held = heap_bytes() - before - arrays;
    expect(held < 1.01 * bytes, "the core holds more memory than it reports");
}

static void report_awkward(const char *name, const char *work, bench_scene *s)
{
    // A few seconds into the game, when the bodies that never move have been indexed.
    for (int step = 0; step < 200; step++) {
        step_physics(s);
        follow(s);
    }
    double seconds[3];
    race_flat(s, seconds);
    char key[64];
    report_ratio(join_key(key, name, "speedup"), seconds[0], seconds[2], work, "flat arrays");
    report_ratio(join_key(key, name, "culled_speedup"), seconds[1], seconds[2], "and culled too",
                 "flat arrays, not culled");
}

static void report_fraction_in_view(bench_scene *s)
{
    bench_camera camera = look((float[]){0, 3, 0}, (float[]){0, 3, -1}, 60);
    expect_ok(epi_cull(s->world, &camera.culling, s->spans, s->span_capacity, &s->span_count));
    double kept = 0;
    for (size_t i = 0; i < s->span_count; i++)
        kept += s->spans[i].count;
    expect(kept > 0 && kept < 0.05 * (double)s->decor_count, "the one body was not culled in parts");
    report("one_body_kept_percent", 100 * kept / (double)s->decor_count,
           "of them, by a camera that sees 60 m of its 600");
}

void bench_awkward(void)
{
    const struct {
        const char *name, *work;
        scene_shape shape;
    } cases[] = {
        {"shuffled", "shuffled ids", {16000, 64, 1, 1, true, 1}},
        {"one_each", "one decor on each of 100,000 bodies", {100000, 1, 1, 1, false, 1}},
        {"mixed_kinds", "20 kinds on each body", {16000, 64, 20, 1, false, 1}},
        {"few_moving", "1% of bodies moving", {16000, 64, 1, 100, false, 1}},
        {"one_body", "a million on one body", {1, 1000000, 1, 1, false, 300}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(bench_scene) s = new_scene(cases[i].shape);
        report_awkward(cases[i].name, cases[i].work, s);
        if (cases[i].shape.bodies == 1)
            report_fraction_in_view(s);
    }
}
