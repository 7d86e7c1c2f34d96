// Hands the pointer to the tool in hand.
#include "workbench.h"

#include "edit/selection.h"
#include "marks.h"
#include "navigation.h"

#define CLICK_PIXELS 4

static const tool *const tools[TOOL_COUNT] = {&select_tool, &move_tool, &rotate_tool, &scale_tool,
                                              &place_tool,  &link_tool, &join_tool,   &paint_tool,
                                              &erase_tool,  &cut_tool,  &play_tool};

void workbench_init(workbench *w)
{
    *w = (workbench){.lens = {CAMERA_DEFAULTS, 4, 3, 1}, .tool = TOOL_MOVE, .resting_tool = TOOL_MOVE};
    w->options = (tool_options){.snap_steps = {0.25f, 15, 0.1f},
                                .box_nodes = true,
                                .box_instances = true,

                                .shot = 300};
    w->handle = GIZMO_NONE;
}

// At first a model is painted about as densely as its footprint allows.
static model_options first_options(const edit_model *model)
{
    model_options options = {edit_default_brush(), .scale = 1, .variation = 0.25f};
    if (!model)
        return options;
    vec3s size = edit_between(edit_place_point(&model->upright, model->mesh->min),
                              edit_place_point(&model->upright, model->mesh->max));
    options.scale = model->usual_scale;
    memcpy(options.brush.scatter.tints, model->tints, sizeof model->tints);
    float density = 0.6f / glm_clamp(fabsf(size.x * size.z) * options.scale * options.scale, 0.02f, 1e4f);
    float step = powf(10, floorf(log10f(density)));
    options.brush.scatter.density = fmaxf(roundf(density / step) * step, 0.01f);
    options.brush.radius = glm_clamp(roundf(1.5f / sqrtf(options.brush.scatter.density)), 1, LARGEST_BRUSH);
    return options;
}

static void switch_model(workbench *w, const edit_model *model)
{
    g_hash_table_insert(w->remembered, (void *)w->model, g_memdup2(&w->options.model, sizeof w->options.model));
    const model_options *known = g_hash_table_lookup(w->remembered, model);
    w->options.model = known ? *known : first_options(model);
    w->model = model;
}

void workbench_set_editor(workbench *w, editor *e)
{
    if (w->editor) {
        workbench_take_tool(w, w->resting_tool);
        g_hash_table_unref(w->outlines);
        g_hash_table_unref(w->remembered);
        g_clear_pointer(&w->fates, g_array_unref);
        g_ptr_array_unref(w->models);
        edit_close(w->editor);
    }
    w->editor = e;
    w->scene_revision++;
    if (!e)
        return;
    w->outlines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    w->models = edit_level_models(e);
    w->model = w->models->len > 0 ? w->models->pdata[0] : NULL;
    w->remembered = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    w->options.model = first_options(w->model);
    navigate_home(w);
}

void workbench_choose_model(workbench *w, const edit_model *model)
{
    workbench_release(w, true);
    switch_model(w, model);
    if (w->tool != TOOL_PAINT && w->tool != TOOL_ERASE)
        workbench_take_tool(w, TOOL_PLACE);
}

void workbench_add_model(workbench *w, edit_model *model)
{
    for (guint i = 0; i < w->models->len; i++) {
        const edit_model *known = w->models->pdata[i];
        if (g_strcmp0(known->checksum, model->checksum) == 0) {
            edit_free_model(model);
            workbench_choose_model(w, known);
            return;
        }
    }
    g_ptr_array_add(w->models, model);
    workbench_choose_model(w, model);
}

const tool *workbench_tool(const workbench *w)
{
    return tools[w->tool];
}

void workbench_take_tool(workbench *w, tool_id id)
{
    workbench_release(w, true);
    if (id == w->tool || (tools[id]->start && !tools[id]->start(w)))
        return;
    if (w->sim)
        w->scene_revision++;
    if (id != TOOL_PLAY)
        g_clear_pointer(&w->sim, sim_destroy);
    w->tool = id;
    w->handle = GIZMO_NONE;
    if (id <= TOOL_SCALE)
        w->resting_tool = id;
}

void workbench_press(workbench *w)
{
    memcpy(w->pointer.from, w->pointer.at, sizeof w->pointer.from);
    w->pointer.down = true;
    w->pointer.dragged = false;
    if (tools[w->tool]->press)
        tools[w->tool]->press(w);
}

bool workbench_move(workbench *w)
{
    pointer_state *p = &w->pointer;
    p->dragged |= p->down && hypot(p->at[0] - p->from[0], p->at[1] - p->from[1]) > CLICK_PIXELS;
    return !tools[w->tool]->move || tools[w->tool]->move(w);
}

void workbench_release(workbench *w, bool keep)
{
    if (!w->pointer.down)
        return;
    w->pointer.down = false;
    if (tools[w->tool]->release)
        tools[w->tool]->release(w, keep);
}

void workbench_escape(workbench *w)
{
    if (w->pointer.down)
        workbench_release(w, false);
    else if (w->tool != w->resting_tool)
        workbench_take_tool(w, w->resting_tool);
    else
        edit_select_none(w->editor);
}

void workbench_draw(workbench *w, sketch *s)
{
    if (!w->sim)
        mark_level(w, s);
    if (!w->sim && w->tool != TOOL_CUT)
        mark_selection(w, s);
    if (tools[w->tool]->draw)
        tools[w->tool]->draw(w, s);
}

edit_ray workbench_ray(const workbench *w)
{
    return edit_pixel_ray(&w->lens, w->pointer.at[0], w->pointer.at[1]);
}

void workbench_say(workbench *w, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *printable = epi_printable(text);
    w->report(w->listener, printable, false);
}

bool workbench_check(workbench *w, bool ok, const epi_error *error)
{
    if (!ok)
        w->report(w->listener, error->message, true);
    return ok;
}
