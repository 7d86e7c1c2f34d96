// Adds a level's cover to a world, with shapes of its surfaces and of the static bodies that it must keep out of.
#include "level/cover.h"
#include "level/keep_out.h"
#include "math/box.h"
#include "math/frame.h"
#include "stage/stage_data.h"

// More plants than this are counted at a lower density.
#define MOST_COUNTED 300000

// The surfaces of a cover as one mesh, with what its mask reads.
typedef struct ground {
    GArray *points, *indices, *mask_values;
    double area;
} ground;

typedef struct placed_cover {
    GBytes *key; // equal for a cover that would be placed alike
    epi_cover id;
    epi_shape surface; // which the covers of its pieces name too, and no other does
    epi_kind kind;
    GArray *mask_values; // which the core reads for as long as the cover or a piece's lives
} placed_cover;

static ground make_ground(const epi_level_cover *cover)
{
    ground made = {g_array_new(FALSE, FALSE, sizeof(float[3])), g_array_new(FALSE, FALSE, sizeof(uint32_t[3])),
                   .mask_values = g_array_new(FALSE, FALSE, sizeof(float))};
    for (const epi_cover_surface *at = cover->surfaces; at < cover->surfaces + cover->surface_count; at++) {
        const affine frame = affine_of_transform(&at->transform);
        const uint32_t first = made.points->len, is_mirrored = affine_determinant(&frame) < 0;
        for (const epi_vertex *vertex = at->mesh->vertices; vertex < at->mesh->vertices + at->mesh->vertex_count;
             vertex++) {
            float point[3];
            vec_store_floats(affine_point(&frame, vec_of_floats(vertex->position)), point);
            g_array_append_vals(made.points, point, 1);
            if (cover->mask_channel >= 0)
                g_array_append_vals(made.mask_values, &vertex->color[cover->mask_channel], 1);
            else if (cover->desc.mask.texels)
                g_array_append_vals(made.mask_values, vertex->uv, 2);
        }
        for (const uint32_t *index = at->mesh->indices; index < at->mesh->indices + at->mesh->index_count; index += 3) {
            const uint32_t corners[3] = {first + index[0], first + index[1 + is_mirrored],
                                         first + index[2 - is_mirrored]};
            vec points[3];
            for (size_t i = 0; i < 3; i++)
                points[i] = vec_of_floats((const float *)made.points->data + 3 * (size_t)corners[i]);
            made.area += vec_length(vec_cross(vec_sub(points[1], points[0]), vec_sub(points[2], points[0]))) / 2;
            g_array_append_vals(made.indices, corners, 1);
        }
    }
    return made;
}

