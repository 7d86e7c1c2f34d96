// One of six results for an instance, which between them use every function. It is translated as the library is.
vec4 probe(epi_instance instance, epi_record record, epi_pose pose, int result)
{
    vec3 vertex = vec3(0.1, 0.9, -0.2);
    vec3 position = epi_place_vertex(record, pose, vertex);
    float weight = epi_sway_weight(record, vec3(0.0, 0.1, 0.0), vertex);
    if (result == 0) {
        return vec4(position, weight);
    }
    if (result == 1) {
        return vec4(epi_place_normal(record, pose, vec3(0.6, 0.0, 0.8)), epi_presence(record, length(position)));
    }
    if (result == 2) {
        return vec4(epi_sway_offset(record, pose, position, weight), pose.opacity);
    }
    if (result == 3) {
        return vec4(epi_tree_offset(record, pose, position, weight, 0.2, 0.3), record.phase);
    }
    if (result == 4) {
        return vec4(record.tint, length(epi_pushed_lean(position)));
    }
    return vec4(instance.kept, length(epi_shaken_lean(pose.index)), 0.0);
}
