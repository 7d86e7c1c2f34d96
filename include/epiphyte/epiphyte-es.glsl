// Epiphyte's pose and sway code, for a GLSL ES 3.00 or WebGL 2 vertex shader. Put this text after your #version line.
//
//     epi_instance instance = epi_unpack_instance(which); // a uvec2 from epi_read_instances
//     epi_record record = epi_fetch_record(records, instance.record);
//     epi_pose pose = epi_fetch_pose(poses, instance.pose);
//     vec3 position = epi_place_vertex(record, pose, vertex);
//     position += epi_sway_offset(record, pose, position, epi_sway_weight(record, anchor, vertex));
//
// For a tree, call epi_tree_offset in place of epi_sway_offset. Positions are relative to the frame's origin.
// scripts/make-shaders.py makes this file from epiphyte.glsl, so change that.

// Set from the vectors that epi_read_sway gives. Left at zero, nothing sways.
uniform highp vec4 epi_sway[41];

// How many pushers and jolts are heeded. Each costs the same whether it is there or not, so a shader may
// ask for fewer, or 0, by defining these first.
#ifndef EPI_PUSHERS
#define EPI_PUSHERS 16
#endif
#ifndef EPI_JOLTS
#define EPI_JOLTS 16
#endif

#define EPI_DOWNWIND epi_sway[0] // direction, and the lean at the peak of a gust
#define EPI_ACROSS epi_sway[1]   // direction, and the fraction of the lean that is gusts
#define EPI_UP epi_sway[2]       // direction, and the most that anything leans
#define EPI_GUST epi_sway[3]     // the phases of three waves at the origin, and the turns a metre of the first
#define EPI_CLOCK epi_sway[4]    // the phases of three swings, and where the origin is among branches
#define EPI_PUSHER(i) epi_sway[5 + (i)] // centre over radius, and 1 over radius
#define EPI_PUSH(i) epi_sway[21 + (i) / 4][(i) % 4]
#define EPI_SHAKE(i) epi_sway[25 + (i)] // lean, and the index of the pose

struct epi_record {
    mat3 basis;
    vec3 position;
    vec3 tint;   // sRGB
    float phase; // in turns
    float sway, carried_sway, view_distance;
};

struct epi_pose {
    vec3 position;
    float opacity;
    vec4 rotation;
    int index;
};

struct epi_instance {
    int record, pose; // their indices
    vec2 kept;        // between two levels of detail, it has the pixels whose dither is from x up to y. Else 0 to 1
};

// The bytes of the C structs. A record's are integers: as floats, those of tint and phase could be a NaN, and be changed.
struct epi_packed_record {
    uvec4 x, y, z, position;
};

struct epi_packed_pose {
    vec4 position, rotation;
};

epi_instance epi_unpack_instance(uvec2 words)
{
    float fade = float(words.y >> 25u) / 128.0;
    epi_instance instance;
    instance.record = int(words.x);
    instance.pose = int(words.y & 0xffffffu);
    instance.kept = mix(vec2(fade, 1.0), vec2(0.0, fade), float((words.y >> 24u) & 1u));
    return instance;
}

epi_record epi_unpack_record(epi_packed_record words)
{
    vec4 x = uintBitsToFloat(words.x), y = uintBitsToFloat(words.y), z = uintBitsToFloat(words.z);
    vec4 position = uintBitsToFloat(words.position);
    uint look = words.x.w;
    vec4 bytes = vec4(ivec4(uvec4(look & 255u, (look >> 8u) & 255u, (look >> 16u) & 255u, look >> 24u)));
    epi_record record;
    record.basis = mat3(x.xyz, y.xyz, z.xyz);
    record.position = position.xyz;
    record.tint = bytes.rgb / 255.0;
    record.phase = bytes.a / 256.0;
    record.sway = y.w;
    record.carried_sway = z.w;
    record.view_distance = position.w;
    return record;
}

epi_pose epi_unpack_pose(epi_packed_pose words, int index)
{
    epi_pose pose;
    pose.position = words.position.xyz;
    pose.opacity = words.position.w;
    pose.rotation = words.rotation;
    pose.index = index;
    return pose;
}

// Each of a matrix's three vectors is an axis, whether the language calls it a row or a column.
vec3 epi_apply(mat3 axes, vec3 v)
{
    return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z;
}

