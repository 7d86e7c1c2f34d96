// One triangle that covers the view, at the far plane.

uniform mat4 sky_rays; // from clip space to the direction from the eye
uniform float far_depth;

out vec3 ray;
flat out vec3 encoded_zenith;

void main()
{
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    gl_Position = vec4(corner, far_depth, 1.0);
    ray = (sky_rays * vec4(corner, 0.0, 1.0)).xyz;
    encoded_zenith = encode(zenith_color);
}
