// Bit tricks that C17 lacks.
#ifndef EPI_CORE_BITS_H
#define EPI_CORE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// clang-cl has them, though it does not define __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define HAS_GNU_EXTENSIONS 1
#endif

#ifdef HAS_GNU_EXTENSIONS
#define UNLIKELY(test) __builtin_expect(test, 0)
#define NOT_INLINED __attribute__((noinline))
#else
#define UNLIKELY(test) (test)
#define NOT_INLINED
#endif

// No index: the end of a list, an empty tree, a missing key.
#define NONE UINT32_MAX

// `bits` must not be zero.
static inline uint32_t lowest_bit(uint64_t bits)
{
#ifdef HAS_GNU_EXTENSIONS
    return (uint32_t)__builtin_ctzll(bits);
#else
    uint32_t index = 0;
    for (; !(bits & 1); bits >>= 1)
        index++;
    return index;
#endif
}

// `bits` must not be zero.
static inline uint32_t highest_bit(uint32_t bits)
{
#ifdef HAS_GNU_EXTENSIONS
    return 31 - (uint32_t)__builtin_clz(bits);
#else
    uint32_t index = 0;
    while (bits >>= 1)
        index++;
    return index;
#endif
}

static inline void set_bit(uint64_t *words, size_t index)
{
    words[index / 64] |= (uint64_t)1 << index % 64;
}

static inline void clear_bit(uint64_t *words, size_t index)
{
    words[index / 64] &= ~((uint64_t)1 << index % 64);
}

static inline bool has_bit(const uint64_t *words, size_t index)
{
    return words[index / 64] >> index % 64 & 1;
}

// The first bit from `from` on that is set, or with `wanted` false is clear. `end` if there is none before that.
static inline uint32_t find_bit(const uint64_t *words, uint32_t from, uint32_t end, bool wanted)
{
    for (; from < end; from += 64 - from % 64) {
        uint64_t found = (wanted ? words[from / 64] : ~words[from / 64]) >> from % 64;
        if (found)
            return lowest_bit(found) < end - from ? from + lowest_bit(found) : end;
    }
    return end;
}

// How many turns ahead a loop asks for memory that it will reach in no order.
#define LOOK_AHEAD 16

// And how many bytes ahead, for memory that it goes through in order.
#define PREFETCH_DISTANCE 2048

static inline void prefetch(const void *address)
{
#ifdef HAS_GNU_EXTENSIONS
    __builtin_prefetch(address, 0, 3);
    __asm__ volatile(""); // or GCC finds that a function which only prefetches has no effect, and drops its calls
#else
    (void)address;
#endif
}

// The address that this makes need not exist.
static inline void prefetch_beyond(const void *address, ptrdiff_t bytes)
{
    prefetch((const void *)((uintptr_t)address + (uintptr_t)bytes)); // NOLINT(performance-no-int-to-ptr): see above
}

// For a loop that reads or writes in order, since the processor's own prefetching stops at each page.
static inline void prefetch_ahead(const void *address)
{
    prefetch_beyond(address, PREFETCH_DISTANCE);
}

static inline void prefetch_lines(const void *address, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += 64)
        prefetch((const char *)address + offset);
}

static inline void prefetch_lines_ahead(const void *address, size_t bytes)
{
    for (size_t offset = 0; offset < bytes; offset += 64)
        prefetch_ahead((const char *)address + offset);
}

#define PAGE_BYTES 4096u

// For a long read from memory that calls it for each 128 bytes or more often. The processor fetches several pages at
// once faster than one after another, so this asks for two lines of each of the next four in turn.
static inline void prefetch_pages_ahead(const void *address)
{
    const uintptr_t within = (uintptr_t)address % (4 * PAGE_BYTES), turn = within / 128;
    const ptrdiff_t ahead = (ptrdiff_t)((4 + turn % 4) * PAGE_BYTES + turn / 4 * 128 - within);
    prefetch_beyond(address, ahead);
    prefetch_beyond(address, ahead + 64);
}

// Every bit of the result depends on every bit of the key.
static inline uint32_t scramble(uint64_t key)
{
    key = (key ^ key >> 31) * 0x9e3779b97f4a7c15u;
    key = (key ^ key >> 29) * 0x9e3779b97f4a7c15u;
    return (uint32_t)(key >> 32);
}

// A generation is odd while its id lives.
static inline bool is_alive(uint32_t generation, uint32_t id_generation)
{
    return generation == id_generation && generation % 2 == 1;
}

static inline uint32_t min_count(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_count(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

#endif
