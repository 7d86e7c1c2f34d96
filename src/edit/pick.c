// Picking by ray and by rectangle: the core narrows the field by bounds, and triangles or pixels decide.
#include "edit/pick.h"

#include "edit/selection.h"
#include "edit/visibility.h"
#include "level/keys.h"
#include "mesh/query.h"
#include "view/bounds.h"

#include <cglm/mat3.h>
#include <cglm/mat4.h>

// A marker is picked within this angle, in radians: about ten pixels.
#define MARKER_ANGLE 0.012f

// A node that looks this many times as large as a selection box is only its backdrop.
#define BACKDROP_SIZE 3

GArray *edit_find_decor(const editor *e, const epi_query *query)
{
    GArray *hits = g_array_new(FALSE, FALSE, sizeof(epi_hit));
    size_t count = 256;
    do {
        g_array_set_size(hits, (guint)count);
        if (epi_find_decor(e->world, query, (epi_hit *)hits->data, hits->len, &count) != EPI_OK)
            count = 0;
    } while (count > hits->len);
    return g_array_set_size(hits, (guint)count);
}

epi_decor_desc edit_read_decor(const editor *e, epi_decor decor)
{
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    epi_read_decor(e->world, &decor, 1, EPI_SPACE_WORLD, &desc, sizeof desc);
    return desc;
}

static bool is_skipped(const editor *e, edit_item item, unsigned skip)
{
    const epi_level_rider *rider = edit_rider(e, item.node);
    if (skip & EDIT_SKIP_DECOR && !(rider && rider->role == EPI_ROLE_SURFACE))
        return true;
    return (skip & (item.instance == EPI_NONE ? EDIT_SKIP_NODES : EDIT_SKIP_INSTANCES)) ||
           (skip & EDIT_SKIP_SELECTED && edit_is_selected(e, item)) ||
           (skip & EDIT_SKIP_COPIES && epi_level_subjects(e->level, item.node) & EPI_ON_COPY) ||
           (skip & EDIT_SKIP_LOCKED && edit_is_locked(e, item.node)) ||
           (skip & EDIT_SKIP_CARRIED && edit_is_carried(e, item));
}

static bool pick_mesh(edit_ray ray, edit_item item, const epi_mesh *mesh, const epi_transform *world, edit_hit *hit)
{
    epi_transform eye = edit_translation(ray.from), local;
    if (!mesh || !epi_transform_relative(world, &eye, &local))
        return false;
    // The local basis is the inverse of the world's: it takes directions in, and its transpose takes normals out.
    mat3 inverse;
    memcpy(inverse, local.basis, sizeof inverse);
    vec3 origin = {(float)local.position[0], (float)local.position[1], (float)local.position[2]}, direction;
    glm_mat3_mulv(inverse, ray.direction.raw, direction);
    epi_mesh_hit found;
    if (!epi_mesh_raycast(mesh, origin, direction, INFINITY, &found))
        return false;
    *hit = (edit_hit){item, edit_along(ray.from, ray.direction, found.distance), .distance = found.distance};
    glm_mat3_transpose(inverse);
    glm_mat3_mulv(inverse, found.normal, hit->normal.raw);
    hit->normal = glms_vec3_normalize(hit->normal);
    return true;
}

bool edit_pick_item(const editor *e, edit_ray ray, edit_item item, edit_hit *hit)
{
    const epi_transform world = edit_world(e, item);
    return pick_mesh(ray, item, edit_drawn_mesh(e, item.node, &(uint32_t){0}), &world, hit);
}

// Markers are drawn on top, so one that is near the ray wins.
static bool pick_marker(const editor *e, edit_ray ray, unsigned skip, edit_hit *hit)
{
    float best = MARKER_ANGLE;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(e->level, i)); i++) {
        if (rider->role != EPI_ROLE_MARKER || rider->hidden || is_skipped(e, EDIT_NODE(rider->node), skip))
            continue;
        vec point = vec_of(epi_level_node_at(e->level, rider->node)->world.position);
        vec3s offset = edit_between(ray.from, point);
        float angle = glms_vec3_distance(glms_vec3_normalize(offset), ray.direction);
        if (angle < best) {
            best = angle;
            *hit = (edit_hit){EDIT_NODE(rider->node), point, glms_vec3_negate(ray.direction), glms_vec3_norm(offset)};
        }
    }
    return best < MARKER_ANGLE;
}

