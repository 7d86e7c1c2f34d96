// Reads the nodes with epi_cover. Their rules are judged in the pose that their bodies have in the file, or in the
// frame of a saved level's soil.
#include "level/cover.h"

#include "gltf/nodes.h"
#include "level/level_data.h"
#include "math/affine.h"

#define DEFAULT_VIEW_DISTANCE 60

// Any less counts as none.
#define LEAST_DENSITY 1e-8f

const epi_level_cover *epi_level_cover_at(const epi_level *level, uint32_t index)
{
    return index < level->covers->len ? &g_array_index(level->covers, epi_level_cover, index) : NULL;
}

// --- During the walk ---

// FNV-1a, which unlike GLib's hash will never change.
static uint32_t seed_of_name(const char *name)
{
    uint32_t seed = 2166136261u;
    for (; *name; name++)
        seed = (seed ^ (uint8_t)*name) * 16777619u;
    return seed;
}

static void read_range(const epi_settings *settings, epi_key key, float range[2])
{
    if (settings->of[key].given)
        memcpy(range, settings->of[key].vector, 2 * sizeof *range);
}

static epi_cover_desc read_rule(epi_build *build, const epi_visit *visit)
{
    const epi_settings *settings = &visit->settings;
    const epi_key_value *seed = &settings->of[EPI_KEY_SEED], *tint = &settings->of[EPI_KEY_TINT];
    const uint64_t whole_seed = (uint64_t)(int64_t)seed->number;
    epi_cover_desc desc = EPI_COVER_DEFAULTS;
    desc.density = epi_setting(settings, EPI_KEY_COVER);
    desc.seed = seed->given ? (uint32_t)whole_seed + (uint32_t)(whole_seed >> 32) * 0x9e3779b1u
                            : seed_of_name(visit->data->node.name);
    read_range(settings, EPI_KEY_SLOPE, desc.slope);
    read_range(settings, EPI_KEY_HEIGHT, desc.height);
    read_range(settings, EPI_KEY_SCALE, desc.scale);
    desc.align = epi_setting(settings, EPI_KEY_ALIGN);
    desc.clumping = epi_setting(settings, EPI_KEY_CLUMPING);
    desc.clump_size = epi_setting(settings, EPI_KEY_CLUMP_SIZE);
    for (int i = 0; i < 6 && tint->given; i++)
        desc.tints[i / 3][i % 3] = (uint8_t)lroundf(tint->vector[i % 3] * 255);
    desc.user = visit->reader.index;
    if (settings->of[EPI_KEY_COVER_STATE].given) {
        desc.saved = g_base64_decode(settings->of[EPI_KEY_COVER_STATE].name, &desc.saved_size);
        g_ptr_array_add(build->level->memory, (void *)desc.saved);
    }
    return desc;
}

// A node with no turn or scale beside its body's gives none, whatever the body has. Otherwise the plants look as it
// does.
static void read_stance(const epi_level *level, const epi_visit *visit, bool is_on_soil, const epi_kind_desc *kind,
                        float stance[12])
{
    const epi_level_body *body = epi_level_body_at(level, visit->data->node.body);
    // Beneath an empty node, a quantised mesh's transform only restores its size.
    const bool is_quantized = epi_mesh_is_quantized(level->document, visit->model->mesh);
    const bool is_moved = is_quantized && visit->parent->subjects & EPI_ON_EMPTY && !is_on_soil;
    const epi_transform *world = is_moved ? &visit->parent->node.world : &visit->data->node.world;
    const epi_transform inner = epi_read_node_transform(&visit->reader);
    epi_transform own = is_on_soil ? inner : *world;
    if (body && !is_on_soil)
        epi_transform_relative(&epi_level_node_at(level, body->node)->world, world, &own);
    affine made = affine_of_transform(is_on_soil ? &own : world);
    const affine local = affine_of_transform(&own);
    const bool is_unturned =
        vec_unit(local.x).x > 0.99999 && vec_unit(local.y).y > 0.99999 && vec_unit(local.z).z > 0.99999;
    if (epi_transform_near(
            &(epi_transform){{own.position[0], own.position[1], own.position[2]}, {1, 0, 0, 0, 1, 0, 0, 0, 1}}, &own))
        made = AFFINE_IDENTITY;
    else if (is_unturned)
        made = (affine){{vec_length(made.x), 0, 0}, {0, vec_length(made.y), 0}, .z = {0, 0, vec_length(made.z)}};
    if (is_moved) {
        const affine outer = made, restoring = affine_of_transform(&inner);
        made = affine_multiply(&outer, &restoring);
    }
    if (affine_determinant(&made) < 0)
        made.x = vec_scale(made.x, -1);
    // Quantising moves a mesh's origin, so such a mesh stands on its anchor.
    made.position = is_quantized ? vec_scale(affine_direction(&made, vec_of_floats(kind->anchor)), -1) : (vec){0, 0, 0};
    affine_store_matrix(&made, stance);
}

