// The GPU's copies of a world's records and poses, kept up to date by the ranges that change.
#include "gl/table.h"

#include "gl/batch.h"
#include "gl/failure.h"

// Past a few ranges, the rows between close neighbours are sent again instead. A call costs a driver about as much as
// copying the widest gap does.
enum { FEW_RANGES = 16, WIDEST_GAP_BYTES = 16384, TEXEL_BYTES = 16 };

bool epi_gl_reserve_table(gl_table *table, GLenum format, size_t bytes, size_t limit)
{
    if (table->buffer && bytes <= table->capacity)
        return true;
    size_t capacity = MIN(MAX(bytes + bytes / 4, 4096), limit) & ~(size_t)3;
    GLuint buffer = 0;
    GLint64 granted = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)capacity, NULL, GL_DYNAMIC_DRAW);
    glGetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &granted);
    if ((size_t)granted < bytes) {
        glDeleteBuffers(1, &buffer);
        return false;
    }
    if (table->buffer) {
        glBindBuffer(GL_COPY_READ_BUFFER, table->buffer);
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, (GLsizeiptr)table->capacity);
    }
    epi_gl_free_table(table);
    *table = (gl_table){.buffer = buffer, .capacity = capacity};
    glGenTextures(1, &table->texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_BUFFER, table->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
    return true;
}

void epi_gl_free_table(gl_table *table)
{
    glDeleteTextures(1, &table->texture);
    glDeleteBuffers(1, &table->buffer);
}

void epi_gl_init_tables(gl_tables *tables, size_t max_texels)
{
    *tables = (gl_tables){.ranges = g_array_new(false, false, sizeof(epi_range)), .max_texels = max_texels};
    glGenBuffers(1, &tables->staging);
}

void epi_gl_free_tables(gl_tables *tables)
{
    epi_gl_free_table(&tables->records);
    epi_gl_free_table(&tables->record_poses);
    epi_gl_free_table(&tables->poses);
    epi_gl_free_table(&tables->values);
    glDeleteBuffers(1, &tables->staging);
    g_array_unref(tables->ranges);
}

// --- What changed ---

typedef enum row_type { RECORDS, RECORD_POSES, VALUES, POSES } row_type;

// Where a table's rows come from.
typedef struct source {
    const epi_world *world;
    const epi_frame *frame;
    row_type type;
    size_t row_bytes;
    uint32_t length;
} source;

static void merge_ranges(GArray *ranges, size_t widest_gap)
{
    epi_range *all = (epi_range *)ranges->data, *last = all;
    for (guint i = 1; i < ranges->len; i++) {
        if (all[i].first - (last->first + last->count) <= widest_gap)
            last->count = all[i].first + all[i].count - last->first;
        else
            *++last = all[i];
    }
    g_array_set_size(ranges, (guint)(last - all) + 1);
}

static void list_changes(gl_tables *tables, const source *from)
{
    GArray *ranges = g_array_set_size(tables->ranges, 0);
    epi_range range = {0};
    if (!tables->filled) {
        range.count = from->length;
        g_array_append_vals(ranges, &range, range.count > 0);
        return;
    }
    while (from->type == POSES ? epi_next_changed_poses(from->world, from->frame, &range)
                               : epi_next_changed_records(from->world, &range))
        g_array_append_val(ranges, range);
    for (size_t gap = 2; ranges->len > FEW_RANGES && gap * from->row_bytes <= WIDEST_GAP_BYTES; gap *= 2)
        merge_ranges(ranges, gap);
}

// --- Uploading ---

static bool read_rows(const source *from, epi_range range, void *rows)
{
    if (from->type == RECORDS)
        return epi_read_records(from->world, range, rows) == EPI_OK;
    if (from->type == RECORD_POSES)
        return epi_read_record_poses(from->world, range, rows) == EPI_OK;
    if (from->type == VALUES)
        return epi_read_record_values(from->world, range, rows) == EPI_OK;
    return epi_read_poses(from->world, from->frame, range, rows) == EPI_OK;
}

