// Strokes: the dabs along a sweep of the brush, and erasing.
#include "edit/paint/stroke.h"

#include "edit/nodes.h"
#include "edit/selection.h"
#include "edit/visibility.h"

struct edit_stroke {
    editor *editor;
    GArray *mix;
    const edit_brush *brush; // the first species'
    bool erasing;
    uint32_t surface; // the node that the last dab was on; EPI_NONE before the first
    vec last;
    size_t count;
    epi_solids *solids; // of the editor's level, or NULL until they are needed
};

edit_stroke *edit_begin_stroke(editor *e, GArray *mix, bool erasing)
{
    edit_stroke *stroke = g_new(edit_stroke, 1);
    *stroke =
        (edit_stroke){e, g_array_ref(mix), &g_array_index(mix, edit_species, 0).brush, erasing, .surface = EPI_NONE};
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

// On a soft edge each place has its own luck, so that going over it again takes no more.
static void list_erased(const edit_stroke *stroke, const edit_model *model, vec center, GArray *items)
{
    const edit_brush *brush = stroke->brush;
    g_autoptr(GArray) plants =
        edit_find_plants(stroke->editor, model, brush->one_surface ? stroke->surface : EPI_NONE, center, brush->radius);
    for (guint i = 0; i < plants->len; i++) {
        const edit_plant *plant = &g_array_index(plants, edit_plant, i);
        if (edit_luck_at(plant->foot, 0) <
            edit_falloff(brush->radius, brush->softness, vec_distance(plant->foot, center)))
            g_array_append_val(items, plant->item);
    }
}

static void erase_dabs(edit_stroke *stroke, const vec *centers, int count)
{
    editor *e = stroke->editor;
    const bool takes_any = stroke->brush->erase_any;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (int i = 0; i < count; i++)
        for (guint k = 0; k < (takes_any ? 1 : stroke->mix->len); k++)
            list_erased(stroke, takes_any ? NULL : g_array_index(stroke->mix, edit_species, k).model, centers[i],
                        items);
    edit_sort_items(items);
    g_autoptr(GArray) indices = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < items->len; i += indices->len) {
        const uint32_t node = g_array_index(items, edit_item, i).node;
        edit_instance_run(items, i, indices);
        if (edit_is_locked(e, node))
            continue;
        edit_erase_instances(e, node, indices);
        stroke->count += indices->len;
    }
}

int edit_plan_dabs(vec from, vec to, double step, vec centers[EDIT_MOST_DABS])
{
    const double steps = vec_distance(from, to) / step;
    const int count = !(steps <= EDIT_MOST_DABS) ? 1 : steps < 0.5 ? 0 : (int)ceil(steps);
    for (int i = 0; i < count; i++)
        centers[i] = i + 1 == count ? to : vec_mix(from, to, (i + 1.0) / count);
    return count;
}

bool edit_stroke_to(edit_stroke *stroke, edit_ray ray, epi_error *error)
{
    edit_hit hit;
    if (!edit_aim_brush(stroke->editor, stroke, ray, &hit))
        return true;
    vec centers[EDIT_MOST_DABS] = {hit.point};
    const int count = stroke->surface == hit.item.node
                          ? edit_plan_dabs(stroke->last, hit.point, stroke->brush->radius / 2, centers)
                          : 1;
    if (count == 0)
        return true;
    stroke->surface = hit.item.node;
    stroke->last = hit.point;
    const size_t before = stroke->count;
    editor *e = stroke->editor;
    if (!stroke->erasing && !stroke->solids)
        stroke->solids = epi_solids_of_bodies(e->level);
    if (stroke->erasing)
        erase_dabs(stroke, centers, count);
    else if (!edit_sow(e, stroke->mix, stroke->surface, stroke->solids, centers, count, &stroke->count, error))
        return false;
    const uintptr_t level = (uintptr_t)e->level;
    const bool ok = stroke->count == before || edit_refresh(e, error);
    if (level != (uintptr_t)e->level)
        g_clear_pointer(&stroke->solids, epi_solids_free);
    return ok;
}

size_t edit_stroke_count(const edit_stroke *stroke)
{
    return stroke->count;
}

bool edit_end_stroke(edit_stroke *stroke, bool keep, epi_error *error)
{
    g_clear_pointer(&stroke->solids, epi_solids_free);
    keep = edit_finish(stroke->editor, keep, error);
    g_array_unref(stroke->mix);
    g_free(stroke);
    return keep;
}

bool edit_fill(editor *e, const GArray *mix, uint32_t surface, size_t *count, epi_error *error)
{
    *count = 0;
    g_autoptr(epi_solids) solids = epi_solids_of_bodies(e->level);
    edit_begin(e, "Fill");
    return edit_finish(e, edit_sow(e, mix, surface, solids, NULL, 0, count, error), error);
}
