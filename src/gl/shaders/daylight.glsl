// Light from the sun and the sky, shared by the decor and sky shaders. Colours are linear.

uniform vec3 up, to_sun, sun_color, zenith_color, horizon_color, ground_color;
uniform vec3 eye;
uniform float haze_distance;
uniform vec3 encoded_haze;

// Samples at an edge would otherwise take colours from beyond a thin triangle's corners.
#if CASCADES > 0
#define INSIDE centroid
#else
#define INSIDE
#endif

// Haze is left to pixels, since the ground may be two triangles, except on plain grass.
#define HAZE_AT_VERTICES (SHRINKS && !TEXTURED && !HOST_SHADOWS && !VALUED)

#define HAS_UV (TEXTURED || NORMAL_MAP || ROUGHNESS_MAP || OCCLUSION_MAP || EMISSION_MAP)

// To what the framebuffer holds.
vec3 encode(vec3 color)
{
#if LINEAR_OUTPUT
    return color;
#else
    // Within 1/255 of the sRGB curve, and far cheaper than pow on a software rasteriser.
    color = max(color, 0.0);
    vec3 root2 = sqrt(color), root4 = sqrt(root2), root8 = sqrt(root4);
    return min(12.92 * color, max(0.6620 * root2 + 0.6841 * root4 - 0.3236 * root8 - 0.0225 * color, 0.04));
#endif
}

// From sRGB, within 1/255.
vec3 decode(vec3 color)
{
    return color * (color * (color * 0.305306 + 0.682171) + 0.012523);
}

// The colour of distance in a direction, which warms towards the sun.
vec3 haze_color(vec3 direction)
{
    float sunward = max(dot(direction, to_sun), 0.0);
    return mix(horizon_color, sun_color, 0.55 * sunward * sunward);
}

float haze_fraction(float distance_squared)
{
    return distance_squared / (distance_squared + haze_distance * haze_distance);
}

// Mirrors a normal in a plane, if it is not on the side that `side` points to. A card's own normal is reversed, so it
// is lit alike however it is wound. One that was bent up or outward for soft shading keeps that bend.
vec3 turn_to_side(vec3 normal, vec3 side)
{
    return normal - 2.0 * min(dot(normal, side), 0.0) * side;
}

vec3 ambient(vec3 normal)
{
    return mix(ground_color, 0.7 * mix(horizon_color, zenith_color, 0.42), 0.55 + 0.45 * dot(normal, up));
}

// Shadow maps end, and are too coarse for leaves long before that, so a crown's inside gets less of the sun too.
float sun_through(float openness)
{
    return 0.35 + 0.65 * openness;
}

// `sunlit` is 0 in shadow, `leaf` is 1 for what light passes through, and `openness` is the fraction of the sky that
// it sees.
vec3 shade(vec3 albedo, vec3 normal, vec3 to_eye, float sunlit, float leaf, float openness)
{
    float facing = dot(normal, to_sun), direct = max((1.0 - 0.42 * leaf) * facing + 0.28 * leaf, 0.0);
    float backlit = max(-dot(to_eye, to_sun), 0.0);
    float through = leaf * (0.28 * max(-facing, 0.0) + 0.4 * backlit * backlit * backlit);
    vec3 sun = sun_color * (direct + through * vec3(1.05, 1.1, 0.5));
    return albedo * (ambient(normal) * openness + sun * (sunlit * sun_through(openness)));
}
