// Places one vertex of a mesh, and with no shadows lights it too.

layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_color;
layout(location = 5) in vec4 vertex_opening; // and openness
layout(location = 6) in vec3 vertex_leaf;    // reach, phase, and 1 on a leaf
layout(location = 7) in vec3 vertex_face;    // the normal of its triangles, or zero where they differ much

uniform vec4 base_color;
uniform vec3 emission;
uniform vec4 finish; // alpha cutoff, and 1 for each of: double-sided, leaf, unlit

#if HAS_UV
out vec2 uv;
#endif
#if !SHADOW || MASKED
INSIDE out vec4 color;
#endif
#if !SHADOW && CASCADES > 0
INSIDE out vec3 position, normal;
out vec3 plane;
#if HAS_UV
INSIDE out vec2 inner_uv;
#endif
#if MASKED
flat out float lot; // for mask_samples
#endif
#if FOLIAGE
INSIDE out vec4 opening;
flat out float is_leaf;
#endif
#elif !SHADOW
#if VALUED
out vec3 lit_stain;
#endif
#if HOST_SHADOWS
out vec3 position, lift, in_shadow; // the last multiplies the colour
#endif
#endif

// Of the same length, in the world.
vec3 place_opening(instance it)
{
    return epi_place_normal(it.record, it.pose, vertex_opening.xyz) * length(vertex_opening.xyz);
}

vec3 light_vertex(instance it, vec3 placed, vec3 albedo, float sunlit)
{
    vec3 to_eye = normalize(eye - placed), own = vertex_normal;
    float openness = 1.0, leaf = finish.z;
#if TWO_SIDED
    float side = dot(epi_place_normal(it.record, it.pose, vertex_face), to_eye);
    own = turn_to_side(own, side < 0.0 ? -vertex_face : vertex_face);
#endif
#if FOLIAGE
    openness = clamp(vertex_opening.w + dot(vertex_opening.xyz, own), 0.0, 1.0);
    leaf *= vertex_leaf.z;
#endif
    vec3 facing = epi_place_normal(it.record, it.pose, own);
    facing = mix(facing, turn_to_side(facing, to_eye), finish.y);
    return mix(shade(albedo, facing, to_eye, sunlit, leaf, openness) + emission * float(1 - GLOWS), albedo, finish.w);
}

void main()
{
    instance it = fetch_instance();
#if FOLIAGE
    vec3 placed = place(it, vertex_position, vertex_leaf.xy);
#else
    vec3 placed = place(it, vertex_position, vec2(0.0));
#endif
    gl_Position = view_projection * vec4(placed, 1.0);

#if HAS_UV
    uv = vertex_uv;
#endif
#if !SHADOW || MASKED
    color = vertex_color * base_color * vec4(decode(it.record.tint), 1.0);
#endif
#if !SHADOW && CASCADES > 0
    position = plane = placed;
    normal = epi_place_normal(it.record, it.pose, vertex_normal);
#if HAS_UV
    inner_uv = vertex_uv;
#endif
#if MASKED
    lot = 0.999 * fract(it.record.phase + 0.381966 * float(gl_VertexID % 4096));
#endif
#if FOLIAGE
    opening = vec4(place_opening(it), vertex_opening.w);
    is_leaf = vertex_leaf.z;
#endif
#elif !SHADOW
#if VALUED
    lit_stain = encode(light_vertex(it, placed, stain.rgb, 1.0));
#endif
#if HOST_SHADOWS
    position = placed;
    lift = epi_place_normal(it.record, it.pose, vertex_normal);
    lift = dot(lift, to_sun) < 0.0 ? -lift : lift;
    in_shadow = encode(light_vertex(it, placed, vec3(0.5), 0.0)) / max(encode(light_vertex(it, placed, vec3(0.5), 1.0)), 1e-4);
#endif
    color.rgb = encode(light_vertex(it, placed, color.rgb, 1.0));
#if HAZE_AT_VERTICES
    color.rgb = mix(color.rgb, encoded_haze, haze_fraction(gl_Position.w * gl_Position.w));
#endif
#endif
}
