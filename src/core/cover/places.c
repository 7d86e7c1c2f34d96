// Finds a shape's surface in plots and on lines. Triangles are rasterised, and convex parts are marched up to.
#include "core/cover/places.h"

#include "core/cover/lines.h"

#define PLANE_REACH 16384

// Two surfaces are one sheet if they are closer than this fraction of a cell, or than rounding.
#define SHEET_GAP 1e-4

epi_box epi_box_of_surface(const geometry *surface)
{
    epi_box box = EMPTY_BOX;
    for (const geometry_part *part = surface->parts; part < surface->parts + surface->part_count; part++) {
        const epi_box plane = {{-PLANE_REACH, 0, -PLANE_REACH}, {PLANE_REACH, 0, PLANE_REACH}};
        const epi_box around = box_transformed(part->type == EPI_PART_PLANE ? &plane : &part->box, &part->frame);
        box_add_box(&box, &around);
    }
    return box;
}

plot epi_plot_around(const epi_world *world, const rule *of, const epi_box *box)
{
    plot cells;
    for (int axis = 0; axis < 3; axis++) {
        cells.first[axis] = (uint32_t)clamp(box->min[axis] / of->cell_size + ORIGIN_CELL, 0, LAST_TILE_CELL);
        cells.end[axis] = (uint32_t)clamp(box->max[axis] / of->cell_size + ORIGIN_CELL, 0, LAST_TILE_CELL) + 1;
    }
    if (is_on_heights(world, of)) {
        cells.first[1] = 0;
        cells.end[1] = 1;
    }
    return cells;
}

epi_box epi_box_of_plot(const rule *of, plot cells)
{
    epi_box box;
    for (int axis = 0; axis < 3; axis++) {
        double low = side_of_cell(of, cells.first[axis]), high = side_of_cell(of, cells.end[axis]);
        box.min[axis] = (float)(low - ROUNDING * fabs(low));
        box.max[axis] = (float)(high + ROUNDING * fabs(high));
    }
    return box;
}

// Of two axes that tie but for rounding, the lower is taken, so that a slope of 45 degrees is not in tatters.
static uint32_t facing_of(vec normal)
{
    const vec size = vec_abs(normal);
    const double most = 0.9999 * vec_most(size);
    const uint32_t axis = size.x >= most ? 0 : size.y >= most ? 1 : 2;
    return 2 * axis + (VEC_ARRAY(normal)[axis] < 0);
}

// --- The surface within a box ---

typedef struct triangle {
    vec corners[3], normal; // that is not of unit length
    size_t points[3];       // among those of all parts
} triangle;

typedef struct surface_walk surface_walk;

// Each visitor returns false to stop.
struct surface_walk {
    const geometry *surface;
    epi_box box;
    bool (*visit_triangle)(surface_walk *walk, const triangle *found);
    bool (*visit_convex)(surface_walk *walk, const geometry_part *part);
    const geometry_part *part;
};

static bool visit_triangle(void *context, uint32_t index)
{
    surface_walk *walk = context;
    const geometry_part *part = walk->part;
    triangle found;
    for (size_t i = 0; i < 3; i++) {
        size_t point = part->indices[3 * (size_t)index + i];
        found.corners[i] = affine_point(&part->frame, vec_of_floats(&part->hull.points[3 * point]));
        found.points[i] = part->first_point + point;
    }
    found.normal = vec_cross(vec_sub(found.corners[1], found.corners[0]), vec_sub(found.corners[2], found.corners[0]));
    double away = fabs(vec_dot(found.normal, vec_sub(box_center(&walk->box), found.corners[0])));
    bool crosses_box = away < 1.001 * vec_dot(vec_abs(found.normal), box_half(&walk->box));
    return !crosses_box || walk->visit_triangle(walk, &found);
}

