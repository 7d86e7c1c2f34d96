// Reads and fits a level's colliders, with their scale baked in.
#include "level/geometry.h"
#include "math/frame.h"
#include "mesh/bvh.h"

#include <cglm/cglm.h>

// What a flat collider counts as, for its mass: metres thick.
#define SHEET 0.002

const char *const epi_combine_names[] = {"average", "minimum", "maximum", "multiply", NULL};

// A collider on its way into the level.
typedef struct draft {
    epi_build *build;
    const epi_reader *at;
    epi_collider_data data;
    epi_transform place; // of its node, in its body's frame
} draft;

static draft start(epi_build *build, const epi_reader *node, uint32_t body)
{
    draft result = {build, node, .data = {epi_level_collider_defaults(), .part = EPI_PART_DEFAULTS}};
    result.data.collider.node = node->index;
    result.data.collider.body = body;
    result.place = epi_transform_in_pose(&epi_body_data_at(build->level, body)->body.pose,
                                         &epi_node_data_at(build->level, node->index)->node.world);
    return result;
}

// Drops the last bits, which are only rounding, so that bodies at any angle share their geometry.
static void snap_to_matrix(const epi_transform *place, float matrix[16])
{
    epi_transform snapped = *place;
    memset(snapped.position, 0, sizeof snapped.position);
    for (int i = 0; i < 9; i++) {
        int exponent = 0;
        frexpf(1.5f * glm_vec3_norm((float *)&place->basis[i / 3 * 3]), &exponent);
        snapped.basis[i] = ldexpf(roundf(ldexpf(place->basis[i], 18 - exponent)), exponent - 18) + 0.f;
    }
    epi_transform_to_matrix(&snapped, matrix);
}

// `half` is of its bounds, and `offset` is its centre of mass from its origin.
static void finish(draft *made, double volume, const float half[3], const double offset[3])
{
    epi_collider_data *data = &made->data;
    double face = 4 * fmax((double)half[0] * half[1], (double)half[2] * fmaxf(half[0], half[1]));
    data->volume = fmax(fmin(volume, 8.0 * half[0] * half[1] * half[2]), fmax(face * SHEET, 1e-9));
    data->spread = glm_vec3_norm2((float *)half) / 3;
    for (int i = 0; i < 3; i++) {
        data->part.position[i] = (float)made->place.position[i];
        data->center[i] = (float)(made->place.position[i] + CLAMP(offset[i], -EPI_MAX_NUMBER, EPI_MAX_NUMBER));
    }
    if (!(glm_vec3_max((float *)half) <= (float)EPI_MAX_NUMBER))
        epi_reader_fail(made->at, "with its scale, its collider is larger than the limit of %g m", EPI_MAX_NUMBER);
    epi_body_data_at(made->build->level, data->collider.body)->body.collider_count++;
    g_array_append_val(made->build->level->colliders, *data);
}

// It has `filled` of its own volume.
static void finish_hull(draft *made, const epi_hull *hull, double filled)
{
    epi_bounds bounds = EPI_NO_BOUNDS;
    for (size_t i = 0; i < hull->point_count; i++) {
        const vec point = vec_of_floats(hull->points + 3 * i);
        bounds = epi_bounds_merge(bounds, (epi_bounds){point, point});
    }
    float half[3];
    vec_store_floats(vec_scale(vec_sub(bounds.max, bounds.min), 0.5), half);
    made->data.part.type = EPI_PART_HULL;
    made->data.part.points = hull->points;
    made->data.part.point_count = hull->point_count;
    made->data.hull_indices = hull->indices;
    made->data.hull_triangle_count = hull->triangle_count;
    const epi_mass mass = epi_hull_mass(hull);
    finish(made, mass.volume * filled, half, mass.center);
}

