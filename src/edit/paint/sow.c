// Each dab looks only at the surface and the instances under the brush.
#include "edit/paint/sow.h"

#include "author/spacing.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/pick.h"
#include "edit/prefab/copy.h"
#include "edit/selection.h"
#include "gltf/json.h"
#include "level/keep_out.h"
#include "level/keys.h"
#include "level/prefabs.h"
#include "mesh/random.h"
#include "mesh/triangle.h"

#define MOST_PER_DAB 200000.0
#define MOST_PER_FILL 2000000.0

// A neighbourhood that is judged for crowding holds this many at the full density.
enum { NEIGHBOURS = 8 };

GArray *edit_chosen_mix(const editor *e)
{
    GArray *mix = g_array_new(FALSE, FALSE, sizeof(edit_species));
    if (!e->chosen)
        return mix;
    g_array_append_vals(mix, &(edit_species){e->chosen, e->chosen->brush}, 1);
    for (guint i = 0; e->chosen->brush.in_mix && i < e->palette->len; i++) {
        const edit_model *model = e->palette->pdata[i];
        if (model != e->chosen && model->brush.in_mix)
            g_array_append_vals(mix, &(edit_species){model, model->brush}, 1);
    }
    return mix;
}

float edit_share_of(const GArray *mix, guint index)
{
    float sum = 0;
    for (guint i = 0; i < mix->len; i++)
        sum += g_array_index(mix, edit_species, i).brush.weight;
    return g_array_index(mix, edit_species, index).brush.weight / sum;
}

float edit_density_of(const GArray *mix, guint index)
{
    double room = 0;
    for (guint i = 0; i < mix->len; i++) {
        const edit_brush *brush = &g_array_index(mix, edit_species, i).brush;
        room += (double)brush->weight / brush->scatter.density;
    }
    return (float)(g_array_index(mix, edit_species, index).brush.weight / room);
}

double edit_falloff(float radius, float softness, double distance)
{
    const double depth = clamp((radius - distance) / fmax(radius * softness, 1e-9), 0, 1);
    return depth * depth * (3 - 2 * depth);
}

double edit_luck_at(vec point, uint64_t salt)
{
    epi_random random = {salt};
    const double coordinates[] = {point.x, point.y, point.z};
    for (int i = 0; i < 3; i++)
        random.state = epi_random_bits(&random) ^ (uint64_t)llround(coordinates[i] * 100);
    return epi_random_unit(&random);
}

GArray *edit_find_plants(const editor *e, const edit_model *model, uint32_t surface, vec center, float radius)
{
    const epi_body body = edit_read_decor(e, edit_decor(e, EDIT_NODE(surface))).body;
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store(center, query.point);
    query.radius = radius;
    query.by_bounds = true;
    g_autoptr(GArray) hits = edit_find_decor(e, &query);
    GArray *plants = g_array_new(FALSE, FALSE, sizeof(edit_plant));
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    uint32_t last_node = EPI_NONE;
    const edit_model *own = NULL;
    for (guint i = 0; i < hits->len; i++) {
        const epi_decor_desc decor = edit_read_decor(e, g_array_index(hits, epi_hit, i).decor);
        const edit_item item = edit_item_of(e, decor.user);
        if (item.instance == EPI_NONE ||
            (surface != EPI_NONE && !EPI_IS_NULL(decor.body) && !EPI_SAME(decor.body, body)))
            continue;
        // A copy is found once for each of its parts.
        const bool is_copy = epi_level_subjects(e->level, item.node) & EPI_ON_COPY;
        if (is_copy && !g_hash_table_add(copies, g_memdup2(&decor.user, sizeof decor.user)))
            continue;
        if (item.node != last_node)
            own = !model ? edit_model_of(e, item.node) : edit_is_use(e, item.node, model) ? model : NULL;
        last_node = item.node;
        const epi_transform world = is_copy ? edit_world(e, item) : decor.transform;
        const edit_plant plant = {item, transform_point(&world, own ? own->foot : (vec){0})};
        if ((own || !model) && vec_distance(plant.foot, center) <= radius)
            g_array_append_val(plants, plant);
    }
    return plants;
}

// --- Storing ---

