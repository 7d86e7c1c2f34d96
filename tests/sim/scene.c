// Builds small levels for the simulation's tests, runs them, and reads what happened.
#include "sim/scene.h"

#include "author/tree.h"
#include "gltf/art.h"
#include "mesh/mass.h"
#include "mesh/primitives.h"
#include "sim/state.h"
#include "stage/stage.h"

static void check(bool done, const epi_error *error)
{
    if (!done) {
        fail_msg("%s", error->message);
        abort();
    }
}

static epi_level_desc without_pictures(void)
{
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.load_images = desc.make_lods = false;
    return desc;
}

scene new_scene(void)
{
    const epi_level_desc desc = without_pictures();
    return (scene){.document = epi_document_new(&desc)};
}

scene open_scene(const char *path)
{
    const epi_level_desc desc = without_pictures();
    epi_error error;
    scene s = {.document = epi_document_open(path, &desc, &error)};
    check(s.document, &error);
    return s;
}

void clear_scene(scene *s)
{
    g_clear_pointer(&s->sim, sim_destroy);
    g_clear_pointer(&s->level, epi_destroy_level);
    g_clear_pointer(&s->document, epi_document_unref);
}

uint32_t add_mesh(scene *s, uint32_t parent, const char *name, const char *motion, vec at, epi_mesh *mesh)
{
    const uint32_t node = epi_document_add_node(s->document, parent, name);
    epi_transform world = EPI_TRANSFORM_IDENTITY;
    epi_error error;
    vec_store(at, world.position);
    check(epi_document_set_world(s->document, node, &world, &error), &error);
    epi_document_set_mesh(s->document, node, epi_document_add_mesh(s->document, mesh, name));
    epi_mesh_free(mesh);
    if (motion)
        CHOOSE(s, node, BODY, motion);
    return node;
}

uint32_t add_box(scene *s, uint32_t parent, const char *name, const char *motion, vec at, vec size)
{
    float half[3];
    vec_store_canonical(vec_scale(size, 0.5), half);
    const uint32_t node = add_mesh(s, parent, name, motion, at, epi_mesh_box(half, NULL));
    if (motion)
        CHOOSE(s, node, COLLIDER, "box");
    return node;
}

uint32_t add_tuft(scene *s, uint32_t parent, const char *name, vec at)
{
    return add_box(s, parent, name, NULL, at, (vec){0.1, 0.1, 0.1});
}

uint32_t add_ground(scene *s)
{
    return add_box(s, EPI_NONE, "Ground", "static", (vec){0, -0.5, 0}, (vec){400, 1, 400});
}

void start(scene *s)
{
    epi_error error;
    g_clear_pointer(&s->sim, sim_destroy);
    g_clear_pointer(&s->level, epi_destroy_level);
    s->level = epi_document_level(s->document, &error);
    check(s->level, &error);
    s->sim = sim_create(s->level, &s->options, &error);
    check(s->sim, &error);
}

void run(scene *s, int steps)
{
    for (int i = 0; i < steps; i++)
        sim_step(s->sim);
}

void act(scene *s, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *inside = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strdup_printf("[{'step': %u, %s}]", sim_read_stats(s->sim).step, inside);
    epi_error error;
    sim_script *script = sim_script_parse(g_strdelimit(text, "'", '"'), strlen(text), "act", &error);
    check(script && sim_script_run_due(script, s->sim, &error), &error);
    sim_script_free(script);
}

static bool find_body(const scene *s, const char *name, sim_body_info *info)
{
    for (sim_id id = 0; id < sim_id_limit(s->sim); id++)
        if (sim_read_body(s->sim, id, info) && g_str_equal(info->name, name))
            return true;
    return false;
}

bool has_body(const scene *s, const char *name)
{
    sim_body_info info;
    return find_body(s, name, &info);
}

sim_body_info body_named(const scene *s, const char *name)
{
    sim_body_info info = {0};
    if (!find_body(s, name, &info))
        fail_msg("no body is named %s", name);
    return info;
}