static void finish_geometry(draft *made, const epi_geometry *geometry)
{
    epi_node_data_at(made->build->level, made->at->index)->geometry = geometry;
    if (geometry && geometry->hulls) {
        double volume = 0;
        for (guint i = 0; i < geometry->hulls->len; i++)
            volume += epi_hull_mass(geometry->hulls->pdata[i]).volume;
        for (guint i = 0; i < geometry->hulls->len; i++)
            finish_hull(made, geometry->hulls->pdata[i], volume > 0 ? fmin(geometry->mass.volume / volume, 1) : 1);
    } else if (geometry) {
        epi_part *part = &made->data.part;
        part->type = EPI_PART_MESH;
        part->points = geometry->points;
        part->point_count = geometry->point_count;
        part->indices = geometry->indices;
        part->triangle_count = geometry->triangle_count;
        finish(made, geometry->mass.volume, geometry->half_extents, geometry->mass.center);
    }
}

static bool is_same_size(float a, float b)
{
    return fabsf(a - b) <= 1e-4f * fmaxf(a, b);
}

static bool keeps_its_form(const epi_solid *solid, const float scale[3])
{
    if (solid->type == EPI_PART_PLANE || glm_vec3_min((float *)scale) < 1e-9f)
        return false;
    if (solid->type == EPI_PART_BOX)
        return glm_vec3_min((float *)solid->half_extents) > 0;
    return is_same_size(solid->radii[0], solid->radii[1]) && is_same_size(scale[0], scale[2]) &&
           (solid->type == EPI_PART_CYLINDER || is_same_size(scale[0], scale[1]));
}

static void add_solid(draft *made, const epi_solid *solid)
{
    epi_trs trs;
    bool exact = epi_transform_to_trs(&made->place, &trs);
    glm_vec3_abs(trs.scale, trs.scale);
    if (!exact || !keeps_its_form(solid, trs.scale)) {
        float matrix[16];
        snap_to_matrix(&made->place, matrix);
        finish_geometry(made, epi_geometry_of_solid(made->build, made->at, solid, matrix));
        return;
    }
    epi_part *part = &made->data.part;
    part->type = solid->type;
    if (trs.rotation[3] < 1 || glm_vec3_norm(trs.rotation) > 1e-6f)
        memcpy(part->rotation, trs.rotation, sizeof part->rotation);
    glm_vec3_mul((float *)solid->half_extents, trs.scale, part->half_extents);
    part->radius = solid->radii[0] * trs.scale[0];
    part->half_height = solid->half_height * trs.scale[1];
    const float *box = part->half_extents;
    double radius = part->radius, caps = solid->type == EPI_PART_CYLINDER ? 0 : radius;
    const float round[3] = {part->radius, part->half_height + (float)caps, part->radius};
    if (solid->type == EPI_PART_BOX)
        finish(made, epi_box_mass(vec_of_floats(box)).volume, box, (double[3]){0});
    else
        finish(
            made,
            (solid->type == EPI_PART_CYLINDER ? epi_cylinder_mass : epi_capsule_mass)(radius, part->half_height).volume,
            round, (double[3]){0});
}

static void add_half_space(draft *made)
{
    if (epi_body_data_at(made->build->level, made->data.collider.body)->body.motion == EPI_MOTION_DYNAMIC)
        epi_reader_fail(made->at, "an endless plane cannot be part of a dynamic body; give it sizeX and sizeZ");
    vec3 normal;
    versor rotation;
    glm_vec3_crossn(&made->place.basis[6], &made->place.basis[0], normal);
    if (glm_vec3_dot(normal, &made->place.basis[3]) < 0)
        glm_vec3_negate(normal);
    if (!(glm_vec3_norm2(normal) > 0.5f))
        glm_vec3_copy(GLM_YUP, normal);
    glm_quat_from_vecs(GLM_YUP, normal, rotation);
    memcpy(made->data.part.rotation, rotation, sizeof rotation);
    made->data.part.type = EPI_PART_PLANE;
    finish(made, 0, (float[3]){0}, (double[3]){0});
}

static void add_mesh(draft *made, const epi_mesh *mesh, epi_fitting form)
{
    if (mesh && mesh->index_count == 0)
        epi_reader_warn(made->at, NULL, "its collider's mesh has no triangles, so the collider is left out");
    if (!mesh || mesh->index_count == 0)
        return;
    epi_placed_mesh placed = {.mesh = mesh};
    snap_to_matrix(&made->place, placed.matrix);
    finish_geometry(made, epi_geometry_of_meshes(made->build, made->at, &placed, 1, form));
}

