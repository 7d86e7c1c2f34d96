// The inside of a level, for the files that make one from a document and those that stage it.
#ifndef EPI_LEVEL_LEVEL_DATA_H
#define EPI_LEVEL_LEVEL_DATA_H

#include "gltf/decode/assets.h"
#include "gltf/document_data.h"
#include "gltf/limit.h"
#include "level/settings.h"

typedef struct epi_node_data {
    epi_level_node node;
    epi_transform frame; // of its children: its `world`, unless a skin puts it elsewhere
    unsigned subjects;
    uint32_t owner;  // the body that colliders here belong to, or EPI_NONE
    uint32_t ridden; // the rider that its children ride, or EPI_NONE
    uint32_t scope;  // where its children look for the nearest body: itself, unless it only holds shear
    uint32_t piece;
    uint32_t first_body, body_end, first_rider, rider_end; // at or below it
    uint64_t taken_keys;                                   // a bit for each that it has from its parent
    bool is_adopted;                                       // as its parent's surface
    bool hidden;
    bool has_moving, has_carried;        // such a body at or below it
    bool is_lod;                         // it stands in for another node, and is not in the level itself
    bool warned;                         // of static decor among its children
    const struct epi_geometry *geometry; // of its collider, if that has points
    vec pivot;                           // of its epi_joint
} epi_node_data;

typedef struct epi_body_data {
    epi_level_body body;
    uint32_t above; // the first body above it, or EPI_NONE
    bool wants_fit; // with no collider, it gets some that are fitted to its surfaces
    epi_key_value fit;
    float spread;             // the mean square distance of its mass from its centre
    uint32_t swaying_surface; // the first of its surfaces that sways, or EPI_NONE
} epi_body_data;

// Whether breaking it cuts its surfaces.
static inline bool epi_is_carved(const epi_level_body *body)
{
    return body->break_mode == EPI_BREAK_CUT || body->break_mode == EPI_BREAK_SHATTER ||
           body->break_mode == EPI_BREAK_CHIP;
}

typedef struct epi_collider_data {
    epi_level_collider collider;
    epi_part part;
    const uint32_t *hull_indices; // the triangles of a hull
    uint32_t hull_triangle_count;
    epi_fitting fitting;
    double volume;
    float center[3], spread; // in its body's frame
} epi_collider_data;

typedef enum epi_division { EPI_DIVIDE_IF_LARGE, EPI_DIVIDE_NEVER, EPI_DIVIDE_ALWAYS } epi_division;

// All that decides a kind, with no padding left unset, since its bytes are its key.
typedef struct epi_kind_data {
    epi_kind_desc desc;
    const epi_level_model *model;
    epi_level_role role;
    epi_division division;
} epi_kind_data;

// With every key at its default. `model` is NULL for a marker.
void epi_describe_kind(epi_level_role role, const epi_level_model *model, epi_kind_data *kind);

// The level's one copy of it.
GBytes *epi_intern_kind(epi_level *level, const epi_kind_data *kind);

// Gives its kinds the levels of detail that their models have got since. No stage may have seen them yet.
void epi_update_kind_levels(epi_level *level);

typedef struct epi_rider_data {
    epi_level_rider rider;
    GBytes *kind;                // an epi_kind_data
    GBytes *kind_on_surface;     // the one that it has while it sways as a part of its body's surface, or NULL
    epi_instance_set *instances; // NULL on a plain node
    uint32_t scope;              // the node at or below which it looks for the nearest body, or EPI_NONE
    epi_transform world;
    uint8_t tint[3];
    float phase, rank;
    uint32_t seed_node; // the node that its phase and rank are chosen from, if it has none
    bool is_ridden;
    bool chose_link, chose_anchor; // it has epi_attach, or epi_anchor
} epi_rider_data;

struct epi_level {
    unsigned holders;
    epi_document *document;
    epi_level_info info;
    epi_level_wind wind;
    GArray *prefabs, *copy_groups; // see prefabs.h
    // Of a prefab or a copy: its top node, and its nodes' places in `nodes`, whose first stands for all the others.
    uint32_t top;
    GHashTable *places;
    GArray *adopted; // the plain children that are surfaces
    GArray *nodes, *bodies, *colliders, *joints, *riders, *covers;
    GArray *instanced; // the indices of the riders that have instances
    epi_warnings warnings;
    GStringChunk *names;
    GHashTable *kinds;    // a set of GBytes
    GHashTable *geometry; // the set of the document's cached geometry that it uses
    GPtrArray *memory;
};

static inline epi_node_data *epi_node_data_at(const epi_level *level, uint32_t index)
{
    const uint32_t *place = level->places ? g_hash_table_lookup(level->places, &index) : &index;
    return &g_array_index(level->nodes, epi_node_data, place ? *place : 0);
}

static inline epi_body_data *epi_body_data_at(const epi_level *level, uint32_t index)
{
    return &g_array_index(level->bodies, epi_body_data, index);
}

static inline epi_collider_data *epi_collider_data_at(const epi_level *level, uint32_t index)
{
    return &g_array_index(level->colliders, epi_collider_data, index);
}

static inline epi_rider_data *epi_rider_data_at(const epi_level *level, uint32_t index)
{
    return &g_array_index(level->riders, epi_rider_data, index);
}

// The bodies at or below a node, or with EPI_NONE all of them.
epi_range epi_bodies_within(const epi_level *level, uint32_t scope);

// Whether a `nearest` rider may choose bodies that it carries itself, and so must choose with care.
static inline bool epi_may_carry(const epi_level *level, const epi_rider_data *data)
{
    return data->rider.nearest && !data->instances && epi_node_data_at(level, data->rider.node)->has_carried;
}

