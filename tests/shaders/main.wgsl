@group(0) @binding(0) var<uniform> epi_sway: array<vec4f, 41>;
@group(0) @binding(1) var<storage> records: array<epi_packed_record>;
@group(0) @binding(2) var<storage> poses: array<epi_packed_pose>;
@group(0) @binding(3) var<storage> instances: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> results: array<vec4f>;

@compute @workgroup_size(6)
fn main(@builtin(global_invocation_id) at: vec3u)
{
    let instance = epi_unpack_instance(instances[at.x / 6]);
    results[at.x] = probe(instance, epi_unpack_record(records[instance.record]),
                          epi_unpack_pose(poses[instance.pose], instance.pose), i32(at.x % 6));
}
