// Packs a cull's spans for a WebGL vertex shader, at a cost for each span rather than for each instance.
//
// A slot is one instanced draw: each kind has two for each of EPI_MAX_LODS, of which the second is mirrored. The list
// is pairs of words:
// - a header for each slot: the number of its first instance, and how many it has;
// - a group for each 32 instances, at their number over 32: where the entry before its first is, and a bit for each
//   instance that starts a span;
// - an entry for each span: its first record less its first instance, and the second word of an epi_draw_instance.
#include <epiphyte/epiphyte.h>

enum { GROUP = 32, POSE_BITS = 24 };

typedef struct pair {
    uint32_t at, value;
} pair;

// `cursors` is working memory, with a pair for each slot. `list` needs two pairs for each slot and three for each span.
// Returns how many it has.
EPI_API uint32_t epi_pack_draw_list(const epi_span *spans, uint32_t count, uint32_t slots, pair *cursors, pair *list);

static uint32_t slot_of(const epi_span *span)
{
    return 2 * (span->kind * EPI_MAX_LODS + span->lod) + (span->flags & EPI_SPAN_MIRRORED);
}

// Writes the headers, and starts each cursor at its slot's first entry and instance. Returns where the groups end.
static uint32_t lay_out(const epi_span *restrict spans, uint32_t count, uint32_t slots, pair *restrict cursors,
                        pair *restrict list)
{
    memset(cursors, 0, slots * sizeof *cursors);
    for (const epi_span *span = spans; span < spans + count; span++) {
        pair *total = &cursors[slot_of(span)];
        total->at++;
        total->value += span->count;
    }

    uint32_t end = slots;
    for (uint32_t slot = 0; slot < slots; slot++) {
        list[slot] = (pair){end * GROUP, cursors[slot].value};
        end += (cursors[slot].value + GROUP - 1) / GROUP;
    }
    for (uint32_t slot = 0, entry = end; slot < slots; slot++) {
        const uint32_t entries = cursors[slot].at;
        cursors[slot] = (pair){entry, list[slot].at};
        entry += entries;
    }
    return end;
}

uint32_t epi_pack_draw_list(const epi_span *restrict spans, uint32_t count, uint32_t slots, pair *restrict cursors,
                            pair *restrict list)
{
    const uint32_t groups_end = lay_out(spans, count, slots, cursors, list);
    memset(&list[slots], 0, (groups_end - slots) * sizeof *list);

    for (const epi_span *span = spans; span < spans + count; span++) {
        pair *cursor = &cursors[slot_of(span)];
        const pair next = *cursor;
        const uint32_t fade = (span->fade & ~1u) | !!(span->flags & EPI_SPAN_FADING_IN);
        list[next.at] = (pair){span->first - next.value, span->pose | fade << POSE_BITS};
        list[next.value / GROUP].value |= 1u << next.value % GROUP;
        *cursor = (pair){next.at + 1, next.value + span->count};
    }

    for (uint32_t group = slots, before = groups_end - 1; group < groups_end; group++) {
        list[group].at = before;
        before += (uint32_t)__builtin_popcount(list[group].value);
    }
    return groups_end + count;
}
