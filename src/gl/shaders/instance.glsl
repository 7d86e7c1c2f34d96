// Finds an instance's record and pose, and how far it has faded. batch.h describes the lists that it reads.

layout(location = 0) in vec3 vertex_position;
layout(location = 4) in uvec2 group;

uniform usamplerBuffer records, record_poses, entries;
uniform samplerBuffer poses;
uniform int first_listed; // the entry of instance 0 if every instance has one, or else -1

uniform mat4 view_projection;
uniform float distance_factor;

uniform vec3 anchor, center;
uniform vec4 root; // where it shrinks to as it thins out, and 1 if it does so rather than dissolve

#if !SHRINKS
flat out vec2 kept; // the range of the dither pattern that is drawn
#endif

#if VALUED
uniform samplerBuffer values;
uniform vec4 value_color; // and how far it blends
uniform float value_size;
flat out vec4 stain; // that colour, and how far this instance has blended
#endif

struct instance {
    epi_record record;
    epi_pose pose;
    float size; // 1, until it shrinks away
};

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

// Also sets `kept` and `stain`.
instance fetch_instance()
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
#if VALUED
    float value = clamp(epi_fetch_value(values, index), 0.0, 1.0);
    stain = vec4(value_color.rgb, value_color.a * value);
    size *= mix(1.0, value_size, value);
#endif
    return instance(record, pose, size);
}

// `leaf` is a foliage vertex's reach and phase.
vec3 place(instance it, vec3 point, vec2 leaf)
{
    vec3 vertex = mix(root.xyz, point, it.size), placed = epi_place_vertex(it.record, it.pose, vertex);
#if SWAYS
    float weight = epi_sway_weight(it.record, anchor, vertex);
#if PLAIN_SWAY
    placed += epi_sway_offset(it.record, it.pose, placed, weight);
#else
    placed += epi_tree_offset(it.record, it.pose, placed, weight, leaf.x * it.size, leaf.y);
#endif
#endif
    return placed;
}
