// Following in the classic design and in a real scene graph.
#include "scene.h"
#include "scene_graph.h"

#include <cglm/cglm.h>

#define CHILDREN 8

// An object that tells its children when it moves. 64 decor on a body need 8 plain objects between.
typedef struct object {
    mat4 local, world;
    struct object *parent, *children[CHILDREN];
    void (*on_parent_moved)(struct object *self);
    size_t child_count;
} object;

typedef struct contest {
    bench_scene *scene;
    GPtrArray *objects, *bodies, *decor;
    scene_graph *graph;
} contest;

static void notify_children(object *parent)
{
    for (size_t i = 0; i < parent->child_count; i++)
        parent->children[i]->on_parent_moved(parent->children[i]);
}

static void follow_parent(object *self)
{
    glm_mat4_mul(self->parent->world, self->local, self->world);
    notify_children(self);
}

static object *add_object(contest *c, object *parent)
{
    object *made = g_aligned_alloc(1, sizeof *made, _Alignof(object));
    *made = (object){.local = GLM_MAT4_IDENTITY_INIT, .parent = parent, .on_parent_moved = follow_parent};
    if (parent)
        parent->children[parent->child_count++] = made;
    g_ptr_array_add(c->objects, made);
    return made;
}

static void build_objects(contest *c)
{
    for (uint32_t i = 0; i < c->scene->shape.bodies; i++) {
        object *body = add_object(c, NULL);
        g_ptr_array_add(c->bodies, body);
        for (int branch = 0; branch < CHILDREN; branch++) {
            object *between = add_object(c, body);
            for (int leaf = 0; leaf < CHILDREN; leaf++) {
                object *decor = add_object(c, between);
                memcpy(decor->local, c->scene->locals[c->decor->len].m, sizeof decor->local);
                g_ptr_array_add(c->decor, decor);
            }
        }
    }
}

static void follow_objects(void *context)
{
    const contest *c = context;
    for (const epi_move *move = c->scene->moves; move < c->scene->moves + c->scene->move_count; move++) {
        object *body = c->bodies->pdata[move->body.index];
        const float *q = move->pose.rotation;
        glm_quat_mat4((versor){q[0], q[1], q[2], q[3]}, body->world);
        for (int axis = 0; axis < 3; axis++)
            body->world[3][axis] = (float)move->pose.position[axis];
        notify_children(body);
    }
}

static void step_contest(void *context)
{
    step_physics(((contest *)context)->scene);
}

static void report_rival(contest *c, work_function *rival, const char *key, const char *name)
{
    double seconds[2];
    race((runner[]){{follow, step_physics, c->scene, false}, {rival, step_contest, c, false}}, 2, seconds);
    report_ratio(key, seconds[0], seconds[1], "poses in", name);
}

static void race_objects(bench_scene *s)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new_with_free_func(g_aligned_free);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new(), decor = g_ptr_array_new();
    contest c = {s, objects, bodies, decor, NULL};
    build_objects(&c);
    report_rival(&c, follow_objects, "classic_speedup", "objects that notify 8 children");
    for (size_t i = 0; i < s->decor_count; i++)
        memcpy(s->worlds[i].m, ((object *)decor->pdata[i])->world, sizeof(mat4));
    expect_same_matrices(s);
    report("classic_bytes_per_decor", (double)(objects->len * sizeof(object)) / (double)s->decor_count,
           "without the allocator's own");
}

#ifdef EPI_HAVE_OSG
static void move_graph(void *context)
{
    const contest *c = context;
    move_scene_graph(c->graph, c->scene->moves, c->scene->move_count);
}

static void move_and_read_graph(void *context)
{
    const contest *c = context;
    move_graph(context);
    read_scene_graph(c->graph, c->scene->worlds->m);
}

static void race_graph(bench_scene *s)
{
    double before = heap_bytes();
    contest c = {.scene = s, .graph = new_scene_graph(s->locals->m, s->shape.bodies, s->shape.decor_each)};
    double bytes = heap_bytes() - before;
    report_rival(&c, move_graph, "osg_speedup", "OpenSceneGraph, poses and bounds");
    report_rival(&c, move_and_read_graph, "osg_traversed_speedup", "with its traversal for matrices");
    expect_same_matrices(s);
    report("osg_bytes_per_decor", bytes / (double)s->decor_count, "of heap");
    free_scene_graph(c.graph);
}
#endif

void bench_rivals(void)
{
    g_autoptr(bench_scene) s = new_scene(FIRST_SCENE);
    race_objects(s);
#ifdef EPI_HAVE_OSG
    race_graph(s);
#else
    g_printerr("  OpenSceneGraph is left out: install libopenscenegraph-dev and build again\n");
#endif
}
