// A camera in a world whose up is Y.
#include "view/camera.h"

#include "math/vector.h"

#include <cglm/cglm.h>
#include <string.h>

void camera_axes(const camera *c, float right[3], float up[3], float forward[3])
{
    vec3 x = {cosf(c->yaw), 0, -sinf(c->yaw)};
    vec3 ahead = {-sinf(c->yaw) * cosf(c->pitch), sinf(c->pitch), -cosf(c->yaw) * cosf(c->pitch)};
    if (right)
        glm_vec3_copy(x, right);
    if (up)
        glm_vec3_cross(x, ahead, up);
    if (forward)
        glm_vec3_copy(ahead, forward);
}

void camera_turn(camera *c, float yaw, float pitch)
{
    c->yaw = remainderf(c->yaw + yaw, 2 * GLM_PIf);
    c->pitch = glm_clamp(c->pitch + pitch, -GLM_PI_2f, GLM_PI_2f);
}

void camera_look_at(camera *c, const double target[3])
{
    double x = target[0] - c->eye[0], y = target[1] - c->eye[1], z = target[2] - c->eye[2];
    if (x != 0 || z != 0)
        c->yaw = (float)atan2(-x, -z);
    c->pitch = (float)atan2(y, hypot(x, z));
}

double camera_frame(camera *c, const double min[3], const double max[3], float aspect)
{
    const double margin = 1.1;
    vec3 right, up, forward;
    camera_axes(c, right, up, forward);
    double slope = tan(c->fov / 2.0) / margin, distance = 0, radius = 0;
    for (int corner = 0; corner < 8; corner++) {
        vec offset = {(max[0] - min[0]) / (corner & 1 ? 2 : -2), (max[1] - min[1]) / (corner & 2 ? 2 : -2),
                      (max[2] - min[2]) / (corner & 4 ? 2 : -2)};
        radius = vec_length(offset);
        double clear =
            fmax(fabs(vec_dot(vec_of_floats(right), offset)) / aspect, fabs(vec_dot(vec_of_floats(up), offset))) /
            slope;
        distance = fmax(distance, fmax(clear, radius / 4) - vec_dot(vec_of_floats(forward), offset));
    }
    if (distance == 0)
        distance = 1;
    for (int i = 0; i < 3; i++)
        c->eye[i] = (min[i] + max[i]) / 2 - forward[i] * distance;
    c->near = (float)fmax(fmin(CAMERA_DEFAULTS.near, distance / 20), distance / 1000);
    c->far = (float)fmax(CAMERA_DEFAULTS.far, 2 * (distance + radius));
    return distance;
}

double camera_pixel_size(const camera *c, int height, double depth)
{
    return (c->flat > 0 ? c->flat : depth) * 2 * tan(c->fov / 2.0) / height;
}

void camera_ray_origin(const camera *c, int width, int height, double x, double y, double origin[3])
{
    vec3 right, up;
    camera_axes(c, right, up, NULL);
    double scale = camera_pixel_size(c, height, 0);
    vec beside = vec_step(vec_of(c->eye), vec_of_floats(right), (x - width / 2.0) * scale);
    vec_store(vec_step(beside, vec_of_floats(up), (height / 2.0 - y) * scale), origin);
}

void camera_ray(const camera *c, int width, int height, double x, double y, float direction[3])
{
    vec3 right, up;
    camera_axes(c, right, up, direction);
    double scale = c->flat > 0 ? 0 : camera_pixel_size(c, height, 1);
    glm_vec3_muladds(right, (float)((x - width / 2.0) * scale), direction);
    glm_vec3_muladds(up, (float)((height / 2.0 - y) * scale), direction);
    glm_vec3_normalize(direction);
}

bool camera_project(const camera *c, int width, int height, const double point[3], double pixel[2])
{
    vec3 right, up, forward;
    camera_axes(c, right, up, forward);
    vec offset = vec_sub(vec_of(point), vec_of(c->eye));
    double depth = vec_dot(vec_of_floats(forward), offset);
    if (!(depth > 0))
        return false;
    double scale = 1 / camera_pixel_size(c, height, depth);
    pixel[0] = width / 2.0 + vec_dot(vec_of_floats(right), offset) * scale;
    pixel[1] = height / 2.0 - vec_dot(vec_of_floats(up), offset) * scale;
    return true;
}

void camera_matrices(const camera *c, const double origin[3], float aspect, float view_matrix[16], float projection[16])
{
    vec3 axes[3];
    camera_axes(c, axes[0], axes[1], axes[2]);
    glm_vec3_negate(axes[2]);
    vec offset = vec_sub(vec_of(origin), vec_of(c->eye));
    mat4 matrix = GLM_MAT4_IDENTITY_INIT;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            matrix[column][row] = axes[row][column];
        matrix[3][row] = (float)vec_dot(vec_of_floats(axes[row]), offset);
    }
    memcpy(view_matrix, matrix, sizeof matrix);
    float half = c->flat * tanf(c->fov / 2);
    if (c->flat > 0)
        glm_ortho(-half * aspect, half * aspect, -half, half, c->near, c->far, matrix);
    else
        glm_perspective(c->fov, aspect, c->near, c->far, matrix);
    memcpy(projection, matrix, sizeof matrix);
}
