// Finds the models in a file, and copies them into the palette.
#include "edit/palette/source.h"

#include "author/import.h"
#include "author/named_levels.h"
#include "author/save.h"
#include "author/stamp.h"
#include "author/tree.h"
#include "edit/ground/seat.h"
#include "edit/ground/terrain.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/prefab/make.h"
#include "gltf/change.h"
#include "gltf/json.h"
#include "level/keys.h"
#include "math/box.h"

enum { MOST_VARIANTS = 256 };

typedef struct source {
    char *path, *checksum;
    epi_document *document;
    GArray *variants; // of uint32_t; empty if it is one model
    bool has_bodies;
} source;

static void clear_source(source *file)
{
    g_free(file->path);
    g_free(file->checksum);
    g_clear_pointer(&file->document, epi_document_unref);
    g_clear_pointer(&file->variants, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(source, clear_source)

static char *name_of_file(const char *path)
{
    char *name = g_filename_display_basename(path), *dot = strrchr(name, '.');
    if (dot && dot != name)
        *dot = '\0';
    return name;
}

// --- Variants ---

// Exporters wrap a model in nodes that hold nothing but one child. Returns the nodes within those.
static GArray *unwrapped_roots(const epi_document *document)
{
    static const char *const contents[] = {"mesh", "camera", "extensions", "extras"};
    for (uint32_t node = EPI_NONE;;) {
        g_autoptr(GArray) children = epi_document_children(document, node);
        bool is_wrapper = children->len == 1;
        node = is_wrapper ? g_array_index(children, uint32_t, 0) : EPI_NONE;
        for (size_t i = 0; i < G_N_ELEMENTS(contents); i++)
            is_wrapper &= !json_object_get(epi_document_item(document, EPI_LIST_NODES, node), contents[i]);
        if (!is_wrapper)
            return g_steal_pointer(&children);
    }
}

// Of all that is drawn at or beneath a node.
static epi_box bounds_within(const epi_level *level, uint32_t node)
{
    epi_box bounds = EMPTY_BOX;
    g_autoptr(GArray) nodes = epi_document_subtree(epi_level_document(level), node);
    for (guint i = 0; i < nodes->len; i++) {
        const epi_level_node *each = epi_level_node_at(level, g_array_index(nodes, uint32_t, i));
        const epi_level_rider *rider = each->used ? epi_level_rider_at(level, each->rider) : NULL;
        if (!rider || !rider->model)
            continue;
        const affine frame = affine_of_transform(&each->world);
        const epi_box placed = box_transformed(&rider->kind->bounds, &frame);
        box_add_box(&bounds, &placed);
    }
    return bounds;
}

// Variants stand on one floor, and none on another's spot. The parts of one model are stacked or share an origin.
static bool stand_apart(const epi_level *level, const GArray *roots)
{
    g_autofree epi_box *bounds = g_new(epi_box, roots->len);
    for (guint i = 0; i < roots->len; i++) {
        bounds[i] = bounds_within(level, g_array_index(roots, uint32_t, i));
        if (is_empty_box(&bounds[i]))
            return false;
        for (guint k = 0; k < i; k++) {
            const vec half = vec_min(box_half(&bounds[i]), box_half(&bounds[k]));
            const double height = 2 * fmax(box_half(&bounds[i]).y, box_half(&bounds[k]).y);
            const vec apart = vec_abs(vec_sub(box_center(&bounds[i]), box_center(&bounds[k])));
            if (fabsf(bounds[i].min[1] - bounds[k].min[1]) > height / 4 || (apart.x < half.x && apart.z < half.z))
                return false;
        }
    }
    return true;
}

static bool open_source(const editor *e, const char *path, source *file, epi_error *error)
{
    // Levels of detail are made once it is in the level.
    epi_level_desc reading = e->desc;
    reading.make_lods = false;
    file->path = g_canonicalize_filename(path, NULL);
    file->document = epi_document_open(path, &reading, error);
    if (!file->document || !epi_document_fold_levels(file->document, error))
        return false;
    g_autoptr(GBytes) bytes = epi_document_encode(file->document, true, error);
    g_autoptr(epi_level) level = bytes ? epi_document_level(file->document, error) : NULL;
    if (!level)
        return false;
    file->checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes);
    file->has_bodies = epi_level_about(level)->body_count > 0;
    file->variants = unwrapped_roots(file->document);
    if (file->variants->len < 2 || file->variants->len > MOST_VARIANTS || epi_level_about(level)->joint_count > 0 ||
        !stand_apart(level, file->variants))
        g_array_set_size(file->variants, 0);
    return true;
}

// Its node's name, less any "_LOD0". One that has none, or another's, is numbered.
static char *variant_name(const source *file, guint index)
{
    const char *name = epi_document_node_name(file->document, g_array_index(file->variants, uint32_t, index));
    bool is_own = *name;
    for (guint i = 0; i < index; i++)
        is_own &=
            !g_str_equal(name, epi_document_node_name(file->document, g_array_index(file->variants, uint32_t, i)));
    g_autofree char *stem = name_of_file(file->path);
    if (!is_own)
        return g_strdup_printf("%s %u", stem, index + 1);
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, "_LOD0") ? strlen("_LOD0") : 0));
}

