// Epiphyte's pose and sway code, for a WGSL shader. Join this text to your own, in either order. The bindings are
// yours, and `epi_sway` holds the vectors that epi_read_sway gives.
//
//     @group(0) @binding(0) var<uniform> epi_sway: array<vec4f, 41>;
//     @group(0) @binding(1) var<storage> records: array<epi_packed_record>;
//     @group(0) @binding(2) var<storage> poses: array<epi_packed_pose>;
//
//     let instance = epi_unpack_instance(which); // a vec2u from epi_read_instances
//     let record = epi_unpack_record(records[instance.record]);
//     let pose = epi_unpack_pose(poses[instance.pose], instance.pose);
//     var position = epi_place_vertex(record, pose, vertex);
//     position += epi_sway_offset(record, pose, position, epi_sway_weight(record, anchor, vertex));
//
// For a tree, call epi_tree_offset in place of epi_sway_offset. Positions are relative to the frame's origin.
// scripts/make-shaders.py makes this file from epiphyte.glsl, so change that.

// How many pushers and jolts are heeded. Each costs the same whether it is there or not, so a shader may
// ask for fewer, or 0, in its pipeline's constants.
override EPI_PUSHERS: i32 = 16;
override EPI_JOLTS: i32 = 16;

fn EPI_DOWNWIND() -> vec4f { return epi_sway[0]; } // direction, and the lean at the peak of a gust
fn EPI_ACROSS() -> vec4f { return epi_sway[1]; } // direction, and the fraction of the lean that is gusts
fn EPI_UP() -> vec4f { return epi_sway[2]; } // direction, and the most that anything leans
fn EPI_GUST() -> vec4f { return epi_sway[3]; } // the phases of three waves at the origin, and the turns a metre of the first
fn EPI_CLOCK() -> vec4f { return epi_sway[4]; } // the phases of three swings, and where the origin is among branches
fn EPI_PUSHER(i: i32) -> vec4f { return epi_sway[5 + i]; } // centre over radius, and 1 over radius
fn EPI_PUSH(i: i32) -> f32 { return epi_sway[21 + i / 4][i % 4]; }
fn EPI_SHAKE(i: i32) -> vec4f { return epi_sway[25 + i]; } // lean, and the index of the pose

struct epi_record {
    basis: mat3x3f,
    position: vec3f,
    tint: vec3f, // sRGB
    phase: f32, // in turns
    sway: f32, carried_sway: f32, view_distance: f32,
}

struct epi_pose {
    position: vec3f,
    opacity: f32,
    rotation: vec4f,
    index: i32,
}

struct epi_instance {
    record: i32, pose: i32, // their indices
    kept: vec2f, // between two levels of detail, it has the pixels whose dither is from x up to y. Else 0 to 1
}

// The bytes of the C structs. A record's are integers: as floats, those of tint and phase could be a NaN, and be changed.
struct epi_packed_record {
    x: vec4u, y: vec4u, z: vec4u, position: vec4u,
}

struct epi_packed_pose {
    position: vec4f, rotation: vec4f,
}

fn epi_unpack_instance(words: vec2u) -> epi_instance
{
    let fade: f32 = f32(words.y >> 25u) / 128.0;
    var instance: epi_instance;
    instance.record = i32(words.x);
    instance.pose = i32(words.y & 0xffffffu);
    instance.kept = mix(vec2f(fade, 1.0), vec2f(0.0, fade), f32((words.y >> 24u) & 1u));
    return instance;
}

fn epi_unpack_record(words: epi_packed_record) -> epi_record
{
    let x: vec4f = bitcast<vec4f>(words.x);
    let y: vec4f = bitcast<vec4f>(words.y);
    let z: vec4f = bitcast<vec4f>(words.z);
    let position: vec4f = bitcast<vec4f>(words.position);
    let look: u32 = words.x.w;
    let bytes: vec4f = vec4f(vec4i(vec4u(look & 255u, (look >> 8u) & 255u, (look >> 16u) & 255u, look >> 24u)));
    var record: epi_record;
    record.basis = mat3x3f(x.xyz, y.xyz, z.xyz);
    record.position = position.xyz;
    record.tint = bytes.rgb / 255.0;
    record.phase = bytes.a / 256.0;
    record.sway = y.w;
    record.carried_sway = z.w;
    record.view_distance = position.w;
    return record;
}

