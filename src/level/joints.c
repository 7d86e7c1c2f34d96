// Reads a level's joints: from KHR_physics_rigid_bodies, OMI_physics_joint and the epi_joint key.
#include "level/geometry.h"
#include "math/frame.h"

#include <math.h>

#define GRAVITY 9.81
#define SAG 0.08          // radians that a default spring gives under the weight that it holds, held level
#define DAMPING_RATIO 0.3 // of a default spring
#define ALONG 7u
#define AROUND (7u << 3)
#define STRONG 1e30

void epi_visit_joint(epi_build *build, epi_visit *visit)
{
    const epi_reader *at = &visit->reader;
    const epi_settings *settings = &visit->settings;
    const json_t *khr = epi_field_object(at, epi_json_extension(at->item, EPI_PHYSICS), "joint");
    epi_pending_joint joint = {at->index,
                               khr ? khr : epi_json_extension(at->item, EPI_OMI_JOINT),
                               khr ? EPI_LIST_JOINTS : EPI_LIST_OMI_JOINTS,
                               epi_setting(settings, EPI_KEY_REACH),
                               epi_setting_whole(settings, EPI_KEY_JOINT) == EPI_JOIN_SPRING,
                               settings->of[EPI_KEY_STIFFNESS],
                               settings->of[EPI_KEY_DAMPING]};
    if (joint.json) {
        visit->data->subjects |= EPI_ON_JOINT;
        g_array_append_val(build->pending_joints, joint);
    }
    if (settings->of[EPI_KEY_JOINT].given && (visit->data->subjects & EPI_ON_BODY)) {
        visit->data->subjects |= EPI_ON_JOINT;
        joint.json = NULL;
        g_array_append_val(build->pending_joints, joint);
    }
}

static void set_frame(const epi_level *level, epi_level_joint *joint, int side, uint32_t body, const epi_pose *world)
{
    joint->bodies[side] = body;
    joint->frames[side] = *world;
    if (body == EPI_NONE)
        return;
    epi_transform frame = epi_transform_of_pose(world);
    frame = epi_transform_in_pose(&epi_level_body_at(level, body)->pose, &frame);
    joint->frames[side] = epi_transform_to_pose(&frame);
}

// --- Joints of the extensions ---

static uint32_t read_axes(const epi_reader *at, const json_t *limit, const char *key)
{
    const json_t *axes = epi_field_array(at, limit, key);
    uint32_t bits = 0;
    for (size_t i = 0; i < json_array_size(axes); i++) {
        uint32_t axis = epi_json_whole(json_array_get(axes, i));
        if (axis < 3)
            bits |= 1u << axis;
        else
            epi_reader_fail(at, "%s is %s; the axes are 0, 1 and 2", key, epi_excerpt_of(axes).text);
    }
    return bits;
}

// Writes one limit, or two where it names both kinds of axis, and returns how many.
static uint32_t read_limit(const epi_reader *at, const json_t *json, epi_level_limit *limits)
{
    epi_level_limit limit = {.min = epi_field_number(at, json, "min", -STRONG, STRONG, -INFINITY),
                             .max = epi_field_number(at, json, "max", -STRONG, STRONG, INFINITY),
                             .stiffness = epi_field_number(at, json, "stiffness", 0, STRONG, INFINITY),
                             .damping = epi_field_number(at, json, "damping", 0, STRONG, 0)};
    if (at->list == EPI_LIST_OMI_JOINTS && limit.stiffness <= 1) { // Godot writes its solver's bias here
        limit.stiffness = INFINITY;
        limit.damping = 0;
    }
    if (limit.min > limit.max)
        epi_reader_fail(at, "a limit's min of %g is more than its max of %g", limit.min, limit.max);
    const uint32_t kinds[2] = {read_axes(at, json, "linearAxes"), read_axes(at, json, "angularAxes") << 3};
    uint32_t count = 0;
    for (int i = 0; i < 2; i++) {
        limit.axes = kinds[i];
        if (limit.axes)
            limits[count++] = limit;
    }
    if (count == 0)
        epi_reader_fail(at, "a limit needs linearAxes or angularAxes");
    return count;
}

static epi_level_drive read_drive(const epi_reader *at, const json_t *json)
{
    static const char *const types[] = {"linear", "angular", NULL}, *const modes[] = {"force", "acceleration", NULL};
    uint32_t axis = epi_field_whole(at, json, "axis", EPI_NONE);
    if (axis > 2)
        epi_reader_fail(at, "a drive's axis is %u; the axes are 0, 1 and 2", axis);
    return (epi_level_drive){.axis = 3 * epi_field_choice(at, json, "type", types, EPI_NONE) + axis,
                             .acceleration = epi_field_choice(at, json, "mode", modes, 0),
                             .position = epi_field_number(at, json, "positionTarget", -1e9, 1e9, 0),
                             .velocity = epi_field_number(at, json, "velocityTarget", -1e9, 1e9, 0),
                             .stiffness = epi_field_number(at, json, "stiffness", 0, STRONG, 0),
                             .damping = epi_field_number(at, json, "damping", 0, STRONG, 0),
                             .max_force = epi_field_number(at, json, "maxForce", 0, 3e38, INFINITY)};
}

