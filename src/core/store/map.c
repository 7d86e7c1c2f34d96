// Linear hashing: there are as many buckets as rows, and each new row splits one bucket. So a map grows with no
// rehash of the whole, and a change touches few pages.
#include "core/store/map.h"

#include "core/store/table.h"

static uint32_t bucket_of(const epi_world *world, table_name name, uint64_t key)
{
    uint32_t length = table_length(world, name), mask = (2u << highest_bit(length)) - 1, bucket = scramble(key) & mask;
    return bucket < length ? bucket : bucket & mask / 2;
}

static void set_bucket(epi_world *world, table_name name, uint32_t bucket, uint32_t row)
{
    stamp_row(world, name, bucket);
    world->map_buckets[name].edit[bucket] = row;
}

static void set_next(epi_world *world, table_name name, uint32_t row, uint32_t next)
{
    stamp_row(world, name, row);
    world->map_entries[name].edit[row].next = next;
}

static void put_in_bucket(epi_world *world, table_name name, uint32_t row)
{
    uint32_t bucket = bucket_of(world, name, world->map_entries[name].at[row].key);
    set_next(world, name, row, world->map_buckets[name].at[bucket]);
    set_bucket(world, name, bucket, row);
}

// Deals the rows of the new bucket's twin between the two.
static void split_for(epi_world *world, table_name name, uint32_t bucket)
{
    set_bucket(world, name, bucket, NONE);
    uint32_t twin = bucket > 0 ? bucket - (1u << highest_bit(bucket)) : 0, row = world->map_buckets[name].at[twin];
    set_bucket(world, name, twin, NONE);
    for (uint32_t next; row != NONE; row = next) {
        next = world->map_entries[name].at[row].next;
        put_in_bucket(world, name, row);
    }
}

uint32_t epi_map_find(const epi_world *world, table_name name, uint64_t key)
{
    if (table_live(world, name) == 0)
        return NONE;
    const map_entry *entries = world->map_entries[name].at;
    uint32_t row = world->map_buckets[name].at[bucket_of(world, name, key)];
    while (row != NONE && entries[row].key != key)
        row = entries[row].next;
    return row;
}

uint32_t epi_map_add(epi_world *world, table_name name, uint64_t key, uint32_t value)
{
    bool is_new = takes_new_row(world, name);
    uint32_t row = epi_take_row(world, name);
    if (is_new)
        split_for(world, name, row);
    world->map_entries[name].edit[row] = (map_entry){NONE, value, key};
    put_in_bucket(world, name, row);
    return row;
}

void epi_map_remove_row(epi_world *world, table_name name, uint32_t row)
{
    const map_entry *entries = world->map_entries[name].at;
    uint32_t bucket = bucket_of(world, name, entries[row].key), before = NONE;
    for (uint32_t at = world->map_buckets[name].at[bucket]; at != row; at = entries[at].next)
        before = at;
    if (before == NONE)
        set_bucket(world, name, bucket, entries[row].next);
    else
        set_next(world, name, before, entries[row].next);
    epi_free_row(world, name, row);
}

void epi_pack_map(epi_world *world, table_name name)
{
    epi_pack_table(world, name, NULL);
    for (uint32_t row = 0; row < table_length(world, name); row++)
        set_bucket(world, name, row, NONE);
    for (uint32_t row = 0; row < table_length(world, name); row++)
        put_in_bucket(world, name, row);
}
