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

// The normals within a pixel differ, so two stand for them all: one turned to the sun, and one away. They are averaged
// as a mesh's samples are, after clipping and encoding. The more they differ, the fewer of them have the glint.
vec3 shade_texel(epi_impostor_texel texel, vec3 albedo, vec3 mean, vec3 to_eye, float sunlit, float leaf, vec3 glint)
{
    float variance = max(1.0 - dot(mean, mean), 0.0), uneven = min(1.5 * variance, 0.8);
    vec3 deviation = to_sun * (0.5 * sqrt(variance));
    vec3 bright = shade(albedo, mean + deviation, to_eye, sunlit, leaf, texel.openness) + glint * (1.0 + uneven);
    vec3 dim = shade(albedo, mean - deviation, to_eye, sunlit, leaf, texel.openness) + glint * (1.0 - uneven);
    vec3 encoded = 0.5 * (sqrt(clamp(bright, 0.0, 1.0)) + sqrt(clamp(dim, 0.0, 1.0)));
    return encoded * encoded;
}

vec3 light(epi_impostor_texel texel, vec3 point, float noise)
{
    float agreement = min(length(texel.normal), 1.0), spread = (1.0 - agreement * agreement) / 2.0;
    float leaf = max(texel.leaf, finish.z);
    vec3 albedo = texel.color * tint.rgb, to_eye = normalize(one_radius_back);
    vec3 facing = normalize(turn * texel.normal + 1e-9);
#if VALUED
    albedo = mix(albedo, stain.rgb, stain.a);
#endif
    // The sun sees the same depths in other views, which agree only roughly. That would blotch what is solid.
    vec3 lifted = point + to_sun * (mix(0.06, 0.035, leaf) * length(one_radius_back));
#if CASCADES > 0
    float sunlit = sunlight(lifted, sunny_side(facing, leaf) * agreement, noise);
    vec3 glint = highlight(facing, to_eye, sunlit, texel.openness, 1.0 - texel.gloss, spread);
    vec3 lit = shade_texel(texel, albedo, facing * agreement, to_eye, sunlit, leaf, glint);
    return seen_through_haze(mix(lit, albedo, texel.glow), point);
#else
    float sunlit = host_sunlight(lifted, vec3(0.0));
    vec3 lit = shade_texel(texel, albedo, facing * agreement, to_eye, sunlit, leaf, vec3(0.0));
    return mix(encode(mix(lit, albedo, texel.glow)), encoded_haze, haze_fraction(1.0 / (gl_FragCoord.w * gl_FragCoord.w)));
#endif
}

// Alpha to coverage. Each instance has a pattern of its own, so that one tree shows through the gaps of another.
bool is_drawn(float coverage, float noise)
{
    float own = fract(dither(gl_FragCoord.yx) + tint.a);
#if SHRINKS
    return coverage > own;
#elif MASKS_SAMPLES
    ivec2 range = ivec2(ceil(kept * samples - noise));
    int covered = ((1 << int(coverage * samples + own)) - 1) << int(tint.a * samples);
    int mask = (covered | covered >> int(samples)) & ((1 << range.y) - (1 << range.x));
    gl_SampleMask[0] = mask;
    return mask != 0;
#else
    return coverage > own && noise >= kept.x && noise < kept.y;
#endif
}
#endif

void main()
{
    // A shadow map's texels are few and large, and a mean over one would fall under the cutoff in a thin crown.
    float mip = SHADOW != 0 ? 0.0 : epi_impostor_mip(rays), noise = dither(gl_FragCoord.xy);
    epi_impostor_texel texel = epi_sample_impostor(image, normal_map, roughness_map, rays, cells, mip);
    vec3 point = position + texel.depth * one_radius_back;
#if CASCADES > 0 || SHADOW
    vec4 clip = view_projection * vec4(point, 1.0);
    gl_FragDepth = clamp(depth_mapping.x * clip.z / clip.w + depth_mapping.y, 0.0, 1.0);
#endif

#if SHADOW
    pixel = vec4(1.0);
#if SHRINKS
    if (texel.coverage < 0.45)
#else
    if (texel.coverage < 0.45 || noise < kept.x || noise >= kept.y)
#endif
        discard;
#else
    // With one sample, dither is only for what is thinner than a pixel: an edge is sharpened, or it would fray.
    float sharpness = samples < 2.0 ? 2.0 - min(mip, 1.0) : 1.0;
    if (!is_drawn(clamp((texel.coverage - 0.45) * sharpness + 0.45, 0.0, 1.0), noise))
        discard;
    pixel = vec4(light(texel, point, noise), 1.0);
#endif
}
