// Copies a body and its decor into a world of their own, and breaks it there.
#include "edit/preview.h"

#include "edit/link.h"
#include "edit/pick.h"
#include "sim/break/fracture.h"
#include "stage/divide.h"

static bool add_solid(epi_world *world, const sim_solid *solid, const epi_pose *pose, epi_body *body)
{
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    desc.pose = *pose;
    return epi_add_shape(world, solid->parts, solid->count, &desc.shape) == EPI_OK &&
           epi_add_body(world, &desc, body) == EPI_OK;
}

static bool copy_kind(const editor *e, epi_world *world, epi_kind *copies, epi_kind *kind)
{
    epi_kind_desc desc;
    epi_kind *copy = &copies[kind->index];
    if (EPI_IS_NULL(*copy) &&
        (epi_read_kind(e->world, *kind, &desc, sizeof desc) != EPI_OK || epi_add_kind(world, &desc, copy) != EPI_OK))
        return false;
    *kind = *copy;
    return true;
}

// Each copy's user value is its place in `fates`.
static bool copy_decor(const editor *e, epi_body from, epi_world *world, epi_body to, GArray *fates)
{
    size_t count = epi_list_decor(e->world, from, NULL, 0);
    g_autofree epi_decor *ids = g_new(epi_decor, count);
    g_autofree epi_kind *kinds = g_new0(epi_kind, epi_stage_kind_limit(e->stage));
    g_autoptr(GArray) copies = g_array_new(FALSE, FALSE, sizeof(epi_decor_desc));
    epi_list_decor(e->world, from, ids, count);
    for (size_t i = 0; i < count; i++) {
        epi_decor_desc decor = edit_read_decor(e, ids[i]);
        if (epi_stage_kind_at(e->stage, decor.kind.index)->role == EPI_ROLE_SURFACE)
            continue;
        edit_fate fate = {edit_item_of(e, decor.user), edit_anchor(e, &decor), EDIT_ORPHAN, NULL, decor.transform};
        decor.user = fates->len;
        decor.body = to;
        if (!copy_kind(e, world, kinds, &decor.kind))
            return false;
        g_array_append_val(fates, fate);
        g_array_append_val(copies, decor);
    }
    return epi_add_decor(world, (epi_decor_desc *)copies->data, copies->len, NULL) == EPI_OK;
}

// A cut, made in the preview's own world.
typedef struct trial {
    epi_coming_break coming;
    GArray *sides; // of edit_side: of each piece, then of orphans
    GArray *fates;
} trial;

static edit_side side_of(const trial *cut, epi_body piece)
{
    guint place = 0;
    while (place < cut->coming.piece_count && !EPI_SAME(cut->coming.pieces[place], piece))
        place++;
    return g_array_index(cut->sides, edit_side, place);
}

// Takes the mesh, which may be empty.
static void add_share(GArray *fates, edit_fate fate, edit_side side, epi_mesh *mesh)
{
    if (mesh->index_count == 0) {
        epi_mesh_free(mesh);
        return;
    }
    fate.side = side;
    fate.share = mesh;
    fate.anchor = transform_point(&fate.world, vec_mix(vec_of_floats(mesh->min), vec_of_floats(mesh->max), 0.5));
    g_array_append_val(fates, fate);
}

// Adds a fate for each share of what is divided, and returns the set of the riders of those.
static GHashTable *divide_crowns(const editor *e, trial *cut, bool *is_divided)
{
    GHashTable *crowns = g_hash_table_new(NULL, NULL);
    const guint count = cut->fates->len;
    for (guint i = 0; i < count; i++) {
        const edit_fate fate = g_array_index(cut->fates, edit_fate, i);
        const epi_decor_desc decor = edit_read_decor(e, edit_decor(e, fate.item));
        g_autoptr(GPtrArray) shares = EPI_IS_NULL(decor.parent)
                                          ? epi_stage_foresee_shares(e->stage, &cut->coming, decor.kind, &fate.world)
                                          : NULL;
        is_divided[i] = shares != NULL;
        if (shares)
            g_hash_table_add(crowns, (gpointer)edit_rider(e, fate.item.node));
        for (guint k = 0; shares && k < shares->len; k++)
            add_share(cut->fates, fate, g_array_index(cut->sides, edit_side, k), g_steal_pointer(&shares->pdata[k]));
    }
    return crowns;
}

// What rides a crown that is divided goes with its nearest piece.
static void follow_shares(const editor *e, const trial *cut, GHashTable *crowns, edit_fate *fate)
{
    const epi_coming_break *coming = &cut->coming;
    epi_gap gap;
    if (g_hash_table_contains(crowns, epi_level_rider_at(e->level, edit_rider(e, fate->item.node)->rider)) &&
        epi_find_nearest(coming->world, VEC_ARRAY(fate->anchor), 1, coming->pieces, coming->piece_count, &gap) ==
            EPI_OK)
        fate->side = side_of(cut, gap.body);
}

