// Makes a decor of each share of a crown, and sends it to its piece.
//
// A share's kind is the crown's in all but the mesh. With the same bounds and anchor it sways, thins out and changes
// its level of detail as the crown did, so nothing is seen to happen.
#include "stage/divide.h"

#include "math/box.h"
#include "math/frame.h"
#include "mesh/fracture/share.h"
#include "mesh/parts.h"
#include "stage/stage_data.h"

#define SMALLEST_CROWN 1.0 // metres across
#define GAP_TOLERANCE 1e-6

// --- Which part goes where ---

typedef struct judge {
    const epi_coming_break *coming;
    affine placed;
    double reach;
} judge;

static uint32_t place_of(const epi_coming_break *coming, epi_body piece)
{
    uint32_t place = 0;
    while (place < coming->piece_count && !EPI_SAME(coming->pieces[place], piece))
        place++;
    return place;
}

// The break rule, for points of the mesh. An orphan's owner is the count of pieces.
static void find_pieces(epi_foothold *footholds, size_t count, void *context)
{
    const judge *by = context;
    const epi_coming_break *coming = by->coming;
    g_autofree double *points = g_new0(double, 3 * count);
    g_autofree epi_gap *gaps = g_new0(epi_gap, count);
    for (size_t i = 0; i < count; i++)
        vec_store(affine_point(&by->placed, footholds[i].point), points + 3 * i);
    epi_find_nearest(coming->world, points, count, coming->pieces, coming->piece_count, gaps);
    const double scale = fmax(cbrt(fabs(affine_determinant(&by->placed))), 1e-30);
    for (size_t i = 0; i < count; i++) {
        epi_gap old = {0};
        if (gaps[i].distance > by->reach)
            epi_measure_gap(coming->world, coming->body, points + 3 * i, &old);
        const bool is_held = gaps[i].distance <= old.distance + by->reach + GAP_TOLERANCE;
        footholds[i].owner = is_held ? place_of(coming, gaps[i].body) : (uint32_t)coming->piece_count;
        footholds[i].gap = gaps[i].distance / scale;
    }
}

static uint32_t owner_at(judge *by, vec point)
{
    epi_foothold foothold = {.point = point};
    find_pieces(&foothold, 1, by);
    return foothold.owner;
}

// Whether every point of a sphere is nearer to this piece than to any other, as for most of the bushes on a hill.
static bool is_all_on(const epi_coming_break *coming, uint32_t piece, vec center, double radius)
{
    if (piece == coming->piece_count || coming->piece_count < 2)
        return false;
    g_autofree epi_body *others = g_memdup2(coming->pieces, coming->piece_count * sizeof *others);
    others[piece] = others[coming->piece_count - 1];
    epi_gap own, other;
    return epi_measure_gap(coming->world, coming->pieces[piece], VEC_ARRAY(center), &own) == EPI_OK &&
           epi_find_nearest(coming->world, VEC_ARRAY(center), 1, others, coming->piece_count - 1, &other) == EPI_OK &&
           other.distance > own.distance + 2 * radius;
}

static GPtrArray *share_mesh(const epi_mesh *mesh, judge *by)
{
    const uint32_t owner_count = (uint32_t)by->coming->piece_count + 1;
    g_autofree uint32_t *owners = epi_mesh_share(mesh, owner_count, find_pieces, by);
    return epi_mesh_split(mesh, owners, owner_count);
}

static bool has_loose_parts(epi_kind_entry *entry)
{
    if (entry->shell_count == 0)
        g_free(epi_mesh_label_shells(entry->kind.model->lods[0], &entry->shell_count));
    return entry->shell_count > 1;
}

static epi_kind_entry *divisible_kind(const epi_stage *stage, epi_kind kind)
{
    epi_kind_entry *entry = epi_stage_entry(stage, kind);
    return entry && entry->kind.role == EPI_ROLE_DECOR && entry->kind.model && entry->division != EPI_DIVIDE_NEVER
               ? entry
               : NULL;
}

