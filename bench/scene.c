// Builds the scenes, and does Epiphyte's side of following.
#include "scene.h"

#include <cglm/cglm.h>

epi_world *new_world(void)
{
    epi_world *world = NULL;
    epi_world_desc desc = EPI_WORLD_DEFAULTS;
    desc.allocator = counting_allocator;
    expect_ok(epi_create_world(&desc, &world));
    return world;
}

epi_kind_desc tuft_desc(void)
{
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.bounds = (epi_box){{-0.15f, -0.25f, -0.15f}, {0.15f, 0.25f, 0.15f}};
    return desc;
}

epi_decor_desc random_tuft(epi_random *random, epi_kind kind, double x, double y, double z)
{
    float turn = epi_random_between(random, 0, 2 * GLM_PIf), size = epi_random_between(random, 0.7f, 1.3f);
    float c = size * cosf(turn), s = size * sinf(turn);
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    desc.kind = kind;
    desc.transform = (epi_transform){{x, y, z}, {c, 0, -s, 0, size, 0, s, 0, c}};
    return desc;
}

epi_pose grid_pose(uint32_t index, uint32_t count)
{
    uint32_t side = (uint32_t)ceil(sqrt(count)), row = index / side;
    double middle = (side - 1) / 2.0;
    return (epi_pose){{(index % side - middle) * BODY_SPACING, 0, (row - middle) * BODY_SPACING}, {0, 0, 0, 1}};
}

bench_camera look(const float eye[3], const float target[3], float far_distance)
{
    mat4 view, projection, both;
    glm_lookat((vec3){eye[0], eye[1], eye[2]}, (vec3){target[0], target[1], target[2]}, GLM_YUP, view);
    glm_perspective(glm_rad(60), 16 / 9.0f, 0.5f, far_distance, projection);
    glm_mat4_mul(projection, view, both);
    bench_camera camera = {.culling = EPI_VIEW_DEFAULTS};
    memcpy(camera.view, view, sizeof view);
    memcpy(camera.projection, projection, sizeof projection);
    memcpy(camera.view_projection, both, sizeof both);
    memcpy(camera.culling.eye, eye, sizeof camera.culling.eye);
    camera.culling.lod_scale = projection[1][1];
    epi_set_view_planes(&camera.culling, both[0], -1);
    return camera;
}

bench_camera look_down_on(const bench_scene *s)
{
    float width = sqrtf((float)s->shape.bodies) * (float)BODY_SPACING + 3 * s->shape.spread;
    return look((float[]){0, width, 1}, (float[]){0, 0, 0}, 2 * width);
}

void add_scene_decor(bench_scene *s, epi_decor_desc *descs)
{
    s->first_kind = descs->kind;
    for (size_t i = 0; i < s->decor_count; i++) {
        descs[i].space = EPI_SPACE_BODY;
        descs[i].user = i;
        s->locals[i] = (flat_matrix){{[15] = 1}};
        for (size_t k = 0; k < 3; k++) {
            memcpy(&s->locals[i].m[4 * k], &descs[i].transform.basis[3 * k], 3 * sizeof(float));
            s->locals[i].m[12 + k] = (float)descs[i].transform.position[k];
        }
    }
    expect_ok(epi_add_decor(s->world, descs, s->decor_count, s->decor));
}

static void add_tufts(bench_scene *s, epi_random *random)
{
    g_autofree epi_kind *kinds = g_new(epi_kind, s->shape.kinds);
    epi_kind_desc kind = tuft_desc();
    for (uint32_t i = 0; i < s->shape.kinds; i++)
        expect_ok(epi_add_kind(s->world, &kind, &kinds[i]));

    g_autofree epi_decor_desc *descs = g_new(epi_decor_desc, s->decor_count);
    for (size_t i = 0; i < s->decor_count; i++) {
        float x = epi_random_between(random, -1, 1), z = epi_random_between(random, -1, 1);
        descs[i] = random_tuft(random, kinds[i % s->shape.kinds], x * s->shape.spread, 0.5, z * s->shape.spread);
        descs[i].body = s->moves[i / s->shape.decor_each].body;
    }
    add_scene_decor(s, descs);
}

