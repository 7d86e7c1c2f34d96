// A camera in a world whose up is Y. Pixels count from the top left corner.
#ifndef EPI_VIEW_CAMERA_H
#define EPI_VIEW_CAMERA_H

#include <stdbool.h>

typedef struct camera {
    double eye[3];
    float yaw;   // radians about Y, anticlockwise from above; 0 looks along -Z
    float pitch; // radians above the horizon
    float fov;   // vertical, in radians
    float near, far;
    float flat; // 0: perspective. Or else orthographic, with all as large as it would look at this distance
} camera;

#define CAMERA_DEFAULTS ((camera){.fov = 0.96f, .near = 0.1f, .far = 4000})

// Unit vectors. Any of them may be NULL.
void camera_axes(const camera *c, float right[3], float up[3], float forward[3]);

// Adds to the yaw and the pitch, stopping at straight up and straight down.
void camera_turn(camera *c, float yaw, float pitch);

void camera_look_at(camera *c, const double target[3]);

// Keeps its direction, and moves so that the box fills a picture of this width over height, with `near`
// and `far` to suit. Returns its distance from the box's centre.
double camera_frame(camera *c, const double min[3], const double max[3], float aspect);

// The metres that one pixel covers, this far in front of the eye.
double camera_pixel_size(const camera *c, int height, double depth);

// Where the ray through a pixel starts, which in perspective is the eye, and its unit direction.
void camera_ray_origin(const camera *c, int width, int height, double x, double y, double origin[3]);
void camera_ray(const camera *c, int width, int height, double x, double y, float direction[3]);

// False if the point is behind the eye.
bool camera_project(const camera *c, int width, int height, const double point[3], double pixel[2]);

// Column-major GL matrices, for positions relative to `origin`.
void camera_matrices(const camera *c, const double origin[3], float aspect, float view_matrix[16],
                     float projection[16]);

#endif
