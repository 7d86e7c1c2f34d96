// Writes the JSON of `epiphyte sim`.
#include "sim/report.h"

#include "sim/copies.h"

#include <jansson.h>

// With as many digits as the number has, and a point whatever the locale.
static void write_number(FILE *file, const char *before, double number, const char *format)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    fputs(before, file);
    fputs(number == 0 ? "0" : g_ascii_formatd(text, sizeof text, format, number), file);
}

static void write_floats(FILE *file, const char *before, const float *numbers, int count)
{
    for (int i = 0; i < count; i++)
        write_number(file, i == 0 ? before : ", ", numbers[i], "%.9g");
}

static void write_point(FILE *file, const char *before, const double point[3])
{
    for (int i = 0; i < 3; i++)
        write_number(file, i == 0 ? before : ", ", point[i], "%.15g");
}

static void write_id(FILE *file, const char *before, sim_id id)
{
    if (id == SIM_NO_BODY)
        fprintf(file, "%snull", before);
    else
        fprintf(file, "%s%u", before, id);
}

// In ASCII, so that no name can steer a terminal. For free().
static char *quoted(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    json_auto_t *string = json_string(valid);
    return json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

static void write_copy(FILE *file, uint32_t copy)
{
    if (copy != EPI_NONE)
        fprintf(file, ", \"copy\": %u", copy);
}

static void start_item(FILE *file, bool *first)
{
    fputs(*first ? "\n  {" : ",\n  {", file);
    *first = false;
}

const char *sim_motion_name(epi_level_motion motion)
{
    static const char *const NAMES[] = {
        [EPI_MOTION_STATIC] = "static", [EPI_MOTION_KINEMATIC] = "kinematic", [EPI_MOTION_DYNAMIC] = "dynamic"};
    return NAMES[motion];
}

static void write_bodies(const sim *s, FILE *file)
{
    bool first = true;
    sim_body_info body;
    for (sim_id id = 0; id < sim_id_limit(s); id++) {
        if (!sim_read_body(s, id, &body))
            continue;
        char *name = quoted(body.name);
        start_item(file, &first);
        fprintf(file, "\"id\": %u, \"name\": %s, \"node\": %u, \"type\": \"%s\", \"asleep\": %s", id, name, body.node,
                sim_motion_name(body.motion), body.asleep ? "true" : "false");
        free(name);
        write_point(file, ", \"position\": [", body.pose.position);
        write_floats(file, "], \"rotation\": [", body.pose.rotation, 4);
        write_floats(file, "], \"mass\": ", &body.mass, 1);
        write_point(file, ", \"center\": [", body.center);
        write_floats(file, "], \"velocity\": [", body.velocity, 3);
        write_floats(file, "], \"spin\": [", body.spin, 3);
        write_id(file, "], \"carrier\": ", sim_find(s, id)->carrier);
        write_copy(file, body.copy);
        fputc('}', file);
    }
}

static void write_joints(const sim *s, const sim_site *site, FILE *file, bool *first)
{
    for (uint32_t i = 0; i < epi_level_about(site->level)->joint_count; i++) {
        const sim_joint *joint = &site->joints[i];
        bool exists = !joint->dropped;
        for (int end = 0; end < 2; end++)
            exists &= joint->bodies[end] == SIM_NO_BODY || sim_find(s, joint->bodies[end]);
        if (!exists)
            continue;
        start_item(file, first);
        fprintf(file, "\"node\": %u", joint->source->node);
        write_id(file, ", \"bodies\": [", joint->bodies[0]);
        write_id(file, ", ", joint->bodies[1]);
        fputs("]}", file);
    }
}

static bool is_listed(const epi_level_rider *rider)
{
    return rider->role == EPI_ROLE_DECOR || rider->role == EPI_ROLE_MARKER;
}

static void write_placement(FILE *file, const epi_transform *transform)
{
    const float *basis = transform->basis;
    write_floats(file, ", \"matrix\": [", basis, 3);
    write_floats(file, ", 0, ", basis + 3, 3);
    write_floats(file, ", 0, ", basis + 6, 3);
    write_point(file, ", 0, ", transform->position);
    fputs(", 1]", file);
}

static void write_one_decor(const sim *s, const sim_site *site, FILE *file, const char *name,
                            const epi_decor_desc *decor, bool *first)
{
    start_item(file, first);
    fprintf(file, "\"name\": %s, \"node\": %u, \"instance\": %u", name, EPI_USER_NODE(decor->user),
            EPI_USER_INSTANCE(decor->user));
    write_id(file, ", \"body\": ", sim_id_of(s, decor->body));
    write_copy(file, site->copy);
    write_placement(file, &decor->transform);
    const epi_stage_kind *kind = epi_stage_kind_at(s->stage, decor->kind.index);
    if (kind->role == EPI_ROLE_MARKER) {
        fputs(", \"marker\": true", file);
    } else {
        write_floats(file, ", \"phase\": ", &decor->phase, 1);
        write_floats(file, ", \"rank\": ", &decor->rank, 1);
    }
    if (epi_stage_is_share(s->stage, decor->kind))
        fprintf(file, ", \"share\": %u", kind->model->lods[0]->index_count / 3);
    fprintf(file, "%s%s}", decor->hidden ? ", \"hidden\": true" : "", decor->falling ? ", \"falling\": true" : "");
}

static void write_decor(const sim *s, const sim_site *site, FILE *file, bool *first)
{
    for (uint32_t i = 0; i < epi_level_about(site->level)->rider_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(site->level, i);
        char *name = quoted(epi_level_node_at(site->level, rider->node)->name);
        epi_decor_desc decor;
        for (uint32_t instance = 0; is_listed(rider) && instance < rider->count; instance++)
            if (sim_read_instance(site, i, instance, &decor))
                write_one_decor(s, site, file, name, &decor, first);
        free(name);
    }
    g_autoptr(GArray) shares = epi_stage_list_shares(site->stage);
    for (guint i = 0; i < shares->len; i++) {
        const epi_decor_desc *share = &g_array_index(shares, epi_decor_desc, i);
        char *name = quoted(epi_level_node_at(site->level, EPI_USER_NODE(share->user))->name);
        write_one_decor(s, site, file, name, share, first);
        free(name);
    }
}

static void write_dormant(const sim *s, FILE *file)
{
    bool first = true;
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(s->level, i)); i++) {
        const char *own = epi_level_node_at(s->level, group->node)->name;
        const char *pattern = epi_level_node_at(s->level, epi_prefab_at(s->level, group->prefab)->node)->name;
        char *name = quoted(*own ? own : pattern), *prefab = quoted(pattern);
        for (uint32_t k = 0; k < group->count; k++) {
            if (sim_site_of(s, group->first + k))
                continue;
            start_item(file, &first);
            fprintf(file, "\"name\": %s, \"prefab\": %s, \"node\": %u, \"instance\": %u", name, prefab, group->node, k);
            write_copy(file, group->first + k);
            const epi_transform transform = epi_copy_transform(s->level, group->first + k);
            write_placement(file, &transform);
            fputc('}', file);
        }
        free(name);
        free(prefab);
    }
}

