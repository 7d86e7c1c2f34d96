// `epiphyte check`: loads a level, resolves its links, and prints counts and warnings.
#include "commands.h"
#include "level/prefabs.h"
#include "load.h"
#include "options.h"
#include "output.h"
#include "stage/stage.h"

#include <inttypes.h>
#include <math.h>

// Of the level as it starts, without the authored pieces that wait for a break.
typedef struct census {
    uint64_t bodies, joints, decor, markers, triangles, cover, dormant;
    uint64_t most_links;
    uint32_t busiest;         // the node of the body that has them
    uint32_t bodies_over_max; // how many have more than was asked
} census;

static bool exists(const epi_level *level, uint32_t body)
{
    return body == EPI_NONE || epi_level_body_at(level, body)->piece == EPI_NONE;
}

// `links` has a count for each body, and one for the world.
static uint64_t count_joints(const epi_level *level, uint32_t *links)
{
    const epi_level_info *info = epi_level_about(level);
    uint64_t count = 0;
    for (uint32_t i = 0; i < info->joint_count; i++) {
        const uint32_t *ends = epi_level_joint_at(level, i)->bodies;
        if (!exists(level, ends[0]) || !exists(level, ends[1]))
            continue;
        count++;
        for (int side = 0; side < 2; side++)
            links[MIN(ends[side], info->body_count)]++;
    }
    return count;
}

// Adds a level that is placed so many times, and of which only the triangles count while it is dormant.
static void add_stage(const epi_stage *stage, uint64_t times, bool is_dormant, uint32_t max_links, census *counts)
{
    const epi_level *level = epi_stage_level(stage);
    const epi_level_info *info = epi_level_about(level);
    const uint64_t awake = is_dormant ? 0 : times;
    for (uint32_t i = 0; i < info->rider_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(level, i);
        if (rider->piece != EPI_NONE)
            continue;
        counts->decor += rider->role == EPI_ROLE_DECOR ? awake * rider->count : 0;
        counts->markers += rider->role == EPI_ROLE_MARKER ? awake : 0;
        if (rider->model)
            counts->triangles += times * rider->count * (rider->model->lods[0]->index_count / 3);
    }
    g_autofree uint32_t *joints = g_new0(uint32_t, info->body_count + 1);
    counts->joints += awake * count_joints(level, joints);
    for (uint32_t i = 0; i < info->body_count; i++) {
        epi_body_state state;
        if (epi_read_body(epi_stage_world(stage), epi_stage_body(stage, i), &state, sizeof state) != EPI_OK)
            continue;
        const epi_level_body *body = epi_level_body_at(level, i);
        uint64_t links = (uint64_t)state.decor_count - body->surface_count + joints[i];
        counts->bodies += awake;
        counts->bodies_over_max += links > max_links;
        if (links > counts->most_links) {
            counts->most_links = links;
            counts->busiest = body->node;
        }
    }
}

// One copy of each node's is woken, to resolve its links.
static bool take_census(epi_stage *stage, uint32_t max_links, census *counts, epi_error *error)
{
    const epi_level *level = epi_stage_level(stage);
    *counts = (census){.cover = (uint64_t)fmin(epi_count_cover(level), 1e18), .busiest = EPI_NONE};
    add_stage(stage, 1, false, max_links, counts);
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(level, i)); i++) {
        const epi_stage *copy = epi_wake_copy(stage, group->first, error);
        if (!copy)
            return false;
        add_stage(copy, group->count, group->is_rooted, max_links, counts);
        counts->dormant += group->is_rooted ? group->count : 0;
        epi_rest_copy(stage, group->first);
    }
    return true;
}

static int print_census(const epi_level *level, const census *counts, bool as_json)
{
    const epi_level_info *info = epi_level_about(level);
    if (as_json) {
        json_t *warnings = json_array();
        for (uint32_t i = 0; i < info->warning_count; i++)
            json_array_append_new(warnings, json_string(epi_level_warning_at(level, i)->message));
        return print_json(json_pack("{sIsIsIsIsIsIsIsIso}", "bodies", (json_int_t)counts->bodies, "dormant",
                                    (json_int_t)counts->dormant, "joints", (json_int_t)counts->joints, "decor",
                                    (json_int_t)counts->decor, "cover", (json_int_t)counts->cover, "markers",
                                    (json_int_t)counts->markers, "triangles", (json_int_t)counts->triangles,
                                    "most_links", (json_int_t)counts->most_links, "warnings", warnings));
    }
    print_line("bodies      %" PRIu64, counts->bodies);
    if (counts->dormant > 0)
        print_line("dormant     %" PRIu64, counts->dormant);
    print_line("joints      %" PRIu64, counts->joints);
    print_line("decor       %" PRIu64, counts->decor);
    if (counts->cover > 0)
        print_line("cover       about %" PRIu64, counts->cover);
    print_line("markers     %" PRIu64, counts->markers);
    print_line("triangles   %" PRIu64, counts->triangles);
    if (counts->busiest != EPI_NONE)
        print_line("most links  %" PRIu64 ", on node %u \"%.80s\"", counts->most_links, counts->busiest,
                   epi_level_node_at(level, counts->busiest)->name);
    print_line("warnings    %u", info->warning_count);
    return EXIT_DONE;
}

static int check_in(epi_world *world, const epi_level *level, uint32_t max_links, bool as_json)
{
    epi_error error;
    g_autoptr(epi_stage) stage = epi_create_stage(level, world, &error);
    census counts;
    if (!stage || !take_census(stage, max_links, &counts, &error))
        return failure("%s", error.message);
    if (counts.bodies_over_max == 0)
        return print_census(level, &counts, as_json);
    g_autofree char *others = g_strdup_printf(" (%u bodies are over it)", counts.bodies_over_max);
    return failure("%s: node %u \"%.80s\": this body has %" PRIu64
                   " links (decor and joints), and --max-links is %u%s; "
                   "move some to another body",
                   epi_level_about(level)->name, counts.busiest, epi_level_node_at(level, counts.busiest)->name,
                   counts.most_links, max_links, counts.bodies_over_max > 1 ? others : "");
}

int check_command(int argc, char **argv)
{
    const char *path = NULL;
    epi_level_desc desc = EPI_LEVEL_DEFAULTS;
    desc.make_lods = false;
    uint32_t max_links = UINT32_MAX;
    bool as_json = false;
    const cli_option options[] = {
        {"max-links", "N", "Fail if a body has more than N decor and joints", .count = &max_links},
        LOAD_OPTIONS(&desc),
        JSON_OPTION(&as_json),
        {0}};
    const cli_usage usage = {"Loads a level, resolves its links, and prints counts and warnings.", options,
                             .level = &path};
    int status;
    if (!read_arguments(&usage, argc, argv, &status))
        return status;

    g_autoptr(epi_level) level = load_level(path, &desc);
    if (!level)
        return EXIT_FAILED;
    epi_world *world = NULL;
    epi_status created = epi_create_world(NULL, &world);
    if (created != EPI_OK)
        return failure("%s: %s", path, epi_status_text(created));
    status = check_in(world, level, max_links, as_json);
    epi_destroy_world(world);
    return status;
}
