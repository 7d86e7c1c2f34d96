// The sun's light that the host's own shadow maps let through. host_shadows.h describes the uniforms.

#if HOST_SHADOWS
#if LAYERED
uniform sampler2DArrayShadow host_map;
#define COMPARE(at, rest) texture(host_map, vec4(at, rest))
#else
uniform sampler2DShadow host_map;
#define COMPARE(at, rest) texture(host_map, vec3(at, rest.y))
#endif
uniform mat4 host_to_map[4];
uniform vec4 host_areas[4], host_layers, host_lifts;

// `outward` is the way to lift the point off its own surface.
float host_sunlight(vec3 point, vec3 outward)
{
    vec2 size = vec2(textureSize(host_map, 0).xy);
    vec4 found = vec4(0.0, 0.0, -1.0, 0.0); // where in the texture, the layer, and the depth
    for (int i = 3; i >= 0; i--) {
        vec4 clip = host_to_map[i] * vec4(point, 1.0);
        clip += host_to_map[i] * vec4((outward + to_sun) * (host_lifts[i] * clip.w / size.x), 0.0);
        // The filter must not reach into a neighbour in an atlas.
        vec3 margin = vec3(1.5 / max(size * host_areas[i].zw, 1.0), 0.0), at = clip.xyz / max(clip.w, 1e-20);
        bool inside = clip.w > 0.0 && all(greaterThan(min(at, 1.0 - at), margin));
        found = mix(found, vec4(host_areas[i].xy + at.xy * host_areas[i].zw, host_layers[i], at.z), bvec4(inside));
    }
#if CASCADES > 0
    float lit = 0.0;
    for (int k = 0; k < 4; k++)
        lit += 0.25 * COMPARE(found.xy + (vec2(k & 1, k >> 1) - 0.5) / size, found.zw);
#else
    float lit = COMPARE(found.xy, found.zw);
#endif
    return found.z < 0.0 ? 1.0 : lit;
}
#else
float host_sunlight(vec3 point, vec3 outward)
{
    return 1.0;
}
#endif
