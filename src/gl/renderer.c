// The renderer's public calls, and the order of a frame.
#include "core/description.h"
#include "gl/failure.h"
#include "gl/pass.h"

typedef struct preset {
    float detail, distance_scale, lod_fade;
    int pushers, jolts;
    int cascades, shadow_size;
    float shadow_reach; // the fraction of its view distance within which decor casts a shadow
} preset;

static const preset presets[] = {
    [EPI_QUALITY_LOW] = {0.5f, 0.6f, 0.06f, 6, 4, 0, 0, 0},
    [EPI_QUALITY_MEDIUM] = {1, 1, 0.07f, EPI_MAX_PUSHERS, EPI_MAX_JOLTS, 2, 1024, 0.4f},
    [EPI_QUALITY_HIGH] = {1.4f, 1, 0.07f, EPI_MAX_PUSHERS, EPI_MAX_JOLTS, 3, 2048, 0.7f},
};

static const float shadow_detail = 0.5f;

struct epi_renderer {
    epi_quality quality;
    bool software;
    epi_world *world;
    gl_tables tables;
    gl_models models;
    gl_shading shading;
    gl_shadow_map shadow_map;
    gl_sorter sorter;
    gl_batches batches[1 + MAX_CASCADES]; // the camera's, then each cascade's
    GLuint empty_vertex_array;
    epi_draw_stats stats;
};

static bool read_given(void *defaults, size_t size, const void *given, const char *macro, epi_error *error)
{
    if (!is_description(given))
        return epi_gl_fail(error, "a description is missing or has no size; start it from %s", macro);
    read_description(defaults, size, given, 0);
    return true;
}

DEFINE_INIT(renderer_desc, EPI_RENDERER_DEFAULTS)
DEFINE_INIT(model_desc, EPI_MODEL_DEFAULTS)
DEFINE_INIT(scene, EPI_SCENE_DEFAULTS)

// --- Making one ---

static bool is_software(void)
{
    const char *name = (const char *)glGetString(GL_RENDERER);
    return g_regex_match_simple("llvmpipe|softpipe|swrast|swiftshader|software|basic render", name, G_REGEX_CASELESS,
                                0);
}

static bool check_context(epi_error *error)
{
    const char *version = (const char *)glGetString(GL_VERSION);
    if (!version)
        return epi_gl_fail(error, "no OpenGL context is current; make one before the renderer");
    return (epoxy_is_desktop_gl() && epoxy_gl_version() >= 33) ||
           epi_gl_fail(error, "drawing needs OpenGL 3.3, but this context has %s", version);
}

epi_renderer *epi_create_renderer(const epi_renderer_desc *given, epi_error *error)
{
    epi_renderer_desc desc = EPI_RENDERER_DEFAULTS;
    if ((given && !read_given(&desc, sizeof desc, given, "EPI_RENDERER_DEFAULTS", error)) || !check_context(error))
        return NULL;
    if ((unsigned)desc.quality > EPI_QUALITY_HIGH || desc.max_texels < 16) {
        epi_gl_fail(error, "a renderer needs one of the epi_quality values, and max_texels of 16 or more");
        return NULL;
    }
    epi_renderer *renderer = g_new0(epi_renderer, 1);
    renderer->software = is_software();
    renderer->quality = desc.quality;
    if (desc.quality == EPI_QUALITY_AUTO)
        renderer->quality = renderer->software ? EPI_QUALITY_LOW : EPI_QUALITY_HIGH;
    const preset *chosen = &presets[renderer->quality];
    renderer->shading.cascades = chosen->cascades;
    renderer->shading.pushers = chosen->pushers;
    renderer->shading.jolts = chosen->jolts;
    renderer->shading.linear_output = desc.linear_output;

    GLint max_texels = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &max_texels);
    renderer->sorter.max_texels = MIN((uint32_t)max_texels, desc.max_texels);
    epi_gl_init_tables(&renderer->tables, renderer->sorter.max_texels);
    // Light from vertices is already encoded, so there an image multiplies it as it is stored.
    epi_gl_init_models(&renderer->models, chosen->cascades > 0 || desc.linear_output, chosen->cascades > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(renderer->batches); i++)
        epi_gl_init_batches(&renderer->batches[i]);
    if (chosen->cascades > 0)
        epi_gl_init_shadow_map(&renderer->shadow_map, chosen->cascades, chosen->shadow_size);
    glGenVertexArrays(1, &renderer->empty_vertex_array);
    return renderer;
}

