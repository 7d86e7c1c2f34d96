// Turning a cull's spans into instanced draws.
#include <epiphyte/draw.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW_SPANS = 24, POSE_BITS = 24 };

_Static_assert(EPI_MAX_LODS == 8 && EPI_SPAN_MIRRORED == 1, "a level and a handedness are the key's last four bits");

static uint64_t key_of(const epi_span *span)
{
    return (uint64_t)span->kind << 4 | (span->lod & 7u) << 1 | (span->flags & EPI_SPAN_MIRRORED);
}

static void sort_by_insertion(epi_span *spans, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const epi_span next = spans[i];
        size_t at = i;
        for (; at > 0 && key_of(&spans[at - 1]) > key_of(&next); at--)
            spans[at] = spans[at - 1];
        spans[at] = next;
    }
}

// An American flag sort: a radix sort in place, from the highest bit in which the keys differ. So it makes one pass for
// up to 16 kinds, and goes no more than five deep.
static void sort_spans(epi_span *spans, size_t count)
{
    if (count <= FEW_SPANS) {
        sort_by_insertion(spans, count);
        return;
    }
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= key_of(&spans[i]) ^ key_of(spans);
    if (differing == 0)
        return;
    int shift = 0;
    while (differing >> shift >= DIGITS)
        shift++;

    size_t next[DIGITS], ends[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        ends[key_of(&spans[i]) >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, sum = 0; digit < DIGITS; digit++) {
        next[digit] = sum;
        ends[digit] = sum += ends[digit];
    }
    // Each swap puts one span in its place. What comes back waits for the next sweep, so that no swap waits for
    // another.
    for (bool is_sorted = false; !is_sorted;) {
        is_sorted = true;
        for (size_t digit = 0; digit < DIGITS; digit++) {
            for (size_t at = next[digit]; at < ends[digit]; at++) {
                const epi_span span = spans[at];
                epi_span *place = &spans[next[key_of(&span) >> shift & (DIGITS - 1)]++];
                spans[at] = *place;
                *place = span;
            }
            is_sorted &= next[digit] == ends[digit];
        }
    }
    for (size_t digit = 0, first = 0; shift > 0 && digit < DIGITS; first = ends[digit++])
        sort_spans(spans + first, ends[digit] - first);
}

size_t epi_batch_spans(epi_span *spans, size_t count, epi_batch *batches, size_t capacity, size_t *instance_count)
{
    count = spans ? count : 0;
    sort_spans(spans, count);
    size_t batch_count = 0, instances = 0;
    for (size_t i = 0; i < count; batch_count++) {
        const epi_span *first = &spans[i];
        epi_batch batch = {.kind = first->kind,
                           .lod = first->lod,
                           .mirrored = first->flags & EPI_SPAN_MIRRORED,
                           .spans.first = (uint32_t)i,
                           .instances.first = (uint32_t)instances};
        for (; i < count && key_of(&spans[i]) == key_of(first); i++) {
            batch.spans.count++;
            batch.instances.count += spans[i].count;
            batch.fades |= spans[i].fade > 0 || spans[i].flags & EPI_SPAN_FADING_IN;
        }
        instances += batch.instances.count;
        if (batches && batch_count < capacity)
            batches[batch_count] = batch;
    }
    if (instance_count)
        *instance_count = instances;
    return batch_count;
}

epi_status epi_read_instances(const epi_span *spans, size_t count, epi_draw_instance *instances)
{
    if (count > 0 && (!spans || !instances))
        return EPI_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (spans[i].pose >> POSE_BITS)
            return EPI_BAD_NUMBER;
    for (size_t i = 0; i < count; i++) {
        const epi_span span = spans[i];
        const uint32_t fade = (span.fade & ~1u) | (span.flags & EPI_SPAN_FADING_IN ? 1 : 0);
        for (uint32_t k = 0; k < span.count; k++)
            *instances++ = (epi_draw_instance){span.first + k, span.pose | fade << POSE_BITS};
    }
    return EPI_OK;
}
