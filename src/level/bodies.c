// Reads a level's bodies: from KHR_physics_rigid_bodies, OMI_physics_body and the epi_ keys.
#include "level/level_data.h"
#include "mesh/random.h"

#include <cglm/cglm.h>

// What a body with no colliders weighs, in kg.
#define BARE_MASS 1
#define MOST_NAMES_LISTED 12

static void read_velocity(const epi_reader *at, const json_t *motion, const char *key, const float turn[4],
                          float velocity[3])
{
    versor rotation = {turn[0], turn[1], turn[2], turn[3]};
    vec3 local;
    if (epi_field_floats(at, motion, key, local, 3))
        glm_quat_rotatev(rotation, local, velocity);
}

static void read_motion(const epi_visit *visit, const json_t *motion, bool is_omi, epi_level_body *body)
{
    static const char *const types[] = {"static", "kinematic", "dynamic", "rigid", "vehicle", "character", NULL};
    static const epi_level_motion motions[] = {EPI_MOTION_STATIC,  EPI_MOTION_KINEMATIC, EPI_MOTION_DYNAMIC,
                                               EPI_MOTION_DYNAMIC, EPI_MOTION_DYNAMIC,   EPI_MOTION_KINEMATIC};
    const epi_reader *at = &visit->reader;
    float mass = epi_field_number(at, motion, "mass", 0, 1e15, is_omi ? 1 : -1);
    if (is_omi)
        body->motion = motions[epi_field_choice(at, motion, "type", types, EPI_MOTION_DYNAMIC)];
    else // a mass of 0 stands for infinity
        body->motion = epi_field_boolean(at, motion, "isKinematic", false) || mass == 0 ? EPI_MOTION_KINEMATIC
                                                                                        : EPI_MOTION_DYNAMIC;
    body->has_mass = mass > 0;
    body->mass = mass;
    epi_transform center = EPI_TRANSFORM_IDENTITY;
    body->has_center = epi_field_doubles(at, motion, "centerOfMass", center.position, 3);
    center = epi_transform_multiply(&visit->data->node.world, &center);
    center = epi_transform_in_pose(&body->pose, &center);
    for (int i = 0; i < 3; i++)
        body->center[i] = (float)center.position[i];
    body->has_inertia = epi_field_floats(at, motion, "inertiaDiagonal", body->inertia, 3);
    if (glm_vec3_min(body->inertia) < 0)
        epi_reader_fail(at, "inertiaDiagonal has a negative moment");
    if (is_omi && glm_vec3_max(body->inertia) == 0) // there, zero asks for it to be worked out
        body->has_inertia = false;
    epi_field_rotation(at, motion, "inertiaOrientation", body->inertia_rotation);
    const float *turn = is_omi && epi_document_is_from(at->document, "Godot") ? GLM_QUAT_IDENTITY : body->pose.rotation;
    read_velocity(at, motion, "linearVelocity", turn, body->velocity);
    read_velocity(at, motion, "angularVelocity", turn, body->spin);
    body->gravity_factor = epi_field_number(at, motion, "gravityFactor", -1e6, 1e6, 1);
}

// The keys override an extension.
static void read_keys(const epi_settings *settings, epi_body_data *data)
{
    epi_level_body *body = &data->body;
    if (settings->of[EPI_KEY_BODY].given)
        body->motion = epi_setting_whole(settings, EPI_KEY_BODY);
    if (settings->of[EPI_KEY_MASS].given) {
        body->has_mass = true;
        body->mass = epi_setting(settings, EPI_KEY_MASS);
    }
    body->break_mode = epi_setting_whole(settings, EPI_KEY_BREAK);
    body->strength = epi_setting(settings, EPI_KEY_STRENGTH);
    if (settings->of[EPI_KEY_IMPACT_SPEED].given)
        body->impact_speed = epi_setting(settings, EPI_KEY_IMPACT_SPEED);
    body->density = epi_setting(settings, EPI_KEY_DENSITY);
    body->cells = epi_setting_whole(settings, EPI_KEY_CELLS);
    body->asleep = epi_setting_whole(settings, EPI_KEY_ASLEEP);
    data->fit = settings->of[EPI_KEY_COLLIDER];
}

