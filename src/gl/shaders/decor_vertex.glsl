// Finds an instance's record, and places one of its vertices. batch.h describes the lists that it reads.

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in vec4 vertex_color;
layout(location = 4) in uvec2 group;

uniform usamplerBuffer records, record_poses, entries;
uniform samplerBuffer poses;
uniform int first_listed; // the entry of instance 0 if every instance has one, or else -1

uniform mat4 view_projection;
uniform float distance_factor;

uniform vec3 anchor, center;
uniform vec4 root; // where it shrinks to as it thins out, and 1 if it does so rather than dissolve
uniform vec4 base_color;
uniform vec3 emission;
uniform vec4 finish; // alpha cutoff, and 1 for each of: double-sided, leaf, unlit

#if !SHRINKS
flat out vec2 kept; // the range of the dither pattern that is drawn
#endif
#if TEXTURED
out vec2 uv;
#endif
#if !SHADOW || MASKED
INSIDE out vec4 color;
#endif
#if !SHADOW && CASCADES > 0
INSIDE out vec3 position, normal;
#endif

uint count_bits(uint bits)
{
    bits -= (bits >> 1) & 0x55555555u;
    bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
    return (((bits + (bits >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
}

uint fetch_entry()
{
    int by_span = int(group.x + count_bits(group.y << uint(31 - (gl_InstanceID & 31))));
    return texelFetch(entries, first_listed < 0 ? by_span : first_listed + gl_InstanceID).x;
}

// Two levels of detail share the dither pattern between them, so that no pixel is missed or drawn twice.
vec2 dither_range(uint entry, float opacity)
{
    float fade = float(int(entry >> 26)) / 64.0;
    vec2 range = (entry & 0x2000000u) != 0u ? vec2(0.0, fade) : vec2(fade, 1.0);
    return vec2(range.x, mix(range.x, range.y, opacity));
}

void main()
{
    uint entry = fetch_entry();
    int index = int((entry + uint(gl_InstanceID)) & 0x1ffffffu);
    epi_record record = epi_fetch_record(records, index);
    epi_pose pose = epi_fetch_pose(poses, int(texelFetch(record_poses, index).x));

    float presence = epi_presence(record, distance(epi_place_vertex(record, pose, center), eye) * distance_factor);
    vec2 range = dither_range(entry, pose.opacity * max(presence, root.w));
#if SHRINKS
    float size = presence * min(2.0 * (range.y - range.x), 1.0);
#else
    float size = presence > 0.0 ? max(presence, 1.0 - root.w) : 0.0;
    kept = range;
#endif
    vec3 vertex = mix(root.xyz, vertex_position, size);

    vec3 placed = epi_place_vertex(record, pose, vertex);
#if SWAYS
    placed += epi_sway_offset(record, pose, placed, epi_sway_weight(record, anchor, vertex));
#endif
    gl_Position = view_projection * vec4(placed, 1.0);

#if TEXTURED
    uv = vertex_uv;
#endif
#if !SHADOW || MASKED
    vec3 tint = record.tint * (record.tint * (record.tint * 0.305306 + 0.682171) + 0.012523);
    color = vertex_color * base_color * vec4(tint, 1.0);
#endif
#if !SHADOW && CASCADES > 0
    position = placed;
    normal = epi_place_normal(record, pose, vertex_normal);
#elif !SHADOW
    vec3 to_eye = normalize(eye - placed);
    vec3 facing = epi_place_normal(record, pose, vertex_normal);
    facing = mix(facing, turn_to_viewer(facing, to_eye), finish.y);
    color.rgb = encode(mix(shade(color.rgb, facing, to_eye, 1.0, finish.z) + emission, color.rgb, finish.w));
#if HAZE_AT_VERTICES
    color.rgb = mix(color.rgb, encoded_haze, haze_fraction(gl_Position.w * gl_Position.w));
#endif
#endif
}
