// Turns wind, pushers and jolts into the vectors that epiphyte.glsl reads.
#include "core/description.h"
#include "math/vector.h"

#include <epiphyte/draw.h>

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
    return fabs(turns) < INFINITY ? (float)fmod(turns, 1) : 0;
}

static double along(const float direction[3], const double point[3])
{
    return direction[0] * point[0] + direction[1] * point[1] + direction[2] * point[2];
}

static bool set_direction(float out[3], vec direction)
{
    const double length = vec_length(direction);
    if (!(length > 0 && length < INFINITY))
        return false;
    vec_store_floats(vec_scale(direction, 1 / length), out);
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

static float add_wind(const epi_sway_desc *desc, float (*vectors)[4])
{
    float *downwind = vectors[DOWNWIND], *across = vectors[ACROSS];
    if (!(desc->wind.strength > 0) || !set_direction(downwind, vec_of_floats(desc->wind.direction)))
        return 0;
    set_direction(across, vec_cross(vec_of_floats(vectors[UP]), vec_of_floats(downwind)));
    downwind[3] = 0.9f / (1 + 0.6f / desc->wind.strength);
    across[3] = fminf(fmaxf(desc->wind.gusts, 0), 1);

    // The shader's own number is used for the origin's part too, so that moving the origin makes no jump.
    vectors[GUST][3] = 1 / fmaxf(desc->wind.gust_size, 0.01f);
    double seconds = desc->seconds, wave = vectors[GUST][3];
    double travelled = along(downwind, desc->origin) - desc->wind.gust_speed * seconds;
    vectors[GUST][0] = wrap(wave * travelled);
    vectors[GUST][1] = wrap(short_wave * wave * travelled);
    vectors[GUST][2] = wrap(front_wave * wave * along(across, desc->origin) + 0.037 * seconds);
    vectors[CLOCK][0] = wrap(0.45 * seconds);
    vectors[CLOCK][1] = wrap(0.7 * seconds);
    vectors[CLOCK][2] = wrap(1.9 * seconds);
    vectors[CLOCK][3] = place_among_branches(vectors[UP], desc->origin);
    return downwind[3] * hypotf(1, side_swing);
}

static float add_pushers(const epi_sway_desc *desc, float (*vectors)[4])
{
    int count = 0;
    for (uint32_t i = 0; i < desc->pusher_count && i < EPI_MAX_PUSHERS; i++) {
        const epi_pusher *pusher = &desc->pushers[i];
        const vec center = vec_sub(vec_of(pusher->position), vec_of(desc->origin));
        if (!(pusher->radius > 1e-6f && pusher->strength > 0 && vec_within(center, 1e12)))
            continue;
        vec_store_floats(vec_scale(center, 1.0 / pusher->radius), vectors[PUSHERS + count]);
        vectors[PUSHERS + count][3] = 1 / pusher->radius;
        vectors[PUSHES + count / 4][count % 4] = 3.5f * fminf(pusher->strength, 100);
        count++;
    }
    return count ? flat_lean : 0;
}

// A damped spring that starts at rest, and first swings against the change in velocity.
static float add_jolts(const epi_world *world, const epi_sway_desc *desc, float (*vectors)[4])
{
    int count = 0;
    for (uint32_t i = 0, heeded = 0; i < desc->jolt_count && heeded < EPI_MAX_JOLTS; i++) {
        const epi_jolt *jolt = &desc->jolts[i];
        // The shader knows a body by its index alone, which another may have by now.
        if (world && !epi_has_body(world, jolt->body))
            continue;
        heeded++;
        const vec change = vec_of_floats(jolt->velocity_change);
        const double speed = vec_length(change);
        if (EPI_IS_NULL(jolt->body) || !(jolt->age >= 0 && jolt->age < EPI_JOLT_SECONDS && speed < INFINITY))
            continue;
        float swing = sinf(11 * jolt->age) * expf(-1.3f * jolt->age) * (1 - jolt->age / EPI_JOLT_SECONDS);
        vec_store_floats(vec_scale(change, -swing / (speed + 0.8)), vectors[SHAKES + count]);
        vectors[SHAKES + count++][3] = (float)jolt->body.index;
    }
    return count ? flat_lean : 0;
}

epi_status epi_read_sway(const epi_world *world, const epi_sway_desc *given, epi_sway *sway)
{
    if (!is_description(given) || !sway)
        return EPI_BAD_ARGUMENT;
    epi_sway_desc desc = EPI_SWAY_DEFAULTS;
    read_description(&desc, sizeof desc, given, 0);
    if ((desc.pusher_count && !desc.pushers) || (desc.jolt_count && !desc.jolts))
        return EPI_BAD_ARGUMENT;
    *sway = (epi_sway){0};
    set_direction(sway->vectors[UP], vec_of_floats(desc.up));
    float lean =
        add_wind(&desc, sway->vectors) + add_pushers(&desc, sway->vectors) + add_jolts(world, &desc, sway->vectors);
    lean = fminf(lean, flat_lean);
    sway->vectors[UP][3] = lean;
    sway->bend = lean + droop * lean * lean + branches_and_leaves * sway->vectors[DOWNWIND][3];
    return EPI_OK;
}