// The meshes at and below a node, as they lie in that node's own frame.
static void add_node_meshes(draft *made, uint32_t top, epi_fitting form)
{
    const epi_document *document = made->at->document;
    g_autoptr(GArray) nodes = epi_document_subtree(document, top);
    g_autoptr(GArray) meshes = g_array_new(FALSE, FALSE, sizeof(epi_placed_mesh));
    for (unsigned i = 0; i < nodes->len && epi_build_search(made->build, made->at, 10); i++) {
        epi_reader node = epi_reader_at(made->at, EPI_LIST_NODES, g_array_index(nodes, uint32_t, i));
        uint32_t index = epi_field_index(&node, node.item, "mesh", EPI_LIST_MESHES);
        epi_placed_mesh placed = {.mesh = index == EPI_NONE ? NULL : epi_asset_mesh(&node, index)};
        if (!placed.mesh || placed.mesh->index_count == 0 || epi_document_is_instanced(document, node.index))
            continue;
        epi_transform place = EPI_TRANSFORM_IDENTITY;
        for (; node.index != top && epi_build_search(made->build, made->at, 10);
             node = epi_reader_at(&node, EPI_LIST_NODES, epi_document_parent(document, node.index))) {
            epi_transform local = epi_read_node_transform(&node);
            place = epi_transform_multiply(&local, &place);
        }
        place = epi_transform_multiply(&made->place, &place);
        if (!epi_is_in_range(&place))
            epi_reader_fail(made->at, "with its scale, its collider is larger than the limit of %g m", EPI_MAX_NUMBER);
        snap_to_matrix(&place, placed.matrix);
        for (int axis = 0; axis < 3; axis++)
            placed.matrix[12 + axis] = (float)(place.position[axis] - made->place.position[axis]);
        g_array_append_val(meshes, placed);
    }
    if (meshes->len == 0)
        epi_reader_warn(made->at, NULL, "its collider's node has no triangles, so the collider is left out");
    else if (epi_reader_ok(made->at))
        finish_geometry(
            made, epi_geometry_of_meshes(made->build, made->at, (epi_placed_mesh *)meshes->data, meshes->len, form));
}

// --- Shapes of the extensions ---

static float read_size(const epi_reader *shape, const json_t *sizes, const char *key, float fallback)
{
    return epi_field_number(shape, sizes, key, 0, EPI_MAX_NUMBER, fallback);
}

static void read_round(const epi_reader *shape, const json_t *sizes, epi_solid *solid)
{
    bool is_omi = shape->list == EPI_LIST_OMI_SHAPES, is_capsule = solid->type == EPI_PART_CAPSULE;
    float radius = read_size(shape, sizes, "radius", is_omi ? 0.5f : 0.25f);
    solid->radii[0] = read_size(shape, sizes, "radiusBottom", radius);
    solid->radii[1] = read_size(shape, sizes, "radiusTop", radius);

    // OMI's earlier capsule, which has one radius, is measured from end to end.
    bool end_to_end = is_omi && is_capsule && json_object_get(sizes, "radius");
    float usual = is_capsule && !end_to_end ? 1 : 2;
    solid->half_height = read_size(shape, sizes, "height", is_omi ? usual : 0.5f) / 2;
    if (end_to_end)
        solid->half_height = fmaxf(solid->half_height - radius, 0);
    if (solid->radii[0] + solid->radii[1] == 0 || (!is_capsule && solid->half_height == 0))
        epi_reader_fail(shape, "its radius and height must be more than 0");
}