fn epi_unpack_pose(words: epi_packed_pose, index: i32) -> epi_pose
{
    var pose: epi_pose;
    pose.position = words.position.xyz;
    pose.opacity = words.position.w;
    pose.rotation = words.rotation;
    pose.index = index;
    return pose;
}

// Each of a matrix's three vectors is an axis, whether the language calls it a row or a column.
fn epi_apply(axes: mat3x3f, v: vec3f) -> vec3f
{
    return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z;
}

fn epi_rotate(rotation: vec4f, v: vec3f) -> vec3f
{
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Where a point of the mesh is at rest.
fn epi_place_vertex(record: epi_record, pose: epi_pose, vertex: vec3f) -> vec3f
{
    return pose.position + epi_rotate(pose.rotation, record.position + epi_apply(record.basis, vertex));
}

// Of unit length, and outward under shear and mirroring too.
fn epi_place_normal(record: epi_record, pose: epi_pose, normal: vec3f) -> vec3f
{
    let b: mat3x3f = record.basis;
    let cofactors: mat3x3f = mat3x3f(cross(b[1], b[2]), cross(b[2], b[0]), cross(b[0], b[1]));
    let turned: vec3f = epi_apply(cofactors, normal) * (2.0 * step(0.0, dot(b[0], cofactors[0])) - 1.0);
    return epi_rotate(pose.rotation, turned * inverseSqrt(max(dot(turned, turned), 1e-36)));
}

// The metres that a vertex moves for each unit of lean. `anchor` is the kind's.
fn epi_sway_weight(record: epi_record, anchor: vec3f, vertex: vec3f) -> f32
{
    let arm: vec3f = epi_apply(record.basis, vertex - anchor);
    return record.carried_sway + record.sway * dot(arm, arm);
}

// Within 2% of the cosine of this many turns, at a fraction of its cost in software.
fn epi_wave(turns: f32) -> f32
{
    let t: f32 = 4.0 * abs(fract(turns) - 0.5) - 1.0;
    return t * (1.5 - 0.5 * t * t);
}

// From 0 in a lull to 1 in a gust. Gusts travel downwind, with wavering fronts.
fn epi_gust(position: vec3f) -> f32
{
    let at: vec2f = EPI_GUST().w * vec2f(dot(position, EPI_DOWNWIND().xyz), dot(position, EPI_ACROSS().xyz));
    let waver: f32 = 0.15 * epi_wave(1.5 * at.y + EPI_GUST().z);
    return 0.5 + 0.33 * epi_wave(at.x + EPI_GUST().x + waver) + 0.17 * epi_wave(2.7 * at.x + EPI_GUST().y - waver);
}

// Position sets only how far decor swings. When it swings is set by the clock and its own phase, so carrying
// it changes neither its rate nor its phase.
fn epi_wind_lean(position: vec3f, phase: f32, weight: f32) -> vec3f
{
    let lag: f32 = 0.16 * weight;
    let swing: f32 = 0.64 + 0.3 * epi_wave(EPI_CLOCK().x + phase - lag) + 0.06 * epi_wave(EPI_CLOCK().z + phase - 24.0 * lag);
    let side: f32 = 0.25 * epi_wave(EPI_CLOCK().y + 3.0 * phase - lag);
    let lean: f32 = EPI_DOWNWIND().w * (1.0 - EPI_ACROSS().w * (1.0 - epi_gust(position)));
    return lean * (swing * EPI_DOWNWIND().xyz + side * EPI_ACROSS().xyz);
}

// These two loops have fixed lengths so that they are unrolled: in software, indexing a uniform by a variable
// costs more than all the rest of the shader. Unused entries are zero.

fn epi_pushed_lean(position: vec3f) -> vec3f
{
    var lean: vec3f = vec3f(0.0, 0.0, 0.0);
    for (var i: i32 = 0; i < EPI_PUSHERS; i++) {
        let away: vec3f = position * EPI_PUSHER(i).w - EPI_PUSHER(i).xyz;
        lean += away * (EPI_PUSH(i) * max(1.0 - dot(away, away), 0.0));
    }
    return lean - EPI_UP().xyz * dot(lean, EPI_UP().xyz);
}

fn epi_shaken_lean(pose: i32) -> vec3f
{
    var lean: vec3f = vec3f(0.0, 0.0, 0.0);
    for (var i: i32 = 0; i < EPI_JOLTS; i++) {
        lean += EPI_SHAKE(i).xyz * f32(EPI_SHAKE(i).w == f32(pose));
    }
    return lean;
}

// How far wind, pushers and its body's jolts move a vertex that rests at `position`: never more than
// `weight` times epi_sway.bend. A rider and its parent agree on every input where they touch.
fn epi_sway_offset(record: epi_record, pose: epi_pose, position: vec3f, weight: f32) -> vec3f
{
    var lean: vec3f = epi_wind_lean(position, record.phase, weight) + epi_pushed_lean(position) + epi_shaken_lean(pose.index);
    lean *= min(1.0, EPI_UP().w * inverseSqrt(dot(lean, lean) + 1e-12));
    // A stalk that leans also sinks, which keeps its length.
    return weight * (lean - 0.6 * dot(lean, lean) * EPI_UP().xyz);
}

// The same for a tree, and for all that rides one. The trunk leans as a whole. Branches swing about that in standing
// waves, which vary across the ground but not with height, so a trunk stays straight. All of it depends only on where a
// vertex is and on its weight, so no gap opens. `reach` and `leaf_phase`, in turns, are a foliage vertex's, or 0.
fn epi_tree_offset(record: epi_record, pose: epi_pose, position: vec3f, weight: f32, reach: f32, leaf_phase: f32) -> vec3f
{
    let clock: vec3f = EPI_CLOCK().xyz + record.phase;
    let wind: f32 = EPI_DOWNWIND().w * (1.0 - EPI_ACROSS().w * (1.0 - epi_gust(position)));
    var lean: vec3f = wind * ((0.66 + 0.3 * epi_wave(clock.x)) * EPI_DOWNWIND().xyz +
                        0.14 * epi_wave(clock.y + 2.0 * record.phase) * EPI_ACROSS().xyz);
    let forced: vec3f = epi_pushed_lean(position) + epi_shaken_lean(pose.index);
    lean += forced;
    lean *= min(1.0, EPI_UP().w * inverseSqrt(dot(lean, lean) + 1e-12));
    let sink: f32 = 0.15 * dot(lean, lean) + 0.45 * min(dot(forced, forced), dot(lean, lean));

    // The pattern repeats every 16 m. The origin's place in it is two numbers of 11 bits.
    let at: vec2f = vec2f(dot(position, EPI_UP().yzx), dot(position, EPI_UP().zxy)) / 16.0 +
              vec2f(floor(EPI_CLOCK().w) / 2048.0, fract(EPI_CLOCK().w));
    let first: f32 = epi_wave(5.0 * at.x + 2.0 * at.y) * epi_wave(clock.x + clock.y - 0.4 * weight);
    let second: f32 = epi_wave(6.0 * at.y - 3.0 * at.x) * epi_wave(clock.z - clock.x - 0.3 * weight);
    let swing: vec3f = (0.14 * first + 0.12 * second) * EPI_UP().xyz + (0.07 * second - 0.05 * first) * EPI_DOWNWIND().xyz;

    let flap: f32 = min(0.22 * min(reach * length(record.basis[1]), 0.35), 0.3 * weight);
    let flutter: vec3f = 0.8 * epi_wave(2.0 * clock.z + leaf_phase) * EPI_UP().xyz +
                   0.6 * epi_wave(2.0 * clock.z + clock.y + 3.0 * leaf_phase) * EPI_ACROSS().xyz;
    return weight * (lean - sink * EPI_UP().xyz) + wind * (weight * 1.6 / (1.0 + weight) * swing + flap * flutter);
}

// 1 until the last eighth of a decor's own view distance, and 0 beyond it. `distance` is from the eye to the
// centre of its bounds, over epi_view.distance_scale.
fn epi_presence(record: epi_record, distance: f32) -> f32
{
    if (record.view_distance > 0.0) {
        return clamp(8.0 - 8.0 * distance / record.view_distance, 0.0, 1.0);
    }
    return 1.0;
}
