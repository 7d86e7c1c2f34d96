// A cover's marks as bytes. All numbers are little-endian.
//
//     "EPIC", a byte of version, a byte that is 1 if the cover is sparse, the seed, and the density's 32 bits
//     for each tile: a byte that is 1 for what is cleared and 0 for the cover's own marks, its key, and its 256 bits
//     a 32-bit checksum of all that
//
// A piece is saved as a sparse cover, with every place that it has, and so needs nothing of the break.
#include "core/cover/saved.h"

#include "core/cover/lineage.h"
#include "core/cover/plants.h"
#include "core/cover/walk.h"

#define MAGIC 0x43495045u
#define VERSION 1u

enum { HEADER_BYTES = 14, ENTRY_BYTES = 9 + sizeof(place_set), CHECKSUM_BYTES = 4 };

static uint32_t add_to_checksum(uint32_t checksum, uint8_t byte)
{
    return stir(checksum + 1) ^ byte;
}

static uint32_t bits_of_density(const epi_cover_desc *desc)
{
    uint32_t bits;
    memcpy(&bits, &desc->density, sizeof bits);
    return bits;
}

// --- Writing ---

typedef struct writing {
    tile_walk walk;
    bool keep_out_too;
    uint8_t *bytes;
    size_t capacity, size;
    uint32_t checksum;
} writing;

static void write_number(writing *out, uint64_t number, int bytes)
{
    for (int i = 0; i < bytes; i++, number >>= 8, out->size++) {
        if (out->size < out->capacity)
            out->bytes[out->size] = (uint8_t)number;
        out->checksum = add_to_checksum(out->checksum, (uint8_t)number);
    }
}

static void write_entry(writing *out, bool is_cleared, uint64_t key, const place_set *set)
{
    if (!has_places(set))
        return;
    write_number(out, is_cleared, 1);
    write_number(out, key, 8);
    for (size_t i = 0; i < TILE_PLACES / 64; i++)
        write_number(out, set->words[i], 8);
}

static void write_marks(writing *out, uint32_t owner)
{
    const epi_world *world = out->walk.world;
    for (uint32_t row = first_mark_of(world, owner); row != NONE; row = world->marks.at[row].next)
        write_entry(out, owner & OF_RULE, world->marks.at[row].tile, &world->marks.at[row].places);
}

static bool write_owned(tile_walk *walk, tile wanted)
{
    writing *out = (writing *)walk;
    const uint64_t key = key_of_tile(wanted);
    places found;
    epi_find_places(walk->world, rule_of(walk->world, walk->bed), wanted, &found);
    epi_keep_owned(walk->world, walk->bed, &found);
    if (out->keep_out_too)
        epi_keep_out(walk->world, rule_of(walk->world, walk->bed), &found);
    place_set set = epi_set_of_places(&found);
    write_entry(out, false, key, &set);
    epi_sift_places(&found, epi_find_marks(walk->world, walk->world->beds.at[walk->bed].rule | OF_RULE, key), true);
    set = epi_set_of_places(&found);
    write_entry(out, true, key, &set);
    return found.has_more;
}

static bool reaches_keep_out(const tile_walk *walk, const epi_box *box)
{
    const geometry *shape = walk->world->shapes.at[rule_of(walk->world, walk->bed)->keep_out].geometry;
    vec unused;
    return epi_geometry_gap(shape, box_center(box), vec_length(box_half(box)) + 0.1, NULL, &unused) < INFINITY ||
           epi_is_enclosed(shape, box_center(box));
}

static bool write_kept_out(tile_walk *walk, tile wanted)
{
    places found;
    epi_find_places(walk->world, rule_of(walk->world, walk->bed), wanted, &found);
    place_set lost = epi_set_of_places(&found);
    epi_keep_out(walk->world, rule_of(walk->world, walk->bed), &found);
    for (uint32_t i = 0; i < found.count; i++)
        clear_bit(lost.words, found.list[i]);
    write_entry((writing *)walk, false, key_of_tile(wanted), &lost);
    return found.has_more;
}

