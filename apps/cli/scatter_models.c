// Reads the models that `epiphyte scatter` is given.
#include "scatter_models.h"

#include "load.h"
#include "output.h"

#include "author/named_levels.h"
#include "author/tree.h"
#include "gltf/document_data.h"
#include "level/prefabs.h"

#include <string.h>

static void clear_model(gpointer memory)
{
    scatter_model *model = memory;
    epi_document_unref(model->document);
    g_free(model->name);
}

static char *name_of_file(const char *path)
{
    char *name = g_filename_display_basename(path), *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

// A file whose tree is already a prefab would otherwise have nothing in it.
static void unmark_prefabs(const epi_level *level)
{
    for (uint32_t i = 0; level->info.copy_count == 0 && epi_prefab_at(level, i); i++) {
        epi_document_set_number(level->document, epi_prefab_at(level, i)->node, EPI_KEY_PREFAB, 0);
        epi_document_set_visible(level->document, epi_prefab_at(level, i)->node, true);
    }
}

static bool make_fellable(epi_document *model, const char *name, epi_error *error)
{
    g_autoptr(GArray) roots = epi_document_children(model, EPI_NONE);
    const uint32_t body = epi_document_add_node(model, EPI_NONE, name);
    for (guint i = 0; i < roots->len; i++)
        if (!epi_document_reparent(model, g_array_index(roots, uint32_t, i), body, error))
            return false;
    epi_document_make_fellable(model, body);
    return true;
}

static bool prepare(const model_request *request, const char *path, const scatter_model *model, epi_error *error)
{
    epi_document_set_name(model->document, path);
    g_autoptr(epi_level) level =
        epi_document_stand_on_foot(model->document, error) ? epi_document_level(model->document, error) : NULL;
    if (!level)
        return false;
    epi_error warning;
    if (!epi_check_named_levels(level, &warning))
        print_warning("%s", warning.message);
    if (level->info.body_count > 0)
        return true;
    if (request->fellable)
        return make_fellable(model->document, model->name, error);
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(level, i)); i++)
        if (rider->role == EPI_ROLE_MARKER &&
            !json_object_get(epi_document_item(model->document, EPI_LIST_NODES, rider->node), "camera"))
            print_warning("%s: node %u \"%.80s\" is left out, since instances have no lights or markers; to keep it, "
                          "give the model a body",
                          path, rider->node, epi_level_node_at(level, rider->node)->name);
    return true;
}

// Each of its variants has an equal share of a weight of 1.
static bool read_file(const model_request *request, const char *path, epi_document *file, GArray *models,
                      epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(file, error);
    if (!level)
        return false;
    print_level_warnings(level);
    if (level->info.copy_count > 0)
        return EPI_FAIL(error, "%s: it has copies of prefabs, which cannot be scattered; give the prefab's own model",
                        path);
    unmark_prefabs(level);
    if (!epi_document_fold_levels(file, error))
        return false;
    g_autoptr(GPtrArray) variants = request->variants ? epi_document_split_variants(file, error) : g_ptr_array_new();
    if (!request->variants)
        g_ptr_array_add(variants, file);
    g_autofree char *stem = request->name ? g_utf8_make_valid(request->name, -1) : name_of_file(path);
    for (guint i = 0; variants && i < variants->len; i++) {
        epi_document *variant = variants->pdata[i];
        const bool has_own_name = request->variants && !request->name && *variant->name;
        const scatter_model model = {epi_document_ref(variant), g_strdup(has_own_name ? variant->name : stem),
                                     1.0 / variants->len};
        g_array_append_val(models, model);
        if (!prepare(request, path, &model, error))
            return false;
    }
    return variants != NULL;
}

// `ends` has the number of models after each file.
static int weigh(const char *text, const GArray *ends, GArray *models)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    const guint count = g_strv_length(words);
    if (count != ends->len && count != models->len)
        return wrong_usage("--weights has %u numbers; give one for each of the %u %s", count, models->len,
                           models->len > ends->len ? "variants, or for each file" : "models");
    double total = 0;
    for (guint i = 0, file = 0; i < models->len; i++) {
        file += i == g_array_index(ends, guint, file);
        const char *word = g_strstrip(words[count == models->len ? i : file]);
        char *end;
        const double weight = g_ascii_strtod(word, &end);
        if (end == word || *end != '\0' || !(weight >= 0 && weight <= 1e15))
            return wrong_usage("--weights is \"%s\"; use numbers from 0 up, with commas between", text);
        scatter_model *model = &g_array_index(models, scatter_model, i);
        model->weight = count == models->len ? weight : weight * model->weight;
        total += weight;
    }
    return total > 0 ? EXIT_DONE : wrong_usage("--weights are all 0; raise one");
}

int read_models(const model_request *request, const epi_level_desc *reading, GArray **models)
{
    *models = g_array_new(FALSE, FALSE, sizeof(scatter_model));
    g_array_set_clear_func(*models, clear_model);
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(guint));
    for (char **path = request->paths; *path; path++) {
        epi_error error;
        g_autoptr(epi_document) file = open_document(*path, reading);
        if (!file)
            return EXIT_FAILED;
        if (!read_file(request, *path, file, *models, &error))
            return failure("%s", error.message);
        g_array_append_val(ends, (*models)->len);
    }
    return request->weights ? weigh(request->weights, ends, *models) : EXIT_DONE;
}
