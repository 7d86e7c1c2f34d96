// World matrices for a host's own renderer, against copying as many bytes.
#include "scene.h"

typedef struct export_job {
    const bench_scene *scene;
    const epi_span *spans;
    size_t span_count;
    float *matrices;
} export_job;

static void *export_spans(void *context)
{
    const export_job *job = context;
    expect_ok(
        epi_read_matrices(job->scene->world, &(epi_frame){.alpha = 1}, job->spans, job->span_count, job->matrices));
    return NULL;
}

static void export_all(void *job)
{
    export_spans(job);
}

static void export_on_two_threads(void *context)
{
    export_job first = *(export_job *)context, second = first;
    first.span_count /= 2;
    second.spans += first.span_count;
    second.span_count -= first.span_count;
    for (size_t i = 0; i < first.span_count; i++)
        second.matrices += 12 * first.spans[i].count;
    GThread *helper = g_thread_new("export", export_spans, &second);
    export_spans(&first);
    g_thread_join(helper);
}

static size_t bytes_of(const bench_scene *s)
{
    return s->decor_count * sizeof(float[12]);
}

static void copy_bytes(void *context)
{
    const export_job *job = context;
    memcpy(job->matrices, job->scene->locals, bytes_of(job->scene));
}

// The scene's own check has compared each span's matrices with the rival's.
static void expect_all_written(work_function *work, export_job *job)
{
    memset(job->matrices, 0, bytes_of(job->scene));
    work(job);
    const float *written = job->matrices;
    for (const epi_span *span = job->spans; span < job->spans + job->span_count; written += 12 * span++->count) {
        float alone[64][12];
        expect_ok(epi_read_matrices(job->scene->world, &(epi_frame){.alpha = 1}, span, 1, alone[0]));
        expect(memcmp((const char *)alone, (const char *)written, span->count * sizeof *alone) == 0,
               "matrices read in bulk differ from those read a span at a time");
    }
}

void bench_export(void)
{
    g_autoptr(bench_scene) s = new_scene(FIRST_SCENE);
    expect_same_matrices(s);
    export_job job = {s, s->spans, s->span_count, g_aligned_alloc(1, bytes_of(s), 64)};
    double seconds[4];
    race((runner[]){{copy_bytes, NULL, &job, false},
                    {export_all, NULL, &job, false},
                    {export_all, NULL, &job, true},
                    {export_on_two_threads, NULL, &job, true}},
         4, seconds);
    expect_all_written(export_all, &job);
    expect_all_written(export_on_two_threads, &job);
    report_ratio("export_vs_memcpy", seconds[1], seconds[0], "3x4 matrices", "memcpy");
    report_ratio("export_two_threads_speedup", seconds[3], seconds[2], "two threads", "one");
    g_aligned_free(job.matrices);
}