static void clear_ground(ground *cleared)
{
    g_array_unref(cleared->points);
    g_array_unref(cleared->indices);
    g_array_unref(cleared->mask_values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ground, clear_ground)

// --- Keeping out ---

// A collider of a static body that has an inside, in world space.
typedef struct solid {
    uint32_t body;
    const epi_part *part;
    epi_transform frame;
    double radius;
    epi_keep_out_part own; // what a path's or an area's `part` points to
} solid;

static double radius_of(const epi_part *part)
{
    double radius = part->type == EPI_PART_PLANE
                        ? INFINITY
                        : vec_length(vec_of_floats(part->half_extents)) + part->radius + part->half_height;
    for (size_t i = 0; i < part->point_count; i++)
        radius = fmax(radius, vec_length(vec_of_floats(&part->points[3 * i])));
    return radius;
}

// Last, since they point into the array.
static void add_keep_outs(const epi_level *level, GArray *solids)
{
    g_autoptr(GArray) keep_outs = epi_list_keep_outs(level);
    g_autoptr(GArray) parts = epi_keep_out_parts(keep_outs);
    const guint first = solids->len;
    g_array_set_size(solids, first + parts->len);
    for (guint i = 0; i < parts->len; i++) {
        solid *added = &g_array_index(solids, solid, first + i);
        *added = (solid){EPI_NONE, &added->own.part, .own = g_array_index(parts, epi_keep_out_part, i)};
        added->own.part.points = added->own.part.point_count > 0 ? added->own.corners[0] : NULL;
        added->frame = epi_transform_of_pose(&added->own.pose);
        added->radius = radius_of(added->part);
    }
}

static GArray *list_solids(const epi_level *level)
{
    GArray *solids = g_array_new(FALSE, FALSE, sizeof(solid));
    const epi_level_collider *collider;
    for (uint32_t i = 0; epi_level_cover_at(level, 0) && (collider = epi_level_collider_at(level, i)); i++) {
        const epi_level_body *body = epi_level_body_at(level, collider->body);
        const epi_part *part = collider->part;
        if (body->motion != EPI_MOTION_STATIC || body->piece != EPI_NONE ||
            (part->type == EPI_PART_MESH && !epi_part_is_closed(part)))
            continue;
        const epi_pose local = {{part->position[0], part->position[1], part->position[2]},
                                {part->rotation[0], part->rotation[1], part->rotation[2], part->rotation[3]}};
        const epi_transform outer = epi_transform_of_pose(&body->pose), inner = epi_transform_of_pose(&local);
        g_array_append_vals(
            solids, &(solid){collider->body, part, epi_transform_multiply(&outer, &inner), .radius = radius_of(part)},
            1);
    }
    if (epi_level_cover_at(level, 0))
        add_keep_outs(level, solids);
    return solids;
}

// In its body's frame. A saved cover has them in its marks instead, and a piece's is not there at the start.
static GArray *parts_to_keep_out_of(const epi_level *level, const epi_level_cover *cover, const GArray *solids)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(epi_part));
    const epi_level_body *body = epi_level_body_at(level, cover->body);
    epi_box around = EMPTY_BOX;
    for (const epi_cover_surface *at = cover->surfaces; at < cover->surfaces + cover->surface_count; at++) {
        const float *min = at->mesh->min, *max = at->mesh->max;
        const affine frame = affine_of_transform(&at->transform);
        const epi_box box = box_transformed(&(epi_box){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}}, &frame);
        box_add_box(&around, &box);
    }
    for (guint i = 0; i < solids->len && cover->soil == EPI_NONE && body->piece == EPI_NONE; i++) {
        const solid *other = &g_array_index(solids, solid, i);
        const vec center = pose_local_point(&body->pose, vec_of(other->frame.position));
        if (other->body == cover->body || sqrt(box_distance_squared(&around, center)) > other->radius + 0.1)
            continue;
        const epi_transform local = epi_transform_in_pose(&body->pose, &other->frame);
        epi_part part = *other->part;
        vec_store_floats(center, part.position);
        memcpy(part.rotation, epi_transform_to_pose(&local).rotation, sizeof part.rotation);
        g_array_append_val(parts, part);
    }
    return parts;
}

// --- Placing ---

static epi_status add_cover(epi_world *world, epi_cover_desc desc, const ground *on, const GArray *keep_out,
                            placed_cover *placed, const char **fault)
{
    epi_part mesh = EPI_PART_DEFAULTS;
    mesh.type = EPI_PART_MESH;
    mesh.points = (const float *)on->points->data;
    mesh.point_count = on->points->len;
    mesh.indices = (const uint32_t *)on->indices->data;
    mesh.triangle_count = on->indices->len;
    if (on->mask_values->len > 0)
        *(desc.mask.texels ? &desc.mask.uvs : &desc.mask.weights) = (const float *)on->mask_values->data;
    epi_status status = epi_add_shape(world, &mesh, 1, &desc.surface);
    if (status == EPI_OK && keep_out->len > 0)
        status = epi_add_shape(world, (const epi_part *)keep_out->data, keep_out->len, &desc.keep_out);
    status = status == EPI_OK ? epi_add_cover(world, &desc, &placed->id) : status;
    placed->surface = desc.surface;
    epi_failure failure;
    epi_read_failure(world, &failure, sizeof failure);
    *fault = failure.list;
    epi_remove_shape(world, desc.surface);
    epi_remove_shape(world, desc.keep_out);
    return status;
}

