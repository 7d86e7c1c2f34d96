// Slabs, hills from value noise, and imported terrain.
#include "edit/ground/terrain.h"

#include "edit/nodes.h"
#include "edit/palette/use.h"
#include "edit/rig.h"
#include "edit/selection.h"
#include "gltf/art.h"
#include "gltf/nodes.h"
#include "mesh/primitives.h"
#include "mesh/random.h"

enum { CELLS = 128, SIDE = CELLS + 1 };

// In metres.
#define HILL_HEIGHT 15.0
#define HILL_WIDTH 36.0
#define NARROWEST_GROUND 8

static const epi_material turf = {.color = {0.17f, 0.22f, 0.07f, 1}};

static uint32_t add_static(editor *e, const char *name, const epi_mesh *mesh, const char *collider)
{
    const uint32_t node = edit_add_node_at(e, EPI_NONE, name, (vec){0}, NULL);
    epi_document_add_material(e->document, &turf, "Turf");
    epi_document_set_mesh(e->document, node, epi_document_add_mesh(e->document, mesh, name));
    epi_document_set_choice(e->document, node, EPI_KEY_BODY, "static");
    epi_document_set_choice(e->document, node, EPI_KEY_COLLIDER, collider);
    edit_select_node(e, node);
    return node;
}

bool edit_add_ground(editor *e, epi_error *error)
{
    g_autoptr(epi_mesh) slab = epi_mesh_box((const float[]){20, 0.5f, 20}, &turf);
    epi_mesh_transform(slab, (const float[]){1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -0.5f, 0, 1});
    edit_begin(e, "Add Ground");
    add_static(e, "Ground", slab, "box");
    return edit_finish(e, true, error);
}

// From 0 to 1, and smooth between whole numbers.
static double noise(uint64_t seed, double x, double z)
{
    const double cell[2] = {floor(x), floor(z)}, within[2] = {x - cell[0], z - cell[1]};
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        epi_random random = {seed};
        double weight = 1;
        for (int axis = 0; axis < 2; axis++) {
            const int side = corner >> axis & 1;
            const double t = side ? within[axis] : 1 - within[axis];
            weight *= t * t * t * (t * (6 * t - 15) + 10);
            random.state = epi_random_bits(&random) ^ (uint64_t)(cell[axis] + side);
        }
        sum += weight * epi_random_unit(&random);
    }
    return sum;
}

static double height_at(uint64_t seed, double x, double z)
{
    double height = 0;
    for (int octave = 0; octave < 3; octave++) {
        const double frequency = pow(2.3, octave) / HILL_WIDTH;
        height += HILL_HEIGHT * pow(0.25, octave) * noise(seed + (uint64_t)octave, x * frequency, z * frequency);
    }
    return height;
}

bool edit_add_hills(editor *e, epi_error *error)
{
    const uint64_t seed = 16 * (uint64_t)epi_document_count(e->document, EPI_LIST_NODES) + 3;
    const double middle = CELLS / 2.0, base = height_at(seed, middle, middle);
    g_autoptr(epi_mesh) hills = epi_mesh_new(SIDE * SIDE, CELLS * CELLS * 6, 1);
    if (!hills)
        return EPI_FAIL(error, "There is not enough memory for hills");
    for (uint32_t z = 0, *index = hills->indices; z < SIDE; z++) {
        for (uint32_t x = 0; x < SIDE; x++) {
            const uint32_t at = z * SIDE + x, quad[6] = {at, at + SIDE, at + 1, at + 1, at + SIDE, at + SIDE + 1};
            const float shade = (float)(0.7 + 0.3 * noise(seed + 7, x / 7.0, z / 7.0));
            hills->vertices[at] = (epi_vertex){.color = {shade, (1 + shade) / 2, shade, 1}};
            vec_store_floats((vec){x - middle, height_at(seed, x, z) - base, z - middle}, hills->vertices[at].position);
            for (int i = 0; i < 6 && x < CELLS && z < CELLS; i++)
                *index++ = quad[i];
        }
    }
    hills->sections[0] = (epi_section){0, hills->index_count, &turf};
    epi_mesh_smooth_normals(hills);
    epi_mesh_update_bounds(hills);
    edit_begin(e, "Add Hills");
    epi_document_set_choice(e->document, add_static(e, "Hills", hills, "mesh"), EPI_KEY_LOD, "none");
    return edit_finish(e, true, error);
}

bool edit_make_ground(editor *e, epi_error *error)
{
    g_autoptr(GArray) nodes = edit_riggable_nodes(e);
    if (nodes->len == 0)
        return EPI_FAIL(error, "Select the mesh that is to be ground");
    edit_begin(e, "Make Ground");
    bool ok = true;
    for (guint i = 0; ok && i < nodes->len; i++) {
        const uint32_t node = g_array_index(nodes, uint32_t, i);
        ok = edit_set_motion(e, node, EPI_MOTION_STATIC, error);
        edit_clear_colliders(e, node);
        epi_document_set_choice(e->document, node, EPI_KEY_COLLIDER, "mesh");
        epi_document_set_key(e->document, node, EPI_KEY_SWAY, NULL); // green terrain may have been taken for a plant
    }
    return edit_finish(e, ok, error);
}

bool edit_is_ground_sized(vec size)
{
    return fmin(size.x, size.z) > fmax(NARROWEST_GROUND, 2 * size.y);
}

bool edit_looks_like_ground(const editor *e, uint32_t node)
{
    const epi_level_rider *rider = edit_rider(e, node);
    if (rider ? rider->role != EPI_ROLE_DECOR || epi_document_is_instanced(e->document, node)
              : edit_mesh_of(e, node) != EPI_NONE)
        return false;
    g_autoptr(GArray) bodies = edit_bodies_within(e, node);
    edit_bounds bounds = EDIT_NO_BOUNDS;
    if (!edit_add_own_bounds(e, EDIT_NODE(node), &bounds) && bodies->len == 0 && edit_note(e, node, EDIT_PLACED_FROM))
        edit_add_bounds(e, EDIT_NODE(node), &bounds);
    return edit_is_ground_sized(vec_sub(vec_of(bounds.max), vec_of(bounds.min)));
}
