// Reads and writes the palette's scene.
#include "edit/palette/palette.h"

#include "author/tree.h"
#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/prefab/copy.h"
#include "edit/prefab/make.h"
#include "edit/prefab/opening.h"
#include "gltf/art.h"
#include "gltf/change.h"
#include "gltf/json.h"
#include "level/prefabs.h"

enum { MOST_ADOPTED = 64, MOST_SAMPLES = 32 };

static const json_t *extras_of(const json_t *item)
{
    return json_object_get(item, "extras");
}

static uint32_t find_scene(const epi_document *document)
{
    for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_SCENES); i++)
        if (i != epi_document_scene(document) &&
            json_is_object(json_object_get(extras_of(epi_document_item(document, EPI_LIST_SCENES, i)), EDIT_PALETTE)))
            return i;
    return EPI_NONE;
}

static const json_t *scene_member(const epi_document *document, const char *name)
{
    return json_object_get(epi_document_item(document, EPI_LIST_SCENES, find_scene(document)), name);
}

// --- Reading ---

static void clear_model(edit_model *model)
{
    char *texts[] = {model->name, model->source, model->variant, model->checksum, model->prefab};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

void edit_free_model(edit_model *model)
{
    clear_model(model);
    g_free(model);
}

static char *text_of(const json_t *object, const char *member)
{
    return g_strdup(json_string_value(json_object_get(object, member)));
}

const edit_model *edit_read_entry(editor *e, uint32_t node)
{
    const epi_mesh *mesh = epi_document_mesh(e->document, edit_mesh_of(e, node), NULL);
    if (!mesh || mesh->index_count == 0)
        return NULL;
    const json_t *about = edit_note(e, node, EDIT_PALETTE);
    g_autoptr(GArray) children = epi_document_children(e->document, node);
    edit_model read = {node, edit_mesh_of(e, node), mesh,
                       children->len > 0 ? g_array_index(children, uint32_t, 0) : EPI_NONE,
                       .stance = epi_document_local(e->document, node)};
    for (size_t i = 0; i < 3; i++) {
        read.pivot[i] = (float)clamp(json_number_value(json_array_get(json_object_get(about, "pivot"), i)), -1e6, 1e6);
        read.stance.position[i] = -read.pivot[i];
    }
    epi_transform inverse;
    if (!epi_transform_relative(&read.stance, &EPI_TRANSFORM_IDENTITY, &inverse))
        return NULL;
    read.foot = vec_of(inverse.position);
    read.name = g_strdup(edit_name(e, node));
    read.source = text_of(about, "source");
    read.variant = text_of(about, "variant");
    read.checksum = text_of(about, "checksum");
    read.prefab = text_of(about, "prefab");
    read.is_picture = json_is_true(json_object_get(about, "picture"));
    read.brush = edit_read_brush(json_object_get(about, "brush"));

    edit_model *model = g_hash_table_lookup(e->models, GUINT_TO_POINTER(node));
    if (!model)
        g_hash_table_insert(e->models, GUINT_TO_POINTER(node), model = g_new0(edit_model, 1));
    clear_model(model);
    *model = read;
    return model;
}

void edit_read_palette(editor *e)
{
    const json_t *nodes = scene_member(e->document, "nodes");
    g_ptr_array_set_size(e->palette, 0);
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const uint32_t node = epi_json_whole(json_array_get(nodes, i));
        const edit_model *model = edit_note(e, node, EDIT_PALETTE) ? edit_read_entry(e, node) : NULL;
        if (model)
            g_ptr_array_add(e->palette, (void *)model);
    }
    if (!g_ptr_array_find(e->palette, e->chosen, NULL))
        e->chosen = e->palette->len > 0 ? e->palette->pdata[0] : NULL;
}

const edit_model *edit_model_of(const editor *e, uint32_t node)
{
    for (guint i = 0; i < e->palette->len; i++)
        if (edit_is_use(e, node, e->palette->pdata[i]))
            return e->palette->pdata[i];
    return NULL;
}

// --- Writing ---

uint32_t edit_add_entry(editor *e, const char *name)
{
    epi_document_need_scene(e->document);
    uint32_t scene = find_scene(e->document);
    if (scene == EPI_NONE)
        scene = epi_document_append(e->document, EPI_LIST_SCENES,
                                    json_pack("{ss s{s{}}}", "name", "Palette", "extras", EDIT_PALETTE));
    const uint32_t node = epi_document_add_root(e->document, scene, name);
    edit_set_note(e, node, EDIT_PALETTE, json_object());
    return node;
}

