// A body's colliders: from the level, to the physics engine, and their extent.
#include "sim/solid.h"

sim_solid sim_solid_of_level(const epi_level *level, uint32_t body)
{
    const epi_level_body *source = epi_level_body_at(level, body);
    const uint32_t count = source->collider_count;
    sim_solid solid = {count, g_new(epi_part, count), g_new(uint32_t, count), .fitting = epi_level_fitting(level, body),
                       .interior = source->interior};
    for (uint32_t i = 0; i < count; i++) {
        solid.sources[i] = source->first_collider + i;
        solid.parts[i] = epi_level_full_part(level, solid.sources[i]);
    }
    return solid;
}

void sim_solid_load_matter(sim_solid *solid, const epi_level *level, uint32_t body)
{
    if (solid->owns_points || solid->matter.solid || solid->matter.clumps || solid->matter.leaves)
        return;
    g_autoptr(epi_mesh) surface = sim_level_surface(level, body);
    if (surface)
        solid->matter = epi_matter_of(surface, epi_level_body_at(level, body)->break_mode == EPI_BREAK_CHIP);
}

void sim_solid_clear_colliders(sim_solid *solid)
{
    for (uint32_t i = 0; solid->owns_points && i < solid->count; i++) {
        g_free((gpointer)solid->parts[i].points);
        g_free((gpointer)solid->parts[i].indices);
    }
    g_clear_pointer(&solid->parts, g_free);
    g_clear_pointer(&solid->sources, g_free);
    solid->count = 0;
}

void sim_solid_clear(sim_solid *solid)
{
    sim_solid_clear_colliders(solid);
    if (solid->surface != solid->matter.solid && solid->surface != solid->matter.leaves)
        epi_mesh_free(solid->surface);
    epi_matter_clear(&solid->matter);
    g_clear_pointer(&solid->cuts, g_array_unref);
    *solid = (sim_solid){0};
}

epi_mesh *sim_level_surface(const epi_level *level, uint32_t body)
{
    const epi_level_body *source = epi_level_body_at(level, body);
    g_autofree const epi_mesh **meshes = g_new(const epi_mesh *, source->surface_count);
    g_autofree float *matrices = g_new0(float, 16 * (size_t)source->surface_count);
    size_t count = 0;
    for (uint32_t i = 0; i < source->surface_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(level, source->surfaces[i]);
        if (!rider->model || rider->model->lod_count == 0 || rider->hidden)
            continue;
        epi_transform_to_matrix(&rider->transform, matrices + 16 * count);
        meshes[count++] = rider->model->lods[0];
    }
    return count > 0 ? epi_mesh_merge(meshes, matrices, count) : NULL;
}

static physics_material to_material(const epi_level_collider *collider)
{
    static const physics_combine RULES[] = {[EPI_COMBINE_AVERAGE] = PHYSICS_AVERAGE,
                                            [EPI_COMBINE_MINIMUM] = PHYSICS_MINIMUM,
                                            [EPI_COMBINE_MAXIMUM] = PHYSICS_MAXIMUM,
                                            [EPI_COMBINE_MULTIPLY] = PHYSICS_MULTIPLY,
                                            [EPI_COMBINE_UNSET] = PHYSICS_NO_RULE};
    return (physics_material){.static_friction = collider->static_friction,
                              .dynamic_friction = collider->dynamic_friction,
                              .restitution = collider->restitution,
                              .friction_combine = RULES[collider->friction_combine],
                              .restitution_combine = RULES[collider->restitution_combine],
                              .systems = collider->systems,
                              .avoids = collider->meets ? collider->ignores : UINT64_MAX,
                              .only = collider->meets};
}

