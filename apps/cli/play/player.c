// The person in the sandbox: where they stand or fly, and what they do to what is in the crosshair.
#include "player.h"

#include "gltf/document.h"
#include "stage/stage.h"
#include "view/view.h"

#include <cglm/cglm.h>

static const float walking_speed = 4, running_factor = 2.5f;
static const float bomb_speed = 14, bomb_radius = 5, bomb_impulse = 900;

static uint32_t find_start(const epi_level *level)
{
    uint32_t first_camera = EPI_NONE;
    for (uint32_t i = 0; i < epi_level_about(level)->node_count; i++) {
        const epi_level_node *node = epi_level_node_at(level, i);
        if (!node->used)
            continue;
        if (g_ascii_strcasecmp(node->name, "Start") == 0)
            return i;
        const json_t *item = epi_document_item(epi_level_document(level), EPI_LIST_NODES, i);
        if (first_camera == EPI_NONE && json_object_get(item, "camera"))
            first_camera = i;
    }
    return first_camera;
}

static void put_walker_under_eye(play_player *player)
{
    const double *eye = player->camera.eye;
    player->walker = (sim_walker){.feet = {eye[0], eye[1] - SIM_WALKER_EYE, eye[2]}};
    memcpy(player->walker.previous_feet, player->walker.feet, sizeof player->walker.feet);
}

void player_place(play_player *player, sim *s, const double eye[3])
{
    memcpy(player->camera.eye, eye, sizeof player->camera.eye);
    // From a little higher, for a start that was put on the ground itself.
    const double above[3] = {eye[0], eye[1] + 0.5, eye[2]};
    sim_hit ground;
    player->flying = !sim_cast_ray(s, above, (float[]){0, -1, 0}, SIM_WALKER_EYE + 1.5, &ground);
    if (!player->flying)
        player->camera.eye[1] = ground.point[1] + SIM_WALKER_EYE;
    put_walker_under_eye(player);
    memcpy(player->home, player->camera.eye, sizeof player->home);
}

void player_start(play_player *player, sim *s, float aspect)
{
    *player = (play_player){.camera = CAMERA_DEFAULTS, .flying_speed = 8};
    double min[3] = {-1, -1, -1}, max[3] = {1, 1, 1};
    view_world_bounds(sim_world(s), min, max);
    player->too_deep = min[1] - 50;

    const epi_level *level = epi_stage_level(sim_stage(s));
    const epi_level_node *start = epi_level_node_at(level, find_start(level));
    if (start) {
        const double *eye = start->world.position;
        const float *back = &start->world.basis[6];
        memcpy(player->camera.eye, eye, sizeof player->camera.eye);
        camera_look_at(&player->camera, (double[]){eye[0] - back[0], eye[1] - back[1], eye[2] - back[2]});
        player_place(player, s, eye);
        return;
    }
    camera_turn(&player->camera, 0, -0.35f);
    double distance = camera_frame(&player->camera, min, max, aspect);
    player->camera.near = fminf(player->camera.near, CAMERA_DEFAULTS.near);
    player->camera.far = fmaxf(player->camera.far, CAMERA_DEFAULTS.far);
    player->flying_speed = (float)(distance / 3);
    player->flying = true;
    memcpy(player->home, player->camera.eye, sizeof player->home);
}

void player_set_flying(play_player *player, bool flying)
{
    player->flying = flying;
    put_walker_under_eye(player);
}

static void wished_velocity(camera facing, const player_wish *wish, float up, float speed, vec3 velocity)
{
    vec3 right, forward;
    camera_axes(&facing, right, NULL, forward);
    glm_vec3_copy((vec3){0, up, 0}, velocity);
    glm_vec3_muladds(right, wish->right, velocity);
    glm_vec3_muladds(forward, wish->forward, velocity);
    glm_vec3_scale_as(velocity, wish->run ? speed * running_factor : speed, velocity);
}

static void point_ahead(const play_player *player, double distance, double point[3], vec3 forward)
{
    camera_axes(&player->camera, NULL, NULL, forward);
    for (int axis = 0; axis < 3; axis++)
        point[axis] = player->camera.eye[axis] + distance * forward[axis];
}

void player_step(play_player *player, sim *s, const player_wish *wish)
{
    if (player->hold_distance > 0) {
        double hand[3];
        point_ahead(player, player->hold_distance, hand, (vec3){0});
        if (!sim_drag(s, hand))
            player->hold_distance = 0;
    }
    if (player->flying)
        return;
    vec3 velocity;
    wished_velocity((camera){.yaw = player->camera.yaw}, wish, 0, walking_speed, velocity);
    sim_walk(s, &player->walker, velocity, wish->up > 0);
    if (player->walker.feet[1] < player->too_deep)
        player_place(player, s, (double[]){player->home[0], player->home[1], player->home[2]});
}

void player_move_camera(play_player *player, const player_wish *wish, double seconds, float alpha, bool paused)
{
    double *eye = player->camera.eye;
    if (!player->flying && !paused) {
        const double *from = player->walker.previous_feet, *to = player->walker.feet;
        for (int axis = 0; axis < 3; axis++)
            eye[axis] = from[axis] + alpha * (to[axis] - from[axis]);
        eye[1] += SIM_WALKER_EYE;
        return;
    }
    vec3 velocity;
    wished_velocity(player->camera, wish, wish->up, player->flying_speed, velocity);
    for (int axis = 0; axis < 3; axis++)
        eye[axis] += seconds * velocity[axis];
}

bool player_aim(const play_player *player, sim *s, sim_hit *hit, sim_body_info *body)
{
    vec3 forward;
    camera_axes(&player->camera, NULL, NULL, forward);
    return sim_cast_ray(s, player->camera.eye, forward, player->camera.far, hit) && sim_read_body(s, hit->body, body);
}

void player_hit(const play_player *player, sim *s)
{
    vec3 forward;
    camera_axes(&player->camera, NULL, NULL, forward);
    sim_knock(s, player->camera.eye, forward, NULL);
}

void player_shoot(const play_player *player, sim *s)
{
    const float shot_impulse = 300;
    vec3 forward;
    camera_axes(&player->camera, NULL, NULL, forward);
    sim_shoot(s, player->camera.eye, forward, shot_impulse, NULL);
}

void player_throw_bomb(const play_player *player, sim *s)
{
    double hand[3];
    vec3 velocity;
    point_ahead(player, 0.6, hand, velocity);
    glm_vec3_scale(velocity, bomb_speed, velocity);
    glm_vec3_add(velocity, (vec3){0, 2.5f, 0}, velocity);
    sim_throw_bomb(s, hand, velocity, bomb_radius, bomb_impulse);
}

bool player_grab(play_player *player, sim *s, const sim_hit *hit)
{
    bool held = sim_grab(s, hit->body, hit->point);
    player->hold_distance = held ? fmax(hit->distance, 0.1) : 0;
    return held;
}

void player_release(play_player *player, sim *s)
{
    sim_release(s);
    player->hold_distance = 0;
}

void player_scroll(play_player *player, int notches)
{
    float factor = powf(1.2f, (float)notches);
    if (player->hold_distance > 0)
        player->hold_distance = CLAMP(player->hold_distance * factor, 1, 200);
    else
        player->flying_speed = glm_clamp(player->flying_speed * factor, 0.01f, 2000);
}