static bool visit_part(void *context, uint32_t index)
{
    surface_walk *walk = context;
    walk->part = &walk->surface->parts[index];
    if (walk->part->type != EPI_PART_MESH)
        return walk->visit_convex(walk, walk->part);
    const affine inverse = rigid_local(&walk->part->frame, &AFFINE_IDENTITY);
    const epi_box local = box_transformed(&walk->box, &inverse);
    return epi_visit_bvh(walk->part->triangles, &local, visit_triangle, walk);
}

static void walk_surface(surface_walk *walk)
{
    epi_visit_bvh(walk->surface->tree, &walk->box, visit_part, walk);
}

// --- Surveying ---

typedef struct survey {
    surface_walk walk;
    uint32_t facings, wanted;
    bool is_one_cell; // or else any surface will do, and the whole box stands for it
    epi_box found;
} survey;

static bool survey_triangle(surface_walk *walk, const triangle *found)
{
    survey *taken = (survey *)walk;
    uint32_t facing = 1u << facing_of(found->normal) & taken->wanted;
    taken->facings |= facing;
    for (int i = 0; i < 3 && facing; i++) {
        const epi_box corner = box_around(found->corners[i], vec_scale(vec_abs(found->corners[i]), ROUNDING));
        box_add_box(&taken->found, &corner);
    }
    return taken->is_one_cell || !facing;
}

// A convex part has no surface in a box that is far from it, or whose corners are all inside it.
static bool survey_convex(surface_walk *walk, const geometry_part *part)
{
    survey *taken = (survey *)walk;
    const vec center = box_center(&walk->box), half = box_half(&walk->box);
    vec unused;
    if (epi_part_gap(part, center, vec_length(half), NULL, &unused) == INFINITY)
        return true;
    bool is_inside = true;
    for (int i = 0; i < 8 && is_inside; i++) {
        vec corner = {i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z};
        is_inside = epi_part_gap(part, vec_add(center, corner), 0, NULL, &unused) == 0;
    }
    if (is_inside)
        return true;
    taken->facings |= part->type == EPI_PART_PLANE ? 1u << facing_of(part->frame.y) & taken->wanted : taken->wanted;
    const epi_box around = part->type == EPI_PART_PLANE ? walk->box : box_transformed(&part->box, &part->frame);
    box_add_box(&taken->found, &around);
    return taken->is_one_cell || !taken->facings;
}

uint32_t epi_survey_plot(const epi_world *world, const rule *of, plot cells, epi_box *box)
{
    const geometry *surface = surface_of(world, of);
    *box = epi_box_of_plot(of, cells);
    if (is_on_heights(world, of)) {
        const epi_box heights = epi_box_of_cells(surface->parts->field, epi_cells_beneath(surface->parts->field, box));
        box->min[1] = heights.min[1];
        box->max[1] = heights.max[1];
        return 1u << FACING_UP;
    }
    survey taken = {{surface, *box, survey_triangle, survey_convex, NULL}, 0, of->facings, true, EMPTY_BOX};
    for (int axis = 0; axis < 3; axis++)
        taken.is_one_cell &= cells.end[axis] - cells.first[axis] == 1;
    walk_surface(&taken.walk);
    if (taken.is_one_cell && taken.facings)
        *box = box_overlap(box, &taken.found);
    return taken.facings;
}

// --- Lines ---

// A tile's lines, along its axis.
typedef struct lines {
    surface_walk walk;
    const rule *of;
    places *found;
    uint32_t axis, across[2];
    double sign;       // that makes a depth of a coordinate. The surface that a line meets first is the highest
    double corner[2];  // of the cell, across the axis
    double floor, top; // its depths
    double gap;        // between sheets
    float offsets[2][TILE_PLACES];
    double ceilings[TILE_PLACES], depths[TILE_PLACES]; // of the sheet before, and of the highest surface under that
} lines;

// False unless this is the highest surface yet of the sheet, for a place whose normal is then the caller's to set.
static bool meet(lines *cast, uint32_t place, double depth)
{
    double *best = &cast->depths[place];
    if (!(depth >= cast->floor && depth < cast->ceilings[place]))
        return false;
    cast->found->has_more |= *best > -INFINITY && fabs(depth - *best) > cast->gap;
    if (depth <= *best)
        return false;
    *best = depth;
    return true;
}