vec3 epi_rotate(vec4 rotation, vec3 v)
{
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Where a point of the mesh is at rest.
vec3 epi_place_vertex(epi_record record, epi_pose pose, vec3 vertex)
{
    return pose.position + epi_rotate(pose.rotation, record.position + epi_apply(record.basis, vertex));
}

// Of unit length, and outward under shear and mirroring too.
vec3 epi_place_normal(epi_record record, epi_pose pose, vec3 normal)
{
    mat3 b = record.basis;
    mat3 cofactors = mat3(cross(b[1], b[2]), cross(b[2], b[0]), cross(b[0], b[1]));
    vec3 turned = epi_apply(cofactors, normal) * (2.0 * step(0.0, dot(b[0], cofactors[0])) - 1.0);
    return epi_rotate(pose.rotation, turned * inversesqrt(max(dot(turned, turned), 1e-36)));
}

// The metres that a vertex moves for each unit of lean. `anchor` is the kind's.
float epi_sway_weight(epi_record record, vec3 anchor, vec3 vertex)
{
    vec3 arm = epi_apply(record.basis, vertex - anchor);
    return record.carried_sway + record.sway * dot(arm, arm);
}

// Within 2% of the cosine of this many turns, at a fraction of its cost in software.
float epi_wave(float turns)
{
    float t = 4.0 * abs(fract(turns) - 0.5) - 1.0;
    return t * (1.5 - 0.5 * t * t);
}

// From 0 in a lull to 1 in a gust. Gusts travel downwind, with wavering fronts.
float epi_gust(vec3 position)
{
    vec2 at = EPI_GUST.w * vec2(dot(position, EPI_DOWNWIND.xyz), dot(position, EPI_ACROSS.xyz));
    float waver = 0.15 * epi_wave(1.5 * at.y + EPI_GUST.z);
    return 0.5 + 0.33 * epi_wave(at.x + EPI_GUST.x + waver) + 0.17 * epi_wave(2.7 * at.x + EPI_GUST.y - waver);
}

// Position sets only how far decor swings. When it swings is set by the clock and its own phase, so carrying
// it changes neither its rate nor its phase.
vec3 epi_wind_lean(vec3 position, float phase, float weight)
{
    float lag = 0.16 * weight;
    float swing = 0.64 + 0.3 * epi_wave(EPI_CLOCK.x + phase - lag) + 0.06 * epi_wave(EPI_CLOCK.z + phase - 24.0 * lag);
    float side = 0.25 * epi_wave(EPI_CLOCK.y + 3.0 * phase - lag);
    float lean = EPI_DOWNWIND.w * (1.0 - EPI_ACROSS.w * (1.0 - epi_gust(position)));
    return lean * (swing * EPI_DOWNWIND.xyz + side * EPI_ACROSS.xyz);
}

// These two loops have fixed lengths so that they are unrolled: in software, indexing a uniform by a variable
// costs more than all the rest of the shader. Unused entries are zero.

vec3 epi_pushed_lean(vec3 position)
{
    vec3 lean = vec3(0.0, 0.0, 0.0);
    for (int i = 0; i < EPI_PUSHERS; i++) {
        vec3 away = position * EPI_PUSHER(i).w - EPI_PUSHER(i).xyz;
        lean += away * (EPI_PUSH(i) * max(1.0 - dot(away, away), 0.0));
    }
    return lean - EPI_UP.xyz * dot(lean, EPI_UP.xyz);
}

vec3 epi_shaken_lean(int pose)
{
    vec3 lean = vec3(0.0, 0.0, 0.0);
    for (int i = 0; i < EPI_JOLTS; i++) {
        lean += EPI_SHAKE(i).xyz * float(EPI_SHAKE(i).w == float(pose));
    }
    return lean;
}

// How far wind, pushers and its body's jolts move a vertex that rests at `position`: never more than
// `weight` times epi_sway.bend. A rider and its parent agree on every input where they touch.
vec3 epi_sway_offset(epi_record record, epi_pose pose, vec3 position, float weight)
{
    vec3 lean = epi_wind_lean(position, record.phase, weight) + epi_pushed_lean(position) + epi_shaken_lean(pose.index);
    lean *= min(1.0, EPI_UP.w * inversesqrt(dot(lean, lean) + 1e-12));
    // A stalk that leans also sinks, which keeps its length.
    return weight * (lean - 0.6 * dot(lean, lean) * EPI_UP.xyz);
}

// The same for a tree, and for all that rides one. The trunk leans as a whole. Branches swing about that in standing
// waves, which vary across the ground but not with height, so a trunk stays straight. All of it depends only on where a
// vertex is and on its weight, so no gap opens. `reach` and `leaf_phase`, in turns, are a foliage vertex's, or 0.
vec3 epi_tree_offset(epi_record record, epi_pose pose, vec3 position, float weight, float reach, float leaf_phase)
{
    vec3 clock = EPI_CLOCK.xyz + record.phase;
    float wind = EPI_DOWNWIND.w * (1.0 - EPI_ACROSS.w * (1.0 - epi_gust(position)));
    vec3 lean = wind * ((0.66 + 0.3 * epi_wave(clock.x)) * EPI_DOWNWIND.xyz +
                        0.14 * epi_wave(clock.y + 2.0 * record.phase) * EPI_ACROSS.xyz);
    vec3 forced = epi_pushed_lean(position) + epi_shaken_lean(pose.index);
    lean += forced;
    lean *= min(1.0, EPI_UP.w * inversesqrt(dot(lean, lean) + 1e-12));
    float sink = 0.15 * dot(lean, lean) + 0.45 * min(dot(forced, forced), dot(lean, lean));

    // The pattern repeats every 16 m. The origin's place in it is two numbers of 11 bits.
    vec2 at = vec2(dot(position, EPI_UP.yzx), dot(position, EPI_UP.zxy)) / 16.0 +
              vec2(floor(EPI_CLOCK.w) / 2048.0, fract(EPI_CLOCK.w));
    float first = epi_wave(5.0 * at.x + 2.0 * at.y) * epi_wave(clock.x + clock.y - 0.4 * weight);
    float second = epi_wave(6.0 * at.y - 3.0 * at.x) * epi_wave(clock.z - clock.x - 0.3 * weight);
    vec3 swing = (0.14 * first + 0.12 * second) * EPI_UP.xyz + (0.07 * second - 0.05 * first) * EPI_DOWNWIND.xyz;

    float flap = min(0.22 * min(reach * length(record.basis[1]), 0.35), 0.3 * weight);
    vec3 flutter = 0.8 * epi_wave(2.0 * clock.z + leaf_phase) * EPI_UP.xyz +
                   0.6 * epi_wave(2.0 * clock.z + clock.y + 3.0 * leaf_phase) * EPI_ACROSS.xyz;
    return weight * (lean - sink * EPI_UP.xyz) + wind * (weight * 1.6 / (1.0 + weight) * swing + flap * flutter);
}

// 1 until the last eighth of a decor's own view distance, and 0 beyond it. `distance` is from the eye to the
// centre of its bounds, over epi_view.distance_scale.
float epi_presence(epi_record record, float distance)
{
    if (record.view_distance > 0.0) {
        return clamp(8.0 - 8.0 * distance / record.view_distance, 0.0, 1.0);
    }
    return 1.0;
}

// A table is a 2D texture with GL_NEAREST filters, filled row by row. Its width is a multiple of 4.
ivec2 epi_texel(int index, int width)
{
    return ivec2(index % width, index / width);
}

// `records` is GL_RGBA32UI.
epi_record epi_fetch_record(highp usampler2D records, int index)
{
    ivec2 at = epi_texel(4 * index, textureSize(records, 0).x), next = ivec2(1, 0);
    return epi_unpack_record(epi_packed_record(texelFetch(records, at, 0), texelFetch(records, at + next, 0),
                                               texelFetch(records, at + 2 * next, 0),
                                               texelFetch(records, at + 3 * next, 0)));
}

// `poses` is GL_RGBA32F.
epi_pose epi_fetch_pose(highp sampler2D poses, int index)
{
    ivec2 at = epi_texel(2 * index, textureSize(poses, 0).x);
    return epi_unpack_pose(epi_packed_pose(texelFetch(poses, at, 0), texelFetch(poses, at + ivec2(1, 0), 0)), index);
}

// The game's own value for a record. `values` is GL_R32F, and is filled by epi_read_record_values.
float epi_fetch_value(highp sampler2D values, int index)
{
    return texelFetch(values, epi_texel(index, textureSize(values, 0).x), 0).x;
}
