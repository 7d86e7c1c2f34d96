// Running a level by a script, as every subcommand does it.
#ifndef EPI_CLI_RUN_H
#define EPI_CLI_RUN_H

#include "load.h"
#include "sim/script.h"

typedef struct run_options {
    epi_level_desc level;
    const char *script; // a path, or NULL
    int broadphase;     // a sim_broadphase
    uint32_t max_bodies;
    bool keep_history; // as in sim_options
} run_options;

#define RUN_DEFAULTS ((run_options){.level = EPI_LEVEL_DEFAULTS})

// clang-format off
#define RUN_OPTIONS(options)                                                                                    \
    {"script", "FILE", "Run the actions in this JSON file", .text = &(options)->script},                        \
    {"broadphase", "tree|sweep16|sweep32", "How bodies find their neighbours (tree)",                           \
     .choice = &(options)->broadphase},                                                                         \
    {"max-bodies", "N", "The most bodies that may exist at once", .count = &(options)->max_bodies, .min = 1},   \
    LOAD_OPTIONS(&(options)->level)
// clang-format on

typedef struct level_run {
    epi_level *level;
    sim_script *script;
    sim *sim;
} level_run;

// These return an exit status, having printed any warnings and errors.

// Loads the level and the script, and runs the actions of step 0. Warns of actions that come after `steps`.
int start_run(level_run *run, const char *path, const run_options *options, uint32_t steps);

// One step, and then the actions that are due.
int step_run(level_run *run);

// Frees a run that is zeroed, started, or failed to start, and warns of the breaks that the budget refused.
void clear_run(level_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(level_run, clear_run)

sim_options run_sim_options(const run_options *options);

#endif