static void *allocate(epi_level *level, size_t count, size_t size)
{
    void *memory = g_malloc_n(count + 1, size);
    g_ptr_array_add(level->memory, memory);
    return memory;
}

static void read_description(epi_level *level, const epi_reader *at, epi_level_joint *joint)
{
    enum { MOST = 32 };
    const json_t *limits = epi_field_array(at, at->item, "limits"), *drives = epi_field_array(at, at->item, "drives");
    if (json_array_size(limits) > MOST || json_array_size(drives) > MOST) {
        epi_reader_fail(at, "it has more than the %d limits or drives that a joint may have", MOST);
        return;
    }
    epi_level_limit *read_limits = allocate(level, 2 * json_array_size(limits), sizeof *read_limits);
    epi_level_drive *read_drives = allocate(level, json_array_size(drives), sizeof *read_drives);
    for (size_t i = 0; i < json_array_size(limits); i++)
        joint->limit_count += read_limit(at, json_array_get(limits, i), read_limits + joint->limit_count);
    for (; joint->drive_count < json_array_size(drives); joint->drive_count++)
        read_drives[joint->drive_count] = read_drive(at, json_array_get(drives, joint->drive_count));
    joint->limits = read_limits;
    joint->drives = read_drives;
}

// `described` holds a joint for each description that has been read.
static bool read_joint(epi_build *build, const epi_reader *at, const epi_pending_joint *pending, GHashTable *described,
                       epi_level_joint *joint)
{
    epi_level *level = build->level;
    if (json_object_get(pending->json, "nodeA") || json_object_get(pending->json, "jointLimits")) {
        const char *extension = pending->descriptions == EPI_LIST_JOINTS ? EPI_PHYSICS : EPI_OMI_JOINT;
        epi_reader_warn(at, extension, "its joint is in an older form of %s; it is left out, as are any others",
                        extension);
        return false;
    }
    const uint32_t nodes[2] = {at->index, epi_field_needed_index(at, pending->json, "connectedNode", EPI_LIST_NODES)};
    epi_reader description = epi_reader_at(at, pending->descriptions,
                                           epi_field_needed_index(at, pending->json, "joint", pending->descriptions));
    if (!epi_reader_ok(at) || !epi_document_item(at->document, EPI_LIST_NODES, nodes[1]))
        return false;
    if (!epi_level_node_at(level, nodes[1])->used) {
        epi_reader_warn(at, NULL, "its joint is left out, since node %u is ignored or is not in the scene", nodes[1]);
        return false;
    }
    epi_level_joint *shared = g_hash_table_lookup(described, description.item);
    if (!shared) {
        shared = g_new0(epi_level_joint, 1);
        g_hash_table_insert(described, (void *)description.item, shared);
        read_description(level, &description, shared);
    }
    *joint = *shared;
    joint->collide = epi_field_boolean(at, pending->json, "enableCollision", false);
    for (int side = 0; side < 2; side++) {
        const epi_level_node *node = epi_level_node_at(level, nodes[side]);
        epi_pose pose = epi_node_pose(epi_document_item(at->document, EPI_LIST_NODES, nodes[side]), &node->world);
        set_frame(level, joint, side, node->body, &pose);
    }
    if (joint->bodies[0] == joint->bodies[1])
        epi_reader_warn(at, NULL, "its joint is left out, since both ends are on the same body, or on none");
    return joint->bodies[0] != joint->bodies[1];
}

// --- epi_joint ---

// A body and all that is joined to it from below, about its own origin.
typedef struct load {
    double mass, square; // the sums of m and m |x|²
    vec moment;          // the sum of m x
} load;

// The same load about a point `shift` from its origin.
static load shifted(load from, vec shift)
{
    return (load){from.mass, from.square + from.mass * vec_dot(shift, shift) - 2 * vec_dot(shift, from.moment),
                  vec_step(from.moment, shift, -from.mass)};
}

static void add_load(load *to, load more)
{
    *to = (load){to->mass + more.mass, to->square + more.square, vec_add(to->moment, more.moment)};
}

