cbuffer Sway : register(b0) { float4 epi_sway[41]; };
#include "epiphyte/epiphyte.hlsl"
#include "probe.hlsl"
StructuredBuffer<epi_packed_record> records : register(t1);
StructuredBuffer<epi_packed_pose> poses : register(t2);
StructuredBuffer<uint2> instances : register(t3);
RWStructuredBuffer<float4> results : register(u4);

[numthreads(6, 1, 1)]
void main(uint3 at : SV_DispatchThreadID)
{
    epi_instance instance = epi_unpack_instance(instances[at.x / 6]);
    results[at.x] = probe(instance, epi_unpack_record(records[instance.record]),
                          epi_unpack_pose(poses[instance.pose], instance.pose), int(at.x % 6));
}