// Leaves the file with only that variant, or with all for EPI_NONE, and its wrappers gone. What is left stands on the
// origin: by its own, or by its foot if that lies well outside it.
static bool single_out(const source *file, uint32_t variant, epi_error *error)
{
    epi_document *document = file->document;
    g_autoptr(GArray) kept = unwrapped_roots(document);
    if (variant != EPI_NONE)
        g_array_append_vals(g_array_set_size(kept, 0), &g_array_index(file->variants, uint32_t, variant), 1);
    g_autoptr(GArray) old_roots = epi_document_children(document, EPI_NONE);
    const vec origin = vec_of(
        epi_document_world(document, variant == EPI_NONE ? EPI_NONE : g_array_index(kept, uint32_t, 0)).position);

    const uint32_t holder = epi_document_add_node(document, EPI_NONE, NULL);
    epi_document_set_trs(document, holder, &(epi_trs){{origin.x, origin.y, origin.z}, {0, 0, 0, 1}, {1, 1, 1}});
    for (guint i = 0; i < kept->len; i++)
        if (!epi_document_reparent(document, g_array_index(kept, uint32_t, i), holder, error))
            return false;
    // A skin's joints may be among the wrappers.
    for (guint i = 0; i < old_roots->len; i++)
        if (epi_document_parent(document, g_array_index(old_roots, uint32_t, i)) == EPI_NONE &&
            (variant != EPI_NONE || epi_document_count(document, EPI_LIST_SKINS) == 0))
            epi_document_delete(document, g_array_index(old_roots, uint32_t, i));
    epi_document_set_trs(document, holder, &EPI_TRS_IDENTITY);
    return epi_document_stand_on_foot(document, error);
}

// --- Filling an entry ---

// Masks and light maps, which one merged mesh would lose.
static bool has_second_attributes(const epi_document *document, uint32_t mesh)
{
    const json_t *primitives = json_object_get(epi_document_item(document, EPI_LIST_MESHES, mesh), "primitives");
    const json_t *attributes = json_object_get(json_array_get(primitives, 0), "attributes");
    return json_object_get(attributes, "COLOR_1") || json_object_get(attributes, "TEXCOORD_1");
}

static bool add_parts(editor *e, uint32_t entry, epi_document *from, epi_error *error)
{
    const uint32_t outer = epi_document_import(e->document, from, entry, NULL, error);
    if (outer == EPI_NONE)
        return false;
    // The holder that singled the model out has done its work.
    g_autoptr(GArray) holders = epi_document_children(e->document, outer);
    const uint32_t holder = g_array_index(holders, uint32_t, holders->len - 1);
    g_autoptr(GArray) parts = epi_document_children(e->document, holder);
    for (guint i = 0; i < parts->len; i++)
        if (!epi_document_reparent(e->document, g_array_index(parts, uint32_t, i), outer, error))
            return false;
    epi_document_delete(e->document, holder);
    return true;
}