static void add_shape(draft *made, epi_list list, uint32_t index)
{
    static const char *const khr_types[] = {"sphere", "capsule", "cylinder", "box", "plane", NULL};
    static const char *const omi_types[] = {"sphere", "capsule", "cylinder", "box", "plane", "convex", "trimesh", NULL};
    const char *const *types = list == EPI_LIST_SHAPES ? khr_types : omi_types; // in the order of epi_part_type
    epi_reader shape = epi_reader_at(made->at, list, index);
    epi_solid solid = {.type = epi_field_choice(&shape, shape.item, "type", types, EPI_NONE)};
    const json_t *sizes = epi_field_object(&shape, shape.item, types[solid.type]);
    if (solid.type == EPI_PART_HULL || solid.type == EPI_PART_MESH) {
        uint32_t mesh = epi_field_needed_index(&shape, sizes, "mesh", EPI_LIST_MESHES);
        add_mesh(made, epi_asset_mesh(&shape, mesh), solid.type == EPI_PART_HULL ? EPI_FITTED_HULL : EPI_FITTED_MESH);
        return;
    }
    vec3 size = {1, 1, 1};
    if (solid.type == EPI_PART_SPHERE) {
        solid.radii[0] = solid.radii[1] = size[0] = read_size(&shape, sizes, "radius", 0.5f);
    } else if (solid.type == EPI_PART_BOX) {
        epi_field_floats(&shape, sizes, "size", size, 3);
    } else if (solid.type == EPI_PART_PLANE) { // one that is endless, but is no half-space, is made long
        size[0] = read_size(&shape, sizes, "sizeX", 1e4f);
        size[2] = read_size(&shape, sizes, "sizeZ", 1e4f);
    } else {
        read_round(&shape, sizes, &solid);
    }
    if (glm_vec3_min(size) <= 0)
        epi_reader_fail(&shape, "a %s's %s must be more than 0", types[solid.type],
                        solid.type == EPI_PART_SPHERE ? "radius" : "size");
    if (solid.type == EPI_PART_BOX || solid.type == EPI_PART_PLANE)
        glm_vec3_scale(size, 0.5f, solid.half_extents);
    if (!epi_reader_ok(&shape))
        return;
    if (solid.type == EPI_PART_PLANE && !json_object_get(sizes, "sizeX") && !json_object_get(sizes, "sizeZ") &&
        !epi_field_boolean(&shape, sizes, "doubleSided", false))
        add_half_space(made);
    else
        add_solid(made, &solid);
}

// --- Materials and filters ---

static const char *const filter_keys[] = {"collisionSystems", "collideWithSystems", "notCollideWithSystems"};

// The name's bit, or the first free one, or EPI_MAX_SYSTEMS.
static int find_system(char *const names[EPI_MAX_SYSTEMS], const char *name)
{
    int bit = 1;
    while (bit < EPI_MAX_SYSTEMS && names[bit] && g_strcmp0(names[bit], name) != 0)
        bit++;
    return bit;
}

static bool list_systems_of(const json_t *listed, char *names[EPI_MAX_SYSTEMS])
{
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *name = json_string_value(json_array_get(listed, i));
        int bit = find_system(names, name);
        if (bit == EPI_MAX_SYSTEMS)
            return false;
        names[bit] = (char *)name;
    }
    return true;
}

bool epi_list_systems(const epi_document *document, char *names[EPI_MAX_SYSTEMS])
{
    static const epi_list lists[] = {EPI_LIST_OMI_FILTERS, EPI_LIST_FILTERS}; // edits add to the second alone
    memset((void *)names, 0, EPI_MAX_SYSTEMS * sizeof *names);
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++)
        for (uint32_t i = 0; i < epi_document_count(document, lists[list]); i++)
            for (size_t key = 0; key < G_N_ELEMENTS(filter_keys); key++)
                if (!list_systems_of(json_object_get(epi_document_item(document, lists[list], i), filter_keys[key]),
                                     names))
                    return false;
    return true;
}

