// Each thread takes the largest model that is left. The models do not depend on how many threads there are.
#include "gltf/decode/backlog.h"

#include "gltf/limit.h"

enum { MOST_THREADS = 16 };

typedef struct job {
    const GArray *backlog;
    int begun; // atomic
} job;

static size_t work_bytes(const epi_backlog_entry *entry)
{
    return epi_model_work_bytes(entry->model);
}

static gint compare_entries(gconstpointer a, gconstpointer b)
{
    return work_bytes(a) > work_bytes(b) ? -1 : work_bytes(a) < work_bytes(b);
}

static gpointer work(gpointer data)
{
    job *shared = data;
    for (guint i; (i = (guint)g_atomic_int_add(&shared->begun, 1)) < shared->backlog->len;) {
        const epi_backlog_entry *entry = &g_array_index(shared->backlog, epi_backlog_entry, i);
        epi_model_simplify(entry->model, entry->mode);
    }
    return NULL;
}

// As many as have a core, a model and memory. The C library may set aside this much for each.
static guint count_threads(const GArray *backlog)
{
    const size_t for_a_thread = 160 * EPI_MEBIBYTE;
    size_t bytes = 0;
    guint count = 0;
    while (count < MIN(backlog->len, MIN(g_get_num_processors(), MOST_THREADS)) &&
           epi_has_memory(bytes += work_bytes(&g_array_index(backlog, epi_backlog_entry, count)) +
                                   (count > 0 ? for_a_thread : 0)))
        count++;
    return count;
}

void epi_clear_backlog(GArray *backlog)
{
    g_array_sort(backlog, compare_entries);
    job shared = {backlog, 0};
    GThread *helpers[MOST_THREADS];
    guint count = 0;
    for (guint wanted = count_threads(backlog);
         count + 1 < wanted && (helpers[count] = g_thread_try_new("levels", work, &shared, NULL));)
        count++;
    work(&shared);
    while (count > 0)
        g_thread_join(helpers[--count]);
    g_array_set_size(backlog, 0);
}
