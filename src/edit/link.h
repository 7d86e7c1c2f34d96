// Linking: choosing what the selection rides. A link keeps each item's place in the world.
#ifndef EPI_EDIT_LINK_H
#define EPI_EDIT_LINK_H

#include "edit/item.h"

// What a link to a node comes to.
typedef struct edit_target {
    uint32_t node;  // the new parent; for an object that has no parent of its own yet, the body that was meant
    GArray *bodies; // of uint32_t: the level's bodies that `nearest` chooses among. Empty for a plain link
    bool ungrouped; // its bodies must first be given a parent of their own
} edit_target;

// A body or its surface means the whole jointed object that it is part of, or with `exact` that one body. A group
// means the bodies beneath it, and decor means itself.
edit_target edit_find_target(const editor *e, uint32_t node, bool exact);
void edit_clear_target(edit_target *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(edit_target, edit_clear_target)

// Selected instances move to a new node, which is then selected. Selected bodies only change their parent.
bool edit_link(editor *e, uint32_t node, bool exact, epi_error *error);
bool edit_unlink(editor *e, epi_error *error);

// One selected decor or marker, and the body that it rides or would ride.
typedef struct edit_ride {
    vec anchor, contact; // the contact is the body's nearest point
    uint32_t body;       // its node
} edit_ride;

// A new array of at most `limit` rides: those there are now or will be after a drag, or with a target those
// that linking to it would make.
GArray *edit_list_rides(const editor *e, const edit_target *target, guint limit);

// The world position of a decor's anchor.
vec edit_anchor(const editor *e, const epi_decor_desc *decor);

#endif