static void read_response(draft *made, const json_t *json, bool is_omi)
{
    epi_level_collider *collider = &made->data.collider;
    epi_list list = is_omi ? EPI_LIST_OMI_MATERIALS : EPI_LIST_PHYSICS_MATERIALS;
    epi_reader at = epi_reader_at(made->at, list, epi_field_index(made->at, json, "physicsMaterial", list));
    collider->static_friction = epi_field_number(&at, at.item, "staticFriction", 0, 1e6, collider->static_friction);
    collider->dynamic_friction = epi_field_number(&at, at.item, "dynamicFriction", 0, 1e6, collider->dynamic_friction);
    collider->restitution = epi_field_number(&at, at.item, "restitution", 0, 1e6, 0);
    collider->friction_combine =
        epi_field_choice(&at, at.item, "frictionCombine", epi_combine_names, EPI_COMBINE_UNSET);
    collider->restitution_combine =
        epi_field_choice(&at, at.item, "restitutionCombine", epi_combine_names, EPI_COMBINE_UNSET);

    list = is_omi ? EPI_LIST_OMI_FILTERS : EPI_LIST_FILTERS;
    at = epi_reader_at(made->at, list, epi_field_index(made->at, json, "collisionFilter", list));
    uint64_t *masks[] = {&collider->systems, &collider->meets, &collider->ignores};
    for (size_t key = 0; key < G_N_ELEMENTS(masks); key++) {
        const json_t *names = epi_field_array(&at, at.item, filter_keys[key]);
        if (names && (key > 0 || json_array_size(names) > 0))
            *masks[key] = 0;
        for (size_t i = 0; i < json_array_size(names) && epi_build_search(made->build, &at, 1); i++) {
            const char *name = json_string_value(json_array_get(names, i));
            if (name)
                *masks[key] |= (uint64_t)1 << find_system(made->build->systems, name) % EPI_MAX_SYSTEMS;
            else
                epi_reader_fail(&at, "%s must be a list of names", filter_keys[key]);
        }
    }
}

// --- Fitting ---

// A round shape is fitted after scaling, so that it stays round.
static void fit_round(draft *made, epi_part_type type, const float half[3])
{
    epi_trs trs;
    epi_transform_to_trs(&made->place, &trs);
    vec3 scaled;
    glm_vec3_mul((float *)half, trs.scale, scaled);
    glm_vec3_abs(scaled, scaled);
    int axis = scaled[1] >= fmaxf(scaled[0], scaled[2]) ? 1 : 2 * (scaled[2] > scaled[0]);
    float radius = type == EPI_PART_SPHERE ? scaled[axis] : fmaxf(scaled[(axis + 1) % 3], scaled[(axis + 2) % 3]);
    radius = fmaxf(radius, (float)SHEET);
    glm_vec3_one(trs.scale);
    epi_transform rigid = epi_transform_of_trs(&trs);
    made->place = rigid;
    for (int i = 0; i < 9; i++) // takes the longest axis to Y
        made->place.basis[i] = rigid.basis[(i + 3 * (axis + 2)) % 9];
    add_solid(made, &(epi_solid){type, .radii = {radius, radius}, .half_height = fmaxf(scaled[axis] - radius, 0)});
}

static void fit(draft *made, const epi_key_value *choice, const epi_mesh *mesh)
{
    const epi_level_body *body = &epi_body_data_at(made->build->level, made->data.collider.body)->body;
    bool is_scenery =
        body->motion == EPI_MOTION_STATIC && (body->break_mode == EPI_BREAK_NONE || body->break_mode == EPI_BREAK_CHIP);
    uint32_t shape = choice->given ? (uint32_t)choice->number : (is_scenery ? EPI_FIT_MESH : EPI_FIT_HULL);
    made->data.fitting = epi_fitting_of(shape);
    if (made->data.fitting != EPI_UNFITTED) {
        add_mesh(made, mesh, made->data.fitting);
        return;
    }
    epi_solid box = {.type = EPI_PART_BOX};
    double center[3];
    for (int i = 0; i < 3; i++) {
        box.half_extents[i] = (mesh->max[i] - mesh->min[i]) / 2;
        center[i] = ((double)mesh->max[i] + mesh->min[i]) / 2;
    }
    vec_store(transform_point(&made->place, vec_of(center)), made->place.position);
    if (shape == EPI_FIT_BOX)
        add_solid(made, &box);
    else
        fit_round(made, shape == EPI_FIT_SPHERE ? EPI_PART_SPHERE : EPI_PART_CAPSULE, box.half_extents);
}

void epi_fit_collider(epi_build *build, const epi_reader *node, uint32_t body, const epi_key_value *choice,
                      const epi_mesh *mesh)
{
    draft made = start(build, node, body);
    fit(&made, choice, mesh);
}

