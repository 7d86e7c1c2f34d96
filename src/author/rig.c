// Writes bodies, colliders and joints as KHR_physics_rigid_bodies.
#include "author/rig.h"

#include "gltf/art.h"
#include "gltf/nodes.h"
#include "level/level_data.h"
#include "mesh/hull.h"

#include <math.h>

// Takes the reference to `value`, which is NULL to take the property away.
static void set_physics(epi_document *document, uint32_t node, const char *property, json_t *value)
{
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, node), *extensions = epi_json_open(item, "extensions");
    json_object_del(json_object_get(extensions, EPI_OMI_BODY), property);
    if (strcmp(property, "joint") == 0)
        json_object_del(extensions, EPI_OMI_JOINT);
    if (value)
        json_object_set_new(epi_json_open(extensions, EPI_PHYSICS), property, value);
    else
        json_object_del(json_object_get(extensions, EPI_PHYSICS), property);
    epi_json_drop_empty(extensions, EPI_PHYSICS);
    epi_json_drop_empty(extensions, EPI_OMI_BODY);
    epi_json_drop_empty(item, "extensions");
}

static void set_unless_default(epi_document *document, uint32_t node, epi_key key, double number)
{
    epi_document_set_key(document, node, key, NULL);
    epi_key_value inherited;
    epi_document_key(document, node, key, &inherited, NULL);
    if (isfinite(number) && (float)number != (float)inherited.number)
        epi_document_set_number(document, node, key, number);
}

// --- Bodies ---

// `vector` is in `from`, and is written as seen from `to`.
static void set_vector(json_t *motion, const char *key, const float vector[3], const epi_transform *from,
                       const epi_transform *to)
{
    epi_transform point = {.position = {vector[0], vector[1], vector[2]}};
    point = epi_transform_multiply(from, &point);
    epi_transform_relative(to, &point, &point);
    const float result[3] = {(float)point.position[0], (float)point.position[1], (float)point.position[2]};
    json_object_set_new(motion, key, epi_json_floats(result, 3));
}

static bool is_zero(const float vector[3])
{
    return vector[0] == 0 && vector[1] == 0 && vector[2] == 0;
}

static json_t *describe_motion(const epi_document *document, uint32_t node, const epi_level_body *body)
{
    epi_transform world = epi_document_world(document, node);
    epi_pose pose = epi_node_pose(epi_document_item(document, EPI_LIST_NODES, node), &world);
    epi_transform frame = epi_transform_of_pose(&pose), turn = frame;
    memset(turn.position, 0, sizeof turn.position);
    json_t *motion = json_object();
    if (body->motion == EPI_MOTION_KINEMATIC)
        json_object_set_new(motion, "isKinematic", json_true());
    if (body->has_mass)
        json_object_set_new(motion, "mass", epi_json_float(body->mass));
    if (body->has_center)
        set_vector(motion, "centerOfMass", body->center, &frame, &world);
    if (body->has_inertia) {
        json_object_set_new(motion, "inertiaDiagonal", epi_json_floats(body->inertia, 3));
        json_object_set_new(motion, "inertiaOrientation", epi_json_floats(body->inertia_rotation, 4));
    }
    if (!is_zero(body->velocity))
        set_vector(motion, "linearVelocity", body->velocity, &EPI_TRANSFORM_IDENTITY, &turn);
    if (!is_zero(body->spin))
        set_vector(motion, "angularVelocity", body->spin, &EPI_TRANSFORM_IDENTITY, &turn);
    if (body->gravity_factor != 1)
        json_object_set_new(motion, "gravityFactor", epi_json_float(body->gravity_factor));
    return motion;
}

void epi_document_set_body(epi_document *document, uint32_t node, const epi_level_body *body)
{
    epi_level_body written = body ? *body : epi_level_body_defaults();
    bool moves = written.motion != EPI_MOTION_STATIC;
    set_physics(document, node, "motion", moves ? describe_motion(document, node, &written) : NULL);
    epi_key_value keyed;
    epi_document_key(document, node, EPI_KEY_BODY, &keyed, NULL);
    keyed.number = written.motion; // the key overrides the extension, and may be what fits the collider
    epi_document_set_key(document, node, EPI_KEY_BODY, body ? &keyed : NULL);
    epi_document_set_key(document, node, EPI_KEY_MASS,
                         &(epi_key_value){.given = written.has_mass && !moves, .number = written.mass});
    set_unless_default(document, node, EPI_KEY_BREAK, written.break_mode);
    set_unless_default(document, node, EPI_KEY_STRENGTH, written.strength);
    set_unless_default(document, node, EPI_KEY_DENSITY, written.density);
    set_unless_default(document, node, EPI_KEY_CELLS, written.cells);
    const uint32_t interior = epi_assets_find_material(document->assets, written.interior);
    const char *name =
        json_string_value(json_object_get(epi_document_item(document, EPI_LIST_MATERIALS, interior), "name"));
    epi_document_set_key(document, node, EPI_KEY_INTERIOR, &(epi_key_value){.given = name != NULL, .name = name});
    set_unless_default(document, node, EPI_KEY_ASLEEP, written.asleep);
    epi_document_set_key(document, node, EPI_KEY_IMPACT_SPEED,
                         &(epi_key_value){.given = isfinite(written.impact_speed), .number = written.impact_speed});
}

