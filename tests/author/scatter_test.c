// Scattering over surfaces, and erasing some of what was scattered.
#include "support/test.h"

#include "author/scatter_nodes.h"
#include "gltf/art.h"
#include "gltf/nodes.h"
#include "level/keys.h"
#include "math/vector.h"
#include "mesh/primitives.h"
#include "stage/stage.h"

#define PLACEMENTS(array) ((const epi_placement *)(array)->data)

static vec position_of(const epi_placement *placement)
{
    return (vec){placement->position[0], placement->position[1], placement->position[2]};
}

static vec up_of(const epi_placement *placement)
{
    epi_pose pose = {.position = {0}};
    memcpy(pose.rotation, placement->rotation, sizeof pose.rotation);
    epi_transform transform = epi_transform_of_pose(&pose);
    return vec_of_floats(&transform.basis[3]);
}

// A box of these half extents whose top is at y = 0.
static epi_scatter_surface slab(const epi_mesh *unit_box, double x, double y, double z)
{
    return (epi_scatter_surface){unit_box, {{x, 0, 0}, {0, y, 0}, {0, 0, z}, {0, -fabs(y), 0}}};
}

static epi_mesh *unit_box(void)
{
    return epi_mesh_box((const float[3]){1, 1, 1}, NULL);
}

static epi_scatter_settings on_top(uint32_t count)
{
    epi_scatter_settings settings = epi_scatter_defaults();
    settings.count = count;
    settings.max_slope = 30;
    return settings;
}

static GArray *scatter_on(epi_scatter_surface surface, const epi_scatter_settings *settings)
{
    return epi_scatter(settings, &(epi_scatter_job){.surfaces = &surface, .surface_count = 1}, NULL);
}

TEST(surfaces_get_instances_by_their_area_in_the_world)
{
    g_autoptr(epi_mesh) box = unit_box();
    // The second is mirrored, and three times as large.
    epi_scatter_surface surfaces[] = {slab(box, 1, 1, 1), slab(box, -3, 1, 1)};
    epi_scatter_settings settings = on_top(0);
    settings.density = 2000;
    g_autoptr(GArray) placed =
        epi_scatter(&settings, &(epi_scatter_job){.surfaces = surfaces, .surface_count = 2}, NULL);
    assert_int_equal(placed->len, 2000 * 16);
    uint32_t on_second = 0;
    for (uint32_t i = 0; i < placed->len; i++) {
        on_second += PLACEMENTS(placed)[i].surface;
        assert_near(PLACEMENTS(placed)[i].position[1], 0, 1e-12);
    }
    assert_near(on_second, 0.75 * placed->len, 0.01 * placed->len);
}

TEST(slope_and_height_limits_hold_however_narrow)
{
    g_autoptr(epi_mesh) box = unit_box();
    epi_scatter_settings settings = on_top(500);
    settings.min_slope = settings.max_slope = 90;
    settings.min_height = -1.0001f;
    settings.max_height = -1;
    g_autoptr(GArray) placed = scatter_on(slab(box, 1, 100, 1), &settings);
    assert_int_equal(placed->len, 500);
    for (uint32_t i = 0; i < placed->len; i++)
        assert_near(PLACEMENTS(placed)[i].position[1], -1.00005, 0.00006);

    settings.min_height = 1;
    settings.max_height = 2;
    g_autoptr(GArray) none = scatter_on(slab(box, 1, 1, 1), &settings);
    assert_int_equal(none->len, 0);
}

TEST(instances_lean_scale_and_are_tinted_as_asked)
{
    g_autoptr(epi_mesh) ball = epi_mesh_sphere(1, 128, NULL);
    epi_scatter_settings settings = epi_scatter_defaults();
    settings.count = 300;
    settings.min_scale = 2;
    settings.max_scale = 3;
    settings.tints[0][1] = 155;
    for (int halves = 0; halves <= 2; halves++) {
        settings.align = 0.5f * (float)halves;
        g_autoptr(GArray) placed = scatter_on((epi_scatter_surface){ball, AFFINE_IDENTITY}, &settings);
        double green = 0, scale = 0;
        for (uint32_t i = 0; i < placed->len; i++) {
            const epi_placement *placement = &PLACEMENTS(placed)[i];
            vec normal = vec_unit(position_of(placement)), up = up_of(placement);
            double slope = acos(normal.y);
            assert_near(up.y, cos(settings.align * slope), 0.04);
            assert_near(vec_dot(up, normal), cos((1 - settings.align) * slope), 0.06);
            assert_near(placement->scale, 2.5, 0.5);
            green += placement->tint[1] / 300.0;
            scale += placement->scale / 300.0;
        }
        assert_near(green, 205, 6);
        assert_near(scale, 2.5, 0.06);
    }
}

