// Colours a pixel of a mesh, or in a shadow pass only decides whether it is there.

uniform sampler2D image;
uniform vec3 emission;
uniform vec4 finish; // alpha cutoff, and 1 for each of: double-sided, leaf, unlit

#if HAS_UV
in vec2 uv;
#endif
#if !SHADOW || MASKED
INSIDE in vec4 color;
#endif

#if !SHADOW && CASCADES > 0
INSIDE in vec3 position, normal;
#if FOLIAGE
INSIDE in vec4 opening;
flat in float is_leaf;
#endif
#if HAS_UV
INSIDE in vec2 inner_uv;
#endif
#if MASKED
flat in float lot;
#else
const float lot = 0.0;
#endif
in vec3 plane; // the position again, at the pixel's centre, where its derivatives are the triangle's

uniform sampler2D normal_map, roughness_map, occlusion_map, emission_map;
uniform mat3x2 map_rows[4]; // in that order
uniform vec4 pbr;           // roughness, specular, normal scale, occlusion strength
uniform vec3 map_emission;

#if HAS_UV
#define MAP_UV(i) (map_rows[i] * vec3(uv, 1.0))

// From inside the triangle, as in read_image.
vec3 read_map(sampler2D map, int i)
{
    return textureGrad(map, map_rows[i] * vec3(inner_uv, 1.0), dFdx(MAP_UV(i)), dFdy(MAP_UV(i))).rgb;
}
#endif

vec3 unit(vec3 v)
{
    float most = max(max(abs(v.x), abs(v.y)), max(abs(v.z), 1e-30));
    return v / most * inversesqrt(max(dot(v / most, v / most), 1e-12));
}

#if NORMAL_MAP
// The tangents come from how the image lies on screen, so a mesh needs none, and a cut piece is as good as a whole one.
// `side` is -1 on a back face, where a bump is a dent.
vec3 bump(vec3 smooth_normal, float side)
{
    vec2 across = dFdx(MAP_UV(0)), down = dFdy(MAP_UV(0));
    float turn = across.x * down.y - across.y * down.x < 0.0 ? -side : side;
    vec3 right = turn * (dFdx(plane) * down.y - dFdy(plane) * across.y);
    vec3 up_image = turn * (dFdx(plane) * down.x - dFdy(plane) * across.x);
    right = unit(right - smooth_normal * dot(right, smooth_normal));
    up_image = unit(up_image - smooth_normal * dot(up_image, smooth_normal));
    vec3 tilt = 2.0 * read_map(normal_map, 0) - 1.0;
    return unit(pbr.z * (tilt.x * right + tilt.y * up_image) + tilt.z * smooth_normal);
}
#endif

struct surface {
    vec3 to_eye, outward, facing, glow;
    float openness, leaf, roughness;
};

// All that takes derivatives, which are undefined once a neighbouring pixel is discarded.
surface read_surface()
{
    vec3 to_eye = normalize(eye - position), face = unit(cross(dFdx(plane), dFdy(plane)));
    face = dot(face, to_eye) < 0.0 ? -face : face;
    vec3 outward = unit(normal);
    outward = finish.y > 0.0 ? turn_to_side(outward, face) : outward;
    vec3 facing = outward, glow = emission;
    float openness = 1.0, leaf = finish.z, roughness = pbr.x;
#if NORMAL_MAP
    facing = bump(outward, gl_FrontFacing ? 1.0 : -1.0);
#endif
#if FOLIAGE
    openness = clamp(opening.w + dot(opening.xyz, facing), 0.0, 1.0);
    leaf *= is_leaf;
#endif
#if ROUGHNESS_MAP
    roughness *= read_map(roughness_map, 1).g;
#endif
#if OCCLUSION_MAP
    openness *= mix(1.0, read_map(occlusion_map, 2).r, pbr.w);
#endif
#if RECODED_EMISSION
    glow += map_emission * decode(read_map(emission_map, 3));
#elif EMISSION_MAP
    glow += map_emission * read_map(emission_map, 3);
#elif PBR
    glow += map_emission;
#endif
    return surface(to_eye, outward, facing, glow, openness, leaf, roughness);
}

vec3 light(surface it, vec3 albedo, float noise)
{
    float sunlit = sunlight(position, sunny_side(it.outward, it.leaf), noise);
    vec3 lit = shade(albedo, it.facing, it.to_eye, sunlit, it.leaf, it.openness) + it.glow;
#if PBR
    lit += pbr.y * highlight(it.facing, it.to_eye, sunlit, it.leaf, it.openness, it.roughness, 0.0);
#endif
    return seen_through_haze(mix(lit, albedo, finish.w), position);
}