epi_decor_desc decor_named(const scene *s, const char *name, uint32_t instance)
{
    epi_decor_desc decor = EPI_DECOR_DEFAULTS;
    for (uint32_t i = 0; i < epi_level_about(s->level)->rider_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(s->level, i);
        if (!g_str_equal(epi_level_node_at(s->level, rider->node)->name, name))
            continue;
        const epi_decor id = epi_stage_decor(sim_stage(s->sim), i, instance);
        epi_read_decor(sim_world(s->sim), &id, 1, EPI_SPACE_WORLD, &decor, sizeof decor);
        return decor;
    }
    fail_msg("no rider is named %s", name);
    return decor;
}

const char *carrier_of(const scene *s, const char *name, uint32_t instance)
{
    const epi_decor_desc decor = decor_named(s, name, instance);
    sim_body_info body;
    if (EPI_IS_NULL(decor.id))
        return "gone";
    return sim_read_body(s->sim, sim_id_of(s->sim, decor.body), &body) ? body.name : "static";
}

static epi_mesh *merge_decor(const scene *s, sim_id id, bool surfaces_only)
{
    sim_body_info body;
    require(sim_read_body(s->sim, id, &body));
    const epi_world *world = sim_world(s->sim);
    const size_t count = epi_list_decor(world, body.body, NULL, 0);
    g_autofree epi_decor *ids = g_new(epi_decor, count);
    g_autofree float *matrices = g_new(float, 16 * count);
    g_autoptr(GPtrArray) meshes = g_ptr_array_new();
    epi_list_decor(world, body.body, ids, count);
    for (size_t i = 0; i < count; i++) {
        epi_decor_desc decor;
        require(epi_read_decor(world, &ids[i], 1, EPI_SPACE_BODY, &decor, sizeof decor) == EPI_OK);
        const epi_stage_kind *kind = epi_stage_kind_at(sim_stage(s->sim), decor.kind.index);
        epi_transform_to_matrix(&decor.transform, matrices + 16 * (size_t)meshes->len);
        if (kind->model && (kind->role == EPI_ROLE_SURFACE || !surfaces_only))
            g_ptr_array_add(meshes, (gpointer)kind->model->lods[0]);
    }
    return epi_mesh_merge((const epi_mesh *const *)meshes->pdata, matrices, meshes->len);
}

epi_mesh *drawn_mesh(const scene *s, sim_id id)
{
    return merge_decor(s, id, false);
}

double surface_volume(const scene *s, sim_id id)
{
    g_autoptr(epi_mesh) surface = merge_decor(s, id, true);
    return epi_mesh_mass(surface).volume;
}

double widest_joint(const scene *s)
{
    double widest = 0;
    for (uint32_t i = 0; i < epi_level_about(s->level)->joint_count; i++) {
        const sim_joint *joint = &s->sim->own.joints[i];
        vec ends[2];
        for (int k = 0; k < 2; k++) {
            sim_body_info body;
            ends[k] = vec_of(joint->frames[k].position);
            if (sim_read_body(s->sim, joint->bodies[k], &body))
                ends[k] = pose_world_point(&body.pose, ends[k]);
        }
        widest = joint->physics ? fmax(widest, vec_distance(ends[0], ends[1])) : widest;
    }
    return widest;
}

energy measure_energy(const scene *s)
{
    energy sum = {0};
    for (sim_id id = 0; id < sim_id_limit(s->sim); id++) {
        const sim_body *body = sim_find(s->sim, id);
        if (!body || body->motion != EPI_MOTION_DYNAMIC)
            continue;
        const physics_state state = physics_read_body(body->physics);
        const vec velocity = vec_of(state.velocity);
        const vec spin = vec_unrotate(body->mass.axes, vec_unrotate(state.pose.rotation, vec_of(state.spin)));
        const vec squares = {spin.x * spin.x, spin.y * spin.y, spin.z * spin.z};
        sum.kinetic +=
            (body->mass.mass * vec_dot(velocity, velocity) + vec_dot(vec_of(body->mass.inertia), squares)) / 2;
        sum.potential += body->mass.mass * body->source->gravity_factor * SIM_GRAVITY * state.center[1];
        sum.awake_mass += state.asleep ? 0 : body->mass.mass;
    }
    return sum;
}
