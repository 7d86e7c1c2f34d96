// `epiphyte sim`: runs a level with no graphics, and reports or saves what is left.
#include "commands.h"
#include "options.h"
#include "output.h"
#include "run.h"
#include "sim/report.h"
#include "sim/save.h"

#include <inttypes.h>

#define MOST_LISTED 20

static void print_bodies(const sim *s)
{
    uint32_t listed = 0;
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s) && listed < MOST_LISTED; id++) {
        if (!sim_read_body(s, id, &body))
            continue;
        print_line("%6u  %-9s  %-6s  %9.3f %9.3f %9.3f  %s", id, sim_motion_name(body.motion),
                   body.motion == EPI_MOTION_STATIC ? ""
                   : body.asleep                    ? "asleep"
                                                    : "awake",
                   body.pose.position[0], body.pose.position[1], body.pose.position[2], body.name);
        listed++;
    }
    if (sim_read_stats(s).bodies > listed)
        print_line("and %u more, which --json lists", sim_read_stats(s).bodies - listed);
}

static void print_summary(const sim *s, const GArray *plants)
{
    const sim_stats stats = sim_read_stats(s);
    const sim_totals totals = sim_count(s);
    print_line("steps   %u (%.2f s)", stats.step, stats.step * (double)SIM_STEP_SECONDS);
    print_line("decor   %" PRIu64 ", of which %" PRIu64 " ride bodies", totals.decor, totals.riding);
    if (plants)
        print_line("cover   %u plants in the sphere", plants->len);
    print_line("breaks  %u, which reattached %" PRIu64 " decor and orphaned %" PRIu64, stats.breaks, totals.reattached,
               totals.orphaned);
    print_line("joints  %u", stats.joints);
    if (stats.dormant > 0)
        print_line("dormant %u", stats.dormant);
    print_line("bodies  %u of a budget of %u", stats.bodies, stats.max_bodies);
    print_bodies(s);
}

int sim_command(int argc, char **argv)
{
    const char *path = NULL, *save = NULL;
    uint32_t steps = 600;
    bool json = false, lists_cover = false;
    double sphere[4];
    run_options settings = RUN_DEFAULTS;
    const cli_option options[] = {{"steps", "N", "How many steps of 1/60 s to run (600)", .count = &steps},
                                  {"save", "FILE", "Write the level as it ends, as .glb or .gltf", .text = &save},
                                  {"cover", "X,Y,Z,R", "List the plants of cover in this sphere at the end",
                                   .sphere = sphere, .given = &lists_cover},
                                  RUN_OPTIONS(&settings),
                                  JSON_OPTION(&json),
                                  {0}};
    int status;
    if (!read_arguments(&(cli_usage){"Runs a level with no graphics.", options, .level = &path}, argc, argv, &status))
        return status;
    settings.level.load_images = settings.level.make_lods = false;
    settings.keep_history = true;

    g_auto(level_run) run = {0};
    status = start_run(&run, path, &settings, steps);
    for (uint32_t step = 0; status == EXIT_DONE && step < steps; step++) {
        status = step_run(&run);
        print_progress("Simulating", status == EXIT_DONE ? (step + 1.0) / steps : 1);
    }
    if (status != EXIT_DONE)
        return status;
    g_autoptr(GArray) plants = lists_cover ? sim_find_plants(run.sim, sphere, sphere[3]) : NULL;
    if (lists_cover && !plants)
        return failure("%s: the sphere of --cover holds over %d plants, or is too far out; use a smaller one", path,
                       EPI_MAX_PLANTS);
    epi_error error;
    if (save && !sim_save(run.sim, save, &error))
        return failure("%s", error.message);
    if (json)
        sim_write_report(run.sim, plants, stdout);
    else
        print_summary(run.sim, plants);
    return EXIT_DONE;
}
