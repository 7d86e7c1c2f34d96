// The break preview: a plane through a body, and its decor coloured by where that cut would send it.
#include "edit/preview.h"
#include "marks.h"

#include <cglm/util.h>

enum { MOST_TRIANGLES = 60000, MOST_DOTS = 6000 };

static const sketch_color side_colors[EDIT_SIDE_COUNT] = {0x3fa9ffffu, 0xffb02effu, 0xff3355ffu};

typedef struct cut {
    uint32_t node; // EPI_NONE until a body is clicked
    vec point;
    GArray *fates;       // of the last cut that was previewed, or NULL
    double previewed[7]; // what that depended on
} cut;

static cut *cut_of(const workbench *w)
{
    return w->state;
}

static void cut_stop(workbench *w G_GNUC_UNUSED, void *state)
{
    g_clear_pointer(&((cut *)state)->fates, g_array_unref);
}

static bool cut_start(workbench *w)
{
    cut_of(w)->node = EPI_NONE;
    return true;
}

static void cut_press(workbench *w)
{
    edit_hit hit;
    const editor *e = w->editor;
    if (!edit_pick(e, workbench_ray(w), EDIT_SURFACES, &hit))
        return;
    epi_body_state body;
    if (epi_read_body(e->world, edit_read_decor(e, edit_decor(e, hit.item)).body, &body, sizeof body) != EPI_OK) {
        workbench_say(w, "%s is not a body and rides none, so it cannot break", edit_name(e, hit.item.node));
        return;
    }
    cut_of(w)->node = EPI_USER_NODE(body.user);
    cut_of(w)->point = hit.point;
    workbench_say(w, "Previewing a cut of %s", edit_name(e, cut_of(w)->node));
}

// The plane keeps to the body's surface, and where the pointer leaves that, to the same depth.
static bool cut_move(workbench *w)
{
    if (!w->pointer.down || edit_body(w->editor, cut_of(w)->node) == EPI_NONE)
        return false;
    edit_hit hit;
    vec point;
    vec3s forward;
    camera_axes(&w->lens.camera, NULL, NULL, forward.raw);
    if (edit_pick_item(w->editor, workbench_ray(w), EDIT_NODE(cut_of(w)->node), &hit))
        cut_of(w)->point = hit.point;
    else if (edit_meet_plane(workbench_ray(w), cut_of(w)->point, forward, &point))
        cut_of(w)->point = point;
    return true;
}

// The plane's own two axes, then its normal.
static void plane_axes(const workbench *w, vec3s axes[3])
{
    static const vec3s level[3] = {{{1, 0, 0}}, {{0, 0, 1}}, {{0, 1, 0}}};
    for (int i = 0; i < 3; i++) {
        axes[i] = glms_vec3_rotate(level[i], glm_rad(w->options.cut_tilt), (vec3s){{0, 0, 1}});
        axes[i] = glms_vec3_rotate(axes[i], glm_rad(w->options.cut_turn), (vec3s){{0, 1, 0}});
    }
}

static void draw_plane(const workbench *w, sketch *s, const vec3s axes[3])
{
    float size = 70 * edit_pixel_size(&w->lens, cut_of(w)->point);
    vec corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = edit_along(edit_along(cut_of(w)->point, axes[0], i == 1 || i == 2 ? size : -size), axes[1],
                                i >= 2 ? size : -size);
    for (int i = 0; i < 4; i++) {
        sketch_line(s, (sketch_pen){0xffffffffu, SKETCH_XRAY, 2}, VEC_ARRAY(corners[i]),
                    VEC_ARRAY(corners[(i + 1) % 4]));
        sketch_triangle(s, (sketch_pen){0xffffff50u, SKETCH_TESTED, 0}, VEC_ARRAY(cut_of(w)->point),
                        VEC_ARRAY(corners[i]), VEC_ARRAY(corners[(i + 1) % 4]));
    }
}

