// Seating: each instance or node moves by its foot.
#include "edit/ground/seat.h"

#include "edit/palette/palette.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "level/keys.h"

#define CLOSE_ENOUGH 1e-4

typedef struct seating {
    editor *editor;
    const edit_surface *surface;
    const edit_surface *before; // NULL unless things are to keep their height above it
    const edit_bounds *changed;
    size_t count;
} seating;

static vec shift_of(const seating *s, vec foot)
{
    if (s->before) {
        if (foot.x < s->changed->min[0] || foot.x > s->changed->max[0] || foot.z < s->changed->min[2] ||
            foot.z > s->changed->max[2])
            return (vec){0};
        const double was = edit_height_on(s->before, foot),
                     rise = edit_height_on(s->surface, (vec){foot.x, was, foot.z}) - was;
        return (vec){0, isnan(rise) ? 0 : rise, 0};
    }
    const edit_spot nearest = edit_nearest_on(s->surface, foot);
    const double rise = edit_height_on(s->surface, foot) - foot.y;
    // Beneath a slab the nearest face is its underside.
    const bool is_ground = nearest.normal.y < -0.9 || fabs(rise) <= 4 * vec_distance(nearest.point, foot);
    return is_ground && !isnan(rise) ? (vec){0, rise, 0} : vec_sub(nearest.point, foot);
}

static bool seat_item(seating *s, edit_item item, const edit_model *model, epi_error *error)
{
    epi_transform world = edit_world(s->editor, item);
    const vec shift = shift_of(s, transform_point(&world, model ? model->foot : (vec){0}));
    if (vec_length(shift) < CLOSE_ENOUGH)
        return true;
    s->count++;
    vec_store(vec_add(vec_of(world.position), shift), world.position);
    return edit_set_world(s->editor, item, &world, error);
}

static bool seat_node(seating *s, uint32_t node, epi_error *error)
{
    const editor *e = s->editor;
    const unsigned subjects = epi_level_node_at(e->level, node) ? epi_level_subjects(e->level, node) : 0;
    if (subjects & EPI_ON_COVER || (subjects & (EPI_ON_SURFACE | EPI_ON_COLLIDER) && !(subjects & EPI_ON_BODY)))
        return true;
    const edit_model *model = edit_model_of(e, node);
    uint32_t count;
    epi_document_instances(e->document, node, &count);
    g_autoptr(GArray) points = subjects & EPI_ON_KEEP_OUT ? epi_document_children(e->document, node) : NULL;
    bool ok = count > 0 || points || seat_item(s, EDIT_NODE(node), model, error);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = seat_item(s, (edit_item){node, i}, model, error);
    for (guint i = 0; ok && points && i < points->len; i++)
        ok = seat_item(s, EDIT_NODE(g_array_index(points, uint32_t, i)), NULL, error);
    return ok;
}

static bool seat_children(seating *s, uint32_t node, bool only_sets, epi_error *error)
{
    g_autoptr(GArray) children = epi_document_children(s->editor->document, node);
    g_autoptr(edit_surface) surface = children->len > 0 ? edit_surface_of(s->editor, node) : NULL;
    s->surface = surface;
    bool ok = true;
    for (guint i = 0; ok && surface && i < children->len; i++) {
        const uint32_t child = g_array_index(children, uint32_t, i);
        if (!only_sets || epi_document_is_instanced(s->editor->document, child))
            ok = seat_node(s, child, error);
    }
    return ok;
}

bool edit_seat_sets_on(editor *e, const GArray *nodes, epi_error *error)
{
    seating s = {.editor = e};
    bool ok = true;
    for (guint i = 0; ok && i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (epi_document_item(e->document, EPI_LIST_NODES, node) && !epi_document_is_instanced(e->document, node))
            ok = seat_children(&s, node, true, error);
    }
    return ok;
}

bool edit_follow_ground(editor *e, uint32_t body_node, const edit_surface *before, const edit_bounds *changed,
                        epi_error *error)
{
    return seat_children(&(seating){e, .before = before, .changed = changed}, body_node, false, error);
}

bool edit_seat(editor *e, size_t *count, epi_error *error)
{
    if (!edit_check_unlocked(e, error))
        return false;
    g_autoptr(GArray) items = edit_selected_roots(e);
    g_autoptr(edit_surface) surface = NULL;
    seating s = {.editor = e};
    bool ok = true;
    edit_begin(e, "Seat on Ground");
    for (guint i = 0, known = EPI_NONE; ok && i < items->len; i++) {
        const edit_item item = g_array_index(items, edit_item, i);
        const uint32_t under = edit_node_under(e, item.node);
        if (under == EPI_NONE) {
            ok = seat_children(&s, edit_carrier_of(e, item.node), false, error);
            continue;
        }
        if (under != known) {
            g_clear_pointer(&surface, edit_free_surface);
            surface = edit_surface_of(e, known = under);
        }
        if ((s.surface = surface))
            ok = item.instance == EPI_NONE ? seat_node(&s, item.node, error)
                                           : seat_item(&s, item, edit_model_of(e, item.node), error);
    }
    *count = s.count;
    return edit_finish(e, ok, error);
}