physics_collider *sim_solid_colliders(const sim_solid *solid, const epi_level *level)
{
    static const physics_shape SHAPES[] = {[EPI_PART_SPHERE] = PHYSICS_SPHERE,     [EPI_PART_CAPSULE] = PHYSICS_CAPSULE,
                                           [EPI_PART_CYLINDER] = PHYSICS_CYLINDER, [EPI_PART_BOX] = PHYSICS_BOX,
                                           [EPI_PART_PLANE] = PHYSICS_PLANE,       [EPI_PART_HULL] = PHYSICS_HULL,
                                           [EPI_PART_MESH] = PHYSICS_MESH};
    physics_collider *colliders = g_new(physics_collider, solid->count);
    for (uint32_t i = 0; i < solid->count; i++) {
        const epi_part *part = &solid->parts[i];
        colliders[i] =
            (physics_collider){.shape = SHAPES[part->type],
                               .pose = to_physics_pose(VEC_ARRAY(vec_of_floats(part->position)), part->rotation),
                               .radius = part->radius,
                               .half_height = part->half_height,
                               .points = part->points,
                               .indices = part->indices,
                               .point_count = part->point_count,
                               .triangle_count = part->triangle_count,
                               .material = to_material(epi_level_collider_at(level, solid->sources[i]))};
        memcpy(colliders[i].half_extents, part->half_extents, sizeof part->half_extents);
    }
    return colliders;
}

static double part_reach(const epi_part *part, vec d)
{
    switch (part->type) {
    case EPI_PART_SPHERE:
        return part->radius;
    case EPI_PART_CAPSULE:
        return part->radius + part->half_height * fabs(d.y);
    case EPI_PART_CYLINDER:
        return part->radius * hypot(d.x, d.z) + part->half_height * fabs(d.y);
    case EPI_PART_BOX:
        return vec_dot(vec_of_floats(part->half_extents), (vec){fabs(d.x), fabs(d.y), fabs(d.z)});
    case EPI_PART_PLANE:
        return -INFINITY;
    default:
        break;
    }
    double reach = -INFINITY;
    for (uint32_t i = 0; i < part->point_count; i++)
        reach = MAX(reach, vec_dot(vec_of_floats(part->points + 3 * (size_t)i), d));
    return reach;
}

double sim_solid_reach(const sim_solid *solid, vec direction)
{
    double reach = -INFINITY;
    for (uint32_t i = 0; i < solid->count; i++) {
        const epi_part *part = &solid->parts[i];
        reach = fmax(reach, vec_dot(vec_of_floats(part->position), direction) +
                                part_reach(part, vec_unrotate(part->rotation, direction)));
    }
    return reach;
}

double sim_solid_width(const sim_solid *solid, vec direction)
{
    return fmax(sim_solid_reach(solid, direction) + sim_solid_reach(solid, vec_scale(direction, -1)), 0);
}

vec sim_solid_size(const sim_solid *solid)
{
    return (vec){sim_solid_width(solid, (vec){1, 0, 0}), sim_solid_width(solid, (vec){0, 1, 0}),
                 sim_solid_width(solid, (vec){0, 0, 1})};
}

static double part_area(const epi_part *part, vec d)
{
    const vec u = vec_across(d), v = vec_cross(d, u), half = vec_of_floats(part->half_extents);
    if (part->type == EPI_PART_BOX)
        return 4 * vec_dot(vec_abs(d), (vec){half.y * half.z, half.z * half.x, half.x * half.y});
    if (part->triangle_count == 0)
        return part->point_count ? 0 : G_PI * fmax(part_reach(part, u), 0) * fmax(part_reach(part, v), 0);
    double facing[2] = {0, 0};
    for (const uint32_t *t = part->indices; t < part->indices + 3 * (size_t)part->triangle_count; t += 3) {
        const vec a = vec_of_floats(part->points + 3 * (size_t)t[0]),
                  b = vec_of_floats(part->points + 3 * (size_t)t[1]),
                  c = vec_of_floats(part->points + 3 * (size_t)t[2]);
        const double area = vec_dot(vec_cross(vec_sub(b, a), vec_sub(c, a)), d) / 2;
        facing[area > 0] += fabs(area);
    }
    return fmax(facing[0], facing[1]);
}

double sim_solid_area(const sim_solid *solid, vec direction)
{
    double area = 0;
    for (uint32_t i = 0; i < solid->count; i++)
        area += part_area(&solid->parts[i], vec_unrotate(solid->parts[i].rotation, direction));
    const vec across = vec_across(direction);
    return fmin(area, sim_solid_width(solid, across) * sim_solid_width(solid, vec_cross(direction, across)));
}