static void draw_cross(const workbench *w, sketch *s, vec point)
{
    vec3s right, up;
    camera_axes(&w->lens.camera, right.raw, up.raw, NULL);
    float size = 7 * edit_pixel_size(&w->lens, point);
    for (int i = 0; i < 2; i++) {
        vec3s diagonal = i == 0 ? glms_vec3_add(right, up) : glms_vec3_sub(right, up);
        sketch_line(s, (sketch_pen){side_colors[EDIT_ORPHAN], SKETCH_ON_TOP, 3},
                    VEC_ARRAY(edit_along(point, diagonal, -size)), VEC_ARRAY(edit_along(point, diagonal, size)));
    }
}

static void draw_fates(const workbench *w, sketch *s, const GArray *fates, guint counts[EDIT_SIDE_COUNT])
{
    uint32_t triangles = 0;
    for (guint i = 0; i < fates->len; i++) {
        const edit_fate *fate = &g_array_index(fates, edit_fate, i);
        if (counts[fate->side]++ % (fates->len / MOST_DOTS + 1) != 0 && !fate->share)
            continue;
        const epi_level_model *model = fate->share ? NULL : edit_rider(w->editor, fate->item.node)->model;
        const epi_mesh *mesh = model ? model->lods[0] : fate->share;
        sketch_color color = side_colors[fate->side];
        triangles += mesh && triangles < MOST_TRIANGLES ? mesh->index_count / 3 : 0;
        if (mesh && triangles < MOST_TRIANGLES)
            mark_mesh(s, mesh, &fate->world, (sketch_pen){(color & ~0xffu) | 0x70, SKETCH_ON_TOP, 0});
        else
            mark_dot(w, s, fate->anchor, color, 4);
        if (fate->side == EDIT_ORPHAN)
            draw_cross(w, s, fate->anchor);
    }
}

static void draw_legend(sketch *s, int line, sketch_color color, const char *text)
{
    sketch_text(s, (sketch_label){.x = 16, .y = 16 + 36 * (float)line, .color = color, .panel = 0x14161ad0u}, text);
}

// Looking around does not cut again.
static const GArray *find_fates(workbench *w, vec3s normal)
{
    const vec at = cut_of(w)->point;
    const double inputs[] = {
        at.x, at.y, at.z, w->options.cut_tilt, w->options.cut_turn, cut_of(w)->node, (double)w->editor->revision};
    bool changed = !cut_of(w)->fates;
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++) {
        changed |= inputs[i] != cut_of(w)->previewed[i];
        cut_of(w)->previewed[i] = inputs[i];
    }
    if (changed) {
        g_clear_pointer(&cut_of(w)->fates, g_array_unref);
        cut_of(w)->fates = edit_preview_cut(w->editor, cut_of(w)->node, cut_of(w)->point, normal);
    }
    return cut_of(w)->fates;
}

static void cut_draw(workbench *w, sketch *s)
{
    static const char *const sides[EDIT_SIDE_COUNT] = {"behind the plane", "in front of it", "orphaned"};
    const epi_level_body *body = epi_level_body_at(w->editor->level, edit_body(w->editor, cut_of(w)->node));
    if (!body)
        return;
    vec3s axes[3];
    plane_axes(w, axes);
    mark_node(w, s, cut_of(w)->node, 0xffffffc0u);
    draw_plane(w, s, axes);
    const GArray *fates = find_fates(w, axes[2]);
    if (!fates) {
        draw_legend(s, 0, 0, "The plane does not cut the body in two");
        return;
    }
    guint counts[EDIT_SIDE_COUNT] = {0};
    draw_fates(w, s, fates, counts);
    for (int side = 0; side < EDIT_SIDE_COUNT; side++) {
        g_autofree char *text = g_strdup_printf("%u %s", counts[side], sides[side]);
        draw_legend(s, side, side_colors[side], text);
    }
    if (body->break_mode != EPI_BREAK_CUT)
        draw_legend(s, EDIT_SIDE_COUNT, 0, "A shot cuts it only once its Break is set to cut");
}

const tool cut_tool = {
    .hint = "Drag along a body to move a plane through it, and see which piece its decor would go to",
    .state_size = sizeof(cut),
    .start = cut_start,
    .stop = cut_stop,
    .press = cut_press,
    .move = cut_move,
    .draw = cut_draw,
};
