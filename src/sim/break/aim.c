// Where the plane goes that cuts a body which is hit.
#include "sim/break/break.h"
#include "sim/break/stock.h"

#define THINNEST_SLICE 0.05
#define HIGHEST_LIFT 0.8

epi_plane sim_plane_at(vec normal, double offset)
{
    epi_plane plane = {.offset = (float)CLAMP(offset, -G_MAXFLOAT, G_MAXFLOAT)};
    vec_store_canonical(normal, plane.normal);
    return plane;
}

// Several trunks have a wide foot, but one that covers little of the ground beneath their crowns.
static bool is_grove(const sim_body *body, const sim_solid *foot, vec up)
{
    return body->solid.fitting == EPI_FITTED_HULLS &&
           sim_solid_area(foot, up) < 0.25 * sim_solid_area(&body->solid, up);
}

// Whether it is a tree whose crown is wider than it is tall: rooted, on a foot that is narrow for its weight above.
static bool is_squat_tree(const sim_body *body, double longest)
{
    const vec up = vec_unrotate(sim_body_pose(body).rotation, (vec){0, 1, 0});
    const double height = sim_solid_width(&body->solid, up), bottom = sim_solid_reach(&body->solid, up) - height;
    if (body->motion != EPI_MOTION_STATIC || height < longest / 2)
        return false;
    const bool is_top_heavy = vec_dot(vec_of(body->mass.center), up) - bottom >= 0.55 * height;
    const epi_plane ankle = sim_plane_at(vec_scale(up, -1), -(bottom + height / 20));
    g_auto(sim_solid) foot = sim_colliders_beyond(&body->solid, &ankle);
    return foot.count > 0 && (vec_length(sim_solid_size(&foot)) < longest / (is_top_heavy ? 2 : 3) ||
                              (!is_top_heavy && is_grove(body, &foot, up)));
}

// Where two moments are alike, as in a cube, their axes point wherever rounding left them.
static bool is_slender_along(const physics_mass *mass, int axis)
{
    return mass->inertia[axis] < 0.9 * fmin(mass->inertia[(axis + 1) % 3], mass->inertia[(axis + 2) % 3]);
}

// The axes of its frame suit most bodies. A principal axis is taken when it is clearly longer, as for a log
// that lies askew in its mesh. Between equal lengths, the more upright axis wins.
vec sim_long_axis(const sim_body *body)
{
    const epi_pose pose = sim_body_pose(body);
    vec best = {0, 1, 0};
    double longest = 0;
    for (int i = 0; i < 6; i++) {
        if (i >= 3 && !is_slender_along(&body->mass, i - 3))
            continue;
        const vec unit = {i % 3 == 0, i % 3 == 1, i % 3 == 2};
        const vec axis = i < 3 ? unit : vec_rotate(body->mass.axes, unit), in_world = vec_rotate(pose.rotation, axis);
        const double length = sim_solid_width(&body->solid, axis) * (i < 3 ? 1 : 0.85) * (1 + 1e-3 * fabs(in_world.y));
        if (length > longest) {
            longest = length;
            best = in_world;
        }
    }
    if (fabs(best.y) <= SIM_UPRIGHT && is_squat_tree(body, longest))
        return (vec){0, 1, 0};
    return best.y < -1e-6 ? vec_scale(best, -1) : best;
}

// A blast on the ground cuts at or below it, where the top would stay rooted. So the plane rises until the top is
// free. It stays where it is if that takes far, as for a pillar that also meets a ceiling.
static double clear_of_ground(sim *s, const sim_body *body, vec normal, double offset)
{
    for (double lift = 0; lift <= HIGHEST_LIFT;) {
        const epi_plane plane = sim_plane_at(normal, offset + lift);
        g_auto(sim_solid) top = sim_colliders_beyond(&body->solid, &plane);
        if (top.count > 0 && !sim_is_grounded(s, body, &top))
            return offset + lift;
        lift = fmax(2 * lift, THINNEST_SLICE);
    }
    return offset;
}

// At the very end of a body the plane would only graze it, so it is moved a tenth of the way in.
epi_plane sim_aim_cut(sim *s, const sim_body *body, vec at)
{
    const epi_pose pose = sim_body_pose(body);
    const vec axis = sim_long_axis(body), normal = vec_unrotate(pose.rotation, axis);
    const double top = sim_solid_reach(&body->solid, normal), length = sim_solid_width(&body->solid, normal);
    const double thinnest = fmax(fmin(THINNEST_SLICE, length / 10), length / 200);
    double offset = vec_dot(pose_local_point(&pose, at), normal);
    if (offset > top - thinnest)
        offset = top - length / 10;
    else if (offset < top - length + thinnest)
        offset = top - length + length / 10;
    if (body->motion == EPI_MOTION_STATIC && axis.y > SIM_UPRIGHT)
        offset = clear_of_ground(s, body, normal, offset);
    return sim_plane_at(normal, offset);
}
