#version 450
layout(binding = 0) uniform Sway { vec4 epi_sway[41]; };
#include <epiphyte/epiphyte-vulkan.glsl>
#include "probe.glsl"
layout(binding = 1) readonly buffer Records { epi_packed_record records[]; };
layout(binding = 2) readonly buffer Poses { epi_packed_pose poses[]; };
layout(binding = 3) readonly buffer Instances { uvec2 instances[]; };
layout(binding = 4) writeonly buffer Results { vec4 results[]; };

layout(local_size_x = 6) in;
void main()
{
    uint at = gl_GlobalInvocationID.x;
    epi_instance instance = epi_unpack_instance(instances[at / 6]);
    results[at] = probe(instance, epi_unpack_record(records[instance.record]),
                        epi_unpack_pose(poses[instance.pose], instance.pose), int(at % 6));
}
