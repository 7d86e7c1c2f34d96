// Cover: plants that grow from a rule, on a body's surface. It is part of the core.
//
// A plant is a pure function of its rule and its place on the surface, so only those near a viewer are stored. They are
// drawn as decor is, through epi_cull and the record table, but have no id, no value and no events.
#ifndef EPIPHYTE_COVER_H
#define EPIPHYTE_COVER_H

#include "epiphyte.h"

#ifdef __cplusplus
extern "C" {
#endif

// --- Rules ---

// A rule on one body. It goes when that body does. A break or a chip gives each piece a cover of its own, with the same
// rule and user value, and the plants that the break rule would have given it as decor. Orphans vanish, but those that
// are grown at the time and have EPI_ORPHAN_FALL become falling decor, if there is room. So do the plants that a chip
// takes from a height field become decor, on their pieces.
typedef struct epi_cover {
    uint32_t index, generation;
} epi_cover;

#define EPI_MAX_COVER_KINDS 16

// What scales the density, from 0 to 1. It is the host's memory, and is never copied: keep it for as long as the rule
// or a snapshot of it lives. All that is given is multiplied.
typedef struct epi_mask {
    const uint8_t *texels;          // an image, row by row, which is read smoothly
    uint32_t width, height, stride; // `stride` is the bytes from one texel to the next; 0 means 1
    float area[4];                  // the x and z of the image's first corner, and of its last
    // These two are for a surface of meshes, and have an entry for each point of each part in turn.
    const float *uvs;     // two floats, which place the image instead of `area`, and repeat it
    const float *weights; // one float
} epi_mask;

// All but `pose` is in the surface's frame.
typedef struct epi_cover_desc {
    uint32_t size;
    epi_body body;
    epi_shape surface; // null: the shape that the body has now. Plants grow on a triangle's anticlockwise side
    epi_pose pose;     // of the surface, in the body's frame
    uint32_t kind_count;
    epi_kind kinds[EPI_MAX_COVER_KINDS]; // their anchors and reaches are taken as they are now
    float weights[EPI_MAX_COVER_KINDS];  // how common each is, beside the others
    float density;                       // plants for each square metre of surface
    uint32_t seed;
    float stance[12]; // a 3x4 matrix that is applied to the mesh first, to stand it up along y. It must not mirror

    // Each pair is a low and a high.
    float up[3];
    float slope[2];  // degrees between the surface's normal and `up`
    float height[2]; // metres along `up`
    float scale[2];
    float turn;          // the fraction of a whole turn that plants are turned within
    float align;         // a plant's y axis is along `up` at 0, and along the normal at 1
    uint8_t tints[2][3]; // sRGB; each plant's is between the two
    float clumping;      // from 0 to 1: how bare it is between clumps
    float clump_size;    // metres
    epi_mask mask;
    epi_shape keep_out; // nothing grows inside it, or null. Its meshes must be closed
    uint64_t user;
    const void *saved; // bytes from epi_save_cover of a cover with this surface, density and seed; or NULL
    size_t saved_size;
} epi_cover_desc;

static inline epi_cover_desc epi_cover_defaults(void)
{
    epi_cover_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    desc.pose.rotation[3] = desc.up[1] = desc.scale[0] = desc.scale[1] = desc.turn = desc.density = 1;
    desc.stance[0] = desc.stance[4] = desc.stance[8] = 1;
    desc.kind_count = 1;
    for (int i = 0; i < EPI_MAX_COVER_KINDS; i++)
        desc.weights[i] = 1;
    desc.slope[1] = 180;
    desc.height[0] = -1e30f;
    desc.height[1] = 1e30f;
    memset(desc.tints, 255, sizeof desc.tints);
    desc.clump_size = 4;
    return desc;
}
#define EPI_COVER_DEFAULTS epi_cover_defaults()
EPI_API void epi_init_cover_desc(epi_cover_desc *desc, size_t size);

// Grows nothing yet, so it costs the same for any area. A failure names the field at fault as its `list`. It is
// "density" if that would put more than EPI_MAX_PLANTS within the kinds' view distance of one place, and "surface" if
// that is more than three million plants long.
EPI_API epi_status epi_add_cover(epi_world *world, const epi_cover_desc *desc, epi_cover *cover);
EPI_API epi_status epi_remove_cover(epi_world *world, epi_cover cover);

#define EPI_MAX_PLANTS 20000000

// The covers on a body, or with a null one, all.
EPI_API size_t epi_list_covers(const epi_world *world, epi_body body, epi_cover *covers, size_t capacity);

// The covers that first grew on a shape, those of pieces included, even once the shape has been removed.
EPI_API size_t epi_list_surface_covers(const epi_world *world, epi_shape surface, epi_cover *covers, size_t capacity);

// Gives its body and pose as they are now, the surface that it first had, and no saved bytes.
EPI_API epi_status epi_read_cover(const epi_world *world, epi_cover cover, epi_cover_desc *desc, size_t size);

// Says that the host has painted the rule's mask within this box, or with NULL anywhere. Plants come and go, and none
// moves. Never allocates.
EPI_API epi_status epi_update_mask(epi_world *world, epi_cover cover, const epi_box *painted);

// --- Growing ---

// Calls `job` once with each index below `count`, on any threads, and returns when all are done.
typedef void epi_run_jobs(void *user, size_t count, void (*job)(void *context, size_t index), void *context);

#define EPI_MAX_VIEWERS 64

typedef struct epi_growth {
    uint32_t size;
    uint32_t viewer_count;
    const double *viewers; // xyz, in world space
    float distance_scale;  // as in epi_view, but not 0
    float lead;            // metres past their view distance that plants are grown to, so that they are ready in time
    // The most plants that the call may grow, from 256 up. 0 is none, and UINT32_MAX all. Bare ground uses some of it
    // too, and convex parts much. What was in range and has been changed by a break, a clearing, an update or a
    // rollback is grown again outside it.
    uint32_t budget;
    epi_run_jobs *run_jobs; // NULL: all on this thread
    void *user;
} epi_growth;

static inline epi_growth epi_growth_defaults(void)
{
    epi_growth growth;
    memset(&growth, 0, sizeof growth);
    growth.size = sizeof growth;
    growth.distance_scale = 1;
    growth.lead = 4;
    growth.budget = 20000;
    return growth;
}
#define EPI_GROWTH_DEFAULTS epi_growth_defaults()
EPI_API void epi_init_growth(epi_growth *desc, size_t size);

// Call it in each frame, after all changes and before culling. It drops the plants that are far from every viewer, and
// grows those that are missing, nearest first. With no memory for more, or at about EPI_MAX_PLANTS in all, nearer
// plants replace further ones.
// `grown_to` receives how far from the viewers nothing is missing, which is INFINITY once all is grown. It may be NULL.
EPI_API epi_status epi_grow_cover(epi_world *world, const epi_growth *growth, float *grown_to);

// --- Clearing ---

typedef struct epi_clearing {
    uint32_t size;
    epi_part_type type; // EPI_PART_SPHERE, EPI_PART_BOX or EPI_PART_CAPSULE, with its sizes as in epi_part
    epi_pose pose;      // in world space
    float radius, half_height, half_extents[3];
    bool undo;               // brings back what was cleared there instead
    const epi_cover *covers; // only these, unless NULL
    size_t cover_count;
} epi_clearing;

static inline epi_clearing epi_clearing_defaults(void)
{
    epi_clearing clearing;
    memset(&clearing, 0, sizeof clearing);
    clearing.size = sizeof clearing;
    clearing.pose.rotation[3] = 1;
    return clearing;
}
#define EPI_CLEARING_DEFAULTS epi_clearing_defaults()
EPI_API void epi_init_clearing(epi_clearing *desc, size_t size);

// Takes away the plants that stand inside, grown or not, and any that a mask may later put there. It costs under
// a byte a plant. A clearing of more than EPI_MAX_PLANTS is refused.
EPI_API epi_status epi_clear_cover(epi_world *world, const epi_clearing *clearings, size_t count);

// Writes which of its rule's plants a cover lacks, as versioned bytes that are the same on every machine. `size`
// receives how many there are, which may be more than `capacity`. With `keep_out_too`, they stand for the rule's
// keep-out shape as well. A piece of more than EPI_MAX_PLANTS is refused.
EPI_API epi_status epi_save_cover(const epi_world *world, epi_cover cover, bool keep_out_too, void *bytes,
                                  size_t capacity, size_t *size);

// --- Single plants ---

typedef struct epi_plant {
    epi_cover cover;
    uint64_t tile; // with `place`, names it among its rule's plants for good
    uint32_t place;
    float distance; // as in epi_hit
    epi_kind kind;
    epi_body body;
    epi_transform transform; // in world space
    uint64_t user;           // its cover's
} epi_plant;

// As epi_find_decor, for plants whether they are grown or not. It costs as much as growing all that the query
// reaches, so give a ray its `max_distance`. `size` is sizeof *plants. A query that reaches more than EPI_MAX_PLANTS is
// refused.
EPI_API epi_status epi_find_plants(const epi_world *world, const epi_query *query, epi_plant *plants, size_t capacity,
                                   size_t size, size_t *count);

// Replaces a plant for good by decor that looks the same, on the same body, with its cover's user value.
EPI_API epi_status epi_make_plant_decor(epi_world *world, const epi_plant *plant, epi_decor *decor);

#ifdef __cplusplus
}
#endif

#endif