#elif !SHADOW
#if VALUED
in vec3 lit_stain;
#endif
#if HOST_SHADOWS
in vec3 position, lift, in_shadow;
#endif

// `lit` is the colour from the vertices, times the image.
vec3 finish_lighting(vec3 lit)
{
#if VALUED
    lit = mix(lit, lit_stain, stain.a);
#endif
#if HOST_SHADOWS
    lit *= mix(in_shadow, vec3(1.0), host_sunlight(position, lift));
#endif
#if GLOWS
    lit = encode((LINEAR_OUTPUT != 0 ? lit : decode(lit)) + emission);
#endif
#if HAZE_AT_VERTICES
    return lit;
#else
    return mix(lit, encoded_haze, haze_fraction(1.0 / (gl_FragCoord.w * gl_FragCoord.w)));
#endif
}
#endif

#if TEXTURED
vec4 read_image()
{
#if !SHADOW && CASCADES > 0
    // The pixel's centre may be beside a thin triangle, and so in another part of an atlas.
    vec4 texel = textureGrad(image, inner_uv, dFdx(uv), dFdy(uv));
#else
    vec4 texel = texture(image, uv);
#endif
#if RECODED
    texel.rgb = CASCADES > 0 || LINEAR_OUTPUT != 0 ? decode(texel.rgb) : encode(texel.rgb);
#endif
    return texel;
}
#endif

#if UNEVEN
// The alpha of the most solid vertex and texel; and in texels, the width of the image's rims and of a texel of
// its last mipmap.
uniform vec4 uneven;

// Mipmaps keep coverage for the most solid vertex. A fainter one moves an edge inward by a part of the rim's width, and
// would wear a leaf away once blur has widened that. So it then only cuts away what it would up close.
float uneven_margin(float texel)
{
    vec2 size = vec2(textureSize(image, 0));
    float blur = clamp(max(length(dFdx(uv) * size), length(dFdy(uv) * size)), 1.0, uneven.w) - 1.0;
    float heeded = max(1.0 - 0.5 * blur / uneven.z, 0.0);
    float threshold = finish.x * mix(1.0 / uneven.x, 1.0 / max(color.a, 1e-4), heeded);
    // The second is steep, or it would thin the smoothed edges of the first.
    return min((texel - threshold) * uneven.x, 16.0 * (color.a * uneven.y - finish.x));
}
#endif

// Whether any of this pixel is in the kept range, and past the alpha cutoff by `margin`.
bool is_drawn(float margin, float noise)
{
#if SHRINKS || SOLID
    return margin >= 0.0;
#elif MASKS_SAMPLES
    // Each sample is judged by itself, which smooths fades and gives a cutoff an edge one pixel wide.
    // That is narrower where a cutoff near 0 or 1 would make it reach wholly clear texels, or wholly solid ones.
    float edge = min(fwidth(margin), 1.0 - abs(2.0 * finish.x - 1.0)) * step(2.0, samples);
    float coverage = edge > 1e-5 ? clamp(margin / edge + 0.5, 0.0, 1.0) : step(0.0, margin);
    return mask_samples(coverage, lot, noise);
#else
    return margin >= 0.0 && noise >= kept.x && noise < kept.y;
#endif
}

void main()
{
    float noise = dither(gl_FragCoord.xy), margin = 1.0;
#if !SHADOW || MASKED
    vec4 albedo = color;
#if TEXTURED
    vec4 texel = read_image();
    albedo *= texel;
#endif
#if UNEVEN
    margin = uneven_margin(texel.a);
#elif MASKED
    margin = albedo.a - finish.x;
#endif
#endif
#if !SHADOW && CASCADES > 0
    surface it = read_surface();
#endif
#if !SOLID
    if (!is_drawn(margin, noise))
        discard;
#endif

#if SHADOW
    pixel = vec4(1.0);
#elif CASCADES > 0
#if VALUED
    albedo.rgb = mix(albedo.rgb, stain.rgb, stain.a);
#endif
    pixel = vec4(light(it, albedo.rgb, noise), 1.0);
#else
    pixel = vec4(finish_lighting(albedo.rgb), 1.0);
#endif
}
