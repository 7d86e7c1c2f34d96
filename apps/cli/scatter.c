// `epiphyte scatter`: scatters models over a level's surfaces.
#include "commands.h"
#include "load.h"
#include "options.h"
#include "output.h"

#include "scatter_models.h"

#include "author/save.h"
#include "author/scatter_nodes.h"
#include "author/solids.h"
#include "level/prefabs.h"
#include "mesh/random.h"

#include <math.h>
#include <string.h>

typedef struct request {
    const char *level, *on, *output, *tint;
    model_request models;
    epi_level_desc reading;
    uint32_t count;
    uint64_t seed;
    double density, spacing, align, turn, slope[2], height[2], scale[2];
    epi_key_value keys[EPI_KEY_COUNT];
    bool in_solids, json;
} request;

static bool read_request(request *r, int argc, char **argv, int *status)
{
    const cli_option options[] = {
        {"model", "FILE", "A glTF model to place, with its origin on the surface. Give it again for a mix",
         .texts = &r->models.paths, .required = true},
        {"weights", "A,B,...", "How common each model is (all alike)", .text = &r->models.weights},
        {"variants", NULL, "Take each root node of a file as a model", .flag = &r->models.variants},
        {"fellable", NULL, "Make a model that has no bodies a rooted one that can be cut", .flag = &r->models.fellable},
        {"on", "NODE", "The name or index of the node at or below which the surfaces are", .text = &r->on,
         .required = true},
        OUTPUT_OPTION(&r->output, "Write the level to FILE, a .glb or .gltf"),
        {"count", "N", "How many to place", .count = &r->count, .min = 1, .max = EPI_MAX_SCATTER},
        {"density", "D", "Or how many for each square metre", .number = &r->density, .min = 1e-9, .max = 1e9},
        {"seed", "S", "Chooses the places; the same seed gives the same file (1)", .seed = &r->seed},
        {"spacing", "METRES", "The least distance between two (0)", .number = &r->spacing, .max = 1e9},
        {"slope", "LOW,HIGH", "Degrees: 0 faces up, 90 is a wall, 180 faces down (0,180)", .range = r->slope,
         .max = 180},
        {"height", "LOW,HIGH", "The world heights to stay between (any)", .range = r->height},
        {"align", "FRACTION", "From 0, upright, to 1, along the surface's normal (0)", .number = &r->align, .max = 1},
        {"turn", "DEGREES", "Turn each by a random angle up to this (360)", .number = &r->turn, .max = 360},
        {"scale", "LOW,HIGH", "Scale each by a random factor (1)", .range = r->scale, .min = 1e-6, .max = 1e6},
        {"tint", "RRGGBB[,RRGGBB]", "Tint each by a random mix of these colours (none)", .text = &r->tint},
        {"sway", "FRACTION", "From 0, rigid, to 1, grass (the model's)", .number = &r->keys[EPI_KEY_SWAY].number,
         .max = 1, .given = &r->keys[EPI_KEY_SWAY].given},
        {"view-distance", "METRES", "How far off they are drawn (the model's)",
         .number = &r->keys[EPI_KEY_VIEW_DISTANCE].number, .min = 1e-3, .max = 1e6,
         .given = &r->keys[EPI_KEY_VIEW_DISTANCE].given},
        {"in-solids", NULL, "Place them inside other bodies too", .flag = &r->in_solids},
        {"name", "NAME", "What to call the new nodes (the model's file name)", .text = &r->models.name},
        LOAD_OPTIONS(&r->reading),
        JSON_OPTION(&r->json),
        {0}};
    const cli_usage usage = {"Scatters models evenly over the surfaces at or below a node. Each instance is stored "
                             "under the body that it landed on, and rides it. A model with bodies becomes a prefab.",
                             options, .level = &r->level};
    return read_arguments(&usage, argc, argv, status);
}

static bool read_tints(const char *text, uint8_t tints[2][3])
{
    if (!g_regex_match_simple("^#?[[:xdigit:]]{6}(,#?[[:xdigit:]]{6})?\\z", text, G_REGEX_RAW, 0))
        return false;
    const char *codes[2] = {text + (text[0] == '#'), text + strlen(text) - 6};
    for (int i = 0; i < 2; i++)
        for (int channel = 0; channel < 3; channel++)
            tints[i][channel] = (uint8_t)(g_ascii_strtoull(codes[i], NULL, 16) >> (16 - 8 * channel));
    return true;
}

static int make_settings(const request *r, epi_scatter_settings *settings)
{
    if ((r->count > 0) == (r->density > 0))
        return wrong_usage("give either --count N or --density D");
    *settings = epi_scatter_defaults();
    if (r->tint && !read_tints(r->tint, settings->tints))
        return wrong_usage("--tint is \"%s\"; use one or two colours, such as 70a030,c0d060", r->tint);
    settings->seed = r->seed;
    settings->count = r->count;
    settings->density = (float)r->density;
    settings->spacing = (float)r->spacing;
    settings->min_slope = (float)r->slope[0];
    settings->max_slope = (float)r->slope[1];
    settings->min_height = (float)r->height[0];
    settings->max_height = (float)r->height[1];
    settings->align = (float)r->align;
    settings->turn = (float)r->turn;
    settings->min_scale = (float)r->scale[0];
    settings->max_scale = (float)r->scale[1];
    return EXIT_DONE;
}