static const epi_material *find_material(epi_build *build, const epi_reader *at, const char *name)
{
    const char *known[MOST_NAMES_LISTED + 1] = {0};
    const uint32_t count = epi_document_count(at->document, EPI_LIST_MATERIALS);
    for (uint32_t i = 0, listed = 0; i < count && epi_build_search(build, at, 1); i++) {
        const json_t *material = epi_document_item(at->document, EPI_LIST_MATERIALS, i);
        const char *own = json_string_value(json_object_get(material, "name"));
        if (g_strcmp0(own, name) == 0) {
            const epi_paint *paint = epi_asset_paint(at, i);
            return paint ? &paint->material : NULL;
        }
        if (own && listed < MOST_NAMES_LISTED)
            known[listed++] = own;
    }
    g_autofree char *choices = known[0] ? epi_list_choices(known) : NULL;
    epi_reader_fail(at, "epi_interior is \"%.80s\", but no material has that name; %s%.400s", name,
                    choices ? "use " : "add one", choices ? choices : "");
    return NULL;
}

static void make_piece(epi_build *build, epi_visit *visit)
{
    visit->data->piece = build->level->bodies->len;
    visit->data->hidden = visit->parent->hidden; // it is hidden only for programs that know no pieces
    if (epi_body_data_at(build->level, visit->parent->node.body)->body.break_mode != EPI_BREAK_PIECES)
        epi_reader_warn(&visit->reader, NULL, "this piece will never appear; set epi_break to pieces on its body");
}

void epi_visit_body(epi_build *build, epi_visit *visit)
{
    const epi_reader *at = &visit->reader;
    const epi_settings *settings = &visit->settings;
    const json_t *khr = epi_json_extension(at->item, EPI_PHYSICS), *omi = epi_json_extension(at->item, EPI_OMI_BODY);
    if (json_object_get(khr, "trigger") || json_object_get(omi, "trigger"))
        epi_reader_warn(at, "triggers", "triggers are not simulated, here or on any other node");
    const json_t *khr_motion = epi_field_object(at, khr, "motion");
    const json_t *motion = khr_motion ? khr_motion : epi_field_object(at, omi, "motion");
    if (!motion && json_object_get(omi, "type") && !epi_json_is(json_object_get(omi, "type"), "trigger"))
        motion = omi; // as an earlier version had it
    bool is_piece = epi_setting_whole(settings, EPI_KEY_PIECE) && visit->parent->node.body != EPI_NONE;
    bool is_keyed = is_piece || settings->of[EPI_KEY_BODY].given || epi_setting_whole(settings, EPI_KEY_BREAK);
    const json_t *omi_collider = json_object_get(omi, "collider");
    bool is_group = omi_collider && !json_object_get(omi_collider, "shape");
    bool is_loose = visit->data->owner == EPI_NONE && epi_has_collider(visit);
    if (!motion && !is_keyed && !is_loose)
        return;

    build->has_motion |= khr || omi || settings->of[EPI_KEY_BODY].given || !is_keyed;
    epi_node_data *node = visit->data;
    if (is_piece)
        make_piece(build, visit);
    epi_body_data data = {epi_level_body_defaults(), .above = visit->parent->node.body};
    data.wants_fit = is_keyed || settings->of[EPI_KEY_COLLIDER].given;
    data.body.node = at->index;
    data.body.pose = epi_node_pose(at->item, &node->node.world);
    data.body.piece = node->piece;
    if (motion)
        read_motion(visit, motion, !khr_motion, &data.body);
    read_keys(settings, &data);
    if (settings->of[EPI_KEY_INTERIOR].given)
        data.body.interior = find_material(build, at, settings->of[EPI_KEY_INTERIOR].name);
    node->node.body = build->level->bodies->len;
    if (motion || is_keyed || is_group)
        node->owner = node->node.body;
    node->has_moving = data.body.motion != EPI_MOTION_STATIC && node->piece == EPI_NONE;
    node->subjects |= EPI_ON_BODY | (data.body.motion == EPI_MOTION_KINEMATIC ? EPI_ON_KINEMATIC : 0);
    g_array_append_val(build->level->bodies, data);
}

