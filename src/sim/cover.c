// Clearing a running level's cover, and listing its plants.
#include "level/cover.h"
#include "sim/state.h"

static const char *name_of(const sim *s, epi_cover cover)
{
    epi_cover_desc desc;
    epi_read_cover(s->world, cover, &desc, sizeof desc);
    return epi_level_node_at(s->level, EPI_USER_NODE(desc.user))->name;
}

bool sim_clear(sim *s, const double at[3], float radius, const char *name)
{
    epi_clearing clearing = EPI_CLEARING_DEFAULTS;
    memcpy(clearing.pose.position, at, sizeof clearing.pose.position);
    clearing.radius = fminf(radius, 1e9f);
    g_autoptr(GArray) covers = name ? epi_stage_list_covers(s->stage) : NULL;
    for (guint i = name ? covers->len : 0; i-- > 0;) {
        if (!g_str_equal(name_of(s, g_array_index(covers, epi_cover, i)), name))
            g_array_remove_index_fast(covers, i);
    }
    if (!epi_level_cover_at(s->level, 0) || (name && covers->len == 0))
        return true;
    clearing.covers = name ? (const epi_cover *)covers->data : NULL;
    clearing.cover_count = name ? covers->len : 0;
    return epi_clear_cover(s->world, &clearing, 1) == EPI_OK;
}

// Where it stands, which is not its matrix's origin if its mesh is quantised.
static vec place_of(const sim *s, const epi_plant *plant)
{
    epi_cover_desc desc;
    epi_read_cover(s->world, plant->cover, &desc, sizeof desc);
    const affine stance = affine_of_matrix(desc.stance);
    affine inverse;
    return transform_point(&plant->transform, affine_invert(&stance, &inverse) ? inverse.position : (vec){0, 0, 0});
}

// The core finds plants by their anchors.
static float furthest_anchor(const epi_level *level)
{
    double furthest = 0;
    const epi_level_cover *cover;
    for (uint32_t i = 0; (cover = epi_level_cover_at(level, i)); i++) {
        const epi_kind_desc *kind = g_bytes_get_data(cover->kind, NULL);
        const affine stance = affine_of_matrix(cover->desc.stance);
        furthest =
            fmax(furthest, cover->desc.scale[1] * vec_length(affine_direction(&stance, vec_of_floats(kind->anchor))));
    }
    return (float)furthest;
}

GArray *sim_find_plants(const sim *s, const double at[3], double radius)
{
    epi_query query = EPI_QUERY_DEFAULTS;
    memcpy(query.point, at, sizeof query.point);
    query.radius = 1.0001f * ((float)radius + furthest_anchor(s->level));
    size_t count = 0;
    if (epi_find_plants(s->world, &query, NULL, 0, 0, &count) != EPI_OK)
        return NULL;
    GArray *plants = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(epi_plant)), (guint)count);
    epi_plant *found = (epi_plant *)plants->data;
    epi_find_plants(s->world, &query, found, count, sizeof *found, &count);
    guint kept = 0;
    for (size_t i = 0; i < count; i++) {
        found[kept] = found[i];
        kept += vec_distance(place_of(s, &found[i]), vec_of(at)) <= radius;
    }
    return g_array_set_size(plants, kept);
}
