// Adding, reading and removing covers, and following the host's changes to their masks and heights.
#include "core/cover/lineage.h"
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/saved.h"
#include "core/description.h"
#include "core/store/table.h"

// Refuses a field of the description.
#define REQUIRE(field, condition, status) TRY(blame(world, #field, 0, (condition) ? EPI_OK : (status)))

// A normal is within this many degrees of the axis that it faces along.
#define FACING_DEGREES 54.8f

static bool is_rising(const float pair[2], float least, float most)
{
    return pair[0] >= least && pair[0] <= pair[1] && pair[1] <= most;
}

static epi_status check_kinds(epi_world *world, const epi_cover_desc *desc)
{
    REQUIRE(kind_count, desc->kind_count >= 1 && desc->kind_count <= EPI_MAX_COVER_KINDS, EPI_BAD_NUMBER);
    float total = 0;
    for (uint32_t i = 0; i < desc->kind_count; i++) {
        TRY(blame(world, "kinds", i, has_kind(world, desc->kinds[i]) ? EPI_OK : EPI_STALE_ID));
        TRY(blame(world, "weights", i, is_length(desc->weights[i]) ? EPI_OK : EPI_BAD_NUMBER));
        total += desc->weights[i];
    }
    REQUIRE(weights, total > 0, EPI_BAD_NUMBER);
    return EPI_OK;
}

static bool is_mask(const epi_mask *mask, const geometry *surface)
{
    for (uint32_t i = 0; (mask->uvs || mask->weights) && i < surface->part_count; i++) {
        if (surface->parts[i].type != EPI_PART_MESH)
            return false;
    }
    const float width = fabsf(mask->area[2] - mask->area[0]), depth = fabsf(mask->area[3] - mask->area[1]);
    return !mask->texels || (mask->width - 1 < 1 << 20 && mask->height - 1 < 1 << 20 && mask->stride <= 64 &&
                             (mask->uvs || (width > 1e-6f && is_length(width) && depth > 1e-6f && is_length(depth))));
}

static epi_status check_desc(epi_world *world, const epi_cover_desc *desc)
{
    REQUIRE(body, has_body(world, desc->body), EPI_STALE_ID);
    REQUIRE(surface,
            EPI_IS_NULL(desc->surface) ? geometry_of(world, desc->body.index) != NULL : has_shape(world, desc->surface),
            EPI_STALE_ID);
    REQUIRE(keep_out, EPI_IS_NULL(desc->keep_out) || has_shape(world, desc->keep_out), EPI_STALE_ID);
    TRY(check_kinds(world, desc));
    REQUIRE(pose, is_pose(&desc->pose) && vec_within(vec_of(desc->pose.position), MAX_LENGTH), EPI_BAD_NUMBER);
    const affine stance = affine_of_matrix(desc->stance);
    REQUIRE(stance, is_transform(&stance) && vec_within(stance.position, MAX_LENGTH) && affine_determinant(&stance) > 0,
            EPI_BAD_NUMBER);
    REQUIRE(density, desc->density >= 1 / MAX_LENGTH && desc->density <= MAX_LENGTH, EPI_BAD_NUMBER);
    REQUIRE(up, is_offset(desc->up) && vec_length(vec_of_floats(desc->up)) > 0, EPI_BAD_NUMBER);
    REQUIRE(slope, is_rising(desc->slope, 0, 180), EPI_BAD_NUMBER);
    REQUIRE(height, is_rising(desc->height, -INFINITY, INFINITY), EPI_BAD_NUMBER);
    REQUIRE(scale, is_rising(desc->scale, 0, 1e6f), EPI_BAD_NUMBER);
    REQUIRE(turn, is_fraction(desc->turn), EPI_BAD_NUMBER);
    REQUIRE(align, is_fraction(desc->align), EPI_BAD_NUMBER);
    REQUIRE(clumping, is_fraction(desc->clumping), EPI_BAD_NUMBER);
    REQUIRE(clump_size, desc->clump_size >= 1e-3f && is_length(desc->clump_size), EPI_BAD_NUMBER);
    REQUIRE(saved, desc->saved || desc->saved_size == 0, EPI_BAD_ARGUMENT);
    return EPI_OK;
}

// A little is allowed for rounding, so that level ground has a slope of 0 and a wall one of 90.
static void limit_slopes(rule *made)
{
    const float *slope = made->desc.slope;
    made->upness[0] = sine_of_turns(0.25f - slope[1] / 360) - 1e-5f;
    made->upness[1] = sine_of_turns(0.25f - slope[0] / 360) + 1e-5f;
    const float least = sine_of_turns(0.25f - min_float(slope[1] + FACING_DEGREES, 180) / 360) - 1e-5f;
    const float most = sine_of_turns(0.25f - max_float(slope[0] - FACING_DEGREES, 0) / 360) + 1e-5f;
    for (uint32_t facing = 0; facing < FACINGS; facing++) {
        const float upness = facing % 2 ? -made->desc.up[facing / 2] : made->desc.up[facing / 2];
        made->facings |= (uint8_t)((upness >= least && upness <= most) << facing);
    }
}

