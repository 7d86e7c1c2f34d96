// Copies a body and its decor into a world of their own, and breaks it there.
#include "edit/preview.h"

#include "edit/link.h"
#include "edit/pick.h"
#include "sim/solid.h"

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
        edit_fate fate = {edit_item_of(e, decor.user), edit_anchor(e, &decor), EDIT_ORPHAN};
        decor.user = fates->len;
        decor.body = to;
        if (!copy_kind(e, world, kinds, &decor.kind))
            return false;
        g_array_append_val(fates, fate);
        g_array_append_val(copies, decor);
    }
    return epi_add_decor(world, (epi_decor_desc *)copies->data, copies->len, NULL) == EPI_OK;
}

static GArray *try_break(const editor *e, uint32_t body, const sim_solid *whole, const sim_solid halves[2],
                         epi_world *world)
{
    const epi_pose *pose = &epi_level_body_at(e->level, body)->pose;
    g_autoptr(GArray) fates = g_array_new(FALSE, FALSE, sizeof(edit_fate));
    epi_body original, pieces[2];
    if (!add_solid(world, whole, pose, &original) || !add_solid(world, &halves[0], pose, &pieces[0]) ||
        !add_solid(world, &halves[1], pose, &pieces[1]) ||
        !copy_decor(e, epi_stage_body(e->stage, body), world, original, fates) ||
        epi_break_body(world, original, pieces, 2) != EPI_OK)
        return NULL;
    size_t count;
    const epi_event *events = epi_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        if (events[i].type == EPI_EVENT_REATTACHED)
            g_array_index(fates, edit_fate, events[i].user).side =
                EPI_SAME(events[i].to, pieces[0]) ? EDIT_BEHIND : EDIT_IN_FRONT;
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
    g_autoptr(GHashTable) hulls = sim_hull_cache_new();
    sim_solid whole = sim_solid_of_level(e->level, body, hulls);
    g_autoptr(GArray) halves = sim_solid_cut(&whole, NULL, &plane);
    GArray *fates = halves->len == 2 ? try_break(e, body, &whole, (sim_solid *)halves->data, world) : NULL;
    sim_solid_clear(&whole);
    epi_destroy_world(world);
    return fates;
}
