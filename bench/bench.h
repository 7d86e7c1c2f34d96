// What every part of the benchmark shares: timing, checking and reporting.
#ifndef EPI_BENCH_BENCH_H
#define EPI_BENCH_BENCH_H

#include <epiphyte/epiphyte.h>
#include <glib.h>

// The benchmark's sections, as main.c lists them.
void bench_frame(void);
void bench_follow(void);
void bench_export(void);
void bench_cull(void);
void bench_break(void);
void bench_chip(void);
void bench_cover(void);
void bench_travel(void);
void bench_forest(void);
void bench_submit(void);
void bench_frames(void);
void bench_rivals(void);
void bench_awkward(void);
void bench_churn(void);
void bench_growth(void);
void bench_physics(void);
void bench_fracture(void);
void bench_draw(void);

// --- Timing ---

typedef void work_function(void *context);

typedef struct runner {
    work_function *run;
    work_function *prepare; // before each run, untimed. May be NULL
    void *context;
    bool by_wall_clock; // for work on other threads or a GPU. Otherwise the calling thread's CPU time
} runner;

extern int timing_rounds;

// Gives each runner's typical seconds. They take turns, a few runs at a time, so that a change in the
// machine's speed meets them all; the first run of each turn warms the caches and is not counted.
void race(const runner *runners, size_t count, double *seconds);

// The same for a work and one ten times its size. Ten runs of the first make one sample, so that both
// meet as much of whatever else the machine does.
void race_tenfold(runner small, runner large, double seconds[2]);

double time_runner(runner one);
double cpu_seconds(void);

// The mean of the middle half, which sorts the samples. Like a median it ignores outliers, but it does not
// leap between two values when the machine switches between two speeds.
double typical(double *samples, size_t count);

// --- Checking ---

// Ends the program with status 1 unless `condition` holds.
void expect(bool condition, const char *what);
void expect_ok(epi_status status);

epi_stats stats_of(const epi_world *world);

// --- Memory ---

// What the C library's allocator has given out, to anyone.
double heap_bytes(void);

// Afterwards every allocation gets pages that it must fault in, as in a new process.
void give_back_free_memory(void);

// The C library's, with a tally. Every world here has it.
extern const epi_allocator counting_allocator;

// The most that a world holds during some work.
double core_peak(const epi_world *world, work_function *work, void *context);

// The most that some work adds to the process's resident memory.
double process_peak(work_function *work, void *context);

// --- Reporting ---

void start_report(bool as_json);
void report_heading(const char *heading);

// Writes NAME_SUFFIX into `key`, and returns it.
const char *join_key(char key[static 64], const char *name, const char *suffix);

// A figure. `key` is its name in JSON, and the rest says what it is and how it came about.
void report(const char *key, double value, const char *format, ...) G_GNUC_PRINTF(3, 4);

// The rival's time over ours. JSON also gets both times, as KEY_ours_ms and KEY_rival_ms.
void report_ratio(const char *key, double ours, double rival, const char *work, const char *rival_name);

// The large size's time over the small one's, with both in JSON as KEY_small_ms and KEY_large_ms.
void report_growth(const char *key, double small, double large, const char *work);

void end_report(void);

#endif
