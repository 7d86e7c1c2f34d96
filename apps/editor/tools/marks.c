// Outlines, dots, rides and the grid.
#include "marks.h"

#include "edit/palette/use.h"
#include "edit/rig.h"
#include "edit/selection.h"
#include "edit/start.h"
#include "level/keep_out.h"
#include "outline.h"

// Past these, a frame's marks get plainer rather than slower.
enum {
    MOST_OUTLINED_TRIANGLES = 100000,
    MOST_GHOST_TRIANGLES = 30000,
    MOST_DOTS = 3000,
    MOST_RIDES = 48,
    MOST_JOINTS = 200
};
enum { GRID_METRES = 10 };

void mark_dot(const workbench *w, sketch *s, vec point, sketch_color color, float pixels)
{
    double at[2];
    if (!edit_project(&w->lens, point, at) || fabs(at[0]) > 1e5 || fabs(at[1]) > 1e5)
        return;
    pixels *= w->lens.scale;
    float x = roundf((float)at[0] - pixels / 2), y = roundf((float)at[1] - pixels / 2);
    sketch_rectangle(s, 0x000000b0u, x - 1, y - 1, pixels + 2, pixels + 2);
    sketch_rectangle(s, color, x, y, pixels, pixels);
}

void mark_mesh(sketch *s, const epi_mesh *mesh, const epi_transform *world, sketch_pen pen)
{
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        vec corners[3];
        for (uint32_t j = 0; j < 3; j++)
            corners[j] = edit_place_point(world, mesh->vertices[mesh->indices[i + j]].position);
        sketch_triangle(s, pen, VEC_ARRAY(corners[0]), VEC_ARRAY(corners[1]), VEC_ARRAY(corners[2]));
    }
}

void mark_ghost(const workbench *w, sketch *s, vec point)
{
    const edit_model *model = w->editor->chosen;
    epi_transform world = edit_model_at(model, point, model->brush.scale);
    if (model->mesh->index_count / 3 <= MOST_GHOST_TRIANGLES)
        mark_mesh(s, model->mesh, &world, (sketch_pen){(COLOR_TARGET & ~0xffu) | 0x50, SKETCH_TESTED, 0});
}

void mark_pointer(const workbench *w, sketch *s, sketch_color color, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = epi_printable(text);
    bool leftwards = w->pointer.at[0] > w->lens.width - 300;
    sketch_label label = {.x = (float)w->pointer.at[0] + (leftwards ? -20.0f : 24.0f),
                          .y = (float)w->pointer.at[1] + 24,
                          .align = {leftwards, 0},
                          .size = 13 * w->lens.scale,
                          .wrap = 280 * w->lens.scale,
                          .color = color,
                          .panel = 0x14161ad0u};
    sketch_text(s, label, printable);
}

static void draw_grid(sketch *s)
{
    for (int i = -GRID_METRES; i <= GRID_METRES; i++) {
        sketch_pen pen = {i == 0 ? 0x20283090u : 0x20283048u, SKETCH_TESTED, 0};
        sketch_line(s, pen, (const double[]){i, 0, -GRID_METRES}, (const double[]){i, 0, GRID_METRES});
        sketch_line(s, pen, (const double[]){-GRID_METRES, 0, i}, (const double[]){GRID_METRES, 0, i});
    }
}

void mark_player(sketch *s, vec feet, vec3s forward)
{
    const sketch_pen pen = {0x7dffb0ffu, SKETCH_XRAY, 2};
    const vec eye = {feet.x, feet.y + SIM_WALKER_EYE, feet.z}, ahead = edit_along(eye, forward, 1);
    sketch_circle(s, pen, VEC_ARRAY(feet), (const float[]){0, 1, 0}, 0.35f);
    sketch_circle(s, pen, VEC_ARRAY(eye), forward.raw, 0.15f);
    sketch_line(s, pen, VEC_ARRAY(feet), VEC_ARRAY(eye));
    sketch_line(s, pen, VEC_ARRAY(eye), VEC_ARRAY(ahead));
}

// From the document, which follows a drag.
static void mark_keep_out(const editor *e, sketch *s, const epi_keep_out *shape)
{
    const sketch_pen pen = edit_is_selected(e, EDIT_NODE(shape->node))
                               ? (sketch_pen){COLOR_SELECTED, SKETCH_ON_TOP, 1.6f}
                               : (sketch_pen){0xe8d36ac0u, SKETCH_XRAY, 1.6f};
    g_autoptr(GArray) nodes = epi_document_children(e->document, shape->node);
    for (guint i = 0; i + !shape->is_area < nodes->len; i++) {
        const vec from = vec_of(epi_document_world(e->document, g_array_index(nodes, uint32_t, i)).position);
        const vec to =
            vec_of(epi_document_world(e->document, g_array_index(nodes, uint32_t, (i + 1) % nodes->len)).position);
        const vec across = {from.z - to.z, 0, to.x - from.x};
        const double reach = shape->is_area ? 0 : shape->width / 2 / fmax(vec_length(across), 1e-9);
        for (int side = shape->is_area ? 1 : -1; side <= 1; side += 2)
            sketch_line(s, pen, VEC_ARRAY(vec_step(from, across, side * reach)),
                        VEC_ARRAY(vec_step(to, across, side * reach)));
    }
}

