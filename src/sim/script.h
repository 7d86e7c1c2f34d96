// Scripts: JSON lists of actions, each to run once a given number of steps is done.
#ifndef EPI_SIM_SCRIPT_H
#define EPI_SIM_SCRIPT_H

#include "sim/sim.h"

typedef struct sim_script sim_script;

sim_script *sim_script_read(const char *path, epi_error *error);
// `name` stands for the file in messages.
sim_script *sim_script_parse(const char *text, size_t length, const char *name, epi_error *error);
void sim_script_free(sim_script *script);

// Runs the actions that are due now that the sim has done this many steps, so call it once before the
// first step and once after each. False if one names a body that is not there, or several.
// `script` may be NULL.
bool sim_script_run_due(const sim_script *script, sim *s, epi_error *error);

// How many actions come after this many steps, and so would not run.
size_t sim_script_count_after(const sim_script *script, uint32_t steps);

#endif
