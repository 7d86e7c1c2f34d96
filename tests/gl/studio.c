// A world, a renderer and a camera, with which a test composes a picture and measures it.
#include "studio.h"

#include "view/picture.h"

#include <epoxy/gl.h>

const epi_material unlit_white = {.color = {1, 1, 1, 1}, .unlit = true}, lit_white = {.color = {1, 1, 1, 1}};

static void succeed(bool done, const epi_error *error)
{
    if (!done)
        print_error("%s\n", error->message);
    require(done);
}

int open_context(void **state)
{
    epi_error error;
    *state = offscreen_create(1, 1, &error);
    succeed(*state != NULL, &error);
    return 0;
}

int close_context(void **state)
{
    offscreen_destroy(*state);
    return 0;
}

static void free_mesh(gpointer mesh)
{
    epi_mesh_free(mesh);
}

studio open_studio(epi_quality quality)
{
    studio s = {.camera = CAMERA_DEFAULTS, .scene = EPI_SCENE_DEFAULTS, .size = STUDIO_SIZE};
    s.meshes = g_ptr_array_new_with_free_func(free_mesh);
    s.camera.eye[2] = 10;
    s.scene.sky = false;
    s.scene.wind.strength = s.scene.daylight.haze_distance = 0;
    epi_error error;
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    desc.quality = quality;
    s.renderer = epi_create_renderer(&desc, &error);
    succeed(s.renderer != NULL, &error);
    require(epi_create_world(NULL, &s.world) == EPI_OK);
    epi_set_renderer_world(s.renderer, s.world);
    return s;
}

void close_studio(studio *s)
{
    epi_destroy_renderer(s->renderer);
    epi_destroy_world(s->world);
    canvas_free(&s->canvas);
    g_ptr_array_unref(s->meshes);
    free(s->picture.rgba);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

const epi_mesh *keep(studio *s, epi_mesh *mesh)
{
    require(mesh);
    g_ptr_array_add(s->meshes, mesh);
    return mesh;
}

const epi_mesh *card(studio *s, float width, float height, const epi_material *material)
{
    epi_mesh *mesh = epi_mesh_new(4, 6, 1);
    require(mesh);
    for (int k = 0; k < 4; k++) {
        float u = k & 1 ? 1 : 0, v = k & 2 ? 1 : 0;
        mesh->vertices[k] =
            (epi_vertex){{(u - 0.5f) * width, (v - 0.5f) * height, 0}, {0, 0, 1}, {u, 1 - v}, {1, 1, 1, 1}};
    }
    memcpy(mesh->indices, (uint32_t[]){0, 1, 2, 2, 1, 3}, sizeof(uint32_t[6]));
    mesh->sections[0] = (epi_section){0, 6, material};
    epi_mesh_update_bounds(mesh);
    return keep(s, mesh);
}

epi_kind add_kind(studio *s, const epi_mesh *mesh, const epi_kind_desc *given)
{
    epi_kind_desc desc = given ? *given : EPI_KIND_DEFAULTS;
    memcpy(desc.bounds.min, mesh->min, sizeof mesh->min);
    memcpy(desc.bounds.max, mesh->max, sizeof mesh->max);
    epi_kind kind;
    require(epi_add_kind(s->world, &desc, &kind) == EPI_OK);
    epi_error error;
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lods[0] = mesh;
    succeed(epi_set_model(s->renderer, kind, &model, &error), &error);
    return kind;
}

epi_kind add_two_levels(studio *s, const epi_mesh *fine, const epi_mesh *coarse, float size)
{
    epi_kind_desc desc = EPI_KIND_DEFAULTS;
    desc.lod_count = 2;
    desc.lod_sizes[0] = size;
    epi_model_desc model = EPI_MODEL_DEFAULTS;
    model.lod_count = 2;
    model.lods[0] = fine;
    model.lods[1] = coarse;
    epi_kind kind = add_kind(s, coarse, &desc);
    assert_true(epi_set_model(s->renderer, kind, &model, NULL));
    return kind;
}

epi_body add_body(studio *s, double x, double y, double z)
{
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = (epi_pose){{x, y, z}, {0, 0, 0, 1}};
    epi_body body;
    require(epi_add_body(s->world, &desc, &body) == EPI_OK);
    return body;
}

void move_body(studio *s, epi_body body, double x, double y, double z)
{
    require(epi_move_bodies(s->world, &(epi_move){body, {{x, y, z}, {0, 0, 0, 1}}}, 1) == EPI_OK);
}

epi_decor_desc decor_at(epi_kind kind, epi_body body, double x, double y, double z)
{
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    desc.kind = kind;
    desc.body = body;
    desc.space = EPI_SPACE_BODY;
    memcpy(desc.transform.position, (double[]){x, y, z}, sizeof desc.transform.position);
    return desc;
}

epi_decor add_decor(studio *s, epi_decor_desc desc)
{
    epi_decor decor;
    require(epi_add_decor(s->world, &desc, 1, &decor) == EPI_OK);
    return decor;
}

void look_from(studio *s, double x, double y, double z)
{
    memcpy(s->camera.eye, (double[]){x, y, z}, sizeof s->camera.eye);
    camera_look_at(&s->camera, (double[]){0, 0, 0});
}

void prepare(studio *s)
{
    epi_error error;
    succeed(canvas_bind(&s->canvas, s->size, s->size, s->samples, &error), &error);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    camera_matrices(&s->camera, s->scene.frame.origin, 1, s->scene.view, s->scene.projection);
}

void take_picture(studio *s)
{
    epi_error error;
    prepare(s);
    succeed(epi_draw(s->renderer, &s->scene, &error), &error);
    epi_read_draw_stats(s->renderer, &s->stats, sizeof s->stats);

    canvas resolved = {0};
    succeed(canvas_bind(&resolved, s->size, s->size, 0, &error), &error);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, s->canvas.framebuffer);
    glBlitFramebuffer(0, 0, s->size, s->size, 0, 0, s->size, s->size, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, resolved.framebuffer);
    free(s->picture.rgba);
    succeed(picture_capture(s->size, s->size, &s->picture, &error), &error);
    canvas_free(&resolved);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

const uint8_t *pixel_of(const studio *s, double x, double y, double z)
{
    double at[2];
    require(camera_project(&s->camera, s->size, s->size, (double[]){x, y, z}, at));
    require(fmin(at[0], at[1]) >= 0 && fmax(at[0], at[1]) < s->size);
    return &s->picture.rgba[4 * ((size_t)at[1] * s->size + (size_t)at[0])];
}

int count_pixels(const studio *s, int channel)
{
    int count = 0;
    for (int i = 0; i < s->size * s->size; i++)
        count += s->picture.rgba[4 * i + channel] > 127;
    return count;
}
