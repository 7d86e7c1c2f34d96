#version 450

layout(binding = 0) uniform Sway { vec4 epi_sway[41]; };
#include <epiphyte/epiphyte-vulkan.glsl>
layout(binding = 1) readonly buffer Records { epi_packed_record records[]; };
layout(binding = 2) readonly buffer Poses { epi_packed_pose poses[]; };

layout(location = 0) in vec3 vertex;
layout(location = 1) in uvec2 which;

void main()
{
    epi_instance instance = epi_unpack_instance(which);
    epi_record record = epi_unpack_record(records[instance.record]);
    epi_pose pose = epi_unpack_pose(poses[instance.pose], instance.pose);
    vec3 position = epi_place_vertex(record, pose, vertex);
    position += epi_sway_offset(record, pose, position, epi_sway_weight(record, vec3(0), vertex));
    gl_Position = vec4(position.xy, 0.5 + 0.5 * position.z, 1);
}
