// Moving the viewport's camera. Drags are in pixels.
#ifndef EPI_EDITOR_NAVIGATION_H
#define EPI_EDITOR_NAVIGATION_H

#include "workbench.h"

void navigate_orbit(workbench *w, double x, double y);
void navigate_pan(workbench *w, double x, double y);
void navigate_look(workbench *w, double x, double y);

// Towards what is under the pointer; away for a negative number of wheel clicks.
void navigate_zoom(workbench *w, double clicks);

// `wish` is right, up and forward.
void navigate_fly(workbench *w, const float wish[3], double seconds);

// Looks at what is in the middle of the picture from one side, with no perspective. Turning the camera brings that
// back.
typedef enum navigation_side { SIDE_TOP, SIDE_FRONT, SIDE_RIGHT, SIDE_PERSPECTIVE } navigation_side;
void navigate_face(workbench *w, navigation_side side);

// Frames the selection, or else everything.
void navigate_frame(workbench *w, bool everything);

// Where a level is first seen from: its first camera, or else above all of it.
void navigate_home(workbench *w);

#endif