void epi_fit_all_surfaces(epi_build *build, uint32_t body)
{
    const epi_level_body *owner = &epi_body_data_at(build->level, body)->body;
    const epi_reader node = epi_reader_at(&build->reader, EPI_LIST_NODES, owner->node);
    draft made = start(build, &node, body);
    made.place = EPI_TRANSFORM_IDENTITY;
    g_autofree epi_placed_mesh *meshes = g_new0(epi_placed_mesh, owner->surface_count);
    for (uint32_t i = 0; i < owner->surface_count; i++) {
        const epi_level_rider *surface = epi_level_rider_at(build->level, owner->surfaces[i]);
        meshes[i].mesh = surface->model->lods[0];
        snap_to_matrix(&surface->transform, meshes[i].matrix);
        for (int axis = 0; axis < 3; axis++) // to a tenth of a millimetre, so that copies share their hulls too
            meshes[i].matrix[12 + axis] = (float)(round(surface->transform.position[axis] * 8192) / 8192) + 0.f;
    }
    finish_geometry(&made, epi_geometry_of_meshes(build, &node, meshes, owner->surface_count, EPI_FITTED_HULLS));
}

// --- Nodes ---

bool epi_has_collider(const epi_visit *visit)
{
    return json_object_get(epi_json_extension(visit->reader.item, EPI_PHYSICS), "collider") ||
           json_object_get(epi_json_extension(visit->reader.item, EPI_OMI_BODY), "collider") ||
           (visit->model && visit->settings.of[EPI_KEY_COLLIDER].given);
}

static void add_khr_geometry(draft *made, const json_t *collider, const epi_level_model *model)
{
    const epi_reader *at = made->at;
    const json_t *geometry = epi_field_object(at, collider, "geometry");
    uint32_t shape = epi_field_index(at, geometry, "shape", EPI_LIST_SHAPES);
    uint32_t mesh = epi_field_index(at, geometry, "mesh", EPI_LIST_MESHES);
    uint32_t node = epi_field_index(at, geometry, "node", EPI_LIST_NODES);
    epi_fitting form = epi_field_boolean(at, geometry, "convexHull", false) ? EPI_FITTED_HULL : EPI_FITTED_MESH;
    if (model && shape == EPI_NONE && mesh == model->mesh)
        made->data.fitting = form;
    if (shape != EPI_NONE)
        add_shape(made, EPI_LIST_SHAPES, shape);
    else if (mesh != EPI_NONE)
        add_mesh(made, epi_asset_mesh(at, mesh), form);
    else if (node != EPI_NONE)
        add_node_meshes(made, node, form);
    else if (!geometry && json_object_get(collider, "shape"))
        epi_reader_warn(at, "geometry",
                        "its collider has a shape but no geometry, as in the older draft with KHR_collision_shapes; "
                        "it is left out, as are any others");
    else
        epi_reader_fail(at, "its collider needs a geometry with a shape or a mesh");
}

void epi_visit_collider(epi_build *build, epi_visit *visit)
{
    const epi_reader *at = &visit->reader;
    const json_t *khr = epi_field_object(at, epi_json_extension(at->item, EPI_PHYSICS), "collider");
    const json_t *omi = epi_field_object(at, epi_json_extension(at->item, EPI_OMI_BODY), "collider");
    if (epi_json_extension(at->item, "OMI_physics_shape"))
        epi_reader_warn(at, "OMI_physics_shape",
                        "OMI_physics_shape on a node is an older form; its collider is left out, as are any others");
    const epi_key_value *choice = &visit->settings.of[EPI_KEY_COLLIDER];
    bool fitted = visit->model && (choice->given || (visit->settings.of[EPI_KEY_BODY].given && !khr && !omi));
    if ((!khr && !omi && !fitted) || !epi_reader_ok(at))
        return;
    visit->data->subjects |= EPI_ON_COLLIDER;
    draft made = start(build, at, visit->data->node.body);
    read_response(&made, khr ? khr : omi, !khr);
    bool scaled_away = true; // which is how glTF turns a collider off
    for (int i = 0; i < 9; i++)
        scaled_away &= made.place.basis[i] == 0;
    if (scaled_away || !epi_reader_ok(at))
        return;
    if (fitted)
        fit(&made, choice, visit->model->lods[0]);
    else if (khr)
        add_khr_geometry(&made, khr, visit->model);
    else if (json_object_get(omi, "shape"))
        add_shape(&made, EPI_LIST_OMI_SHAPES, epi_field_index(at, omi, "shape", EPI_LIST_OMI_SHAPES));
}
