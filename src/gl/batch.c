// Sorts a pass's spans into batches, and uploads their entries.
#include "gl/batch.h"

#include "gl/failure.h"

enum { BUCKETS_FOR_KIND = 2 * EPI_MAX_LODS };

typedef struct gl_group {
    uint32_t entry, starts;
} gl_group;

// A batch while it is made. `entries` and `instances` first count, and then say where the next span goes.
typedef struct gl_bucket {
    uint32_t entries, instances, repeats;
    uint32_t first_group; // UINT32_MAX if the batch is listed
    gl_group open;        // the group that the next span starts in
    bool fades;
} gl_bucket;

void epi_gl_init_batches(gl_batches *batches)
{
    *batches = (gl_batches){.list = g_array_new(false, false, sizeof(gl_batch))};
}

void epi_gl_free_batches(gl_batches *batches)
{
    g_array_unref(batches->list);
    epi_gl_free_table(&batches->table);
    g_free(batches->spans.items);
}

void epi_gl_free_sorter(gl_sorter *sorter)
{
    g_free(sorter->spans.items);
    g_free(sorter->buckets);
}

// Zeroed room for `count` items or more, in place of `old`. NULL, with no capacity, if there is no memory.
static void *regrow(void *old, size_t *capacity, size_t count, size_t item_bytes)
{
    g_free(old);
    size_t wanted = count + count / 4 + 64;
    void *items = g_try_malloc0_n(wanted, item_bytes);
    *capacity = items ? wanted : 0;
    return items;
}

static epi_status cull(const epi_world *world, const epi_view *view, gl_spans *spans)
{
    epi_status status = epi_cull(world, view, spans->items, spans->capacity, &spans->count);
    if (status != EPI_OK || spans->count <= spans->capacity)
        return status;
    spans->items = regrow(spans->items, &spans->capacity, spans->count, sizeof(epi_span));
    return spans->items ? epi_cull(world, view, spans->items, spans->capacity, &spans->count) : EPI_NO_MEMORY;
}

static size_t bucket_index(size_t kind, size_t lod, size_t mirrored)
{
    return kind * BUCKETS_FOR_KIND + 2 * lod + mirrored;
}

static size_t bucket_of_span(const epi_span *span)
{
    return bucket_index(span->kind, span->lod, span->flags & EPI_SPAN_MIRRORED);
}

// A span's kind, level, fade and flags, as one word.
static uint64_t look_of(const epi_span *span)
{
    static const epi_span kept = {.kind = UINT32_MAX, .lod = UINT8_MAX, .fade = UINT8_MAX, .flags = UINT8_MAX};
    _Static_assert(sizeof kept - offsetof(epi_span, kind) == sizeof(uint64_t), "a span ends with those and its count");
    uint64_t word, mask;
    memcpy(&word, (const char *)span + offsetof(epi_span, kind), sizeof word);
    memcpy(&mask, (const char *)&kept + offsetof(epi_span, kind), sizeof mask);
    return word & mask;
}

static gl_bucket *bucket_of(const gl_sorter *sorter, const gl_batch *batch)
{
    return &sorter->buckets[bucket_index(batch->kind, batch->lod, batch->mirrored)];
}

// Finer levels are nearer, so drawing them first hides more of the rest.
static gint compare_batches(gconstpointer left, gconstpointer right)
{
    const gl_batch *a = left, *b = right;
    if (a->lod != b->lod)
        return a->lod - b->lod;
    return a->kind != b->kind ? (a->kind < b->kind ? -1 : 1) : a->mirrored - b->mirrored;
}

// Here and below, a stretch of spans with one look is taken in an inner loop that keeps its bucket in registers.
static void count_spans(gl_sorter *sorter, uint32_t kinds, GArray *list)
{
    for (const epi_span *span = sorter->spans.items, *end = span + sorter->spans.count; span != end;) {
        const epi_span *first = span;
        uint64_t look = look_of(first);
        uint32_t instances = 0;
        do
            instances += span->count;
        while (++span != end && look_of(span) == look);
        if (first->kind >= kinds)
            continue;

        gl_bucket *bucket = &sorter->buckets[bucket_of_span(first)];
        if (bucket->entries == 0) {
            gl_batch batch = {.kind = first->kind, .lod = first->lod, .mirrored = first->flags & EPI_SPAN_MIRRORED};
            g_array_append_val(list, batch);
        }
        bucket->entries += (uint32_t)(span - first);
        bucket->instances += instances;
        bucket->fades |= first->fade > 0 || first->flags & EPI_SPAN_FADING_IN;
        bucket->repeats += first->flags & EPI_SPAN_FADING_IN ? instances : 0;
    }
    g_array_sort(list, compare_batches);
}

static uint32_t groups_for(uint32_t instances)
{
    return (instances + GROUP_INSTANCES - 1) / GROUP_INSTANCES;
}

// Gives each batch its place in the table. Returns the table's length in words.
static size_t lay_out(gl_sorter *sorter, GArray *list)
{
    gl_batch *batches = (gl_batch *)list->data;
    uint32_t groups = 0;
    for (gl_batch *batch = batches; batch != batches + list->len; batch++) {
        const gl_bucket *bucket = bucket_of(sorter, batch);
        batch->instances = bucket->instances;
        batch->repeats = bucket->repeats;
        batch->fades = bucket->fades;
        batch->listed = bucket->entries + 2 * groups_for(batch->instances) >= batch->instances;
        if (!batch->listed) {
            batch->first_group = groups;
            groups += groups_for(batch->instances);
        }
    }
    uint32_t words = 2 * groups;
    for (gl_batch *batch = batches; batch != batches + list->len; batch++) {
        gl_bucket *bucket = bucket_of(sorter, batch);
        batch->first_entry = words;
        words += batch->listed ? batch->instances : bucket->entries;
        *bucket = (gl_bucket){.entries = batch->first_entry,
                              .first_group = batch->listed ? UINT32_MAX : batch->first_group,
                              .open = {batch->first_entry - 1, 0}};
    }
    return words;
}

