// During a stroke the stage draws a working mesh in place of the ground, so that nothing on the ground is placed again.
#include "edit/ground/sculpt.h"

#include "edit/ground/draft.h"
#include "edit/ground/seat.h"
#include "edit/paint/stroke.h"
#include "edit/rig.h"
#include "mesh/query.h"

// Of the radius: how far one dab at full strength raises its centre.
#define LIFT 0.06

struct edit_sculpting {
    edit_draft draft;
    edit_sculpt_mode mode;
    float radius, strength;
    double level;
    vec last;
    double *rises;    // of each vertex
    uint32_t *welded; // for each vertex, the first at its position
    epi_pose pose;    // the body's, whose frame `shown` is in
    epi_mesh *shown;
    epi_decor real, stand_in;
};

static double height_of(const edit_sculpting *stroke, uint32_t vertex)
{
    return stroke->draft.points[vertex].y + stroke->rises[vertex];
}

static vec point_of(const edit_sculpting *stroke, uint32_t vertex)
{
    return vec_add(stroke->draft.points[vertex], (vec){0, stroke->rises[vertex], 0});
}

static bool faces_down(const edit_sculpting *stroke, uint32_t vertex)
{
    return vec_rotate(stroke->pose.rotation, vec_of_floats(stroke->shown->vertices[vertex].normal)).y < -0.5;
}

// The mean height of the corners of the triangles around each welded vertex.
static double *mean_heights(const edit_sculpting *stroke)
{
    const epi_mesh *mesh = stroke->draft.mesh;
    double *means = g_new0(double, mesh->vertex_count);
    g_autofree uint32_t *counts = g_new0(uint32_t, mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        const uint32_t *corners = &mesh->indices[i - i % 3], vertex = stroke->welded[mesh->indices[i]];
        const double around = (height_of(stroke, corners[(i + 1) % 3]) + height_of(stroke, corners[(i + 2) % 3])) / 2;
        means[vertex] += (around - means[vertex]) / ++counts[vertex];
    }
    return means;
}

static void dab(edit_sculpting *stroke, vec center)
{
    g_autofree double *means = stroke->mode == EDIT_SMOOTH ? mean_heights(stroke) : NULL;
    for (uint32_t i = 0; i < stroke->draft.mesh->vertex_count; i++) {
        const vec apart = vec_sub(stroke->draft.points[i], center);
        if (stroke->welded[i] != i || fabs(apart.x) > stroke->radius || fabs(apart.z) > stroke->radius) {
            stroke->rises[i] = stroke->rises[stroke->welded[i]];
            continue;
        }
        const float softness = stroke->mode >= EDIT_SMOOTH ? 0.5f : 1;
        const double weight = stroke->strength * edit_falloff(stroke->radius, softness, hypot(apart.x, apart.z));
        // The underside of a slab only ever sinks, to stay beneath its top.
        if (stroke->mode != EDIT_LOWER && faces_down(stroke, i))
            continue;
        if (stroke->mode < EDIT_SMOOTH)
            stroke->rises[i] += weight * LIFT * stroke->radius * (stroke->mode == EDIT_RAISE ? 1 : -1);
        else
            stroke->rises[i] += weight * ((means ? means[i] : stroke->level) - height_of(stroke, i));
    }
}

static void update_mesh(edit_sculpting *stroke)
{
    for (uint32_t i = 0; i < stroke->shown->vertex_count; i++)
        vec_store_floats(pose_local_point(&stroke->pose, point_of(stroke, i)), stroke->shown->vertices[i].position);
    epi_mesh_update_bounds(stroke->shown);
    epi_mesh_smooth_normals(stroke->shown);
}

static void show(edit_sculpting *stroke)
{
    const editor *e = stroke->draft.editor;
    epi_stage_remove_surface(e->stage, stroke->stand_in);
    update_mesh(stroke);
    stroke->stand_in =
        epi_stage_add_surface(e->stage, edit_read_decor(e, stroke->real).body, stroke->shown, stroke->draft.node, NULL);
    epi_hide_decor(e->world, &stroke->real, 1, !EPI_IS_NULL(stroke->stand_in));
}

edit_sculpting *edit_begin_sculpting(editor *e, const edit_hit *hit, edit_sculpt_mode mode, float radius,
                                     float strength, epi_error *error)
{
    edit_draft draft;
    edit_begin(e, "Sculpt");
    if (!edit_begin_draft(e, hit->item.node, &draft, error)) {
        edit_finish(e, false, NULL);
        return NULL;
    }
    const uint32_t count = draft.mesh->vertex_count;
    edit_sculpting *stroke = g_new(edit_sculpting, 1);
    *stroke = (edit_sculpting){draft,
                               mode,
                               radius,
                               strength,
                               hit->point.y,
                               hit->point,
                               g_new0(double, count),
                               g_new(uint32_t, count),
                               epi_level_body_at(e->level, edit_body(e, draft.body_node))->pose,
                               epi_mesh_copy(draft.mesh),
                               .real = edit_decor(e, hit->item)};
    for (uint32_t i = 0; i < count; i++)
        stroke->welded[i] = edit_draft_vertex(&draft, draft.mesh->vertices[i].position);
    update_mesh(stroke);
    dab(stroke, hit->point);
    show(stroke);
    return stroke;
}