void epi_visit_cover(epi_build *build, epi_visit *visit)
{
    epi_level *level = build->level;
    const epi_settings *settings = &visit->settings;
    const uint32_t parent = visit->data->node.parent;
    epi_key_value up = {0};
    visit->data->subjects |= EPI_ON_COVER;
    if (parent != EPI_NONE)
        epi_document_key(level->document, parent, EPI_KEY_SOIL, &up, NULL);
    epi_level_cover cover = {.node = visit->reader.index,
                             .body = visit->data->node.body,
                             .soil = up.given ? parent : EPI_NONE,
                             .scope = visit->parent->scope,
                             .nearest = epi_setting_whole(settings, EPI_KEY_ATTACH) == EPI_ATTACH_NEAREST,
                             .chose_seed = settings->of[EPI_KEY_SEED].given,
                             .model = visit->model,
                             .desc = read_rule(build, visit),
                             .mask_channel = -1};
    if (settings->of[EPI_KEY_MASK].given)
        cover.mask_name = g_strstrip(g_string_chunk_insert(level->names, settings->of[EPI_KEY_MASK].name));
    if (up.given)
        memcpy(cover.desc.up, up.vector, sizeof cover.desc.up);

    epi_settings of_plants = *settings;
    if (!settings->of[EPI_KEY_VIEW_DISTANCE].given)
        of_plants.of[EPI_KEY_VIEW_DISTANCE].number = DEFAULT_VIEW_DISTANCE;
    const epi_rider_data plant = {.rider = {.role = EPI_ROLE_DECOR, .model = visit->model},
                                  .world = visit->data->node.world,
                                  .chose_anchor = settings->of[EPI_KEY_ANCHOR].given};
    cover.kind = epi_find_kind(build, &of_plants, &plant);
    read_stance(level, visit, up.given, g_bytes_get_data(cover.kind, NULL), cover.desc.stance);
    if (epi_document_is_instanced(level->document, cover.node))
        epi_reader_warn(&visit->reader, NULL, "its instances are not drawn, since it has epi_cover");
    const affine stance = affine_of_matrix(cover.desc.stance);
    const bool is_hidden = visit->data->hidden || epi_document_is_concealed(level->document, cover.node);
    if (cover.desc.density >= LEAST_DENSITY && !is_hidden && affine_determinant(&stance) > 0)
        g_array_append_val(level->covers, cover);
}

// --- After it ---

