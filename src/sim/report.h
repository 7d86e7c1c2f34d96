// The state of a running level and the events of its run, as JSON.
#ifndef EPI_SIM_REPORT_H
#define EPI_SIM_REPORT_H

#include "sim/sim.h"

#include <stdio.h>

// Writes one object as it goes, so its size costs no memory. There are events only with `keep_history`.
// `plants` is from sim_find_plants, or NULL.
void sim_write_report(const sim *s, const GArray *plants, FILE *file);

const char *sim_motion_name(epi_level_motion motion);

typedef struct sim_totals {
    uint64_t decor, riding; // markers too, and those of them that a body carries
    uint64_t reattached, orphaned;
} sim_totals;

sim_totals sim_count(const sim *s);

#endif
