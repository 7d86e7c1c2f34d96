// Measuring a height field, and the distance to it.
#include "core/shape/heights.h"

#include "math/triangle.h"

// The pyramid's lowest level has an entry for a square of so many cells, which makes it 1% of the heights' size.
#define BLOCK_BITS 4

#define MOST_POINTS (1u << 20)

#define NO_HEIGHTS ((height_range){FLT_MAX, -FLT_MAX})

static uint32_t blocks_in(uint32_t cells, uint32_t level)
{
    return ((cells - 1) >> (BLOCK_BITS + level)) + 1;
}

static uint32_t count_levels(uint32_t columns, uint32_t rows)
{
    uint32_t top = 0;
    while (blocks_in(max_count(columns, rows), top) > 1)
        top++;
    return top + 1;
}

epi_status epi_check_heights(const epi_part *part)
{
    if (!part->heights == !part->short_heights || !vec_within(vec_of_floats(part->rotation), 0))
        return EPI_BAD_ARGUMENT;
    const uint32_t points[2] = {part->columns, part->rows};
    bool valid = fabsf(part->height_scale) <= MAX_LENGTH;
    for (int axis = 0; axis < 2; axis++)
        valid = valid && points[axis] >= 2 && points[axis] <= MOST_POINTS && part->spacing[axis] >= 1e-6f &&
                is_length(part->spacing[axis] * (float)points[axis]);
    return valid ? EPI_OK : EPI_BAD_NUMBER;
}

uint64_t epi_height_field_bytes(const epi_part *part)
{
    uint64_t blocks = 0;
    for (uint32_t level = 0; level < count_levels(part->columns - 1, part->rows - 1); level++)
        blocks += (uint64_t)blocks_in(part->columns - 1, level) * blocks_in(part->rows - 1, level);
    return sizeof(height_field) + blocks * sizeof(height_range);
}

height_field *epi_make_height_field(const epi_part *part, void *memory)
{
    height_field *field = memory;
    *field = (height_field){.heights = part->heights,
                            .short_heights = part->short_heights,
                            .cells = part->cells,
                            .cell_flags = part->cell_flags,
                            .columns = part->columns - 1,
                            .rows = part->rows - 1,
                            .origin = {part->position[0], part->position[1], part->position[2]},
                            .spacing = {part->spacing[0], part->spacing[1]},
                            .scale = part->height_scale,
                            .levels = count_levels(part->columns - 1, part->rows - 1)};
    height_range *next = (height_range *)(field + 1);
    for (uint32_t level = 0; level < field->levels; level++) {
        field->pyramid[level] = next;
        next += (size_t)blocks_in(field->columns, level) * blocks_in(field->rows, level);
    }
    epi_measure_heights(field, all_cells(field));
    return field;
}

// --- Ranges ---

static cell_range blocks_over(cell_range cells, uint32_t level)
{
    return (cell_range){{cells.first[0] >> (BLOCK_BITS + level), cells.first[1] >> (BLOCK_BITS + level)},
                        {blocks_in(cells.end[0], level), blocks_in(cells.end[1], level)}};
}

static cell_range cells_of_block(const height_field *field, uint32_t level, uint32_t column, uint32_t row)
{
    const uint32_t bits = BLOCK_BITS + level;
    return (cell_range){{column << bits, row << bits},
                        {min_count((column + 1) << bits, field->columns), min_count((row + 1) << bits, field->rows)}};
}

static height_range *block_at(const height_field *field, uint32_t level, uint32_t column, uint32_t row)
{
    return &field->pyramid[level][(size_t)row * blocks_in(field->columns, level) + column];
}

static height_range range_of_points(const height_field *field, cell_range cells)
{
    height_range range = NO_HEIGHTS;
    for (size_t row = cells.first[1]; row <= cells.end[1]; row++) {
        for (size_t column = cells.first[0]; column <= cells.end[0]; column++) {
            float height = height_at(field, row * (field->columns + 1) + column);
            if (is_height(height))
                range = (height_range){min_float(range.low, height), max_float(range.high, height)};
        }
    }
    return range;
}

static height_range range_of_blocks(const height_field *field, uint32_t level, cell_range cells)
{
    const cell_range blocks = blocks_over(cells, level);
    height_range range = NO_HEIGHTS;
    for (uint32_t row = blocks.first[1]; row < blocks.end[1]; row++) {
        for (uint32_t column = blocks.first[0]; column < blocks.end[0]; column++) {
            const height_range *block = block_at(field, level, column, row);
            range = (height_range){min_float(range.low, block->low), max_float(range.high, block->high)};
        }
    }
    return range;
}

void epi_measure_heights(height_field *field, cell_range changed)
{
    for (uint32_t level = 0; level < field->levels; level++) {
        const cell_range blocks = blocks_over(changed, level);
        for (uint32_t row = blocks.first[1]; row < blocks.end[1]; row++) {
            for (uint32_t column = blocks.first[0]; column < blocks.end[0]; column++) {
                cell_range cells = cells_of_block(field, level, column, row);
                *block_at(field, level, column, row) =
                    level == 0 ? range_of_points(field, cells) : range_of_blocks(field, level - 1, cells);
            }
        }
    }
}

