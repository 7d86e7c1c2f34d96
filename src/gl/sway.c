// Turns a scene's wind, pushers and jolts into the vectors that epiphyte.glsl reads.
#include "core/description.h"

#include <epiphyte/gl.h>

#include <cglm/cglm.h>
#include <glib.h>

// These, and the factors below, must agree with epiphyte.glsl.
enum { DOWNWIND, ACROSS, UP, GUST, CLOCK, PUSHERS, PUSHES = PUSHERS + EPI_MAX_PUSHERS };
enum { SHAKES = PUSHES + EPI_MAX_PUSHERS / 4 };
_Static_assert(SHAKES + EPI_MAX_JOLTS == EPI_SWAY_VECTORS, "every vector has a use");
static const double short_wave = 2.7, front_wave = 1.5;
static const double branch_period = 16;
static const float side_swing = 0.25f, droop = 0.6f, branches_and_leaves = 0.8f;

static const float flat_lean = 0.95f;

// Phases are wrapped in double precision, so neither a long game nor a far origin makes sway coarse.
static float wrap(double turns)
{
    return isfinite(turns) ? (float)fmod(turns, 1) : 0;
}

static double along(const float direction[3], const double point[3])
{
    return direction[0] * point[0] + direction[1] * point[1] + direction[2] * point[2];
}

static bool set_direction(vec3 out, const float direction[3])
{
    float length = glm_vec3_norm((float *)direction);
    if (!(length > 0 && isfinite(length)))
        return false;
    glm_vec3_divs((float *)direction, length, out);
    return true;
}

// Where the origin is in the pattern of branches, as 11 bits before the point and 11 after.
static float place_among_branches(const float up[3], const double origin[3])
{
    double first = along((float[]){up[1], up[2], up[0]}, origin),
           second = along((float[]){up[2], up[0], up[1]}, origin);
    return fmodf(roundf(2048 * (wrap(first / branch_period) + 1)), 2048) +
           fmodf(roundf(2048 * (wrap(second / branch_period) + 1)), 2048) / 2048;
}

// Each of these returns the most lean that it can add.

static float add_wind(const epi_scene *scene, float (*vectors)[4])
{
    float *downwind = vectors[DOWNWIND], *across = vectors[ACROSS];
    if (!(scene->wind.strength > 0) || !set_direction(downwind, scene->wind.direction))
        return 0;
    vec3 side;
    glm_vec3_cross(vectors[UP], downwind, side);
    set_direction(across, side);
    downwind[3] = 0.9f / (1 + 0.6f / scene->wind.strength);
    across[3] = fminf(fmaxf(scene->wind.gusts, 0), 1);

    // The shader's own number is used for the origin's part too, so that moving the origin makes no jump.
    vectors[GUST][3] = 1 / fmaxf(scene->wind.gust_size, 0.01f);
    double seconds = scene->seconds, wave = vectors[GUST][3];
    double travelled = along(downwind, scene->frame.origin) - scene->wind.gust_speed * seconds;
    vectors[GUST][0] = wrap(wave * travelled);
    vectors[GUST][1] = wrap(short_wave * wave * travelled);
    vectors[GUST][2] = wrap(front_wave * wave * along(across, scene->frame.origin) + 0.037 * seconds);
    vectors[CLOCK][0] = wrap(0.45 * seconds);
    vectors[CLOCK][1] = wrap(0.7 * seconds);
    vectors[CLOCK][2] = wrap(1.9 * seconds);
    vectors[CLOCK][3] = place_among_branches(vectors[UP], scene->frame.origin);
    return downwind[3] * hypotf(1, side_swing);
}

static float add_pushers(const epi_scene *scene, float (*vectors)[4])
{
    int count = 0;
    for (uint32_t i = 0; i < MIN(scene->pusher_count, EPI_MAX_PUSHERS); i++) {
        const epi_pusher *pusher = &scene->pushers[i];
        vec3 center;
        for (int axis = 0; axis < 3; axis++)
            center[axis] = (float)(pusher->position[axis] - scene->frame.origin[axis]);
        if (!(pusher->radius > 1e-6f && pusher->strength > 0 && glm_vec3_isvalid(center)))
            continue;
        glm_vec3_divs(center, pusher->radius, vectors[PUSHERS + count]);
        vectors[PUSHERS + count][3] = 1 / pusher->radius;
        vectors[PUSHES + count / 4][count % 4] = 3.5f * fminf(pusher->strength, 100);
        count++;
    }
    return count ? flat_lean : 0;
}

// A damped spring that starts at rest, and first swings against the change in velocity.
static float add_jolts(const epi_scene *scene, float (*vectors)[4])
{
    int count = 0;
    for (uint32_t i = 0; i < MIN(scene->jolt_count, EPI_MAX_JOLTS); i++) {
        const epi_jolt *jolt = &scene->jolts[i];
        float speed = glm_vec3_norm((float *)jolt->velocity_change);
        if (EPI_IS_NULL(jolt->body) || !(jolt->age >= 0 && jolt->age < EPI_JOLT_SECONDS && isfinite(speed)))
            continue;
        float swing = sinf(11 * jolt->age) * expf(-1.3f * jolt->age) * (1 - jolt->age / EPI_JOLT_SECONDS);
        glm_vec3_scale((float *)jolt->velocity_change, -swing / (speed + 0.8f), vectors[SHAKES + count]);
        vectors[SHAKES + count++][3] = (float)jolt->body.index;
    }
    return count ? flat_lean : 0;
}

void epi_compute_sway(const epi_scene *given, epi_sway *sway)
{
    *sway = (epi_sway){0};
    if (!is_description(given))
        return;
    epi_scene scene = EPI_SCENE_DEFAULTS;
    read_description(&scene, sizeof scene, given, 0);
    set_direction(sway->vectors[UP], scene.daylight.up);
    float lean =
        add_wind(&scene, sway->vectors) + add_pushers(&scene, sway->vectors) + add_jolts(&scene, sway->vectors);
    lean = fminf(lean, flat_lean);
    sway->vectors[UP][3] = lean;
    sway->bend = lean + droop * lean * lean + branches_and_leaves * sway->vectors[DOWNWIND][3];
}
