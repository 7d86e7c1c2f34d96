// Levels of detail that are nodes named NAME_LOD0, NAME_LOD1 and so on.
#include "author/named_levels.h"

#include "author/merge.h"
#include "author/tree.h"
#include "gltf/art.h"
#include "mesh/detail/lods.h"
#include "mesh/detail/shells.h"

// --- Names ---

enum { DIGITS = 10, BARE = DIGITS };

typedef struct parsed_name {
    uint32_t node;
    int digit;    // or BARE
    char *stem;   // after the index of its parent
    char *ending; // such as ".001", by which Blender tells copies apart
} parsed_name;

static void clear_name(gpointer name)
{
    g_free(((parsed_name *)name)->stem);
    g_free(((parsed_name *)name)->ending);
}

// Of the scene's nodes that have one.
static GArray *parse_names(const epi_document *document)
{
    GArray *names = g_array_new(false, false, sizeof(parsed_name));
    g_array_set_clear_func(names, clear_name);
    g_autoptr(GRegex) pattern =
        g_regex_new("^(.*?)(?:(?:^|[ ._-])LOD_?0?([0-9])|)(\\.[0-9]+|)$", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) scene = epi_document_subtree(document, EPI_NONE);
    for (unsigned i = 0; i < scene->len; i++) {
        const uint32_t node = g_array_index(scene, uint32_t, i);
        const char *text = epi_document_node_name(document, node);
        g_autoptr(GMatchInfo) match = NULL;
        if (!*text || !g_regex_match(pattern, text, 0, &match))
            continue;
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        const parsed_name name = {node, *parts[2] ? *parts[2] - '0' : BARE,
                                  g_strdup_printf("%u %s", epi_document_parent(document, node), parts[1]),
                                  g_strdup(parts[3])};
        g_array_append_val(names, name);
    }
    return names;
}

// The stems that have some level twice. Blender numbers each name by itself, so other stems' endings mean nothing.
static GHashTable *find_copied_stems(const GArray *names)
{
    GHashTable *copied = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < names->len; i++) {
        const parsed_name *name = &g_array_index(names, parsed_name, i);
        if (!g_hash_table_add(seen, g_strdup_printf("%d %s", name->digit, name->stem)))
            g_hash_table_add(copied, name->stem);
    }
    return copied;
}

typedef struct family {
    uint32_t nodes[DIGITS]; // by the digit in their names, or EPI_NONE
} family;

// Of two nodes with one name, the first counts. A node with the bare name stands in for a missing NAME_LOD0.
static GPtrArray *find_families(const epi_document *document)
{
    GPtrArray *families = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) names = parse_names(document);
    g_autoptr(GHashTable) copied = find_copied_stems(names);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < names->len; i++) {
        const parsed_name *name = &g_array_index(names, parsed_name, i);
        if (name->digit == BARE)
            continue;
        g_autofree char *key =
            g_strconcat(name->stem, g_hash_table_contains(copied, name->stem) ? name->ending : "", NULL);
        family *own = g_hash_table_lookup(by_name, key);
        if (!own) {
            own = memset(g_new(family, 1), 0xff, sizeof *own);
            g_hash_table_insert(by_name, g_steal_pointer(&key), own);
            g_ptr_array_add(families, own);
        }
        own->nodes[name->digit] = own->nodes[name->digit] == EPI_NONE ? name->node : own->nodes[name->digit];
    }
    for (unsigned i = 0; i < names->len; i++) {
        const parsed_name *name = &g_array_index(names, parsed_name, i);
        if (name->digit != BARE)
            continue;
        // The ending may be a part of its levels' stem, as in Tree.001_LOD1.
        g_autofree char *whole = g_strconcat(name->stem, name->ending, NULL);
        family *own = g_hash_table_lookup(by_name, whole);
        if (!own && !g_hash_table_contains(copied, name->stem))
            own = g_hash_table_lookup(by_name, name->stem);
        if (own && own->nodes[0] == EPI_NONE)
            own->nodes[0] = name->node;
    }
    return families;
}