void epi_destroy_renderer(epi_renderer *renderer)
{
    if (!renderer)
        return;
    glDeleteVertexArrays(1, &renderer->empty_vertex_array);
    epi_gl_free_shadow_map(&renderer->shadow_map);
    for (size_t i = 0; i < G_N_ELEMENTS(renderer->batches); i++)
        epi_gl_free_batches(&renderer->batches[i]);
    epi_gl_free_sorter(&renderer->sorter);
    epi_gl_free_shading(&renderer->shading);
    epi_gl_free_models(&renderer->models);
    epi_gl_free_tables(&renderer->tables);
    g_free(renderer);
}

epi_quality epi_renderer_quality(const epi_renderer *renderer)
{
    return renderer->quality;
}

void epi_set_renderer_world(epi_renderer *renderer, epi_world *world)
{
    renderer->world = world;
    renderer->tables.filled = false;
    epi_gl_remove_all_models(&renderer->models);
}

bool epi_set_model(epi_renderer *renderer, epi_kind kind, const epi_model_desc *given, epi_error *error)
{
    epi_model_desc desc = EPI_MODEL_DEFAULTS;
    if (!renderer->world)
        return epi_gl_fail(error, "cannot set a model: the renderer has no world; call epi_set_renderer_world first");
    return read_given(&desc, sizeof desc, given, "EPI_MODEL_DEFAULTS", error) &&
           epi_gl_set_model(&renderer->models, renderer->world, kind, &desc, error);
}

void epi_remove_model(epi_renderer *renderer, epi_kind kind)
{
    epi_gl_remove_model(&renderer->models, kind);
}

void epi_read_draw_stats(const epi_renderer *renderer, epi_draw_stats *stats, size_t size)
{
    write_struct(stats, size, &renderer->stats, sizeof renderer->stats);
}

// --- A frame ---

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static bool check_scene(const epi_scene *scene, epi_error *error)
{
    double sum = scene->frame.origin[0] + scene->frame.origin[1] + scene->frame.origin[2] + scene->detail;
    for (int i = 0; i < 16; i++)
        sum += (double)scene->view[i] + scene->projection[i];
    if (!isfinite(sum) || !(scene->frame.alpha >= 0 && scene->frame.alpha <= 1))
        return epi_gl_fail(error, "a scene's camera and origin must be finite, and its alpha from 0 to 1");
    return ((scene->pushers || !scene->pusher_count) && (scene->jolts || !scene->jolt_count)) ||
           epi_gl_fail(error, "a scene counts pushers or jolts that it does not point to");
}

static epi_sway sway_of(const epi_world *world, const epi_scene *scene)
{
    epi_sway_desc desc = EPI_SWAY_DEFAULTS;
    memcpy(desc.up, scene->daylight.up, sizeof desc.up);
    memcpy(desc.origin, scene->frame.origin, sizeof desc.origin);
    desc.seconds = scene->seconds;
    desc.wind = scene->wind;
    desc.pushers = scene->pushers;
    desc.pusher_count = scene->pusher_count;
    desc.jolts = scene->jolts;
    desc.jolt_count = scene->jolt_count;
    epi_sway sway = {0};
    epi_read_sway(world, &desc, &sway);
    return sway;
}

void epi_compute_sway(const epi_scene *given, epi_sway *sway)
{
    epi_scene scene = EPI_SCENE_DEFAULTS;
    *sway = read_given(&scene, sizeof scene, given, "", NULL) ? sway_of(NULL, &scene) : (epi_sway){0};
}

