// Places on a height field, where every line is upright and is simply looked up.
#include "core/cover/lines.h"

// The cells under a tile's lines.
typedef struct cell_table {
    int32_t cells[2][TILE_PLACES]; // of each place: its column and row
    int32_t entries[TILE_PLACES];  // and where that cell is in the table
    float heights[TILE_PLACES][4], flips[TILE_PLACES];
    bool is_hole[TILE_PLACES], has_holes;
} cell_table;

static void read_entry(const height_field *field, int32_t column, int32_t row, uint32_t entry, cell_table *under)
{
    const bool is_on_field = (uint32_t)column < field->columns && (uint32_t)row < field->rows;
    memset(under->heights[entry], 0, sizeof *under->heights);
    const uint32_t flags =
        is_on_field ? read_cell(field, (uint32_t)column, (uint32_t)row, under->heights[entry]) : EPI_CELL_HOLE;
    under->flips[entry] = flags & EPI_CELL_FLIPPED ? 1.0f : 0.0f;
    under->has_holes |= under->is_hole[entry] = flags & EPI_CELL_HOLE;
}

// A tile mostly has a few cells, which are then read once each.
static void fill_table(const height_field *field, const int32_t first[2], const int32_t counts[2],
                       cell_table *restrict under)
{
    const bool has_few = (int64_t)counts[0] * counts[1] <= TILE_PLACES;
    under->has_holes = false;
    for (int32_t entry = 0; has_few && entry < counts[0] * counts[1]; entry++)
        read_entry(field, first[0] + entry % counts[0], first[1] + entry / counts[0], (uint32_t)entry, under);
    for (uint32_t place = 0; has_few && place < TILE_PLACES; place++)
        under->entries[place] = (under->cells[1][place] - first[1]) * counts[0] + under->cells[0][place] - first[0];
    for (uint32_t place = 0; !has_few && place < TILE_PLACES; place++) {
        read_entry(field, under->cells[0][place], under->cells[1][place], place, under);
        under->entries[place] = (int32_t)place;
    }
}

// `offsets` are within each place's cell.
static void lay_on_cells(const height_field *field, const cell_table *under, float (*restrict offsets)[TILE_PLACES],
                         places *restrict found)
{
    float corners[TILE_PLACES][4], flips[TILE_PLACES];
    for (uint32_t place = 0; place < TILE_PLACES; place++) {
        memcpy(corners[place], under->heights[under->entries[place]], sizeof *corners);
        flips[place] = under->flips[under->entries[place]];
    }
    const float per_x = 1 / field->spacing[0], per_z = 1 / field->spacing[1];
    for (uint32_t place = 0; place < TILE_PLACES; place++) {
        // A triangle has one side of its cell along x and one along z. These are 1 for the far ones.
        const float x = offsets[0][place], z = offsets[1][place], flip = flips[place];
        const float far_x = (float)(int32_t)(z > x + flip * (1 - 2 * x)), far_z = fabsf(1 - flip - far_x);
        const float *at = corners[place], twist = (at[3] - at[2]) - (at[1] - at[0]);
        const float rise_x = at[1] - at[0] + far_x * twist, rise_z = at[2] - at[0] + far_z * twist;
        found->points[1][place] = (at[0] - far_x * far_z * twist) + (rise_x * x + rise_z * z);
        const float slope_x = rise_x * per_x, slope_z = rise_z * per_z;
        const float level = 1 / sqrtf(1 + slope_x * slope_x + slope_z * slope_z);
        found->normals[0][place] = -slope_x * level;
        found->normals[1][place] = level;
        found->normals[2][place] = -slope_z * level;
    }
}

static void find_on_heights(const height_field *field, const rule *of, places *restrict found)
{
    float offsets[2][TILE_PLACES];
    draw_lines(of, found->tile, found->seeds, offsets);
    cell_table under;
    int32_t first[2], counts[2];
    for (size_t k = 0; k < 2; k++) {
        // Whole cells are counted apart, so that floats hold only what is within the tile.
        const double corner = side_of_cell(of, found->tile.cell[2 * k]);
        const double start = clamp((corner - field->origin[2 * k]) / field->spacing[k], -1e9, 1e9);
        const float rest = (float)(start - floor(start)), high = (float)corner, low = (float)(corner - high);
        const float per_metre = (float)fmin(1.0 / field->spacing[k], 1e9 / of->cell_size);
        const int32_t whole = first[k] = (int32_t)floor(start);
        counts[k] = (int32_t)(rest + 1.001f * (float)of->cell_size * per_metre) + 1;
        for (uint32_t place = 0; place < TILE_PLACES; place++) {
            found->points[2 * k][place] = high + (low + offsets[k][place]);
            const float along = rest + offsets[k][place] * per_metre;
            under.cells[k][place] = whole + (int32_t)along;
            offsets[k][place] = along - (float)(int32_t)along;
        }
    }
    fill_table(field, first, counts, &under);
    lay_on_cells(field, &under, offsets, found);
    uint32_t count = under.has_holes ? 0 : TILE_PLACES;
    for (uint32_t place = 0; place < TILE_PLACES; place++)
        found->list[place] = (uint8_t)place;
    for (uint32_t place = 0; under.has_holes && place < TILE_PLACES; place++) {
        found->list[count] = (uint8_t)place;
        count += !under.is_hole[under.entries[place]];
    }
    found->count = count;
}

WIDE static void find_on_heights_widely(const height_field *field, const rule *of, places *found)
{
    find_on_heights(field, of, found);
}

void epi_find_on_heights(const epi_world *world, const rule *of, places *found)
{
    (is_wide(world) ? find_on_heights_widely : find_on_heights)(surface_of(world, of)->parts->field, of, found);
}
