// How a plant sways as one: where its foot is, and which other nodes are parts of it.
#include "level/level_data.h"
#include "math/box.h"

#include <string.h>

// --- The foot of a quantised mesh ---

// Tools that work with Z up leave the mesh so, and turn its node.
static int find_up_axis(const epi_rider_data *data)
{
    bool has_instance = data->instances && data->instances->count > 0;
    epi_transform world = epi_place_instance(&data->world, has_instance ? data->instances->items : NULL);
    return vec_unit(vec_of_floats(world.basis + 6)).y > 0.9 ? 2 : 1;
}

void epi_find_foot(epi_build *build, const epi_rider_data *data, float foot[3])
{
    int up = find_up_axis(data);
    epi_foot *known = &build->feet[2 * data->rider.model->mesh + (up == 2)];
    if (!known->is_found)
        *known = (epi_foot){true, epi_mesh_foot(data->rider.model->lods[0], up)};
    vec_store_floats(known->place, foot);
}

// --- Parts ---

typedef struct member {
    uint32_t stem; // the rider whose plant it is a part of; itself if there is none
    vec anchor;    // the stem's, in its own mesh
    double length; // in the world, from that anchor to its furthest corner; for a stem, of the whole plant
} member;

// As the core measures the length that a kind's sway is a fraction of.
static double sway_length(const epi_rider_data *data, vec anchor)
{
    const epi_box *bounds = &data->rider.kind->bounds;
    affine m = affine_of_transform(&data->world);
    vec half = vec_add(vec_abs(vec_sub(box_center(bounds), anchor)), box_half(bounds));
    vec x = vec_scale(m.x, half.x), y = vec_scale(m.y, half.y), z = vec_scale(m.z, half.z);
    return sqrt(vec_dot(x, x) + vec_dot(y, y) + vec_dot(z, z) +
                2 * (fabs(vec_dot(x, y)) + fabs(vec_dot(y, z)) + fabs(vec_dot(z, x))));
}

static double size_of(const epi_rider_data *data)
{
    return sway_length(data, box_center(&data->rider.kind->bounds));
}

// A crown is large, or was modelled in one frame with its trunk. A berry or a nest is neither, and is carried whole.
static bool is_part_of(const epi_rider_data *data, const epi_rider_data *stem)
{
    if (!data->rider.model || data->instances || data->rider.nearest || data->chose_anchor)
        return false;
    return data->rider.role == EPI_ROLE_SURFACE || size_of(data) > size_of(stem) / 4 ||
           vec_distance(vec_of(data->world.position), vec_of(stem->world.position)) < size_of(stem) / 100;
}

static void find_stem(const epi_level *level, uint32_t index, member *members)
{
    const epi_rider_data *data = epi_rider_data_at(level, index);
    uint32_t stem = data->rider.rider != EPI_NONE  ? members[data->rider.rider].stem
                    : data->rider.body != EPI_NONE ? epi_body_data_at(level, data->rider.body)->swaying_surface
                                                   : EPI_NONE;
    if (stem == EPI_NONE || stem == index)
        return;
    const epi_rider_data *above = epi_rider_data_at(level, stem);
    affine to_world = affine_of_transform(&data->world), stem_to_world = affine_of_transform(&above->world), to_mesh;
    if (!(above->rider.kind->sway > 0) || !is_part_of(data, above) || !affine_invert(&to_world, &to_mesh))
        return;
    vec anchor = affine_point(&to_mesh, affine_point(&stem_to_world, members[stem].anchor));
    if (!vec_within(anchor, EPI_MAX_NUMBER))
        return;
    members[index] = (member){stem, anchor, sway_length(data, anchor)};
    members[stem].length = fmax(members[stem].length, members[index].length);
}

// A vertex's weight is sway × distance² / length. With one anchor, one phase and one ratio of sway to length, every
// part bends alike at the same point, and so no gap opens.
static void join_plant(epi_level *level, uint32_t index, const member *members, float sway)
{
    const member *own = &members[index];
    epi_rider_data *data = epi_rider_data_at(level, index);
    const epi_rider_data *stem = epi_rider_data_at(level, own->stem);
    epi_kind_data kind;
    memcpy(&kind, g_bytes_get_data(data->kind, NULL), sizeof kind);
    kind.desc.sway = sway * (float)fmin(sway_length(data, own->anchor) / members[own->stem].length, 1);
    vec_store_floats(own->anchor, kind.desc.anchor);
    data->phase = stem->phase;
    data->seed_node = stem->seed_node;
    if (data->rider.role == EPI_ROLE_DECOR && data->rider.rider == EPI_NONE && data != stem) {
        data->kind_on_surface = epi_intern_kind(level, &kind);
    } else {
        data->kind = epi_intern_kind(level, &kind);
        data->rider.kind = g_bytes_get_data(data->kind, NULL);
    }
}

void epi_finish_plants(epi_build *build)
{
    epi_level *level = build->level;
    uint32_t count = level->riders->len;
    g_autofree member *members = g_new0(member, count + 1);
    for (uint32_t i = 0; i < level->bodies->len; i++)
        epi_body_data_at(level, i)->swaying_surface = EPI_NONE;
    for (uint32_t i = count; i-- > 0;) {
        const epi_rider_data *data = epi_rider_data_at(level, i);
        vec anchor = vec_of_floats(data->rider.kind->anchor);
        members[i] = (member){i, anchor, sway_length(data, anchor)};
        if (data->rider.role == EPI_ROLE_SURFACE && data->rider.kind->sway > 0 && data->rider.body != EPI_NONE)
            epi_body_data_at(level, data->rider.body)->swaying_surface = i;
    }
    for (uint32_t i = 0; i < count; i++)
        find_stem(level, i, members);
    // Stems go last, since their parts read the sway that they were given.
    for (int stems = 0; stems < 2; stems++) {
        for (uint32_t i = 0; i < count; i++) {
            float sway = epi_level_rider_at(level, members[i].stem)->kind->sway;
            if ((members[i].stem == i) == stems && sway > 0 && members[members[i].stem].length > 0)
                join_plant(level, i, members, sway);
        }
    }
}
