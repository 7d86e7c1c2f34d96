// Running a level by a script, as every subcommand does it.
#include "run.h"

#include "output.h"

sim_options run_sim_options(const run_options *options)
{
    return (sim_options){.broadphase = (sim_broadphase)options->broadphase,
                         .max_bodies = options->max_bodies,
                         .keep_history = options->keep_history};
}

static int run_due_actions(level_run *run)
{
    epi_error error;
    bool done = sim_script_run_due(run->script, run->sim, &error);
    for (const char *warning; (warning = sim_take_urgent_warning(run->sim));)
        print_warning("%s", warning);
    return done ? EXIT_DONE : failure("%s", error.message);
}

int start_run(level_run *run, const char *path, const run_options *options, uint32_t steps)
{
    epi_error error;
    if (options->script && !(run->script = sim_script_read(options->script, &error)))
        return failure("%s", error.message);
    if (!(run->level = load_level(path, &options->level)))
        return EXIT_FAILED;
    sim_options settings = run_sim_options(options);
    if (!(run->sim = sim_create(run->level, &settings, &error)))
        return failure("%s", error.message);

    size_t late = run->script ? sim_script_count_after(run->script, steps) : 0;
    if (late > 0)
        print_warning("%s: %zu of its actions would run after the last step, %u; raise --steps", options->script, late,
                      steps);
    return run_due_actions(run);
}

int step_run(level_run *run)
{
    sim_step(run->sim);
    return run_due_actions(run);
}

void clear_run(level_run *run)
{
    for (const char *warning; run->sim && (warning = sim_take_warning(run->sim));)
        print_warning("%s", warning);
    g_clear_pointer(&run->sim, sim_destroy);
    g_clear_pointer(&run->script, sim_script_free);
    g_clear_pointer(&run->level, epi_destroy_level);
}