// No matrix stretches by more than the root of its Gram matrix's largest row sum, which is exact with no shear.
static void measure_stance(rule *made)
{
    const float *m = made->desc.stance;
    float most = 0;
    for (const float *axis = m; axis < m + 9; axis += 3)
        most = max_float(most, fabsf(dot3(axis, m)) + fabsf(dot3(axis, m + 3)) + fabsf(dot3(axis, m + 6)));
    made->stretch = 1.001f * made->desc.scale[1] * sqrtf(most);
    made->offset = 1.001f * made->desc.scale[1] * sqrtf(dot3(m + 9, m + 9));
    for (size_t i = 0; i < 12; i++)
        made->has_stance |= m[i] != (i % 4 == 0 ? 1.0f : 0.0f);
}

static rule make_rule(const epi_world *world, const epi_cover_desc *desc)
{
    rule made = {.first_bed = NONE,
                 .surface =
                     EPI_IS_NULL(desc->surface) ? world->carriers.at[desc->body.index].shape : desc->surface.index,
                 .keep_out = EPI_IS_NULL(desc->keep_out) ? NONE : desc->keep_out.index,
                 .first_mark = NONE,
                 .desc = *desc,
                 .cell_size = TILE_SIDE / sqrt((double)STEEPEST * desc->density)};
    made.desc.surface = first_shape_id(world, made.surface);
    made.desc.saved = NULL;
    made.desc.saved_size = 0;
    made.desc.mask.stride = max_count(desc->mask.stride, 1);
    vec_store_floats(vec_unit(vec_of_floats(desc->up)), made.desc.up);
    for (uint32_t i = 0; i < surface_of(world, &made)->part_count; i++)
        made.has_convex_parts |= surface_of(world, &made)->parts[i].type < EPI_PART_MESH;
    limit_slopes(&made);
    measure_stance(&made);
    double total = 0, sum = 0;
    for (uint32_t i = 0; i < desc->kind_count; i++)
        total += desc->weights[i];
    for (uint32_t i = 0; i < desc->kind_count; i++) {
        const epi_kind_desc *kind = &world->kinds.at[desc->kinds[i].index].desc;
        const float *anchor = kind->anchor,
                    offset = made.offset + made.stretch * (float)vec_length(vec_of_floats(anchor));
        sum += desc->weights[i];
        made.kinds[i] = (rule_kind){
            desc->kinds[i].index, (uint32_t)(65536 * sum / total), {anchor[0], anchor[1], anchor[2]}, kind->reach};
        made.break_reach = max_float(made.break_reach, 1.001f * (kind->reach + 2 * offset) + 1e-3f);
    }
    return made;
}

static epi_status check_size(epi_world *world, const rule *made, const epi_box *region)
{
    REQUIRE(scale, is_length(made->stretch) && is_length(made->offset), EPI_BAD_NUMBER);
    const vec size = vec_scale(box_half(region), 2);
    const double seen = epi_limits_of_plants(world, made).view_distance;
    const double area = fmin(vec_most((vec){size.x * size.y, size.y * size.z, size.z * size.x}), 3.1416 * seen * seen);
    REQUIRE(density, area * made->desc.density <= EPI_MAX_PLANTS, EPI_BAD_NUMBER);
    const double furthest = vec_most(vec_add(vec_abs(box_center(region)), box_half(region)));
    REQUIRE(surface, furthest / made->cell_size < ORIGIN_CELL - 2, EPI_BAD_NUMBER);
    return EPI_OK;
}

epi_status epi_add_cover(epi_world *world, const epi_cover_desc *desc, epi_cover *cover)
{
    TRY(enter(world, is_description(desc) && cover));
    epi_cover_desc ours = EPI_COVER_DEFAULTS;
    read_description(&ours, sizeof ours, desc, 0);
    TRY(check_desc(world, &ours));
    const rule made = make_rule(world, &ours);
    REQUIRE(mask, is_mask(&ours.mask, surface_of(world, &made)), EPI_BAD_ARGUMENT);
    const epi_box region = epi_box_of_surface(surface_of(world, &made));
    TRY(check_size(world, &made, &region));
    size_t saved_tiles = 0;
    REQUIRE(saved, !ours.saved || epi_is_saved_cover(&ours, &saved_tiles), EPI_BAD_ARGUMENT);
    REQUIRE(surface, !(ours.saved && epi_is_saved_piece(&ours) && EPI_IS_NULL(ours.surface)), EPI_BAD_ARGUMENT);
    TRY(epi_make_room_for_beds(world, 1));
    TRY(epi_make_room(world, TABLE_RULES, 1));
    TRY(epi_make_room_for_marks(world, saved_tiles));

    const uint32_t rule_index = epi_take_rule(world, &made);
    *cover = cover_id(world, epi_take_bed(world, rule_index, ours.body.index, &ours.pose, &region));
    if (ours.saved)
        epi_load_cover(world, cover->index, &ours);
    return EPI_OK;
}