static load *sum_loads(const epi_build *build)
{
    const epi_level *level = build->level;
    load *loads = g_new0(load, level->bodies->len + 1);
    for (unsigned i = build->pending_joints->len; i-- > 0;) { // children first
        const epi_pending_joint *pending = &g_array_index(build->pending_joints, epi_pending_joint, i);
        if (pending->json)
            continue;
        uint32_t index = epi_level_node_at(level, pending->node)->body;
        const epi_body_data *data = epi_body_data_at(level, index);
        const epi_level_body *body = &data->body;
        vec shift = vec_scale(vec_rotate(body->pose.rotation, vec_of_floats(body->center)), -1);
        add_load(&loads[index], shifted((load){body->mass, .square = (double)body->mass * data->spread}, shift));
        if (data->above == EPI_NONE)
            continue;
        shift = vec_sub(vec_of(epi_level_body_at(level, data->above)->pose.position), vec_of(body->pose.position));
        add_load(&loads[data->above], shifted(loads[index], shift));
    }
    return loads;
}

// Leaves the point alone unless both bodies have surfaces.
static void find_contact_point(epi_build *build, const epi_reader *at, const epi_level_body *above,
                               const epi_level_body *below, double point[3])
{
    const epi_level *level = build->level;
    double least = INFINITY;
    size_t pairs = (size_t)above->surface_count * below->surface_count;
    for (size_t pair = 0; pair < pairs && epi_build_search(build, at, 100); pair++) {
        const epi_level_rider *first = epi_level_rider_at(level, above->surfaces[pair % above->surface_count]);
        const epi_level_rider *second = epi_level_rider_at(level, below->surfaces[pair / above->surface_count]);
        const epi_transform *frame = &epi_level_node_at(level, first->node)->world;
        epi_transform relative;
        if (!epi_transform_relative(frame, &epi_level_node_at(level, second->node)->world, &relative) ||
            !epi_is_in_range(&relative))
            continue;
        epi_placed_mesh placed = {.mesh = second->model->lods[0]};
        epi_transform_to_matrix(&relative, placed.matrix);
        const epi_geometry *found = epi_geometry_of_contact(build, at, first->model->lods[0], &placed);
        double scale = vec_length(vec_of_floats(frame->basis));
        if (found && found->gap * scale < least) {
            least = found->gap * scale;
            vec_store(transform_point(frame, vec_of_floats(found->contact_point)), point);
        }
    }
}

static bool make_joint(epi_build *build, const epi_reader *at, const epi_pending_joint *pending, const load *loads,
                       epi_level_joint *joint)
{
    epi_level *level = build->level;
    uint32_t index = epi_level_node_at(level, at->index)->body;
    const epi_body_data *data = epi_body_data_at(level, index);
    if (data->above == EPI_NONE) {
        epi_reader_warn(at, NULL, "epi_joint does nothing, since there is no body above it; parent it to one");
        return false;
    }
    epi_pose pivot = data->body.pose;
    const epi_extract *extract = build->extract;
    if (extract->prefab)
        vec_store(transform_point(&extract->transform, epi_node_data_at(extract->prefab, at->index)->pivot),
                  pivot.position);
    else
        find_contact_point(build, at, epi_level_body_at(level, data->above), &data->body, pivot.position);
    epi_node_data_at(level, at->index)->pivot = vec_of(pivot.position);
    set_frame(level, joint, 0, data->above, &pivot);
    set_frame(level, joint, 1, index, &pivot);

    // The weight's lever is taken to be its whole distance, so that what stands upright is held too.
    load held = shifted(loads[index], vec_sub(vec_of(pivot.position), vec_of(data->body.pose.position)));
    double inertia = fmax(held.square, held.mass * 1e-4);
    double stiffness = pending->stiffness.given ? pending->stiffness.number : GRAVITY * sqrt(held.mass * inertia) / SAG;
    double damping = pending->damping.given ? pending->damping.number : 2 * DAMPING_RATIO * sqrt(stiffness * inertia);
    epi_level_limit *limits = allocate(level, 4, sizeof *limits);
    limits[0] = (epi_level_limit){.axes = ALONG, .stiffness = INFINITY};
    limits[1] = (epi_level_limit){.axes = AROUND, .stiffness = INFINITY};
    for (int axis = 0; pending->is_spring && axis < 3; axis++)
        limits[1 + axis] = (epi_level_limit){
            .axes = 8u << axis, .stiffness = (float)fmin(stiffness, STRONG), .damping = (float)fmin(damping, STRONG)};
    joint->limits = limits;
    joint->limit_count = pending->is_spring ? 4 : 2;
    return true;
}

void epi_finish_joints(epi_build *build)
{
    g_autoptr(GHashTable) described = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree load *loads = sum_loads(build);
    for (unsigned i = 0; i < build->pending_joints->len && epi_reader_ok(&build->reader); i++) {
        const epi_pending_joint *pending = &g_array_index(build->pending_joints, epi_pending_joint, i);
        epi_reader at = epi_reader_at(&build->reader, EPI_LIST_NODES, pending->node);
        epi_level_joint joint = {0};
        if (pending->json ? !read_joint(build, &at, pending, described, &joint)
                          : !make_joint(build, &at, pending, loads, &joint))
            continue;
        joint.node = pending->node;
        joint.reach = pending->reach;
        g_array_append_val(build->level->joints, joint);
    }
}