void mark_level(workbench *w, sketch *s)
{
    const editor *e = w->editor;
    if (epi_level_about(e->level)->body_count == 0)
        draw_grid(s);
    const epi_level_rider *rider;
    for (uint32_t i = 0, dots = 0; dots < MOST_DOTS && (rider = epi_level_rider_at(e->level, i)); i++) {
        if (rider->role == EPI_ROLE_MARKER && !rider->hidden) {
            mark_dot(w, s, vec_of(epi_document_world(e->document, rider->node).position), 0xe8d36affu, 6);
            dots++;
        }
    }
    g_autoptr(GArray) keep_outs = epi_list_keep_outs(e->level);
    for (guint i = 0; i < keep_outs->len; i++)
        if (!epi_document_is_concealed(e->document, g_array_index(keep_outs, epi_keep_out, i).node))
            mark_keep_out(e, s, &g_array_index(keep_outs, epi_keep_out, i));
    const uint32_t start = edit_find_start(e);
    if (start != EPI_NONE && edit_rider(e, start) && !edit_rider(e, start)->hidden &&
        edit_note(e, start, "epi_attach")) {
        const epi_transform world = epi_document_world(e->document, start);
        mark_player(s, vec_of(world.position), glms_vec3_normalize(glms_vec3_negate(edit_vector_of(&world.basis[6]))));
    }
}

typedef struct allowance {
    uint32_t triangles, dots;
} allowance;

static void mark_one(workbench *w, sketch *s, edit_item item, sketch_color color, allowance *left)
{
    const epi_mesh *mesh = edit_drawn_mesh(w->editor, item.node, &(uint32_t){0});
    epi_transform world = edit_world(w->editor, item);
    if (mesh && mesh->index_count / 3 <= left->triangles) {
        left->triangles -= mesh->index_count / 3;
        draw_outline(w, s, mesh, &world, color);
    } else if (mesh && item.instance == EPI_NONE && left->dots > 0) {
        left->dots--;
        epi_box box;
        memcpy(box.min, mesh->min, sizeof box.min);
        memcpy(box.max, mesh->max, sizeof box.max);
        sketch_box(s, (sketch_pen){color, SKETCH_XRAY, 1.6f}, &box, &world);
    } else if (left->dots > 0) {
        left->dots--;
        mark_dot(w, s, vec_of(world.position), color, mesh ? 3 : 7);
    }
}

static void mark_item(workbench *w, sketch *s, edit_item item, sketch_color color, allowance *left)
{
    const editor *e = w->editor;
    uint32_t count;
    const epi_mesh *mesh = edit_drawn_mesh(e, item.node, &count);
    if (epi_level_subjects(e->level, item.node) & EPI_ON_COVER)
        return;
    if (mesh && item.instance == EPI_NONE && epi_document_is_instanced(e->document, item.node)) {
        allowance only_dots = {0, left->dots};
        for (uint32_t i = 0; i < count && only_dots.dots > 0; i += count / MOST_DOTS + 1)
            mark_one(w, s, (edit_item){item.node, i}, color, &only_dots);
        left->dots = only_dots.dots;
    } else {
        mark_one(w, s, item, color, left);
    }
    if (mesh)
        return;
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, item.node);
    for (guint i = 1; i < nodes->len && left->dots > 0; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        if (edit_drawn_mesh(e, node, &count) && !epi_document_is_instanced(e->document, node))
            mark_one(w, s, EDIT_NODE(node), color, left);
    }
}

void mark_node(workbench *w, sketch *s, uint32_t node, sketch_color color)
{
    mark_item(w, s, EDIT_NODE(node), color, &(allowance){MOST_OUTLINED_TRIANGLES / 4, MOST_DOTS});
}

void mark_rides(workbench *w, sketch *s, const edit_target *target)
{
    g_autoptr(GArray) rides = edit_list_rides(w->editor, target, MOST_RIDES);
    g_autoptr(GHashTable) marked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < rides->len; i++) {
        const edit_ride *ride = &g_array_index(rides, edit_ride, i);
        sketch_line(s, (sketch_pen){COLOR_CHOSEN, SKETCH_ON_TOP, 2}, VEC_ARRAY(ride->anchor), VEC_ARRAY(ride->contact));
        mark_dot(w, s, ride->contact, COLOR_CHOSEN, 4);
        // The ground, which most things ride, would only clutter the picture.
        if (g_hash_table_add(marked, GUINT_TO_POINTER(ride->body)) &&
            (target || epi_document_parent(w->editor->document, ride->body) != EPI_NONE))
            mark_node(w, s, ride->body, COLOR_CHOSEN);
    }
}

static void mark_joints(workbench *w, sketch *s)
{
    const epi_level *level = w->editor->level;
    const epi_level_joint *joint;
    for (uint32_t i = 0, shown = 0; shown < MOST_JOINTS && (joint = epi_level_joint_at(level, i)); i++) {
        for (int end = 0; end < 2; end++) {
            const epi_level_body *body = epi_level_body_at(level, joint->bodies[end]);
            if (body && edit_is_selected(w->editor, EDIT_NODE(body->node))) {
                epi_transform pose = epi_transform_of_pose(&body->pose);
                vec pivot = transform_point(&pose, vec_of(joint->frames[end].position));
                mark_dot(w, s, pivot, 0xff6bd6ffu, 6);
                shown++;
                break;
            }
        }
    }
}

void mark_selection(workbench *w, sketch *s)
{
    const GArray *selection = w->editor->selection;
    if (selection->len == 0)
        return;
    if (w->tool != TOOL_LINK)
        mark_rides(w, s, NULL);
    allowance left = {MOST_OUTLINED_TRIANGLES / (selection->len > MOST_DOTS ? 100u : 1u), MOST_DOTS};
    for (guint i = 0; i < selection->len; i += selection->len / MOST_DOTS + 1)
        mark_item(w, s, g_array_index(selection, edit_item, i), COLOR_SELECTED, &left);
    mark_joints(w, s);
}