static void write_events(const sim *s, FILE *file)
{
    static const char *const TYPES[] = {[SIM_BROKE] = "broke",
                                        [SIM_CHIPPED] = "chipped",
                                        [SIM_REATTACHED] = "reattached",
                                        [SIM_ORPHANED] = "orphaned",
                                        [SIM_SNAPPED] = "snapped"};
    bool first = true;
    for (guint i = 0; s->history && i < s->history->len; i++) {
        const sim_event *event = &g_array_index(s->history, sim_event, i);
        start_item(file, &first);
        fprintf(file, "\"step\": %u, \"type\": \"%s\"", event->step, TYPES[event->type]);
        const bool has_pieces = event->type == SIM_BROKE || event->type == SIM_CHIPPED;
        if (!has_pieces)
            fprintf(file, ", \"node\": %u", event->node);
        if (event->type == SIM_REATTACHED || event->type == SIM_ORPHANED)
            fprintf(file, ", \"instance\": %u", event->instance);
        if (has_pieces || event->type == SIM_REATTACHED)
            write_id(file, ", \"body\": ", event->body);
        if (has_pieces) {
            fputs(", \"pieces\": [", file);
            for (uint32_t j = 0; j < event->piece_count; j++)
                write_id(file, j > 0 ? ", " : "", g_array_index(s->broken_pieces, sim_id, event->first_piece + j));
            fputc(']', file);
        }
        fputc('}', file);
    }
}

static void write_plants(const sim *s, const GArray *plants, FILE *file)
{
    bool first = true;
    for (guint i = 0; i < plants->len; i++) {
        const epi_plant *plant = &g_array_index(plants, epi_plant, i);
        char *name = quoted(epi_level_node_at(s->level, EPI_USER_NODE(plant->user))->name);
        start_item(file, &first);
        fprintf(file, "\"name\": %s", name);
        write_id(file, ", \"body\": ", sim_id_of(s, plant->body));
        write_placement(file, &plant->transform);
        fputc('}', file);
        free(name);
    }
}

void sim_write_report(const sim *s, const GArray *plants, FILE *file)
{
    fprintf(file, "{\"step\": %u,\n \"bodies\": [", s->stats.step);
    write_bodies(s, file);
    fputs("],\n \"joints\": [", file);
    g_autoptr(GPtrArray) sites = sim_list_sites(s);
    bool first = true;
    for (guint i = 0; i < sites->len; i++)
        write_joints(s, sites->pdata[i], file, &first);
    fputs("],\n \"decor\": [", file);
    first = true;
    for (guint i = 0; i < sites->len; i++)
        write_decor(s, sites->pdata[i], file, &first);
    fputs("],\n \"dormant\": [", file);
    write_dormant(s, file);
    if (plants) {
        fputs("],\n \"cover\": [", file);
        write_plants(s, plants, file);
    }
    fputs("],\n \"events\": [", file);
    write_events(s, file);
    fputs("]}\n", file);
}

static void count_decor(const sim_site *site, sim_totals *totals)
{
    for (uint32_t i = 0; i < epi_level_about(site->level)->rider_count; i++) {
        const epi_level_rider *rider = epi_level_rider_at(site->level, i);
        for (uint32_t instance = 0; is_listed(rider) && instance < rider->count; instance++) {
            epi_decor_desc decor;
            if (sim_read_instance(site, i, instance, &decor)) {
                totals->decor++;
                totals->riding += !EPI_IS_NULL(decor.body);
            }
        }
    }
    g_autoptr(GArray) shares = epi_stage_list_shares(site->stage);
    for (guint i = 0; i < shares->len; i++) {
        totals->decor++;
        totals->riding += !EPI_IS_NULL(g_array_index(shares, epi_decor_desc, i).body);
    }
}

sim_totals sim_count(const sim *s)
{
    sim_totals totals = {0};
    g_autoptr(GPtrArray) sites = sim_list_sites(s);
    for (guint i = 0; i < sites->len; i++)
        count_decor(sites->pdata[i], &totals);
    for (guint i = 0; s->history && i < s->history->len; i++) {
        totals.reattached += g_array_index(s->history, sim_event, i).type == SIM_REATTACHED;
        totals.orphaned += g_array_index(s->history, sim_event, i).type == SIM_ORPHANED;
    }
    return totals;
}
