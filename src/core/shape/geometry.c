// Checks a shape's parts and copies them in.
#include "core/shape/geometry.h"

#include "core/description.h"
#include "core/numbers.h"

// Past any position in a world, and still safe to turn and add up in floats.
#define PLANE_EXTENT 1e30

static bool has_points(const epi_part *part)
{
    return part->type == EPI_PART_HULL || part->type == EPI_PART_MESH;
}

static epi_status check_points(const epi_part *part)
{
    if (!part->points || part->point_count == 0)
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < part->point_count; i++) {
        if (!is_offset(&part->points[3 * i]))
            return EPI_BAD_NUMBER;
    }
    if (part->type == EPI_PART_HULL)
        return EPI_OK;
    if (!part->indices || part->triangle_count == 0 || part->triangle_count >= BVH_ITEM / 2)
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < 3 * (size_t)part->triangle_count; i++) {
        if (part->indices[i] >= part->point_count)
            return EPI_BAD_NUMBER;
    }
    return EPI_OK;
}

static epi_status check_part(const epi_part *part)
{
    if ((unsigned)part->type > EPI_PART_HEIGHTS)
        return EPI_BAD_ARGUMENT;
    if (!is_offset(part->position) || !is_rotation(part->rotation) || !is_length(part->radius) ||
        !is_length(part->half_height) || !is_length(part->half_extents[0]) || !is_length(part->half_extents[1]) ||
        !is_length(part->half_extents[2]))
        return EPI_BAD_NUMBER;
    return part->type == EPI_PART_HEIGHTS ? epi_check_heights(part) : has_points(part) ? check_points(part) : EPI_OK;
}

static uint32_t triangle_count(const epi_part *part)
{
    return part->type == EPI_PART_MESH ? part->triangle_count : 0;
}

static epi_box triangle_box(const void *context, uint32_t triangle)
{
    const geometry_part *part = context;
    epi_box box = EMPTY_BOX;
    for (size_t corner = 0; corner < 3; corner++)
        box_add_point(&box, &part->hull.points[3 * (size_t)part->indices[3 * (size_t)triangle + corner]]);
    return box;
}

static epi_box part_box(const void *context, uint32_t index)
{
    const geometry_part *part = &((const geometry *)context)->parts[index];
    if (part->type == EPI_PART_PLANE)
        return box_around((vec){0, 0, 0}, (vec){PLANE_EXTENT, PLANE_EXTENT, PLANE_EXTENT});
    return box_transformed(&part->box, &part->frame);
}

// What follows the parts and their tree is a height field, or is made of 4-byte values, so it needs no padding.
_Static_assert(sizeof(bvh_node) % _Alignof(height_field) == 0, "nor does the first");

static void *take(char **cursor, size_t bytes)
{
    *cursor += bytes;
    return *cursor - bytes;
}

static void copy_points(geometry_part *part, const epi_part *source, char **cursor, sort_point *working)
{
    size_t bytes = 3 * sizeof(float) * source->point_count;
    part->hull.count = source->point_count;
    part->hull.points = memcpy(take(cursor, bytes), source->points, bytes);
    part->box = EMPTY_BOX;
    for (size_t i = 0; i < part->hull.count; i++) {
        box_add_point(&part->box, &part->hull.points[3 * i]);
        part->hull.center = vec_add(part->hull.center, vec_of_floats(&part->hull.points[3 * i]));
    }
    part->hull.center = vec_scale(part->hull.center, 1.0 / part->hull.count);

    uint32_t triangles = triangle_count(source);
    if (triangles > 0) {
        bytes = 3 * sizeof(uint32_t) * triangles;
        part->indices = memcpy(take(cursor, bytes), source->indices, bytes);
        bvh_node *tree = take(cursor, most_bvh_nodes(triangles) * sizeof *tree);
        epi_build_bvh(tree, working, triangles, triangle_box, part);
        part->triangles = tree;
    }
}

