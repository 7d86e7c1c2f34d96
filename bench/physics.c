// What 16,000 tufts cost as decor and as rigid bodies, beside 1,000 balls that roll among them.
#include "scene.h"

#include "physics/physics.h"
#include "sim/mass.h"

#define TUFTS 16000
#define BALLS 1000
#define STEPS 61

typedef struct pitch {
    physics *engine;
    epi_world *world;
    epi_body balls[BALLS];
    epi_move moves[BALLS];
} pitch;

typedef struct cost {
    double add_seconds, added_bytes, step_seconds;
} cost;

static physics_body_desc body_desc(physics_motion motion, const physics_collider *collider, double x, double y,
                                   double z)
{
    return (physics_body_desc){.motion = motion,
                               .pose = {{x, y, z}, {0, 0, 0, 1}},
                               .colliders = collider,
                               .collider_count = 1,
                               .mass = sim_measure(collider, 1),
                               .gravity_factor = 1};
}

static void add_ground_and_balls(pitch *p)
{
    physics_collider ground = {.shape = PHYSICS_BOX, .pose.rotation[3] = 1, .half_extents = {100, 1, 100}};
    physics_body_desc desc = body_desc(PHYSICS_STATIC, &ground, 0, -1, 0);
    physics_add_body(p->engine, &desc);
    physics_collider ball = {.shape = PHYSICS_SPHERE, .pose.rotation[3] = 1, .radius = 0.3f};
    for (uint32_t i = 0; i < BALLS; i++) {
        epi_body_desc stand_in = EPI_BODY_DEFAULTS;
        stand_in.pose = grid_pose(i, BALLS);
        expect_ok(epi_add_body(p->world, &stand_in, &p->balls[i]));
        desc = body_desc(PHYSICS_DYNAMIC, &ball, stand_in.pose.position[0], 0.3, stand_in.pose.position[2]);
        desc.velocity[0] = 3;
        desc.user = i;
        physics_add_body(p->engine, &desc);
    }
}

static void add_tufts(pitch *p, bool as_bodies)
{
    epi_kind_desc tuft = tuft_desc();
    epi_kind kind;
    expect_ok(epi_add_kind(p->world, &tuft, &kind));
    physics_collider box = {.shape = PHYSICS_BOX, .pose.rotation[3] = 1, .half_extents = {0.15f, 0.25f, 0.15f}};
    epi_random random = {5};
    for (int i = 0; i < TUFTS; i++) {
        float x = epi_random_between(&random, -64, 64), z = epi_random_between(&random, -64, 64);
        if (as_bodies) {
            physics_body_desc desc = body_desc(PHYSICS_STATIC, &box, x, 0.25, z);
            expect(physics_add_body(p->engine, &desc), "the physics engine refused a body");
        } else {
            epi_decor_desc desc = random_tuft(&random, kind, x, 0.25, z);
            expect_ok(epi_add_decor(p->world, &desc, 1, NULL));
        }
    }
}

static void step(pitch *p)
{
    physics_changes changes = physics_step(p->engine, 1 / 60.0);
    for (size_t i = 0; i < changes.moved_count; i++) {
        physics_pose pose = physics_body_pose(changes.moved[i]);
        p->moves[i].body = p->balls[physics_body_user(changes.moved[i])];
        memcpy(p->moves[i].pose.position, pose.position, sizeof pose.position);
        memcpy(p->moves[i].pose.rotation, pose.rotation, sizeof pose.rotation);
    }
    expect_ok(epi_begin_step(p->world, 1 / 60.0f));
    expect_ok(epi_move_bodies(p->world, p->moves, changes.moved_count));
}

static cost measure(physics_broadphase broadphase, bool as_bodies)
{
    g_autofree pitch *p = g_new0(pitch, 1);
    p->world = new_world();
    p->engine = physics_create(
        &(physics_desc){broadphase, TUFTS + BALLS + 1, {-100, -10, -100}, {100, 10, 100}, {0, -9.81, 0}});
    add_ground_and_balls(p);
    cost spent = {-cpu_seconds(), -heap_bytes(), 0};
    add_tufts(p, as_bodies);
    spent.add_seconds += cpu_seconds();
    spent.added_bytes += heap_bytes();

    double samples[STEPS];
    for (int i = 0; i < STEPS; i++) {
        double start = cpu_seconds();
        step(p);
        samples[i] = cpu_seconds() - start;
    }
    spent.step_seconds = typical(samples, STEPS);
    physics_destroy(p->engine);
    epi_destroy_world(p->world);
    return spent;
}

// One ball falls past the others, which sleep.
static physics *make_dormitory(uint32_t sleepers)
{
    physics *engine = physics_create(&(physics_desc){PHYSICS_TREE, sleepers + 1, .gravity = {0, -9.81, 0}});
    physics_collider ball = {.shape = PHYSICS_SPHERE, .pose.rotation[3] = 1, .radius = 0.3f};
    for (uint32_t i = 0; i <= sleepers; i++) {
        const epi_pose place = grid_pose(i, sleepers + 1);
        physics_body_desc desc = body_desc(PHYSICS_DYNAMIC, &ball, place.position[0], 0, place.position[2]);
        desc.asleep = i > 0;
        physics_add_body(engine, &desc);
    }
    return engine;
}

static void step_dormitory(void *engine)
{
    for (int i = 0; i < STEPS; i++)
        expect(physics_step(engine, 1 / 60.0).moved_count == 1, "a sleeping body moved");
}

static void report_sleepers(void)
{
    physics *small = make_dormitory(TUFTS / 10), *large = make_dormitory(TUFTS);
    double seconds[2];
    race((runner[]){{.run = step_dormitory, .context = small}, {.run = step_dormitory, .context = large}}, 2, seconds);
    report_growth("sleep_growth", seconds[0] / STEPS, seconds[1] / STEPS, "a step of one body among 1,600 that sleep");
    physics_destroy(small);
    physics_destroy(large);
}

void bench_physics(void)
{
    cost decor = measure(PHYSICS_TREE, false), bodies[3];
    for (physics_broadphase broadphase = PHYSICS_TREE; broadphase <= PHYSICS_SWEEP32; broadphase++)
        bodies[broadphase] = measure(broadphase, true);
    double best = MIN(bodies[0].step_seconds, MIN(bodies[1].step_seconds, bodies[2].step_seconds));
    report_ratio("decor_step_speedup", decor.step_seconds, best, "a step with 16,000 tufts as decor",
                 "as static bodies, in the fastest broadphase");
    report("decor_bytes_per_tuft", decor.added_bytes / TUFTS, "added one at a time");
    report("body_bytes_per_tuft", bodies[0].added_bytes / TUFTS, "in the physics engine");

    const char *const names[] = {"tree", "sweep16", "sweep32"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *add_key = g_strconcat(names[i], "_insert_ms", NULL),
                        *step_key = g_strconcat(names[i], "_step_ms", NULL);
        report(add_key, bodies[i].add_seconds * 1e3, "to add the 16,000 bodies");
        report(step_key, bodies[i].step_seconds * 1e3, "a step with them");
    }
    report_sleepers();
}
