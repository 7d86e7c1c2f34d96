// The sketch's triangles arrive in clip space.

layout(location = 0) in vec4 corner_position;
layout(location = 1) in vec2 corner_texel;
layout(location = 2) in uint corner_color;

out vec2 texel;
flat out vec4 color;

void main()
{
    gl_Position = corner_position;
    texel = corner_texel;
    color = vec4(uvec4(corner_color >> 24, corner_color >> 16, corner_color >> 8, corner_color) & 255u) / 255.0;
}