static bool refuse(const epi_level *level, const epi_level_cover *cover, epi_status status, const char *fault,
                   epi_error *error)
{
    const char *cause =
        g_str_equal(fault, "density") ? "epi_cover would put over " G_STRINGIFY(
                                            EPI_MAX_PLANTS) " plants in sight at once; lower it, or epi_view_distance"
        : g_str_equal(fault, "surface") || g_str_equal(fault, "parts")
            ? "its surface reaches too far from its body's origin for so dense an epi_cover; lower that, or divide the "
              "ground"
        : g_str_equal(fault, "saved")
            ? "epi_cover_state is damaged, or was saved for another epi_cover or epi_seed; take it away to start afresh"
        : g_str_equal(fault, "up") ? "the epi_soil above it is zero; use the direction that is up"
                                   : epi_status_text(status);
    return EPI_FAIL(error, "%s: node %u \"%.80s\": %s", level->info.name, cover->node,
                    epi_level_node_at(level, cover->node)->name, cause);
}

static GBytes *key_of(const epi_level_cover *cover, epi_cover_desc desc, const GArray *keep_out)
{
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, desc.saved, (guint)desc.saved_size);
    desc.saved = NULL;
    g_byte_array_append(key, (const guint8 *)&desc, sizeof desc);
    g_byte_array_append(key, (const guint8 *)&cover->mask_channel, sizeof cover->mask_channel);
    for (const epi_cover_surface *at = cover->surfaces; at < cover->surfaces + cover->surface_count; at++) {
        const uintptr_t mesh = (uintptr_t)at->mesh;
        g_byte_array_append(key, (const guint8 *)&mesh, sizeof mesh);
        g_byte_array_append(key, (const guint8 *)&at->transform,
                            offsetof(epi_transform, basis) + sizeof at->transform.basis);
    }
    for (guint i = 0; i < keep_out->len; i++) {
        epi_part part = g_array_index(keep_out, epi_part, i);
        if (part.type == EPI_PART_HULL && part.point_count == 8) // an area's corners do not keep their address
            g_byte_array_append(key, (const guint8 *)g_steal_pointer(&part.points), sizeof(float[8][3]));
        g_byte_array_append(key, (const guint8 *)&part, sizeof part);
    }
    return g_byte_array_free_to_bytes(key);
}

static void free_placed(epi_stage *stage, placed_cover *placed)
{
    epi_remove_cover(stage->world, placed->id);
    epi_stage_release_kind(stage, placed->kind);
    g_clear_pointer(&placed->key, g_bytes_unref);
    g_clear_pointer(&placed->mask_values, g_array_unref);
    g_free(placed);
}

// Takes it from `former` if that has one alike.
static bool place_cover(epi_stage *stage, const epi_level_cover *cover, const GArray *solids, GHashTable *former,
                        epi_error *error)
{
    epi_cover_desc desc = cover->desc;
    desc.body = stage->bodies[cover->body];
    if (!epi_stage_take_kind(stage, cover->kind, desc.kinds, error))
        return false;
    g_autoptr(GArray) keep_out = parts_to_keep_out_of(stage->level, cover, solids);
    placed_cover *placed =
        g_memdup2(&(placed_cover){key_of(cover, desc, keep_out), .kind = desc.kinds[0]}, sizeof *placed);
    placed_cover *alike = former ? g_hash_table_lookup(former, placed->key) : NULL;
    if (alike) {
        g_hash_table_remove(former, alike->key);
        free_placed(stage, placed);
        placed = alike;
    }
    g_hash_table_replace(stage->covers, placed->key, placed);
    if (alike)
        return true;
    g_auto(ground) on = make_ground(cover);
    placed->mask_values = g_array_ref(on.mask_values);
    const char *fault = "";
    const epi_status status = on.area > 0 ? add_cover(stage->world, desc, &on, keep_out, placed, &fault) : EPI_OK;
    return status == EPI_OK || refuse(stage->level, cover, status, fault, error);
}

static void free_all(epi_stage *stage, GHashTable *covers)
{
    g_autoptr(GList) all = g_hash_table_get_values(covers);
    g_hash_table_unref(covers);
    for (const GList *at = all; at; at = at->next)
        free_placed(stage, at->data);
}