bool edit_pick(const editor *e, edit_ray ray, unsigned skip, edit_hit *hit)
{
    if (!(skip & EDIT_SKIP_MARKERS) && pick_marker(e, ray, skip, hit))
        return true;
    epi_query query = EPI_QUERY_DEFAULTS;
    query.type = EPI_QUERY_RAY;
    vec_store(ray.from, query.point);
    memcpy(query.direction, ray.direction.raw, sizeof query.direction);
    g_autoptr(GArray) candidates = edit_find_decor(e, &query);

    hit->distance = INFINITY;
    for (guint i = 0; i < candidates->len; i++) {
        epi_hit candidate = g_array_index(candidates, epi_hit, i);
        if (candidate.distance > hit->distance)
            break;
        const epi_decor_desc decor = edit_read_decor(e, candidate.decor);
        const epi_level_model *model = epi_stage_kind_at(e->stage, decor.kind.index)->model;
        edit_item item = edit_item_of(e, decor.user);
        edit_hit found;
        if (model && !is_skipped(e, item, skip) && pick_mesh(ray, item, model->lods[0], &decor.transform, &found) &&
            found.distance < hit->distance)
            *hit = found;
    }
    return isfinite(hit->distance);
}

bool edit_pick_landing(const editor *e, edit_ray ray, edit_hit *hit)
{
    if (edit_pick(e, ray, EDIT_SURFACES, hit))
        return true;
    *hit = (edit_hit){EDIT_NODE(EPI_NONE), .normal = {{0, 1, 0}}};
    return edit_meet_plane(ray, (vec){0}, hit->normal, &hit->point);
}

typedef struct rectangle {
    double low[2], high[2];
} rectangle;

// The part of the camera's view that the rectangle shows.
static epi_view narrow_view(const edit_lens *lens, rectangle area)
{
    mat4 look, projection, zoom = GLM_MAT4_IDENTITY_INIT;
    camera_matrices(&lens->camera, lens->camera.eye, (float)lens->width / (float)lens->height, (float *)look,
                    (float *)projection);
    const double size[2] = {lens->width, lens->height};
    for (int i = 0; i < 2; i++) {
        double extent = fmax(area.high[i] - area.low[i], 1), middle = area.high[i] + area.low[i] - size[i];
        zoom[i][i] = (float)(size[i] / extent);
        zoom[3][i] = (float)((i == 0 ? -middle : middle) / extent);
    }
    glm_mat4_mul(projection, look, projection);
    glm_mat4_mul(zoom, projection, projection);
    epi_view narrow = EPI_VIEW_DEFAULTS;
    memcpy(narrow.frame.origin, lens->camera.eye, sizeof narrow.frame.origin);
    epi_set_view_planes(&narrow, (float *)projection, -1);
    return narrow;
}

static bool shows_within(const edit_lens *lens, vec point, rectangle area)
{
    double pixel[2];
    return edit_project(lens, point, pixel) && pixel[0] >= area.low[0] && pixel[0] <= area.high[0] &&
           pixel[1] >= area.low[1] && pixel[1] <= area.high[1];
}

static bool is_boxed(const edit_lens *lens, edit_item item, const epi_mesh *mesh, const epi_transform *world,
                     rectangle area)
{
    vec low = edit_place_point(world, mesh->min);
    vec3s diagonal = edit_between(low, edit_place_point(world, mesh->max));
    vec middle = edit_along(low, diagonal, 0.5);
    double pixels = BACKDROP_SIZE * hypot(area.high[0] - area.low[0], area.high[1] - area.low[1]);
    return shows_within(lens, middle, area) &&
           (item.instance != EPI_NONE || glms_vec3_norm(diagonal) < pixels * edit_pixel_size(lens, middle));
}

GArray *edit_pick_rectangle(const editor *e, const edit_lens *lens, const double a[2], const double b[2], unsigned skip)
{
    rectangle area = {{fmin(a[0], b[0]), fmin(a[1], b[1])}, {fmax(a[0], b[0]), fmax(a[1], b[1])}};
    epi_view narrow = narrow_view(lens, area);
    g_autoptr(GArray) spans = view_cull_decor(e->world, &narrow);
    GArray *items = g_array_new(FALSE, FALSE, sizeof(edit_item));
    for (guint i = 0; i < spans->len; i++) {
        epi_span span = g_array_index(spans, epi_span, i);
        const epi_mesh *mesh = epi_stage_kind_at(e->stage, span.kind)->model->lods[0];
        for (uint32_t record = span.first; record < span.first + span.count; record++) {
            epi_decor_desc decor = edit_read_decor(e, epi_record_decor(e->world, record));
            edit_item item = edit_item_of(e, decor.user);
            if (!is_skipped(e, item, skip) && is_boxed(lens, item, mesh, &decor.transform, area))
                g_array_append_val(items, item);
        }
    }
    const epi_level_rider *rider;
    for (uint32_t i = 0; !(skip & EDIT_SKIP_MARKERS) && (rider = epi_level_rider_at(e->level, i)); i++) {
        vec point = vec_of(epi_level_node_at(e->level, rider->node)->world.position);
        if (rider->role == EPI_ROLE_MARKER && !rider->hidden && !is_skipped(e, EDIT_NODE(rider->node), skip) &&
            shows_within(lens, point, area))
            g_array_append_val(items, EDIT_NODE(rider->node));
    }
    return items;
}