// The set that already holds the model on this surface, or EPI_NONE.
static uint32_t find_set(const editor *e, const edit_model *model, uint32_t carrier)
{
    g_autoptr(GArray) nodes = epi_document_subtree(e->document, carrier);
    const uint32_t body = edit_body(e, carrier), carrying = epi_level_node_at(e->level, carrier)->rider;
    for (guint i = 0; i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        if (!epi_document_is_instanced(e->document, node) || !edit_is_use(e, node, model))
            continue;
        const epi_level_rider *rider = edit_rider(e, node);
        if (edit_copied(e, node) && epi_document_parent(e->document, node) == carrier &&
            !epi_document_is_concealed(e->document, node))
            return node;
        if (rider && !model->prefab && !rider->nearest && !rider->hidden &&
            (body != EPI_NONE ? rider->body == body : rider->rider == carrying))
            return node;
    }
    return EPI_NONE;
}

bool edit_make_instance(const edit_model *model, const epi_transform *frame, const epi_placement *placement,
                        epi_instance *instance)
{
    epi_trs trs = {.scale = {placement->scale, placement->scale, placement->scale}};
    memcpy(trs.translation, placement->position, sizeof trs.translation);
    memcpy(trs.rotation, placement->rotation, sizeof trs.rotation);
    epi_transform world = epi_transform_of_trs(&trs), local;
    world = epi_transform_multiply(&world, &model->stance);
    if (!epi_transform_relative(frame, &world, &local))
        return false;
    epi_instance_place(instance, &local);
    memcpy(instance->tint, placement->tint, sizeof placement->tint);
    return true;
}

static bool store(editor *e, const GArray *mix, guint index, uint32_t surface, const GArray *placements,
                  epi_error *error)
{
    const edit_species *species = &g_array_index(mix, edit_species, index);
    const uint32_t carrier = edit_carrier_of(e, surface);
    uint32_t set = find_set(e, species->model, carrier);
    if (set == EPI_NONE) {
        // It is unscaled in the world, so that no instance needs shear.
        const vec origin = vec_of(epi_level_node_at(e->level, carrier)->world.position);
        set = edit_add_node_at(e, carrier, species->model->name, origin, error);
        if (set == EPI_NONE || !edit_use_model(e, set, species->model, &species->brush, error))
            return false;
    }
    edit_set_note(e, set, EDIT_PAINTED_DENSITY, epi_json_float(edit_density_of(mix, index)));
    const epi_transform frame = epi_document_world(e->document, set);
    g_autofree epi_instance *instances = g_new(epi_instance, placements->len);
    for (guint i = 0; i < placements->len; i++) {
        instances[i] = EPI_INSTANCE_DEFAULTS;
        if (!edit_make_instance(species->model, &frame, &g_array_index(placements, epi_placement, i), &instances[i]))
            return EPI_FAIL(error, "\"%s\" is scaled flat; give it a scale other than 0", edit_name(e, set));
    }
    epi_document_add_instances(e->document, set, instances, placements->len);
    return true;
}

// --- Choosing places ---

typedef struct sowing {
    const editor *editor;
    const GArray *mix;
    uint32_t node;
    epi_scatter_surface surface;
    GArray *keep_outs;
    GPtrArray *chosen; // for each species, an array of the epi_placement that are not yet stored
    float spacing;     // between species: the least of those that have one
    epi_random random;
    epi_solids *solids;
} sowing;

// The sphere that one dab fills.
typedef struct dab {
    vec center;
    float radius, softness;
} dab;

typedef struct candidate {
    epi_placement placement;
    guint species;
} candidate;

static GArray *list_existing(const sowing *s, guint species, vec center, float reach)
{
    const edit_model *model = g_array_index(s->mix, edit_species, species).model;
    g_autoptr(GArray) plants = edit_find_plants(s->editor, model, s->node, center, reach);
    GArray *points = g_array_new(FALSE, FALSE, sizeof(vec));
    for (guint i = 0; i < plants->len; i++)
        g_array_append_val(points, g_array_index(plants, edit_plant, i).foot);
    const GArray *pending = s->chosen->pdata[species];
    for (guint i = 0; i < pending->len; i++) {
        const vec point = vec_of(g_array_index(pending, epi_placement, i).position);
        if (vec_distance(point, center) <= reach)
            g_array_append_val(points, point);
    }
    return points;
}

static void add_points(epi_spacing *spacing, const GArray *points)
{
    for (guint i = 0; i < points->len; i++)
        epi_spacing_add(spacing, g_array_index(points, vec, i));
}

