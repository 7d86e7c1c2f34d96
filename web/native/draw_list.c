// Packs a cull's spans for a WebGL vertex shader, at a cost for each span rather than for each instance.
//
// A slot is one instanced draw: a kind, a level of detail and a handedness. The list is pairs of words:
// - a header for each slot: where its groups start, and how many instances it has;
// - a group for each 32 instances: where the entry before its first is, and a bit for each instance that starts a span;
// - an entry for each span: its first record less its first instance, and the second word of an epi_draw_instance.
#include <epiphyte/epiphyte.h>

enum { GROUP = 32, POSE_BITS = 24 };

typedef struct pair {
    uint32_t at, value;
} pair;

// `firsts` has each kind's first slot. `cursors` is working memory, with a pair for each slot. `list` needs two pairs
// for each slot and three for each span. Returns how many it has.
EPI_API uint32_t epi_pack_draw_list(const epi_span *spans, uint32_t count, const uint32_t *firsts, uint32_t slots,
                                    pair *cursors, pair *list);

static uint32_t slot_of(const epi_span *span, const uint32_t *firsts)
{
    return firsts[span->kind] + 2u * span->lod + (span->flags & EPI_SPAN_MIRRORED);
}

uint32_t epi_pack_draw_list(const epi_span *restrict spans, uint32_t count, const uint32_t *restrict firsts,
                            uint32_t slots, pair *restrict cursors, pair *restrict list)
{
    memset(cursors, 0, slots * sizeof *cursors);
    for (uint32_t i = 0; i < count; i++) {
        pair *total = &cursors[slot_of(&spans[i], firsts)];
        total->at++;
        total->value += spans[i].count;
    }

    uint32_t length = slots;
    for (uint32_t slot = 0; slot < slots; slot++) {
        const pair total = cursors[slot];
        const uint32_t groups = (total.value + GROUP - 1) / GROUP;
        list[slot] = (pair){length, total.value};
        memset(&list[length], 0, groups * sizeof *list);
        cursors[slot] = (pair){length + groups, 0};
        length += groups + total.at;
    }

    for (uint32_t i = 0; i < count; i++) {
        const epi_span span = spans[i];
        if (span.count == 0)
            continue;
        const uint32_t slot = slot_of(&span, firsts), fade = (span.fade & ~1u) | !!(span.flags & EPI_SPAN_FADING_IN);
        const pair next = cursors[slot];
        list[next.at] = (pair){span.first - next.value, span.pose | fade << POSE_BITS};
        list[list[slot].at + next.value / GROUP].value |= 1u << next.value % GROUP;
        cursors[slot] = (pair){next.at + 1, next.value + span.count};
    }

    for (uint32_t slot = 0; slot < slots; slot++) {
        const uint32_t end = list[slot].at + (list[slot].value + GROUP - 1) / GROUP;
        for (uint32_t group = list[slot].at, before = end - 1; group < end; group++) {
            list[group].at = before;
            before += (uint32_t)__builtin_popcount(list[group].value);
        }
    }
    return length;
}