static void aim_camera_pass(gl_pass *pass)
{
    mat4 view, projection;
    memcpy(view, pass->scene->view, sizeof view);
    memcpy(projection, pass->scene->projection, sizeof projection);
    glm_mat4_mul(projection, view, pass->view_projection);
    glm_inv_tr(view);
    glm_vec3_copy(view[3], pass->eye);
    glm_vec3_negate_to(view[2], pass->forward);
    pass->distance_scale = pass->scene->distance_scale;
}

// All but the planes. Detail is measured from the camera in every pass.
static epi_view view_of(const gl_pass *pass)
{
    const epi_scene *scene = pass->scene;
    epi_view view = EPI_VIEW_DEFAULTS;
    view.frame = scene->frame;
    memcpy(view.eye, pass->eye, sizeof view.eye);
    view.lod_scale = scene->projection[11] != 0 ? fabsf(scene->projection[5]) * scene->detail : 0;
    view.distance_scale = pass->distance_scale;
    view.bend = pass->sway->bend;
    return view;
}

static bool draw_pass(epi_renderer *renderer, const gl_pass *pass, const epi_view *view, gl_batches *batches,
                      epi_error *error)
{
    epi_draw_stats *stats = &renderer->stats;
    stats->passes++;
    gint64 start = g_get_monotonic_time();
    bool culled = epi_gl_cull_batches(batches, &renderer->sorter, renderer->world, view, renderer->models.by_kind->len,
                                      &stats->visibility_bytes, error);
    stats->cull_seconds += seconds_since(start);
    return culled && epi_gl_draw_batches(pass, batches, &renderer->models, &renderer->shading, stats, error);
}

static bool draw_cascade(epi_renderer *renderer, const gl_pass *camera, int cascade, epi_error *error)
{
    const preset *chosen = &presets[renderer->quality];
    gl_pass pass = *camera;
    pass.shadow = true;
    pass.samples = 1;
    pass.frugal = true;
    pass.distance_scale *= chosen->shadow_reach;
    memcpy(pass.view_projection, pass.cascades->to_clip[cascade], sizeof(mat4));

    epi_view view = view_of(&pass);
    // Coarser by size rather than by lod_bias, which would have the ground's coarse level shade its fine one.
    view.lod_scale *= shadow_detail;
    view.plane_count = G_N_ELEMENTS(pass.cascades->planes[cascade]);
    memcpy(view.planes, pass.cascades->planes[cascade], sizeof pass.cascades->planes[cascade]);
    epi_gl_begin_cascade(&renderer->shadow_map, cascade, chosen->shadow_size);
    return draw_pass(renderer, &pass, &view, &renderer->batches[1 + cascade], error);
}

static bool draw_shadows(epi_renderer *renderer, const gl_pass *camera, epi_error *error)
{
    GLint draw_target = 0, read_target = 0, viewport[4];
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &draw_target);
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read_target);
    glGetIntegerv(GL_VIEWPORT, viewport);
    bool scissored = glIsEnabled(GL_SCISSOR_TEST);
    glDisable(GL_SCISSOR_TEST);
    // Casters nearer the sun than the map reaches are flattened on to it.
    glEnable(GL_DEPTH_CLAMP);

    bool drawn = true;
    for (int i = 0; i < camera->cascades->count && drawn; i++)
        drawn = draw_cascade(renderer, camera, i, error);

    glDisable(GL_DEPTH_CLAMP);
    if (scissored)
        glEnable(GL_SCISSOR_TEST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)draw_target);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)read_target);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    return drawn;
}

static void bind_unit(GLuint unit, GLenum target, GLuint texture)
{
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(target, texture);
    glBindSampler(unit, 0);
}

