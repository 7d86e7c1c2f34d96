// Strokes. Each looks only at the surface and the instances under the brush.
#include "edit/brush.h"

#include "edit/nodes.h"
#include "edit/selection.h"
#include "gltf/nodes.h"
#include "level/keys.h"

#include <cglm/util.h>

enum { MOST_DABS = 16 }; // in one sweep: a longer one has jumped, as over a horizon
#define MOST_PER_DAB 200000.0f

struct edit_stroke {
    editor *editor;
    edit_brush *brush;
    const edit_model *model;
    bool erasing;
    uint32_t mesh;    // the model's; EPI_NONE until the level has it
    uint32_t surface; // the node that the last dab was on; EPI_NONE before the first
    vec last;
    size_t count;
};

edit_brush edit_default_brush(void)
{
    edit_brush brush = {
        .radius = 1, .scatter = epi_scatter_defaults(), .sway = 0.5f, .one_surface = true, .erase_any = true};
    brush.scatter.density = 6;
    brush.scatter.align = 0.7f;
    brush.scatter.max_slope = 135; // the brush is a sphere, and would reach the underside of a slab
    brush.scatter.min_scale = 0.7f;
    brush.scatter.max_scale = 1.2f;
    return brush;
}

edit_stroke *edit_begin_stroke(editor *e, edit_brush *brush, const edit_model *model, bool erasing)
{
    edit_stroke *stroke = g_new(edit_stroke, 1);
    if (erasing && brush->erase_any)
        model = NULL;
    uint32_t mesh = model ? edit_find_model_mesh(e, model) : EPI_NONE;
    *stroke = (edit_stroke){e, brush, model, erasing, mesh, .surface = EPI_NONE};
    edit_begin(e, erasing ? "Erase" : "Paint");
    // Erasing renumbers instances.
    edit_select_none(e);
    return stroke;
}

bool edit_aim_brush(const editor *e, const edit_stroke *stroke, edit_ray ray, edit_hit *hit)
{
    if (stroke && stroke->brush->one_surface && stroke->surface != EPI_NONE)
        return edit_pick_item(e, ray, EDIT_NODE(stroke->surface), hit);
    return edit_pick(e, ray, EDIT_SURFACES, hit);
}

// Calls `found` for each instance of the stroke's model within `radius`. With `on_surface`, only for those that go
// where the stroke's surface goes.
static void for_instances(const edit_stroke *stroke, vec center, float radius, bool on_surface,
                          void (*found)(const epi_decor_desc *decor, GArray *list), GArray *list)
{
    const editor *e = stroke->editor;
    epi_body body = edit_read_decor(e, edit_decor(e, EDIT_NODE(stroke->surface))).body;
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store(center, query.point);
    query.radius = radius;
    g_autoptr(GArray) hits = edit_find_decor(e, &query);
    for (guint i = 0; i < hits->len; i++) {
        epi_decor_desc decor = edit_read_decor(e, g_array_index(hits, epi_hit, i).decor);
        uint32_t node = EPI_USER_NODE(decor.user);
        const epi_level_model *model = edit_rider(e, node)->model;
        bool elsewhere = on_surface && !EPI_IS_NULL(decor.body) && !EPI_SAME(decor.body, body);
        if (model && !elsewhere && epi_document_is_instanced(e->document, node) &&
            (!stroke->model || model->mesh == stroke->mesh))
            found(&decor, list);
    }
}

// --- Erasing ---

static void note_item(const epi_decor_desc *decor, GArray *items)
{
    edit_item item = {EPI_USER_NODE(decor->user), EPI_USER_INSTANCE(decor->user)};
    g_array_append_val(items, item);
}

static void erase_dabs(edit_stroke *stroke, const vec *centers, int count)
{
    editor *e = stroke->editor;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (int i = 0; i < count; i++)
        for_instances(stroke, centers[i], stroke->brush->radius, stroke->brush->one_surface, note_item, items);
    edit_sort_items(items);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < items->len; i += indices->len) {
        edit_instance_run(items, i, indices);
        edit_erase_instances(e, g_array_index(items, edit_item, i).node, indices);
    }
    stroke->count += items->len;
}

// --- Painting ---

static void note_position(const epi_decor_desc *decor, GArray *points)
{
    g_array_append_vals(points, decor->transform.position, 1);
}

// The set that already holds the model on this surface, or EPI_NONE.
static uint32_t find_set(const edit_stroke *stroke, const epi_level_rider *surface)
{
    const editor *e = stroke->editor;
    uint32_t carrier = epi_level_node_at(e->level, surface->node)->rider;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(e->level, i)); i++) {
        bool rides_it = surface->role == EPI_ROLE_SURFACE ? rider->body == surface->body : rider->rider == carrier;
        if (rides_it && rider->model && rider->model->mesh == stroke->mesh && !rider->nearest && !rider->hidden &&
            epi_document_is_instanced(e->document, rider->node))
            return rider->node;
    }
    return EPI_NONE;
}

static uint32_t make_set(edit_stroke *stroke, const epi_level_rider *surface, epi_error *error)
{
    editor *e = stroke->editor;
    if (stroke->mesh == EPI_NONE)
        stroke->mesh = edit_add_model_mesh(e, stroke->model, error);
    if (stroke->mesh == EPI_NONE)
        return EPI_NONE;
    uint32_t parent =
        surface->role == EPI_ROLE_SURFACE ? epi_level_body_at(e->level, surface->body)->node : surface->node;
    // The set is unscaled in the world, so that no instance needs shear.
    vec origin = vec_of(epi_level_node_at(e->level, parent)->world.position);
    uint32_t set = edit_add_node_at(e, parent, stroke->model->name, origin, error);
    if (set == EPI_NONE || !edit_use_model(e, set, stroke->mesh, stroke->model, error))
        return EPI_NONE;
    if (stroke->model->source && stroke->brush->sway > 0)
        epi_document_set_number(e->document, set, EPI_KEY_SWAY, round(stroke->brush->sway * 1e3) / 1e3);
    return set;
}