static GArray *scatter(sowing *s, epi_scatter_settings *settings, vec center, float radius, const GArray *existing)
{
    epi_scatter_job job = {.surfaces = &s->surface, .surface_count = 1, .radius = radius};
    job.existing = existing ? (const vec *)existing->data : NULL;
    job.existing_count = existing ? existing->len : 0;
    vec_store(center, job.center);
    settings->seed = epi_random_bits(&s->random) + job.existing_count;
    return epi_scatter(settings, &job, NULL);
}

// A place on the soft edge is kept only while its neighbourhood is thinner than the edge should be there. Chance alone
// would let the dabs of a stroke fill it up.
static void add_edge(sowing *s, epi_scatter_settings *settings, dab at, const GArray *existing, GArray *placements)
{
    g_autoptr(epi_spacing) near = epi_spacing_new(sqrt(NEIGHBOURS / (G_PI * settings->density)), existing->len);
    g_autoptr(epi_spacing) taken = epi_spacing_new(fmax(settings->spacing, 1e-3), existing->len + placements->len);
    add_points(near, existing);
    add_points(taken, existing);
    for (guint i = 0; i < placements->len; i++)
        epi_spacing_add(taken, vec_of(g_array_index(placements, epi_placement, i).position));
    g_autoptr(GArray) all = scatter(s, settings, at.center, at.radius, NULL);
    for (guint i = 0; i < all->len; i++) {
        const vec point = vec_of(g_array_index(all, epi_placement, i).position);
        const double wanted = edit_falloff(at.radius, at.softness, vec_distance(point, at.center));
        const double there = (double)epi_spacing_count(near, point, NEIGHBOURS) / NEIGHBOURS;
        if (wanted < 1 && epi_random_unit(&s->random) < wanted - there && !epi_spacing_count(taken, point, 1))
            g_array_append_vals(placements, &g_array_index(all, epi_placement, i), 1);
    }
}

static void propose(sowing *s, guint index, dab at, epi_spacing *taken, GArray *candidates)
{
    const edit_brush *brush = &g_array_index(s->mix, edit_species, index).brush;
    epi_scatter_settings settings = brush->scatter;
    settings.density = edit_density_of(s->mix, index);
    settings.min_scale = brush->scale * (1 - brush->variation);
    settings.max_scale = brush->scale * (1 + brush->variation);
    const float neighbourhood = at.softness > 0 ? sqrtf(NEIGHBOURS / ((float)G_PI * settings.density)) : 0;
    g_autoptr(GArray) existing = list_existing(s, index, at.center, at.radius + fmaxf(settings.spacing, neighbourhood));
    if (settings.spacing > 0)
        add_points(taken, existing);
    g_autoptr(GArray) placements =
        scatter(s, &settings, at.center, fmaxf(at.radius * (1 - at.softness), 1e-4f), existing);
    if (at.softness > 0)
        add_edge(s, &settings, at, existing, placements);
    for (guint i = 0; i < placements->len; i++)
        g_array_append_vals(candidates, &(candidate){g_array_index(placements, epi_placement, i), index}, 1);
}

static void heed_copies_near(const sowing *s, dab at)
{
    const editor *e = s->editor;
    if (epi_level_about(e->level)->copy_count == 0)
        return;
    epi_query query = EPI_QUERY_DEFAULTS;
    vec_store(at.center, query.point);
    query.radius = at.radius;
    query.by_bounds = true;
    g_autoptr(GArray) hits = edit_find_decor(e, &query);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < hits->len; i++) {
        const edit_item item = edit_item_of(e, edit_read_decor(e, g_array_index(hits, epi_hit, i).decor).user);
        if (epi_level_subjects(e->level, item.node) & EPI_ON_COPY)
            g_array_append_val(items, item);
    }
    edit_sort_items(items);
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    const epi_copy_group *group = NULL;
    for (guint i = 0; i < items->len; i++) {
        const edit_item item = g_array_index(items, edit_item, i);
        group = group && group->node == item.node ? group : edit_copy_group(e, item.node);
        if (group)
            g_array_append_vals(copies, &(uint32_t){group->first + (item.instance == EPI_NONE ? 0 : item.instance)}, 1);
    }
    epi_solids_heed(s->solids, copies);
}