bool epi_check_named_levels(const epi_level *level, epi_error *warning)
{
    g_autoptr(GArray) names = parse_names(level->document);
    g_autoptr(GHashTable) levels = g_hash_table_new(NULL, NULL); // by node
    for (unsigned i = 0; i < names->len; i++) {
        parsed_name *name = &g_array_index(names, parsed_name, i);
        if (name->digit != BARE)
            g_hash_table_insert(levels, GUINT_TO_POINTER(name->node), name);
    }
    int finest = DIGITS;
    const parsed_name *coarsest = NULL;
    const epi_level_rider *rider;
    for (uint32_t i = 0; (rider = epi_level_rider_at(level, i)); i++) {
        if (!rider->model || rider->hidden)
            continue;
        const parsed_name *name = NULL; // the nearest at or above it
        for (uint32_t node = rider->node; !name && node != EPI_NONE; node = epi_document_parent(level->document, node))
            name = g_hash_table_lookup(levels, GUINT_TO_POINTER(node));
        finest = MIN(finest, name ? name->digit : 0);
        coarsest = name && (!coarsest || name->digit > coarsest->digit) ? name : coarsest;
    }
    return !coarsest || coarsest->digit <= finest ||
           EPI_FAIL(warning,
                    "%s: \"%.80s\" is named as a level of detail, but has no finer sibling of that name, so it is "
                    "drawn along with the rest; name siblings NAME_LOD0, NAME_LOD1 and so on",
                    level->document->name, epi_level_node_at(level, coarsest->node)->name);
}

// --- Folding ---

// In the frame of the finest. Artists often lay levels out in a row, and those are brought together.
static epi_mesh *merge_level(const epi_level *level, uint32_t node, uint32_t finest_node, const epi_mesh *finest)
{
    const epi_node_data *own = epi_node_data_at(level, node);
    epi_transform frame = epi_level_node_at(level, finest_node)->world;
    epi_mesh *mesh = epi_merge_riders(level, own, &frame, 0);
    if (!mesh || !finest)
        return mesh;
    epi_box box = epi_mesh_bounds(mesh), wanted = epi_mesh_bounds(finest);
    if (vec_distance(box_center(&box), box_center(&wanted)) < epi_mesh_diagonal(finest) / 4)
        return mesh;
    epi_mesh_free(mesh);
    memcpy(frame.position, own->node.world.position, sizeof frame.position);
    return epi_merge_riders(level, own, &frame, 0);
}

// Lights, colliders and other markers stay.
static void drop_meshes_below(epi_document *document, const epi_level *level, uint32_t top)
{
    g_autoptr(GArray) subtree = epi_document_subtree(document, top);
    for (unsigned i = subtree->len; i-- > 1;) {
        uint32_t node = g_array_index(subtree, uint32_t, i);
        const epi_level_rider *rider = epi_level_rider_at(level, epi_level_node_at(level, node)->rider);
        if (!rider || !rider->model)
            continue;
        epi_document_set_mesh(document, node, EPI_NONE);
        if (!json_object_get(epi_document_item(document, EPI_LIST_NODES, node), "children"))
            epi_document_delete(document, node);
    }
}

static void fold_family(epi_document *document, const epi_level *level, const family *own)
{
    g_autoptr(GPtrArray) meshes = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
    uint32_t nodes[DIGITS] = {0};
    for (const uint32_t *node = own->nodes; node != own->nodes + DIGITS; node++) {
        if (!epi_document_item(document, EPI_LIST_NODES, *node) || !epi_level_node_at(level, *node)->used)
            continue;
        nodes[meshes->len] = *node;
        epi_mesh *mesh = merge_level(level, *node, nodes[0], meshes->len ? meshes->pdata[0] : NULL);
        if (mesh)
            g_ptr_array_add(meshes, mesh);
    }
    if (meshes->len < 2)
        return;
    uint32_t count = MIN(meshes->len, EPI_MAX_LODS), indices[EPI_MAX_LODS];
    float sizes[EPI_MAX_LODS - 1];
    epi_mesh_measure_lods((const epi_mesh *const *)meshes->pdata, count, sizes);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = epi_document_add_mesh(document, meshes->pdata[i], epi_level_node_at(level, nodes[i])->name);
    for (uint32_t i = 1; i < meshes->len; i++)
        epi_document_delete(document, nodes[i]);
    drop_meshes_below(document, level, nodes[0]);
    epi_document_set_mesh(document, nodes[0], EPI_NONE); // and with it any instances, which are in the new mesh
    epi_document_set_mesh(document, nodes[0], indices[0]);
    epi_document_set_lods(document, nodes[0], indices + 1, sizes, count - 1);
}

bool epi_document_fold_levels(epi_document *document, epi_error *error)
{
    g_autoptr(epi_level) level = epi_document_level(document, error);
    g_autoptr(GPtrArray) families = level ? find_families(document) : NULL;
    for (unsigned i = 0; families && i < families->len; i++)
        fold_family(document, level, families->pdata[i]);
    return level != NULL;
}