// The core measures gaps, so this borrows a world of it.
static uint32_t find_nearest_body(epi_build *build, const epi_reader *at, const epi_level_cover *cover)
{
    const epi_level *level = build->level;
    const epi_range range = epi_bodies_within(level, cover->scope);
    uint32_t nearest = cover->body;
    double least = INFINITY;
    epi_world *world = NULL;
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        const epi_level_body *body = epi_level_body_at(level, i);
        for (uint32_t k = 0; k < body->collider_count && body->piece == EPI_NONE && body->surface_count > 0; k++) {
            const epi_part *part = epi_level_collider_at(level, body->first_collider + k)->part;
            epi_body_desc desc = EPI_BODY_DEFAULTS;
            desc.pose = body->pose;
            epi_body id;
            epi_gap gap;
            if (epi_build_search(build, at, 100 + part->triangle_count) &&
                (world || epi_create_world(NULL, &world) == EPI_OK) &&
                epi_add_shape(world, part, 1, &desc.shape) == EPI_OK && epi_add_body(world, &desc, &id) == EPI_OK &&
                epi_measure_gap(world, id, epi_level_node_at(level, cover->node)->world.position, &gap) == EPI_OK &&
                gap.distance < least) {
                least = gap.distance;
                nearest = i;
            }
        }
    }
    epi_destroy_world(world);
    return nearest;
}

// Returns the pose in the world that the rule is judged in.
static epi_pose place_rule(const epi_level *level, epi_level_cover *cover)
{
    const epi_pose *body = &epi_level_body_at(level, cover->body)->pose;
    epi_cover_desc *desc = &cover->desc;
    if (cover->soil != EPI_NONE) {
        const epi_transform *soil = &epi_level_node_at(level, cover->soil)->world;
        const epi_transform on_body = epi_transform_in_pose(body, soil);
        desc->pose = epi_transform_to_pose(&on_body);
        return epi_transform_to_pose(soil);
    }
    const affine frame = affine_of_pose(body);
    vec_store_floats(rigid_local_direction(&frame, (vec){0, 1, 0}), desc->up);
    for (int i = 0; i < 2; i++)
        desc->height[i] = (float)(desc->height[i] - body->position[1]);
    return *body;
}

static GArray *list_surfaces(const epi_level *level, epi_level_cover *cover, const epi_pose *frame)
{
    GArray *surfaces = g_array_new(FALSE, FALSE, sizeof(epi_cover_surface));
    g_autoptr(GArray) kept = cover->soil == EPI_NONE ? NULL : epi_document_subtree(level->document, cover->soil);
    for (guint i = 0; kept && i < kept->len; i++) {
        const uint32_t node = g_array_index(kept, uint32_t, i);
        const uint32_t mesh =
            epi_json_whole(json_object_get(epi_document_item(level->document, EPI_LIST_NODES, node), "mesh"));
        const epi_transform world = epi_document_world(level->document, node);
        if (mesh < epi_document_count(level->document, EPI_LIST_MESHES) && !epi_level_node_at(level, node)->used)
            g_array_append_vals(surfaces, &(epi_cover_surface){mesh, NULL, epi_transform_in_pose(frame, &world)}, 1);
    }
    cover->has_own_surfaces = surfaces->len > 0;
    const epi_level_body *body = epi_level_body_at(level, cover->body);
    for (uint32_t i = 0; i < body->surface_count && !cover->has_own_surfaces; i++) {
        const epi_rider_data *surface = epi_rider_data_at(level, body->surfaces[i]);
        g_array_append_vals(
            surfaces,
            &(epi_cover_surface){surface->rider.model->mesh, NULL, epi_transform_in_pose(frame, &surface->world)}, 1);
    }
    return surfaces;
}

static uint32_t find_image(const epi_document *document, const char *name)
{
    for (uint32_t i = 0; i < epi_document_count(document, EPI_LIST_IMAGES); i++) {
        const char *own = json_string_value(json_object_get(epi_document_item(document, EPI_LIST_IMAGES, i), "name"));
        if (own && g_str_equal(own, name))
            return i;
    }
    return EPI_NONE;
}