static void copy_part(geometry_part *part, const epi_part *source, char **cursor, sort_point *working)
{
    *part = (geometry_part){.type = source->type,
                            .is_placed = !vec_within(vec_of_floats(source->position), 0) ||
                                         !vec_within(vec_of_floats(source->rotation), 0),
                            .frame = rigid_of(vec_of_floats(source->position), source->rotation),
                            .radius = source->radius,
                            .half_height = source->type == EPI_PART_SPHERE ? 0 : source->half_height};
    if (source->type == EPI_PART_HEIGHTS) { // which has its position in its own numbers
        *part = (geometry_part){source->type, false, AFFINE_IDENTITY, .field = epi_make_height_field(source, *cursor)};
        part->box = epi_box_of_cells(part->field, all_cells(part->field));
    } else if (has_points(source)) {
        copy_points(part, source, cursor, working);
    } else if (source->type == EPI_PART_BOX) {
        const float *half = source->half_extents;
        part->box = (epi_box){{-half[0], -half[1], -half[2]}, {half[0], half[1], half[2]}};
    } else {
        double height = part->half_height + (source->type == EPI_PART_CYLINDER ? 0 : part->radius);
        part->box = box_around((vec){0, 0, 0}, (vec){part->radius, height, part->radius});
    }
}

static epi_part read_part(const epi_part *parts, size_t index)
{
    epi_part part = EPI_PART_DEFAULTS;
    read_description(&part, sizeof part, parts, index);
    return part;
}

epi_status epi_create_geometry(const epi_allocator *allocator, const epi_part *parts, size_t count, geometry **made,
                               size_t *bad_part)
{
    if (count >= BVH_ITEM / 2)
        return EPI_BAD_ARGUMENT;
    uint64_t bytes =
        sizeof(geometry) + (uint64_t)count * sizeof(geometry_part) + (uint64_t)most_bvh_nodes(count) * sizeof(bvh_node);
    size_t most_items = count;
    for (size_t i = 0; i < count; i++) {
        const epi_part read = read_part(parts, i), *part = &read;
        epi_status status = part->type == EPI_PART_HEIGHTS && count > 1 ? EPI_BAD_ARGUMENT : check_part(part);
        if (status != EPI_OK) {
            *bad_part = i;
            return status;
        }
        bytes += has_points(part) ? (uint64_t)part->point_count * 3 * sizeof(float) : 0;
        bytes += (uint64_t)triangle_count(part) * 3 * sizeof(uint32_t);
        bytes += (uint64_t)most_bvh_nodes(triangle_count(part)) * sizeof(bvh_node);
        bytes += part->type == EPI_PART_HEIGHTS ? epi_height_field_bytes(part) : 0;
        most_items = triangle_count(part) > most_items ? triangle_count(part) : most_items;
        if (bytes > SIZE_MAX / 2)
            return EPI_NO_MEMORY;
    }

    sort_point *working = allocator->resize(allocator->user, NULL, 0, most_items * sizeof *working);
    if (!working)
        return EPI_NO_MEMORY;
    geometry *shape = allocator->resize(allocator->user, NULL, 0, (size_t)bytes);
    if (shape) {
        char *cursor = (char *)&shape->parts[count];
        bvh_node *tree = take(&cursor, most_bvh_nodes(count) * sizeof *tree);
        *shape = (geometry){
            .allocator = *allocator, .bytes = (size_t)bytes, .holders = 1, .tree = tree, .part_count = (uint32_t)count};
        for (size_t i = 0; i < count; i++) {
            const epi_part part = read_part(parts, i);
            copy_part(&shape->parts[i], &part, &cursor, working);
            shape->parts[i].first_point = i > 0 ? shape->parts[i - 1].first_point + shape->parts[i - 1].hull.count : 0;
        }
        shape->box = epi_build_bvh(tree, working, shape->part_count, part_box, shape);
        *made = shape;
    }
    allocator->release(allocator->user, working, most_items * sizeof *working);
    return shape ? EPI_OK : EPI_NO_MEMORY;
}

// Its tree is of one part, and is never read.
void epi_remeasure_geometry(geometry *shape, cell_range changed)
{
    height_field *field = shape->parts->field;
    epi_measure_heights(field, changed);
    shape->box = shape->parts->box = epi_box_of_cells(field, all_cells(field));
}

void epi_release_geometry(geometry *shape)
{
    if (--shape->holders == 0)
        shape->allocator.release(shape->allocator.user, shape, shape->bytes);
}