static bool draw_world(epi_renderer *renderer, gl_pass *pass, epi_error *error)
{
    gint64 start = g_get_monotonic_time();
    if (!epi_gl_update_tables(&renderer->tables, renderer->world, &pass->scene->frame, &renderer->stats, error))
        return false;
    renderer->stats.upload_seconds = seconds_since(start);
    epi_stats world;
    epi_read_stats(renderer->world, &world, sizeof world);
    pass->chains = world.chained > 0;

    bind_unit(UNIT_RECORDS, GL_TEXTURE_BUFFER, renderer->tables.records.texture);
    bind_unit(UNIT_RECORD_POSES, GL_TEXTURE_BUFFER, renderer->tables.record_poses.texture);
    bind_unit(UNIT_POSES, GL_TEXTURE_BUFFER, renderer->tables.poses.texture);
    if (pass->cascades->count > 0 && !draw_shadows(renderer, pass, error))
        return false;
    bind_unit(UNIT_SHADOW_MAP, GL_TEXTURE_2D_ARRAY, renderer->shadow_map.texture);

    epi_view view = view_of(pass);
    view.lod_fade = presets[renderer->quality].lod_fade;
    epi_set_view_planes(&view, (const float *)pass->view_projection, -1);
    return draw_pass(renderer, pass, &view, &renderer->batches[0], error);
}

// Last, so that it costs nothing where it is hidden.
static bool draw_sky(epi_renderer *renderer, const gl_pass *pass, epi_error *error)
{
    if (!epi_gl_use_program(&renderer->shading, SHADER_SKY, pass, error))
        return false;
    glDepthFunc(GL_LEQUAL);
    glDepthMask(GL_FALSE);
    glBindVertexArray(renderer->empty_vertex_array);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
    renderer->stats.draw_calls++;
    return true;
}

static void set_state(void)
{
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LESS);
    glDepthMask(GL_TRUE);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    glDisable(GL_BLEND);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_CLAMP);
}

static void unbind_all(const epi_renderer *renderer)
{
    glUseProgram(0);
    glBindVertexArray(0);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
    glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
    for (GLuint map = 0; map < renderer->models.meshes.maps_used; map++)
        bind_unit(UNIT_MAPS + map, GL_TEXTURE_2D, 0);
    bind_unit(UNIT_SHADOW_MAP, GL_TEXTURE_2D_ARRAY, 0);
    for (GLuint unit = 0; unit <= UNIT_ENTRIES; unit++)
        bind_unit(unit, GL_TEXTURE_BUFFER, 0);
    bind_unit(UNIT_IMAGE, GL_TEXTURE_2D, 0);
}

bool epi_draw(epi_renderer *renderer, const epi_scene *given, epi_error *error)
{
    epi_scene scene = EPI_SCENE_DEFAULTS;
    if (!read_given(&scene, sizeof scene, given, "EPI_SCENE_DEFAULTS", error) || !check_scene(&scene, error))
        return false;
    gint64 start = g_get_monotonic_time();
    epi_draw_stats *stats = &renderer->stats;
    *stats = (epi_draw_stats){.model_bytes = renderer->models.meshes.uploaded};
    renderer->models.meshes.uploaded = 0;

    const preset *chosen = &presets[renderer->quality];
    scene.detail *= chosen->detail;
    scene.distance_scale *= chosen->distance_scale;
    const epi_sway sway = sway_of(renderer->world, &scene);
    gl_cascades cascades;
    GLint samples = 0;
    epi_gl_fit_cascades(&scene, chosen->cascades, chosen->shadow_size, &cascades);
    glGetIntegerv(GL_SAMPLES, &samples);
    gl_pass pass = {.world = renderer->world,
                    .scene = &scene,
                    .sway = &sway,
                    .cascades = &cascades,
                    .samples = CLAMP(samples, 1, 16)};
    pass.software = renderer->software;
    pass.frugal = chosen->cascades == 0;
    aim_camera_pass(&pass);

    set_state();
    bool drawn =
        (!renderer->world || draw_world(renderer, &pass, error)) && (!scene.sky || draw_sky(renderer, &pass, error));
    unbind_all(renderer);
    stats->uploaded_bytes = stats->record_bytes + stats->pose_bytes + stats->visibility_bytes + stats->model_bytes;
    stats->submit_seconds = seconds_since(start) - stats->upload_seconds - stats->cull_seconds;
    return drawn;
}