// NULL for a plain node.
static inline const epi_instance *epi_rider_instance(const epi_rider_data *data, uint32_t index)
{
    return data->instances ? &data->instances->items[index] : NULL;
}

// Where that is, given the transform of its node.
epi_transform epi_place_instance(const epi_transform *node, const epi_instance *instance);

// A node's frame without its scale. Its own negative scales do not turn it.
epi_pose epi_node_pose(const json_t *item, const epi_transform *world);

bool epi_is_in_range(const epi_transform *transform);

// Bit 0 is for colliders in no system. The rest go to names as the document's filters first use them.
#define EPI_NO_SYSTEM 1u
#define EPI_MAX_SYSTEMS 64

// The names are the document's. False if there are too many.
bool epi_list_systems(const epi_document *document, char *names[EPI_MAX_SYSTEMS]);

extern const char *const epi_combine_names[];

// --- Making one ---

// A joint that waits for the walk to end, since its other side may come later.
typedef struct epi_pending_joint {
    uint32_t node;
    const json_t *json; // of either extension; NULL for epi_joint
    epi_list descriptions;
    float reach;
    bool is_spring;
    epi_key_value stiffness, damping;
} epi_pending_joint;

typedef struct epi_foot {
    bool is_found;
    vec place;
} epi_foot;

// What is made into a level: the scene, a prefab, or a copy of one.
typedef struct epi_extract {
    uint32_t top;            // EPI_NONE for the scene
    epi_transform transform; // in place of the top node's own
    const epi_level *prefab; // of a copy, which takes from it all that is slow to work out
} epi_extract;

epi_level *epi_make_level(epi_document *document, const epi_extract *extract, epi_error *error);

// For a level's prefab or copy. It leaves the making of levels of detail to that level, which does all at once.
epi_level *epi_make_inner_level(epi_document *document, const epi_extract *extract, epi_error *error);

typedef struct epi_build {
    epi_level *level;
    epi_reader reader;
    const epi_extract *extract;
    GArray *pending_joints;
    epi_foot *feet; // two for each mesh: with Y up, and with Z up
    char *systems[EPI_MAX_SYSTEMS];
    size_t searched, collider_bytes; // against their limits
    bool has_motion;                 // some body has more than a break to show what it is
} epi_build;

// The node that the walk has come to.
typedef struct epi_visit {
    epi_reader reader;
    epi_node_data *data;
    const epi_node_data *parent; // for a root, one that stands for the scene
    epi_settings settings;
    const epi_level_model *model; // NULL if it draws no triangles
} epi_visit;

// Counts work that a hostile file could make quadratic. False past the limit.
bool epi_build_search(epi_build *build, const epi_reader *at, size_t steps);

// Each reads its own part of a node, in this order.
void epi_visit_body(epi_build *build, epi_visit *visit);
void epi_visit_collider(epi_build *build, epi_visit *visit);
void epi_visit_joint(epi_build *build, epi_visit *visit);
void epi_visit_rider(epi_build *build, epi_visit *visit);
void epi_visit_cover(epi_build *build, epi_visit *visit); // in place of that, for decor with epi_cover

// In place of all those, for a node with epi_prefab, and for one with epi_copy.
void epi_visit_prefab(epi_build *build, epi_visit *visit);
void epi_visit_copy(epi_build *build, epi_visit *visit);

// For a node with no mesh: hands its plain children those of its keys that need one, and returns them.
uint64_t epi_pass_keys(epi_build *build, const epi_visit *visit, uint64_t own_keys);

// Overwrites the settings that a plain child has from its parent, and returns a bit for each.
uint64_t epi_take_keys(const epi_level *level, uint32_t node, epi_settings *settings);

// After a walk: lists the plain children that bodies need as surfaces, with which the walk must be made again.
void epi_find_adoptions(const epi_level *level, GArray *adopted);

// And these follow the walk, in this order.
void epi_finish_bodies(epi_build *build);
void epi_finish_joints(epi_build *build);
void epi_finish_riders(epi_build *build);
void epi_finish_plants(epi_build *build);
void epi_finish_covers(epi_build *build);
void epi_finish_prefabs(epi_build *build);
void epi_warn_of_optimiser(epi_build *build);

// For a copy, in place of epi_finish_plants: a kind that differed from its prefab's by rounding would be drawn apart.
void epi_take_prefab_kinds(epi_build *build);

// The kind that these keys give a rider.
GBytes *epi_find_kind(epi_build *build, const epi_settings *settings, const epi_rider_data *data);

// The middle of the lowest part of a rider's mesh.
void epi_find_foot(epi_build *build, const epi_rider_data *data, float foot[3]);

// Whether a node has a collider of either extension. An OMI one may have no shape, and group those beneath it.
bool epi_has_collider(const epi_visit *visit);

// What a value of epi_collider makes.
static inline epi_fitting epi_fitting_of(uint32_t choice)
{
    if (choice == EPI_FIT_HULL || choice == EPI_FIT_MESH)
        return choice == EPI_FIT_HULL ? EPI_FITTED_HULL : EPI_FITTED_MESH;
    return choice == EPI_FIT_HULLS ? EPI_FITTED_HULLS : EPI_UNFITTED;
}

// Adds a collider of the body's choice, or the default one, around a mesh at the reader's node.
void epi_fit_collider(epi_build *build, const epi_reader *node, uint32_t body, const epi_key_value *choice,
                      const epi_mesh *mesh);
// `fit` takes a body's surfaces together, since only beside its trunk can a crown be told for one.
void epi_fit_all_surfaces(epi_build *build, uint32_t body);

#endif
