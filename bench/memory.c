// How much memory is held, and the most that was.
#include "bench.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

void give_back_free_memory(void)
{
    malloc_trim(0);
}

// --- In the core ---

static size_t counted_bytes, most_counted_bytes;

static void *resize(void *user G_GNUC_UNUSED, void *memory, size_t old_size, size_t new_size)
{
    counted_bytes += new_size - old_size;
    most_counted_bytes = MAX(most_counted_bytes, counted_bytes);
    return realloc(memory, new_size);
}

static void release(void *user G_GNUC_UNUSED, void *memory, size_t size)
{
    counted_bytes -= size;
    free(memory);
}

const epi_allocator counting_allocator = {resize, release, NULL};

double core_peak(const epi_world *world, work_function *work, void *context)
{
    size_t others = counted_bytes - stats_of(world).bytes;
    most_counted_bytes = counted_bytes;
    work(context);
    return (double)(most_counted_bytes - others);
}

// --- In the whole process ---

static double most_resident_bytes(void)
{
    g_autofree char *status = NULL;
    const char *line = g_file_get_contents("/proc/self/status", &status, NULL, NULL) ? strstr(status, "VmHWM:") : NULL;
    expect(line, "cannot read the peak of memory from /proc/self/status");
    return 1024 * g_ascii_strtod(line + strlen("VmHWM:"), NULL);
}

double process_peak(work_function *work, void *context)
{
    give_back_free_memory();
    FILE *control = fopen("/proc/self/clear_refs", "w");
    expect(control, "cannot open /proc/self/clear_refs");
    fputs("5", control); // makes the peak what is resident now; see proc(5)
    expect(fclose(control) == 0, "cannot reset the peak of memory");
    double before = most_resident_bytes();
    work(context);
    return most_resident_bytes() - before;
}
