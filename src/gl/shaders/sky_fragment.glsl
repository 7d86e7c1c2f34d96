// The sky: a gradient at low quality, and from medium up also the sun and clouds.

in vec3 ray;
flat in vec3 encoded_zenith;
out vec4 pixel;

// Four numbers from 0 to 1.
vec4 hash(int key)
{
    uint bits = uint(key) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13)) * 0x85ebca77u;
    return vec4(ivec4(uvec4(bits >> 24, bits >> 17, bits >> 10, bits >> 3) & 127u)) / 127.0;
}

// A cloud two units wide, of round puffs on a flat base. `light` and `at` are across it and up it.
vec3 add_cloud(vec3 sky, vec2 at, vec2 light, int key, float blur, float opacity)
{
    float outside = 1.0, lit = 1.0;
    for (int i = 0; i < 6; i++) {
        vec4 chance = hash(8 * key + i);
        float x = 0.29 * (float(i) - 2.5) + 0.1 * (chance.x - 0.5);
        float radius = (0.4 - 0.3 * abs(x)) * (0.65 + 0.5 * chance.y);
        vec2 offset = at - vec2(x, radius * (0.2 + 0.45 * chance.z));
        outside = min(outside, length(offset) - radius);
        lit = min(lit, length(offset - light * (0.3 * radius) - vec2(0.0, 0.05)) - radius);
    }
    float shade = max(smoothstep(-0.05, 0.0, lit), 1.0 - smoothstep(0.03, 0.13, at.y));
    vec3 color = mix(0.34 * sun_color + 0.66, 0.17 * sun_color + 0.85 * horizon_color, shade);
    return mix(sky, color, opacity * smoothstep(-blur, blur, min(-outside, at.y)));
}

// Rings of clouds around the horizon, the higher ones nearer and so larger.
vec3 add_clouds(vec3 sky, vec3 direction, float height)
{
    vec3 east = normalize(cross(up, abs(up.z) < 0.9 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0)));
    float turns = atan(dot(direction, east) + 1e-9, dot(direction, cross(up, east))) / 6.2831853;
    vec2 light = vec2(dot(cross(direction, up), to_sun), 0.6);
    float blur = 1.2 * length(fwidth(direction));
    for (int ring = 0; ring < 3; ring++) {
        float cells = 21.0 - 6.0 * float(ring), along = fract(turns + 0.21 * float(ring)) * cells;
        int key = 32 * ring + int(along) + 1;
        vec4 chance = hash(-key);
        float size = (0.2 + 0.16 * chance.x) / cells * 6.2831853;
        float base = 0.05 + 0.15 * float(ring) + (0.06 + 0.04 * float(ring)) * chance.y;
        vec2 at = vec2((fract(along) - 0.42 - 0.16 * chance.z) / cells * 6.2831853, height - base) / size;
        float opacity = step(0.3, chance.w) * (0.65 + 0.16 * float(ring));
        sky = add_cloud(sky, at * vec2(1.0, 1.25), light, key, blur / size, opacity);
    }
    return sky;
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