static bool store(edit_stroke *stroke, const GArray *placements, epi_error *error)
{
    editor *e = stroke->editor;
    const epi_level_rider *surface = edit_rider(e, stroke->surface);
    uint32_t set = find_set(stroke, surface);
    if (set == EPI_NONE)
        set = make_set(stroke, surface, error);
    if (set == EPI_NONE)
        return false;
    epi_transform frame = epi_document_world(e->document, set);
    g_autofree epi_instance *instances = g_new(epi_instance, placements->len);
    for (guint i = 0; i < placements->len; i++) {
        const epi_placement *placement = &g_array_index(placements, epi_placement, i);
        epi_trs trs = {.scale = {placement->scale, placement->scale, placement->scale}};
        memcpy(trs.translation, placement->position, sizeof trs.translation);
        memcpy(trs.rotation, placement->rotation, sizeof trs.rotation);
        epi_transform world = epi_transform_of_trs(&trs), local;
        world = epi_transform_multiply(&world, &stroke->model->upright);
        if (!epi_transform_relative(&frame, &world, &local))
            return EPI_FAIL(error, "\"%s\" is scaled flat; give it a scale other than 0", edit_name(e, set));
        instances[i] = EPI_INSTANCE_DEFAULTS;
        epi_instance_place(&instances[i], &local);
        memcpy(instances[i].tint, placement->tint, sizeof placement->tint);
    }
    epi_document_add_instances(e->document, set, instances, placements->len);
    stroke->count += placements->len;
    return true;
}

static epi_scatter_surface surface_of(const editor *e, uint32_t node)
{
    const epi_transform *world = &epi_level_node_at(e->level, node)->world;
    return (epi_scatter_surface){edit_rider(e, node)->model->lods[0], affine_of_transform(world)};
}

static bool paint_dabs(edit_stroke *stroke, const vec *centers, int count, epi_error *error)
{
    edit_brush *brush = stroke->brush;
    if (brush->scatter.density * GLM_PIf * brush->radius * brush->radius > MOST_PER_DAB)
        return EPI_FAIL(error, "This brush would paint over %.0f at a touch; lower its radius or density",
                        MOST_PER_DAB);
    epi_scatter_surface surface = surface_of(stroke->editor, stroke->surface);
    float reach = brush->radius + brush->scatter.spacing;
    g_autoptr(GArray) placements = g_array_new(FALSE, FALSE, sizeof(epi_placement));
    for (int i = 0; i < count; i++) {
        g_autoptr(GArray) existing = g_array_new(FALSE, FALSE, sizeof(vec));
        for_instances(stroke, centers[i], reach, true, note_position, existing);
        for (guint j = 0; j < placements->len; j++) {
            vec point = vec_of(g_array_index(placements, epi_placement, j).position);
            if (glms_vec3_norm(edit_between(centers[i], point)) <= reach)
                g_array_append_val(existing, point);
        }
        epi_scatter_job job = {.surfaces = &surface,
                               .surface_count = 1,
                               .radius = brush->radius,
                               .existing = (vec *)existing->data,
                               .existing_count = existing->len};
        vec_store(centers[i], job.center);
        brush->scatter.seed++;
        g_autoptr(GArray) dab = epi_scatter(&brush->scatter, &job, NULL);
        g_array_append_vals(placements, dab->data, dab->len);
    }
    return placements->len == 0 || store(stroke, placements, error);
}

// --- Strokes ---

// Spaces dabs half a radius apart up to the hit, and returns how many: none until the brush has moved a little.
static int plan_dabs(const edit_stroke *stroke, const edit_hit *hit, vec centers[MOST_DABS])
{
    vec3s sweep = edit_between(stroke->last, hit->point);
    float steps = glms_vec3_norm(sweep) / (stroke->brush->radius / 2);
    if (stroke->surface != hit->item.node || !(steps <= MOST_DABS)) {
        centers[0] = hit->point;
        return 1;
    }
    int count = steps < 0.5f ? 0 : (int)ceilf(steps);
    for (int i = 0; i < count; i++)
        centers[i] = edit_along(stroke->last, sweep, (i + 1.0) / count);
    return count;
}

bool edit_stroke_to(edit_stroke *stroke, edit_ray ray, epi_error *error)
{
    edit_hit hit;
    vec centers[MOST_DABS];
    int count = edit_aim_brush(stroke->editor, stroke, ray, &hit) ? plan_dabs(stroke, &hit, centers) : 0;
    if (count == 0)
        return true;
    stroke->surface = hit.item.node;
    stroke->last = hit.point;
    size_t before = stroke->count;
    if (stroke->erasing)
        erase_dabs(stroke, centers, count);
    else if (!paint_dabs(stroke, centers, count, error))
        return false;
    return stroke->count == before || edit_refresh(stroke->editor, error);
}

size_t edit_stroke_count(const edit_stroke *stroke)
{
    return stroke->count;
}

bool edit_end_stroke(edit_stroke *stroke, bool keep, epi_error *error)
{
    keep = edit_finish(stroke->editor, keep, error);
    g_free(stroke);
    return keep;
}