// A name that no node has may be an index. Prints why if there is not exactly one.
static uint32_t find_node(const epi_level *level, const request *r)
{
    uint32_t found = EPI_NONE, matches = 0, count = epi_level_about(level)->node_count;
    g_autoptr(GString) indices = g_string_new(NULL);
    g_autoptr(GString) roots = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        const epi_level_node *node = epi_level_node_at(level, i);
        if (node->used && node->parent == EPI_NONE && roots->len < 200)
            g_string_append_printf(roots, ", %u \"%s\"", i, node->name);
        if (node->used && strcmp(node->name, r->on) == 0) {
            found = i;
            if (matches++ < 20)
                g_string_append_printf(indices, ", %u", i);
        }
    }
    const epi_prefab *prefab;
    for (uint32_t i = 0; matches == 0 && (prefab = epi_prefab_at(level, i)); i++) {
        if (strcmp(epi_level_node_at(level, prefab->node)->name, r->on) == 0) {
            failure("%s: \"%s\" is a prefab; scatter on its model before it becomes one", r->level, r->on);
            return EPI_NONE;
        }
    }
    guint64 index;
    if (matches == 0 && g_ascii_string_to_unsigned(r->on, 10, 0, UINT32_MAX, &index, NULL) && index < count &&
        epi_level_node_at(level, (uint32_t)index)->used)
        return (uint32_t)index;
    if (matches == 0)
        failure("%s: no node of the scene is named \"%s\"; give --on a name or an index%s%s", r->level, r->on,
                roots->len ? ", such as" : "", roots->str + (roots->len > 0));
    else if (matches > 1)
        failure("%s: %u nodes are named \"%s\"; give --on the index of one:%s", r->level, matches, r->on,
                indices->str + 1);
    return matches == 1 ? found : EPI_NONE;
}

static void show_progress(size_t placed, size_t wanted, void *user)
{
    (void)user;
    print_progress("Scattering", (double)placed / (double)wanted);
}

typedef struct ground {
    const epi_level *level;
    const GArray *carriers;
    epi_solids *solids;
} ground;

// A hull holds its own surface, so the body that is landed on does not count.
static bool is_buried(vec point, uint32_t surface, void *user)
{
    const ground *on = user;
    const epi_level_node *carrier = epi_level_node_at(on->level, g_array_index(on->carriers, uint32_t, surface));
    return epi_solids_hold(on->solids, point, carrier ? carrier->body : EPI_NONE);
}

// Prints why if it returns NULL.
static GArray *choose_places(const request *r, const epi_scatter_settings *settings, const epi_level *level,
                             const epi_scatter_targets *targets, size_t *wanted)
{
    const GArray *surfaces = targets->surfaces;
    if (surfaces->len == 0) {
        failure("%s: there is no mesh at or below \"%s\" to scatter over%s; give --on another node", r->level, r->on,
                epi_level_about(level)->copy_count > 0 ? ", and copies of prefabs do not count" : "");
        return NULL;
    }
    g_autoptr(epi_solids) solids = epi_solids_new(level);
    epi_scatter_job job = {(const epi_scatter_surface *)surfaces->data, surfaces->len,
                           .is_buried = r->in_solids ? NULL : is_buried, .progress = show_progress,
                           .user = &(ground){level, targets->carriers, solids}};
    g_autoptr(GArray) placements = epi_scatter(settings, &job, wanted);
    print_progress("Scattering", 1);
    if (*wanted > EPI_MAX_SCATTER) {
        failure("%s: that density on \"%s\" is over the limit of %u instances; lower it", r->level, r->on,
                EPI_MAX_SCATTER);
        return NULL;
    }
    if (placements->len == 0 && !epi_scatter_fits(*wanted)) {
        failure("%s: there is not enough memory for %zu instances; scatter fewer", r->level, *wanted);
        return NULL;
    }
    if (placements->len == 0) {
        failure("%s: nothing landed on \"%s\"; widen --slope or --height, raise --density, or if it lies inside "
                "another body, give --in-solids",
                r->level, r->on);
        return NULL;
    }
    if (placements->len < *wanted)
        print_warning("%s: only %u of %zu fit on \"%s\"; lower --spacing for more", r->level, placements->len, *wanted,
                      r->on);
    return g_steal_pointer(&placements);
}