static void set_normal(places *found, uint32_t place, vec normal)
{
    for (int axis = 0; axis < 3; axis++)
        found->normals[axis][place] = (float)VEC_ARRAY(normal)[axis];
}

static void blend_mask(const epi_mask *mask, const triangle *found, const double shares[3], uint32_t place, places *out)
{
    double sums[3] = {0, 0, 0};
    for (size_t i = 0; i < 3; i++) {
        sums[0] += mask->uvs ? shares[i] * mask->uvs[2 * found->points[i]] : 0;
        sums[1] += mask->uvs ? shares[i] * mask->uvs[2 * found->points[i] + 1] : 0;
        sums[2] += mask->weights ? shares[i] * mask->weights[found->points[i]] : 0;
    }
    out->uvs[0][place] = (float)sums[0];
    out->uvs[1][place] = (float)sums[1];
    out->weights[place] = (float)sums[2];
}

static bool rasterise(surface_walk *walk, const triangle *found)
{
    lines *cast = (lines *)walk;
    if (facing_of(found->normal) != cast->found->tile.facing)
        return true;
    double at[3][3]; // each corner: across, across, and depth
    uint32_t first[2], last[2];
    for (size_t i = 0; i < 3; i++) {
        for (size_t k = 0; k < 2; k++)
            at[i][k] = VEC_ARRAY(found->corners[i])[cast->across[k]] - cast->corner[k];
        at[i][2] = VEC_ARRAY(found->corners[i])[cast->axis] * cast->sign;
    }
    for (size_t k = 0; k < 2; k++) {
        const double per_metre = TILE_SIDE / cast->of->cell_size;
        first[k] = (uint32_t)clamp(fmin(fmin(at[0][k], at[1][k]), at[2][k]) * per_metre - 1e-3, 0, TILE_SIDE - 1);
        last[k] = (uint32_t)clamp(fmax(fmax(at[0][k], at[1][k]), at[2][k]) * per_metre + 1e-3, 0, TILE_SIDE - 1);
    }
    const double sides[2][2] = {{at[1][0] - at[0][0], at[1][1] - at[0][1]}, {at[2][0] - at[0][0], at[2][1] - at[0][1]}};
    const double per_area = 1 / (sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0]);
    const vec normal = vec_unit(found->normal);
    const epi_mask *mask = &cast->of->desc.mask;
    for (uint32_t row = first[1]; row <= last[1]; row++) {
        for (uint32_t place = row * TILE_SIDE + first[0]; place <= row * TILE_SIDE + last[0]; place++) {
            const double x = cast->offsets[0][place] - at[0][0], y = cast->offsets[1][place] - at[0][1];
            const double second = (x * sides[1][1] - y * sides[1][0]) * per_area;
            const double third = (y * sides[0][0] - x * sides[0][1]) * per_area;
            const double shares[3] = {1 - second - third, second, third};
            // An edge belongs to both of its triangles, which then count as one sheet.
            if (!(shares[0] > -1e-9 && second > -1e-9 && third > -1e-9) ||
                !meet(cast, place, shares[0] * at[0][2] + second * at[1][2] + third * at[2][2]))
                continue;
            set_normal(cast->found, place, normal);
            if (mask->uvs || mask->weights)
                blend_mask(mask, found, shares, place, cast->found);
        }
    }
    return true;
}

// Goes as far as the plane through the nearest point, again and again (conservative advancement). It stops a little
// short each time, so that there is always a way to that point, which is the normal.
static bool march_to_part(const geometry_part *part, vec *point, vec direction, double length, vec *normal)
{
    const double close = 1e-5 + 1e-9 * vec_length(*point);
    gjk_cache cache;
    clear_gjk_cache(&cache);
    for (int i = 0; i < 32; i++) {
        vec nearest;
        const double gap = epi_part_gap(part, *point, length, &cache, &nearest);
        if (gap == INFINITY || gap < close / 4)
            return false;
        *normal = vec_scale(vec_sub(*point, nearest), 1 / gap);
        const double approach = -vec_dot(*normal, direction);
        if (approach < 1e-3)
            return false;
        const double step = (gap < 2 * close ? gap : gap - close) / approach;
        *point = vec_step(*point, direction, step);
        length -= step;
        if (gap < 2 * close || length < 0)
            return length >= 0;
    }
    return false;
}

