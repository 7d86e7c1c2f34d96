// What things stand on, in world space, made ready for many queries.
#ifndef EPI_EDIT_GROUND_SURFACE_H
#define EPI_EDIT_GROUND_SURFACE_H

#include "edit/item.h"

typedef struct edit_surface edit_surface;

// Of a body's surfaces, or of another node's own mesh, as the document now has them. NULL if there are none.
edit_surface *edit_surface_of(const editor *e, uint32_t node);

// Of the first body or single mesh above a node.
edit_surface *edit_surface_under(const editor *e, uint32_t node);
uint32_t edit_node_under(const editor *e, uint32_t node);

void edit_free_surface(edit_surface *surface);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(edit_surface, edit_free_surface)

typedef struct edit_spot {
    vec point, normal;
} edit_spot;

edit_spot edit_nearest_on(const edit_surface *surface, vec point);

// The nearest height at which it faces up, above or below a point. NAN if there is none.
double edit_height_on(const edit_surface *surface, vec point);

#endif