// Returns the attribute of the surfaces that it is read through, or NULL.
static char *read_mask(const epi_reader *at, epi_level_cover *cover)
{
    static const char channels[] = "rgba";
    const char *name = cover->mask_name;
    if (!name || !*name)
        return NULL;
    if (g_regex_match_simple("^COLOR_[0-9]\\.[rgba]$", name, G_REGEX_CASELESS, 0)) {
        cover->mask_channel = (int)(strchr(channels, g_ascii_tolower(name[8])) - channels);
        return g_ascii_strup(name, 7);
    }
    const uint32_t index = find_image(at->document, name);
    const epi_image *image = index == EPI_NONE ? NULL : epi_asset_image(at, index);
    if (image)
        cover->desc.mask = (epi_mask){image->rgba, image->width, image->height, .stride = 4};
    else if (index == EPI_NONE)
        epi_reader_fail(
            at, "epi_mask is \"%.80s\", and no image has that name; use one that has, or a channel such as COLOR_1.r",
            name);
    else
        epi_reader_fail(at, "epi_mask is \"%.80s\", and that image cannot be read", name);
    return g_strdup("TEXCOORD_0");
}

static bool has_attribute(const epi_document *document, uint32_t mesh, const char *name)
{
    const json_t *primitives = json_object_get(epi_document_item(document, EPI_LIST_MESHES, mesh), "primitives");
    bool has = false;
    for (size_t i = 0; i < json_array_size(primitives); i++)
        has = has || json_object_get(json_object_get(json_array_get(primitives, i), "attributes"), name);
    return has;
}

// False if it has nothing to grow on.
static bool finish_cover(epi_build *build, epi_level_cover *cover)
{
    const epi_level *level = build->level;
    const epi_reader at = epi_reader_at(&build->reader, EPI_LIST_NODES, cover->node);
    cover->body = cover->nearest ? find_nearest_body(build, &at, cover) : cover->body;
    if (cover->body == EPI_NONE) {
        epi_reader_warn(
            &at, NULL,
            "epi_cover grows nothing, since it rides no body; make it a child of the ground, and give that epi_body");
        return false;
    }
    const epi_pose frame = place_rule(level, cover);
    GArray *list = list_surfaces(level, cover, &frame);
    cover->surface_count = list->len;
    epi_cover_surface *surfaces = (epi_cover_surface *)g_array_free(list, FALSE);
    g_ptr_array_add(level->memory, surfaces);
    cover->surfaces = surfaces;
    if (cover->surface_count == 0) {
        epi_reader_warn(&at, NULL,
                        "epi_cover grows nothing, since its body has no surface; set epi_surface on the ground's mesh");
        return false;
    }
    g_autofree char *attribute = read_mask(&at, cover);
    bool can_mask = !attribute;
    for (epi_cover_surface *surface = surfaces; surface < surfaces + cover->surface_count; surface++) {
        can_mask = can_mask || has_attribute(level->document, surface->mesh_index, attribute);
        surface->mesh = attribute ? epi_asset_mesh_with(&at, surface->mesh_index, attribute)
                                  : epi_asset_mesh(&at, surface->mesh_index);
        if (!surface->mesh || !epi_build_search(build, &at, surface->mesh->index_count / 30))
            return false;
    }
    return can_mask || EPI_REFUSE(&at, "epi_mask is \"%.80s\", but the surface that it grows on has no %s",
                                  cover->mask_name, attribute);
}

// Nodes of one body with the same name, or none, would otherwise grow in the same places.
static void make_seed_unique(GHashTable *counts, epi_level_cover *cover)
{
    g_autofree char *key = g_strdup_printf("%u %u", cover->body, cover->desc.seed);
    uint32_t *count = g_hash_table_lookup(counts, key);
    if (!count)
        g_hash_table_insert(counts, g_steal_pointer(&key), count = g_new0(uint32_t, 1));
    cover->desc.seed += (*count)++ * 0x9e3779b1u;
}

void epi_finish_covers(epi_build *build)
{
    GArray *covers = build->level->covers;
    g_autoptr(GHashTable) seeds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    guint kept = 0;
    for (guint i = 0; i < covers->len && epi_reader_ok(&build->reader); i++) {
        epi_level_cover *cover = &g_array_index(covers, epi_level_cover, kept);
        *cover = g_array_index(covers, epi_level_cover, i);
        kept += finish_cover(build, cover);
        if (!cover->chose_seed)
            make_seed_unique(seeds, cover);
    }
    g_array_set_size(covers, kept);
}
