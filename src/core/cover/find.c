// Finding plants, which are grown afresh for it, and making decor of one.
#include "core/cover/marks.h"
#include "core/cover/patch.h"
#include "core/cover/plants.h"
#include "core/cover/walk.h"
#include "core/description.h"
#include "core/space/query.h"

typedef struct plant_search {
    tile_walk walk;
    finding find;
    float radius; // of the bed's plants
    char *plants; // a heap with the furthest on top, until it is sorted
    size_t size, capacity, count;
} plant_search;

static epi_plant plant_at(const plant_search *search, size_t index)
{
    epi_plant plant;
    memcpy(&plant, search->plants + index * search->size, sizeof plant);
    return plant;
}

static void put_plant(const plant_search *search, size_t index, epi_plant plant)
{
    write_struct(search->plants + index * search->size, search->size, &plant, sizeof plant);
}

static bool is_further(epi_plant a, epi_plant b)
{
    return a.distance != b.distance ? a.distance > b.distance : a.tile != b.tile ? a.tile > b.tile : a.place > b.place;
}

// Puts a plant in place of the heap's top.
static void sink(const plant_search *search, size_t count, epi_plant plant)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_further(plant_at(search, child + 1), plant_at(search, child));
        if (!is_further(plant_at(search, child), plant))
            break;
        put_plant(search, at, plant_at(search, child));
    }
    put_plant(search, at, plant);
}

static void keep_plant(plant_search *search, epi_plant plant)
{
    size_t at = search->count++;
    if (at < search->capacity) {
        for (; at > 0 && is_further(plant, plant_at(search, (at - 1) / 2)); at = (at - 1) / 2)
            put_plant(search, at, plant_at(search, (at - 1) / 2));
        put_plant(search, at, plant);
    } else if (search->capacity > 0 && is_further(plant_at(search, 0), plant)) {
        sink(search, search->capacity, plant);
    }
}

static bool reaches(const tile_walk *walk, const epi_box *box)
{
    const plant_search *search = (const plant_search *)walk;
    const extent origins = {box_transformed(box, &walk->world->beds.at[walk->bed].frame), search->radius, 0};
    return epi_may_hold_hits(&search->find, &origins, search->radius + 1e-3);
}

static bool search_tile(tile_walk *walk, tile wanted)
{
    plant_search *search = (plant_search *)walk;
    const epi_world *world = walk->world;
    const rule *of = rule_of(world, walk->bed);
    seedlings sown;
    epi_sow_tile(world, walk->bed, wanted, &sown);
    for (uint32_t i = 0; i < sown.count; i++) {
        const uint32_t kind = of->kinds[kind_of_plant(sown.ends, i)].kind;
        search->find.kind = &world->kinds.at[kind];
        const double distance = epi_distance_to_hit(&search->find, &sown.matrices[i]);
        if (distance == INFINITY || !(EPI_IS_NULL(search->find.query->kind) || search->find.query->kind.index == kind))
            continue;
        epi_plant plant = {.cover = cover_id(world, walk->bed),
                           .tile = key_of_tile(wanted),
                           .place = sown.places[i],
                           .distance = (float)distance,
                           .kind = kind_id(world, kind),
                           .body = body_id(world, world->beds.at[walk->bed].body),
                           .user = of->desc.user};
        const affine local = affine_of_matrix(sown.matrices[i].m),
                     placed = affine_multiply(&search->find.frame, &local);
        affine_store_transform(&placed, &plant.transform);
        keep_plant(search, plant);
    }
    return sown.has_more;
}

// With `tiles` it only counts those.
static bool search_beds(plant_search *search, const epi_query *query, size_t *tiles)
{
    const epi_world *world = search->walk.world;
    for (uint32_t index = 0; index < table_length(world, TABLE_BEDS); index++) {
        if (!is_living_bed(world, index))
            continue;
        search->walk.bed = index;
        search->find = epi_aim_query(world, query, world->beds.at[index].body);
        search->radius = epi_limits_of_plants(world, rule_of(world, index)).radius;
        if (!tiles)
            epi_walk_tiles(&search->walk);
        else if (!epi_is_short_walk(&search->walk, tiles))
            return false;
    }
    return true;
}

epi_status epi_find_plants(const epi_world *world, const epi_query *query, epi_plant *plants, size_t capacity,
                           size_t size, size_t *count)
{
    if (!world || !count || (capacity > 0 && (!plants || size < sizeof *plants)) || !is_description(query))
        return EPI_BAD_ARGUMENT;
    epi_query ours;
    TRY(epi_read_query(world, query, 0, &ours));
    plant_search search = {
        {world, NONE, reaches, search_tile}, .plants = (char *)plants, .size = size, .capacity = capacity};
    size_t tiles = 0;
    if (!search_beds(&search, &ours, &tiles))
        return EPI_BAD_NUMBER;
    search_beds(&search, &ours, NULL);
    for (size_t left = min_size(search.count, capacity); left-- > 1;) {
        const epi_plant last = plant_at(&search, left);
        put_plant(&search, left, plant_at(&search, 0));
        sink(&search, left, last);
    }
    *count = search.count;
    return EPI_OK;
}

epi_status epi_make_plant_decor(epi_world *world, const epi_plant *plant, epi_decor *decor)
{
    TRY(enter(world, plant && decor));
    if (!has_cover(world, plant->cover) || !is_tile_key(plant->tile))
        return EPI_STALE_ID;
    const uint32_t index = plant->cover.index;
    seedlings sown;
    epi_sow_tile(world, index, tile_of_key(plant->tile), &sown);
    uint32_t i = 0;
    while (i < sown.count && sown.places[i] != plant->place)
        i++;
    if (i == sown.count)
        return EPI_STALE_ID;

    const bed *from = &world->beds.at[index];
    epi_decor_desc desc = EPI_DECOR_DEFAULTS;
    const affine local = affine_of_matrix(sown.matrices[i].m);
    affine_store_transform(&local, &desc.transform);
    desc.space = EPI_SPACE_BODY;
    desc.kind = kind_id(world, rule_of(world, index)->kinds[kind_of_plant(sown.ends, i)].kind);
    desc.body = body_id(world, from->body);
    desc.user = rule_of(world, index)->desc.user;
    desc.phase = (float)sown.styles[i].phase / 256;
    desc.rank = (float)sown.ranks[i] / RANKS;
    memcpy(desc.tint, sown.styles[i].tint, sizeof desc.tint);
    TRY(epi_make_room_for_marks(world, !epi_find_marks(world, index, plant->tile)));
    TRY(epi_add_decor(world, &desc, 1, decor));
    place_set taken = {{0}};
    set_bit(taken.words, plant->place);
    epi_set_marks(world, index, plant->tile, &taken, !from->is_sparse);
    epi_outdate_plot(world, index, plot_of_tile(tile_of_key(plant->tile)), false);
    return EPI_OK;
}