static bool try_break(const editor *e, uint32_t body, trial *cut)
{
    const epi_coming_break *coming = &cut->coming;
    if (!copy_decor(e, epi_stage_body(e->stage, body), coming->world, coming->body, cut->fates))
        return false;
    const guint whole_count = cut->fates->len;
    g_autofree bool *is_divided = g_new0(bool, whole_count + 1);
    g_autoptr(GHashTable) crowns = divide_crowns(e, cut, is_divided);
    if (epi_break_body(coming->world, coming->body, coming->pieces, coming->piece_count) != EPI_OK)
        return false;
    size_t count;
    const epi_event *events = epi_events(coming->world, &count);
    for (size_t i = 0; i < count; i++)
        g_array_index(cut->fates, edit_fate, events[i].user).side = side_of(cut, events[i].to);
    for (guint i = whole_count; i-- > 0;) {
        follow_shares(e, cut, crowns, &g_array_index(cut->fates, edit_fate, i));
        if (is_divided[i])
            g_array_remove_index(cut->fates, i);
    }
    return true;
}

static void clear_fate(gpointer fate)
{
    epi_mesh_free(((edit_fate *)fate)->share);
}

static GArray *try_cut(const editor *e, uint32_t body, const sim_solid *whole, GArray *solids, const epi_plane *plane,
                       epi_world *world)
{
    const epi_level_body *source = epi_level_body_at(e->level, body);
    g_autofree epi_body *pieces = g_new(epi_body, solids->len);
    g_autoptr(GArray) sides = g_array_new(FALSE, FALSE, sizeof(edit_side));
    g_autoptr(GArray) fates = g_array_new(FALSE, FALSE, sizeof(edit_fate));
    g_array_set_clear_func(fates, clear_fate);
    trial cut = {{world, {0}, pieces, solids->len}, sides, fates};
    bool made = add_solid(world, whole, &source->pose, &cut.coming.body);
    if (made && whole->fitting) // as in the simulation, where pieces that are fitted anew orphan nothing
        epi_set_body_shapes(world, &cut.coming.body, &(epi_shape){0}, 1);
    for (guint i = 0; made && i < solids->len; i++) {
        const sim_solid *piece = &g_array_index(solids, sim_solid, i);
        const vec normal = vec_of_floats(plane->normal);
        const double middle = sim_solid_reach(piece, normal) - sim_solid_width(piece, normal) / 2;
        g_array_append_vals(sides, &(edit_side){middle > plane->offset ? EDIT_IN_FRONT : EDIT_BEHIND}, 1);
        made = add_solid(world, piece, &source->pose, &pieces[i]);
    }
    g_array_append_vals(sides, &(edit_side){EDIT_ORPHAN}, 1);
    if (!made || !try_break(e, body, &cut))
        return NULL;
    const edit_fate own = {EDIT_NODE(source->node), .world = epi_transform_of_pose(&source->pose)};
    for (guint i = 0; i < solids->len; i++) {
        const epi_matter *matter = &g_array_index(solids, sim_solid, i).matter;
        add_share(fates, own, g_array_index(sides, edit_side, i),
                  epi_mesh_merge((const epi_mesh *[]){matter->clumps, matter->leaves}, NULL, 2));
    }
    return g_steal_pointer(&fates);
}

static epi_plane plane_in_frame(const epi_pose *pose, vec point, vec3s normal)
{
    float local_point[3], local_normal[3];
    vec_store_floats(pose_local_point(pose, point), local_point);
    vec_store_floats(vec_unrotate(pose->rotation, vec_of_floats(normal.raw)), local_normal);
    return epi_plane_through(local_point, local_normal);
}

GArray *edit_preview_cut(const editor *e, uint32_t node, vec point, vec3s normal)
{
    uint32_t body = edit_body(e, node);
    epi_world *world;
    if (body == EPI_NONE || epi_create_world(NULL, &world) != EPI_OK)
        return NULL;
    epi_plane plane = plane_in_frame(&epi_level_body_at(e->level, body)->pose, point, normal);
    g_auto(sim_solid) whole = sim_solid_of_level(e->level, body);
    sim_solid_load_matter(&whole, e->level, body);
    g_autoptr(GArray) solids = sim_solid_cut(&whole, &plane);
    GArray *fates = solids->len >= 2 ? try_cut(e, body, &whole, solids, &plane, world) : NULL;
    epi_destroy_world(world);
    return fates;
}