// --- Colliders ---

static json_t *describe_shape(const epi_part *part)
{
    const float *half = part->half_extents;
    const char *round = part->type == EPI_PART_CAPSULE ? "capsule" : "cylinder";
    switch (part->type) {
    case EPI_PART_SPHERE:
        return json_pack("{sss{so}}", "type", "sphere", "sphere", "radius", epi_json_float(part->radius));
    case EPI_PART_BOX:
        return json_pack("{sss{so}}", "type", "box", "box", "size",
                         epi_json_floats((float[]){2 * half[0], 2 * half[1], 2 * half[2]}, 3));
    case EPI_PART_PLANE:
        return json_pack("{sss{}}", "type", "plane", "plane");
    default:
        return json_pack("{sss{sososo}}", "type", round, round, "height", epi_json_float(2 * part->half_height),
                         "radiusTop", epi_json_float(part->radius), "radiusBottom", epi_json_float(part->radius));
    }
}

static uint32_t add_collider_mesh(epi_document *document, const epi_part *part, const epi_transform *place)
{
    g_autoptr(epi_hull) hull =
        part->type == EPI_PART_HULL ? epi_hull_new(part->points, part->point_count, sizeof(float[3]), 0) : NULL;
    const uint32_t line[3] = {0, hull ? hull->point_count - 1 : 0, 0};
    g_autoptr(epi_mesh) mesh = hull ? epi_mesh_from_triangles(hull->points, hull->triangle_count ? hull->indices : line,
                                                              MAX(hull->triangle_count, 1), NULL)
                                    : epi_mesh_from_triangles(part->points, part->indices, part->triangle_count, NULL);
    float matrix[16];
    epi_transform_to_matrix(place, matrix);
    epi_mesh_transform(mesh, matrix);
    return epi_document_add_mesh(document, mesh, NULL);
}

static json_t *name_systems(uint64_t bits, char *const names[EPI_MAX_SYSTEMS])
{
    json_t *listed = json_array();
    for (int i = 1; i < EPI_MAX_SYSTEMS; i++)
        if (bits >> i & 1)
            json_array_append_new(listed, names[i] ? json_string(names[i]) : json_sprintf("system %d", i));
    return listed;
}

static void describe_response(epi_document *document, const epi_level_collider *collider, json_t *item)
{
    epi_level_collider plain = epi_level_collider_defaults();
    json_auto_t *material = json_object();
    if (collider->static_friction != plain.static_friction || collider->dynamic_friction != plain.dynamic_friction) {
        json_object_set_new(material, "staticFriction", epi_json_float(collider->static_friction));
        json_object_set_new(material, "dynamicFriction", epi_json_float(collider->dynamic_friction));
    }
    if (collider->restitution != 0)
        json_object_set_new(material, "restitution", epi_json_float(collider->restitution));
    if (collider->friction_combine != EPI_COMBINE_UNSET)
        json_object_set_new(material, "frictionCombine", json_string(epi_combine_names[collider->friction_combine]));
    if (collider->restitution_combine != EPI_COMBINE_UNSET)
        json_object_set_new(material, "restitutionCombine",
                            json_string(epi_combine_names[collider->restitution_combine]));
    if (json_object_size(material))
        json_object_set_new(
            item, "physicsMaterial",
            json_integer(epi_document_intern(document, EPI_LIST_PHYSICS_MATERIALS, json_incref(material), NULL)));

    if (collider->systems == plain.systems && collider->meets == plain.meets && collider->ignores == 0)
        return;
    char *names[EPI_MAX_SYSTEMS];
    epi_list_systems(document, names);
    json_t *filter = json_pack("{soso}", "collisionSystems", name_systems(collider->systems, names),
                               "notCollideWithSystems", name_systems(collider->ignores, names));
    epi_json_drop_empty(filter, "collisionSystems");
    epi_json_drop_empty(filter, "notCollideWithSystems");
    if (collider->meets != plain.meets)
        json_object_set_new(filter, "collideWithSystems", name_systems(collider->meets, names));
    json_object_set_new(item, "collisionFilter",
                        json_integer(epi_document_intern(document, EPI_LIST_FILTERS, filter, NULL)));
}

