// The sky: a gradient at low quality, and from medium up also the sun and clouds.

uniform vec3 encoded_haze;

in vec3 ray;
flat in vec3 encoded_zenith;
out vec4 pixel;

float hash(ivec2 cell)
{
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    return float(int((bits ^ (bits >> 13)) & 0xffffu)) / 65535.0;
}

float value_noise(vec2 at)
{
    ivec2 cell = ivec2(floor(at));
    vec2 t = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(hash(cell), hash(cell + ivec2(1, 0)), t.x),
               mix(hash(cell + ivec2(0, 1)), hash(cell + ivec2(1, 1)), t.x), t.y);
}

vec3 add_clouds(vec3 sky, vec3 direction, float height)
{
    vec3 east = normalize(cross(up, abs(up.z) < 0.9 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0)));
    vec2 at = 2.4 * vec2(dot(direction, east), dot(direction, cross(up, east))) / (height + 0.22);
    float broad = value_noise(at);
    float density = 0.58 * broad + 0.26 * value_noise(2.3 * at + 7.0) + 0.11 * value_noise(5.1 * at) +
                    0.05 * value_noise(11.0 * at);
    float cover = smoothstep(0.57, 0.66, density) * smoothstep(0.02, 0.2, height);
    // Thin edges take the sun, and thick bellies the sky.
    vec3 cloud = mix(0.55 * (sun_color + horizon_color) + 0.08, horizon_color, 0.8 * smoothstep(0.64, 0.85, density));
    return mix(sky, cloud, 0.92 * cover);
}

void main()
{
    vec3 direction = normalize(ray);
    float height = max(dot(direction, up), 0.0), low = 1.0 - height;
#if CASCADES > 0
    vec3 sky = mix(zenith_color, haze_color(direction), low * low * low * low);
    float off_sun = max(1.0 - dot(direction, to_sun), 0.0);
    sky += sun_color * (0.004 / (off_sun + 0.008) * min(8.0 * height, 1.0) + 1.0 - smoothstep(0.0003, 0.0005, off_sun));
    pixel = vec4(encode(add_clouds(sky, direction, height)), 1.0);
#else
    pixel = vec4(mix(encoded_zenith, encoded_haze, low * low * low), 1.0);
#endif
}