epi_status epi_remove_cover(epi_world *world, epi_cover cover)
{
    TRY(enter(world, true));
    if (!has_cover(world, cover))
        return EPI_STALE_ID;
    epi_retire_bed(world, cover.index);
    return EPI_OK;
}

size_t epi_list_covers(const epi_world *world, epi_body body, epi_cover *covers, size_t capacity)
{
    const bool lists_all = EPI_IS_NULL(body);
    if (!world || !(lists_all || has_body(world, body)))
        return 0;
    size_t count = 0;
    for (uint32_t at = lists_all ? 0 : world->carriers.at[body.index].first_bed; at < table_length(world, TABLE_BEDS);
         at = lists_all ? at + 1 : world->beds.at[at].next_on_body) {
        if (is_living_bed(world, at) && count++ < capacity && covers)
            covers[count - 1] = cover_id(world, at);
    }
    return count;
}

size_t epi_list_surface_covers(const epi_world *world, epi_shape surface, epi_cover *covers, size_t capacity)
{
    if (!world || surface.index >= table_length(world, TABLE_SHAPES) ||
        !EPI_SAME(first_shape_id(world, surface.index), surface))
        return 0;
    size_t count = 0;
    for (uint32_t of = world->shapes.at[surface.index].first_rule; of != NONE;
         of = world->rules.at[of].next_on_surface) {
        for (uint32_t at = world->rules.at[of].first_bed; at != NONE; at = world->beds.at[at].next_of_rule) {
            if (count++ < capacity && covers)
                covers[count - 1] = cover_id(world, at);
        }
    }
    return count;
}

epi_status epi_read_cover(const epi_world *world, epi_cover cover, epi_cover_desc *desc, size_t size)
{
    if (!world || !desc || size > UINT32_MAX)
        return EPI_BAD_ARGUMENT;
    if (!has_cover(world, cover))
        return EPI_STALE_ID;
    epi_cover_desc ours = rule_of(world, cover.index)->desc;
    ours.size = (uint32_t)size;
    ours.body = body_id(world, world->beds.at[cover.index].body);
    ours.pose = world->beds.at[cover.index].pose;
    write_struct(desc, size, &ours, sizeof ours);
    return EPI_OK;
}

// --- The host's changes ---

static void outdate_rule(epi_world *world, const rule *of, const epi_box *box, bool has_moved)
{
    const plot cells = epi_plot_around(world, of, box);
    for (uint32_t at = of->first_bed; at != NONE; at = world->beds.at[at].next_of_rule)
        epi_outdate_plot(world, at, cells, has_moved);
}

epi_status epi_update_mask(epi_world *world, epi_cover cover, const epi_box *painted)
{
    TRY(enter(world, true));
    if (!has_cover(world, cover))
        return EPI_STALE_ID;
    epi_box box = {{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
    box = painted ? *painted : box;
    for (int axis = 0; axis < 3; axis++) {
        if (!(box.min[axis] <= box.max[axis]))
            return EPI_BAD_NUMBER;
    }
    // A texel is blended with its neighbours, so it reaches half of its width past its own square.
    const rule *of = rule_of(world, cover.index);
    const epi_mask *mask = &of->desc.mask;
    for (size_t k = 0; k < 2 && mask->texels && !mask->uvs; k++) {
        const float texel = fabsf(mask->area[2 + k] - mask->area[k]) / (float)(k == 0 ? mask->width : mask->height);
        box.min[2 * k] -= texel;
        box.max[2 * k] += texel;
    }
    outdate_rule(world, of, &box, false);
    return EPI_OK;
}

epi_status epi_update_heights(epi_world *world, epi_shape shape, uint32_t column, uint32_t row, uint32_t columns,
                              uint32_t rows)
{
    TRY(enter(world, true));
    if (!has_shape(world, shape))
        return EPI_STALE_ID;
    geometry *ground = world->shapes.at[shape.index].geometry;
    const height_field *field = ground->parts->field;
    if (!field)
        return EPI_BAD_ARGUMENT;
    if ((uint64_t)column + columns > field->columns + 1 || (uint64_t)row + rows > field->rows + 1)
        return EPI_BAD_NUMBER;
    if (columns == 0 || rows == 0)
        return EPI_OK;
    const cell_range changed = {{max_count(column, 1) - 1, max_count(row, 1) - 1},
                                {min_count(column + columns, field->columns), min_count(row + rows, field->rows)}};
    epi_remeasure_geometry(ground, changed);
    const epi_box box = epi_box_of_cells(field, changed);
    for (uint32_t of = world->shapes.at[shape.index].first_rule; of != NONE; of = world->rules.at[of].next_on_surface)
        outdate_rule(world, &world->rules.at[of], &box, true);
    return EPI_OK;
}
