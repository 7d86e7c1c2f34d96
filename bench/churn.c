// Decor that comes and goes, in a small world and a large one.
#include "scene.h"

#define CHURN 10000

typedef struct churning {
    bench_scene *scene;
    epi_random random;
    epi_decor removed[CHURN];
    epi_decor_desc descs[CHURN];
    epi_record *copy; // a renderer's
    double uploaded, frames;
} churning;

// Takes decor at random, and plans as many on bodies at random.
static void plan_frame(void *context)
{
    churning *c = context;
    bench_scene *s = c->scene;
    for (uint32_t i = 0; i < CHURN; i++) {
        uint32_t place = i + epi_random_below(&c->random, (uint32_t)s->decor_count - i);
        c->removed[i] = s->decor[place];
        s->decor[place] = s->decor[i];
        float x = epi_random_between(&c->random, -1, 1), z = epi_random_between(&c->random, -1, 1);
        c->descs[i] = random_tuft(&c->random, s->first_kind, x, 0.5, z);
        c->descs[i].body = s->moves[epi_random_below(&c->random, s->shape.bodies)].body;
        c->descs[i].space = EPI_SPACE_BODY;
    }
}

static void churn_frame(void *context)
{
    churning *c = context;
    epi_world *world = c->scene->world;
    expect_ok(epi_remove_decor(world, c->removed, CHURN));
    expect_ok(epi_add_decor(world, c->descs, CHURN, c->scene->decor));
    for (epi_range range = {0, 0}; epi_next_changed_records(world, &range); c->uploaded += range.count)
        expect_ok(epi_read_records(world, range, c->copy + range.first));
    epi_clear_changes(world, &(epi_frame){.alpha = 1});
    c->frames++;
}

static void expect_true_copy(const churning *c)
{
    const epi_world *world = c->scene->world;
    for (uint32_t index = 0, records = stats_of(world).records; index < records; index++) {
        epi_record record;
        expect_ok(epi_read_records(world, (epi_range){index, 1}, &record));
        expect(EPI_IS_NULL(epi_record_decor(world, index)) ||
                   memcmp((const char *)&record, (const char *)&c->copy[index], sizeof record) == 0,
               "a record changed and was not reported");
    }
}

static void report_churn(uint32_t bodies, const char *size)
{
    scene_shape shape = FIRST_SCENE;
    shape.bodies = bodies;
    g_autoptr(bench_scene) s = new_scene(shape);
    g_autofree epi_record *copy = g_new(epi_record, 3 * s->decor_count);
    g_autofree churning *c = g_new0(churning, 1);
    c->scene = s;
    c->copy = copy;
    // Until it has all been replaced once, the world is still as tidy as it was loaded.
    for (size_t replaced = 0; replaced < s->decor_count; replaced += CHURN) {
        plan_frame(c);
        churn_frame(c);
    }
    c->uploaded = c->frames = 0;
    double seconds = time_runner((runner){churn_frame, plan_frame, c, false});
    epi_stats stats = stats_of(s->world);
    expect(stats.decor == s->decor_count, "decor was lost");
    expect_true_copy(c);

    g_autofree char *time_key = g_strconcat("churn_", size, "_ms", NULL);
    g_autofree char *upload_key = g_strconcat("churn_", size, "_uploads", NULL);
    g_autofree char *storage_key = g_strconcat("churn_", size, "_storage", NULL);
    report(time_key, seconds * 1e3, "a frame among %zu decor, with copying out what changed", s->decor_count);
    report(upload_key, c->uploaded / c->frames / (2 * CHURN), "records for each decor removed or added");
    report(storage_key, (double)stats.records / stats.decor, "records for each decor that lives");
}

void bench_churn(void)
{
    report_churn(1600, "small");
    report_churn(16000, "large");
}