// The species compete for room in a random order, so that none crowds out the rest.
static void sow_dab(sowing *s, dab at)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(candidate));
    g_autoptr(epi_spacing) taken = epi_spacing_new(s->spacing, 1024);
    for (guint i = 0; i < s->mix->len; i++)
        propose(s, i, at, taken, candidates);
    if (candidates->len > 0)
        heed_copies_near(s, at);
    while (candidates->len > 0) {
        const guint index = epi_random_below(&s->random, candidates->len);
        const candidate next = g_array_index(candidates, candidate, index);
        g_array_remove_index_fast(candidates, index);
        const vec point = vec_of(next.placement.position);
        const bool keeps_away =
            s->mix->len > 1 && g_array_index(s->mix, edit_species, next.species).brush.scatter.spacing > 0;
        if (epi_is_kept_out(s->keep_outs, point) || (keeps_away && epi_spacing_count(taken, point, 1)))
            continue;
        if (epi_solids_hold(s->solids, vec_add(point, (vec){0, 1e-3, 0}), edit_rider(s->editor, s->node)->body))
            continue;
        if (keeps_away)
            epi_spacing_add(taken, point);
        g_array_append_vals(s->chosen->pdata[next.species], &next.placement, 1);
    }
}

static double area_of(const epi_scatter_surface *surface)
{
    double area = 0;
    for (uint32_t t = 0; t < surface->mesh->index_count / 3; t++) {
        epi_triangle triangle = epi_mesh_triangle(surface->mesh, t);
        for (int i = 0; i < 3; i++)
            triangle.corners[i] = affine_point(&surface->place, triangle.corners[i]);
        area += vec_length(epi_triangle_cross(&triangle)) / 2;
    }
    return area;
}

static dab whole_surface(const sowing *s)
{
    edit_bounds bounds = EDIT_NO_BOUNDS;
    edit_add_own_bounds(s->editor, EDIT_NODE(s->node), &bounds);
    const vec low = vec_of(bounds.min), high = vec_of(bounds.max);
    return (dab){vec_mix(low, high, 0.5), (float)(vec_distance(low, high) * 0.51), 0};
}

static bool check_count(const sowing *s, bool is_fill, epi_error *error)
{
    double density = 0;
    for (guint i = 0; i < s->mix->len; i++)
        density += edit_density_of(s->mix, i);
    const double radius = g_array_index(s->mix, edit_species, 0).brush.radius;
    if (is_fill && density * area_of(&s->surface) > MOST_PER_FILL)
        return EPI_FAIL(error, "That would be over %.0f; lower the density, or grow it as cover", MOST_PER_FILL);
    return is_fill || density * G_PI * radius * radius <= MOST_PER_DAB ||
           EPI_FAIL(error, "This brush would paint over %.0f at a touch; lower its radius or density", MOST_PER_DAB);
}

bool edit_sow(editor *e, const GArray *mix, uint32_t surface, epi_solids *solids, const vec *centers, int center_count,
              size_t *count, epi_error *error)
{
    g_autoptr(GArray) keep_outs = epi_list_keep_outs(e->level);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const epi_scatter_surface on = {edit_rider(e, surface)->model->lods[0],
                                    affine_of_transform(&epi_level_node_at(e->level, surface)->world)};
    sowing s = {e, mix, surface, on, keep_outs, chosen, 1e3f, {e->revision}, solids};
    if (!check_count(&s, center_count == 0, error))
        return false;
    for (guint i = 0; i < mix->len; i++) {
        const float spacing = g_array_index(mix, edit_species, i).brush.scatter.spacing;
        s.spacing = spacing > 0 ? fminf(s.spacing, spacing) : s.spacing;
        g_ptr_array_add(chosen, g_array_new(FALSE, FALSE, sizeof(epi_placement)));
    }
    const edit_brush *lead = &g_array_index(mix, edit_species, 0).brush;
    if (center_count == 0)
        sow_dab(&s, whole_surface(&s));
    for (int i = 0; i < center_count; i++)
        sow_dab(&s, (dab){centers[i], lead->radius, lead->softness});
    for (guint i = 0; i < mix->len; i++) {
        const GArray *placements = chosen->pdata[i];
        if (placements->len > 0 && !store(e, mix, i, surface, placements, error))
            return false;
        *count += placements->len;
    }
    return true;
}
