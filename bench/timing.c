// Clocks and races.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): how POSIX asks for clock_gettime

#include "bench.h"

#include <stdlib.h>
#include <time.h>

#define RUNS_IN_A_TURN 3

int timing_rounds = 15;

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double cpu_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static double time_once(const runner *one)
{
    if (one->prepare)
        one->prepare(one->context);
    clockid_t clock = one->by_wall_clock ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    double start = read_clock(clock);
    one->run(one->context);
    return read_clock(clock) - start;
}

static int compare_doubles(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double typical(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, compare_doubles);
    size_t first = count / 4, end = count - first;
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += samples[i];
    return sum / (double)(end - first);
}

void race(const runner *runners, size_t count, double *seconds)
{
    size_t runs = (size_t)timing_rounds * RUNS_IN_A_TURN;
    g_autofree double *samples = g_new(double, count *runs);
    for (size_t run = 0; run < runs; run += RUNS_IN_A_TURN) {
        for (size_t i = 0; i < count; i++) {
            time_once(&runners[i]);
            for (size_t k = 0; k < RUNS_IN_A_TURN; k++)
                samples[i * runs + run + k] = time_once(&runners[i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        seconds[i] = typical(&samples[i * runs], runs);
}

void race_tenfold(runner small, runner large, double seconds[2])
{
    size_t rounds = (size_t)timing_rounds / 2;
    g_autofree double *smalls = g_new0(double, rounds), *larges = g_new(double, rounds);
    for (size_t round = 0; round < rounds; round++) {
        time_once(&small);
        for (int run = 0; run < 10; run++)
            smalls[round] += time_once(&small) / 10;
        time_once(&large);
        larges[round] = time_once(&large);
    }
    seconds[0] = typical(smalls, rounds);
    seconds[1] = typical(larges, rounds);
}

double time_runner(runner one)
{
    double seconds = 0;
    race(&one, 1, &seconds);
    return seconds;
}
