// A set of points, hashed by cubes twice as wide as the radius, so that a neighbourhood lies in eight of them.
#include "author/spacing.h"

typedef struct entry {
    vec point;
    uint32_t earlier; // the entry before it in its bucket, counted from 1
} entry;

struct epi_spacing {
    double radius;
    GArray *entries;
    uint32_t *buckets; // the last entry of each, counted from 1
    size_t bucket_count;
};

epi_spacing *epi_spacing_new(double radius, size_t expected)
{
    epi_spacing *spacing = g_new(epi_spacing, 1);
    spacing->radius = radius;
    spacing->entries = g_array_new(FALSE, FALSE, sizeof(entry));
    spacing->bucket_count = (size_t)1 << g_bit_storage(expected + 64);
    spacing->buckets = g_new0(uint32_t, spacing->bucket_count);
    return spacing;
}

void epi_spacing_free(epi_spacing *spacing)
{
    g_array_unref(spacing->entries);
    g_free(spacing->buckets);
    g_free(spacing);
}

static uint64_t cube_along(const epi_spacing *spacing, double coordinate)
{
    return (uint64_t)(int64_t)fmin(fmax(floor(coordinate / (2 * spacing->radius)), -1e18), 1e18);
}

// The eight corners of a block of 2 x 2 x 2 cubes never share a bucket, so no point is counted twice.
static size_t bucket_of(const epi_spacing *spacing, uint64_t x, uint64_t y, uint64_t z)
{
    uint64_t mixed = (x >> 1) * 0x9e3779b97f4a7c15u + (y >> 1) * 0xbf58476d1ce4e5b9u + (z >> 1) * 0x94d049bb133111ebu;
    return ((mixed >> 32) << 3 | (x & 1) << 2 | (y & 1) << 1 | (z & 1)) & (spacing->bucket_count - 1);
}

void epi_spacing_add(epi_spacing *spacing, vec point)
{
    uint32_t *bucket = &spacing->buckets[bucket_of(spacing, cube_along(spacing, point.x), cube_along(spacing, point.y),
                                                   cube_along(spacing, point.z))];
    entry added = {point, *bucket};
    g_array_append_val(spacing->entries, added);
    *bucket = spacing->entries->len;
}

uint32_t epi_spacing_count(const epi_spacing *spacing, vec point, uint32_t enough)
{
    double radius = spacing->radius;
    uint64_t x = cube_along(spacing, point.x - radius), y = cube_along(spacing, point.y - radius),
             z = cube_along(spacing, point.z - radius);
    uint32_t count = 0;
    for (uint64_t corner = 0; corner < 8; corner++) {
        uint32_t next =
            spacing->buckets[bucket_of(spacing, x + (corner >> 2), y + (corner >> 1 & 1), z + (corner & 1))];
        while (next && count < enough) {
            const entry *other = &g_array_index(spacing->entries, entry, next - 1);
            count += vec_distance(other->point, point) < radius;
            next = other->earlier;
        }
    }
    return count;
}
