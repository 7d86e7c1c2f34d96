// The move, rotate and scale handles: which is under the pointer, and what dragging it means.
#ifndef EPI_EDIT_GIZMO_H
#define EPI_EDIT_GIZMO_H

#include "edit/geometry.h"

typedef enum gizmo_mode { GIZMO_MOVE, GIZMO_ROTATE, GIZMO_SCALE, GIZMO_MODE_COUNT } gizmo_mode;

// Handles 0 to 2 are the axes: arrows, or rings around them. A plane is named by its normal.
enum { GIZMO_NONE = -1, GIZMO_PLANE = 3, GIZMO_CENTER = 6 };

// In pixels, and the planes' squares as fractions of the arm.
#define GIZMO_ARM 90.0f
#define GIZMO_CENTER_RADIUS 10.0f
#define GIZMO_PLANE_FROM 0.28f
#define GIZMO_PLANE_TO 0.48f

typedef struct gizmo {
    gizmo_mode mode;
    vec pivot;
    vec3s axes[3]; // unit length, at right angles
} gizmo;

// A scale gizmo takes the axes of `frame`, so that it adds no shear. The others take the world's.
gizmo gizmo_make(gizmo_mode mode, vec pivot, const epi_transform *frame);

// The length of an arm in metres.
float gizmo_size(const gizmo *g, const edit_lens *lens);

// The point of the ring around an axis, at an angle in radians.
vec gizmo_ring_point(const gizmo *g, int axis, float angle, float radius);

int gizmo_handle_at(const gizmo *g, const edit_lens *lens, const double pixel[2]);

typedef struct gizmo_result {
    epi_transform change; // of world space
    float amount;         // metres, degrees or a factor
} gizmo_result;

// What dragging a handle between two pixels does. `snap` is a step in metres, degrees or scale, or 0 for none; a
// snapped move puts the pivot on the grid. False if the pointer has gone past the horizon.
bool gizmo_drag(const gizmo *g, const edit_lens *lens, int handle, const double from[2], const double to[2], float snap,
                gizmo_result *result);

#endif
