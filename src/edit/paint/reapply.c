// Each instance is made again from its place, which also decides all that is random about it.
#include "edit/paint/reapply.h"

#include "author/spacing.h"
#include "edit/ground/surface.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "edit/visibility.h"
#include "gltf/json.h"
#include "level/keep_out.h"
#include "level/keys.h"

#define RADIANS(degrees) ((degrees) * (G_PI / 180))

enum { LUCK_STAY = 1, LUCK_SCALE, LUCK_TURN, LUCK_TINT, LUCK_SEEDS };

typedef struct pass {
    const edit_species *species;
    float density;
    const GArray *keep_outs;
    epi_spacing *taken;
    edit_surface *surface; // that the set is on, or NULL
    epi_transform frame;   // the set's
} pass;

static epi_placement placement_at(const edit_brush *brush, vec foot, vec normal)
{
    const epi_scatter_settings *scatter = &brush->scatter;
    epi_placement placement = {{foot.x, foot.y, foot.z}, .scale = brush->scale};
    placement.scale *= (float)(1 + brush->variation * (2 * edit_luck_at(foot, LUCK_SCALE) - 1));
    epi_orient(normal, scatter->align, RADIANS(scatter->turn) * edit_luck_at(foot, LUCK_TURN), placement.rotation);
    const double mix = edit_luck_at(foot, LUCK_TINT);
    for (int i = 0; i < 3; i++)
        placement.tint[i] = (uint8_t)lround(scatter->tints[0][i] * (1 - mix) + scatter->tints[1][i] * mix);
    return placement;
}

// False if the brush allows none there.
static bool remake(pass *p, vec foot, epi_instance *instance)
{
    const epi_scatter_settings *scatter = &p->species->brush.scatter;
    const vec normal = p->surface ? edit_nearest_on(p->surface, foot).normal : (vec){0, 1, 0};
    const double slope = atan2(hypot(normal.x, normal.z), normal.y), rounding = 1e-3;
    if (slope < RADIANS(scatter->min_slope) - rounding || slope > RADIANS(scatter->max_slope) + rounding ||
        foot.y < scatter->min_height || foot.y > scatter->max_height || epi_is_kept_out(p->keep_outs, foot) ||
        (scatter->spacing > 0 && epi_spacing_count(p->taken, foot, 1)))
        return false;
    if (scatter->spacing > 0)
        epi_spacing_add(p->taken, foot);
    const epi_placement placement = placement_at(&p->species->brush, foot, normal);
    return edit_make_instance(p->species->model, &p->frame, &placement, instance);
}

// Each instance seeds others on the surface around it, within the room that it had to itself.
static void thicken(pass *p, const GArray *feet, double ratio, double old_density, GArray *added)
{
    const double reach = 1 / sqrt(old_density);
    for (guint i = 0; i < feet->len; i++) {
        const vec parent = g_array_index(feet, vec, i), normal = edit_nearest_on(p->surface, parent).normal;
        const vec across = vec_unit(vec_across(normal)), along = vec_cross(normal, across);
        const uint64_t seeds = (uint64_t)(ratio - 1 + edit_luck_at(parent, LUCK_STAY));
        for (uint64_t k = 0; k < seeds; k++) {
            const double angle = 2 * G_PI * edit_luck_at(parent, LUCK_SEEDS + 2 * k);
            const double distance = reach * sqrt(edit_luck_at(parent, LUCK_SEEDS + 2 * k + 1));
            const vec near = vec_step(vec_step(parent, across, distance * cos(angle)), along, distance * sin(angle));
            epi_instance instance = EPI_INSTANCE_DEFAULTS;
            if (remake(p, edit_nearest_on(p->surface, near).point, &instance))
                g_array_append_val(added, instance);
        }
    }
}

static bool reapply_set(editor *e, pass *p, uint32_t set, size_t *total, epi_error *error)
{
    const edit_brush *brush = &p->species->brush;
    const double old_density = json_number_value(edit_note(e, set, EDIT_PAINTED_DENSITY));
    const double ratio = old_density > 0 ? p->density / old_density : 1;
    uint32_t count;
    const epi_instance *instances = epi_document_instances(e->document, set, &count);
    if (count * ratio > 2e6 && ratio > 1)
        return EPI_FAIL(error, "\"%s\" would have over two million; lower its density", edit_name(e, set));
    g_autoptr(edit_surface) surface = p->surface = edit_surface_under(e, set);
    p->frame = epi_document_world(e->document, set);
    g_autoptr(GArray) feet = g_array_new(FALSE, FALSE, sizeof(vec));
    g_autoptr(GArray) gone = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(epi_instance));
    for (uint32_t i = 0; i < count; i++) {
        epi_instance instance = instances[i];
        const epi_transform local = epi_instance_transform(&instance),
                            world = epi_transform_multiply(&p->frame, &local);
        const vec foot = transform_point(&world, p->species->model->foot);
        // The luck is another at each density, or thinning twice by half would take nothing the second time.
        if (edit_luck_at(foot, (uint64_t)(old_density * 1e6)) < ratio + 1e-6 && remake(p, foot, &instance)) {
            epi_document_set_instance(e->document, set, i, &instance);
            g_array_append_val(feet, foot);
        } else {
            g_array_append_val(gone, i);
        }
    }
    if (ratio > 1.001 && surface)
        thicken(p, feet, ratio, old_density, added);
    epi_document_add_instances(e->document, set, (epi_instance *)added->data, added->len);
    if (!edit_copied(e, set))
        edit_use_brush(e, set, brush);
    edit_set_note(e, set, EDIT_PAINTED_DENSITY, epi_json_float(p->density));
    edit_erase_instances(e, set, gone);
    *total += feet->len + added->len;
    return true;
}

bool edit_reapply(editor *e, const GArray *mix, size_t *count, epi_error *error)
{
    g_autoptr(GArray) keep_outs = epi_list_keep_outs(e->level);
    bool ok = true, any = false;
    *count = 0;
    edit_begin(e, "Apply Brush");
    edit_select_none(e);
    for (guint i = 0; i < mix->len; i++) {
        const edit_species *species = &g_array_index(mix, edit_species, i);
        g_autoptr(GArray) uses = edit_list_uses(e, species->model);
        g_autoptr(epi_spacing) taken = epi_spacing_new(fmax(species->brush.scatter.spacing * 0.999, 1e-3), 1024);
        pass p = {species, edit_density_of(mix, i), keep_outs, .taken = taken};
        for (guint k = 0; ok && k < uses->len; k++) {
            const uint32_t node = g_array_index(uses, uint32_t, k);
            if (epi_document_is_instanced(e->document, node) && !edit_is_locked(e, node)) {
                ok = reapply_set(e, &p, node, count, error);
                any = true;
            }
        }
        g_autoptr(GArray) patterns = edit_list_patterns(e, species->model);
        for (guint k = 0; k < patterns->len; k++)
            if (edit_mesh_of(e, g_array_index(patterns, uint32_t, k)) != EPI_NONE)
                epi_document_set_number(e->document, g_array_index(patterns, uint32_t, k), EPI_KEY_SWAY,
                                        species->brush.sway);
        ok = ok && edit_renew_prefabs(e, uses, error);
    }
    return edit_finish(e, ok && (any || EPI_FAIL(error, "None of it has been painted yet")), error);
}
