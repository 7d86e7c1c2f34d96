// What meshes and impostors do alike at a pixel: dither, shadows, highlights and haze.

uniform float samples;
#if !SHRINKS
flat in vec2 kept;
#endif
#if VALUED
flat in vec4 stain;
#endif
out vec4 pixel;

#define MASKS_SAMPLES (CASCADES > 0 && !SHADOW && CAN_MASK_SAMPLES)

// Interleaved gradient noise.
float dither(vec2 at)
{
    return 0.999 * fract(52.982919 * fract(dot(at, vec2(0.06711056, 0.00583715))));
}

#if MASKS_SAMPLES && !SHRINKS
// Rotates a bit for each sample, by a fraction of a whole turn.
int turn_samples(int bits, float turn)
{
    bits <<= int(turn * samples);
    return (bits | bits >> int(samples)) & ((1 << int(samples)) - 1);
}

// Alpha to coverage, within the kept range. False if that leaves no sample. Each leaf or impostor has a `lot` of its own,
// from 0 to 1, and so other samples: if all took the first, one would not show through another, and crowns would thin.
bool mask_samples(float coverage, float lot, float noise)
{
    int covered = (1 << int(coverage * samples + fract(dither(gl_FragCoord.yx) + lot))) - 1;
    // The range is turned alike for both levels of a fade, but by the pixel, or a thin tree's lot would always miss it.
    ivec2 range = ivec2(ceil(kept * samples - noise));
    int mask = turn_samples(covered, lot) &
               turn_samples((1 << range.y) - (1 << range.x), dither(gl_FragCoord.xy * vec2(3.0, 7.0)));
    gl_SampleMask[0] = mask | mask << 16; // 32 samples count as 16
    return mask != 0;
}
#endif

#if !SHADOW && CASCADES > 0
uniform sampler2DArrayShadow shadow_map;
uniform mat3 shadow_axes;
uniform vec4 shadow_places[CASCADES], shadow_ends; // as in cascade.h
uniform vec3 forward;

// A point's coordinates in a cascade's map. `lift` is in widths of the map.
vec4 place_in_cascade(vec3 point, vec3 lift, int cascade)
{
    vec4 place = shadow_places[0];
    for (int i = 1; i < CASCADES; i++)
        place = mix(place, shadow_places[i], bvec4(cascade >= i));
    return vec4(shadow_axes * (point * place.w + lift) + place.xyz, cascade).xywz;
}

// `outward` is the way to lift the point off its own surface.
float sunlight(vec3 point, vec3 outward, float noise)
{
    // This rises by fractions to the next over the last 7.4% of each, which is within cascade.c's overlap.
    float depth = dot(point - eye, forward), cascade = 0.0;
    for (int i = 1; i < CASCADES; i++)
        cascade += clamp(1.0 + (depth / max(shadow_ends[i - 1], 1e-9) - 1.0) / 0.074, 0.0, 1.0);

    // Lifted by as many texels as the filter is wide.
    const int taps = CASCADES;
    float texel = 1.0 / float(textureSize(shadow_map, 0).x);
    vec3 lift = (outward * (0.8 * float(taps)) + 1.5 * to_sun) * texel;
    vec4 own = place_in_cascade(point, lift, int(cascade)), next = place_in_cascade(point, lift, int(cascade) + 1);

    // Each tap compares four texels. They go over to the next cascade one by one, which hides the seam.
    float lit = 0.0, gone = fract(cascade) * float(taps * taps) - noise;
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            vec4 at = mix(own, next, bvec4(gone > float(y * taps + x)));
            at.xy += 1.25 * texel * (vec2(x, y) - 0.5 * float(taps - 1));
            lit += texture(shadow_map, at) / float(taps * taps);
        }
    }
    lit = mix(lit, 1.0, shadow_ends.w > 0.0 ? smoothstep(0.8, 1.0, depth / shadow_ends.w) : 1.0);
    return min(lit, host_sunlight(point, outward));
}

// A leaf is lifted on the sun's side, whichever is seen.
vec3 sunny_side(vec3 normal, float leaf)
{
    return dot(normal, to_sun) < 0.0 ? (1.0 - 2.0 * leaf) * normal : normal;
}

// GGX for the sun, and a Fresnel sheen of the sky. Both are gone at a roughness of 1, which is then plain matte.
// Both rise less at a grazing angle than a smooth surface's would, since leaves hide each other's rims.
// `spread` is the variance of the normals that this one stands for.
vec3 highlight(vec3 normal, vec3 to_eye, float sunlit, float leaf, float openness, float roughness, float spread)
{
    vec3 halfway = normalize(to_eye + to_sun + 1e-6);
    float squared = min(max(roughness * roughness * roughness * roughness, 2e-3) + 2.0 * spread, 1.0);
    float lit = max(dot(normal, to_sun), 0.0), seen = abs(dot(normal, to_eye)), aligned = dot(normal, halfway);
    float peak = aligned * aligned * (squared - 1.0) + 1.0;
    float visible = 0.5 / (mix(2.0 * lit * seen, lit + seen, sqrt(squared)) + 1e-4);
    // A normal that is turned from the eye mirrors nothing. Leaves' are often bent, and so are edge on over a whole card.
    visible *= clamp(dot(normal, to_eye) * mix(20.0, 3.0, leaf), 0.0, 1.0);
    float grazing = 1.0 - max(dot(halfway, to_eye), 0.0), edge = (1.0 - seen) * (1.0 - seen);
    float sun = squared / (peak * peak) * visible * lit * (0.04 + 0.2 * grazing * pow(grazing * grazing, 2.0));
    float sky = 0.03 + 0.15 * edge * edge * (1.0 - sqrt(squared));
    return min(3.0 * (1.0 - roughness), 1.0) *
           (sun_color * (sun * sunlit * sun_through(openness)) + ambient(reflect(-to_eye, normal)) * (sky * openness));
}

vec3 seen_through_haze(vec3 color, vec3 point)
{
    vec3 offset = point - eye;
    return encode(mix(color, haze_color(normalize(offset)), haze_fraction(dot(offset, offset))));
}
#endif
