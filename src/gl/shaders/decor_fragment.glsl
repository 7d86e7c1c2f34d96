// Colours a pixel of decor, or in a shadow pass only decides whether it is there.

uniform sampler2D image;
uniform vec3 emission;
uniform vec4 finish; // alpha cutoff, and 1 for each of: double-sided, leaf, unlit
uniform float samples;

#if !SHRINKS
flat in vec2 kept;
#endif
#if TEXTURED
in vec2 uv;
#endif
#if !SHADOW || MASKED
INSIDE in vec4 color;
#endif
out vec4 pixel;

#if !SHADOW && CASCADES > 0
INSIDE in vec3 position, normal;

uniform sampler2DArrayShadow shadow_map;
uniform mat3 shadow_axes;
uniform vec4 shadow_places[CASCADES], shadow_ends; // as in cascade.h
uniform vec3 forward;

float sunlight(vec3 surface_normal, float noise)
{
    // The noise hides the seam between two cascades.
    float depth = dot(position - eye, forward), cascade = 0.0;
    vec4 place = shadow_places[0];
    for (int i = 1; i < CASCADES; i++) {
        bool beyond = depth * (1.0 + 0.08 * noise) > shadow_ends[i - 1];
        place = mix(place, shadow_places[i], bvec4(beyond));
        cascade += float(beyond);
    }

    // Lifted off its own surface, a leaf on the sun's side, by as many texels as the filter is wide.
    const int taps = CASCADES;
    float texel = 1.0 / float(textureSize(shadow_map, 0).x);
    float side = dot(surface_normal, to_sun) * finish.z < 0.0 ? -1.0 : 1.0;
    vec3 lift = surface_normal * (side * 0.8 * float(taps)) + 1.5 * to_sun;
    vec3 at = shadow_axes * (position * place.w + lift * texel) + place.xyz;

    // Each tap compares four texels.
    float lit = 0.0;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            vec2 offset = 1.25 * texel * (vec2(x, y) - 0.5 * float(taps - 1));
            lit += texture(shadow_map, vec4(at.xy + offset, cascade, at.z)) / float(taps * taps);
        }
    }
    return mix(lit, 1.0, shadow_ends.w > 0.0 ? smoothstep(0.8, 1.0, depth / shadow_ends.w) : 1.0);
}

vec3 light(vec3 albedo, float noise)
{
    vec3 offset = eye - position, to_eye = normalize(offset);
    vec3 n = normal * inversesqrt(max(dot(normal, normal), 1e-12));
    vec3 facing = finish.z > 0.0 ? turn_to_viewer(n, to_eye) : gl_FrontFacing ? n : -n;
    vec3 lit = shade(albedo, facing, to_eye, sunlight(finish.z > 0.0 ? n : facing, noise), finish.z) + emission;
    return encode(mix(mix(lit, albedo, finish.w), haze_color(-to_eye), haze_fraction(dot(offset, offset))));
}
#endif

// Whether any of this pixel is in the kept range, and past the alpha cutoff by `margin`.
bool is_drawn(float margin, float noise)
{
#if SHRINKS
    return margin >= 0.0;
#elif CASCADES > 0 && !SHADOW && defined(GL_ARB_sample_shading)
    // Each sample is judged by itself, which smooths fades and gives a cutoff an edge one pixel wide.
    float edge = fwidth(margin) * step(2.0, samples);
    float coverage = edge > 1e-5 ? clamp(margin / edge + 0.5, 0.0, 1.0) : step(0.0, margin);
    ivec2 range = ivec2(ceil(vec2(kept.x, mix(kept.x, kept.y, coverage)) * samples - noise));
    gl_SampleMask[0] = (1 << range.y) - (1 << range.x);
    return range.y > range.x;
#else
    return margin >= 0.0 && noise >= kept.x && noise < kept.y;
#endif
}

void main()
{
    float noise = 0.999 * fract(52.982919 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    float margin = 1.0;
#if !SHADOW || MASKED
    vec4 albedo = color;
#if TEXTURED
    albedo *= texture(image, uv);
#endif
#if MASKED
    margin = albedo.a - finish.x;
#endif
#endif

#if SHADOW
    pixel = vec4(1.0);
#elif CASCADES > 0
    pixel = vec4(light(albedo.rgb, noise), 1.0);
#elif HAZE_AT_VERTICES
    pixel = vec4(albedo.rgb, 1.0);
#else
    pixel = vec4(mix(albedo.rgb, encoded_haze, haze_fraction(1.0 / (gl_FragCoord.w * gl_FragCoord.w))), 1.0);
#endif
    if (!is_drawn(margin, noise))
        discard;
}
