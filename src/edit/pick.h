// Finding what lies under the pointer.
#ifndef EPI_EDIT_PICK_H
#define EPI_EDIT_PICK_H

#include "edit/item.h"

// What a pick passes through.
enum {
    EDIT_SKIP_INSTANCES = 1,
    EDIT_SKIP_NODES = 2,
    EDIT_SKIP_MARKERS = 4,
    EDIT_SKIP_SELECTED = 8,
    EDIT_SKIP_CARRIED = 16, // the selection and all beneath it
    EDIT_SKIP_LOCKED = 32,
    EDIT_SKIP_DECOR = 64, // all but bodies' surfaces
    EDIT_SKIP_COPIES = 128,
    EDIT_SURFACES = EDIT_SKIP_INSTANCES | EDIT_SKIP_COPIES | EDIT_SKIP_MARKERS
};

typedef struct edit_hit {
    edit_item item;
    vec point;
    vec3s normal; // towards the ray's origin
    float distance;
} edit_hit;

// The first triangle on the ray, or a marker that it passes close to.
bool edit_pick(const editor *e, edit_ray ray, unsigned skip, edit_hit *hit);

// The same against one item alone.
bool edit_pick_item(const editor *e, edit_ray ray, edit_item item, edit_hit *hit);

// Where something put down along the ray lands: on a surface, or else on the plane y = 0, whose node is EPI_NONE.
bool edit_pick_landing(const editor *e, edit_ray ray, edit_hit *hit);

// A new array of the items whose middle is within the rectangle between two pixels, but for nodes that dwarf it.
GArray *edit_pick_rectangle(const editor *e, const edit_lens *lens, const double a[2], const double b[2],
                            unsigned skip);

// A new array of epi_hit with all that the query finds, nearest first.
GArray *edit_find_decor(const editor *e, const epi_query *query);

// A decor of the stage, in world space.
epi_decor_desc edit_read_decor(const editor *e, epi_decor decor);

#endif