// The keys of a file's one mesh go on the entry, but for those that its brush holds.
static void take_keys(editor *e, uint32_t entry, const epi_level *level, edit_brush *brush)
{
    const epi_level_rider *rider = epi_level_rider_at(level, 0);
    epi_key_value anchor;
    edit_copy_looks(e->document, entry, epi_level_document(level), rider->node);
    if (epi_document_key(e->document, entry, EPI_KEY_ANCHOR, &anchor, NULL) && anchor.given) {
        vec_store_floats(edit_place_point(&epi_level_node_at(level, rider->node)->world, anchor.vector), anchor.vector);
        epi_document_set_key(e->document, entry, EPI_KEY_ANCHOR, &anchor);
    }
    brush->sway = rider->kind->sway > 0 ? rider->kind->sway : brush->sway;
    brush->view_distance = rider->kind->view_distance > 0 ? rider->kind->view_distance : INFINITY;
}

static bool copy_model(editor *e, uint32_t entry, epi_document *from, epi_error *error)
{
    g_autofree char *name = g_strdup(edit_name(e, entry));
    g_autoptr(epi_level) level = epi_document_level(from, error);
    const uint32_t index = level ? epi_document_import_mesh(e->document, from, name, error) : EPI_NONE;
    const epi_mesh *mesh = index == EPI_NONE ? NULL : epi_document_mesh(e->document, index, error);
    if (!mesh)
        return false;
    epi_check_named_levels(level, &e->file_warning);
    g_autoptr(GArray) old_parts = epi_document_children(e->document, entry);
    for (guint i = 0; i < old_parts->len; i++)
        epi_document_delete(e->document, g_array_index(old_parts, uint32_t, i));
    epi_document_set_mesh(e->document, entry, index);
    epi_document_set_trs(e->document, entry, &EPI_TRS_IDENTITY);
    epi_document_set_key(e->document, entry, EPI_KEY_ANCHOR, NULL);

    const epi_level_info *info = epi_level_about(level);
    const epi_level_rider *first = epi_level_rider_at(level, 0);
    const bool is_plain = info->rider_count == 1 && info->body_count == 0 && first->count == 1 &&
                          !has_second_attributes(from, first->model->mesh);
    edit_brush brush = edit_suit_brush(mesh, &AFFINE_IDENTITY);
    if (is_plain)
        take_keys(e, entry, level, &brush);
    if (!json_object_get(edit_note(e, entry, EDIT_PALETTE), "brush"))
        edit_describe_entry(e, entry, "brush", edit_write_brush(&brush));
    return epi_document_import_lods(e->document, entry, from, error) && (is_plain || add_parts(e, entry, from, error));
}

static char *checksum_of(const source *file, uint32_t variant)
{
    return variant == EPI_NONE ? g_strdup(file->checksum) : g_strdup_printf("%s/%u", file->checksum, variant);
}

static void describe_source(editor *e, uint32_t entry, const source *file, uint32_t variant)
{
    g_autofree char *checksum = checksum_of(file, variant);
    g_autofree char *name = variant == EPI_NONE ? NULL : variant_name(file, variant);
    edit_describe_entry(e, entry, "source", epi_json_text(file->path));
    edit_describe_entry(e, entry, "variant", name ? epi_json_text(name) : NULL);
    edit_describe_entry(e, entry, "checksum", json_string(checksum));
}

// NULL on failure.
static const edit_model *fill_entry(editor *e, uint32_t entry, const source *file, uint32_t variant, epi_error *error)
{
    epi_document_begin_change(file->document);
    const bool ok = single_out(file, variant, error) && copy_model(e, entry, file->document, error);
    epi_change *change = epi_document_end_change(file->document);
    if (change)
        epi_document_toggle_change(file->document, change);
    epi_change_free(change);
    if (!ok)
        return NULL;
    describe_source(e, entry, file, variant);
    return edit_read_entry(e, entry);
}

// --- Commands ---

static void begin_reading(editor *e, const char *label)
{
    e->file_warning = (epi_error){0};
    edit_begin(e, label);
}

static const edit_model *import_one(editor *e, const source *file, uint32_t variant, epi_error *error)
{
    g_autofree char *checksum = checksum_of(file, variant);
    for (guint i = 0; i < e->palette->len; i++) {
        const edit_model *known = e->palette->pdata[i];
        if (g_strcmp0(known->checksum, checksum) == 0) {
            describe_source(e, known->node, file, variant);
            return known;
        }
    }
    g_autofree char *name = variant == EPI_NONE ? name_of_file(file->path) : variant_name(file, variant);
    const edit_model *model = fill_entry(e, edit_add_entry(e, name), file, variant, error);
    // Terrain stays ordinary nodes, since nothing can be put on a copy.
    const bool is_prefab =
        model && file->has_bodies && model->parts != EPI_NONE &&
        !edit_is_ground_sized(vec_sub(vec_of_floats(model->mesh->max), vec_of_floats(model->mesh->min)));
    return !is_prefab || edit_make_prefab_of_parts(e, model, error) ? model : NULL;
}