epi_status epi_save_cover(const epi_world *world, epi_cover cover, bool keep_out_too, void *bytes, size_t capacity,
                          size_t *size)
{
    if (!world || !size || (capacity > 0 && !bytes))
        return EPI_BAD_ARGUMENT;
    if (!has_cover(world, cover))
        return EPI_STALE_ID;
    const bed *saved = &world->beds.at[cover.index];
    const rule *of = rule_of(world, cover.index);
    const bool is_sparse = saved->is_sparse || saved->parent != NONE;
    writing out = {{world, cover.index, is_sparse ? NULL : reaches_keep_out, is_sparse ? write_owned : write_kept_out},
                   keep_out_too && of->keep_out != NONE,
                   bytes,
                   .capacity = capacity};
    const bool walks = is_sparse || out.keep_out_too;
    size_t tiles = 0;
    if (walks && !epi_is_short_walk(&out.walk, &tiles))
        return EPI_BAD_NUMBER;

    write_number(&out, MAGIC, 4);
    write_number(&out, VERSION, 1);
    write_number(&out, is_sparse, 1);
    write_number(&out, of->desc.seed, 4);
    write_number(&out, bits_of_density(&of->desc), 4);
    if (!is_sparse)
        write_marks(&out, cover.index);
    if (walks)
        epi_walk_tiles(&out.walk);
    if (!is_sparse)
        write_marks(&out, saved->rule | OF_RULE);
    write_number(&out, out.checksum, CHECKSUM_BYTES);
    *size = out.size;
    return EPI_OK;
}

// --- Reading ---

static uint64_t read_number(const uint8_t *at, int bytes)
{
    uint64_t number = 0;
    while (bytes-- > 0)
        number = number << 8 | at[bytes];
    return number;
}

static size_t count_entries(const epi_cover_desc *desc)
{
    return (desc->saved_size - HEADER_BYTES - CHECKSUM_BYTES) / ENTRY_BYTES;
}

static const uint8_t *entry_at(const epi_cover_desc *desc, size_t index)
{
    return (const uint8_t *)desc->saved + HEADER_BYTES + index * ENTRY_BYTES;
}

bool epi_is_saved_cover(const epi_cover_desc *desc, size_t *tiles)
{
    const uint8_t *bytes = desc->saved;
    if (desc->saved_size < HEADER_BYTES + CHECKSUM_BYTES ||
        (desc->saved_size - HEADER_BYTES - CHECKSUM_BYTES) % ENTRY_BYTES != 0)
        return false;
    uint32_t checksum = 0;
    for (size_t i = 0; i < desc->saved_size - CHECKSUM_BYTES; i++)
        checksum = add_to_checksum(checksum, bytes[i]);
    *tiles = count_entries(desc);
    bool valid = read_number(bytes, 4) == MAGIC && bytes[4] == VERSION && bytes[5] <= 1 &&
                 read_number(bytes + 6, 4) == desc->seed && read_number(bytes + 10, 4) == bits_of_density(desc) &&
                 read_number(entry_at(desc, *tiles), CHECKSUM_BYTES) == checksum;
    for (size_t i = 0; valid && i < *tiles; i++)
        valid = *entry_at(desc, i) <= 1 && is_tile_key(read_number(entry_at(desc, i) + 1, 8));
    return valid;
}

bool epi_is_saved_piece(const epi_cover_desc *desc)
{
    return ((const uint8_t *)desc->saved)[5];
}

// Marks are added at the start of their list, so reading from the end lets a second save equal the first.
void epi_load_cover(epi_world *world, uint32_t bed_index, const epi_cover_desc *desc)
{
    bed *loaded = edit_bed(world, bed_index);
    loaded->is_sparse = epi_is_saved_piece(desc);
    epi_box marked = EMPTY_BOX;
    for (size_t i = count_entries(desc); i-- > 0;) {
        const uint8_t *entry = entry_at(desc, i);
        const uint64_t key = read_number(entry + 1, 8);
        place_set set;
        for (size_t k = 0; k < TILE_PLACES / 64; k++)
            set.words[k] = read_number(entry + 9 + 8 * k, 8);
        epi_set_marks(world, *entry ? loaded->rule | OF_RULE : bed_index, key, &set, true);
        const epi_box cell = epi_box_of_plot(rule_of(world, bed_index), plot_of_tile(tile_of_key(key)));
        box_add_box(&marked, &cell);
    }
    if (loaded->is_sparse)
        loaded->region = box_overlap(&loaded->region, &marked);
}