static bool is_buried(const geometry *surface, vec point)
{
    vec unused;
    return epi_geometry_gap(surface, point, 0, NULL, &unused) == 0;
}

static bool march(surface_walk *walk, const geometry_part *part)
{
    lines *cast = (lines *)walk;
    double start[3], direction[3] = {0, 0, 0};
    start[cast->axis] = (cast->top + cast->of->cell_size / 16) * cast->sign;
    direction[cast->axis] = -cast->sign;
    for (uint32_t place = 0; place < TILE_PLACES; place++) {
        for (size_t k = 0; k < 2; k++)
            start[cast->across[k]] = cast->corner[k] + cast->offsets[k][place];
        vec point = vec_of(start), normal = {0, 0, 0};
        if (march_to_part(part, &point, vec_of(direction), 1.125 * cast->of->cell_size, &normal) &&
            facing_of(normal) == cast->found->tile.facing &&
            !(walk->surface->part_count > 1 && is_buried(walk->surface, vec_step(point, normal, cast->gap))) &&
            meet(cast, place, VEC_ARRAY(point)[cast->axis] * cast->sign))
            set_normal(cast->found, place, normal);
    }
    return true;
}

static void find_on_parts(const geometry *surface, const rule *of, places *found)
{
    const tile wanted = found->tile;
    const uint32_t axis = wanted.facing / 2u;
    const double sign = wanted.facing % 2 ? -1 : 1;
    lines cast = {{surface, epi_box_of_plot(of, plot_of_tile(wanted)), rasterise, march, NULL},
                  .of = of,
                  .found = found,
                  .axis = axis,
                  .across = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2},
                  .sign = sign,
                  .floor = sign * side_of_cell(of, wanted.cell[axis] + (sign < 0)),
                  .top = sign * side_of_cell(of, wanted.cell[axis] + (sign > 0))};
    cast.gap = SHEET_GAP * of->cell_size + ROUNDING * fabs(cast.top);
    for (size_t k = 0; k < 2; k++)
        cast.corner[k] = side_of_cell(of, wanted.cell[cast.across[k]]);
    memset(found->points, 0, sizeof found->points);
    memset(found->normals, 0, sizeof found->normals);
    draw_lines(of, wanted, found->seeds, cast.offsets);
    for (uint32_t sheet = 0; sheet <= wanted.sheet; sheet++) {
        for (uint32_t place = 0; place < TILE_PLACES; place++) {
            cast.ceilings[place] = sheet == 0 ? cast.top : cast.depths[place] - cast.gap;
            cast.depths[place] = -INFINITY;
        }
        found->has_more = false;
        walk_surface(&cast.walk);
    }
    found->has_more &= wanted.sheet + 1u < MOST_SHEETS;
    for (uint32_t place = 0; place < TILE_PLACES; place++) {
        if (cast.depths[place] == -INFINITY)
            continue;
        found->list[found->count++] = (uint8_t)place;
        found->points[axis][place] = (float)(cast.depths[place] * sign);
        for (size_t k = 0; k < 2; k++)
            found->points[cast.across[k]][place] = (float)(cast.corner[k] + cast.offsets[k][place]);
    }
}

void epi_find_places(const epi_world *world, const rule *of, tile wanted, places *found)
{
    found->tile = wanted;
    found->has_more = false;
    found->count = 0;
    const geometry *surface = surface_of(world, of);
    if (is_on_heights(world, of))
        epi_find_on_heights(world, of, found);
    else
        find_on_parts(surface, of, found);
}
