// Only the plots that hold surface are divided, so a walk costs the tiles that it reaches.
#include "core/cover/walk.h"

#include "core/cover/lineage.h"

epi_box epi_box_of_bed(const epi_world *world, uint32_t bed_index)
{
    epi_box box = world->beds.at[bed_index].region;
    const rule *of = rule_of(world, bed_index);
    if (is_on_heights(world, of)) { // which may have changed
        box.min[1] = surface_of(world, of)->box.min[1];
        box.max[1] = surface_of(world, of)->box.max[1];
    }
    return box;
}

uint32_t epi_divide_plot(const epi_world *world, uint32_t bed_index, plot cells, surveyed_plot parts[8])
{
    uint32_t longest = 0, middles[3], count = 0;
    for (int axis = 0; axis < 3; axis++)
        longest = max_count(longest, cells.end[axis] - cells.first[axis]);
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t length = cells.end[axis] - cells.first[axis];
        middles[axis] = cells.first[axis] + (2 * length > longest ? length / 2 : 0);
    }
    for (uint32_t octant = 0; octant < 8; octant++) {
        surveyed_plot *part = &parts[count];
        part->cells = cells;
        bool has_cells = true;
        for (int axis = 0; axis < 3; axis++) {
            *(octant >> axis & 1 ? &part->cells.first[axis] : &part->cells.end[axis]) = middles[axis];
            has_cells = has_cells && part->cells.first[axis] < part->cells.end[axis];
        }
        part->facings = has_cells ? epi_survey_plot(world, rule_of(world, bed_index), part->cells, &part->box) : 0;
        count += part->facings && epi_may_own(world, bed_index, &part->box);
    }
    return count;
}

// With `tiles` it only counts.
static void walk_plot(tile_walk *walk, plot cells, size_t *tiles)
{
    surveyed_plot parts[8];
    const uint32_t count = epi_divide_plot(walk->world, walk->bed, cells, parts);
    for (const surveyed_plot *part = parts; part < parts + count && !(tiles && *tiles > MOST_TILES); part++) {
        if (walk->reaches && !walk->reaches(walk, &part->box))
            continue;
        if (!is_one_cell(part->cells)) {
            walk_plot(walk, part->cells, tiles);
            continue;
        }
        for (uint32_t facings = part->facings; facings; facings &= facings - 1) {
            tile found = tile_in(part->cells, lowest_bit(facings));
            if (tiles)
                ++*tiles;
            while (!tiles && walk->visit(walk, found))
                found.sheet++;
        }
    }
}

static void walk_bed(tile_walk *walk, size_t *tiles)
{
    const epi_box box = epi_box_of_bed(walk->world, walk->bed);
    if (!is_empty_box(&box) && (!walk->reaches || walk->reaches(walk, &box)))
        walk_plot(walk, epi_plot_around(walk->world, rule_of(walk->world, walk->bed), &box), tiles);
}

bool epi_is_short_walk(tile_walk *walk, size_t *tiles)
{
    walk_bed(walk, tiles);
    return *tiles <= MOST_TILES;
}

void epi_walk_tiles(tile_walk *walk)
{
    walk_bed(walk, NULL);
}
