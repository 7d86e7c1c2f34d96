// Turns an impostor's quad to the eye, or in a shadow pass to the light.

uniform vec4 viewer; // a point, or with w 0 a direction

out vec4 rays[EPI_IMPOSTOR_VIEWS];
flat out vec3 cells[EPI_IMPOSTOR_VIEWS];
out vec3 position;
flat out vec3 one_radius_back; // in the world
#if !SHADOW
flat out mat3 turn; // of normals
flat out vec4 tint; // and a number of its own, from 0 to 1
#endif

void main()
{
    instance it = fetch_instance();
    vec3 middle = epi_place_vertex(it.record, it.pose, epi_impostor_sphere.xyz);
    vec3 to_viewer = normalize(viewer.xyz - middle * viewer.w);

    // The cofactors are the inverse's transpose but for a scale, which must keep its sign.
    mat3 axes = it.record.basis / max(length(it.record.basis[0]) + length(it.record.basis[1]), 1e-30);
    for (int i = 0; i < 3; i++)
        axes[i] = epi_rotate(it.pose.rotation, axes[i]);
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    cofactors *= dot(axes[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    vec3 back = normalize(to_viewer * cofactors + 1e-20);

    vec3 vertex = epi_impostor_corner(back, vertex_position.xy);
    epi_aim_impostor(back, vertex, rays, cells);
    position = place(it, vertex, vec2(0.0));
    one_radius_back = to_viewer * (length(it.record.basis * back) * epi_impostor_sphere.w * it.size);
#if !SHADOW
    turn = cofactors;
    // By its place in the world, which stays as it passes from one body to another.
    tint = vec4(decode(it.record.tint), fract(it.record.phase + dot(middle, vec3(0.7548, 0.5698, 0.4301))));
#endif
    gl_Position = view_projection * vec4(position, 1.0);
#if CASCADES == 0 && !SHADOW
    // With no depth of their own, pixels go where the model's near side is, clear of the ground.
    vec4 nearer = view_projection * vec4(position + 0.4 * one_radius_back, 1.0);
    gl_Position.z = nearer.z / nearer.w * gl_Position.w;
#endif
}