TEST(spacing_holds_and_a_full_surface_ends_the_search)
{
    g_autoptr(epi_mesh) box = unit_box();
    epi_scatter_settings settings = on_top(1000000);
    settings.spacing = 0.5f;
    g_autoptr(GArray) placed = scatter_on(slab(box, 10, 1, 10), &settings);
    // Discs dropped at random jam when they cover 54.7% of a plane, and the search gives up a little before.
    assert_near(placed->len * G_PI * 0.25 * 0.25 / 400, 0.5, 0.05);
    for (uint32_t i = 0; i < placed->len; i++)
        for (uint32_t k = 0; k < i; k++)
            assert_true(vec_distance(position_of(&PLACEMENTS(placed)[i]), position_of(&PLACEMENTS(placed)[k])) >= 0.5);
}

TEST(the_same_seed_gives_the_same_bytes_and_another_does_not)
{
    g_autoptr(epi_mesh) box = unit_box();
    epi_scatter_settings settings = on_top(100);
    g_autoptr(GArray) first = scatter_on(slab(box, 5, 1, 5), &settings);
    g_autoptr(GArray) again = scatter_on(slab(box, 5, 1, 5), &settings);
    settings.seed++;
    g_autoptr(GArray) other = scatter_on(slab(box, 5, 1, 5), &settings);
    assert_memory_equal(first->data, again->data, 100 * sizeof(epi_placement));
    assert_memory_not_equal(first->data, other->data, 100 * sizeof(epi_placement));
}

TEST(a_stroke_reaches_its_density_and_painting_over_it_adds_little)
{
    g_autoptr(epi_mesh) box = unit_box();
    // Points drawn from all of this slab would hardly ever fall under the brush.
    epi_scatter_surface ground = slab(box, 1e5, 1, 1e5);
    epi_scatter_settings settings = on_top(0);
    settings.density = 20;
    settings.spacing = 0.05f;
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(vec));
    for (int dab = 0; dab < 3 * 40; dab++, settings.seed++) {
        epi_scatter_job job = {
            &ground, 1, {0.5 * (dab % 40), 0, 0}, 2, (const vec *)points->data, .existing_count = points->len};
        g_autoptr(GArray) placed = epi_scatter(&settings, &job, NULL);
        for (uint32_t i = 0; i < placed->len; i++) {
            vec point = position_of(&PLACEMENTS(placed)[i]);
            assert_true(vec_distance(point, (vec){job.center[0], 0, 0}) <= 2);
            for (uint32_t k = 0; k < points->len; k++)
                require(vec_distance(point, g_array_index(points, vec, k)) >= settings.spacing);
            g_array_append_val(points, point);
        }
    }
    assert_near(points->len / (19.5 * 4 + 4 * G_PI), 20, 3);
}

static uint32_t scatter_kind(epi_document *document, uint32_t ground, uint64_t seed)
{
    g_autoptr(epi_level) level = epi_document_level(document, NULL);
    require(level);
    g_auto(epi_scatter_targets) targets = epi_find_scatter_targets(level, ground);
    epi_scatter_settings settings = on_top(50000);
    settings.seed = seed;
    g_autoptr(GArray) placed = scatter_on(g_array_index(targets.surfaces, epi_scatter_surface, 0), &settings);
    g_autoptr(epi_mesh) model = epi_mesh_cylinder(0.1f, 0, 0.1f * (float)seed, 3, NULL);
    g_autoptr(GArray) nodes = epi_document_add_placements(document, placed, (const uint32_t *)targets.carriers->data,
                                                          epi_document_add_mesh(document, model, NULL), NULL, NULL);
    require(nodes && nodes->len == 1);
    return g_array_index(nodes, uint32_t, 0);
}

static guint hash_instance(const void *instance)
{
    return (guint)(int)(((const epi_instance *)instance)->translation[0] * 1e6f);
}

static gboolean same_instance(const void *left, const void *right)
{
    const epi_instance *a = left, *b = right;
    return memcmp(left, right, offsetof(epi_instance, tint) + sizeof a->tint) == 0 && a->row == b->row;
}