uint32_t edit_import(editor *e, const char *path, bool whole, epi_error *error)
{
    g_auto(source) file = {0};
    if (!open_source(e, path, &file, error))
        return 0;
    const uint32_t variants = whole ? 0 : file.variants->len;
    begin_reading(e, "Import");
    const edit_model *first = import_one(e, &file, variants > 0 ? 0 : EPI_NONE, error);
    bool ok = first != NULL;
    for (uint32_t i = 1; ok && i < variants; i++)
        ok = import_one(e, &file, i, error) != NULL;
    if (!edit_finish(e, ok, error))
        return 0;
    e->chosen = first;
    return MAX(variants, 1);
}

// A variant stays the one of its name. From another file it is the first, and a whole model stays whole.
static bool find_variant(const edit_model *model, const source *file, uint32_t *variant, epi_error *error)
{
    const bool is_own_file = g_strcmp0(model->source, file->path) == 0;
    *variant = file->variants->len > 0 && !is_own_file ? 0 : EPI_NONE;
    for (guint i = 0; model->variant && i < file->variants->len; i++) {
        g_autofree char *name = variant_name(file, i);
        *variant = g_str_equal(name, model->variant) ? i : *variant;
    }
    return !is_own_file || !model->variant || *variant != EPI_NONE ||
           EPI_FAIL(error, "%s no longer has the variant \"%s\"; swap the model's file, or remove it", file->path,
                    model->variant);
}

static bool swap(editor *e, const edit_model *model, const source *file, uint32_t variant, epi_error *error)
{
    if (model->is_picture)
        return EPI_FAIL(error, "\"%s\" is a prefab of this level, with no file; use Edit Prefab, or Replace With",
                        model->name);
    g_autoptr(GArray) uses = edit_list_uses(e, model);
    g_autoptr(GArray) patterns = edit_list_patterns(e, model);
    const epi_transform before = model->stance;
    g_autofree char *old_name = model->source ? name_of_file(model->source) : NULL, *name = name_of_file(file->path);
    if (g_strcmp0(old_name, model->name) == 0 && !model->prefab) // whose copies go by its name
        epi_document_rename(e->document, model->node, name);
    if (!fill_entry(e, model->node, file, variant, error) || !edit_restand(e, uses, &before, &model->stance, error))
        return false;
    g_array_append_vals(uses, patterns->data, patterns->len);
    return edit_retarget(e, uses, model, false, error) && edit_seat_sets_on(e, uses, error) &&
           edit_renew_prefabs(e, uses, error);
}

bool edit_swap_file(editor *e, const edit_model *model, const char *path, epi_error *error)
{
    g_auto(source) file = {0};
    uint32_t variant;
    if (!open_source(e, path, &file, error) || !find_variant(model, &file, &variant, error))
        return false;
    begin_reading(e, "Swap File");
    return edit_finish(e, swap(e, model, &file, variant, error), error);
}

bool edit_reload_all(editor *e, uint32_t *count, epi_error *error)
{
    g_auto(source) file = {0};
    bool ok = true, are_all_read = true;
    *count = 0;
    begin_reading(e, "Reload");
    for (guint i = 0; ok && i < e->palette->len; i++) {
        const edit_model *model = e->palette->pdata[i];
        if (!model->source)
            continue;
        bool is_read = file.variants && g_str_equal(model->source, file.path);
        if (!is_read) {
            clear_source(&file);
            file = (source){0};
            is_read = open_source(e, model->source, &file, error);
        }
        uint32_t variant = EPI_NONE;
        is_read = is_read && find_variant(model, &file, &variant, error);
        are_all_read &= is_read;
        g_autofree char *checksum = is_read ? checksum_of(&file, variant) : NULL;
        if (is_read && g_strcmp0(checksum, model->checksum) != 0) {
            ok = swap(e, model, &file, variant, error);
            ++*count;
        }
    }
    ok = edit_finish(e, ok, error);
    *count = ok ? *count : 0;
    return ok && are_all_read;
}
