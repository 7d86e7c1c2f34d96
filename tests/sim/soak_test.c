// Random shots and blasts on the demo level. EPI_SOAK_ACTIONS sets how many.
#include "mesh/random.h"
#include "sim/scene.h"
#include "stage/stage.h"
#include "support/files.h"
#include "support/program.h"

#include <malloc.h>

#define MOST_DEBRIS 200
#define STEPS_BETWEEN 3
#define STEPS_TO_CALM 300
#define HEAP_SLACK 2000000
#define HEAP_FOR_A_BODY 40000

static void assert_sound(const scene *s)
{
    const epi_world *world = sim_world(s->sim);
    sim_body_info body;
    uint32_t living = 0;
    for (sim_id id = 0; id < sim_id_limit(s->sim); id++) {
        if (!sim_read_body(s->sim, id, &body))
            continue;
        assert_true(vec_is_finite(vec_of(body.center)) && vec_is_finite(vec_of_floats(body.velocity)) &&
                    vec_is_finite(vec_of_floats(body.spin)));
        living++;
    }
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    assert_int_equal(stats.bodies, living);

    g_autofree epi_decor *ids = g_new(epi_decor, stats.decor);
    assert_int_equal(epi_list_decor(world, (epi_body){0}, ids, stats.decor), stats.decor);
    for (uint32_t i = 0; i < stats.decor; i++) {
        epi_decor_desc decor;
        require(epi_read_decor(world, &ids[i], 1, EPI_SPACE_WORLD, &decor, sizeof decor) == EPI_OK);
        assert_true(vec_is_finite(vec_of(decor.transform.position)) &&
                    vec_is_finite(vec_of_floats(decor.transform.basis)));
        assert_true(EPI_IS_NULL(decor.body) || sim_id_of(s->sim, decor.body) != SIM_NO_BODY);
    }
}

static vec random_offset(epi_random *random, float size)
{
    const float x = epi_random_between(random, -size, size), y = epi_random_between(random, 0, size / 2);
    return (vec){x, y, epi_random_between(random, -size, size)};
}

// Aims at a body, since most of the level is empty air.
static void strike_at_random(scene *s, epi_random *random)
{
    sim_body_info target;
    while (!sim_read_body(s->sim, epi_random_below(random, sim_id_limit(s->sim)), &target))
        continue;
    const vec offset = random_offset(random, 6);
    float direction[3];
    vec_store_canonical(vec_scale(offset, -1), direction);
    if (epi_random_below(random, 4) > 0)
        sim_shoot(s->sim, VEC_ARRAY(vec_add(vec_of(target.center), offset)), direction, 300, NULL);
    else
        sim_blast(s->sim, VEC_ARRAY(vec_step(vec_of(target.center), offset, 0.2)), 4, 500);
}

// As a game would, so that what exists levels off while breaks go on.
static void clear_oldest_debris(scene *s, uint32_t most)
{
    uint32_t kept = 0;
    sim_body_info body;
    for (sim_id id = sim_id_limit(s->sim); id-- > epi_level_about(s->level)->body_count;)
        if (sim_read_body(s->sim, id, &body) && ++kept > most)
            sim_remove(s->sim, id);
}

// Springs give back what they stored, and bodies that overlap are lifted apart, so a step may gain a little energy.
// Returns the gain of all the steps but those that break something, which changes what is counted.
static double run_sanely(scene *s, int steps)
{
    double total = 0;
    for (int i = 0; i < steps; i++) {
        const energy before = measure_energy(s);
        const uint32_t breaks = sim_read_stats(s->sim).breaks;
        run(s, 1);
        assert_near(widest_joint(s), 0, 1);
        if (sim_read_stats(s->sim).breaks != breaks)
            continue;
        const energy after = measure_energy(s);
        const double gain = after.kinetic + after.potential - before.kinetic - before.potential;
        assert_near(fmax(gain, 0), 0, 0.1 * before.kinetic + 0.05 * SIM_GRAVITY * after.awake_mass + 1);
        total += gain;
    }
    return total;
}

// A sanitizer replaces malloc, so the C library's count stays at zero. The symbol is null where there is none.
// NOLINTNEXTLINE(bugprone-reserved-identifier): GCC has no header that declares it
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t heap_in_use(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(the_demo_survives_random_shots_and_blasts)
{
    const char *setting = g_getenv("EPI_SOAK_ACTIONS"), *path = scratch_path("demo.glb");
    const int actions = setting ? (int)g_ascii_strtoll(setting, NULL, 10) : 100;
    g_auto(test_run) demo = EPIPHYTE("demo", "-o", path, "--decor", setting ? "200000" : "5000");
    assert_exit(demo, 0);
    g_auto(scene) s = open_scene(path);
    start(&s);
    size_t heap_halfway = SIZE_MAX / 2;
    uint32_t bodies_halfway = 0;
    epi_random random = {7};
    for (int done = 1; done <= actions; done++) {
        strike_at_random(&s, &random);
        clear_oldest_debris(&s, MOST_DEBRIS);
        run_sanely(&s, STEPS_BETWEEN);
        if (done % MAX(actions / 10, 1) != 0)
            continue;
        assert_sound(&s);
        const sim_stats stats = sim_read_stats(s.sim);
        print_message("%d actions: %u breaks, %u bodies, %u awake, heap %zu kB\n", done, stats.breaks, stats.bodies,
                      stats.awake, heap_in_use() / 1000);
        if (done == actions / 2) {
            heap_halfway = heap_in_use();
            bodies_halfway = stats.bodies;
        }
        // In a long run, debris that was all splinters may come to be all branches.
        const size_t more_bodies = setting ? MOST_DEBRIS : MAX(stats.bodies, bodies_halfway) - bodies_halfway;
        assert_true(heap_in_use() > 0);
        assert_true(heap_in_use() <= heap_halfway + HEAP_SLACK + more_bodies * HEAP_FOR_A_BODY);
    }
    assert_true(sim_read_stats(s.sim).breaks > (uint32_t)MIN(actions / 5, 100));
    assert_true(run_sanely(&s, STEPS_TO_CALM) < 0);
    assert_true(sim_read_stats(s.sim).joints > 0 || setting); // a long run breaks all that had any
    assert_near(widest_joint(&s), 0, 0.05);
    clear_oldest_debris(&s, 0);
    assert_true(heap_in_use() <= heap_halfway + HEAP_SLACK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_demo_survives_random_shots_and_blasts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
