// Writes the wreck's copies. One that is whole stays a copy. A damaged one is unpacked, and then written as any
// bodies and riders are.
#include "author/prefab.h"
#include "author/tree.h"
#include "sim/copies.h"
#include "sim/wreck.h"

// Whether its node can stay beneath the one that it is beneath.
static bool is_on_firm_ground(const sim *s, const epi_copy_group *group)
{
    const epi_node_data *node = epi_node_data_at(s->level, group->node);
    const sim_body *ground = sim_find(s, node->node.body);
    return node->ridden == EPI_NONE && (node->node.body == EPI_NONE ||
                                        (ground && ground->motion == EPI_MOTION_STATIC && !ground->solid.owns_points));
}

static bool write_damaged(const sim_wreck *whole, const sim_site *site, GHashTable *erased)
{
    const epi_level *level = whole->s->level;
    const epi_copy_group *group = epi_group_of_copy(level, site->copy);
    const uint32_t instance = site->copy - group->first;
    g_autoptr(GHashTable) unpacked = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, NULL);
    sim_wreck wreck = *whole;
    wreck.site = site;
    wreck.unpacked = unpacked;
    wreck.home = sim_wreck_home(whole, group->node);
    const uint32_t top = epi_document_unpack_copy(level, site->copy, wreck.home, wreck.error);
    if (top == EPI_NONE)
        return false;
    g_autoptr(GArray) patterns = epi_document_subtree(wreck.document, site->level->top);
    g_autoptr(GArray) nodes = epi_document_subtree(wreck.document, top);
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t *pair = g_new(uint32_t, 2);
        pair[0] = g_array_index(patterns, uint32_t, i);
        pair[1] = g_array_index(nodes, uint32_t, i);
        g_hash_table_insert(unpacked, pair, pair + 1);
        // These were left out of the prefab, and would come to life outside it.
        if (epi_level_subjects(site->level, pair[0]) & EPI_ON_COPY)
            g_array_append_vals(wreck.doomed, &pair[1], 1);
        else if (epi_level_subjects(site->level, pair[0]) & EPI_ON_COVER)
            sim_wreck_retire(&wreck, pair[1]);
    }
    if (!g_hash_table_contains(erased, group))
        g_hash_table_insert(erased, (gpointer)group, g_array_new(FALSE, FALSE, sizeof(uint32_t)));
    g_array_append_val(g_hash_table_lookup(erased, group), instance);
    return sim_wreck_site(&wreck);
}

bool sim_wreck_copies(sim_wreck *wreck)
{
    const sim *s = wreck->s;
    g_autoptr(GPtrArray) sites = sim_list_sites(s);
    g_autoptr(GHashTable) erased = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 1; i < sites->len; i++)
        if (!sim_is_whole(s, sites->pdata[i]) && !write_damaged(wreck, sites->pdata[i], erased))
            return false;
    const epi_prefab *prefab;
    for (uint32_t i = 0; (prefab = epi_prefab_at(s->level, i)); i++) {
        const uint32_t home = sim_wreck_home(wreck, prefab->node);
        if (epi_document_link_parent(wreck->document, prefab->node) != home &&
            !epi_document_reparent(wreck->document, prefab->node, home, wreck->error))
            return false;
    }
    const epi_copy_group *group;
    for (uint32_t i = 0; (group = epi_copy_group_at(s->level, i)); i++) {
        const GArray *gone = g_hash_table_lookup(erased, group);
        if (gone && gone->len == group->count)
            g_array_append_vals(wreck->doomed, &group->node, 1);
        else if (gone)
            epi_document_erase_instances(wreck->document, group->node, (const uint32_t *)gone->data, gone->len);
        if (!is_on_firm_ground(s, group) &&
            !sim_wreck_place(wreck, group->node, sim_wreck_home(wreck, group->node), &group->world))
            return false;
    }
    return true;
}
