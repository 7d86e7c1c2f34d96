// What the simulation, the view and the editor do with a stage, beyond its public calls.
#ifndef EPI_STAGE_STAGE_H
#define EPI_STAGE_STAGE_H

#include "level/level.h"
#include "mesh/box_index.h"

epi_world *epi_stage_world(const epi_stage *stage);

// Changes whenever a kind is added or removed.
uint64_t epi_stage_kind_revision(const epi_stage *stage);

// Draws a mesh, given in the body's frame, as the surface of a body made at run time. The mesh and
// its materials must last until the surface is removed. `node` goes into the decor's user value.
// The id is null on failure.
epi_decor epi_stage_add_surface(epi_stage *stage, epi_body body, const epi_mesh *mesh, uint32_t node, epi_error *error);

// Removes such a surface and its kind, or one of the level's own surfaces.
void epi_stage_remove_surface(epi_stage *stage, epi_decor surface);

// An array of epi_cover: the level's, on its bodies and on their pieces. Each one's user value is its node.
GArray *epi_stage_list_covers(const epi_stage *stage);

// The copies, dormant or not, whose bounds a sweep in the level's frame meets, in no set order.
void epi_stage_find_copies(const epi_stage *stage, const epi_sweep *sweep, epi_item_visit *visit, void *context);

// Appends the decor of a dormant copy to an array of epi_decor.
void epi_stage_list_parts(const epi_stage *stage, uint32_t copy, GArray *ids);

// Around all the copies, of which there must be some.
epi_bounds epi_stage_copy_bounds(const epi_stage *stage);

// The poses of a dormant copy's bodies, by their indices, if it went to rest with some of them moved. Or else NULL.
const epi_pose *epi_stage_rest_poses(const epi_stage *stage, uint32_t copy);

// About how many plants a level's cover has at its start.
double epi_count_cover(const epi_level *level);

// Brings the stage from its level to a newer one of the same document, and changes in the world only
// the bodies, riders and instances that differ. The old level may be destroyed afterwards. Nothing in
// the stage may have been moved, broken or woken by other means, and it must have no pose and no sibling.
// After a failure the stage is fit only to be destroyed.
bool epi_stage_update(epi_stage *stage, const epi_level *newer, epi_error *error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(epi_stage, epi_destroy_stage)

#endif