void edit_describe_entry(editor *e, uint32_t node, const char *member, json_t *value)
{
    const json_t *old = edit_note(e, node, EDIT_PALETTE);
    json_t *about = json_is_object(old) ? json_deep_copy(old) : json_object();
    if (value)
        json_object_set_new(about, member, value);
    else
        json_object_del(about, member);
    edit_set_note(e, node, EDIT_PALETTE, about);
}

bool edit_rename_model(editor *e, const edit_model *model, const char *name, epi_error *error)
{
    if (!*name)
        return EPI_FAIL(error, "A model needs a name");
    return edit_rename(e, model->node, name, error);
}

bool edit_remove_model(editor *e, const edit_model *model, epi_error *error)
{
    g_autoptr(GArray) uses = edit_list_uses(e, model);
    bool is_needed = edit_opened_copy(e) != EPI_NONE;
    for (guint i = 0; i < uses->len; i++)
        is_needed |= edit_copied(e, g_array_index(uses, uint32_t, i)) != NULL;
    edit_begin(e, "Remove from Palette");
    if (!is_needed)
        epi_document_delete(e->document, edit_find_prefab(e, model->prefab));
    epi_document_delete(e->document, model->node);
    return edit_finish(e, true, error);
}

bool edit_set_brush(editor *e, const edit_model *model, const edit_brush *brush, uint32_t subject, epi_error *error)
{
    edit_begin_again(e, "Brush", (uint64_t)model->node << 32 | subject);
    edit_describe_entry(e, model->node, "brush", edit_write_brush(brush));
    // Going back to where the last step began leaves no step, but the palette has still changed.
    const bool ok = edit_refresh(e, error);
    return edit_finish(e, ok, error);
}

bool edit_set_pivot(editor *e, const edit_model *model, const float pivot[3], epi_error *error)
{
    if (!vec_within(vec_of_floats(pivot), 1e6))
        return EPI_FAIL(error, "That pivot is too far away; keep within a million metres");
    const epi_transform before = model->stance;
    g_autoptr(GArray) uses = edit_list_uses(e, model);
    edit_begin(e, "Pivot");
    edit_describe_entry(e, model->node, "pivot", epi_json_floats(pivot, 3));
    edit_read_entry(e, model->node);
    return edit_finish(e, edit_restand(e, uses, &before, &model->stance, error) && edit_renew_prefabs(e, uses, error),
                       error);
}

// --- Meshes that the level has ---

static int lightness(const uint8_t tint[3])
{
    return tint[0] + tint[1] + tint[2];
}

// Instances each lean their own way, and show only a mesh's size and colour.
static edit_brush brush_like_instances(const editor *e, const epi_level_rider *rider)
{
    uint32_t count, samples = MIN(rider->count, MOST_SAMPLES);
    const epi_instance *instances = epi_document_instances(e->document, rider->node, &count), *dark = instances,
                       *light = instances;
    double sum = 0;
    for (uint32_t i = 0; i < samples; i++) {
        sum += vec_length(vec_of_floats(edit_world(e, (edit_item){rider->node, i}).basis));
        dark = lightness(instances[i].tint) < lightness(dark->tint) ? &instances[i] : dark;
        light = lightness(instances[i].tint) > lightness(light->tint) ? &instances[i] : light;
    }
    const double scale = fmax(round(sum / samples * 100) / 100, 0.01);
    edit_brush brush =
        edit_suit_brush(rider->model->lods[0], &(affine){{scale, 0, 0}, {0, scale, 0}, .z = {0, 0, scale}});
    brush.scale = (float)scale;
    memcpy(brush.scatter.tints[0], dark->tint, sizeof dark->tint);
    memcpy(brush.scatter.tints[1], light->tint, sizeof light->tint);
    return brush;
}

static uint32_t adopt(editor *e, const epi_level_rider *rider)
{
    const json_t *mesh = epi_document_item(e->document, EPI_LIST_MESHES, rider->model->mesh);
    const char *name = json_string_value(json_object_get(mesh, "name"));
    const uint32_t entry = edit_add_entry(e, name && *name ? name : edit_name(e, rider->node));
    epi_document_set_mesh(e->document, entry, rider->model->mesh);
    epi_document_share_lods(e->document, entry, rider->node);
    edit_copy_looks(e->document, entry, e->document, rider->node);

    // A single node shows how its mesh stands.
    const bool is_set = epi_document_is_instanced(e->document, rider->node);
    epi_trs upright = EPI_TRS_IDENTITY;
    if (!is_set)
        epi_transform_to_trs(&epi_level_node_at(e->level, rider->node)->world, &upright);
    memset(upright.translation, 0, sizeof upright.translation);
    epi_document_set_trs(e->document, entry, &upright);
    const epi_transform stance = epi_transform_of_trs(&upright);
    const affine standing = affine_of_transform(&stance);
    edit_brush brush = is_set ? brush_like_instances(e, rider) : edit_suit_brush(rider->model->lods[0], &standing);
    brush.sway = rider->kind->sway;
    brush.view_distance = rider->kind->view_distance > 0 ? rider->kind->view_distance : INFINITY;
    edit_describe_entry(e, entry, "brush", edit_write_brush(&brush));
    edit_describe_entry(e, entry, "checksum", json_deep_copy(json_object_get(extras_of(mesh), "imported_checksum")));
    return entry;
}