static vec point_at(const height_field *field, uint32_t column, uint32_t row, float height)
{
    return (vec){field->origin[0] + (double)column * field->spacing[0], height,
                 field->origin[2] + (double)row * field->spacing[1]};
}

static epi_box box_of_range(const height_field *field, cell_range cells, height_range range)
{
    if (range.low > range.high)
        range = (height_range){field->origin[1], field->origin[1]};
    vec low = point_at(field, cells.first[0], cells.first[1], range.low);
    vec high = point_at(field, cells.end[0], cells.end[1], range.high);
    vec center = vec_mix(low, high, 0.5);
    return box_around(center, vec_add(vec_sub(high, center), vec_scale(vec_max(vec_abs(low), vec_abs(high)), 2e-7)));
}

cell_range epi_cells_beneath(const height_field *field, const epi_box *box)
{
    cell_range cells;
    for (size_t axis = 0; axis < 2; axis++) {
        double last = (axis == 0 ? field->columns : field->rows) - 1, origin = field->origin[2 * axis];
        cells.first[axis] = (uint32_t)clamp((box->min[2 * axis] - origin) / field->spacing[axis], 0, last);
        cells.end[axis] = (uint32_t)clamp((box->max[2 * axis] - origin) / field->spacing[axis], 0, last) + 1;
    }
    return cells;
}

epi_box epi_box_of_cells(const height_field *field, cell_range cells)
{
    uint32_t side = max_count(cells.end[0] - cells.first[0], cells.end[1] - cells.first[1]);
    if (side <= 1 << (BLOCK_BITS - 1))
        return box_of_range(field, cells, range_of_points(field, cells));
    uint32_t level = max_count(highest_bit(side), BLOCK_BITS + 1) - (BLOCK_BITS + 1);
    return box_of_range(field, cells, range_of_blocks(field, level, cells));
}

// --- Distance ---

typedef struct height_search {
    const height_field *field;
    vec point, offset;
    double limit;
    bool found;
} height_search;

static void try_cell(height_search *search, uint32_t column, uint32_t row)
{
    float heights[4];
    const uint32_t flags = read_cell(search->field, column, row, heights);
    vec corners[4];
    for (uint32_t i = 0; i < 4; i++)
        corners[i] = vec_sub(point_at(search->field, column + i % 2, row + i / 2, heights[i]), search->point);
    const uint32_t flip = flags & EPI_CELL_FLIPPED ? 1 : 0;
    for (uint32_t side = 1; side <= 2 && !(flags & EPI_CELL_HOLE); side++) {
        unsigned unused;
        vec closest = closest_on_triangle(corners[flip], corners[side ^ flip], corners[3 ^ flip], &unused);
        if (vec_length(closest) <= search->limit)
            *search = (height_search){search->field, search->point, closest, vec_length(closest), true};
    }
}

static void try_cells(height_search *search, cell_range within)
{
    double reach = fmin(search->limit, MAX_POSITION) + ROUNDING * vec_length(search->point);
    const epi_box around = box_around(search->point, (vec){reach, reach, reach});
    const cell_range near = epi_cells_beneath(search->field, &around);
    for (uint32_t row = max_count(within.first[1], near.first[1]); row < min_count(within.end[1], near.end[1]); row++) {
        for (uint32_t column = max_count(within.first[0], near.first[0]);
             column < min_count(within.end[0], near.end[0]); column++)
            try_cell(search, column, row);
    }
}

// Takes the quarter that the point is over first, so that the others are mostly ruled out.
static void try_block(height_search *search, uint32_t level, uint32_t column, uint32_t row)
{
    const height_field *field = search->field;
    if (column >= blocks_in(field->columns, level) || row >= blocks_in(field->rows, level))
        return;
    const height_range range = *block_at(field, level, column, row);
    const cell_range cells = cells_of_block(field, level, column, row);
    const epi_box box = box_of_range(field, cells, range);
    if (range.low > range.high || box_distance_squared(&box, search->point) > search->limit * search->limit)
        return;
    if (level == 0) {
        try_cells(search, cells);
        return;
    }
    const uint32_t half = 1u << (BLOCK_BITS + level - 1);
    const vec middle = point_at(field, cells.first[0] + half, cells.first[1] + half, 0);
    const uint32_t nearest = (uint32_t)(search->point.x > middle.x) + 2 * (uint32_t)(search->point.z > middle.z);
    for (uint32_t i = 0; i < 4; i++)
        try_block(search, level - 1, 2 * column + (i ^ nearest) % 2, 2 * row + (i ^ nearest) / 2);
}

bool epi_offset_to_heights(const height_field *field, vec point, double limit, vec *offset)
{
    height_search search = {.field = field, .point = point, .limit = limit};
    const epi_box spot = box_around(point, (vec){0, 0, 0});
    const cell_range beneath = epi_cells_beneath(field, &spot);
    try_cell(&search, beneath.first[0], beneath.first[1]);
    try_block(&search, field->levels - 1, 0, 0);
    *offset = search.offset;
    return search.found;
}