// Asserts that a node has just those of its earlier instances that were outside the box.
static void assert_kept(const epi_document *document, uint32_t node, const epi_instance *before, float half_box)
{
    uint32_t count, outside = 0;
    const epi_instance *after = epi_document_instances(document, node, &count);
    g_autoptr(GHashTable) present = g_hash_table_new(hash_instance, same_instance);
    for (uint32_t i = 0; i < count; i++)
        g_hash_table_add(present, (void *)&after[i]);
    for (uint32_t i = 0; i < 50000; i++) {
        if (fabsf(before[i].translation[0]) > half_box || fabsf(before[i].translation[2]) > half_box) {
            assert_true(g_hash_table_contains(present, &before[i]));
            outside++;
        }
    }
    assert_int_equal(count, outside);
}

TEST(erasing_one_kind_in_a_box_leaves_all_else_and_costs_what_it_touches)
{
    g_autoptr(epi_document) document = epi_document_new(NULL);
    g_autoptr(epi_mesh) field = epi_mesh_box((const float[3]){25, 0.5f, 25}, NULL);
    uint32_t ground = epi_document_add_node(document, EPI_NONE, "Ground"), count;
    epi_document_set_mesh(document, ground, epi_document_add_mesh(document, field, NULL));
    epi_document_set_choice(document, ground, EPI_KEY_BODY, "static");
    uint32_t nodes[2] = {scatter_kind(document, ground, 1), scatter_kind(document, ground, 2)};
    g_autofree epi_instance *grass =
        g_memdup2(epi_document_instances(document, nodes[0], &count), 50000 * sizeof *grass);
    g_autofree epi_instance *moss = g_memdup2(epi_document_instances(document, nodes[1], &count), 50000 * sizeof *moss);

    epi_world *world;
    require(epi_create_world(NULL, &world) == EPI_OK);
    g_autoptr(epi_level) level = epi_document_level(document, NULL);
    epi_stage *stage = epi_create_stage(level, world, NULL);
    require(stage);
    epi_clear_changes(world, &(epi_frame){.alpha = 1});

    epi_decor_desc sample;
    epi_decor first = epi_stage_decor(stage, epi_level_node_at(level, nodes[0])->rider, 0);
    require(epi_read_decor(world, &first, 1, EPI_SPACE_WORLD, &sample, sizeof sample) == EPI_OK);
    epi_query query = EPI_QUERY_DEFAULTS;
    query.type = EPI_QUERY_BOX;
    query.kind = sample.kind;
    query.half_extents[0] = query.half_extents[1] = query.half_extents[2] = 1;
    epi_hit hits[200];
    size_t hit_count;
    require(epi_find_decor(world, &query, hits, 200, &hit_count) == EPI_OK && hit_count > 40 && hit_count < 200);
    uint32_t erased[200];
    for (size_t i = 0; i < hit_count; i++) {
        require(epi_read_decor(world, &hits[i].decor, 1, EPI_SPACE_WORLD, &sample, sizeof sample) == EPI_OK);
        erased[i] = EPI_USER_INSTANCE(sample.user);
    }
    epi_document_erase_instances(document, nodes[0], erased, (uint32_t)hit_count);
    g_autoptr(epi_level) newer = epi_document_level(document, NULL);
    require(epi_stage_update(stage, newer, NULL));

    assert_kept(document, nodes[0], grass, 1);
    assert_kept(document, nodes[1], moss, -1);
    uint32_t rewritten = 0;
    for (epi_range range = {0}; epi_next_changed_records(world, &range);)
        rewritten += range.count;
    assert_in_range(rewritten, 1, 100 * hit_count);
    epi_stats stats;
    epi_read_stats(world, &stats, sizeof stats);
    assert_int_equal(stats.decor, 1 + 100000 - hit_count);
    epi_destroy_stage(stage);
    epi_destroy_world(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_get_instances_by_their_area_in_the_world),
        cmocka_unit_test(slope_and_height_limits_hold_however_narrow),
        cmocka_unit_test(instances_lean_scale_and_are_tinted_as_asked),
        cmocka_unit_test(spacing_holds_and_a_full_surface_ends_the_search),
        cmocka_unit_test(the_same_seed_gives_the_same_bytes_and_another_does_not),
        cmocka_unit_test(a_stroke_reaches_its_density_and_painting_over_it_adds_little),
        cmocka_unit_test(erasing_one_kind_in_a_box_leaves_all_else_and_costs_what_it_touches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
