// Takes a stage out of its world, with all that it brought.
#include "stage/copies.h"

// Its cover, its shares of crowns, its riders and its bodies.
static void take_out(epi_stage *stage)
{
    epi_remove_covers(stage);
    for (guint i = 0; i < stage->shares->len; i++) {
        const epi_kind kind = g_array_index(stage->shares, epi_kind, i);
        const epi_kind_entry *entry = epi_stage_entry(stage, kind);
        if (entry)
            epi_remove_living_decor(stage->world, (epi_decor[]){entry->share}, 1);
        epi_stage_release_kind(stage, kind);
    }
    epi_empty_stage(stage);
}

static void take_out_copies(epi_stage *stage)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, stage->copies->awake);
    for (gpointer awake; g_hash_table_iter_next(&each, &awake, NULL);) {
        take_out(((epi_awake_copy *)awake)->stage);
        g_hash_table_iter_remove(&each);
    }
    epi_remove_copies(stage);
}

// A kind is still here only if decor has it that the stage has no id for: a plant that is falling, or the host's own.
static void take_out_last_kinds(epi_stage *stage)
{
    g_autoptr(GArray) queries = g_array_new(FALSE, FALSE, sizeof(epi_query));
    epi_query everywhere = EPI_QUERY_DEFAULTS;
    everywhere.radius = INFINITY;
    everywhere.hidden_too = true;
    for (uint32_t i = 0; i < epi_stage_kind_limit(stage); i++) {
        const epi_stage_kind *kind = epi_stage_kind_at(stage, i);
        everywhere.kind = kind ? kind->id : (epi_kind){0};
        if (kind && epi_remove_kind(stage->world, kind->id) == EPI_IN_USE)
            g_array_append_val(queries, everywhere);
    }
    epi_remove_found_decor(stage->world, (const epi_query *)queries->data, queries->len, NULL);
    for (guint i = 0; i < queries->len; i++)
        epi_remove_kind(stage->world, g_array_index(queries, epi_query, i).kind);
}

void epi_remove_stage(epi_stage *stage)
{
    if (!stage || stage->root != stage)
        return;
    take_out_copies(stage);
    take_out(stage);
    epi_release_rider_kinds(stage);
    if (*stage->sibling_count == 1)
        take_out_last_kinds(stage);
    epi_destroy_stage(stage);
}
