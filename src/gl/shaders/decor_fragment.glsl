// Colours a pixel of decor, or in a shadow pass only decides whether it is there.

uniform sampler2D image;
uniform vec3 emission;
uniform vec4 finish; // alpha cutoff, and 1 for each of: double-sided, leaf, unlit
uniform vec3 encoded_haze;
uniform float edge_softness; // 1 where alpha becomes coverage

flat in vec2 kept;
#if TEXTURED
in vec2 uv;
#endif
#if !SHADOW || MASKED
centroid in vec4 color;
#endif
out vec4 pixel;

#if !SHADOW && CASCADES > 0
centroid in vec3 position, normal;

uniform sampler2DArrayShadow shadow_map;
uniform mat4 shadow_matrices[CASCADES];
uniform vec4 shadow_ends, shadow_texels; // of each cascade, in metres; the fourth end is the last one's
uniform vec3 forward;

float filter_shadow(vec3 at, float cascade)
{
    // Each tap compares four texels.
    const int taps = CASCADES;
    float texel = 1.0 / float(textureSize(shadow_map, 0).x), sum = 0.0;
    for (int y = 0; y < taps; y++)
        for (int x = 0; x < taps; x++)
            sum += texture(shadow_map, vec4(at.xy + 1.25 * texel * (vec2(x, y) - 0.5 * float(taps - 1)), cascade, at.z));
    return sum / float(taps * taps);
}

float sunlight(vec3 surface_normal, float noise)
{
    float depth = dot(position - eye, forward);
    mat4 matrix = shadow_matrices[0];
    float cascade = 0.0, texel = shadow_texels[0];
    for (int i = 1; i < CASCADES; i++) {
        // The noise hides the seam between two cascades.
        if (depth * (1.0 + 0.08 * noise) > shadow_ends[i - 1]) {
            matrix = shadow_matrices[i];
            cascade = float(i);
            texel = shadow_texels[i];
        }
    }
    // Lifted off its own surface on the sun's side, by as much as the filter is wide.
    float facing = dot(surface_normal, to_sun);
    vec3 lift = surface_normal * (facing < 0.0 && finish.z > 0.0 ? -1.0 : 1.0) * float(CASCADES) * 0.8 + 1.5 * to_sun;
    float lit = filter_shadow((matrix * vec4(position + texel * lift, 1.0)).xyz, cascade);
    return mix(lit, 1.0, shadow_ends.w > 0.0 ? smoothstep(0.8, 1.0, depth / shadow_ends.w) : 1.0);
}

vec3 light(vec3 albedo, float noise)
{
    vec3 offset = eye - position, to_eye = normalize(offset);
    vec3 n = normal * inversesqrt(max(dot(normal, normal), 1e-12));
    vec3 facing = finish.z > 0.0 ? turn_to_viewer(n, to_eye) : gl_FrontFacing ? n : -n;
    vec3 lit = shade(albedo, facing, to_eye, sunlight(finish.z > 0.0 ? n : facing, noise), finish.z) + emission;
    return encode(mix(mix(lit, albedo, finish.w), haze_color(-to_eye), haze_share(dot(offset, offset))));
}
#endif

void main()
{
    float noise = fract(52.982919 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    bool dropped = noise < kept.x || noise >= kept.y;
    float coverage = 1.0;

#if !SHADOW || MASKED
    vec4 albedo = color;
#if TEXTURED
    albedo *= texture(image, uv);
#endif
#if MASKED
    // An edge one pixel wide, whatever the distance.
    coverage = clamp((albedo.a - finish.x) / max(edge_softness * fwidth(albedo.a), 1e-5) + 0.5, 0.0, 1.0);
    coverage = edge_softness * fwidth(albedo.a) > 1e-5 ? coverage : step(finish.x, albedo.a);
    dropped = dropped || coverage <= 0.0;
#endif
#endif

#if SHADOW
    pixel = vec4(1.0);
#elif CASCADES > 0
    pixel = vec4(light(albedo.rgb, noise), coverage);
#else
    // Haze is worked out here, since the ground may be two triangles.
    pixel = vec4(mix(albedo.rgb, encoded_haze, haze_share(1.0 / (gl_FragCoord.w * gl_FragCoord.w))), coverage);
#endif
    if (dropped)
        discard;
}
