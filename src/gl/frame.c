// The order of a frame: uploads, shadows, the camera's pass and the sky. And the host's depth passes.
#include "gl/failure.h"
#include "gl/renderer.h"
#include "gl/state.h"

static const float shadow_detail = 0.5f;

// What all the passes of one call share. It must not be copied.
typedef struct frame {
    epi_scene scene; // with the quality's detail and distances
    epi_sway sway;
    gl_cascades cascades;
    gl_host_shadows host_shadows;
    gl_pass camera;
} frame;

// --- The scene ---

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
    *sway = epi_gl_read_given(&scene, sizeof scene, given, "", NULL) ? sway_of(NULL, &scene) : (epi_sway){0};
}

// Under perspective, depth is reversed if it falls away from the eye, and a picture is mirrored if an odd number of the
// view, the picture's own axes and the way that the eye looks are.
static void aim_camera_pass(gl_pass *pass)
{
    const float *p = pass->scene->projection;
    mat4 view, projection;
    memcpy(view, pass->scene->view, sizeof view);
    memcpy(projection, p, sizeof projection);
    glm_mat4_mul(projection, view, pass->view_projection);
    pass->reversed = p[11] != 0 ? p[14] > 0 : pass->scene->reversed_depth;
    pass->mirrored = (glm_mat4_det(view) < 0) ^ (p[0] * p[5] < p[1] * p[4]) ^ (p[11] > 0);
    glm_inv_tr(view);
    glm_vec3_copy(view[3], pass->eye);
    glm_vec4(pass->eye, 1, pass->viewer);
    glm_vec3_negate_to(view[2], pass->forward);
    pass->distance_scale = pass->scene->distance_scale;
}

static bool read_frame(const epi_renderer *renderer, const epi_scene *given, frame *f, epi_error *error)
{
    *f = (frame){.scene = EPI_SCENE_DEFAULTS};
    if (!epi_gl_read_given(&f->scene, sizeof f->scene, given, "EPI_SCENE_DEFAULTS", error) ||
        !check_scene(&f->scene, error))
        return false;
    f->scene.detail *= renderer->preset->detail;
    f->scene.distance_scale *= renderer->preset->distance_scale;
    f->sway = sway_of(renderer->world, &f->scene);
    epi_stats world = {0};
    epi_read_stats(renderer->world, &world, sizeof world);
    const bool is_low = renderer->preset->cascades == 0;
    f->camera = (gl_pass){.world = renderer->world,
                          .scene = &f->scene,
                          .sway = &f->sway,
                          .cascades = &f->cascades,
                          .clipping = epi_gl_read_clipping(renderer->has_clip_control),
                          .samples = 1,
                          .software = renderer->software,
                          .frugal = is_low,
                          .plain = is_low,
                          .chains = world.chained > 0};
    aim_camera_pass(&f->camera);
    return true;
}

// --- Passes ---

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

