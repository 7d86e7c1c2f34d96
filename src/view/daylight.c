// Turns the scene's keys into light.
#include "view/daylight.h"

#include "level/keys.h"
#include "math/vector.h"

#define RADIANS(degrees) ((degrees) * (G_PI / 180))

static epi_key_value read_key(const epi_document *document, epi_key key)
{
    epi_key_value value;
    epi_document_key(document, EPI_NONE, key, &value, NULL);
    return value;
}

static void mix_into(float color[3], vec other, double fraction)
{
    vec_store_floats(vec_mix(vec_of_floats(color), other, fraction), color);
}

void daylight_read(const epi_document *document, epi_daylight *daylight)
{
    const epi_key_value height = read_key(document, EPI_KEY_SUN_HEIGHT), haze = read_key(document, EPI_KEY_HAZE);
    const epi_key_value bearing = read_key(document, EPI_KEY_SUN_BEARING);
    const double up = RADIANS(height.number), around = RADIANS(bearing.number);
    if (height.given || bearing.given)
        vec_store_floats((vec){sin(around) * cos(up), sin(up), -cos(around) * cos(up)}, daylight->to_sun);
    if (haze.given)
        daylight->haze_distance = (float)haze.number;

    const double dusk = pow(fmax(1 - height.number / 30, 0), 2);
    mix_into(daylight->sun, (vec){1.3, 0.55, 0.2}, dusk);
    mix_into(daylight->horizon, (vec){0.8, 0.52, 0.36}, dusk);
    mix_into(daylight->zenith, (vec){0.08, 0.16, 0.4}, dusk);

    const double strength = read_key(document, EPI_KEY_SUN_STRENGTH).number, cloud = fmax(1 - strength, 0);
    vec_store_floats(vec_scale(vec_of_floats(daylight->sun), strength), daylight->sun);
    mix_into(daylight->horizon, (vec){0.66, 0.69, 0.72}, cloud);
    mix_into(daylight->zenith, (vec){0.5, 0.54, 0.6}, cloud);
}