static void adopt_decor(editor *e)
{
    const epi_prefab *prefab;
    for (uint32_t i = 0; i < MOST_ADOPTED && (prefab = epi_prefab_at(e->level, i)); i++)
        edit_adopt_prefab(e, prefab->node, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int painted = 1; painted >= 0; painted--) {
        const epi_level_rider *rider;
        for (uint32_t i = 0; g_hash_table_size(seen) < MOST_ADOPTED && (rider = epi_level_rider_at(e->level, i)); i++) {
            if (rider->role == EPI_ROLE_DECOR && rider->count > 0 &&
                epi_document_is_instanced(e->document, rider->node) == painted &&
                g_hash_table_add(seen, GUINT_TO_POINTER(rider->model->mesh)))
                adopt(e, rider);
        }
    }
}

bool edit_add_selection_to_palette(editor *e, epi_error *error)
{
    const edit_model *last = NULL;
    edit_begin(e, "Add to Palette");
    for (guint i = 0; i < e->selection->len; i++) {
        const uint32_t node = g_array_index(e->selection, edit_item, i).node;
        const epi_level_rider *rider = edit_rider(e, node);
        if (i > 0 && g_array_index(e->selection, edit_item, i - 1).node == node)
            continue;
        if (!edit_model_of(e, node) && epi_level_subjects(e->level, node) & EPI_ON_COPY)
            edit_adopt_prefab(e, edit_find_prefab(e, edit_copied(e, node)), NULL);
        else if (!edit_model_of(e, node) && rider && rider->model && rider->count > 0)
            adopt(e, rider);
        edit_read_palette(e);
        last = edit_model_of(e, node) ? edit_model_of(e, node) : last;
    }
    if (!edit_finish(e, last || EPI_FAIL(error, "Select a mesh to add to the palette"), error))
        return false;
    e->chosen = last;
    return true;
}

// --- Files ---

// A path that shares no folder with the level stays as it is.
static char *relative_path(const char *path, const char *folder)
{
    g_auto(GStrv) to = g_strsplit(path, "/", -1);
    g_auto(GStrv) from = g_strsplit(folder, "/", -1);
    guint shared = 0;
    while (from[shared] && to[shared] && to[shared + 1] && g_str_equal(from[shared], to[shared]))
        shared++;
    if (shared < 2)
        return g_strdup(path);
    GString *relative = g_string_new(NULL);
    for (guint i = shared; from[i]; i++)
        g_string_append(relative, "../");
    g_autofree char *rest = g_strjoinv("/", to + shared);
    return g_string_free(g_string_append(relative, rest), FALSE);
}

static void rewrite_source(epi_document *document, const edit_model *model, const char *level_path,
                           char *(*rewrite)(const char *path, const char *folder))
{
    g_autofree char *folder = g_path_get_dirname(level_path), *path = rewrite(model->source, folder);
    json_t *item = epi_document_edit(document, EPI_LIST_NODES, model->node);
    json_object_set_new(json_object_get(extras_of(item), EDIT_PALETTE), "source", epi_json_text(path));
}

void edit_open_palette(editor *e)
{
    if (find_scene(e->document) == EPI_NONE)
        adopt_decor(e);
    for (guint i = 0; i < e->palette->len; i++)
        if (((const edit_model *)e->palette->pdata[i])->source)
            rewrite_source(e->document, e->palette->pdata[i], e->path, g_canonicalize_filename);
    const json_t *about = json_object_get(scene_member(e->document, "extras"), EDIT_PALETTE);
    const uint32_t chosen = epi_json_whole(json_object_get(about, "chosen"));
    if (chosen < e->palette->len)
        e->chosen = e->palette->pdata[chosen];
}

void edit_close_palette(const editor *e, epi_document *copy, const char *path)
{
    for (guint i = 0; i < e->palette->len; i++) {
        const edit_model *model = e->palette->pdata[i];
        if (path && model->source)
            rewrite_source(copy, model, path, relative_path);
        if (model == e->chosen)
            json_object_set_new(
                json_object_get(extras_of(epi_document_edit(copy, EPI_LIST_SCENES, find_scene(copy))), EDIT_PALETTE),
                "chosen", json_integer(i));
    }
}