// --- After the walk ---

// Gives each body a slice of one array. `counting` is the first of two passes.
static void list_members(epi_level *level, bool counting)
{
    for (uint32_t i = 0; i < level->riders->len; i++) {
        const epi_level_rider *rider = &epi_rider_data_at(level, i)->rider;
        if (rider->role != EPI_ROLE_SURFACE)
            continue;
        epi_level_body *body = &epi_body_data_at(level, rider->body)->body;
        if (!counting)
            ((uint32_t *)body->surfaces)[body->surface_count] = i;
        body->surface_count++;
    }
    for (uint32_t i = 0; i < level->bodies->len; i++) {
        const epi_body_data *piece = epi_body_data_at(level, i);
        if (piece->body.piece != i)
            continue;
        epi_level_body *body = &epi_body_data_at(level, piece->above)->body;
        if (!counting)
            ((uint32_t *)body->pieces)[body->piece_count] = i;
        body->piece_count++;
    }
}

static void find_members(epi_level *level)
{
    uint32_t *next = g_new(uint32_t, (size_t)level->riders->len + level->bodies->len + 1);
    g_ptr_array_add(level->memory, next);
    list_members(level, true);
    for (uint32_t i = 0; i < level->bodies->len; i++) {
        epi_level_body *body = &epi_body_data_at(level, i)->body;
        body->surfaces = next;
        body->pieces = next + body->surface_count;
        next += body->surface_count + body->piece_count;
        body->surface_count = body->piece_count = 0;
    }
    list_members(level, false);
}

static void fit_surfaces(epi_build *build, uint32_t index)
{
    const epi_body_data *data = epi_body_data_at(build->level, index);
    if (data->body.surface_count > 1 && data->fit.given && data->fit.number == EPI_FIT_HULLS) {
        epi_fit_all_surfaces(build, index);
        return;
    }
    for (uint32_t i = 0; i < data->body.surface_count && epi_reader_ok(&build->reader); i++) {
        const epi_level_rider *surface = epi_level_rider_at(build->level, data->body.surfaces[i]);
        epi_reader node = epi_reader_at(&build->reader, EPI_LIST_NODES, surface->node);
        epi_fit_collider(build, &node, index, &data->fit, surface->model->lods[0]);
    }
}

static int by_body(const void *a, const void *b)
{
    uint32_t first = ((const epi_level_collider *)a)->body, second = ((const epi_level_collider *)b)->body;
    return (first > second) - (first < second);
}

static void weigh(epi_level *level, epi_body_data *data)
{
    epi_level_body *body = &data->body;
    double volume = 0, moment[3] = {0}, square = 0;
    for (uint32_t i = 0; i < body->collider_count; i++) {
        epi_collider_data *collider = epi_collider_data_at(level, body->first_collider + i);
        collider->collider.part = &collider->part;
        volume += collider->volume;
        square += collider->volume * collider->spread;
        for (int axis = 0; axis < 3; axis++) {
            moment[axis] += collider->volume * collider->center[axis];
            square += collider->volume * collider->center[axis] * collider->center[axis];
        }
    }
    if (!body->has_mass)
        body->mass = volume > 0 ? (float)fmin(volume * body->density, 1e30) : BARE_MASS;
    for (int axis = 0; axis < 3 && volume > 0; axis++) {
        square -= moment[axis] * moment[axis] / volume;
        if (!body->has_center)
            body->center[axis] = (float)(moment[axis] / volume);
    }
    data->spread = volume > 0 ? (float)fmax(square / volume, 0) : 0;
}

