// A first-fit allocator over a bitmap. Nothing in it ever moves, so travel uploads only what is new.
#include "core/cover/pool.h"

#include "core/cover/patch.h"
#include "core/store/records.h"
#include "core/store/table.h"

_Static_assert(TILE_PLACES / GRANULE == sizeof((plant_pool *)0)->first_roomy / sizeof(uint32_t), "one for each size");

static uint32_t shelf_count(const epi_world *world)
{
    return table_length(world, TABLE_PLANTS) / SHELF;
}

static uint32_t granules_for(uint32_t plants)
{
    return (plants + GRANULE - 1) / GRANULE;
}

static uint64_t granule_bits(uint32_t first, uint32_t plants)
{
    return (((uint64_t)1 << granules_for(plants)) - 1) << first % SHELF / GRANULE;
}

bool epi_has_cache_room(epi_world *world, table_name name, size_t rows)
{
    return rows <= world->capacities[name] ||
           (!world->reserved.fixed &&
            epi_reserve_table(world, name, epi_grown_size(name, world->capacities[name], rows)) == EPI_OK);
}

// A bit for each granule at which so many in a row are free.
static uint64_t find_room(uint64_t used, uint32_t granules)
{
    uint64_t starts = ~used;
    for (uint32_t found = 1; found < granules && starts; found *= 2)
        starts &= starts >> min_count(found, granules - found);
    return starts;
}

static bool add_shelf(epi_world *world)
{
    const uint32_t length = table_length(world, TABLE_PLANTS);
    if (length >= EPI_MAX_PLANTS + EPI_MAX_PLANTS / 8 ||
        !epi_has_cache_room(world, TABLE_PLANTS, (size_t)length + SHELF))
        return false;
    if (length == 0)
        epi_place_pool(world, true);
    world->used_granules.edit[length / SHELF] = world->changed_granules.edit[length / SHELF] = 0;
    world->state.tables[TABLE_PLANTS].length += SHELF;
    return true;
}

uint32_t epi_take_plants(epi_world *world, uint32_t patch_index, uint32_t count)
{
    const uint32_t granules = granules_for(count);
    uint32_t *shelf = &world->pool.first_roomy[granules - 1];
    while (*shelf < shelf_count(world) && !find_room(world->used_granules.at[*shelf], granules))
        ++*shelf;
    if (*shelf == shelf_count(world) && !add_shelf(world))
        return NONE;
    const uint32_t first = *shelf * SHELF + lowest_bit(find_room(world->used_granules.at[*shelf], granules)) * GRANULE;
    world->used_granules.edit[*shelf] |= granule_bits(first, count);
    world->changed_granules.edit[*shelf] |= granule_bits(first, count);
    for (uint32_t i = 0; i < granules; i++)
        world->granule_patches.edit[first / GRANULE + i] = patch_index;
    world->state.tables[TABLE_PLANTS].live += count;
    return first;
}

static void lower_first_roomy(epi_world *world, uint32_t shelf)
{
    for (size_t i = 0; i < TILE_PLACES / GRANULE; i++)
        world->pool.first_roomy[i] = min_count(world->pool.first_roomy[i], shelf);
}

void epi_free_plants(epi_world *world, uint32_t first, uint32_t count)
{
    if (count == 0)
        return;
    world->used_granules.edit[first / SHELF] &= ~granule_bits(first, count);
    world->state.tables[TABLE_PLANTS].live -= count;
    lower_first_roomy(world, first / SHELF);
}

uint32_t epi_patch_of_record(const epi_world *world, uint32_t record)
{
    const uint32_t plant = record - world->pool.base;
    if (plant >= table_length(world, TABLE_PLANTS) || !has_bit(world->used_granules.at, plant / GRANULE))
        return NONE;
    const uint32_t index = world->granule_patches.at[plant / GRANULE];
    return plant - world->patches.at[index].first < world->patches.at[index].count ? index : NONE;
}

// The room that it leaves for decor grows with that, so it moves about as seldom as a host's own buffer does.
void epi_place_pool(epi_world *world, bool anyway)
{
    const uint32_t decor = table_length(world, TABLE_RECORDS);
    if (decor <= world->pool.base && !anyway)
        return;
    const size_t reserved = world->reserved.size > 0 ? reserved_records(&world->reserved) : 0;
    const bool stays_within = world->reserved.fixed && decor <= reserved;
    world->pool.base = (uint32_t)(stays_within ? reserved : max_size(reserved, (size_t)decor + decor / 4 + 16384));
    for (uint32_t shelf = 0; shelf < shelf_count(world); shelf++)
        world->changed_granules.edit[shelf] = world->used_granules.at[shelf];
}

void epi_pack_pool(epi_world *world)
{
    while (shelf_count(world) > 0 && world->used_granules.at[shelf_count(world) - 1] == 0)
        world->state.tables[TABLE_PLANTS].length -= SHELF;
    lower_first_roomy(world, shelf_count(world));
    epi_place_pool(world, true);
    if (table_live(world, TABLE_PATCHES) == 0)
        clear_table(world, TABLE_PATCHES);
}

epi_range epi_next_changed_plants(const epi_world *world, uint32_t from)
{
    const uint32_t base = world->pool.base, end = table_length(world, TABLE_PLANTS) / GRANULE;
    const uint32_t first = find_bit(world->changed_granules.at, granules_for(max_count(from, base) - base), end, true);
    const uint32_t count = find_bit(world->changed_granules.at, first, end, false) - first;
    return (epi_range){count > 0 ? base + first * GRANULE : record_count(world), count * GRANULE};
}

void epi_clear_changed_plants(epi_world *world)
{
    for (uint32_t shelf = 0; shelf < shelf_count(world); shelf++)
        world->changed_granules.edit[shelf] = 0;
}
