// For GLSL 3.30 and GLSL ES 3.00, where TABLE and INTEGER_TABLE are the types of sampler.
layout(location = 0) in uvec2 which;
uniform highp INTEGER_TABLE records;
uniform highp TABLE poses;
out vec4 result;

void main()
{
    epi_instance instance = epi_unpack_instance(which);
    result = probe(instance, epi_fetch_record(records, instance.record), epi_fetch_pose(poses, instance.pose), gl_VertexID);
}