// All but the planes. Detail is measured from the camera in every pass.
static epi_view view_of(const gl_pass *pass)
{
    const epi_scene *scene = pass->scene;
    epi_view view = EPI_VIEW_DEFAULTS;
    view.frame = scene->frame;
    memcpy(view.eye, pass->eye, sizeof view.eye);
    view.lod_scale = scene->projection[11] != 0 ? fabsf(scene->projection[5]) * scene->detail : 0;
    // Coarser by size rather than by lod_bias, which would have the ground's coarse level shade its fine one.
    view.lod_scale *= pass->shadow ? shadow_detail : 1;
    view.distance_scale = pass->distance_scale;
    view.bend = pass->sway->bend;
    view.is_strict = pass->software;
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

static bool bind_tables(epi_renderer *renderer, const epi_frame *when, epi_error *error)
{
    gl_tables *tables = &renderer->tables;
    tables->filled &= tables->has_values == renderer->models.shows_values;
    tables->has_values = renderer->models.shows_values;
    gint64 start = g_get_monotonic_time();
    if (!epi_gl_update_tables(tables, renderer->world, when, &renderer->stats, error))
        return false;
    renderer->stats.upload_seconds += seconds_since(start);
    epi_gl_bind_unit(UNIT_RECORDS, GL_TEXTURE_BUFFER, tables->records.texture);
    epi_gl_bind_unit(UNIT_RECORD_POSES, GL_TEXTURE_BUFFER, tables->record_poses.texture);
    epi_gl_bind_unit(UNIT_POSES, GL_TEXTURE_BUFFER, tables->poses.texture);
    if (tables->has_values)
        epi_gl_bind_unit(UNIT_VALUES, GL_TEXTURE_BUFFER, tables->values.texture);
    return true;
}

static gl_pass shadow_pass(const epi_renderer *renderer, const gl_pass *camera, const float view_projection[16],
                           bool reversed)
{
    gl_pass pass = *camera;
    pass.shadow = pass.frugal = true;
    pass.reversed = reversed;
    pass.samples = 1;
    pass.host_shadows = NULL;
    pass.distance_scale *= renderer->preset->shadow_reach;
    memcpy(pass.view_projection, view_projection, sizeof(mat4));
    // The light is where clip space has its point at infinity on the near side.
    mat4 from_clip;
    glm_mat4_inv(pass.view_projection, from_clip);
    glm_vec4_scale(from_clip[2], reversed ? 1 : -1, pass.viewer);
    return pass;
}

static bool draw_cascades(epi_renderer *renderer, const gl_pass *camera, epi_error *error)
{
    const gl_cascades *cascades = camera->cascades;
    const gl_target hosts = epi_gl_leave_target(camera->clipping);
    // Casters nearer the sun than the map reaches are flattened on to it.
    glEnable(GL_DEPTH_CLAMP);
    bool drawn = true;
    for (int i = 0; i < cascades->count && drawn; i++) {
        gl_pass pass = shadow_pass(renderer, camera, (const float *)cascades->to_clip[i], false);
        pass.clipping = (gl_clipping){.min_depth = -1};
        epi_view view = view_of(&pass);
        view.plane_count = G_N_ELEMENTS(cascades->planes[i]);
        memcpy(view.planes, cascades->planes[i], sizeof cascades->planes[i]);
        epi_gl_begin_cascade(&renderer->shadow_map, i, renderer->preset->shadow_size);
        drawn = draw_pass(renderer, &pass, &view, &renderer->batches[1 + i], error);
    }
    glDisable(GL_DEPTH_CLAMP);
    epi_gl_return_to_target(&hosts);
    return drawn;
}

static bool draw_world(epi_renderer *renderer, const gl_pass *pass, epi_error *error)
{
    if (!bind_tables(renderer, &pass->scene->frame, error) ||
        (pass->cascades->count > 0 && !draw_cascades(renderer, pass, error)))
        return false;
    epi_gl_bind_unit(UNIT_SHADOW_MAP, GL_TEXTURE_2D_ARRAY, renderer->shadow_map.texture);
    if (pass->host_shadows)
        epi_gl_bind_host_shadows(pass->host_shadows, renderer->host_shadow_sampler);

    epi_view view = view_of(pass);
    view.lod_fade = renderer->preset->lod_fade;
    epi_set_view_planes(&view, (const float *)pass->view_projection, pass->clipping.min_depth);
    return draw_pass(renderer, pass, &view, &renderer->batches[0], error);
}

// Last, so that it costs nothing where it is hidden.
static bool draw_sky(epi_renderer *renderer, const gl_pass *pass, epi_error *error)
{
    if (!epi_gl_use_program(&renderer->shading, SHADER_SKY, pass, error))
        return false;
    glDepthFunc(pass->reversed ? GL_GEQUAL : GL_LEQUAL);
    glDepthMask(GL_FALSE);
    glBindVertexArray(renderer->empty_vertex_array);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDepthMask(GL_TRUE);
    renderer->stats.draw_calls++;
    return true;
}

// --- The calls ---

static void set_state(void)
{
    glEnable(GL_DEPTH_TEST);
    glDepthMask(GL_TRUE);
    glCullFace(GL_BACK);
    glFrontFace(GL_CCW);
    glDisable(GL_CULL_FACE);
    glDisable(GL_BLEND);
    glDisable(GL_PRIMITIVE_RESTART);
}

// As the header says that epi_draw leaves it, without keep_state.
static void leave_state(const epi_renderer *renderer, const gl_pass *pass, GLint culled_face, bool restarts)
{
    glCullFace((GLenum)culled_face);
    if (restarts)
        glEnable(GL_PRIMITIVE_RESTART);
    glDepthFunc(GL_LESS);
    glUseProgram(0);
    glBindVertexArray(0);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
    glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
    if (pass->host_shadows)
        epi_gl_bind_unit(UNIT_HOST_SHADOWS, pass->host_shadows->target, 0);
    if (renderer->tables.has_values)
        epi_gl_bind_unit(UNIT_VALUES, GL_TEXTURE_BUFFER, 0);
    for (GLuint map = 0; map < renderer->models.meshes.maps_used; map++)
        epi_gl_bind_unit(UNIT_MAPS + map, GL_TEXTURE_2D, 0);
    epi_gl_bind_unit(UNIT_SHADOW_MAP, GL_TEXTURE_2D_ARRAY, 0);
    for (GLuint unit = 0; unit <= UNIT_ENTRIES; unit++)
        epi_gl_bind_unit(unit, GL_TEXTURE_BUFFER, 0);
    epi_gl_bind_unit(UNIT_IMAGE, GL_TEXTURE_2D, 0);
}

// While a frame is drawn, submit_seconds is all of its time.
static void close_stats(epi_renderer *renderer)
{
    epi_draw_stats stats = renderer->stats;
    stats.model_bytes = renderer->models.meshes.uploaded;
    stats.uploaded_bytes = stats.record_bytes + stats.pose_bytes + stats.visibility_bytes + stats.model_bytes;
    stats.submit_seconds -= stats.upload_seconds + stats.cull_seconds;
    renderer->last_stats = stats;
    renderer->stats = (epi_draw_stats){0};
    renderer->models.meshes.uploaded = 0;
}

bool epi_draw(epi_renderer *renderer, const epi_scene *given, epi_error *error)
{
    gint64 start = g_get_monotonic_time();
    frame f;
    gl_pass *pass = &f.camera;
    if (!read_frame(renderer, given, &f, error) ||
        (f.scene.shadows && !epi_gl_read_host_shadows(f.scene.shadows, pass->clipping, &f.host_shadows, error)))
        return false;
    pass->host_shadows = f.scene.shadows ? &f.host_shadows : NULL;
    epi_gl_fit_cascades(&f.scene, pass->clipping.min_depth, renderer->preset->cascades, renderer->preset->shadow_size,
                        &f.cascades);
    GLint samples = 0, culled_face = 0;
    glGetIntegerv(GL_SAMPLES, &samples);
    pass->samples = CLAMP(samples, 1, 16);

    g_auto(gl_state) hosts G_GNUC_UNUSED = epi_gl_save_state(renderer->keeps_state);
    glGetIntegerv(GL_CULL_FACE_MODE, &culled_face);
    const bool restarts = glIsEnabled(GL_PRIMITIVE_RESTART);
    set_state();
    glDisable(GL_POLYGON_OFFSET_FILL);
    glDisable(GL_DEPTH_CLAMP);
    bool drawn =
        (!renderer->world || draw_world(renderer, pass, error)) && (!f.scene.sky || draw_sky(renderer, pass, error));
    if (!renderer->keeps_state)
        leave_state(renderer, pass, culled_face, restarts);
    renderer->stats.submit_seconds += seconds_since(start);
    close_stats(renderer);
    return drawn;
}

bool epi_draw_depth(epi_renderer *renderer, const epi_scene *given, const float *view_projection, bool reversed_depth,
                    epi_error *error)
{
    gint64 start = g_get_monotonic_time();
    frame f;
    if (!read_frame(renderer, given, &f, error))
        return false;
    if (!view_projection)
        return epi_gl_fail(error, "a depth pass needs the light's view_projection");
    gl_pass pass = shadow_pass(renderer, &f.camera, view_projection, reversed_depth);
    if (!glm_vec4_isvalid(pass.viewer))
        return epi_gl_fail(error, "a light's view_projection must be finite, and have an inverse");
    if (!renderer->world)
        return true;
    epi_view view = view_of(&pass);
    epi_set_view_planes(&view, view_projection, pass.clipping.min_depth);
    // With depth clamped, what is nearer the light than the map reaches still casts a shadow.
    if (glIsEnabled(GL_DEPTH_CLAMP)) {
        memmove(view.planes[4], view.planes[reversed_depth ? 4 : 5], sizeof *view.planes);
        view.plane_count = 5;
    }

    g_auto(gl_state) hosts G_GNUC_UNUSED = epi_gl_save_state(true);
    set_state();
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    gl_batches *batches = &renderer->batches[1 + MAX_CASCADES + renderer->stats.passes % HOST_PASSES];
    bool drawn = bind_tables(renderer, &f.scene.frame, error) && draw_pass(renderer, &pass, &view, batches, error);
    renderer->stats.submit_seconds += seconds_since(start);
    return drawn;
}