bool epi_place_covers(epi_stage *stage, uint32_t piece, epi_error *error)
{
    GHashTable *former = piece == EPI_NONE ? stage->covers : NULL;
    if (piece == EPI_NONE)
        stage->covers = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GArray) solids = piece == EPI_NONE ? list_solids(stage->level) : g_array_new(FALSE, FALSE, sizeof(solid));
    bool ok = true;
    const epi_level_cover *cover;
    for (uint32_t i = 0; ok && (cover = epi_level_cover_at(stage->level, i)); i++) {
        if (epi_level_body_at(stage->level, cover->body)->piece == piece)
            ok = place_cover(stage, cover, solids, former, error);
    }
    if (former)
        free_all(stage, former);
    return ok;
}

static gint by_index(gconstpointer a, gconstpointer b)
{
    const epi_cover *first = a, *second = b;
    return (first->index > second->index) - (first->index < second->index);
}

GArray *epi_stage_list_covers(const epi_stage *stage)
{
    GArray *covers = g_array_new(FALSE, FALSE, sizeof(epi_cover));
    g_autoptr(GList) all = stage->covers ? g_hash_table_get_values(stage->covers) : NULL;
    for (const GList *at = all; at; at = at->next) {
        const epi_shape surface = ((const placed_cover *)at->data)->surface;
        const guint first = covers->len, count = (guint)epi_list_surface_covers(stage->world, surface, NULL, 0);
        g_array_set_size(covers, first + count);
        if (count > 0)
            epi_list_surface_covers(stage->world, surface, &g_array_index(covers, epi_cover, first), count);
    }
    g_array_sort(covers, by_index); // since the table's order differs from run to run
    return covers;
}

void epi_remove_covers(epi_stage *stage)
{
    if (!stage->covers)
        return;
    g_autoptr(GArray) covers = epi_stage_list_covers(stage);
    for (guint i = 0; i < covers->len; i++)
        epi_remove_cover(stage->world, g_array_index(covers, epi_cover, i));
    free_all(stage, g_steal_pointer(&stage->covers));
}

// --- Counting ---

// In a world of its own. Negative if there are too many.
static double count_plants(epi_cover_desc desc, const ground *on, const GArray *keep_out)
{
    epi_world *world = NULL;
    epi_kind_desc kind = EPI_KIND_DEFAULTS;
    kind.view_distance = 1e-3f;
    epi_query everywhere = EPI_QUERY_DEFAULTS;
    everywhere.radius = INFINITY;
    size_t count = 0;
    const char *fault;
    const bool is_counted = epi_create_world(NULL, &world) == EPI_OK &&
                            epi_add_kind(world, &kind, desc.kinds) == EPI_OK &&
                            epi_add_body(world, (epi_body_desc[]){EPI_BODY_DEFAULTS}, &desc.body) == EPI_OK &&
                            add_cover(world, desc, on, keep_out, &(placed_cover){0}, &fault) == EPI_OK &&
                            epi_find_plants(world, &everywhere, NULL, 0, 0, &count) == EPI_OK;
    epi_destroy_world(world);
    return is_counted ? (double)count : -1;
}

double epi_count_cover(const epi_level *level)
{
    g_autoptr(GArray) solids = list_solids(level);
    double sum = 0;
    const epi_level_cover *cover;
    for (uint32_t i = 0; (cover = epi_level_cover_at(level, i)); i++) {
        if (epi_level_body_at(level, cover->body)->piece != EPI_NONE)
            continue;
        g_auto(ground) on = make_ground(cover);
        g_autoptr(GArray) keep_out = parts_to_keep_out_of(level, cover, solids);
        epi_cover_desc desc = cover->desc;
        const double thinning = on.area * desc.density / MOST_COUNTED;
        double count = desc.saved || thinning <= 1 ? count_plants(desc, &on, keep_out) : -1;
        if (count < 0) {
            desc.density /= (float)thinning;
            desc.saved = NULL;
            desc.saved_size = 0;
            count = thinning * fmax(count_plants(desc, &on, keep_out), 0);
        }
        sum += count;
    }
    return round(sum);
}