bool edit_sculpt_to(edit_sculpting *stroke, edit_ray ray, vec *point)
{
    float origin[3], direction[3];
    vec_store_floats(pose_local_point(&stroke->pose, ray.from), origin);
    vec_store_floats(vec_unrotate(stroke->pose.rotation, vec_of_floats(ray.direction.raw)), direction);
    epi_mesh_hit hit;
    if (!epi_mesh_raycast(stroke->shown, origin, direction, INFINITY, &hit))
        return false;
    *point = edit_along(ray.from, ray.direction, hit.distance);
    vec centers[EDIT_MOST_DABS];
    const int count =
        edit_plan_dabs(stroke->last, (vec){point->x, stroke->last.y, point->z}, stroke->radius / 4, centers);
    for (int i = 0; i < count; i++)
        dab(stroke, stroke->last = centers[i]);
    if (count > 0)
        show(stroke);
    return true;
}

// --- Keeping it ---

typedef struct result {
    const edit_draft *draft;
    epi_mesh *mesh; // in the node's own frame, and welded
    bool *turned;   // whether a triangle at each vertex has moved
} result;

static void write_position(const float position[3], float value[4], void *user)
{
    const result *r = user;
    const uint32_t vertex = edit_draft_vertex(r->draft, position);
    if (vertex != EPI_NONE)
        memcpy(value, r->mesh->vertices[vertex].position, sizeof(float[3]));
}

// A normal that is far from the smooth one is on a hard edge, and stays.
static void write_normal(const float position[3], float value[4], void *user)
{
    const result *r = user;
    const uint32_t vertex = edit_draft_vertex(r->draft, position);
    if (vertex == EPI_NONE || !r->turned[vertex])
        return;
    const vec old = vec_of_floats(value), smooth = vec_of_floats(r->mesh->vertices[vertex].normal);
    if (vec_dot(old, vec_of_floats(r->draft->mesh->vertices[vertex].normal)) > 0.5 && vec_length(smooth) > 0.5)
        vec_store_floats(smooth, value);
}

static bool keep_shape(edit_sculpting *stroke, epi_error *error)
{
    edit_draft *draft = &stroke->draft;
    editor *e = draft->editor;
    g_autoptr(epi_mesh) mesh = epi_mesh_copy(draft->mesh);
    g_autofree bool *turned = g_new0(bool, mesh->vertex_count);
    const epi_transform above = edit_translation(vec_add(vec_of(draft->world.position), (vec){0, 1, 0}));
    epi_transform to_mesh;
    if (!epi_transform_relative(&draft->world, &above, &to_mesh))
        return EPI_FAIL(error, "\"%s\" is scaled flat; give it a scale other than 0", edit_name(e, draft->node));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        vec_store_floats(
            vec_step(vec_of_floats(mesh->vertices[i].position), vec_of(to_mesh.position), stroke->rises[i]),
            mesh->vertices[i].position);
    vec low = {INFINITY, INFINITY, INFINITY}, high = vec_scale(low, -1);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        const uint32_t *corners = &draft->mesh->indices[i - i % 3],
                       vertex = mesh->indices[i] = stroke->welded[mesh->indices[i]];
        if (stroke->rises[corners[0]] == 0 && stroke->rises[corners[1]] == 0 && stroke->rises[corners[2]] == 0)
            continue;
        turned[vertex] = true;
        low = vec_min(low, draft->points[vertex]);
        high = vec_max(high, draft->points[vertex]);
    }
    epi_mesh_smooth_normals(mesh);

    g_autoptr(edit_surface) before = edit_surface_of(e, draft->body_node);
    result r = {draft, mesh, turned};
    edit_fork_draft(draft);
    if (epi_level_body_at(e->level, edit_body(e, draft->body_node))->motion == EPI_MOTION_STATIC) {
        edit_clear_colliders(e, draft->body_node);
        epi_document_set_choice(e->document, draft->body_node, EPI_KEY_COLLIDER, "mesh");
    }
    return epi_document_rewrite_attribute(e->document, draft->index, "NORMAL", 3, write_normal, &r, error) &&
           epi_document_rewrite_attribute(e->document, draft->index, "POSITION", 3, write_position, &r, error) &&
           edit_follow_ground(e, draft->body_node, before,
                              &(edit_bounds){{low.x, low.y, low.z}, {high.x, high.y, high.z}}, error);
}

bool edit_end_sculpting(edit_sculpting *stroke, bool keep, epi_error *error)
{
    editor *e = stroke->draft.editor;
    epi_stage_remove_surface(e->stage, stroke->stand_in);
    epi_hide_decor(e->world, &stroke->real, 1, false);
    keep = edit_finish(e, keep && keep_shape(stroke, error), error);
    edit_clear_draft(&stroke->draft);
    epi_mesh_free(stroke->shown);
    g_free(stroke->rises);
    g_free(stroke->welded);
    g_free(stroke);
    return keep;
}