void epi_finish_bodies(epi_build *build)
{
    epi_level *level = build->level;
    find_members(level);
    for (uint32_t i = 0; i < level->bodies->len; i++)
        if (epi_body_data_at(level, i)->wants_fit && epi_body_data_at(level, i)->body.collider_count == 0)
            fit_surfaces(build, i);
    g_array_sort(level->colliders, by_body); // which is stable
    uint32_t first = 0;
    for (uint32_t i = 0; i < level->bodies->len; i++) {
        epi_body_data *data = epi_body_data_at(level, i);
        epi_reader node = epi_reader_at(&build->reader, EPI_LIST_NODES, data->body.node);
        data->body.first_collider = first;
        first += data->body.collider_count;
        weigh(level, data);
        if (data->body.collider_count == 0 && (data->wants_fit || data->body.motion == EPI_MOTION_DYNAMIC))
            epi_reader_warn(&node, NULL, "this body has no collider, so it touches nothing; give it a mesh or a shape");
        else if (epi_is_carved(&data->body) && data->body.surface_count == 0)
            epi_reader_warn(&node, NULL,
                            "this body breaks, but has no surface to cut, so its pieces will not be seen; give it a "
                            "mesh, or set epi_surface on a child");
        if (data->body.break_mode == EPI_BREAK_PIECES && data->body.piece_count == 0)
            epi_reader_warn(&node, NULL,
                            "epi_break is pieces, but nothing beneath it has epi_piece, so it will vanish");
    }
}

epi_part epi_level_full_part(const epi_level *level, uint32_t collider)
{
    const epi_collider_data *data = epi_collider_data_at(level, collider);
    epi_part part = data->part;
    if (part.type == EPI_PART_HULL) {
        part.indices = data->hull_indices;
        part.triangle_count = data->hull_triangle_count;
    }
    return part;
}

static uint64_t hash_of_edge(const epi_part *mesh, size_t from, size_t to)
{
    epi_random hash = {0};
    for (size_t i = 0; i < 6; i++) {
        const float coordinate = mesh->points[3 * (i < 3 ? from : to) + i % 3] + 0.0f; // which makes -0 into 0
        uint32_t bits;
        memcpy(&bits, &coordinate, sizeof bits);
        hash.state = epi_random_bits(&hash) ^ bits;
    }
    return epi_random_bits(&hash);
}

// In a closed mesh each edge has another that runs the opposite way, so their hashes cancel.
bool epi_part_is_closed(const epi_part *mesh)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const uint32_t from = mesh->indices[i], to = mesh->indices[i % 3 == 2 ? i - 2 : i + 1];
        sum += hash_of_edge(mesh, from, to) - hash_of_edge(mesh, to, from);
    }
    return sum == 0;
}

static bool respond_alike(const epi_level_collider *a, const epi_level_collider *b)
{
    return a->static_friction == b->static_friction && a->dynamic_friction == b->dynamic_friction &&
           a->restitution == b->restitution && a->friction_combine == b->friction_combine &&
           a->restitution_combine == b->restitution_combine && a->systems == b->systems && a->meets == b->meets &&
           a->ignores == b->ignores;
}

// A saved piece has its colliders written out, and says with epi_collider how they were made.
epi_fitting epi_level_fitting(const epi_level *level, uint32_t body)
{
    const epi_body_data *data = epi_body_data_at(level, body);
    const epi_fitting claimed = data->fit.given ? epi_fitting_of((uint32_t)data->fit.number) : EPI_UNFITTED;
    epi_fitting fitting = EPI_UNFITTED;
    uint32_t fitted_nodes = 0;
    for (uint32_t i = 0; i < data->body.collider_count; i++) {
        const epi_collider_data *next = epi_collider_data_at(level, data->body.first_collider + i),
                                *last = next - (i > 0);
        const epi_fitting own = next->fitting || !next->part.points ? next->fitting : claimed;
        if (own == EPI_UNFITTED || !respond_alike(&next->collider, &last->collider))
            return EPI_UNFITTED;
        fitted_nodes += next->fitting && (i == 0 || next->collider.node != last->collider.node);
        fitting = MAX(fitting, i > 0 ? MAX(own, EPI_FITTED_HULLS) : own);
    }
    for (uint32_t i = 0; i < data->body.surface_count; i++)
        if (epi_level_rider_at(level, data->body.surfaces[i])->hidden)
            return EPI_UNFITTED;
    return fitted_nodes == 0 || fitted_nodes == data->body.surface_count ? fitting : EPI_UNFITTED;
}