// Writes the ranges one after another into the buffer bound to `target`, in place of all that it held.
static bool write_mapped(GLenum target, size_t bytes, const source *from, const GArray *ranges)
{
    char *rows = glMapBufferRange(target, 0, (GLsizeiptr)bytes, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!rows)
        return false;
    bool read = true;
    for (guint i = 0; i < ranges->len && read; i++) {
        epi_range range = g_array_index(ranges, epi_range, i);
        read = read_rows(from, range, rows);
        rows += range.count * from->row_bytes;
    }
    return glUnmapBuffer(target) && read;
}

// Less than a whole table goes through a fresh buffer, because mapping around rows that stay would wait for the GPU.
static bool upload(gl_tables *tables, const gl_table *table, const source *from, uint64_t *uploaded)
{
    const GArray *ranges = tables->ranges;
    const epi_range *all = (const epi_range *)ranges->data;
    if (ranges->len == 0)
        return true;
    size_t bytes = 0;
    for (guint i = 0; i < ranges->len; i++)
        bytes += all[i].count * from->row_bytes;
    *uploaded += bytes;

    glBindBuffer(GL_COPY_WRITE_BUFFER, table->buffer);
    if (all->count == from->length)
        return write_mapped(GL_COPY_WRITE_BUFFER, bytes, from, ranges);
    glBindBuffer(GL_COPY_READ_BUFFER, tables->staging);
    glBufferData(GL_COPY_READ_BUFFER, (GLsizeiptr)bytes, NULL, GL_STREAM_DRAW);
    if (!write_mapped(GL_COPY_READ_BUFFER, bytes, from, ranges))
        return false;
    for (size_t i = 0, offset = 0; i < ranges->len; offset += all[i++].count * from->row_bytes)
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)offset,
                            (GLintptr)(all[i].first * from->row_bytes), (GLsizeiptr)(all[i].count * from->row_bytes));
    return true;
}

static bool make_room(gl_tables *tables, const epi_stats *world, epi_error *error)
{
    size_t limit = tables->max_texels * TEXEL_BYTES;
    size_t most_records = MIN(limit / sizeof(epi_record), ENTRY_RECORDS), most_poses = limit / sizeof(epi_draw_pose);
    if (world->records > most_records || world->poses > most_poses)
        return epi_gl_fail(error,
                           "the world has %u decor records and %u poses, but texture buffers of %zu texels hold "
                           "only %zu and %zu; use less decor",
                           world->records, world->poses, tables->max_texels, most_records, most_poses);
    return (epi_gl_reserve_table(&tables->records, GL_RGBA32UI, world->records * sizeof(epi_record), limit) &&
            epi_gl_reserve_table(&tables->record_poses, GL_R32UI, world->records * sizeof(uint32_t), limit / 4) &&
            (!tables->has_values ||
             epi_gl_reserve_table(&tables->values, GL_R32F, world->records * sizeof(float), limit / 4)) &&
            epi_gl_reserve_table(&tables->poses, GL_RGBA32F, world->poses * sizeof(epi_draw_pose), limit)) ||
           epi_gl_fail(error, "no graphics memory for %u decor; use less", world->decor);
}

bool epi_gl_update_tables(gl_tables *tables, epi_world *world, const epi_frame *frame, epi_draw_stats *stats,
                          epi_error *error)
{
    epi_stats lengths;
    epi_read_stats(world, &lengths, sizeof lengths);
    if (!make_room(tables, &lengths, error))
        return false;
    const source records = {world, frame, RECORDS, sizeof(epi_record), lengths.records};
    const source record_poses = {world, frame, RECORD_POSES, sizeof(uint32_t), lengths.records};
    const source values = {world, frame, VALUES, sizeof(float), lengths.records};
    const source poses = {world, frame, POSES, sizeof(epi_draw_pose), lengths.poses};

    list_changes(tables, &records);
    bool uploaded = upload(tables, &tables->records, &records, &stats->record_bytes) &&
                    upload(tables, &tables->record_poses, &record_poses, &stats->record_bytes) &&
                    (!tables->has_values || upload(tables, &tables->values, &values, &stats->record_bytes));
    list_changes(tables, &poses);
    tables->filled = uploaded && upload(tables, &tables->poses, &poses, &stats->pose_bytes);
    if (!tables->filled)
        return epi_gl_fail(error, "the GL driver cannot take the world's %u decor; it may be out of memory",
                           lengths.decor);
    epi_clear_changes(world, frame);
    return true;
}
