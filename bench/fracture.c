// The time that one break holds up a running level, from the action to its pieces being in both worlds.
#include "bench.h"

#include "author/import.h"
#include "gltf/art.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "mesh/builder.h"
#include "mesh/primitives.h"
#include "mesh/random.h"
#include "sim/sim.h"

#define CELLS 64
#define FORKS 5
#define LEAVES_ON_A_TWIG 8

typedef struct felling {
    epi_level *level;
    sim *sim;
    double middle[3];
} felling;

// --- A tree like a stock one: limbs that run into each other, and leaves on cut-out cards ---

static vec random_direction(epi_random *random)
{
    float xyz[3];
    for (int i = 0; i < 3; i++)
        xyz[i] = epi_random_between(random, -1, 1);
    return vec_unit(vec_of_floats(xyz));
}

static void add_leaf(epi_builder *builder, vec at, epi_random *random)
{
    static const epi_material card = {.color = {0.2f, 0.5f, 0.1f, 1}, .alpha_cutoff = 0.5f, .double_sided = true};
    const vec along = random_direction(random), across = vec_across(along);
    epi_vertex corners[4] = {0};
    for (int i = 0; i < 4; i++)
        vec_store_floats(vec_step(vec_step(at, along, i < 2 ? 0.05 : 0.35), across, i % 3 ? 0.1 : -0.1),
                         corners[i].position);
    epi_builder_add_flat(builder, &card, &corners[0], &corners[1], &corners[2]);
    epi_builder_add_flat(builder, &card, &corners[0], &corners[2], &corners[3]);
}

static void add_limb(epi_builder *builder, vec from, vec along, float length, int forks, epi_random *random)
{
    const float radius = length * length / 40;
    g_autoptr(epi_mesh) limb = epi_mesh_cylinder(radius, radius * 0.7f, length * 0.52f, 4 + (uint32_t)forks, NULL);
    float matrix[16] = {[15] = 1};
    vec_store_floats(vec_across(along), matrix);
    vec_store_floats(along, matrix + 4);
    vec_store_floats(vec_cross(vec_across(along), along), matrix + 8);
    vec_store_floats(vec_step(from, along, length / 2), matrix + 12);
    epi_mesh_transform(limb, matrix);
    for (uint32_t t = 0; t < limb->index_count / 3; t++)
        epi_builder_add_from(builder, limb, t);
    const vec tip = vec_step(from, along, length);
    for (int i = 0; forks == 0 && i < LEAVES_ON_A_TWIG; i++)
        add_leaf(builder, tip, random);
    for (int i = 0; forks > 0 && i < 2 + forks % 2; i++)
        add_limb(builder, tip, vec_unit(vec_step(along, random_direction(random), 0.7)), length * 0.7f, forks - 1,
                 random);
}

static uint32_t add_tree(epi_document *document, const char *model)
{
    if (!model) {
        epi_builder *builder = epi_builder_new();
        add_limb(builder, (vec){0}, (vec){0, 1, 0}, 2.5f, FORKS, &(epi_random){1});
        g_autoptr(epi_mesh) tree = epi_builder_finish(builder);
        return epi_document_add_mesh(document, tree, "Tree");
    }
    epi_error error = {0};
    g_autoptr(epi_document) source = epi_document_open(model, NULL, &error);
    const uint32_t mesh = source ? epi_document_import_mesh(document, source, "Tree", &error) : EPI_NONE;
    expect(mesh != EPI_NONE, error.message);
    return mesh;
}

// --- Timing ---

static epi_level *plant(const char *collider)
{
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.make_lods = false;
    g_autoptr(epi_document) document = epi_document_new(&desc);
    const uint32_t tree = epi_document_add_node(document, EPI_NONE, "Tree");
    epi_document_set_mesh(document, tree, add_tree(document, g_getenv("EPI_BENCH_MODEL")));
    epi_document_set_choice(document, tree, EPI_KEY_BODY, "static");
    epi_document_set_choice(document, tree, EPI_KEY_BREAK, "shatter");
    epi_document_set_choice(document, tree, EPI_KEY_COLLIDER, collider);
    epi_document_set_number(document, tree, EPI_KEY_CELLS, CELLS);
    epi_error error = {0};
    epi_level *level = epi_document_level(document, &error);
    expect(level, error.message);
    return level;
}

static void start_again(void *context)
{
    felling *f = context;
    sim_destroy(f->sim);
    f->sim = sim_create(f->level, NULL, NULL);
    expect(f->sim, "the tree's level does not run");
}

static void cut(void *context)
{
    felling *f = context;
    expect(sim_cut(f->sim, 0, f->middle, (float[3]){0, 1, 0}), "the tree was not cut");
}

static void shatter(void *context)
{
    felling *f = context;
    expect(sim_break(f->sim, 0) && sim_read_stats(f->sim).bodies > CELLS / 2, "the tree did not shatter");
}

void bench_fracture(void)
{
    const char *const colliders[] = {"hull", "fit", "mesh"};
    for (size_t i = 0; i < G_N_ELEMENTS(colliders); i++) {
        felling f = {.level = plant(colliders[i])};
        const epi_mesh *mesh = epi_level_rider_at(f.level, 0)->model->lods[0];
        f.middle[1] = (mesh->min[1] + mesh->max[1]) / 2;
        double seconds[2];
        race((runner[]){{cut, start_again, &f, false}, {shatter, start_again, &f, false}}, 2, seconds);
        g_autofree char *cut_key = g_strdup_printf("cut_%s_ms", colliders[i]);
        g_autofree char *shatter_key = g_strdup_printf("shatter_%s_ms", colliders[i]);
        report(cut_key, seconds[0] * 1e3, "%u triangles, at half their height", mesh->index_count / 3);
        report(shatter_key, seconds[1] * 1e3, "into %d cells", CELLS);
        sim_destroy(f.sim);
        epi_destroy_level(f.level);
    }
}
