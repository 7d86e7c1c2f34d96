// Draws a model as the surface of a lone body in an empty level.
#include "thumbnail.h"

#include "view/offscreen.h"
#include "view/picture.h"
#include "view/view.h"

struct studio {
    editor *empty;
    view *view;
    canvas canvas;
};

studio *studio_create(void)
{
    epi_error error;
    studio *s = g_new0(studio, 1);
    s->empty = edit_open(NULL, NULL, &error);
    s->view = s->empty ? view_create(EPI_QUALITY_LOW, &error) : NULL;
    if (!s->view) {
        studio_destroy(s);
        return NULL;
    }
    view_show_stage(s->view, s->empty->stage);
    return s;
}

void studio_destroy(studio *s)
{
    canvas_free(&s->canvas);
    g_clear_pointer(&s->view, view_destroy);
    g_clear_pointer(&s->empty, edit_close);
    g_free(s);
}

static bool shoot_world(studio *s, int pixels, epi_image *picture)
{
    view_frame frame = {CAMERA_DEFAULTS, pixels, pixels, .alpha = 1};
    frame.camera.fov = 0.4f;
    frame.camera.yaw = 0.6f;
    frame.camera.pitch = -0.35f;
    double min[3], max[3];
    if (!view_world_bounds(s->empty->world, min, max))
        return false;
    camera_frame(&frame.camera, min, max, 1);
    epi_error error;
    return canvas_bind(&s->canvas, pixels, pixels, 0, &error) && view_draw(s->view, &frame, &error) &&
           picture_capture(pixels, pixels, picture, &error);
}

bool studio_shoot(studio *s, const edit_model *model, int pixels, epi_image *picture)
{
    epi_body body;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    if (epi_add_body(s->empty->world, &desc, &body) != EPI_OK)
        return false;
    epi_decor surface = epi_stage_add_surface(s->empty->stage, body, model->mesh, 0, NULL);
    if (EPI_IS_NULL(surface))
        return false;
    bool ok = epi_move_decor(s->empty->world, surface, &model->stance, EPI_SPACE_WORLD) == EPI_OK &&
              epi_tint_decor(s->empty->world, &surface, 1, model->brush.scatter.tints[1]) == EPI_OK &&
              shoot_world(s, pixels, picture);
    epi_stage_remove_surface(s->empty->stage, surface);
    return ok;
}