GPtrArray *epi_stage_foresee_shares(const epi_stage *stage, const epi_coming_break *coming, epi_kind kind,
                                    const epi_transform *placed)
{
    epi_kind_entry *entry = divisible_kind(stage, kind);
    if (!entry)
        return NULL;
    const epi_mesh *mesh = entry->kind.model->lods[0];
    judge by = {coming, affine_of_transform(placed), 0};
    const vec size = vec_sub(vec_of_floats(mesh->max), vec_of_floats(mesh->min));
    const vec sides = {size.x * vec_length(by.placed.x), size.y * vec_length(by.placed.y),
                       size.z * vec_length(by.placed.z)};
    epi_kind_desc desc;
    if ((entry->division == EPI_DIVIDE_IF_LARGE && (vec_most(sides) <= SMALLEST_CROWN || !has_loose_parts(entry))) ||
        epi_read_kind(stage->world, kind, &desc, sizeof desc) != EPI_OK)
        return NULL;
    by.reach = desc.reach;
    const uint32_t by_anchor = owner_at(&by, vec_of_floats(desc.anchor));
    const vec center = affine_point(&by.placed, vec_step(vec_of_floats(mesh->min), size, 0.5));
    if (is_all_on(coming, by_anchor, center, vec_length(affine_extents(&by.placed, size)) / 2))
        return NULL;
    g_autoptr(GPtrArray) shares = share_mesh(mesh, &by);
    return ((const epi_mesh *)shares->pdata[by_anchor])->index_count < mesh->index_count ? g_steal_pointer(&shares)
                                                                                         : NULL;
}

// --- Shares ---

bool epi_stage_is_share(const epi_stage *stage, epi_kind kind)
{
    const epi_kind_entry *entry = epi_stage_entry(stage, kind);
    return entry && entry->meshes;
}

GArray *epi_stage_list_shares(const epi_stage *stage)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(epi_decor_desc));
    for (guint i = 0; i < stage->shares->len; i++) {
        const epi_kind_entry *entry = epi_stage_entry(stage, g_array_index(stage->shares, epi_kind, i));
        epi_decor_desc desc;
        if (entry && epi_read_decor(stage->world, &entry->share, 1, EPI_SPACE_WORLD, &desc, sizeof desc) == EPI_OK)
            g_array_append_val(shares, desc);
    }
    return shares;
}

// Nothing tells the stage when a share is removed, so each break looks at a few, in turn, and frees what is gone.
static void free_lost_shares(epi_stage *stage, guint count)
{
    for (count = MIN(count, stage->shares->len); count > 0; count--) {
        stage->next_share %= stage->shares->len;
        const epi_kind kind = g_array_index(stage->shares, epi_kind, stage->next_share);
        const epi_kind_entry *entry = epi_stage_entry(stage, kind);
        if (entry && epi_has_decor(stage->world, entry->share)) {
            stage->next_share++;
            continue;
        }
        epi_stage_release_kind(stage, kind);
        g_array_remove_index_fast(stage->shares, stage->next_share);
    }
}

// `levels` has the shares of each level of detail. Where a coarse one has lost them all, the one before goes on.
static epi_kind_entry *add_share_kind(epi_stage *stage, const epi_kind_entry *whole, GPtrArray *levels, uint32_t owner,
                                      epi_error *error)
{
    epi_kind_data data = {.role = EPI_ROLE_DECOR, .division = EPI_DIVIDE_ALWAYS};
    epi_read_kind(stage->world, whole->kind.id, &data.desc, sizeof data.desc);
    const epi_level_model *model = whole->kind.model;
    // The crown's kind may have ended in an impostor, which does not show a share.
    data.desc.lod_count = model->lod_count;
    memcpy(data.desc.lod_sizes, model->lod_sizes, sizeof model->lod_sizes);
    const epi_mesh *lods[EPI_MAX_LODS] = {0};
    g_autoptr(GPtrArray) meshes = g_ptr_array_new_with_free_func((GDestroyNotify)epi_mesh_free);
    for (uint32_t lod = 0; lod < model->lod_count; lod++) {
        GPtrArray *shares = levels->pdata[lod];
        g_ptr_array_add(meshes, g_steal_pointer(&shares->pdata[owner]));
        const epi_mesh *mesh = meshes->pdata[lod];
        lods[lod] = mesh->index_count > 0 || lod == 0 ? mesh : lods[lod - 1];
    }
    epi_model *share = epi_model_of_part(model, lods, model->lod_count, NULL);
    share->shown.kind_diameter = 2 * (float)vec_length(box_half(&data.desc.bounds));
    epi_kind_entry *entry = epi_stage_add_own_kind(stage, &data, share, error);
    if (entry) {
        entry->meshes = g_steal_pointer(&meshes);
        g_array_append_val(stage->shares, entry->kind.id);
    }
    return entry;
}

