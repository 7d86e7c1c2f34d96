// Forests of dormant trees: what they take, and that a step among them costs only what it touches.
#include "bench.h"

#include "author/prefab.h"
#include "author/save.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "gltf/instances.h"
#include "level/keys.h"
#include "mesh/primitives.h"
#include "mesh/random.h"
#include "sim/sim.h"

#define SPACING 6.0 // metres between trees
#define LARGE_SIDE 1000u
#define SMALL_SIDE 32u
#define SWEPT_SIDE 317u
#define FELLED 12 // in the action
#define ACTION_STEPS 300
#define WOKEN 400
#define SHOT 300.0f

// --- The level ---

static uint32_t add_shape(epi_document *document, uint32_t parent, const char *name, epi_mesh *mesh, float height)
{
    const uint32_t node = epi_document_add_node(document, parent, name);
    epi_mesh_transform(mesh, (float[16]){1, [5] = 1, [10] = 1, [13] = height, [15] = 1});
    epi_document_set_mesh(document, node, epi_document_add_mesh(document, mesh, name));
    epi_mesh_free(mesh);
    return node;
}

// A jittered grid, whose middle is the same at every size.
static epi_instance tree_at(int column, int row)
{
    epi_random random = {(uint64_t)(column + 100000) << 32 | (uint32_t)(row + 100000)};
    epi_instance tree = EPI_INSTANCE_DEFAULTS;
    tree.translation[0] = (float)(column * SPACING) + epi_random_between(&random, -2, 2);
    tree.translation[2] = (float)(row * SPACING) + epi_random_between(&random, -2, 2);
    const float turn = epi_random_between(&random, 0, (float)G_PI);
    tree.rotation[1] = sinf(turn);
    tree.rotation[3] = cosf(turn);
    tree.scale[0] = tree.scale[1] = tree.scale[2] = epi_random_between(&random, 0.8f, 1.3f);
    return tree;
}

// As a file, so that what loading keeps of that is counted too. Its trees are in no order, as a scattered forest's are.
static GBytes *write_forest(uint32_t side)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    const float half = (float)(side * SPACING);
    const uint32_t ground = add_shape(document, EPI_NONE, "Ground", epi_mesh_box((float[]){half, 1, half}, NULL), -1);
    epi_document_set_choice(document, ground, EPI_KEY_BODY, "static");
    const uint32_t trunk = add_shape(document, EPI_NONE, "Trunk", epi_mesh_cylinder(0.3f, 0.15f, 4, 10, NULL), 4);
    epi_document_set_choice(document, trunk, EPI_KEY_BODY, "static");
    epi_document_set_choice(document, trunk, EPI_KEY_BREAK, "cut");
    epi_document_set_number(document, add_shape(document, trunk, "Crown", epi_mesh_sphere(2, 12, NULL), 7),
                            EPI_KEY_SWAY, 0.1);

    g_autofree epi_instance *trees = g_new(epi_instance, (size_t)side * side);
    epi_random random = {1};
    for (uint32_t i = 0; i < side * side; i++) {
        const uint32_t other = epi_random_below(&random, i + 1);
        trees[i] = trees[other];
        trees[other] = tree_at((int)(i % side) - (int)side / 2, (int)(i / side) - (int)side / 2);
    }
    const uint32_t forest = epi_document_add_node(document, ground, "Forest");
    epi_document_add_instances(document, forest, trees, side * side);
    epi_error error = {0};
    const bool made =
        epi_document_make_prefab(document, trunk, &error) && epi_document_set_copy(document, forest, trunk, &error);
    GBytes *file = made ? epi_document_encode(document, true, &error) : NULL;
    expect(file, error.message);
    return file;
}

typedef struct forest {
    epi_level *level;
    sim *sim;
    double bytes;
} forest;

static forest load_forest(uint32_t side, sim_broadphase broadphase)
{
    g_autoptr(GBytes) file = write_forest(side);
    epi_error error = {0};
    const double before = heap_bytes();
    forest f = {.level = epi_load_level_memory(g_bytes_get_data(file, NULL), g_bytes_get_size(file), NULL, &error)};
    f.sim = f.level ? sim_create(f.level, &(sim_options){.broadphase = broadphase}, &error) : NULL;
    expect(f.sim, error.message);
    f.bytes = heap_bytes() - before;
    return f;
}

static void free_forest(forest *f)
{
    sim_destroy(f->sim);
    epi_destroy_level(f->level);
}