// By numbers of their own, so that the places do not depend on the models.
static GPtrArray *deal_places(const GArray *placements, const GArray *models, uint64_t seed)
{
    GPtrArray *hands = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree double *totals = g_new(double, models->len);
    for (guint i = 0; i < models->len; i++) {
        totals[i] = (i > 0 ? totals[i - 1] : 0) + g_array_index(models, scatter_model, i).weight;
        g_ptr_array_add(hands, models->len > 1 ? g_array_new(FALSE, FALSE, sizeof(epi_placement))
                                               : g_array_ref((GArray *)placements));
    }
    epi_random random = {~seed};
    for (guint i = 0; models->len > 1 && i < placements->len; i++)
        g_array_append_val(hands->pdata[epi_random_weighted(&random, totals, models->len)],
                           g_array_index(placements, epi_placement, i));
    return hands;
}

// Returns the number of new nodes; 0 on failure.
static uint32_t place_model(const request *r, epi_document *document, const scatter_model *model,
                            const GArray *placements, const GArray *carriers, epi_error *error)
{
    g_autoptr(epi_stamp) stamp = epi_document_import_stamp(document, model->document, model->name, r->keys, error);
    g_autoptr(GArray) nodes = stamp
                                  ? epi_document_add_placements(document, placements, (const uint32_t *)carriers->data,
                                                                EPI_NONE, model->name, error)
                                  : NULL;
    uint32_t total = 0;
    for (guint i = 0; nodes && i < nodes->len; i++) {
        const uint32_t count = epi_document_stamp(document, stamp, g_array_index(nodes, uint32_t, i), error);
        if (count == 0)
            return 0;
        total += count;
    }
    return total;
}

// Its earlier warnings have been shown. Copies can take a level over its limits.
static bool check_result(epi_document *document, const epi_level *before, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(document, error);
    const epi_level_warning *warning;
    for (uint32_t i = 0; level && (warning = epi_level_warning_at(level, i)); i++)
        if (warning->node >= epi_level_about(before)->node_count && warning->node != EPI_NONE &&
            (epi_level_subjects(level, warning->node) & EPI_ON_COPY))
            print_warning("%s", warning->message);
    return level != NULL;
}

static int scatter(const request *r, const epi_scatter_settings *settings, epi_document *document, const GArray *models)
{
    epi_error error;
    g_autoptr(epi_level) level = epi_document_level(document, &error);
    if (!level)
        return failure("%s", error.message);
    print_level_warnings(level);
    uint32_t on = find_node(level, r);
    if (on == EPI_NONE)
        return EXIT_FAILED;
    g_auto(epi_scatter_targets) targets = epi_find_scatter_targets(level, on);
    size_t wanted = 0;
    g_autoptr(GArray) placements = choose_places(r, settings, level, &targets, &wanted);
    if (!placements)
        return EXIT_FAILED;

    g_autoptr(GPtrArray) hands = deal_places(placements, models, r->seed);
    g_autoptr(GString) list = g_string_new(NULL);
    json_auto_t *counts = json_array();
    uint32_t nodes = 0;
    for (guint i = 0; i < models->len; i++) {
        const scatter_model *model = &g_array_index(models, scatter_model, i);
        const GArray *own = hands->pdata[i];
        const uint32_t count = own->len > 0 ? place_model(r, document, model, own, targets.carriers, &error) : 0;
        if (count == 0 && own->len > 0)
            return failure("%s", error.message);
        nodes += count;
        g_string_append_printf(list, "%s%u of %s",
                               i == 0                ? ""
                               : i + 1 < models->len ? ", "
                                                     : " and ",
                               own->len, model->name);
        json_array_append_new(counts, json_pack("{s:s, s:I}", "name", model->name, "placed", (json_int_t)own->len));
    }
    if (!check_result(document, level, &error) || !epi_document_save(document, r->output, &error))
        return failure("%s", error.message);

    if (r->json)
        return print_json(json_pack("{s:I, s:I, s:I, s:O}", "placed", (json_int_t)placements->len, "wanted",
                                    (json_int_t)wanted, "nodes", (json_int_t)nodes, "models", counts));
    print_line("Wrote %s, with %s on %u new %s.", r->output, list->str, nodes, nodes == 1 ? "node" : "nodes");
    return EXIT_DONE;
}

static int run_request(const request *r)
{
    epi_scatter_settings settings;
    g_autoptr(GArray) models = NULL;
    int status = make_settings(r, &settings);
    g_autoptr(epi_document) document = status == EXIT_DONE ? open_document(r->level, &r->reading) : NULL;
    if (!document)
        return status == EXIT_DONE ? EXIT_FAILED : status;
    status = read_models(&r->models, &r->reading, &models);
    return status == EXIT_DONE ? scatter(r, &settings, document, models) : status;
}

int scatter_command(int argc, char **argv)
{
    request r = {.reading = EPI_LEVEL_DEFAULTS,
                 .seed = 1,
                 .turn = 360,
                 .slope = {0, 180},
                 .height = {-INFINITY, INFINITY},
                 .scale = {1, 1}};
    r.reading.make_lods = false;
    int status;
    if (read_request(&r, argc, argv, &status))
        status = run_request(&r);
    g_strfreev(r.models.paths);
    return status;
}