// All or none. `decor` receives the id of each owner's share, which for `keeper` is the crown's own.
static bool add_shares(epi_stage *stage, judge *by, const epi_decor_desc *crown, GPtrArray *finest, uint32_t keeper,
                       epi_decor *decor, epi_error *error)
{
    const epi_kind_entry *whole = epi_stage_entry(stage, crown->kind);
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(levels, g_ptr_array_ref(finest));
    for (uint32_t lod = 1; lod < whole->kind.model->lod_count; lod++)
        g_ptr_array_add(levels, share_mesh(whole->kind.model->lods[lod], by));
    epi_decor_desc desc;
    epi_read_decor(stage->world, &crown->id, 1, EPI_SPACE_BODY, &desc, sizeof desc);
    bool added = true;
    for (uint32_t i = 1; added && i <= finest->len; i++) {
        const uint32_t owner = (keeper + i) % finest->len; // the keeper last, since that cannot be undone
        if (((const epi_mesh *)finest->pdata[owner])->index_count == 0)
            continue;
        epi_kind_entry *entry = add_share_kind(stage, whole, levels, owner, error);
        desc.kind = entry ? entry->kind.id : desc.kind;
        added = entry && epi_stage_check(stage,
                                         owner == keeper ? epi_set_decor_kinds(stage->world, &crown->id, &desc.kind, 1)
                                                         : epi_add_decor(stage->world, &desc, 1, &decor[owner]),
                                         error);
        if (added)
            entry->share = owner == keeper ? crown->id : decor[owner];
    }
    for (uint32_t owner = 0; !added && owner < finest->len; owner++)
        if (owner != keeper && !EPI_IS_NULL(decor[owner]))
            epi_remove_decor(stage->world, &decor[owner], 1);
    if (added && whole->meshes)
        epi_stage_release_kind(stage, crown->kind);
    return added;
}

// What rides the crown, such as fruit, rides the share of the piece that is nearest to it.
static void hand_on_riders(const epi_coming_break *coming, const GArray *carried, epi_decor crown,
                           const epi_decor *decor)
{
    for (guint i = 0; i < carried->len; i++) {
        const epi_decor_desc *rider = &g_array_index(carried, epi_decor_desc, i);
        epi_kind_desc kind;
        if (!EPI_SAME(rider->parent, crown) || epi_read_kind(coming->world, rider->kind, &kind, sizeof kind) != EPI_OK)
            continue;
        judge by = {coming, affine_of_transform(&rider->transform), INFINITY};
        const epi_decor share = decor[owner_at(&by, vec_of_floats(kind.anchor))];
        if (!EPI_IS_NULL(share) && !EPI_SAME(share, crown))
            epi_attach_to_decor(coming->world, rider->id, share);
    }
}

