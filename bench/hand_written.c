// The least that a programmer who knew the whole scene in advance would write for a frame: a sphere for each body, and
// one level and count for each of its kinds. It checks nothing, and its numbers are the scene's own. This file is built
// for AVX2.
#include "frame.h"

#include <cglm/cglm.h>

void frame_by_hand(void *context)
{
    game *g = context;
    const uint32_t bodies = g->scene->shape.bodies, kinds = g->scene->shape.kinds;
    epi_pose *now = g->hand.poses[g->scene->step % 2];
    const epi_pose *before = g->hand.poses[1 - g->scene->step % 2];
    for (const epi_move *move = g->scene->moves; move < g->scene->moves + bodies; move++)
        now[move->body.index] = move->pose;

    vec4 planes[6];
    for (int p = 0; p < 6; p++)
        glm_plane_normalize(memcpy(planes[p], g->view.planes[p], sizeof *planes));
    vec3 eye = {g->view.eye[0], g->view.eye[1], g->view.eye[2]};
    epi_draw_pose *restrict drawn = g->hand.drawn;
    epi_span *restrict spans = g->hand.spans;
    const epi_span *groups = g->hand.groups;
    const float *radii = g->hand.radii;
    const float body_radius = 2 * g->shape.body_size;
    size_t count = 0;
    for (size_t b = 0; b < bodies; b++) {
        vec4 from, to;
        glm_quat_nlerp(memcpy(from, before[b].rotation, sizeof from), memcpy(to, now[b].rotation, sizeof to), 0.5f, to);
        memcpy(drawn[b].rotation, to, sizeof to);
        for (int i = 0; i < 3; i++)
            drawn[b].position[i] = (float)(before[b].position[i] + now[b].position[i]) / 2;
        float distance = glm_vec3_distance(drawn[b].position, eye);
        bool seen = distance < 252;
        for (int p = 0; p < 6; p++)
            seen &= glm_vec3_dot(planes[p], drawn[b].position) + planes[p][3] > -body_radius;
        float kept = glm_clamp_zo((252 - distance) / 125);
        for (size_t group = b * kinds; seen && group < (b + 1) * kinds; group++) {
            epi_span span = groups[group];
            span.lod = (uint8_t)((distance > 35 * radii[group]) + (distance > 173 * radii[group]));
            span.count = (uint8_t)((float)span.count * kept + 0.5f); // NOLINT(bugprone-incorrect-roundings): positive
            spans[count] = span;
            count += span.count > 0;
        }
    }
    g->hand.span_count = count;
}
