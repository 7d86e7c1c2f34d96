// Clearing marks every place in a volume, whether or not it has a plant now.
#include "core/cover/lineage.h"
#include "core/cover/marks.h"
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/walk.h"
#include "core/description.h"

// A call goes through its tiles three times, so that it fails before it has changed any.
typedef enum pass { COUNTING_TILES, COUNTING_MARKS, MARKING } pass;

typedef struct mowing {
    tile_walk walk;
    epi_world *world;
    pass pass;
    size_t tiles, new_marks;
    bool undoes;
    geometry_part volume; // in the surface's frame
} mowing;

static epi_clearing read_clearing(const epi_clearing *clearings, size_t index)
{
    epi_clearing clearing = EPI_CLEARING_DEFAULTS;
    read_description(&clearing, sizeof clearing, clearings, index);
    return clearing;
}

static epi_status check_clearing(const epi_world *world, const epi_clearing *clearing)
{
    if (clearing->type != EPI_PART_SPHERE && clearing->type != EPI_PART_BOX && clearing->type != EPI_PART_CAPSULE)
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; clearing->covers && i < clearing->cover_count; i++) {
        if (!has_cover(world, clearing->covers[i]))
            return EPI_STALE_ID;
    }
    const float *half = clearing->half_extents;
    return is_pose(&clearing->pose) && is_length(clearing->radius) && is_length(clearing->half_height) &&
                   is_length(half[0]) && is_length(half[1]) && is_length(half[2])
               ? EPI_OK
               : EPI_BAD_NUMBER;
}

static bool is_within(const mowing *mower, vec point, double distance)
{
    vec unused;
    return epi_part_gap(&mower->volume, point, distance, NULL, &unused) < INFINITY;
}

static bool reaches(const tile_walk *walk, const epi_box *box)
{
    return is_within((const mowing *)walk, box_center(box), vec_length(box_half(box)));
}

static bool mow_tile(tile_walk *walk, tile wanted)
{
    mowing *mower = (mowing *)walk;
    places found;
    epi_find_places(walk->world, rule_of(walk->world, walk->bed), wanted, &found);
    uint32_t inside = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        found.list[inside] = found.list[i];
        inside += is_within(mower, point_of_place(&found, found.list[i]), 0);
    }
    found.count = inside;
    epi_keep_owned(walk->world, walk->bed, &found);

    const uint32_t owner = walk->world->beds.at[walk->bed].rule | OF_RULE;
    const place_set mown = epi_set_of_places(&found), *marked = epi_find_marks(walk->world, owner, key_of_tile(wanted));
    if (mower->pass == COUNTING_MARKS)
        mower->new_marks += found.count > 0 && !marked && !mower->undoes;
    epi_sift_places(&found, marked, mower->undoes); // to those that it changes
    if (mower->pass == MARKING && found.count > 0) {
        epi_set_marks(mower->world, owner, key_of_tile(wanted), &mown, !mower->undoes);
        epi_outdate_plot(mower->world, walk->bed, plot_of_tile(wanted), false);
    }
    return found.has_more;
}

static epi_status mow(mowing *mower, const epi_clearing *clearing)
{
    const epi_world *world = mower->world;
    const affine frame = affine_of_pose(&clearing->pose);
    const float *half = clearing->half_extents;
    mower->undoes = clearing->undo;
    mower->volume = (geometry_part){.type = clearing->type,
                                    .is_placed = true,
                                    .box = {{-half[0], -half[1], -half[2]}, {half[0], half[1], half[2]}},
                                    .radius = clearing->radius,
                                    .half_height = clearing->type == EPI_PART_CAPSULE ? clearing->half_height : 0};
    for (size_t i = 0; i < (clearing->covers ? clearing->cover_count : table_length(world, TABLE_BEDS)); i++) {
        mower->walk.bed = clearing->covers ? clearing->covers[i].index : (uint32_t)i;
        if (!is_living_bed(world, mower->walk.bed))
            continue;
        const affine surface = surface_frame(world, mower->walk.bed);
        mower->volume.frame = rigid_local(&surface, &frame);
        if (mower->pass != COUNTING_TILES)
            epi_walk_tiles(&mower->walk);
        else if (!epi_is_short_walk(&mower->walk, &mower->tiles))
            return EPI_BAD_NUMBER;
    }
    return EPI_OK;
}

epi_status epi_clear_cover(epi_world *world, const epi_clearing *clearings, size_t count)
{
    TRY(enter(world, count == 0 || is_description(clearings)));
    mowing mower = {{world, NONE, reaches, mow_tile}, .world = world};
    for (mower.pass = COUNTING_TILES; mower.pass <= MARKING; mower.pass++) {
        if (mower.pass == MARKING)
            TRY(epi_make_room_for_marks(world, mower.new_marks));
        for (size_t i = 0; i < count; i++) {
            const epi_clearing clearing = read_clearing(clearings, i);
            TRY(blame(world, "clearings", i, check_clearing(world, &clearing)));
            TRY(blame(world, "clearings", i, mow(&mower, &clearing)));
        }
    }
    return EPI_OK;
}