// The core goes by a decor's anchor, which all the shares have in common. So each is put on a stand-in for the body,
// which has no shape, and that breaks into its one piece, or for an orphan into none.
static epi_status send(const epi_coming_break *coming, epi_decor share, uint32_t owner)
{
    epi_body_state state;
    epi_body_desc desc = EPI_BODY_DEFAULTS;
    epi_move move;
    epi_read_body(coming->world, coming->body, &state, sizeof state);
    desc.pose = state.previous;
    desc.user = state.user;
    move.pose = state.pose;
    epi_status status = epi_add_body(coming->world, &desc, &move.body);
    if (status != EPI_OK)
        return status;
    if (memcmp(&state.pose, &state.previous, sizeof state.pose) != 0) // NOLINT(bugprone-suspicious-memory-comparison)
        epi_move_bodies(coming->world, &move, 1);
    status = epi_attach(coming->world, &share, 1, move.body);
    if (status == EPI_OK)
        status = epi_break_body(coming->world, move.body, coming->pieces + owner, owner < coming->piece_count);
    if (status != EPI_OK && epi_attach(coming->world, &share, 1, coming->body) == EPI_OK)
        epi_remove_bodies(coming->world, &move.body, 1);
    return status;
}

static bool divide(epi_stage *stage, const epi_coming_break *coming, const GArray *carried, const epi_decor_desc *crown,
                   epi_error *error)
{
    g_autoptr(GPtrArray) shares = epi_stage_foresee_shares(stage, coming, crown->kind, &crown->transform);
    if (!shares)
        return true;
    uint32_t keeper = (uint32_t)coming->piece_count, most = 0, share_count = 0;
    for (uint32_t owner = 0; owner < shares->len; owner++) {
        const uint32_t size = ((const epi_mesh *)shares->pdata[owner])->index_count;
        share_count += size > 0;
        keeper = size > most && owner < coming->piece_count ? owner : keeper;
        most = MAX(most, size);
    }
    epi_kind_desc kind;
    epi_read_kind(stage->world, crown->kind, &kind, sizeof kind);
    judge by = {coming, affine_of_transform(&crown->transform), kind.reach};
    g_autofree epi_decor *decor = g_new0(epi_decor, shares->len);
    decor[keeper] = crown->id;
    if (share_count > 1 && !add_shares(stage, &by, crown, shares, keeper, decor, error))
        return false;
    hand_on_riders(coming, carried, crown->id, decor);
    for (uint32_t owner = 0; owner < shares->len; owner++)
        if (!EPI_IS_NULL(decor[owner]) && !epi_stage_check(stage, send(coming, decor[owner], owner), error))
            return false;
    return true;
}

bool epi_stage_divide(epi_stage *stage, epi_body body, const epi_body *pieces, size_t count, epi_error *error)
{
    bool exist = epi_has_body(stage->world, body) && (pieces || count == 0);
    for (size_t i = 0; exist && i < count; i++)
        exist = epi_has_body(stage->world, pieces[i]) && !EPI_SAME(pieces[i], body);
    if (!exist)
        return EPI_FAIL(
            error, "%s: cannot divide decor: the body and each piece must be a body of its own in the stage's world",
            stage->level->info.name);
    epi_body_state state;
    epi_read_body(stage->world, body, &state, sizeof state);
    const epi_level_node *node = epi_level_node_at(stage->level, (uint32_t)state.user);
    if (node && EPI_SAME(epi_stage_body(stage, node->body), body) && !epi_leave_surface(stage, node->body, error))
        return false;
    free_lost_shares(stage, 8 + 2 * (guint)MIN(count, G_MAXUINT16));
    const size_t carried_count = count > 0 ? epi_list_decor(stage->world, body, NULL, 0) : 0;
    if (carried_count == 0)
        return true;
    g_autofree epi_decor *ids = g_new(epi_decor, carried_count);
    g_autoptr(GArray) carried =
        g_array_set_size(g_array_new(FALSE, FALSE, sizeof(epi_decor_desc)), (guint)carried_count);
    epi_list_decor(stage->world, body, ids, carried_count);
    epi_read_decor(stage->world, ids, carried_count, EPI_SPACE_WORLD, (epi_decor_desc *)carried->data,
                   sizeof(epi_decor_desc));
    const epi_coming_break coming = {stage->world, body, pieces, count};
    for (guint i = 0; i < carried->len; i++) {
        const epi_decor_desc *decor = &g_array_index(carried, epi_decor_desc, i);
        if (EPI_IS_NULL(decor->parent) && !divide(stage, &coming, carried, decor, error))
            return false;
    }
    return true;
}