static uint32_t fade_bits(const epi_span *span)
{
    return (span->flags & EPI_SPAN_FADING_IN ? ENTRY_RECORDS : 0) | (uint32_t)(span->fade >> 2) << 26;
}

static uint32_t entry_of(const epi_span *span, uint32_t instance, uint32_t fade)
{
    return ((span->first - instance) & (ENTRY_RECORDS - 1)) | fade;
}

// Each of these two writes the stretch that starts at `span`, and returns its end.

static const epi_span *write_listed(gl_bucket *bucket, const epi_span *span, const epi_span *end, uint32_t *words)
{
    uint64_t look = look_of(span);
    uint32_t fade = fade_bits(span);
    uint32_t instance = bucket->instances, *entries = words + bucket->entries;
    do {
        uint32_t entry = entry_of(span, instance, fade);
        for (uint32_t stop = instance + span->count; instance != stop; instance++)
            entries[instance] = entry;
    } while (++span != end && look_of(span) == look);
    bucket->instances = instance;
    return span;
}

static const epi_span *write_grouped(gl_bucket *bucket, const epi_span *span, const epi_span *end, uint32_t *words)
{
    uint64_t look = look_of(span);
    uint32_t fade = fade_bits(span);
    gl_group *groups = (gl_group *)words + bucket->first_group, open = bucket->open;
    uint32_t instance = bucket->instances, entry = bucket->entries;
    do {
        uint32_t next = instance + span->count;
        uint32_t first = instance / GROUP_INSTANCES, last = (next - 1) / GROUP_INSTANCES;
        words[entry] = entry_of(span, instance, fade);
        // A span touches at most three groups. Where it touches fewer, the last write wins, with no branch.
        const gl_group continued = {entry++, 0};
        open.starts |= 1u << instance % GROUP_INSTANCES;
        groups[last] = continued;
        groups[(first + last) / 2] = continued;
        groups[first] = open;
        open = next / GROUP_INSTANCES == first ? open : continued;
        instance = next;
    } while (++span != end && look_of(span) == look);
    *bucket = (gl_bucket){entry, instance, 0, bucket->first_group, open, false};
    return span;
}

static void write_spans(gl_sorter *sorter, uint32_t kinds, uint32_t *words)
{
    for (const epi_span *span = sorter->spans.items, *end = span + sorter->spans.count; span != end;) {
        gl_bucket *bucket = span->kind < kinds ? &sorter->buckets[bucket_of_span(span)] : NULL;
        if (!bucket)
            span++;
        else if (bucket->first_group == UINT32_MAX)
            span = write_listed(bucket, span, end, words);
        else
            span = write_grouped(bucket, span, end, words);
    }
}

static bool upload(gl_batches *batches, gl_sorter *sorter, uint32_t kinds, uint64_t *uploaded)
{
    size_t bytes = lay_out(sorter, batches->list) * sizeof(uint32_t);
    // A record has four texels and at most two entries, so a world that fits the limit has entries that do.
    if (!epi_gl_reserve_table(&batches->table, GL_R32UI, bytes, sorter->max_texels * sizeof(uint32_t)))
        return false;

    glBindBuffer(GL_COPY_WRITE_BUFFER, batches->table.buffer);
    void *mapped =
        glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)bytes, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!mapped)
        return false;
    write_spans(sorter, kinds, mapped);
    *uploaded += bytes;
    return glUnmapBuffer(GL_COPY_WRITE_BUFFER);
}

static bool sort_spans(gl_batches *batches, gl_sorter *sorter, uint32_t kinds, uint64_t *uploaded)
{
    size_t buckets = (size_t)kinds * BUCKETS_FOR_KIND;
    if (buckets >= sorter->bucket_capacity)
        sorter->buckets = regrow(sorter->buckets, &sorter->bucket_capacity, buckets, sizeof(gl_bucket));
    if (!sorter->buckets)
        return false;
    count_spans(sorter, kinds, batches->list);
    bool sorted = batches->list->len == 0 || upload(batches, sorter, kinds, uploaded);
    for (guint i = 0; i < batches->list->len; i++)
        *bucket_of(sorter, &g_array_index(batches->list, gl_batch, i)) = (gl_bucket){0};
    return sorted;
}

static bool same_spans(const gl_spans *a, const gl_spans *b)
{
    return a->count == b->count && (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof(epi_span)) == 0);
}

bool epi_gl_cull_batches(gl_batches *batches, gl_sorter *sorter, const epi_world *world, const epi_view *view,
                         uint32_t kinds, uint64_t *uploaded, epi_error *error)
{
    epi_status status = cull(world, view, &sorter->spans);
    if (status != EPI_OK)
        return epi_gl_fail(error, "cannot cull the scene: %s", epi_status_text(status));
    if (batches->kinds == kinds && same_spans(&sorter->spans, &batches->spans))
        return true;

    g_array_set_size(batches->list, 0);
    batches->spans.count = 0;
    if (!sort_spans(batches, sorter, kinds, uploaded)) {
        g_array_set_size(batches->list, 0);
        return epi_gl_fail(error, "no memory for a list of %zu spans of decor", sorter->spans.count);
    }
    gl_spans spare = batches->spans;
    batches->spans = sorter->spans;
    batches->kinds = kinds;
    sorter->spans = spare;
    return true;
}
