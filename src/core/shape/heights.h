// A height field in the host's memory, with a pyramid of its least and greatest heights (a min-max mipmap).
#ifndef EPI_CORE_SHAPE_HEIGHTS_H
#define EPI_CORE_SHAPE_HEIGHTS_H

#include "core/bits.h"
#include "core/numbers.h"
#include "math/box.h"

typedef struct height_range {
    float low, high; // `low` is the greater if there are no heights
} height_range;

// Its points are in the shape's frame.
typedef struct height_field {
    const float *heights;
    const uint16_t *short_heights;
    const uint8_t *cells;
    uint32_t cell_flags;
    uint32_t columns, rows; // of cells
    float origin[3], spacing[2], scale;
    uint32_t levels;
    height_range *pyramid[32];
} height_field;

// Cells from the first to before the end, along x and along z.
typedef struct cell_range {
    uint32_t first[2], end[2];
} cell_range;

epi_status epi_check_heights(const epi_part *part);

// The bytes that the field takes, which start with its struct.
uint64_t epi_height_field_bytes(const epi_part *part);
height_field *epi_make_height_field(const epi_part *part, void *memory);

// Brings the pyramid up to date.
void epi_measure_heights(height_field *field, cell_range changed);

// The cells that lie under or over a box.
cell_range epi_cells_beneath(const height_field *field, const epi_box *box);

// Holds the surface of those cells, of which there must be one. It is tight only for a few.
epi_box epi_box_of_cells(const height_field *field, cell_range cells);

// False if the surface is further than `limit`.
bool epi_offset_to_heights(const height_field *field, vec point, double limit, vec *offset);

static inline cell_range all_cells(const height_field *field)
{
    return (cell_range){{0, 0}, {field->columns, field->rows}};
}

static inline float height_at(const height_field *field, size_t point)
{
    return (field->heights ? field->heights[point] : (float)field->short_heights[point]) * field->scale +
           field->origin[1];
}

static inline bool is_height(float height)
{
    return fabsf(height) <= MAX_LENGTH;
}

// Gives a cell's heights, along x first, and returns its flags.
static inline uint32_t read_cell(const height_field *field, uint32_t column, uint32_t row, float heights[4])
{
    size_t point = row * ((size_t)field->columns + 1) + column;
    heights[0] = height_at(field, point);
    heights[1] = height_at(field, point + 1);
    heights[2] = height_at(field, point + field->columns + 1);
    heights[3] = height_at(field, point + field->columns + 2);
    bool is_whole = is_height(heights[0]) && is_height(heights[1]) && is_height(heights[2]) && is_height(heights[3]);
    return (field->cells ? field->cells[point - row] : field->cell_flags) | (is_whole ? 0 : EPI_CELL_HOLE);
}

#endif