// From so near that no other trunk is in the way. Returns the one that it hit.
static sim_id aim(sim *s, const epi_instance *tree, float impulse)
{
    sim_hit hit;
    const double from[3] = {tree->translation[0] - 0.8, 1.5, tree->translation[2]};
    expect(impulse > 0 ? sim_shoot(s, from, (float[]){1, 0, 0}, impulse, &hit)
                       : sim_cast_ray(s, from, (float[]){1, 0, 0}, 1, &hit),
           "a shot missed a tree");
    return hit.body;
}

// --- Steps ---

// The same in both forests: a walk, while trees are shot down into their neighbours. They take turns at each step.
static void play_side_by_side(forest both[2], int round, double seconds[2])
{
    sim_walker walkers[2] = {{.feet = {0, 0, 3}}, {.feet = {0, 0, 3}}};
    for (int step = 0; step < ACTION_STEPS; step++) {
        for (int i = 0; i < 2; i++) {
            const double start = cpu_seconds();
            if (step % (ACTION_STEPS / FELLED) == 0) {
                const epi_instance tree = tree_at(2 * (step / (ACTION_STEPS / FELLED)) - FELLED, 2 * round - 14);
                aim(both[i].sim, &tree, SHOT);
            }
            sim_step(both[i].sim);
            sim_walk(both[i].sim, &walkers[i], (float[]){5, 0, 0.5f}, false);
            seconds[i] += (cpu_seconds() - start) / ACTION_STEPS;
        }
    }
    expect(sim_read_stats(both[0].sim).breaks == sim_read_stats(both[1].sim).breaks &&
               sim_read_stats(both[0].sim).breaks >= FELLED,
           "the two forests did not lose the same trees");
}

static void time_steps(forest both[2])
{
    g_autofree double *smalls = g_new(double, (size_t)timing_rounds), *larges = g_new(double, (size_t)timing_rounds);
    for (int round = 0; round < timing_rounds; round++) {
        double seconds[2] = {0, 0};
        play_side_by_side(both, round, seconds);
        smalls[round] = seconds[0];
        larges[round] = seconds[1];
    }
    report_ratio("forest_step_growth", typical(smalls, (size_t)timing_rounds), typical(larges, (size_t)timing_rounds),
                 "a step of walking and felling among a thousand trees", "among a million");
}

// --- Waking ---

// Waking includes the ray that finds the tree.
static void time_waking(sim *s)
{
    double wakes[WOKEN], cuts[WOKEN];
    for (int i = 0; i < WOKEN; i++) {
        const epi_instance tree = tree_at(100 + i % 20 * 17, -400 + i / 20 * 31);
        const double start = cpu_seconds();
        const sim_id id = aim(s, &tree, 0);
        const double woken = cpu_seconds();
        expect(sim_cut(s, id, (double[]){0, 1.5, 0}, (float[]){0, 1, 0}), "a tree was not cut");
        wakes[i] = woken - start;
        cuts[i] = cpu_seconds() - woken;
    }
    report_ratio("forest_wake_vs_cut", typical(wakes, WOKEN), typical(cuts, WOKEN), "waking one of the million",
                 "cutting it");
}

// Six times as many trees as the budget has bodies, of which some from all over the forest are shot down.
static void fell_with_sweep16(void)
{
    forest f = load_forest(SWEPT_SIDE, SIM_SWEEP16);
    uint32_t shots = 0;
    for (uint32_t i = 0; i < SWEPT_SIDE * SWEPT_SIDE; i += 331, shots++) {
        const epi_instance tree =
            tree_at((int)(i % SWEPT_SIDE) - (int)SWEPT_SIDE / 2, (int)(i / SWEPT_SIDE) - (int)SWEPT_SIDE / 2);
        aim(f.sim, &tree, SHOT);
        sim_step(f.sim);
    }
    const sim_stats stats = sim_read_stats(f.sim);
    expect(!sim_take_warning(f.sim), "the budget refused a tree");
    report("forest_sweep16_felled", (double)stats.breaks / shots, "of %u trees shot at, among %u, in a budget of %u",
           shots, SWEPT_SIDE * SWEPT_SIDE, stats.max_bodies);
    free_forest(&f);
}

void bench_forest(void)
{
    forest both[2] = {load_forest(SMALL_SIDE, SIM_TREE), load_forest(LARGE_SIDE, SIM_TREE)};
    report("forest_bytes_per_tree",
           (both[1].bytes - both[0].bytes) / (LARGE_SIDE * LARGE_SIDE - SMALL_SIDE * SMALL_SIDE),
           "a dormant trunk and crown: all the heap of the level, the stage, the world and the sim");
    time_steps(both);
    time_waking(both[1].sim);
    free_forest(&both[0]);
    free_forest(&both[1]);
    fell_with_sweep16();
}