void epi_document_add_collider(epi_document *document, uint32_t node, const epi_level_collider *collider)
{
    const epi_part *part = collider->part;
    const json_t *holder = epi_document_item(document, EPI_LIST_NODES, node);
    epi_trs trs = EPI_TRS_IDENTITY;
    for (int i = 0; i < 3; i++)
        trs.translation[i] = part->position[i];
    memcpy(trs.rotation, part->rotation, sizeof trs.rotation);
    epi_transform place = epi_transform_of_trs(&trs);
    json_t *geometry = json_object(), *item = json_pack("{so}", "geometry", geometry);
    bool is_mesh = part->type == EPI_PART_HULL || part->type == EPI_PART_MESH;
    if (is_mesh) {
        uint32_t own = epi_json_whole(json_object_get(holder, "mesh"));
        json_object_set_new(geometry, "mesh",
                            json_integer(part->point_count ? add_collider_mesh(document, part, &place) : own));
    } else {
        json_object_set_new(geometry, "shape",
                            json_integer(epi_document_intern(document, EPI_LIST_SHAPES, describe_shape(part), NULL)));
    }
    if (part->type == EPI_PART_HULL)
        json_object_set_new(geometry, "convexHull", json_true());
    describe_response(document, collider, item);

    bool offset = !is_mesh && !epi_transform_near(&place, &EPI_TRANSFORM_IDENTITY);
    if (offset || json_object_get(epi_json_extension(holder, EPI_PHYSICS), "collider") ||
        json_object_get(epi_json_extension(holder, EPI_OMI_BODY), "collider"))
        node = epi_document_add_node(document, node, NULL);
    if (offset)
        epi_document_set_trs(document, node, &trs);
    epi_document_set_key(document, node, EPI_KEY_COLLIDER, NULL);
    set_physics(document, node, "collider", item);
}

void epi_document_remove_collider(epi_document *document, uint32_t node)
{
    epi_document_set_key(document, node, EPI_KEY_COLLIDER, NULL);
    set_physics(document, node, "collider", NULL);
}

// --- Joints ---

static void set_finite(json_t *object, const char *key, float value)
{
    if (isfinite(value))
        json_object_set_new(object, key, epi_json_float(value));
}

static json_t *describe_limit(const epi_level_limit *limit)
{
    json_t *axes = json_array();
    for (int axis = 0; axis < 6; axis++)
        if (limit->axes >> axis & 1)
            json_array_append_new(axes, json_integer(axis % 3));
    json_t *item = json_pack("{so}", limit->axes < 8 ? "linearAxes" : "angularAxes", axes);
    set_finite(item, "min", limit->min);
    set_finite(item, "max", limit->max);
    set_finite(item, "stiffness", limit->stiffness);
    if (limit->damping != 0)
        set_finite(item, "damping", limit->damping);
    return item;
}

static json_t *describe_drive(const epi_level_drive *drive)
{
    json_t *item = json_pack("{sssssi}", "type", drive->axis < 3 ? "linear" : "angular", "mode",
                             drive->acceleration ? "acceleration" : "force", "axis", (int)(drive->axis % 3));
    set_finite(item, "positionTarget", drive->position);
    set_finite(item, "velocityTarget", drive->velocity);
    set_finite(item, "stiffness", drive->stiffness);
    set_finite(item, "damping", drive->damping);
    set_finite(item, "maxForce", drive->max_force);
    return item;
}

void epi_document_set_joint(epi_document *document, uint32_t node, uint32_t connected, const epi_level_joint *joint)
{
    static const epi_key keys[] = {EPI_KEY_JOINT, EPI_KEY_STIFFNESS, EPI_KEY_DAMPING};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        epi_document_set_key(document, node, keys[i], NULL);
    if (!joint) {
        set_physics(document, node, "joint", NULL);
        return;
    }
    json_t *limits = json_array(), *drives = json_array();
    for (uint32_t i = 0; i < joint->limit_count; i++)
        json_array_append_new(limits, describe_limit(&joint->limits[i]));
    for (uint32_t i = 0; i < joint->drive_count; i++)
        json_array_append_new(drives, describe_drive(&joint->drives[i]));
    json_t *description = json_pack("{soso}", "limits", limits, "drives", drives);
    epi_json_drop_empty(description, "limits");
    epi_json_drop_empty(description, "drives");
    json_int_t index = epi_document_intern(document, EPI_LIST_JOINTS, description, NULL);
    set_physics(document, node, "joint",
                json_pack("{sIsIso*}", "connectedNode", (json_int_t)connected, "joint", index, "enableCollision",
                          joint->collide ? json_true() : NULL));
    set_unless_default(document, node, EPI_KEY_REACH, joint->reach);
}
