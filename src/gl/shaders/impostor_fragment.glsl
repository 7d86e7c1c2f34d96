// Colours a pixel of an impostor. From medium up it has its own depth, so it takes shadows and casts them in the round.

uniform sampler2D image, normal_map, roughness_map; // the impostor's colour, normal and surface
uniform mat4 view_projection;
uniform vec2 depth_mapping; // a scale and an offset, from clip space
uniform vec4 finish; // z is 1 if it is all leaf

in vec4 rays[EPI_IMPOSTOR_VIEWS];
flat in vec3 cells[EPI_IMPOSTOR_VIEWS];
in vec3 position;
flat in vec3 one_radius_back;

#if !SHADOW
flat in mat3 turn;
flat in vec4 tint;

struct surface {
    vec3 point, to_eye, albedo, facing; // the last is the direction of the mean normal
    float agreement, leaf;              // and its length
    float mip;
};

#if CASCADES > 0
// Clipped and encoded, as each of a mesh's samples is before they are averaged.
vec3 show(epi_impostor_texel texel, surface it, vec3 lit)
{
    return min(seen_through_haze(mix(lit, it.albedo, texel.glow), it.point), 1.0);
}

// What highlights add to the pixel.
vec3 glint(epi_impostor_texel texel, surface it, float sunlit)
{
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++) {
        vec4 facet = epi_impostor_facet(image, normal_map, texel, it.mip, i);
        vec3 normal = normalize(turn * facet.xyz + 1e-9);
        float spread = 0.25 * max(1.0 - dot(facet.xyz, facet.xyz), 0.0);
        vec3 matte = shade(it.albedo, normal, it.to_eye, sunlit, it.leaf, texel.openness);
        vec3 shine = highlight(normal, it.to_eye, sunlit, it.leaf, texel.openness, 1.0 - texel.gloss, spread);
        sum += facet.w * vec4(show(texel, it, matte + shine) - show(texel, it, matte), 1.0);
    }
    return sum.rgb / sum.a;
}

// Light is far from linear in the normal, so two pairs of normals with the pixel's mean stand for its own: one close to
// that, and one far out. They lie aslant to the sun's plane: a little over 45°, since along a branch they do not differ.
vec3 light_normals(epi_impostor_texel texel, surface it, vec3 lifted, float noise)
{
    float sunlit = sunlight(lifted, sunny_side(it.facing, it.leaf) * it.agreement, noise);
    vec3 sunward = 0.6 * normalize(to_sun - it.facing * dot(it.facing, to_sun) + 1e-6), sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        // 1 ∓ ln 2: the means of the two halves of an exponential distribution.
        float rise = 1.0 - (i < 2 ? 0.307 : 1.693) * (1.0 - it.agreement);
        float aside = sqrt(max(1.0 - rise * rise, 0.0)) * (i % 2 == 0 ? 1.0 : -1.0);
        vec3 normal = rise * it.facing + aside * sunward;
        sum += 0.25 * show(texel, it, shade(it.albedo, normal, it.to_eye, sunlit, it.leaf, texel.openness));
    }
    return texel.gloss > 0.0 ? sum + glint(texel, it, sunlit) : sum;
}
#else
// With no highlights, two normals stand for the pixel's: one turned to the sun, and one away.
vec3 light_normals(epi_impostor_texel texel, surface it, vec3 lifted, float noise)
{
    float sunlit = host_sunlight(lifted, vec3(0.0));
    vec3 mean = it.facing * it.agreement, deviation = to_sun * (0.5 * sqrt(1.0 - it.agreement * it.agreement));
    vec3 bright = shade(it.albedo, mean + deviation, it.to_eye, sunlit, it.leaf, texel.openness);
    vec3 dim = shade(it.albedo, mean - deviation, it.to_eye, sunlit, it.leaf, texel.openness);
    vec3 root = 0.5 * (sqrt(clamp(bright, 0.0, 1.0)) + sqrt(clamp(dim, 0.0, 1.0)));
    return mix(encode(mix(root * root, it.albedo, texel.glow)), encoded_haze,
               haze_fraction(1.0 / (gl_FragCoord.w * gl_FragCoord.w)));
}
#endif

vec3 light(epi_impostor_texel texel, vec3 point, float mip, float noise)
{
    surface it = surface(point, normalize(one_radius_back), texel.color * tint.rgb, normalize(turn * texel.normal + 1e-9),
                         min(length(texel.normal), 1.0), max(texel.leaf, finish.z), mip);
#if VALUED
    it.albedo = mix(it.albedo, stain.rgb, stain.a);
#endif
    // The sun sees the same depths in other views, which agree only to a texel or so. That would blotch what is solid.
    float lift = mix(2.9, 1.7, it.leaf) / epi_impostor_width(image) * length(one_radius_back);
    return light_normals(texel, it, point + to_sun * lift, noise);
}

// Each instance has a pattern of its own, so that one tree shows through the gaps of another.
bool is_drawn(float coverage, float noise)
{
    float own = fract(dither(gl_FragCoord.yx) + tint.a);
#if SHRINKS
    return coverage > own;
#elif MASKS_SAMPLES
    return mask_samples(coverage, tint.a, noise);
#else
    return coverage > own && noise >= kept.x && noise < kept.y;
#endif
}
#endif

void main()
{
    // A shadow map's texels are few and large, and a mean over one would fall under the cutoff in a thin crown.
    float mip = SHADOW != 0 ? 0.0 : epi_impostor_mip(image, rays), noise = dither(gl_FragCoord.xy);
    epi_impostor_texel texel = epi_sample_impostor(image, normal_map, roughness_map, rays, cells, mip);
    vec3 point = position + texel.depth * one_radius_back;
#if CASCADES > 0 || SHADOW
    vec4 clip = view_projection * vec4(point, 1.0);
    gl_FragDepth = clamp(depth_mapping.x * clip.z / clip.w + depth_mapping.y, 0.0, 1.0);
#endif

#if SHADOW
    // Dither lets the sun through a thin crown, and goes by the atlas so that it stays still as the map moves.
    float least = 0.02 + 0.96 * dither(floor(texel.at * vec2(textureSize(image, 0))));
    pixel = vec4(1.0);
#if SHRINKS
    if (texel.coverage <= least)
#else
    if (texel.coverage <= least || noise < kept.x || noise >= kept.y)
#endif
        discard;
#else
    // With one sample, dither is only for what is thinner than a pixel: an edge is sharpened, or it would fray.
    float sharpness = samples < 2.0 ? 2.0 - min(mip, 1.0) : 1.0;
    if (!is_drawn(clamp((texel.coverage - 0.45) * sharpness + 0.45, 0.0, 1.0), noise))
        discard;
    pixel = vec4(light(texel, point, mip, noise), 1.0);
#endif
}