void shuffle_moves(bench_scene *s, epi_random *random)
{
    for (uint32_t i = 1; i < s->move_count; i++) {
        uint32_t other = epi_random_below(random, i + 1);
        epi_move move = s->moves[i];
        s->moves[i] = s->moves[other];
        s->moves[other] = move;
    }
}

// Moves every body once, so that both sides start alike, and then keeps the moves that the shape asks for.
static void choose_moves(bench_scene *s, epi_random *random)
{
    step_physics(s);
    follow(s);
    follow_flat(s);
    s->move_count /= s->shape.one_moving_in;
    for (size_t i = 0; i < s->move_count; i++)
        s->moves[i] = s->moves[i * s->shape.one_moving_in];
    if (s->shape.shuffled)
        shuffle_moves(s, random);
}

bench_scene *new_empty_scene(scene_shape shape)
{
    size_t count = (size_t)shape.bodies * shape.decor_each;
    bench_scene *s = g_new(bench_scene, 1);
    *s = (bench_scene){.shape = shape,
                       .decor_count = count,
                       .move_count = shape.bodies,
                       .world = new_world(),
                       .decor = g_new(epi_decor, count),
                       .moves = g_new(epi_move, shape.bodies),
                       .locals = g_aligned_alloc(count, sizeof(flat_matrix), 64),
                       .worlds = g_aligned_alloc(count, sizeof(flat_matrix), 64),
                       .spans = g_new(epi_span, count),
                       .span_capacity = count};
    return s;
}

bench_scene *new_scene(scene_shape shape)
{
    bench_scene *s = new_empty_scene(shape);
    for (uint32_t i = 0; i < shape.bodies; i++) {
        epi_body_desc desc = EPI_BODY_DEFAULTS;
        s->moves[i].pose = desc.pose = grid_pose(i, shape.bodies);
        expect_ok(epi_add_body(s->world, &desc, &s->moves[i].body));
    }
    epi_random random = {1};
    add_tufts(s, &random);
    choose_moves(s, &random);
    return s;
}

void free_scene(bench_scene *s)
{
    epi_destroy_world(s->world);
    g_free(s->decor);
    g_free(s->moves);
    g_aligned_free(s->locals);
    g_aligned_free(s->worlds);
    g_free(s->spans);
    g_free(s);
}

void step_physics(void *context)
{
    bench_scene *s = context;
    s->step++;
    for (epi_move *move = s->moves; move < s->moves + s->move_count; move++) {
        float angle = 0.01f * (float)((s->step + move->body.index) % 628), sine = sinf(angle);
        move->pose.position[1] = sine;
        memcpy(move->pose.rotation, (float[]){0.1f * sine, 0.99f * sine, 0.099499f * sine, cosf(angle)},
               sizeof(float[4]));
    }
}

void follow(void *context)
{
    bench_scene *s = context;
    expect_ok(epi_begin_step(s->world, 1 / 60.0f));
    expect_ok(epi_move_bodies(s->world, s->moves, s->move_count));
}

void follow_flat(void *context)
{
    bench_scene *s = context;
    multiply_flat(s, s->worlds);
}

void cull_everything(void *context)
{
    bench_scene *s = context;
    bench_camera camera = look_down_on(s);
    expect_ok(epi_cull(s->world, &camera.culling, s->spans, s->span_capacity, &s->span_count));
}

void expect_same_matrices(bench_scene *s)
{
    follow(s);
    cull_everything(s);
    size_t compared = 0;
    for (const epi_span *span = s->spans; span < s->spans + s->span_count; span++) {
        float ours[64][12];
        expect_ok(epi_read_matrices(s->world, &(epi_frame){.alpha = 1}, span, 1, ours[0]));
        for (uint32_t i = 0; i < span->count; i++, compared++) {
            epi_decor id = epi_record_decor(s->world, span->first + i);
            epi_decor_desc decor;
            expect_ok(epi_read_decor(s->world, &id, 1, EPI_SPACE_BODY, &decor, sizeof decor));
            for (int k = 0; k < 12; k++)
                expect(fabsf(ours[i][k] - s->worlds[decor.user].m[k + k / 3]) < 1e-3f, "the rival's matrices differ");
        }
    }
    expect(compared == s->decor_count, "not all decor is in view");
}
