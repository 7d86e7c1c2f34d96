// The first release's sized structs, where no byte past them can be touched, and with rubbish in their tail padding.
#include "support/test.h"

#include "../../examples/host.h"
#include "support/files.h"

#include <epiphyte/gl.h>
#include <epiphyte/level.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(epi_decor_desc) == offsetof(epi_decor_desc, falling) + 8, "these are not the release's headers");

// Memory that ends where a page with no access starts. It lasts until the program ends.
static void *at_page_end(size_t size)
{
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    return memset(pages + page - size, 0xff, size);
}

#define OUTPUT(type) ((type *)at_page_end(sizeof(type)))

// A description, of which only the bytes up to the end of its last field are set.
#define INPUT(type, defaults, last)                               \
    ((type *)memcpy(OUTPUT(type), (__typeof__(type)[]){defaults}, \
                    offsetof(type, last) + sizeof(__typeof__((defaults).last))))

static epi_world *new_world(void)
{
    epi_world *world;
    require(epi_create_world(INPUT(epi_world_desc, EPI_WORLD_DEFAULTS, fall_seconds), &world) == EPI_OK);
    return world;
}

TEST(the_core_reads_and_fills_them)
{
    epi_world *world = new_world();
    epi_capacity *capacity = INPUT(epi_capacity, EPI_CAPACITY_DEFAULTS, fixed);
    capacity->kinds = capacity->shapes = capacity->bodies = capacity->decor = 10;
    capacity->fixed = true;
    assert_int_equal(epi_reserve(world, capacity), EPI_OK);

    epi_part *ball = INPUT(epi_part, EPI_PART_DEFAULTS, indices);
    ball->type = EPI_PART_SPHERE;
    ball->radius = 1;
    epi_body_desc *body = INPUT(epi_body_desc, EPI_BODY_DEFAULTS, user);
    body->user = 7;
    epi_kind_desc *kind = INPUT(epi_kind_desc, EPI_KIND_DEFAULTS, user);
    kind->bounds.max[1] = 1;
    kind->user = 8;
    epi_decor_desc *tuft = INPUT(epi_decor_desc, EPI_DECOR_DEFAULTS, falling);
    tuft->user = 9;
    epi_decor id;
    assert_int_equal(epi_add_shape(world, ball, 1, &body->shape), EPI_OK);
    assert_int_equal(epi_add_body(world, body, &tuft->body), EPI_OK);
    assert_int_equal(epi_add_kind(world, kind, &tuft->kind), EPI_OK);
    assert_int_equal(epi_add_decor(world, tuft, 1, &id), EPI_OK);

    epi_body_state *body_read = OUTPUT(epi_body_state);
    epi_kind_desc *kind_read = OUTPUT(epi_kind_desc);
    epi_decor_desc *read = at_page_end(2 * sizeof *read);
    epi_stats *stats = OUTPUT(epi_stats);
    assert_int_equal(epi_read_body(world, tuft->body, body_read, sizeof *body_read), EPI_OK);
    assert_int_equal(epi_read_kind(world, tuft->kind, kind_read, sizeof *kind_read), EPI_OK);
    assert_int_equal(epi_read_decor(world, (epi_decor[]){id, id}, 2, EPI_SPACE_BODY, read, sizeof *read), EPI_OK);
    assert_true(body_read->user == 7 && body_read->decor_count == 1 && kind_read->user == 8 && read[1].user == 9);
    assert_int_equal(epi_add_decor(world, read, 2, NULL), EPI_OK);
    epi_read_stats(world, stats, sizeof *stats);
    assert_int_equal(stats->decor, 3);

    epi_span spans[3];
    size_t count, found;
    epi_query *query = INPUT(epi_query, EPI_QUERY_DEFAULTS, hidden_too);
    query->radius = 1;
    assert_int_equal(epi_cull(world, INPUT(epi_view, EPI_VIEW_DEFAULTS, parts), spans, 3, &count), EPI_OK);
    assert_int_equal(epi_find_decor(world, query, NULL, 0, &found), EPI_OK);
    assert_true(count == 1 && spans[0].count == 3 && found == 3);
    epi_destroy_world(world);
}

TEST(the_level_reader_and_the_renderer_read_and_fill_them)
{
    epi_error *error = OUTPUT(epi_error);
    epi_level_desc *desc = INPUT(epi_level_desc, EPI_LEVEL_DEFAULTS, folder);
    epi_level *level = epi_load_level(source_path("tests/levels/tree.gltf"), desc, error);
    require(level);
    epi_world *world = new_world();
    epi_stage *stage = epi_create_stage(level, world, error);
    open_window("Released structs");
    epi_renderer *renderer = epi_create_renderer(INPUT(epi_renderer_desc, EPI_RENDERER_DEFAULTS, max_texels), error);
    require(stage && renderer);
    epi_set_renderer_world(renderer, world);
    for (uint32_t i = 0; i < epi_stage_kind_limit(stage); i++) {
        const epi_stage_kind *kind = epi_stage_kind_at(stage, i);
        if (!kind || !kind->model)
            continue;
        epi_model_desc *model = INPUT(epi_model_desc, EPI_MODEL_DEFAULTS, surface);
        model->lods[0] = memcpy(OUTPUT(epi_mesh), kind->model->lods[0], sizeof(epi_mesh));
        assert_true(epi_set_model(renderer, kind->id, model, error));
    }

    // Orthographic, and 100 m across.
    epi_scene *scene = INPUT(epi_scene, EPI_SCENE_DEFAULTS, jolt_count);
    scene->projection[0] = scene->projection[5] = 0.02f;
    scene->projection[10] = -0.02f;
    scene->distance_scale = 0;
    next_frame();
    assert_true(epi_draw(renderer, scene, error));
    epi_draw_stats *stats = OUTPUT(epi_draw_stats);
    epi_read_draw_stats(renderer, stats, sizeof *stats);
    assert_int_equal(stats->drawn, 12);
    epi_sway *sway = OUTPUT(epi_sway);
    epi_compute_sway(scene, sway);
    assert_true(sway->bend > 0);

    epi_destroy_renderer(renderer);
    close_window();
    epi_destroy_stage(stage);
    epi_destroy_world(world);
    epi_destroy_level(level);
}

int main(void)
{
    g_setenv("SDL_VIDEODRIVER", "offscreen", TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_core_reads_and_fills_them),
        cmocka_unit_test(the_level_reader_and_the_renderer_read_and_fill_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
