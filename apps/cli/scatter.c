// `epiphyte scatter`: scatters a model over a level's surfaces.
#include "commands.h"
#include "load.h"
#include "options.h"
#include "output.h"

#include "author/import.h"
#include "author/merge.h"
#include "author/save.h"
#include "author/scatter_nodes.h"
#include "gltf/art.h"
#include "level/keys.h"

#include <math.h>
#include <string.h>

typedef struct request {
    const char *level, *model, *on, *output, *name, *tint;
    epi_level_desc reading;
    uint32_t count;
    uint64_t seed;
    double density, spacing, align, turn, slope[2], height[2], scale[2];
    epi_key_value sway, view_distance;
    bool json;
} request;

static bool read_request(request *r, int argc, char **argv, int *status)
{
    const cli_option options[] = {
        {"model", "FILE", "The glTF model to place, with its origin on the surface", .text = &r->model,
         .required = true},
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
        {"sway", "FRACTION", "From 0, rigid, to 1, grass (0)", .number = &r->sway.number, .max = 1,
         .given = &r->sway.given},
        {"view-distance", "METRES", "How far off they are drawn (any distance)", .number = &r->view_distance.number,
         .min = 1e-3, .max = 1e6, .given = &r->view_distance.given},
        {"name", "NAME", "What to call the new nodes (the model's file name)", .text = &r->name},
        LOAD_OPTIONS(&r->reading),
        JSON_OPTION(&r->json),
        {0}};
    const cli_usage usage = {"Scatters a model evenly over the surfaces at or below a node. Each instance is stored "
                             "under the body that it landed on, and rides it.",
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

static char *choose_name(const request *r)
{
    if (r->name)
        return g_utf8_make_valid(r->name, -1);
    char *name = g_filename_display_basename(r->model), *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

static void show_progress(size_t placed, size_t wanted, void *user)
{
    (void)user;
    print_progress("Scattering", (double)placed / (double)wanted);
}

// Prints why if it returns NULL.
static GArray *choose_places(const request *r, const epi_scatter_settings *settings, const GArray *surfaces,
                             size_t *wanted)
{
    if (surfaces->len == 0) {
        failure("%s: there is no mesh at or below \"%s\" to scatter over; give --on another node", r->level, r->on);
        return NULL;
    }
    epi_scatter_job job = {(const epi_scatter_surface *)surfaces->data, surfaces->len, .progress = show_progress};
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
        failure("%s: nothing landed on \"%s\"; widen --slope or --height, or raise --density", r->level, r->on);
        return NULL;
    }
    if (placements->len < *wanted)
        print_warning("%s: only %u of %zu fit on \"%s\"; lower --spacing for more", r->level, placements->len, *wanted,
                      r->on);
    return g_steal_pointer(&placements);
}

static int scatter(const request *r, const epi_scatter_settings *settings, epi_document *document, epi_document *model)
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

    g_autoptr(epi_level) model_level = epi_document_level(model, &error);
    if (!model_level)
        return failure("%s", error.message);
    print_level_warnings(model_level);
    g_autofree char *name = choose_name(r);
    uint32_t mesh =
        epi_document_fold_levels(model, &error) ? epi_document_import_mesh(document, model, name, &error) : EPI_NONE;
    if (mesh == EPI_NONE)
        return failure("%s", error.message);
    size_t wanted = 0;
    g_autoptr(GArray) placements = choose_places(r, settings, targets.surfaces, &wanted);
    if (!placements)
        return EXIT_FAILED;
    g_autoptr(GArray) nodes =
        epi_document_add_placements(document, placements, (const uint32_t *)targets.carriers->data, mesh, name, &error);
    if (!nodes || !epi_document_import_lods(document, g_array_index(nodes, uint32_t, 0), model, &error))
        return failure("%s", error.message);
    epi_key_value lod;
    epi_document_key(document, g_array_index(nodes, uint32_t, 0), EPI_KEY_LOD, &lod, NULL);
    for (uint32_t i = 0; i < nodes->len; i++) {
        epi_document_set_key(document, g_array_index(nodes, uint32_t, i), EPI_KEY_LOD, &lod);
        epi_document_share_lods(document, g_array_index(nodes, uint32_t, i), g_array_index(nodes, uint32_t, 0));
        epi_document_set_key(document, g_array_index(nodes, uint32_t, i), EPI_KEY_SWAY, &r->sway);
        epi_document_set_key(document, g_array_index(nodes, uint32_t, i), EPI_KEY_VIEW_DISTANCE, &r->view_distance);
    }
    if (!epi_document_save(document, r->output, &error))
        return failure("%s", error.message);

    if (r->json)
        return print_json(json_pack("{s:I, s:I, s:I}", "placed", (json_int_t)placements->len, "wanted",
                                    (json_int_t)wanted, "nodes", (json_int_t)nodes->len));
    print_line("Wrote %s, with %u of %s on %u new %s.", r->output, placements->len, name, nodes->len,
               nodes->len == 1 ? "node" : "nodes");
    return EXIT_DONE;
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
    if (!read_request(&r, argc, argv, &status))
        return status;
    epi_scatter_settings settings;
    status = make_settings(&r, &settings);
    if (status != EXIT_DONE)
        return status;

    g_autoptr(epi_document) document = open_document(r.level, &r.reading);
    g_autoptr(epi_document) model = document ? open_document(r.model, &r.reading) : NULL;
    return model ? scatter(&r, &settings, document, model) : EXIT_FAILED;
}
